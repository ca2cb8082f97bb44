import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { check } from "../../../src/features/cypher/check/check.ts";
import { QueryError } from "../../../src/features/cypher/errors.ts";
import { runQuery } from "../../../src/features/cypher/run/query.ts";
import { MAX_DEPTH, MAX_NESTING, MAX_PARTS } from "../../../src/features/cypher/syntax/limits.ts";
import { parse } from "../../../src/features/cypher/syntax/parse.ts";
import { createGraph, NOW } from "./tck/create.ts";

function refusal(text: string): QueryError | undefined {
  try {
    check(parse(text), ["names"]);
  } catch (error) {
    if (error instanceof QueryError) return error;
    throw error;
  }
}

async function answer(text: string) {
  const store = await createGraph(
    "CREATE (:A {name: 'a', created_at: 1})-[:x {w: 1}]->(:B {name: 'b'})-[:y {w: 2}]->(:A:C {name: 'c'})",
  );
  return (await runQuery(text, { store, parameters: new Map(), now: NOW })).rows;
}

const ANSWERS: [string, unknown[]][] = [
  ["\uFEFFmatch (n:B) // it's b\r\n/* ( */ return n.`name`;\r\n", ["b"]],
  [
    "MATCH (n {name: 'a'}) RETURN n.created_at AS set, 'dataset' AS create, 'DELETE n' AS delete",
    [1n, "dataset", "DELETE n"],
  ],
  [
    "MATCH (order:B)-[in]->(case) WITH order, case AS limit RETURN order.name, limit.name AS end ORDER BY end",
    ["b", "c"],
  ],
  ["MATCH (n:A&!C|Z WHERE n.name != 'z') RETURN n.name", ["a"]],
  ["MATCH (n) WHERE n:B|C RETURN count(*)", [2n]],
  [
    "MATCH (n:B) RETURN [m IN [n] WHERE m:A|B | m.name], [m IN [n] WHERE m:B|m.name], size([m IN [n] WHERE m:A|B])",
    [["b"], ["b"], 1n],
  ],
  ["MATCH (n:B) RETURN [m IN [n] WHERE m:A|B | m:C|D]", [[false]]],
  ["MATCH (:B)-[:!x]-(m) WITH m.name AS name MATCH ()-[:!x&!z]->() RETURN *", ["c"]],
  ["MATCH (n) WHERE (n)-[:!x]->() RETURN [(n)-[r:!z WHERE r.w = 1]-(m) | m.name || '!']", [["a!"]]],
  ["MATCH ({name: 'a'})-[:!y*]->(m) RETURN collect(m.name)", [["b"]]],
  ["MATCH (a:B), (b:C) RETURN [p IN allShortestPaths((a)-[*]-(b)) | length(p)]", [[1n]]],
  ["MATCH (n:B) RETURN [(n)-[:x|:y]-(m:C|Z) | m.name]", [["c"]]],
  [
    "MATCH (n:B) RETURN COUNT { (n)--() }, EXISTS { (n)-->(m) WHERE m:B }, COLLECT { MATCH (n)-->(m) RETURN m.name }",
    [2n, false, ["c"]],
  ],
  ["MATCH (n:B) RETURN exists(n.name), exists(n.age), exists((n)-->()), NOT (n)-->(:B)", [true, false, true, true]],
  ["MATCH (n:B) RETURN COUNT { MATCH (m) WITH m WHERE m.name > n.name RETURN m }", [1n]],
  ["MATCH (n:B) RETURN COLLECT { MATCH (m) WITH count(m) AS c RETURN n.name + toString(c) }", [["b3"]]],
  [
    "MATCH (n:B)--(m) WITH n, count(m) + COUNT { (n)-->() } AS total RETURN n {.name, total}",
    [
      new Map<string, unknown>([
        ["name", "b"],
        ["total", 3n],
      ]),
    ],
  ],
  ["MATCH p = shortestPath(({name: 'a'})-[*]-(:C)) RETURN reduce(s = 0, r IN relationships(p) | s + r.w)", [3n]],
  ["MATCH p = ANY SHORTEST ({name: 'a'})--+(:C) RETURN length(p)", [2n]],
  ["MATCH ({name: 'a'})-[r WHERE r.w = 1]->{1,2}(m) RETURN collect(m.name)", [["b"]]],
  ["MATCH (n) WITH n WHERE n:A ORDER BY n.name DESC LIMIT 1 RETURN n.name", ["c"]],
  ["RETURN (1)--(2), 2 - -1, 1 + 2 * 3 ^ 2, [1 IN [1], 2], '\\d\\t\\u00e9'", [3n, 3n, 19, [true, 2n], "\\d\té"]],
];

