import { describe, expect, test } from "vitest";
import type { Limits } from "../../../src/features/cypher/run/budget.ts";
import { runQuery } from "../../../src/features/cypher/run/query.ts";
import type { Store } from "../../../src/features/cypher/store.ts";
import { toJson } from "../../../src/features/cypher/values/json.ts";
import type { Value } from "../../../src/features/cypher/values/value.ts";
import { MemoryStore } from "./memory-store.ts";
import { createGraph, NOW } from "./tck/create.ts";
import { WatchedStore } from "./watched-store.ts";

type Edge = [from: number, type: string, to: number];
const upTo = (size: number) => Array.from({ length: size }, (_, i) => i);

/** Node i is named `p<i>`, and every hundredth is tagged `rare`. */
function graph(size: number, edges: Edge[]) {
  const store = new MemoryStore();
  const nodes = upTo(size).map((i) => {
    const properties: [string, Value][] = [
      ["name", `p${i}`],
      ["i", BigInt(i)],
      ["tags", i % 100 === 0 ? ["rare"] : []],
    ];
    return store.addNode([i % 50 === 0 ? "Team" : "Person"], new Map(properties));
  });
  for (const [from, type, to] of edges) store.addRelationship(type, nodes[from], nodes[to], new Map());
  return store;
}

const company = graph(1000, [
  ...upTo(1000).flatMap((i) => [1, 2, 3].map((step): Edge => [i, "knows", (i * 3 + step) % 1000])),
  [7, "founded", 50],
]);
const dense = graph(
  30,
  upTo(30).flatMap((i) => upTo(i).map((j): Edge => [i, "knows", j])),
);

async function ask(text: string, on: Store = company, limits?: Partial<Limits>, signal?: AbortSignal) {
  const store = on instanceof WatchedStore ? on : new WatchedStore(on);
  const parameters = new Map([["name", "p7"]]);
  const result = await runQuery(text, {
    store,
    parameters,
    now: NOW,
    limits: { milliseconds: 60_000, ...limits },
    signal,
  });
  return { ...result, rows: result.rows.map((row) => row.map(toJson)), calls: store.calls, read: store.read };
}

