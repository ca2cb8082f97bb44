import { readdirSync } from "node:fs";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { schema } from "../../../src/catalog.ts";
import { openDatabase } from "../../../src/db/open.ts";
import { importRecords } from "../../../src/features/transfer/index.ts";
import { Graph } from "../../../src/graph/graph.ts";
import { readMemory } from "../../../src/profiles/memory/store/read.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { entity, memoryJsonl, range, relation } from "../../support/graph.ts";
import { rowsOf } from "../../support/jobs.ts";
import { actAs } from "../../support/owner.ts";
import { cairn, cairnJson, launch } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

describe.each(databases)("a dry run on $name", ({ createDatabase }) => {
  test("counts as the import does, repeats across batches included, and writes nothing", async () => {
    const db = await createDatabase();
    const { call } = await actAs("agent", db);
    const knows = relation("Ada", "knows", "Bo");
    const twice = memoryJsonl([entity("Ada", ["Keeps bees"])], [knows]);
    const filler = memoryJsonl([
      entity(
        "Log",
        range(2500).map((n) => `Entry ${n % 50}`),
      ),
    ]);
    const file = scratchFile("memory.jsonl", [twice, filler, "oops", twice, memoryJsonl([entity("Bo")])].join("\n"));

    const { dryRun, ...foreseen } = await call("import", { file, dryRun: true });

    expect(dryRun).toBe(true);
    expect(foreseen).toMatchObject({
      added: { entities: 3, observations: 51, relations: 1 },
      known: { entities: 1, observations: 2451, relations: 1 },
      skipped: [{ line: 4 }],
    });
    for (const table of ["projects", "imports", "changes", "entities"])
      expect(await rowsOf(db, `SELECT * FROM ${table}`), table).toEqual([]);
    expect(await call("import", { file })).toEqual({ ...foreseen, change: expect.any(String) });
  });
});

describe.each(databases)("a long import on $name", ({ createDatabase }) => {
  test("takes growing batches, and keeps a value that only one row of a batch has", async () => {
    const db = await createDatabase();
    const { call } = await actAs("agent", db);
    const items = range(9000).map((n) => ({ ...entity(`Item ${n}`), ...(n === 4000 && { shelf: 7 }) }));

    await call("import", { file: scratchFile("memory.jsonl", memoryJsonl(items)) });

    expect(
      await rowsOf(db, "SELECT CAST(count(*) AS integer) AS n FROM entities GROUP BY added_in ORDER BY added_in"),
    ).toEqual([2500, 3125, 3375].map((n) => ({ n })));
    expect(await rowsOf(db, "SELECT name, properties FROM entities WHERE properties IS NOT NULL")).toEqual([
      { name: "Item 4000", properties: '{"shelf":7}' },
    ]);
  });
});

const entities = [entity("Ada", ["Writes {", "and ] too"]), { ...entity("Bo"), extra: { entities: [{}] } }];
const relations = [relation("Ada", "knows", "Bo")];

test.each(
  Object.entries({
    "a pretty-printed graph": JSON.stringify({ entities, relations }, null, 2),
    "a graph with its relations first": JSON.stringify({ relations, entities }, null, "\t"),
    "a graph on one line": JSON.stringify({ entities, relations }),
    "a pretty-printed array": JSON.stringify([...entities, ...relations], null, 4),
    "pretty-printed records": [...entities, ...relations].map((each) => JSON.stringify(each, null, 2)).join("\r\n"),
    "an array with a record a line": `[\n${[...entities, ...relations].map((each) => JSON.stringify(each)).join(",\n")}\n]`,
  }),
)("%s imports as JSON Lines does", async (_, content) => {
  const { call } = await actAs("agent", createSqliteFile());
  expect(await call("import", { file: scratchFile("memory.json", content) })).toMatchObject({
    added: { entities: 2, observations: 2, relations: 1 },
    skipped: [],
  });
});

test("a pretty-printed graph is read record by record, so a cut costs only the last", async () => {
  const { call } = await actAs("agent", createSqliteFile());
  const whole = JSON.stringify({ entities, relations }, null, 2);
  const content = whole.slice(0, whole.indexOf("knows"));
  expect(await call("import", { file: scratchFile("memory.json", content) })).toMatchObject({
    added: { entities: 2, relations: 0 },
    skipped: [{ line: content.slice(0, content.lastIndexOf("{")).split("\n").length }],
  });
});