test.each(ANSWERS)("reads what models write: %s", async (text, row) => {
  expect(await answer(text)).toEqual([row]);
});

test.each([
  ["CREATE", "CREATE (n:A {name: 'x'})"],
  ["CREATE", "create index names for (n:A) on (n.name)"],
  ["MERGE", "MERGE (n:A) ON CREATE SET n.a = 1 RETURN n"],
  ["SET", "MATCH (n) RETURN n UNION MATCH (n) /* */ sEt n.a = 1 RETURN n"],
  ["SET", "MATCH (n) WHERE EXISTS { MATCH (m) SET m += {a: '}'} } RETURN undefined"],
  ["REMOVE", "MATCH (n) REMOVE n:A"],
  ["DELETE", "RETURN [x IN [1] | COUNT { MATCH (n {a: COUNT { MATCH (m) DELETE m }}) }]"],
  ["DETACH DELETE", "EXPLAIN MATCH (n) DETACH\n  DELETE n"],
  ["DROP", "DROP INDEX names"],
  ["FOREACH", "MATCH (n) FOREACH (x IN [1] | SET n.a = x)"],
  ["CALL", "CALL db.labels() YIELD label RETURN label"],
  ["CALL", "MATCH (n) CALL { WITH n DELETE n } RETURN 1"],
  ["LOAD CSV", "LOAD CSV WITH HEADERS FROM 'file:///C:\\users.csv' AS line RETURN line"],
])("refuses %s by name: %s", (keyword, text) => {
  expect(refusal(text)).toMatchObject({ fault: "Refused", message: expect.stringMatching(`^${keyword} is refused`) });
});

// § marks where the error must point.
const MISTAKES: [string, string][] = [
  ["§SELECT * FROM entities", "not SQL"],
  ["MATCH (n) RETURN n.type, count(*) §GROUP BY n.type", "no GROUP BY"],
  ["MATCH (n) WHERE n.name §LIKE 'a%' RETURN n", "CONTAINS"],
  ["MATCH (n) WHERE n.name §NOT IN ['a'] RETURN n", "NOT x IN"],
  ["MATCH (n) WHERE n.name IN ('a'§, 'b') RETURN n", "square brackets"],
  ["MATCH (n) WHERE n.name =§= 'a' RETURN n", "single ="],
  ["MATCH (n) WHERE n.name = §“Mira” RETURN n", "straight quotes"],
  ["MATCH (n) WHERE n.name = §'Mira RETURN n", "never closed"],
  ["MATCH §(n RETURN n", "missing )"],
  ["MATCH (n {name: 'a'§) RETURN n", "Close it with }"],
  ["MATCH (n) WHERE §RETURN n", "A value goes here"],
  ["MATCH (n) RETURN n, §ORDER BY n.name", "Remove the comma"],
  ["MATCH (n) RETURN n.name §description", "AS may be missing"],
  ["MATCH (n) §RETRUN n", "Did you mean RETURN?"],
  ["MATCH (n)§", "no RETURN"],
  ["MATCH (n) RETURN n; §MATCH (m) DELETE m", "one statement"],
  ["MATCH (a)-§>(b) RETURN a", "(a)-[:type]->(b)"],
  ["MATCH (a:team §member) RETURN a", "backticks"],
  ["MATCH (a)-[§*1..$max]-(b) RETURN a", "length cannot be a parameter"],
  ["MATCH (n) RETURN §toLowr(n.name)", "Did you mean toLower?"],
  ["MATCH (n) RETURN §toUpperCase(n.name)", "Did you mean toUpper?"],
  ["RETURN §substring('a')", "takes 2 to 3 arguments"],
  ["MATCH (person) RETURN §persn.name", "Did you mean person?"],
  ["MATCH (n) WITH n.name AS name RETURN §n", "no longer defined"],
  ["RETURN §$name", "Did you mean names?"],
  ["MATCH (n) WHERE §count(n) > 1 RETURN n", "Make it a column first"],
  ["MATCH (n)--(m) RETURN §n.age + count(m)", "not grouped"],
  ["MATCH ()-[r*1..2]-() RETURN type(§r)", "[x IN list | type(x)]"],
  ["MATCH (n) RETURN size(§(n)--())", "COUNT {"],
  ["MATCH ()-[r]->()§-[r]->() RETURN r", "used twice"],
  ["RETURN §COLLECT { RETURN 1, 2 }", "one column"],
  ["RETURN 1 AS a UNION §RETURN 2 AS b", "same columns"],
];