describe("the planner", () => {
  test.each([
    ["(a:Person)-[:knows]->(b {name: $name})", "Find (b) by name (about 1 row)"],
    ["(a:Person)-[:knows]->(b) WHERE $name = b.name", "Find (b) by name (about 1 row)"],
    ["(a:Person)-[:knows]->(b) WHERE b.name IN ['p1', 'p2', null]", "Find (b) by name (about 2 rows)"],
    ["(a:Person)-[:knows]->(b) WHERE b.name = 'p1' OR b.name = 'p2'", "Find (b) by name (about 2 rows)"],
    ["(a:Person)-[:knows]->(b) WHERE a.i > 0 AND 'rare' IN b.tags", "Find (b) by tags (about 10 rows)"],
    ["(a:Person)-[:knows]->(b) WHERE b:Team", "Find (b:Team) by label (about 20 rows)"],
    ["(a:Person) WHERE a.i > 0 MATCH (a)-->(b {name: $name})", "Find (b) by name (about 1 row)"],
    ["(a:Person)-[:founded]->(b:Team)", "Find (a)-[:founded]->(b) by relationships (about 1 row)"],
  ])("starts %s from its most selective part", async (pattern, first) => {
    const { plan, rows, read } = await ask(`EXPLAIN MATCH ${pattern} RETURN a`);
    expect([plan?.[0], rows, read]).toEqual([first, [], 0]);
  });

  test("tests each condition as soon as it can", async () => {
    const { plan } = await ask(`EXPLAIN MATCH (c)<--(b)<-[:knows]-(a) WHERE c.i > a.i AND b.i > 1 AND a.name = $name
      OPTIONAL MATCH (c)-[:founded*..2]->(t) RETURN c.name AS name, count(t) ORDER BY name DESC SKIP 1 LIMIT 2`);
    expect(plan).toEqual([
      "Find (a) by name (about 1 row)",
      "Filter a.name = $name",
      "Expand (a)-[:knows]->(b)",
      "Filter b.i > 1",
      "Expand (b)-->(c)",
      "Filter c.i > a.i",
      "Optionally:",
      "  Expand (c)-[:founded*1..2]->(t)",
      "Aggregate count(t) by c.name",
      "Return name, count(t)",
      "Sort by name DESC, keeping the top 3",
      "Skip 1. Stop after 2",
    ]);
  });

  test("asks for no estimate where there is no choice, and expands a whole batch at once", async () => {
    const { rows, calls } = await ask("MATCH ({name: $name})-->()-->(c) RETURN count(c)");
    expect([rows, calls]).toEqual([[[12]], { nodes: 1, relationships: 0, expand: 2, estimate: 0 }]);
  });

  test("looks up the names of many rows at once, and keeps their order", async () => {
    const { rows, calls, read } = await ask(
      "UNWIND ['p9', 'nobody', 'p2', null, 'p9'] AS name OPTIONAL MATCH (n {name: name}) RETURN n.i",
    );
    expect([rows.flat(), calls.nodes, read]).toEqual([[9, null, 2, null, 9], 1, 2]);
  });

  test("an optional look-up by date pads only the rows that find nothing", async () => {
    const store = await createGraph("CREATE ({on: date('2026-01-02')}), ({on: date('2026-01-01')})");
    const { rows } = await ask(
      "UNWIND [1, 3, 2] AS day OPTIONAL MATCH (n {on: date({year: 2026, month: 1, day: day})}) RETURN n.on.day",
      store,
    );
    expect(rows.flat()).toEqual([1, null, 2]);
  });

  test("hubs with too many relationships to read together are read apart", async () => {
    const hubs = graph(
      4,
      upTo(60_000).map((i) => [i % 3, "knows", 3]),
    );
    const { rows } = await ask("MATCH (a) OPTIONAL MATCH (a)-[r]->() RETURN a.i, count(r)", hubs, { bytes: 2 ** 25 });
    expect(rows.map(([, count]) => count)).toEqual([20_000, 20_000, 20_000, 0]);
  });

  test.each([
    ["MATCH (n) WHERE (n)-[:founded]->() RETURN count(n)", 1],
    ["MATCH (n) RETURN sum(COUNT { (n)-[:knows]->() })", 3000],
    ["MATCH (n) RETURN sum(COUNT { (n)-[:knows]->()-[:founded]->() })", 3],
    ["MATCH (n) RETURN sum(size([(n)-[:founded]-(m) | m]))", 2],
    ["MATCH (n) OPTIONAL MATCH (n)-[:founded]->(m) RETURN count(m)", 1],
    ["MATCH ({name: $name})-[:knows*5]->(m) RETURN count(m)", 243],
  ])("does not call the store for each row of %s", async (text, answer) => {
    const { rows, calls } = await ask(text);
    expect(rows).toEqual([[answer]]);
    expect(calls.expand).toBeLessThan(30);
  });

  test("reads little for a LIMIT, or for a caller that wants few rows", async () => {
    const limited = await ask("MATCH (a)-->(b) RETURN b LIMIT 3");
    const capped = await ask("MATCH (a), (b), (c) RETURN a, b, c", company, { rows: 3 });
    expect([limited.rows.length, limited.truncated, capped.rows.length, capped.truncated]).toEqual([3, false, 3, true]);
    expect(Math.max(limited.read, capped.read)).toBeLessThan(300);
    expect((await ask("UNWIND [1, 2, 3] AS i RETURN i", company, { rows: 3 })).truncated).toBe(false);
  });

  test("sorts for a LIMIT in little memory, and keeps ties in their order", async () => {
    const text = "UNWIND range(1, 20000) AS i RETURN i ORDER BY i % 1000 DESC";
    const limits = { bytes: 2 ** 20 };
    expect((await ask(`${text} SKIP 1 LIMIT 3`, company, limits)).rows.flat()).toEqual([1999, 2999, 3999]);
    await expect(ask(text, company, limits)).rejects.toThrow("memory limit of 1 MB");
    const sorted = upTo(20000)
      .map((i) => i + 1)
      .sort((a, b) => (b % 1000) - (a % 1000));
    expect((await ask(text)).rows.flat()).toEqual(sorted);
  });

  test("counts by label without reading the nodes, if the store can", async () => {
    const store = new WatchedStore(company);
    const text = "MATCH (n:Team) RETURN n.tags AS tags, size(n.tags) + count(*) AS sum ORDER BY sum, n.tags";
    const counted = [
      [[], 10],
      [["rare"], 11],
    ];
    expect((await ask(text)).rows).toEqual(counted);
    store.countNodes = async (_labels, by) =>
      by
        ? [
            [["rare"], 10n],
            [[], 10n],
          ]
        : [[null, 20n]];
    expect(await ask(text, store)).toMatchObject({ rows: counted, read: 0 });
    expect(await ask("MATCH (n:Team) RETURN count(n)", store)).toMatchObject({ rows: [[20]], read: 0 });
    expect((await ask("MATCH (n:Team) WHERE n.i < 100 RETURN count(n)", store)).rows).toEqual([[2]]);
  });
});

