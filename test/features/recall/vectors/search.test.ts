// The vector search alone, without the ranking that recall puts over it.
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { App } from "../../../../src/app.ts";
import { plainLog } from "../../../../src/base/log.ts";
import { operations } from "../../../../src/catalog.ts";
import { makeFilter } from "../../../../src/features/recall/ranking/filter.ts";
import { closenessOf, embedQuery, nearest } from "../../../../src/features/recall/vectors/index.ts";
import { defineOp } from "../../../../src/ops/define.ts";
import { findOp } from "../../../../src/ops/invoke.ts";
import { loadSettings } from "../../../../src/settings/settings.ts";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { embeddingsServer, wordVector } from "../../../support/embeddings-server.ts";
import { range, remember } from "../../../support/graph.ts";
import { throughPooler } from "../../../support/pooler.ts";
import { createPostgresSchema, privatePostgres, runSql } from "../../../support/postgres.ts";
import { scratchFolder } from "../../../support/scratch.ts";

const probe = defineOp({
  name: "probe",
  summary: "",
  access: "reader",
  input: z.object({ query: z.string(), most: z.int(), wanted: z.string() }),
  output: z.object({}),
  async run({ query, most, wanted }, context) {
    const [vector] = (await embedQuery(context, query)).values();
    return context.graph.read(async (view) => {
      const found = await nearest(view, vector, await makeFilter(view, JSON.parse(wanted)), most);
      const again = await closenessOf(view, vector, [], [0, ...found.map(({ id }) => id)]);
      expect(again).toEqual(new Map(found.map(({ id, similarity }) => [id, { whole: similarity }])));
      return { found: found.map(({ id, kind, similarity }) => ({ id: view.publicId(kind, id), similarity })) };
    });
  },
  text: () => "",
});

async function open(db, { env }) {
  const app = await App.open(loadSettings({ home: scratchFolder(), db }, env), env, plainLog("silent"));
  onTestFinished(() => app.close());
  const caller = { client: "test", connection: "test", role: "owner" };
  const call = async (name, args = {}) =>
    (await app.call(findOp([...operations, probe], name), args, { caller })).result;
  const search = async (query, most, wanted = { kinds: ["fact"] }) =>
    (await call("probe", { query, most, wanted: JSON.stringify(wanted) })).found;
  return { call, search, ids: async (...args) => (await search(...args)).map(({ id }) => id) };
}

const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
const note = (n) => ({ about: "Log", text: `a${n % 7} b${n % 11} c${n % 13} d${n % 17} n${n}` });

