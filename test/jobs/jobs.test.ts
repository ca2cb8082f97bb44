import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../src/app.ts";
import { openDelivery } from "../../src/jobs/delivery.ts";
import { Interrupted, Lease } from "../../src/jobs/lease.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { connect } from "../support/connect.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { followJob, memoryLines, rowsOf } from "../support/jobs.ts";
import { throughPooler } from "../support/pooler.ts";
import { createPostgresSchema, runSql } from "../support/postgres.ts";
import { cairn, cairnJson, launch } from "../support/process.ts";
import { scratchFile, scratchFolder } from "../support/scratch.ts";
import { serve } from "../support/serve.ts";

const LARGE = 6000;
const begun = (job) => job.change;
const amounts = (size) => ({ entities: size, observations: 2 * size, relations: 0, sources: 0, passages: 0 });
const runOnce = async (db) => expect(await cairn(["worker", "--once"], { db })).toMatchObject({ code: 0, stdout: "" });

async function expectNoContent(db) {
  expect(await rowsOf(db, "select position from job_chunks")).toEqual([]);
  expect(JSON.stringify(await rowsOf(db, "select * from jobs"))).not.toMatch(/Item|blue/);
}

describe.each(databases)("jobs on $name", ({ createDatabase }) => {
  /** A server that leaves jobs to workers. */
  async function idleServer() {
    const db = await createDatabase();
    const server = await serve({ db, args: ["--jobs", "off"] });
    return { db, server, api: server.rest() };
  }

  test("a worker imports a file that is gone by then, as one change to undo", async () => {
    const { db, api } = await idleServer();
    const file = scratchFile("memory.jsonl", `{broken\n${"\n".repeat(2 ** 19 - 30)}${memoryLines(1000)}`);
    const { job } = await cairnJson(["import", file, "--background"], { db });
    rmSync(file);
    expect(await api.call("status")).toMatchObject({
      counts: { entities: 0 },
      jobs: [{ id: job, kind: "import", state: "queued", attempts: 0 }],
    });

    await runOnce(db);
    const done = await followJob(api, job);
    expect(done).toMatchObject({
      state: "done",
      attempts: 1,
      result: { added: amounts(1000), skipped: [{ line: 1 }] },
    });
    expect(done.progress.done).toBe(done.progress.total);
    expect((await cairn(["status", job], { db })).stdout).toContain(`(import): done, change ${done.change}`);
    expect((await api.call("history")).changes).toMatchObject([{ id: done.change, writer: "cli" }]);
    await expectNoContent(db);

    await api.call("undo", { changes: [done.change] });
    expect(await api.call("status")).toMatchObject({ counts: { entities: 0 }, jobs: [] });
  });

  test("a server runs a REST import once, in the caller's name and project only", async () => {
    const db = await createDatabase();
    const server = await serve({ db });
    const api = server.rest({ token: await server.token("agent", { user: "mira" }) });
    const send = (text) => api.post("import", { text }, { "idempotency-key": "first" });
    const [one, two] = await Promise.all([send(memoryLines(3)), send(memoryLines(3))]);
    const { job } = one.body;
    expect(two.body).toEqual({ job });
    expect(await followJob(api, job)).toMatchObject({ state: "done", result: { added: amounts(3) } });
    expect((await send(memoryLines(3))).body).toEqual({ job });
    expect((await send(memoryLines(4))).body.error.code).toBe("idempotency_key_reused");
    expect(await rowsOf(db, "select id from jobs")).toEqual([{ id: job }]);
    expect((await api.call("history")).changes).toMatchObject([{ writer: "mira via rest" }]);

    await api.call("project_create", { name: "other" });
    expect((await api.post("status", { job, project: "other" })).body.error.code).toBe("unknown_job");
    const file = scratchFile("memory.jsonl", memoryLines(5));
    for (const input of [{ file }, { file, background: true }, { file, text: "" }])
      expect((await api.post("import", input)).status).toBe(403);
    expect((await api.post("import", {})).status).toBe(400);
  });

  test("an error that cannot pass fails the job at once, and status lists it", async () => {
    const { db, api } = await idleServer();
    const { job } = await api.call("import", { text: "Item one is blue" });
    await runOnce(db);
    expect((await api.call("status")).jobs).toMatchObject([
      { id: job, state: "failed", attempts: 1, error: { code: "unsupported_format" } },
    ]);
    await expectNoContent(db);
  });

  test("an error that may pass is retried after a wait", async () => {
    const { db, api } = await idleServer();
    const { job } = await api.call("import", { text: memoryLines(3) });
    await rowsOf(db, "alter table facts rename to facts_away");
    launch(["worker"], { db });
    expect(await followJob(api, job, (seen) => seen.error)).toMatchObject({ state: "queued" });
    const [row] = await rowsOf(db, "select due_at - created_at as wait from jobs");
    expect(Number(row.wait)).toBeGreaterThan(1000);
    await rowsOf(db, "alter table facts_away rename to facts");
    const done = await followJob(api, job);
    expect(done).toMatchObject({ state: "done", result: { added: amounts(3) } });
    expect(done.attempts).toBeGreaterThan(1);
    expect(done.error).toBeUndefined();
  });

  test("a job outlives a shutdown, a kill and its project's renaming, with true totals", async () => {
    const { db, api } = await idleServer();
    const { job } = await api.call("import", { text: `oops\n${memoryLines(LARGE)}` });
    const stopped = launch(["worker"], { db });
    await followJob(api, job, begun);
    stopped.child.kill("SIGTERM");
    expect((await stopped.finished).code).toBe(0);
    const handedBack = (await api.call("status", { job })).job;
    expect(handedBack).toMatchObject({ state: "queued", attempts: 1 });

    const killed = launch(["worker"], { db });
    await followJob(api, job, ({ progress }) => progress.done > handedBack.progress.done);
    await killed.kill();
    expect((await api.call("status", { job })).job).toMatchObject({ state: "running", attempts: 2 });

    await cairnJson(["project", "rename", "personal", "moved", "--as-owner"], { db });
    await runOnce(db);
    const project = "moved";
    expect((await api.call("status", { job, project })).job).toMatchObject({
      state: "done",
      attempts: 3,
      change: handedBack.change,
      result: { added: amounts(LARGE), known: amounts(0), skipped: [{ line: 1 }] },
    });
    expect((await api.call("status", { project })).counts).toMatchObject({ entities: LARGE, facts: 2 * LARGE });
    expect((await api.call("history", { project })).changes).toHaveLength(1);
  });

  test("undoing its change cancels a running job", async () => {
    const { db, api } = await idleServer();
    const { job } = await api.call("import", { text: memoryLines(5 * LARGE) });
    const worker = launch(["worker", "--once"], { db });
    const { change } = await followJob(api, job, begun);
    expect((await api.call("undo", { changes: [change] })).notices.join()).toContain(job);
    expect((await worker.finished).code).toBe(0);
    expect((await api.call("status", { job })).job.state).toBe("cancelled");
    expect((await api.call("status")).counts).toMatchObject({ entities: 0, facts: 0 });
    await expectNoContent(db);
  });

  test("undoing a connection cancels its waiting jobs, and deleting a project clears the rest", async () => {
    const { db, server, api } = await idleServer();
    await api.call("import", { text: memoryLines(2) });
    const other = await server.rest({ headers: { "cairn-connection": "other" } }).call("import", { text: "{}" });
    const { connection } = await api.call("status");
    await api.call("undo", { connection, dryRun: true });
    expect((await api.call("status")).jobs).toHaveLength(2);
    await api.call("undo", { connection });
    expect((await api.call("status")).jobs).toMatchObject([{ id: other.job }]);

    await cairnJson(["project", "delete", "personal", "--confirm", "--as-owner"], { db });
    expect(await rowsOf(db, "select id from jobs union select job_id from job_chunks")).toEqual([]);
  });

  test("an upload that was cut off is cleared away, never run", async () => {
    const { db, api } = await idleServer();
    const { job } = await api.call("import", { text: memoryLines(2) });
    await rowsOf(db, "update jobs set state = 'uploading'");
    await runOnce(db);
    expect(await api.call("status")).toMatchObject({
      counts: { entities: 0 },
      jobs: [{ id: job, state: "failed", error: { code: "upload_interrupted" } }],
    });
    await expectNoContent(db);
  });

  test("a later claim shuts out the earlier one, and a job that loses every worker is given up", async () => {
    const db = await createDatabase();
    const { job } = await cairnJson(["import", "--text", memoryLines(1)], { db });
    const app = await App.open(loadSettings({ db, home: scratchFolder() }, {}), {});
    onTestFinished(() => app.close());
    const claim = () => Lease.claim(app.runtime.db, { project_id: 1, id: job }, ["import"]);
    const lapse = () => rowsOf(db, "update jobs set due_at = 0");
    const first = await claim();
    expect(await claim()).toBeUndefined();
    await lapse();
    const second = await claim();
    await expect(first.renew()).rejects.toThrow(Interrupted);
    await expect(first.finish({})).rejects.toThrow(Interrupted);
    await second.renew();

    do await lapse();
    while (await claim());
    expect((await cairnJson(["status", job], { db })).job).toMatchObject({
      attempts: 6,
      error: { code: "worker_lost" },
    });
  });
});

