import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { followJob, rowsOf } from "../../support/jobs.ts";
import { llmServer } from "../../support/llm-server.ts";
import { actAs } from "../../support/owner.ts";
import { longText, pipelineOn, plainTriples, workerOn } from "../../support/pipeline.ts";
import { cairn, cairnJson, launch } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const until = (seen: () => unknown) => expect.poll(seen, { timeout: 50_000, interval: 20 }).toBeTruthy();
const ofKind = (llm, wanted: string) => llm.requests.filter(({ kind }) => kind === wanted);
const rowCount = async (db: string, from: string) => (await rowsOf(db, `select 1 from ${from}`)).length;

describe.each(databases)("extraction jobs on $name", ({ createDatabase }) => {
  test("one ingest and all that it produced is one change, with its cost", async () => {
    const { db, llm, ingest, agent } = await pipelineOn(await createDatabase(), {
      triples: plainTriples,
      usage: { input: 1000, output: 100 },
    });
    const { change, job, outcome } = await ingest({ text: longText(25) });
    const calls = llm.requests.length;
    expect(outcome).toMatchObject({
      state: "done",
      change,
      progress: { done: 100, total: 100 },
      result: { extraction: { chunks: 3, added: 25 }, spending: { calls, inputTokens: 1000 * calls } },
    });
    expect(outcome.result.spending.cost).toBeCloseTo(0.00021 * calls, 8);
    const [first, second] = ofKind(llm, "triples").sort((a, b) =>
      a.text.localeCompare(b.text, "en", { numeric: true }),
    );
    expect(Math.max(first.text.length, second.text.length)).toBeLessThanOrEqual(8020);
    expect(ofKind(llm, "triples").filter(({ text }) => text.includes("Tutor9 "))).toHaveLength(2);
    expect(await rowCount(db, "evidence")).toBe(25);
    expect(await rowCount(db, "job_memos")).toBe(0);
    expect(await agent.call("extractions")).toMatchObject({
      runs: [
        { id: job, stages: ["extraction", "concepts", "deduplication"].map((stage) => ({ stage, state: "done" })) },
      ],
      month: { calls },
    });
    expect((await agent.call("history")).changes).toMatchObject([{ id: change }]);

    expect(await ingest({ text: longText(25) })).toEqual({ passages: 0 });
    expect(llm.requests).toHaveLength(calls);
    await agent.call("undo", { changes: [change] });
    expect((await agent.call("status")).counts).toMatchObject({ entities: 0, facts: 0, passages: 0 });
  });

  test("known text is extracted if it never was, or if that was undone", async () => {
    const { ingest, agent, said } = await pipelineOn(await createDatabase(), { triples: plainTriples });
    const text = "Mira mentors Oskar.";
    expect((await ingest({ text, extract: false })).job).toBeUndefined();
    for (const source of ["notes", "a copy"]) {
      const { outcome } = await ingest({ source, text });
      expect(await said("Mira")).toEqual(["Mira mentors Oskar"]);
      await agent.call("undo", { changes: [outcome.change] });
      expect((await agent.call("status")).counts).toMatchObject({ facts: 0, passages: 1 });
    }
  });

  test("undo cancels the job, and a late answer stores nothing", async () => {
    const { db, llm, agent, work, jobOf } = await pipelineOn(await createDatabase(), {
      triples: plainTriples,
      hold: () => true,
    });
    const { change, job } = await agent.call("ingest", { source: "notes", text: "Mira mentors Oskar." });
    const working = work();
    await until(() => llm.requests.length);
    expect(await jobOf(job)).toMatchObject({ state: "running" });
    await agent.call("undo", { changes: [change] });
    llm.release();
    await working;
    expect(await jobOf(job)).toMatchObject({ state: "cancelled" });
    expect((await rowCount(db, "facts")) + (await rowCount(db, "job_memos"))).toBe(0);
  });

  test("runs and costs travel in an export, where an unfinished run can be taken up", async () => {
    const { db, owner, agent, ingest, work } = await pipelineOn(await createDatabase(), { triples: plainTriples });
    await ingest({ text: "Mira mentors Oskar." });
    const before = await agent.call("extractions");
    expect(before.month.cost).toBeGreaterThan(0);
    const { job } = await agent.call("ingest", { source: "later", text: "Oskar mentors Ines." });
    const path = join(scratchFolder(), "personal.jsonl");
    await owner.call("export", { file: path });

    const project = "copy";
    await (await actAs("owner", db, { project })).call("import", { file: path });
    expect(await agent.call("extractions", { project, source: "notes" })).toEqual(before);
    expect(await agent.call("extract", { project, source: "notes" })).toEqual({});
    expect(await agent.call("extract", { project, source: "later" })).toMatchObject({ job });
    await work();
    expect((await agent.call("status", { project, job })).job.state).toBe("done");
    expect((await owner.call("import", { file: path })).notices).toContainEqual(
      expect.stringContaining("recorded costs"),
    );
  });

  test("a cut-off reply is a visible failure, and a new worker reads the text again", async () => {
    const { db, env, llm, ingest, jobOf, said } = await pipelineOn(await createDatabase(), {
      triples: plainTriples,
      fault: { reply: (json) => json.slice(0, 40) },
    });
    const { job, outcome } = await ingest({ text: "Mira mentors Oskar." });
    expect(outcome).toMatchObject({ state: "running", error: { message: expect.stringContaining("cut off") } });
    expect(await said("Mira")).toEqual([]);

    llm.fault = undefined;
    await (await workerOn(db, env))();
    expect(await jobOf(job)).toMatchObject({ state: "done", error: undefined });
    expect(await said("Mira")).toEqual(["Mira mentors Oskar"]);
  });

  test("a caller is told if its process runs no jobs", async () => {
    const db = await createDatabase();
    const input = { source: "notes", text: "Mira Okafor works at Brightloom.", extract: true };
    const told = [expect.stringContaining("cairn worker")];
    const client = await connect({ db });
    expect((await client.call("ingest", input)).notices).toEqual(db.startsWith("postgres") ? told : undefined);
    const library = await actAs("agent", db);
    expect(
      (await library.call("ingest", { ...input, source: "later", text: "Oskar founded Tessel." })).notices,
    ).toEqual(told);
    expect((await library.call("extract", { source: "notes", again: true })).notices).toEqual(told);
  });

  test("a refused key fails at once with the text kept, and the same ingest then carries on", async () => {
    const { llm, ingest, agent, said } = await pipelineOn(await createDatabase(), {
      triples: plainTriples,
      fault: 401,
    });
    const failed = await ingest({ text: "Mira mentors Oskar." });
    expect(failed.outcome).toMatchObject({ state: "failed", attempts: 1 });
    expect(JSON.stringify(failed.outcome.error)).toMatch(/OPENAI_API_KEY.*The text is kept/);
    expect(llm.requests).toHaveLength(1);
    expect((await agent.call("recall", { query: "mentors" })).results).toMatchObject([{ kind: "passage" }]);

    llm.fault = undefined;
    const again = await ingest({ text: "Mira mentors Oskar." });
    expect(again).toMatchObject({ job: failed.job, outcome: { state: "done", change: failed.change } });
    expect(await said("Mira")).toEqual(["Mira mentors Oskar"]);
  });

  test("the spending cap stops a run, which goes on from there once the cap is raised", async () => {
    const behaviour = { triples: plainTriples, usage: { input: 1e6, output: 0 } };
    const settings = { CAIRN_SPENDING_CAP: "0.25", CAIRN_LLM_CONCURRENCY: "1" };
    const { db, llm, ingest, agent, jobOf } = await pipelineOn(await createDatabase(), behaviour, settings);
    const { job, outcome } = await ingest({ text: longText(35) });
    expect(outcome).toMatchObject({
      state: "failed",
      error: { code: "spending_cap", message: expect.stringContaining("$0.30") },
      result: { extraction: { chunks: 2, added: 19 } },
    });
    expect(await agent.call("extractions")).toMatchObject({ cap: 0.25, month: { cost: 0.3 } });

    await rowsOf(db, "update model_usage set at = 1");
    expect(await agent.call("extractions")).toMatchObject({ month: { cost: 0 } });
    expect(await agent.call("extract", { source: "notes" })).toMatchObject({ job });
    await (await workerOn(db, llm.env))();
    expect(await jobOf(job)).toMatchObject({ state: "done", result: { extraction: { chunks: 4, added: 35 } } });
    expect(ofKind(llm, "triples")).toHaveLength(4);
  });

  test("erase reaches the answers that a job has kept, and those on their way", async () => {
    const { db, llm, agent, owner, work, jobOf } = await pipelineOn(await createDatabase(), {
      triples: plainTriples,
      hold: ({ text }) => text.includes("Tutor0 "),
    });
    await agent.call("remember", { facts: ["Pupil3", "Pupil13"].map((about) => ({ about, text: "Is a minor" })) });
    const { job } = await agent.call("ingest", { source: "school", text: longText(15) });
    const working = work();
    await until(() => rowCount(db, "job_memos"));
    await owner.call("erase", { names: ["Pupil3", "Pupil13"] });
    expect(await rowCount(db, "job_memos")).toBe(0);
    llm.release();
    await working;
    expect(await rowCount(db, "job_memos")).toBe(0);
    await work();
    expect(await jobOf(job)).toMatchObject({ state: "done", result: { extraction: { added: 13 } } });
    expect(JSON.stringify(await rowsOf(db, "select name from entities"))).not.toMatch(/Pupil1?3/);

    await owner.call("erase", { source: "school" });
    expect(await agent.call("extractions")).toMatchObject({ runs: [], month: { calls: expect.any(Number) } });
    expect(JSON.stringify(await rowsOf(db, "select * from model_usage"))).not.toContain("school");
  });

  test("a kill in each stage repeats no finished call and stores nothing twice", async () => {
    const { db, llm, env, agent, jobOf, work } = await pipelineOn(await createDatabase(), {
      triples: plainTriples,
      concepts: (elements) => elements.map((_, element) => ({ element, concept: "schooling", level: "HIGH" })),
    });
    const rivals = Array.from({ length: 25 }, (_, n) => ({ about: `Tutor${n}`, relation: "coaches", to: `Pupil${n}` }));
    await agent.call("remember", { facts: rivals });
    const { job } = await agent.call("ingest", { source: "school", text: longText(25) });
    const paid = async () => (await jobOf(job)).result.spending.calls;
    const answered = () => llm.requests.filter((request) => request.answered);

    // The first chunk is held while the others are answered. In a later stage, the call after the first is.
    const holds = {
      triples: ({ text }) => text.includes("Tutor0 "),
      concepts: ({ kind }) => kind === "concepts" && ofKind(llm, kind).length > 1,
      verdicts: ({ kind }) => kind === "verdicts" && ofKind(llm, kind).length > 1,
    };
    for (const [kind, hold] of Object.entries(holds)) {
      llm.hold = hold;
      const worker = launch(["worker", "--once"], { db, env });
      const least = kind === "triples" ? 3 : 2;
      await until(async () => ofKind(llm, kind).length >= least && (await paid()) === answered().length);
      await worker.kill();
      // Spares the wait for its lease to lapse.
      await rowsOf(db, "update jobs set due_at = 1, state = 'queued' where state = 'running'");
    }
    llm.hold = undefined;
    await work();

    const questions = answered().map(({ kind, text }) => `${kind} ${text}`);
    expect(new Set(questions).size).toBe(questions.length);
    expect(await jobOf(job)).toMatchObject({
      state: "done",
      result: { extraction: { chunks: 3, added: 25 }, spending: { calls: questions.length } },
    });
    expect([await rowCount(db, "facts"), await rowCount(db, "evidence")]).toEqual([50, 25]);
    expect((await agent.call("extractions")).runs[0].stages.map(({ retries }) => retries)).toEqual([1, 1, 1]);
  });
});

