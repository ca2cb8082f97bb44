import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { followJob, memoryLines, rowsOf } from "../support/jobs.ts";
import { privatePostgres } from "../support/postgres.ts";
import { launch } from "../support/process.ts";
import { serve } from "../support/serve.ts";

const WRITERS = 6;
const IMPORTED = 12_000;

test("two servers and two workers lose and repeat nothing when one of each dies and PostgreSQL crashes", async () => {
  const postgres = await privatePostgres();
  const db = `${postgres.url}?schema=team`;
  const workers = [launch(["worker"], { db }), launch(["worker"], { db })];
  const servers = await Promise.all([0, 1].map(() => serve({ db, args: ["--jobs", "off", "--rate-limit", "0"] })));
  const token = await servers[0].token("agent");
  const apis = servers.map((server) => server.rest({ token }));
  const refusals = [];
  let [writing, over] = [true, false];
  onTestFinished(() => {
    over = true;
  });

  /** What a client does: the same request and key, at one server after the other, until it is acknowledged. */
  async function send(name, input, key, first = 0) {
    for (let turn = first; !over; turn++) {
      const reply = await apis[turn % 2].post(name, input, { "idempotency-key": key }).catch(() => undefined);
      if (reply?.status === 200) return reply.body;
      if (reply) refusals.push({ status: reply.status, wait: reply.headers.has("retry-after"), ...reply.body.error });
      await sleep(25);
    }
  }

  const acknowledged = [];
  const note = (text) => ({ facts: [{ about: "Log", text }] });
  const writers = Array.from({ length: WRITERS }, async (_, writer) => {
    for (let n = 0; writing && !over; n++) {
      const text = `writer ${writer} note ${n}`;
      acknowledged.push({ text, reply: await send("remember", note(text), text, writer + n) });
    }
  });
  const more = () =>
    expect.poll(() => acknowledged.length, { timeout: 40_000 }).toBeGreaterThan(acknowledged.length + 10);

  await more();
  const { job } = await send("import", { text: memoryLines(IMPORTED) }, "import");
  await followJob(apis[1], job, (seen) => seen.change);
  const busy = workers.findIndex(({ output }) => output.stderr.includes(job));
  await Promise.all([workers[busy].kill(), servers[0].kill()]);
  await more();

  // The crash comes while the other worker is in the middle of the import.
  const { progress } = (await apis[1].call("status", { job })).job;
  const resumed = await followJob(apis[1], job, (seen) => seen.progress.done > progress.done);
  expect(resumed.state).toBe("running");
  await postgres.stop("immediate");
  await expect.poll(() => refusals.length).toBeGreaterThan(WRITERS);
  await postgres.start();
  await more();
  writing = false;
  await Promise.all(writers);

  const done = await followJob(apis[1], job);
  expect(done).toMatchObject({
    state: "done",
    result: { added: { entities: IMPORTED, observations: 2 * IMPORTED }, known: { entities: 0, observations: 0 } },
  });
  expect(done.attempts).toBeGreaterThan(2);
  expect(await send("import", { text: memoryLines(IMPORTED) }, "import")).toEqual({ job });
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ status: 503, wait: true, code: "database_unavailable", retryable: true });

  // A write that was applied twice would have answered "known", with no change, the second time.
  expect(acknowledged.filter(({ reply }) => reply.facts[0].status !== "added")).toEqual([]);
  const stored = await rowsOf(db, "select text from facts where text like 'writer %'");
  expect(stored.map(({ text }) => text).sort()).toEqual(acknowledged.map(({ text }) => text).sort());
  const { changes } = await rowsOf(db, "select count(*)::int as changes from changes where parent_id is null").then(
    ([row]) => row,
  );
  expect(changes).toBe(acknowledged.length + 1);
  expect((await apis[1].call("status")).counts).toMatchObject({
    entities: IMPORTED + 1,
    facts: 2 * IMPORTED + acknowledged.length,
  });
  const [early] = acknowledged;
  expect(await send("remember", note(early.text), early.text)).toEqual(early.reply);

  const survivor = workers[1 - busy];
  survivor.child.kill("SIGTERM");
  expect([(await survivor.finished).code, (await servers[1].stop()).code]).toEqual([0, 0]);
}, 180_000);
