import { describe, expect, test } from "vitest";
import { schema } from "../../../src/catalog.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { fixtureStores, problemsIn, recordedIn, withFixtureModel } from "../../support/fixture.ts";
import { range } from "../../support/graph.ts";
import { actAs } from "../../support/owner.ts";
import { cairnJson } from "../../support/process.ts";
import { runOn } from "../../support/stores.ts";

/** For each table, rows that are wrong or left over. Rows that are missing need no list. */
const SPOILT = {
  postings: ["update postings set entries = substr(entries, 1, 3)", "update postings set block = 9 where term = 'tea'"],
  documents: ["update documents set length = length + 1", "update documents set id = id + 100000"],
  document_totals: ["update document_totals set documents = documents + 1"],
  name_words: ["update name_words set uses = 7", "update name_words set word = word || 'x'"],
  entity_tags: ["update entity_tags set name = 'Nobody'"],
  labels: ["update labels set uses = uses + 1", "update labels set name = name || 'x'"],
  standings: ["update standings set ready = 1 - ready", "update standings set entity_id = entity_id + 100000"],
  standing_students: ["update standing_students set student = 'someone'"],
  vector_sets: ["update vector_sets set vectors = 3, sequence = 0", "update vector_sets set centre = '['"],
  vectors: ["update vectors set digest = 1 where kind = 1", "update vectors set bytes = substr(bytes, 2)"],
  vector_blocks: ["update vector_blocks set entries = substr(entries, 6)"],
  vector_queue: ["update vector_queue set id = id + 100000"],
  fact_pairs: ["insert into fact_pairs select id, 1, 100000, 1, 1, 500 from projects where name = 'personal'"],
  pair_progress: ["update pair_progress set added_in = 100000"],
};

/** Guesses, of which nothing shows that one is missing. */
const GUESSED = ["fact_pairs", "pair_progress"];

const SUBSTRINGS = {
  sqlite: [
    "update substrings set grams = 'other'",
    "insert into substrings (rowid, grams) values ((1 << 36) + 99999, 'x')",
  ],
  postgres: ["update substrings set bytes = 'other'", "insert into substrings values ((1::bigint << 36) + 99999, 'x')"],
};

test("every derived table has its cases", () => {
  expect(Object.keys(SPOILT).sort()).toEqual(
    schema.tables.flatMap(({ name, holds }) => (holds === "derived" ? name : [])).sort(),
  );
});

describe.each(fixtureStores)("reindex on $name", ({ kind, copy, createDatabase }) => {
  test.each(Object.entries({ ...SPOILT, substrings: SUBSTRINGS[kind] }))(
    "doctor names damage to %s, and reindex mends it beside a running Cairn",
    async (table, spoilers) => {
      const db = await copy();
      const options = await withFixtureModel(db);
      const [running, mender] = [await actAs("owner", db, options), await actAs("agent", db)];
      const asked = [
        ...["green tea", "Mirra Vos", "clock tower"].map((query) => ["recall", { query }]),
        ["cypher", { query: "MATCH (n) WHERE n.name CONTAINS 'oss' RETURN n.name" }],
        ...recordedIn("format-1", kind).answers.map(({ operation, input }) => [operation, input]),
      ];
      const answers = () => Promise.all(asked.map(([operation, input]) => running.call(operation, input)));
      // Only a store that has not caught up has a queue to damage.
      const catchUp = () => table === "vector_queue" || running.call("index");
      await mender.call("reindex");
      await catchUp();
      const before = table === "vector_queue" ? undefined : await answers();

      for (const damage of [...spoilers, ...(GUESSED.includes(table) ? [] : [`delete from ${table}`])]) {
        await runOn(db, damage);
        expect((await problemsIn(db)).join(), damage).toMatch(new RegExp(`^index: .* of ${table} in "personal"`));
        expect((await mender.call("reindex")).mended).toContainEqual(expect.objectContaining({ table }));
        expect((await mender.call("reindex")).mended, damage).toEqual([]);
        await catchUp();
      }
      expect(await problemsIn(db)).toEqual([]);
      if (before) expect(await answers()).toEqual(before);
      else expect((await running.call("index")).embedded).toBeGreaterThan(0);
    },
  );

  test("mends one project and leaves the others, pins included", async () => {
    const db = await copy();
    await runOn(db, "delete from labels");
    await runOn(db, "update projects set has_pins = 0");
    expect((await cairnJson(["reindex", "personal"], { db })).mended.map(({ table }) => table)).toEqual([
      "labels",
      "projects",
    ]);
    expect(await problemsIn(db)).toEqual(['index: tallies: Missing or wrong: 1 row of labels in "team".']);
    expect(await (await actAs("agent", db)).failure("reindex", { name: "tema" })).toBe("unknown_project");
  });

  test("neither finds fault nor does harm while others write", async () => {
    const db = await copy();
    const [writer, mender] = [await actAs("agent", db, await withFixtureModel(db)), await actAs("agent", db)];
    let writing = true;
    const writes = (async () => {
      for (let n = 0; writing; n++) {
        const about = `Guest ${"abcdefg"[n % 7]}ello`;
        const { change } = await writer.call("remember", { facts: [{ about, tags: [`t${n}`], text: `Visit ${n}` }] });
        await writer.call("index");
        if (n % 2) await writer.call("undo", { changes: [change] });
        await new Promise(setImmediate);
      }
    })();
    try {
      expect(await problemsIn(db)).toEqual([]);
      for (const table of ["postings", "labels", "vector_blocks"]) await runOn(db, `delete from ${table}`);
      await mender.call("reindex");
    } finally {
      writing = false;
      await writes;
    }
    expect(await problemsIn(db)).toEqual([]);
  });

  test("a Cairn that has cached damaged signs finds by meaning again", async () => {
    const db = await createDatabase();
    const { env } = await embeddingsServer({ vector: (text) => (/feline|kitten/.test(text) ? [1] : undefined) });
    const running = await actAs("agent", db, { embeddings: undefined, env });
    const texts = ["Has a kitten", ...range(2050).map((n) => `Note n${n}`)];
    await running.call("remember", { facts: texts.map((text) => ({ about: "Log", text })) });
    await (await actAs("agent", db, { embeddings: undefined, env })).call("index");
    const found = async () => (await running.call("recall", { query: "feline" })).results[0]?.text;
    const reindex = async () => (await running.call("reindex")).mended.map(({ table }) => table);
    expect(await reindex()).toEqual([]);

    if (kind === "postgres") {
      for (const { set_id } of await runOn(db, "select set_id from hnsw_graphs")) {
        for (const damage of [`delete from hnsw_${set_id} where id < 100`, `drop table hnsw_${set_id}`]) {
          await runOn(db, damage);
          expect(await reindex()).toEqual(["hnsw_graphs"]);
        }
      }
    }
    await runOn(db, "delete from vector_blocks where block = 0");
    expect(await found()).not.toBe("Has a kitten");
    expect(await reindex()).toEqual(["vector_blocks"]);
    expect(await found()).toBe("Has a kitten");
  });
});