describe("paths", () => {
  test("a shortest path heeds what WHERE demands of it", async () => {
    const store = await createGraph(`CREATE (a {name: 'a'}), (b {name: 'b'}), (c {name: 'c'}), (d {name: 'd'}),
      (a)-[:T {shut: true}]->(d), (a)-[:T]->(b)-[:T]->(d), (a)-[:T]->(c)-[:T]->(d), (b)-[:T]->(c)`);
    const routes = async (where: string) => {
      const { rows } = await ask(
        `MATCH p = allShortestPaths(({name: 'd'})<-[*]-({name: 'a'})) WHERE ${where}
         RETURN reduce(text = '', n IN nodes(p) | text + n.name) AS route ORDER BY route`,
        store,
      );
      return rows.flat();
    };
    expect(await routes("true")).toEqual(["da"]);
    expect(await routes("all(r IN relationships(p) WHERE r.shut IS NULL)")).toEqual(["dba", "dca"]);
    expect(await routes("length(p) > 1 AND none(n IN nodes(p) WHERE n.name = 'b')")).toEqual(["dca"]);
    expect(await routes("length(p) > 2")).toEqual(["dcba"]);
    expect(await routes("length(p) > 3")).toEqual([]);
  });

  test("breadth-first searches agree with trying every trail, on seeded graphs", async () => {
    let seed = 9;
    const below = (bound: number) => {
      seed = (seed * 48271) % 2147483647;
      return seed % bound;
    };
    for (let round = 0; round < 60; round++) {
      const store = graph(
        6,
        upTo(3 + below(5)).map(() => [below(6), "knows", below(6)]),
      );
      const step = `-[*${below(2)}..${["", 1, 2, 3][below(4)]}]-${below(2) ? ">" : ""}`;
      const ends = below(2) ? "MATCH (a), (b)" : "";
      const rows = async (text: string) => (await ask(`${ends} ${text}`, store)).rows.map(String).sort();
      const every = `MATCH p = (a)${step}(b)`;
      expect(await rows(`MATCH (a)${step}(b) RETURN DISTINCT a.i, b.i`)).toEqual(
        await rows(`${every} RETURN DISTINCT a.i, b.i`),
      );
      expect(await rows(`MATCH p = shortestPath((a)${step}(b)) WHERE a <> b RETURN a.i, b.i, length(p)`)).toEqual(
        await rows(`${every} WHERE a <> b RETURN a.i, b.i, min(length(p))`),
      );
      const ids = "RETURN a.i, b.i, [r IN relationships(p) | id(r)]";
      expect(await rows(`MATCH p = allShortestPaths((a)${step}(b)) WHERE a <> b ${ids}`)).toEqual(
        await rows(`${every} WHERE a <> b WITH a, b, collect(p) AS paths, min(length(p)) AS least
          UNWIND [p IN paths WHERE length(p) = least] AS p ${ids}`),
      );
    }
  });

  test.each([
    ["MATCH ({name: 'p0'})-[*]-(b) RETURN count(DISTINCT b)", 30],
    ["MATCH (a {name: 'p0'}), (b) WHERE (a)-[*]-(b) RETURN count(b)", 30],
    ["MATCH p = ({name: 'p0'})-[*]-() WHERE length(p) < 3 RETURN count(p)", 29 + 29 * 28],
    ["MATCH p = ({name: 'p0'})-[*]-() WHERE all(n IN nodes(p) WHERE n.i < 3) RETURN count(p)", 6],
    ["MATCH p = ({name: 'p0'})-[*]-({name: 'p9'}) RETURN length(p) LIMIT 1", 1],
  ])("an unbounded path in a dense graph is answered where it can be: %s", async (text, answer) => {
    expect((await ask(text, dense)).rows).toEqual([[answer]]);
  });

  test("a path may be longer than the call stack is deep", async () => {
    const size = 12_000;
    const chain = graph(
      size,
      upTo(size - 1).map((i) => [i, "next", i + 1]),
    );
    const links = new Map();
    for await (const batch of chain.relationships([])) for (const link of batch) links.set(link.from.id, [link]);
    chain.expand = async function* (nodes) {
      yield nodes.flatMap(({ id }) => links.get(id) ?? []);
    };
    const ends = `MATCH (a {name: 'p0'}), (b {name: 'p${size - 1}'}) WITH a, b`;
    for (const pattern of ["(a)-[*]->(b)", "shortestPath((a)-[*]->(b))"]) {
      expect((await ask(`${ends} MATCH p = ${pattern} RETURN length(p)`, chain)).rows).toEqual([[size - 1]]);
    }
  });
});

