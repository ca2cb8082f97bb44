import { invalid } from "../errors.ts";
import { aggregatesIn, isAggregate } from "../functions/aggregates.ts";
import type { Expression } from "../syntax/ast.ts";
import { children, localVariables, matchedVariables } from "../syntax/walk.ts";

export const aggregates = (expression: Expression): boolean => aggregatesIn(expression).length > 0;

/** Whether two trees differ only in their places. It stops at the first difference, so trying many pairs is cheap. */
export function same(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  const [left, right] = [a, b] as [Record<string, unknown>, Record<string, unknown>];
  if (left.kind !== right.kind || (left.length !== right.length && Array.isArray(a))) return false;
  for (const key in left) if (key !== "start" && key !== "end" && !same(left[key], right[key])) return false;
  return Object.keys(left).length === Object.keys(right).length;
}

const isSimple = (expression: Expression): boolean =>
  expression.kind === "variable" || (expression.kind === "property" && isSimple(expression.subject));

/**
 * Around its aggregates, an expression may use only what is the same for the whole group: the `keys` that are a
 * variable or a property. `varying` are the variables of the rows that are not themselves keys.
 */
export function checkGrouped(expression: Expression, keys: Expression[], varying: ReadonlySet<string>): void {
  if (isAggregate(expression) || (isSimple(expression) && keys.some((key) => same(key, expression)))) return;
  const used = expression.kind === "variable" ? [expression.name] : matchedVariables(expression);
  const name = used.find((each) => varying.has(each));
  if (name !== undefined) {
    const message = `${name} is used beside an aggregate, but the rows are not grouped by it.`;
    const hint = `Aggregate first, as in WITH ${name}, count(*) AS total, and combine them after.`;
    throw invalid(message, hint, expression);
  }
  for (const child of children(expression)) {
    const local = localVariables(expression, child);
    const unshadowed = local.length > 0 ? new Set([...varying].filter((each) => !local.includes(each))) : varying;
    checkGrouped(child, keys, unshadowed);
  }
}
