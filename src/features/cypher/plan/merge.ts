import { isRandom } from "../functions/index.ts";
import type { Clause, Expression } from "../syntax/ast.ts";
import { clauseExpressions } from "../syntax/walk.ts";
import { readsGraph } from "./shape.ts";

function both(left?: Expression, right?: Expression): Expression | undefined {
  if (!left || !right) return left ?? right;
  return { kind: "binary", operator: "and", left, right, start: left.start, end: right.end };
}

/**
 * Joins a MATCH of lone nodes to the MATCH after it, so that the plan can start from either. One with relationships
 * stays apart, as the next may use them again, and so does one with a subquery, whose variables the next may name.
 */
export function mergeMatches(clauses: Clause[]): Clause[] {
  const merged: Clause[] = [];
  for (const clause of clauses) {
    const last = merged.at(-1);
    const joins =
      last?.kind === "match" &&
      clause.kind === "match" &&
      !last.optional &&
      !clause.optional &&
      last.patterns.every(({ steps, variable }) => steps.length === 0 && !variable) &&
      !clauseExpressions(last).some((expression) => isRandom(expression) || readsGraph(expression));
    if (!joins) merged.push(clause);
    else {
      const patterns = [...last.patterns, ...clause.patterns];
      merged.splice(-1, 1, { ...last, end: clause.end, patterns, where: both(last.where, clause.where) });
    }
  }
  return merged;
}
