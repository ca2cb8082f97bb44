import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

/** Written by mem0ai 2.2.1: `get_all` for two users and an agent. Only the year is changed, to one that has passed. */
const file = fileURLToPath(new URL("../../fixtures/mem0-2.2.1.json", import.meta.url));
const pages = JSON.parse(readFileSync(file, "utf8"));
const memory = (user_id: unknown, more = {}) => ({ memory: "Rows", user_id, ...more });

describe.each(databases)("mem0's export on $name", ({ createDatabase }) => {
  async function start() {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    const facts = async (project?: string, more = {}) =>
      (await owner.call("recall", { project, kinds: ["fact"], ...more })).results;
    const send = (value: unknown, more = {}) => owner.call("import", { text: JSON.stringify(value), ...more });
    return { db, owner, facts, send };
  }

  test("each memory goes to its user, once, and can be undone", async () => {
    const { owner, facts } = await start();
    const dry = await owner.call("import", { file, dryRun: true });
    expect(await facts("users/alice")).toEqual([]);
    const { added, projects, skipped } = await owner.call("import", { file });
    expect([added, dry.added]).toMatchObject([{ entities: 2, observations: 5 }, added]);
    expect(skipped).toMatchObject([{ reason: expect.stringMatching(/names no user/) }]);
    expect(await facts()).toEqual([]);
    expect(await facts("users/Bob@example.com")).toMatchObject([{ about: "User", text: "Plays the cello" }]);
    const peanuts = pages[0].results.find(({ metadata }) => metadata);
    const [found] = await facts("users/alice", { metadata: { topic: "health" } });
    expect(found.metadata).toEqual({ topic: "health", mem0_id: peanuts.id, role: "user" });
    expect(Date.parse(found.date)).toBe(Date.parse(peanuts.created_at));
    for (const run_id of ["trip-1", "trip-2"])
      expect(await facts("users/alice", { metadata: { run_id, agent_id: "travel" } })).toMatchObject([
        { text: "Prefers window seats" },
      ]);
    expect(await facts("users/alice", { query: "train" })).toMatchObject([{ relayed: true }]);
    expect(await facts("users/alice", { query: "voucher" })).toEqual([]);
    expect(await facts("users/alice", { query: "voucher", asOf: "2025-03-31T23:00Z" })).toHaveLength(1);

    const again = await owner.call("import", { file });
    expect(again.projects).toEqual(projects.map(({ name }) => ({ name })));
    await owner.call("undo", { project: "users/alice", changes: [projects[0].change] });
    expect(await facts("users/alice")).toEqual([]);
    await owner.call("import", { file, withoutUser: true });
    expect(await facts()).toMatchObject([{ about: "travel", text: "Quotes prices in euros" }]);
  });

  test("lists, lines, hosted pages and JavaScript's names are read alike", async () => {
    const { owner, send, facts } = await start();
    const hosted = await send({
      count: 3,
      next: "page=2",
      results: [memory("a", { categories: ["sport"], metadata: null })],
    });
    expect(hosted.notices).toEqual([expect.stringContaining("1 of 3 memories")]);
    await send([memory("b"), { memory: "Rows", userId: "c", runId: "r" }, memory(7)]);
    const lines = `${scratchFolder()}/lines.jsonl`;
    writeFileSync(lines, `\ufeff${["d", "e"].map((id) => JSON.stringify(memory(id))).join("\r\n")}`, "utf16le");
    await owner.call("import", { file: lines });
    for (const id of "abcde7") expect(await facts(`users/${id}`)).toMatchObject([{ text: "Rows" }]);
    expect(await facts("users/a", { metadata: { categories: "sport" } })).toHaveLength(1);
    expect(await facts("users/c", { metadata: { run_id: "r" } })).toHaveLength(1);
    expect(await owner.failure("import", { text: "{'results': [{'memory': 'Rows', 'user_id': 'a'}]}" })).toBe(
      "unsupported_format",
    );
  });

  test("odd ids get projects of their own, and a bad memory costs only itself", async () => {
    const { send } = await start();
    const { projects, skipped } = await send([
      ...["*", "me", "../x", "A", "a"].map((id) => memory(id)),
      memory("f", { created_at: "May" }),
      memory(2 ** 60),
    ]);
    expect(projects.map(({ name }) => name)).toEqual(["%2A", "me", "../x", "A", "a"].map((id) => `users/${id}`));
    expect(skipped.map(({ reason }) => reason)).toEqual([
      'in memory 6, "created_at" must be a time in ISO 8601',
      'in memory 7, "user_id" must be text',
    ]);
  });

  test("relations go to the one user that they came with", async () => {
    const { send, facts } = await start();
    const relations = [{ source: "ann_lee", relationship: "works_at", target: "acme" }];
    const mixed = await send({ results: [memory("a"), memory("b")], relations }, { withoutUser: true });
    expect([mixed.added.relations, mixed.skipped.length]).toEqual([0, 1]);
    await send({ results: [memory("Ann Lee")], relations });
    expect(await facts("users/Ann Lee", { query: "acme" })).toMatchObject([{ text: "User works_at acme" }]);
  });

  test("the app's token imports its users, and into no other project", async () => {
    const { db, owner, facts } = await start();
    const { token } = await owner.call("tokenCreate", { role: "agent", projects: ["users/*"] });
    const server = await serve({ db });
    const app = server.rest({ token });
    const text = JSON.stringify([memory("a"), memory("b"), { memory: "Sails", agent_id: "x" }]);
    for (const input of [{ text, withoutUser: true }, { text: "# Notes" }, { text: "# Notes", dryRun: true }])
      expect((await app.post("import", input)).status).toBe(403);
    await app.call("import", { text });
    expect([await facts("users/a"), await facts("users/b"), await facts()].map(({ length }) => length)).toEqual([
      1, 1, 0,
    ]);
    await cairnJson(["import", file, "--server", server.url], { env: { CAIRN_TOKEN: token } });
    expect(await facts("users/Bob@example.com")).toHaveLength(1);
  });

  test("nothing is written unless the caller may write to every user", async () => {
    const { db, owner, facts } = await start();
    const [reader, agent] = [await actAs("reader", db), await actAs("agent", db)];
    const text = JSON.stringify([memory("a"), memory("b")]);
    expect(await reader.failure("import", { text })).toBe("forbidden");
    expect(await agent.failure("import", { text, project: "users/a" })).toBe("forbidden");
    await owner.call("policy", { project: "users/b", name: "readonly" });
    expect(await agent.failure("import", { text })).toBe("policy_readonly");
    expect(await facts("users/a")).toEqual([]);
  });
});
