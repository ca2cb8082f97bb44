// What the TCK leaves out: Neo4j's other functions, the limits on values, and their form in JSON.
import { describe, expect, test } from "vitest";
import { runQuery } from "../../../src/features/cypher/run/query.ts";
import { fromJson, toJson } from "../../../src/features/cypher/values/json.ts";
import type { ValueMap } from "../../../src/features/cypher/values/value.ts";
import { createGraph, NOW } from "./tck/create.ts";
import { readValue, spell } from "./tck/notation.ts";

const store = await createGraph(
  "CREATE (:P {id: 'e1', name: 'Mira', age: 30})-[:KNOWS {since: 2020}]->(:P {name: 'Oskar'})",
);

async function answer(query: string, parameters = {}) {
  const limits = { milliseconds: 60_000 };
  const { rows } = await runQuery(query, { store, parameters: fromJson(parameters) as ValueMap, now: NOW, limits });
  return rows[0][0];
}
const evaluate = (expression: string) => answer(`MATCH p = (n)-[r]->() RETURN ${expression}`);
const doubled = (start: string, times: number, step = "s + s") =>
  `reduce(s = ${start}, i IN range(1, ${times}) | ${step})`;

describe("expressions", () => {
  test.each([
    ["9007199254740993 + 2", "9007199254740995"],
    ["[9007199254740993 = 9007199254740992.0, 9007199254740993 > 9007199254740992.0]", "[false, true]"],
    ["[-7 / 2, -7 % 2, 2 ^ 3]", "[-3, -1, 8.0]"],
    ["'n' + 1 + 2.0", "'n12.0'"],
    ["[round(2.5), round(-2.5), round(1.005, 2), round(-1.55, 1), round(1e300, 20)]", "[3.0, -2.0, 1.01, -1.6, 1e300]"],
    ["[round(2.5, 0, 'HALF_EVEN'), round(1.21, 1, 'UP'), round(1.25, 1, 'HALF_DOWN')]", "[2.0, 1.3, 1.2]"],
    ["[size('a😀'), reverse('a😀'), left('😀b', 1), right('a😀', 1), right('ab', 5)]", "[2, '😀a', '😀', '😀', 'ab']"],
    ["[substring('😀bc', 1, 1), substring('abc', 9), toUpper('é')]", "['b', '', 'É']"],
    ["[trim(' a '), btrim('xxaxbx', 'x'), ltrim('xax', 'x'), rtrim('xax', 'x')]", "['a', 'axb', 'ax', 'xa']"],
    ["[replace('a.a', '.', '$&'), replace('ab', '', '-')]", "['a$&a', '-a-b-']"],
    ["[split('a,b;c', [',', ';']), split('ab', ''), split('a,', ',')]", "[['a', 'b', 'c'], ['a', 'b'], ['a', '']]"],
    [
      "toIntegerList(['9007199254740993', '0x1', '1e30', ' 7 ', true, []])",
      "[9007199254740993, null, null, 7, 1, null]",
    ],
    ["toStringList([1.0, 1e20, 0.0001, {}])", "['1.0', '1.0E20', '1.0E-4', null]"],
    ["[toFloatOrNull(true), toBooleanOrNull(1.5), toBoolean(0), toStringOrNull([])]", "[null, null, false, null]"],
    [
      "[isEmpty(''), isEmpty({a: 1}), isEmpty(null), nullIf(1, 1.0), coalesce(null, 1, 1 / 0)]",
      "[true, false, null, null, 1]",
    ],
    ["valueType([1, null])", "'LIST<INTEGER> NOT NULL'"],
    ["[elementId(n), endNode(r).name]", "['e1', 'Oskar']"],
    ["n {.name, .missing, since: r.since}", "{name: 'Mira', missing: null, since: 2020}"],
    ["r {.*, since: 1, by: n.name}", "{since: 1, by: 'Mira'}"],
    ["reduce(sum = 0, x IN nodes(p) | sum + COUNT { (x)--() })", "2"],
    ["size([x IN range(1, 40000) WHERE x % 2 = 0 | [x]])", "20000"],
    ["['Tea' =~ '(?iu)t.*', 'tea' =~ 'e', 'a' =~ 'a|ab', n.age =~ '30']", "[true, false, true, null]"],
    [`${doubled("'a'", 14)} + '!' =~ '(a+)+'`, "false"],
  ])("%s is %s", async (expression, expected) => {
    expect(spell(await evaluate(expression))).toBe(spell(readValue(expected)));
  });

  test.each([
    ["stDevP(x)", "2.0"],
    ["round(stDev(x), 3)", "2.138"],
    ["[percentileCont(x, 0.5), percentileDisc(x, 0.5)]", "[4.5, 4]"],
    ["[sum(DISTINCT x), avg(x), count(DISTINCT [x, 1])]", "[27, 5.0, 5]"],
  ])("%s is %s", async (aggregate, expected) => {
    const found = await answer(`UNWIND [2, 4, 4, 4, 5, 5, 7, 9, null] AS x WITH x WHERE x > 0 RETURN ${aggregate}`);
    expect(spell(found)).toBe(spell(readValue(expected)));
  });

  test.each([
    ["9223372036854775807 + 1", "ArithmeticError"],
    ["-9223372036854775808 / -1", "ArithmeticError"],
    ["abs(-9223372036854775808)", "ArithmeticError"],
    ["1 % 0", "ArithmeticError"],
    ["left('a', -1)", "ArgumentError"],
    ["'a' =~ '(?=a)a'", "ArgumentError"],
    ["toLower(n.age)", "TypeError"],
    ["range(1, 10000000000)", "Limit"],
    ["[x IN range(1, 100000) | range(1, 100000)]", "Limit"],
    [doubled("'a'", 60), "Limit"],
    [doubled("[1]", 60), "Limit"],
    [doubled("[]", 60, "[s, s]"), "Limit"],
    [doubled("{}", 60, "{a: s, b: s}"), "Limit"],
    [doubled("{}", 60, "s {.*, a: s, b: s}"), "Limit"],
    [doubled("[]", 100000, "[s]"), "Limit"],
    [doubled("'aa'", 9, "replace(s, 'a', s)"), "Limit"],
    [`split(${doubled("'a'", 22)}, '')`, "Limit"],
    [`${doubled("'a'", 22)} CONTAINS 'b' + ${doubled("'a'", 18)}`, "Limit"],
    [`'a' =~ '(${"(a)".repeat(300)}){1000}'`, "Limit"],
    [`'a' =~ ${doubled("'a'", 12)}`, "Limit"],
    [`${doubled("'a'", 20)} =~ '[ab]*a[ab]{900}'`, "Limit"],
  ])("%s stops with %s, and says where", async (expression, fault) => {
    await expect(evaluate(expression)).rejects.toMatchObject({ fault, at: { start: expect.any(Number) } });
  });

  test.each(["DISTINCT", "count(*),"])("RETURN %s of one long list in many columns stops", async (start) => {
    const columns = Array.from({ length: 300 }, (_, i) => `l AS c${i}`).join();
    const query = `WITH range(1, 500000) AS l RETURN ${start} ${columns}`;
    await expect(answer(query)).rejects.toMatchObject({ fault: "Limit" });
  });

  test("a loop that would never end lets other work run, which can stop it", async () => {
    const stop = new AbortController();
    const query =
      "WITH range(1, 100000) AS l RETURN any(a IN l WHERE any(b IN l WHERE any(c IN l WHERE a + b + c < 0)))";
    const running = runQuery(query, { store, parameters: new Map(), now: NOW, signal: stop.signal });
    setImmediate(() => stop.abort());
    await expect(running).rejects.toThrow(/cancelled/);
  });
});