describe("limits", () => {
  const ENDLESS = "MATCH (a), (b), (c), (d), (e), (f), (g), (h)";

  test.each([
    `${ENDLESS} RETURN count(*)`,
    `${ENDLESS} WHERE a.i + h.i < 0 RETURN a`,
    "UNWIND range(1, 10000) AS a UNWIND range(1, 10000) AS b UNWIND range(1, 10000) AS c RETURN sum(c)",
    "MATCH (a)-[*]-(b) RETURN count(*)",
    "MATCH (a)-[*400..]-(b) WHERE a.i + b.i < 0 RETURN b",
    "MATCH p = shortestPath(({name: 'p0'})-[*]-({name: 'p1'})) WHERE length(p) > 200 RETURN p",
    "RETURN COUNT { MATCH (a)-[*]-(b) }",
  ])("the deadline stops %s", async (text) => {
    await expect(ask(text, dense, { milliseconds: 30 })).rejects.toMatchObject({
      fault: "Limit",
      message: "The query was stopped at the time limit of 0.03 s.",
      hint: expect.stringContaining("LIMIT"),
    });
  });

  test.each([
    `${ENDLESS} RETURN *`,
    `${ENDLESS} RETURN a ORDER BY h.i`,
    `${ENDLESS} RETURN collect(h)`,
    `${ENDLESS} RETURN e.i, f.i, g.i, h.i, count(*)`,
    `${ENDLESS} WITH DISTINCT * RETURN count(*)`,
    "MATCH p = (a)-[*]-(b) RETURN p",
    "MATCH (a) RETURN [p = (a)-[*]-() | p]",
  ])("the cap on memory stops %s", async (text) => {
    await expect(ask(text, dense, { bytes: 2 ** 20 })).rejects.toThrow("memory limit of 1 MB");
  });

  test("what a subquery kept is given back when it ends", async () => {
    const text = "UNWIND range(1, 200) AS i RETURN sum(COUNT { MATCH (n) RETURN n ORDER BY n.i })";
    expect((await ask(text, dense, { bytes: 100_000 })).rows).toEqual([[6000]]);
  });

  test.each([
    ["RETURN range(1, 10000000000)", "A list of 10,000,000,000 items is over the limit of 1,100,000."],
    ["UNWIND range(1, 10000000000) AS i RETURN count(i)", "A list of 10,000,000,000 items"],
    [`${"WITH 1 AS a ".repeat(1001)} RETURN a`, "limit"],
  ])("what is too large is refused before it is made: %#", async (text, message) => {
    await expect(ask(text)).rejects.toMatchObject({ fault: "Limit", message: expect.stringContaining(message) });
  });

  test("other work gets a turn during a query, and can cancel it", async () => {
    const stop = new AbortController();
    setImmediate(() => stop.abort());
    await expect(ask(`${ENDLESS} RETURN count(*)`, dense, {}, stop.signal)).rejects.toThrow("cancelled");
  });
});