describe("asking for extraction", () => {
  const text = "Mira Okafor works at Brightloom.";

  test("with no model, only on request, by the built-in extractor, and as a toolset", async () => {
    const client = await connect({ db: createSqliteFile(), args: ["--toolsets", "extraction"] });
    expect((await client.call("ingest", { source: "notes", text })).job).toBeUndefined();
    const { job } = await client.call("extract", { source: "notes" });
    expect(await followJob(client, job)).toMatchObject({ state: "done", result: { spending: { calls: 0 } } });
    const [{ facts }] = (await client.call("open", { names: ["Brightloom"] })).entities;
    expect(facts).toMatchObject([{ about: "Mira Okafor", writer: "built-in extractor", quote: text }]);
    expect(await client.call("extract", { source: "notes" })).toEqual({
      hints: [expect.stringContaining("again: true")],
    });
    expect(await client.refusal("extract", { source: "nots" })).toContain('No text is stored under the source "nots"');

    const second = await client.call("extract", { source: "more", text: "Oskar Lind founded Tessel." });
    const page = await client.call("extractions", { limit: 1 });
    expect(page.runs).toMatchObject([{ id: second.job }]);
    expect((await client.call("extractions", { cursor: page.cursor })).runs).toMatchObject([{ id: job }]);
  });

  test("a worker with no model leaves a model's work alone", async () => {
    const { db, agent, jobOf } = await pipelineOn(createSqliteFile());
    const { job } = await agent.call("ingest", { source: "notes", text });
    await (await workerOn(db, {}))();
    expect(await jobOf(job)).toMatchObject({ state: "queued" });
  });

  test("the command line reports once, in words, and credits the extractor", async () => {
    const options = { db: createSqliteFile() };
    const { stdout, stderr } = await cairn(["ingest", "notes", "--text", text, "--extract"], options);
    expect(stdout + stderr).not.toMatch(/Drawing facts|No facts|started|is done|worker/);
    expect((await cairn(["extract", "notes"], options)).stdout).toContain("add --again");
    const [, job] = /^Job (\S+) .*: done/m.exec(stdout);
    expect((await cairn(["status", job], options)).stdout).toContain("\n  extraction: chunks 1, added 1\n");

    const mira = await actAs("owner", options.db, { user: "mira" });
    await mira.call("extract", { source: "more", text: "Oskar Lind founded Tessel." });
    await (await workerOn(options.db, {}))();
    const writer = "built-in extractor, asked by mira";
    expect((await mira.call("open", { names: ["Tessel"] })).entities[0].facts).toMatchObject([{ writer }]);
    expect((await mira.call("history", { writer })).changes).toHaveLength(1);
  });

  test("the command line does the work itself, and fails if that does", async () => {
    const llm = await llmServer({ triples: plainTriples, fault: 401 });
    const options = { db: createSqliteFile(), env: llm.env };
    const ingest = ["ingest", "notes", "--text", "Mira mentors Oskar."];
    expect((await cairnJson([...ingest, "--no-extract"], options)).job).toBeUndefined();
    expect(await cairn(ingest, options)).toMatchObject({ code: 1, stdout: expect.stringContaining("OPENAI_API_KEY") });
    llm.fault = undefined;
    expect(await cairn(["extract", "notes"], options)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("extraction: done, chunks 1, added 1"),
      stderr: expect.stringContaining("Extracting…"),
    });
  });
});