describe("a long file of one line", () => {
  // Longer than the sample by which its encoding is told.
  const many = range(300).map((n) => entity(`É${n}`, ["🐝".repeat(400)]));
  const graph = JSON.stringify({ entities: many, relations });
  const read = (content: string | Buffer, size = 1001) => {
    const bytes = Buffer.from(content);
    const parts = range(Math.ceil(bytes.length / size)).map((n) => bytes.subarray(n * size, (n + 1) * size));
    const stream = Readable.from(parts, { highWaterMark: 1 });
    return { stream, readings: readMemory(() => stream) };
  };

  test.each([graph, `\ufeff${graph} \r\n`, JSON.stringify([...many, ...relations])])(
    "gives records before its end is read: %#",
    async (content) => {
      const { stream, readings } = read(content);
      const first = (await readings.next()).value;
      expect(stream.readableEnded).toBe(false);
      const all = [first, ...(await Readable.from(readings).toArray())];
      expect(all.map(({ record }) => record.name ?? record.to)).toEqual([...many.map(({ name }) => name), "Bo"]);
      expect(all[299].record.observations).toEqual([{ text: "🐝".repeat(400) }]);
      expect(new Set(all.map(({ line }) => line)).size).toBe(301);
    },
  );

  test("that is cut off keeps what came before, and the lines after it", async () => {
    const { call } = await actAs("agent", createSqliteFile());
    const content = [graph.slice(0, graph.indexOf("É299")), "oops", JSON.stringify(relations[0])].join("\r\n");
    expect(await call("import", { file: scratchFile("memory.json", content) })).toMatchObject({
      added: { entities: 299, relations: 1 },
      skipped: [{ line: 1, reason: expect.stringContaining("cut off") }, { line: 2 }],
    });
  });
});

test("an export can be piped in, and leaves no copy behind", async () => {
  const [db, env] = [createSqliteFile(), { TMPDIR: scratchFolder() }];
  const { call } = await actAs("agent", db);
  await call("remember", { facts: [{ about: "Ada", text: "Keeps bees" }] });
  const { stdout } = await cairn(["export"], { db });
  const cut = await cairn(["import", "-"], { db, env, project: "copy", stdin: stdout.slice(0, -30) });
  expect(cut).toMatchObject({ code: 1, stderr: expect.stringContaining("the piped input is cut off") });
  await cairnJson(["import", "-"], { db, env, project: "copy", stdin: stdout });
  expect((await call("open", { names: ["Ada"], project: "copy" })).entities[0].facts).toMatchObject([
    { text: "Keeps bees" },
  ]);
  expect(readdirSync(env.TMPDIR).filter((name) => name.startsWith("cairn-import"))).toEqual([]);
});

test.each(["SIGINT", "SIGKILL"])("%s ends an import from a pipe, and leaves no copy behind", async (signal) => {
  const env = { TMPDIR: scratchFolder() };
  const { child, finished } = launch(["import", "-"], { env });
  await expect.poll(() => readdirSync(env.TMPDIR, { recursive: true }).join(), { timeout: 20_000 }).toContain("input");
  child.kill(signal);
  expect((await finished).signal).toBe(signal);
  await expect.poll(() => readdirSync(env.TMPDIR), { timeout: 20_000 }).toEqual([]);
});

test("a file that is not text is refused as what it is", async () => {
  const { call } = await actAs("agent", createSqliteFile());
  const content = memoryJsonl(entities);
  for (const [bytes, message] of [
    [gzipSync(content), /gzip/],
    [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0]), /binary/],
  ] as const)
    await expect(call("import", { file: scratchFile("memory", bytes) })).rejects.toThrow(message);
});

test("a dry run counts sources, and facts that recur, as the import does", async () => {
  const db = await openDatabase(createSqliteFile(), schema);
  onTestFinished(() => db.close());
  const author = { client: "test", connection: "test", role: "agent" } as const;
  const graph = new Graph({ db, followers: [], project: "p", defaultProject: "p", author, operation: "import" });
  const said = (...texts: string[]) => texts.map((text) => ({ ref: text, speaker: "Ada", text }));
  const lived = (validFrom: string, validUntil: string) => ({
    kind: "relation",
    from: "Ada",
    relation: "lives_in",
    to: "Porto",
    validFrom,
    validUntil,
  });
  const given = [
    { kind: "source", source: "chat", messages: said("Hello", "Bees") },
    { kind: "source", source: "chat", messages: said("Hello", "Bees", "Honey") },
    { kind: "source", source: "copy", messages: said("Hello", "Bees") },
    lived("2010", "2015"),
    lived("2012", "2014"),
    lived("2020", "2022"),
    lived("2022", "2020"),
  ];
  // A megabyte apart, so that each is a batch.
  async function* records() {
    for (const [at, record] of given.entries())
      yield { line: at + 1, bytes: (at + 1) * 2 ** 20, file: "a.json", record };
  }
  const run = (dryRun: boolean) =>
    importRecords(
      graph,
      { store: "s", fingerprint: "f", size: 2 ** 23, name: "s", records: records() },
      { dryRun, notice() {}, progress() {} },
    );

  for (const dryRun of [true, false]) {
    expect(await run(dryRun)).toMatchObject({
      added: { sources: 2, passages: 3, relations: 2 },
      known: { sources: 1, passages: 4, relations: 1 },
      skipped: [{ line: 7, file: "a.json", reason: "validUntil is before validFrom" }],
    });
  }
  expect((await run(false)).change).toBeUndefined();
});
