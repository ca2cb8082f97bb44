import { QueryError } from "../errors.ts";
import { compile } from "../expressions/compile.ts";
import { sort } from "../run/sort.ts";
import { condition, distinct, filter, page, project } from "../run/stages.ts";
import type { Clause, Expression } from "../syntax/ast.ts";
import { freeVariables } from "../syntax/walk.ts";
import { type Grouping, groupingOf, planGroup } from "./grouping.ts";
import { type PlanContext, type PlanStep, source } from "./step.ts";

interface Projected {
  columns: string[];
  grouping: Grouping | undefined;
  /** If there is a grouping, it is the first. */
  steps: PlanStep[];
}

async function amount(keyword: string, expression: Expression | undefined, { run }: PlanContext) {
  if (!expression) return undefined;
  const value = await compile(expression)(run.outer, run);
  if (typeof value === "bigint" && value >= 0n) return Number(value);
  const message = `${keyword} needs a whole number that is not negative.`;
  throw new QueryError("SyntaxError", message, `Write it as in ${keyword} 10.`, expression);
}

/** Plans a WITH or a RETURN, of whose rows the caller wants at most `most`. */
export async function planProjection(
  clause: Clause & { kind: "with" | "return" },
  scope: ReadonlySet<string>,
  most: number,
  planning: PlanContext,
): Promise<Projected> {
  const { projection, start, end } = clause;
  const where = clause.kind === "with" ? clause.where : undefined;
  const starred = [...(projection.star ? scope : [])]
    .filter((name) => !projection.items.some((item) => item.name === name))
    .sort()
    .map((name) => ({ name, expression: { kind: "variable", name, start, end } satisfies Expression }));
  const items = [...starred, ...projection.items];
  const columns = items.map(({ name }) => name);
  const expressions = items.map(({ expression }) => expression);
  const later = [...projection.order.map(({ expression }) => expression), ...(where ? [where] : [])];
  const grouping = groupingOf(expressions, later);
  const skip = (await amount("SKIP", projection.skip, planning)) ?? 0;
  const stated = (await amount("LIMIT", projection.limit, planning)) ?? Number.POSITIVE_INFINITY;
  const limit = Math.min(stated, most);

  /** What the expressions read of the rows from before the projection, and of their groups. */
  const reads = (parts: Expression[]): string[] =>
    [...new Set(parts.flatMap((part) => [...freeVariables(part)]))].filter((name) => scope.has(name));
  const carried = [
    ...reads(later).filter((name) => !columns.includes(name)),
    ...(later.length > 0 && grouping ? grouping.calls.map((call) => grouping.names.get(call) ?? "") : []),
  ];
  const compiled = (expression: Expression) => compile(expression, grouping?.names);

  const steps: PlanStep[] = [];
  if (grouping) {
    const computed = expressions.filter((expression) => !grouping.names.has(expression));
    steps.push(planGroup(grouping, reads([...computed, ...later]), planning));
  }
  const paging: PlanStep[] = [];
  if (skip > 0 || Number.isFinite(stated)) {
    const says = [skip > 0 && `Skip ${skip}`, Number.isFinite(limit) && `Stop after ${limit}`];
    paging.push({ says: says.filter(Boolean).join(". "), stage: page(skip, limit) });
  }
  // Rows that are paged away need not be projected, unless the projection decides which they are.
  if (!projection.distinct && projection.order.length === 0) steps.push(...paging.splice(0));
  const computed = items.map(({ name, expression }) => ({ name, evaluate: compiled(expression) }));
  const verb = clause.kind === "with" ? "Keep" : "Return";
  steps.push({ says: `${verb} ${columns.join(", ")}`, stage: project(computed, carried) });
  if (projection.distinct) steps.push({ says: "Drop repeated rows", stage: distinct(columns) });
  if (projection.order.length > 0) {
    const keys = projection.order.map(({ expression, descending }) => ({ evaluate: compiled(expression), descending }));
    const named = projection.order.map((key) => source(planning, key.expression) + (key.descending ? " DESC" : ""));
    const top = Number.isFinite(limit) ? `, keeping the top ${skip + limit}` : "";
    steps.push({ says: `Sort by ${named.join(", ")}${top}`, stage: sort(keys, skip + limit) });
  }
  steps.push(...paging);
  if (where)
    steps.push({ says: `Filter ${source(planning, where)}`, stage: filter(condition(compiled(where), where)) });
  if (clause.kind === "with" && carried.length > 0) {
    steps.push({ says: `Keep ${columns.join(", ")}`, stage: project([], columns) });
  }
  return { columns, grouping, steps };
}
