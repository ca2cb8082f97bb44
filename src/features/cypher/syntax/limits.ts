// Parsing, checking, planning and evaluating all recurse over a query. These keep each of them well within the stack.
import { QueryError } from "../errors.ts";
import type { Clause, Expression, Located, QueryTree } from "./ast.ts";
import { children, queryExpressions } from "./walk.ts";

const MAX_LENGTH = 50_000;
export const MAX_NESTING = 100;
/** Each operator of a chain such as `a OR b OR c` is one level. */
export const MAX_DEPTH = 400;
/** Clauses, the nodes of patterns, columns and sort keys, counted together. */
export const MAX_PARTS = 400;

const AS_PARAMETER = "Pass long lists and texts as parameters: WHERE n.name IN $names.";

export function tooNested(at: Located): QueryError {
  const message = `The query nests brackets or expressions more than ${MAX_NESTING} deep, which is the limit.`;
  return new QueryError("Limit", message, "Name the inner parts with WITH … AS, and use those names.", at);
}

export function limitLength(text: string): void {
  if (text.length <= MAX_LENGTH) return;
  const message = `The query has ${text.length.toLocaleString("en")} characters; the limit is ${MAX_LENGTH.toLocaleString("en")}.`;
  throw new QueryError("Limit", message, AS_PARAMETER);
}

function clauseParts(clause: Clause): number {
  if (clause.kind === "refused") return 0;
  if (clause.kind === "unwind") return 1;
  if (clause.kind === "match") return clause.patterns.reduce((sum, pattern) => sum + pattern.nodes.length, 1);
  return 1 + clause.projection.items.length + clause.projection.order.length;
}

const queryParts = ({ parts }: QueryTree): number => parts.flat().reduce((sum, clause) => sum + clauseParts(clause), 0);

export function limitSize(query: QueryTree): void {
  let parts = queryParts(query);
  let level: Expression[] = queryExpressions(query);
  for (let depth = 1; level.length > 0; depth++, level = level.flatMap(children)) {
    if (depth > MAX_DEPTH) {
      const message = `An expression chains more than ${MAX_DEPTH} operators, which is the limit.`;
      throw new QueryError("Limit", message, `Test a list with IN instead of many ORs. ${AS_PARAMETER}`, level[0]);
    }
    for (const each of level) {
      if (each.kind === "subquery") parts += queryParts(each.query);
      else if ("pattern" in each) parts += each.pattern.nodes.length;
    }
  }
  if (parts > MAX_PARTS) {
    const message = `The query has ${parts} clauses, pattern nodes, columns and sort keys; the limit is ${MAX_PARTS}.`;
    throw new QueryError("Limit", message, "Split it into several queries, or UNWIND a list instead of repeating.");
  }
}