describe("values in JSON", () => {
  test("a number that JSON cannot hold is a string", async () => {
    const numbers = await evaluate("[9007199254740991, 9007199254740992, 0.0 / 0.0, -1.0 / 0.0, 1.5]");
    expect(toJson(numbers)).toEqual([9007199254740991, "9007199254740992", "NaN", "-Infinity", 1.5]);
  });

  test("a path has what a drawing needs, and no map passes for a node", async () => {
    expect(toJson(await evaluate("[p, {`$type`: 'node'}]"))).toMatchObject([
      {
        $type: "path",
        nodes: [{ $type: "node", id: 0, labels: ["P"], properties: { age: 30 } }, { id: 1 }],
        relationships: [{ $type: "relationship", type: "KNOWS", from: { id: 0 }, to: { id: 1, name: "Oskar" } }],
      },
      { $type: "map", entries: { $type: "node" } },
    ]);
  });

  test("a key named __proto__ stays data", async () => {
    const text = '{"__proto__":{"admin":true}}';
    const found = await answer("RETURN [$map, $map.admin, $map.constructor]", { map: JSON.parse(text) });
    expect(JSON.stringify(toJson(found))).toBe(`[${text},null,null]`);
  });

  test("a parameter that is nested too deeply is refused", () => {
    expect(() => fromJson(JSON.parse("[".repeat(5000) + "]".repeat(5000)))).toThrow(/nested at most 100 deep/);
  });
});