test.each(MISTAKES)("points at the mistake in %s", (marked, words) => {
  const error = refusal(marked.replace("§", ""));
  expect(`${error?.message} ${error?.hint}`).toContain(words);
  expect(error?.at?.start).toBe(marked.indexOf("§"));
});

describe("size", () => {
  const nest = (open: string, inner: string, close: string) => (n: number) => open.repeat(n) + inner + close.repeat(n);
  const shapes: [string, (n: number) => string, number][] = [
    ["brackets", nest("(", "1", ")"), MAX_NESTING - 1],
    ["lists", nest("[", "1", "]"), MAX_NESTING - 1],
    ["maps that begin like nodes", nest("({a:", "1", "})"), MAX_NESTING / 2 - 1],
    ["lists that begin like comprehensions", nest("[x IN ", "[1]", ",2]"), MAX_NESTING - 2],
    ["cases", nest("CASE WHEN ", "true", " THEN true END"), MAX_NESTING - 1],
    ["subqueries", nest("COUNT{RETURN ", "1", "}"), MAX_NESTING - 1],
    ["sums", nest("", "1", "+1"), MAX_DEPTH - 1],
    ["negations", nest("NOT ", "true", ""), MAX_DEPTH - 1],
    ["properties", nest("", "null", ".a"), MAX_DEPTH - 1],
    ["clauses", (n) => `COUNT{${"WITH 1 AS y ".repeat(n)}}`, MAX_PARTS / 2 - 3],
    ["hops", (n) => `COUNT{()${"--()".repeat(n)}}`, MAX_PARTS - 7],
  ];

  test.each(shapes)("%s are answered up to the limit, and refused beyond it", async (_, build, most) => {
    const query = (n: number) => `WITH 1 AS x RETURN ${build(n)} AS y`;
    expect(await answer(query(most))).toHaveLength(1);
    for (const n of [most + 5, 10_000]) {
      expect(refusal(query(n))).toMatchObject({ fault: "Limit", message: expect.stringMatching(/\d00/) });
    }
  });

  test.each(shapes)("a mistake deep inside %s is found without trying every reading", (_, build, most) => {
    expect(refusal(`RETURN ${build(most).replace(/1|true|null|\(\)/, "1 1")}`)?.fault).toBe("SyntaxError");
  });
});

test("any text is accepted, or refused with a hint and a place inside it", () => {
  const samples = [...ANSWERS, ...MISTAKES].map(([text]) => text.replace("§", "").match(/\w+|'[^']*'|./gs) ?? []);
  const token = fc.oneof(
    {
      weight: 9,
      arbitrary: fc.constantFrom(...new Set(samples.flat()), "", "__proto__", "constructor", "0x", "1e999"),
    },
    { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 3 }) },
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), token), { minLength: 1, maxLength: 3 });
  const outcomes = new Set<string | undefined>();
  fc.assert(
    fc.property(fc.constantFrom(...samples), edits, (sample, changes) => {
      const tokens = [...sample];
      for (const [at, removed, added] of changes) tokens.splice(at % (tokens.length + 1), removed, added);
      const text = tokens.join("");
      const error = refusal(text);
      outcomes.add(error?.fault);
      if (!error) return;
      expect(error.hint).not.toBe("");
      expect(error.at?.end).toBeLessThanOrEqual(text.length);
    }),
    { seed: 9, numRuns: 3000 },
  );
  expect([...outcomes]).toEqual(expect.arrayContaining([undefined, "SyntaxError", "TypeError"]));
});
