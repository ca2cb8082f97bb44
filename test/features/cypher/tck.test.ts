import { describe, expect, test } from "vitest";
import { sharedPath, sharedTest } from "../../support/shared.ts";
import known from "./tck/known-failures.json";
import { readScenarios } from "./tck/scenarios.ts";
import { failureOf } from "./tck/score.ts";

sharedTest("the openCypher TCK fails only where it is known to, and 95% of its core passes", async () => {
  const scenarios = readScenarios(sharedPath("opencypher-tck"));
  const core = scenarios.filter(({ group }) => group === "core");
  expect([core.length, scenarios.length - core.length]).toEqual([2144, 837]);

  const failures = new Map<string, string>();
  for (const scenario of scenarios) {
    const failure = await failureOf(scenario);
    if (failure) failures.set(scenario.name, failure);
  }

  const listed = new Set<string>(known);
  expect([...failures].filter(([name]) => !listed.has(name))).toEqual([]);
  const mended = [...listed].filter((name) => !failures.has(name));
  expect(mended, "These pass now. Run: npm run eval -- cypher --record").toEqual([]);
  expect(core.filter(({ name }) => !failures.has(name)).length / core.length).toBeGreaterThanOrEqual(0.95);
});

describe("the scoring", () => {
  const anyOrder = "the result should be, in any order:";
  const score = (query: string, outcome: string, ...column: string[]) =>
    failureOf({
      name: "",
      title: "",
      folder: "",
      group: "core",
      setUp: ["CREATE (:A {n: 1})-[:T]->(:B)"],
      parameters: [],
      query,
      outcome,
      table: column.map((cell) => [cell]),
    });

  test.each([
    ["RETURN 1 AS x", "1", "1.0"],
    ["RETURN '1' AS x", "'1'", "1"],
    ["RETURN [1, 2] AS x", "[1, 2]", "[2, 1]"],
    ["MATCH (x:A) RETURN x", "(:A {n: 1})", "({n: 1})"],
    ["MATCH (x:A) RETURN x", "(:A {n: 1})", "(:A)"],
    ["MATCH ()-[x]->() RETURN x", "[:T]", "[:U]"],
    ["MATCH x = (:B)--() RETURN x", "<(:B)<-[:T]-(:A {n: 1})>", "<(:B)-[:T]->(:A {n: 1})>"],
  ])("takes %s as %s and not as %s", async (query, right, wrong) => {
    expect(await score(query, anyOrder, "x", right)).toBeUndefined();
    expect(await score(query, anyOrder, "x", wrong)).toMatch(/^got/);
  });

  test("counts column names, repeated rows, and order where it is asked for", async () => {
    const query = "UNWIND [1, 2] AS x RETURN x";
    expect(await score(query, anyOrder, "x", "2", "1")).toBeUndefined();
    expect(await score(query, anyOrder, "y", "2", "1")).toMatch(/^columns/);
    expect(await score(query, anyOrder, "x", "2", "1", "1")).toMatch(/^got/);
    expect(await score(query, "the result should be, in order:", "x", "2", "1")).toMatch(/^got/);
  });

  test("does not take an answer, a limit or a missing feature for an expected error", async () => {
    const outcome = "a SyntaxError should be raised at compile time: UndefinedVariable";
    expect(await score("RETURN x", outcome)).toBeUndefined();
    for (const query of [
      "RETURN 1",
      "RETURN range(1, 10000000000)",
      "CALL db.labels()",
      "RETURN (",
      "RETURN zork(1)",
    ]) {
      expect(await score(query, outcome), query).toBeDefined();
    }
  });
});
