import { compile } from "../expressions/compile.ts";
import { aggregatesIn } from "../functions/aggregates.ts";
import { isRandom } from "../functions/index.ts";
import { group } from "../run/group.ts";
import type { Clause, Expression, ExpressionOf } from "../syntax/ast.ts";
import { hidden } from "../syntax/hidden.ts";
import { clauseExpressions } from "../syntax/walk.ts";
import { type PlanContext, type PlanStep, source } from "./step.ts";

/** What a projection groups by and what it computes for each group. */
export interface Grouping {
  keys: Expression[];
  calls: ExpressionOf<"call">[];
  /** The variable in which a group's row has each of those. */
  names: Map<Expression, string>;
}

/** `later` are the expressions of ORDER BY and WHERE. */
export function groupingOf(items: Expression[], later: Expression[]): Grouping | undefined {
  const keys = items.filter((item) => aggregatesIn(item).length === 0);
  if (keys.length === items.length) return undefined;
  const calls = [...items, ...later].flatMap(aggregatesIn);
  const names = new Map([...keys, ...calls].map((part, index) => [part, hidden(`group${index}:`, part)]));
  return { keys, calls, names };
}

/** Whether the clauses give the same answer however often each row comes to them. */
export function ignoresRepeats(clauses: Clause[], most: number): boolean {
  const end = clauses.findIndex(({ kind }) => kind === "with" || kind === "return");
  const clause = clauses[end];
  if (clause?.kind !== "with" && clause?.kind !== "return") return most === 1;
  const expressions = clauses.slice(0, end + 1).flatMap(clauseExpressions);
  if (expressions.some(isRandom)) return false;
  const calls = clauseExpressions(clause).flatMap(aggregatesIn);
  if (calls.length === 0) return clause.projection.distinct;
  return calls.every(({ name, distinct }) => distinct || name === "min" || name === "max");
}

export function planGroup({ keys, calls, names }: Grouping, carried: string[], planning: PlanContext): PlanStep {
  const nameOf = (part: Expression): string => names.get(part) ?? "";
  const list = (parts: Expression[]): string => [...new Set(parts.map((part) => source(planning, part)))].join(", ");
  const grouped = keys.map((key) => ({ name: nameOf(key), evaluate: compile(key) }));
  const aggregates = calls.map((call) => ({ name: nameOf(call), args: call.args.map((arg) => compile(arg)), call }));
  return {
    says: `Aggregate ${list(calls)}${keys.length > 0 ? ` by ${list(keys)}` : ""}`,
    stage: group(grouped, aggregates, carried),
  };
}