describe.each(databases)("vector search on $name", ({ createDatabase }) => {
  test("a large set gives an exact scan's best, filters before the cut, and follows another process", async () => {
    const db = await createDatabase();
    const model = await embeddingsServer({ dimensions: 200 });
    const [one, other] = [await open(db, model), await open(db, model)];
    const notes = range(2100).map(note);
    const { ids } = await remember(one, ...notes);
    const ended = range(300).map((n) => ({ about: "Log", text: `harbour crane e${n}`, validUntil: "2020-01-01" }));
    await remember(one, ...ended);
    const { ids: passing } = await remember(one, {
      about: "Mira",
      type: "person",
      tags: ["team"],
      text: "harbour walks",
    });
    await one.call("ingest", { source: "diary", text: "A crane flew by." });
    expect(await other.call("index")).toMatchObject({ embedded: 2404, refused: 0 });

    const query = "a1 b2 c3 d4";
    const cosines = notes.map(({ text }) => cosine(wordVector(query, 200), wordVector(text, 200)));
    const best = cosines.toSorted((a, b) => b - a);
    const found = await one.search(query, 10);
    expect(found).toHaveLength(10);
    for (const [rank, { id, similarity }] of found.entries()) {
      expect(similarity).toBeCloseTo(cosines[ids.indexOf(id)], 2);
      expect(similarity).toBeCloseTo(best[rank], 2);
    }

    expect(await one.ids("Log harbour crane", 5, { types: ["person"], kinds: ["fact"] })).toEqual(passing);
    expect(await one.ids("Log harbour crane", 5, { tags: ["team"] })).toHaveLength(2);
    expect(await one.ids("Log harbour crane", 5, { kinds: ["passage"] })).toEqual([expect.stringMatching(/^p/)]);
    const current = await one.ids("harbour crane", 5);
    expect(current).toHaveLength(5);
    expect(current[0]).toBe(passing[0]);
    expect(await one.ids(query, 5000)).toHaveLength(2101);

    const added = await remember(other, { about: "Log", text: query });
    await other.call("forget", { ids: [found[0].id] });
    expect(await one.ids(query, 2)).toEqual([added.ids[0], found[1].id]);
  });

  test("a changed document loses its vector at once, and an unchanged one keeps it", async () => {
    const model = await embeddingsServer({ dimensions: 3072 });
    const cairn = await open(await createDatabase(), model);
    const waiting = async () => (await cairn.call("status")).embeddings.waiting;
    const reembedded = async () => {
      model.requests.length = 0;
      await cairn.call("index");
      return model.requests.flatMap(({ input }) => input).sort();
    };
    await cairn.call("ingest", { source: "chat", text: "I keep bees. I row." });
    const { facts } = await cairn.call("remember", {
      source: "chat",
      facts: [
        { about: "Mira", text: "keeps bees", quote: "I keep bees." },
        { about: "Mira", relation: "rows_with", to: "Oskar" },
      ],
    });
    expect(await reembedded()).toHaveLength(5);

    await cairn.call("revise", { edits: [{ action: "end", id: facts[1].id }] });
    expect(await waiting()).toBe(0);
    await cairn.call("revise", { edits: [{ action: "rename", name: "Mira", newName: "Vera" }] });
    expect(await waiting()).toBe(2);
    expect(await reembedded()).toEqual(["Vera", "Vera rows with Oskar"]);

    const { change } = await cairn.call("forget", { ids: [facts[0].id] });
    expect((await cairn.call("status")).embeddings).toMatchObject({ embedded: 3, waiting: 1 });
    expect(await reembedded()).toEqual(["[…] I row."]);
    await cairn.call("undo", { changes: [change] });
    expect(await reembedded()).toEqual(["I keep bees. I row.", "keeps bees"]);
    expect(await cairn.ids("bees", 1)).toEqual([facts[0].id]);
  });

  test("a text that several documents share is embedded once", async () => {
    const model = await embeddingsServer({ dimensions: 64 });
    const cairn = await open(await createDatabase(), model);
    const { ids } = await remember(cairn, { about: "Mira", text: "rows" }, { about: "Oskar", text: "rows" });
    expect(await cairn.call("index")).toMatchObject({ embedded: 4 });
    expect(model.requests.flatMap(({ input }) => input).sort()).toEqual(["Mira", "Oskar", "rows"]);
    expect((await cairn.ids("rows", 2)).sort()).toEqual(ids.toSorted());
  });

  test("a vector for text that changed while the model worked is not stored", async () => {
    const db = await createDatabase();
    const model = await embeddingsServer({ faults: [{ status: 503, headers: { "retry-after-ms": "1000" } }] });
    const cairn = await open(db, model);
    await remember(cairn, { about: "Mira", relation: "rows", to: "Gig" });
    const indexing = cairn.call("index");
    await expect.poll(() => model.requests.length, { interval: 5, timeout: 20_000 }).toBeGreaterThan(0);
    await cairn.call("revise", { edits: [{ action: "rename", name: "Mira", newName: "Vera" }] });
    await indexing;
    expect((await cairn.search("Vera rows Gig", 1))[0].similarity).toBeCloseTo(1, 2);
  });

  test("another size of vector under the same model name replaces the old ones", async () => {
    const model = await embeddingsServer({ dimensions: 64 });
    const cairn = await open(await createDatabase(), model);
    const { ids } = await remember(cairn, { about: "Mira", text: "rows" }, { about: "Mira", text: "sings" });
    expect(await cairn.ids("rows", 1)).toEqual([ids[0]]);
    model.dimensions = 96;
    expect(await cairn.ids("sings", 1)).toEqual([ids[1]]);
  });
});

test("behind a pooler a large set gets an HNSW graph, which follows forgetting and goes with its project", async () => {
  const db = await createPostgresSchema();
  const cairn = await open(await throughPooler(db), await embeddingsServer({ dimensions: 32 }));
  const { ids } = await remember(cairn, ...range(2000).map(note));
  await cairn.call("index");
  const graphs = () =>
    runSql(db, "select tablename from pg_indexes where schemaname = current_schema() and indexdef like '%USING hnsw%'");
  const [{ tablename }] = await graphs();
  const size = async () => (await runSql(db, `select count(*)::int as n from ${tablename}`))[0].n;
  expect(await size()).toBe(2001);
  expect(await cairn.ids(note(77).text, 1)).toEqual([ids[77]]);
  await cairn.call("forget", { ids: [ids[5]] });
  expect(await size()).toBe(2000);

  // Only a search that goes through the graph can miss what the graph lacks.
  await runSql(db, `delete from ${tablename} where id = $1`, [Number.parseInt(ids[1500].slice(1), 10)]);
  expect(await cairn.ids(note(1500).text, 1)).not.toEqual([ids[1500]]);

  await cairn.call("project_delete", { name: "personal", confirm: true });
  expect(await graphs()).toEqual([]);
  expect(await runSql(db, "select from vectors")).toEqual([]);
});

test("vectors survive a copy to a PostgreSQL whose user may not add pgvector, where a scan searches them", async () => {
  const { url } = await privatePostgres();
  await runSql(url, "create role plain login; create schema cairn authorization plain");
  const plain = Object.assign(new URL(url), { username: "plain" }).href;
  const model = await embeddingsServer({ dimensions: 32 });
  const laptop = await open(createSqliteFile(), model);
  const { ids } = await remember(laptop, ...range(2000).map(note));
  await laptop.call("index");
  await laptop.call("copy", { to: plain });

  const team = await open(plain, model);
  expect(await team.call("index")).toMatchObject({ embedded: 0 });
  expect(await runSql(url, "select from pg_extension where extname = 'vector'")).toEqual([]);
  expect(await team.ids(note(77).text, 1)).toEqual([ids[77]]);
});
