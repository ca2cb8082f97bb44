import { check } from "../check/check.ts";
import { planQuery } from "../plan/query.ts";
import { describe, joined } from "../plan/step.ts";
import type { Store } from "../store.ts";
import type { CypherStatement } from "../syntax/ast.ts";
import { parse } from "../syntax/parse.ts";
import type { Value, ValueMap } from "../values/value.ts";
import { LIMITS, type Limits, QueryBudget } from "./budget.ts";
import { startRun } from "./nested.ts";
import { valuesOf } from "./stages.ts";

interface QueryOptions {
  store: Store;
  parameters: ValueMap;
  /** UTC milliseconds. */
  now: number;
  limits?: Partial<Limits>;
  signal?: AbortSignal;
}

export interface QueryResult {
  columns: string[];
  rows: Value[][];
  /** Whether there were more rows than `limits.rows`. */
  truncated: boolean;
  /** For EXPLAIN: a line for each step, in the order in which rows pass through them. */
  plan?: string[];
}

/** Answers a query, given as text or already parsed. */
export async function runQuery(query: string | CypherStatement, options: QueryOptions): Promise<QueryResult> {
  const { store, parameters, now, signal } = options;
  const limits = { ...LIMITS, ...options.limits };
  const budget = new QueryBudget(limits, signal);
  const statement = typeof query === "string" ? parse(query) : query;
  check(statement, [...parameters.keys()]);

  const { text, explain } = statement;
  const run = startRun(text, { store, parameters, budget, now });
  // One row more than is wanted shows whether any were left out.
  const { columns, steps } = await planQuery(statement.query, limits.rows + 1, { text, explain, run });
  if (explain) return { columns, rows: [], truncated: false, plan: describe(steps) };

  const rows: Value[][] = [];
  for await (const batch of joined(steps)([[run.outer]], run)) {
    for (const row of batch) {
      if (rows.length >= limits.rows) return { columns, rows, truncated: true };
      const values = valuesOf(row, columns);
      budget.hold(values, 40);
      rows.push(values);
    }
  }
  return { columns, rows, truncated: false };
}
