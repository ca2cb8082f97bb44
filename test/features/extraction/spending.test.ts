import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { rowsOf } from "../../support/jobs.ts";
import { llmServer } from "../../support/llm-server.ts";
import { actAs } from "../../support/owner.ts";
import { pipelineOn, plainTriples, workerOn } from "../../support/pipeline.ts";
import { cairnJson, launch } from "../../support/process.ts";

describe.each(databases)("paid models on $name", ({ createDatabase }) => {
  test("the tokens of embedded documents are recorded, with their cost", async () => {
    const db = await createDatabase();
    const model = await embeddingsServer();
    const env = { ...model.env, CAIRN_EMBEDDINGS: "openai:text-embedding-3-small" };
    await cairnJson(["remember", "Mira", "prefers tea"], { db });
    await cairnJson(["index"], { db, env });
    const tokens = model.requests.flatMap(({ input }) => input).join("").length;
    const rows = await rowsOf(db, "SELECT operation, input_tokens, cost FROM model_usage");
    expect(rows.map((row) => [row.operation, Number(row.input_tokens), Number(row.cost)])).toEqual([
      ["embed", tokens, tokens * 20],
    ]);
  });

  test("the cap holds for several workers at once, each asking four questions", async () => {
    const behaviour = { triples: plainTriples, usage: { input: 1000, output: 10_000 } };
    const settings = { CAIRN_SPENDING_CAP: "0.05", CAIRN_EXTRACTION_METHOD: "four-stage" };
    const { db, llm, env, agent, jobOf } = await pipelineOn(await createDatabase(), behaviour, settings);
    const jobs = [];
    for (const n of [1, 2, 3, 4, 5]) {
      jobs.push((await agent.call("ingest", { source: `note ${n}`, text: `Tutor${n} mentors Pupil${n}.` })).job);
    }
    const workers = await Promise.all(jobs.map(() => workerOn(db, env)));
    await Promise.all(workers.map((work) => work()));
    const { month } = await agent.call("extractions");
    expect(month.calls).toBe(llm.requests.length);
    expect(month.cost).toBeCloseTo(llm.requests.length * 0.00615);
    expect(month.cost).toBeLessThanOrEqual(0.05);
    expect(month.cost).toBeGreaterThan(0.04);
    expect(await Promise.all(jobs.map(jobOf))).toContainEqual(
      expect.objectContaining({ error: expect.objectContaining({ code: "spending_cap" }) }),
    );
  });

  test("calls that would pass the cap only at their dearest take turns, and a refused one costs nothing", async () => {
    const behaviour = { triples: plainTriples, faults: [500], usage: { input: 100, output: 10 } };
    const settings = { CAIRN_SPENDING_CAP: "0.01", CAIRN_EXTRACTION_METHOD: "four-stage" };
    const { llm, ingest, agent } = await pipelineOn(await createDatabase(), behaviour, settings);
    expect((await ingest({ text: "Mira mentors Oskar." })).outcome).toMatchObject({ state: "done" });
    expect(llm.mostAtOnce).toBe(1);
    const before = (await agent.call("extractions")).month;
    expect(before.cost).toBeLessThan(0.001);
    llm.fault = 401;
    expect((await ingest({ source: "more", text: "Ada mentors Kim." })).outcome).toMatchObject({ state: "failed" });
    expect((await agent.call("extractions")).month).toEqual(before);
  });

  test.for(["is killed", "times out"])("a call that %s stays counted", async (ending) => {
    const settings = { CAIRN_SPENDING_CAP: "0.01", CAIRN_LLM_TIMEOUT: "2" };
    const { db, llm, env, agent, ingest, work } = await pipelineOn(await createDatabase(), { fault: "hang" }, settings);
    const { job } = await agent.call("ingest", { source: "first", text: "Mira mentors Oskar." });
    if (ending === "times out") await work();
    else {
      const worker = launch(["worker"], { db, env });
      await expect.poll(() => llm.requests, { timeout: 40_000, interval: 20 }).toHaveLength(1);
      worker.child.kill("SIGKILL");
      await worker.finished;
    }
    const { outcome } = await ingest({ text: "Ada mentors Kim." });
    expect(outcome.error, job).toMatchObject({ code: "spending_cap" });
    expect(llm.requests).toHaveLength(1);
  });

  test("the cap stops the embedding of documents, until it is raised", async () => {
    const db = await createDatabase();
    const model = await embeddingsServer();
    const capped = (cap: string) =>
      actAs("owner", db, {
        embeddings: "openai:text-embedding-3-small",
        env: { ...model.env, CAIRN_SPENDING_CAP: cap },
      });
    const owner = await capped("0");
    await owner.call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    expect(await owner.failure("index")).toBe("spending_cap");
    expect(model.requests).toEqual([]);
    await owner.close();
    await (await capped("1")).call("index");
    expect(await rowsOf(db, "select distinct operation from model_usage")).toEqual([{ operation: "embed" }]);
  });

  test("a job is put off for as long as the model's server asks", async () => {
    const db = await createDatabase();
    const model = await llmServer({ fault: { status: 429, headers: { "retry-after": "1800" } } });
    const ingest = ["ingest", "note", "--text", "Mira Holt works at Brightloom.", "--jobs", "off"];
    await cairnJson(ingest, { db, env: model.env });
    launch(["worker"], { db, env: model.env });
    const failed = () => rowsOf(db, "SELECT due_at FROM jobs WHERE failures = 1");
    await expect.poll(failed, { timeout: 40_000, interval: 100 }).toHaveLength(1);
    const [{ due_at }] = await failed();
    expect(Number(due_at) - model.requests[0].at).toBeGreaterThan(1_700_000);
    expect(model.requests).toHaveLength(1);
  });
});
