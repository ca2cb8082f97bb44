import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { entity, memoryJsonl, range, relation } from "../../support/graph.ts";
import { cairn, cairnJson, launch } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const line = (fields: object) => memoryJsonl([fields]);
const exported = async (db: string) => (await cairn(["export", "--format", "memory"], { db })).stdout;

/** Enough records for several batches: `size` entities in a ring, with one observation each. */
function ring(size: number) {
  return memoryJsonl(
    range(size).map((n) => entity(`Node ${n}`, [`Holds parcel ${n}`])),
    range(size).map((n) => relation(`Node ${n}`, "feeds", `Node ${(n + 1) % size}`)),
  );
}

describe.each(databases)("import and export on $name", ({ createDatabase }) => {
  test("a damaged file gives up every record it can, and names the lines it cannot", async () => {
    const db = await createDatabase();
    const content = [
      line(entity("Good", ["Fine"])),
      line(entity("Glued", ["Has } and { inside"])) + line(entity("Stuck")),
      line({ name: "Bare", entityType: "note" }),
      line({ ...entity("Extra"), createdAt: "2024-01-01" }),
      "null",
      line(entity("Cut off")).slice(0, -12),
    ].join("\n");
    const file = scratchFile("memory.jsonl", content);

    const first = await cairnJson(["import", file], { db });
    expect(first.added).toMatchObject({ entities: 5, observations: 2, relations: 0 });
    expect(first.skipped).toEqual([5, 6].map((number) => ({ line: number, reason: expect.stringMatching(/\w/) })));
    expect(readFileSync(file, "utf8")).toBe(content);

    const { call } = await connect({ db, profile: "memory" });
    const glued = entity("Glued", ["Has } and { inside"]);
    const entities = [entity("Good", ["Fine"]), glued, entity("Stuck"), entity("Bare"), entity("Extra")];
    expect(await call("read_graph")).toEqual({ entities, relations: [] });
    expect((await call("search_nodes", { query: "note" })).entities).toEqual(entities);
    expect((await call("open_nodes", { names: ["Bare", "Extra"] })).entities).toEqual(entities.slice(3));

    const second = await cairnJson(["import", file], { db });
    expect(second).toMatchObject({ added: { entities: 0, observations: 0, relations: 0 }, known: first.added });
    expect(second.change).toBeUndefined();
  });

  test("reads files as they are found: CRLF, blank lines, any order, unknown records and repeats", async () => {
    const db = await createDatabase();
    const tends = relation("Ada", "tends", "Hive");
    const dangling = relation("Ada", "misses", "Nobody");
    const lines = [
      memoryJsonl([], [tends]),
      "",
      '{"observations":["Hums"],"entityType":"place","name":"Hive","type":"entity"}',
      line(entity("Ada", ["Keeps bees"], "person")),
      '{"type":"bookmark","name":"Not an entity"}',
      line(entity("Ada", ["Keeps bees", "Sells honey"], "robot")),
      memoryJsonl([], [tends]),
      memoryJsonl([], [dangling]),
      "",
    ];

    const { added } = await cairnJson(["import", scratchFile("memory.json", lines.join("\r\n"))], { db });

    expect(added).toMatchObject({ entities: 2, observations: 3, relations: 2 });
    const entities = [entity("Hive", ["Hums"], "place"), entity("Ada", ["Keeps bees", "Sells honey"], "person")];
    expect(await exported(db)).toBe(memoryJsonl(entities, [tends, dangling]));
  });

  test("replaces a NUL or a lone surrogate and says so, and keeps a name over the limit", async () => {
    const db = await createDatabase();
    const long = "n".repeat(3000);
    const file = scratchFile("memory.jsonl", memoryJsonl([entity("Odd", ["a\u0000b", "c\ud800d"]), entity(long)]));

    const { code, stdout, stderr } = await cairn(["import", file], { db });

    expect(code).toBe(0);
    expect(stdout + stderr).toMatch(/U\+FFFD|replaced/i);
    expect(await exported(db)).toBe(memoryJsonl([entity("Odd", ["a\ufffdb", "c\ufffdd"]), entity(long)]));
  });

  test("a file that is missing, or in no known format, fails by name", async () => {
    const db = await createDatabase();
    for (const file of [
      join(scratchFolder(), "absent.jsonl"),
      scratchFile("letter", "Dear Ada,\nHow are the bees?\n"),
    ]) {
      expect(await cairn(["import", file], { db })).toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
    }
  });

  test("an import of many batches is one change, and one undo takes it all back", async () => {
    const db = await createDatabase();
    const { change } = await cairnJson(["import", scratchFile("ring.jsonl", ring(3000))], { db });
    const { call } = await connect({ db });
    expect((await call("history")).changes).toMatchObject([{ id: change }]);

    expect((await call("undo", { changes: [change] })).removed).toMatchObject({ entities: 3000, facts: 6000 });
    expect((await call("status")).counts).toMatchObject({ entities: 0, facts: 0 });
  });

  test("an import killed midway is finished by running it again", async () => {
    const db = await createDatabase();
    const content = ring(10_000);
    const file = scratchFile("ring.jsonl", content);
    const watcher = await connect({ db });
    const stored = async () => (await watcher.call("status")).counts;

    const importer = launch(["import", file], { db });
    await expect.poll(async () => (await stored()).entities).toBeGreaterThan(0);
    expect((await importer.kill()).signal).toBe("SIGKILL");
    const partial = await stored();
    expect(partial.facts).toBeLessThan(20_000);

    const { added } = await cairnJson(["import", file], { db });
    expect(added.entities).toBe(10_000 - partial.entities);
    expect((await exported(db)) === content, "the export equals the file").toBe(true);
  });

  test("other processes write while an import runs", async () => {
    const db = await createDatabase();
    const writer = await connect({ db });
    const facts = async () => (await writer.call("status")).counts.facts;

    launch(["import", scratchFile("ring.jsonl", ring(30_000))], { db });
    await expect.poll(facts).toBeGreaterThan(0);
    await writer.call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });

    expect(await facts()).toBeLessThan(60_000);
  });
});