test("workers behind a transaction pooler share jobs, and run each once", async () => {
  const db = await throughPooler(await createPostgresSchema());
  const api = (await serve({ db, args: ["--jobs", "off"] })).rest();
  const queued = await Promise.all([..."ABCDEF"].map((name) => api.call("import", { text: memoryLines(5, name) })));
  await Promise.all([runOnce(db), runOnce(db)]);
  for (const { job } of queued)
    expect(await followJob(api, job)).toMatchObject({ state: "done", attempts: 1, result: { added: amounts(5) } });
});

test("workers that make their queue at the same moment all start", async () => {
  const db = await createPostgresSchema();
  const [url, schema] = [db.split("?")[0], `${new URL(db).searchParams.get("schema")}_jobs`];
  await (await openDelivery(db)).close();
  await runSql(url, `select ${schema}.delete_queue('jobs')`);

  const gate = new pg.Client(url);
  await gate.connect();
  onTestFinished(() => gate.end());
  await gate.query(`begin; lock table ${schema}.queue in share mode`);
  const opening = Promise.all([openDelivery(db), openDelivery(db)]);
  const waiting = `select from pg_stat_activity where wait_event_type = 'Lock' and query like '%${schema}.create_queue%'`;
  await expect.poll(() => runSql(url, waiting)).toHaveLength(2);
  await gate.query("commit");

  const deliveries = await opening;
  const job = { project_id: 1, id: "j1" };
  expect(await deliveries[1].take([job])).toEqual(job);
  await Promise.all(deliveries.map((delivery) => delivery.close()));
});

describe("the stdio server", () => {
  test("runs jobs on SQLite, and hands one back when its client goes", async () => {
    const db = createSqliteFile();
    const { job } = await cairnJson(["import", scratchFile("a.jsonl", memoryLines(5 * LARGE)), "--background"], { db });
    const watcher = await connect({ db, env: { CAIRN_JOBS: "off" } });
    const editor = launch([], { db });
    await followJob(watcher, job, begun);
    editor.child.stdin.end();
    expect(await editor.finished).toMatchObject({ code: 0, stdout: "" });
    expect((await watcher.call("status")).jobs).toMatchObject([{ state: "queued", attempts: 1 }]);
  });

  test("leaves jobs on PostgreSQL to servers and workers", async () => {
    const db = await createPostgresSchema();
    const { job } = await cairnJson(["import", "--text", memoryLines(1)], { db });
    const editor = await connect({ db });
    await sleep(1500);
    expect((await editor.call("status", { job })).job).toMatchObject({ state: "queued", attempts: 0 });
  });
});
