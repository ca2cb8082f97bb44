import { QueryError } from "../../../../src/features/cypher/errors.ts";
import { runQuery } from "../../../../src/features/cypher/run/query.ts";
import { parse } from "../../../../src/features/cypher/syntax/parse.ts";
import type { Value } from "../../../../src/features/cypher/values/value.ts";
import { createGraph, NOW } from "./create.ts";
import { readValue, spell } from "./notation.ts";
import type { Scenario } from "./scenarios.ts";

/** The TCK's errors that are about a query's spelling. For any other, the query must at least parse. */
const MISSPELT =
  /UnexpectedSyntax|InvalidNumberLiteral|InvalidUnicode|IntegerOverflow|FloatingPointOverflow|InvalidRelationshipPattern|InvalidParameterUse|InvalidClauseComposition/;

/** Why the scenario fails, or undefined if it passes. */
export async function failureOf(scenario: Scenario): Promise<string | undefined> {
  const expectsError = scenario.outcome.includes("should be raised");
  let stage = "set-up";
  try {
    const store = await createGraph(...scenario.setUp);
    const parameters = new Map(scenario.parameters.map(([name, value]) => [name, readValue(value)]));
    stage = "parsing";
    parse(scenario.query);
    stage = "query";
    const { columns, rows } = await runQuery(scenario.query, { store, parameters, now: NOW });
    return expectsError ? `answered, but ${scenario.outcome}` : difference(scenario, columns, rows);
  } catch (error) {
    if (!(error instanceof QueryError))
      return `crash in ${stage}: ${(error as Error).stack?.split("\n", 3).join("\n")}`;
    if (expectsError && isTheRefusal(error, stage, scenario.outcome)) return undefined;
    return `${error.fault} in ${stage}: ${error.message} (${scenario.outcome})`;
  }
}

/** Turning a query down for something that Cairn lacks is not finding its fault. */
function isTheRefusal(error: QueryError, stage: string, outcome: string) {
  if (stage === "set-up" || error.fault === "Refused" || error.fault === "Limit") return false;
  if (stage === "parsing") return MISSPELT.test(outcome);
  return /(no|unknown) function/i.test(error.message) === outcome.includes("UnknownFunction");
}

function difference({ outcome, table }: Scenario, columns: string[], rows: Value[][]) {
  const [header = columns, ...expected] = table;
  if (JSON.stringify(header) !== JSON.stringify(columns)) {
    return `columns ${columns.join(" | ")}, not ${header.join(" | ")}`;
  }
  const spellAll = (values: Value[][]) => {
    const lines = values.map((row) => row.map((value) => spell(value, outcome.includes("ignoring"))).join(" | "));
    return (outcome.includes("in order") ? lines : lines.sort()).join("\n         ");
  };
  const got = spellAll(rows);
  const wanted = spellAll(expected.map((row) => row.map(readValue)));
  return got === wanted ? undefined : `got      ${got}\nexpected ${wanted}`;
}
