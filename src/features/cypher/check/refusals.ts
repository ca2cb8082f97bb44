import { QueryError } from "../errors.ts";
import type { Expression, QueryTree } from "../syntax/ast.ts";
import { children, queryExpressions } from "../syntax/walk.ts";

function reason(keyword: string): [message: string, hint: string] {
  switch (keyword) {
    case "CALL":
      return [
        "procedures and CALL subqueries are not available",
        "cypher_schema lists the labels, types and keys. For a subquery, use EXISTS { }, COUNT { } or COLLECT { }.",
      ];
    case "LOAD CSV":
      return ["a query cannot read files or addresses", "Bring the file in with cairn import, then query it."];
    case "SHOW":
    case "USE":
      return [
        "a query sees one project's graph and nothing else",
        "Start with MATCH, and choose the project outside the query.",
      ];
    default:
      return ["Cypher is read-only here, and nothing was changed", "Change memory with remember, revise or forget."];
  }
}

function refuseInside(expression: Expression): void {
  if (expression.kind === "subquery") refuseWrites(expression.query);
  else children(expression).forEach(refuseInside);
}

/** Writes, procedures and file access, at any depth. This comes first, as no other correction would help. */
export function refuseWrites(query: QueryTree): void {
  for (const clause of query.parts.flat()) {
    if (clause.kind !== "refused") continue;
    const [why, hint] = reason(clause.keyword);
    throw new QueryError("Refused", `${clause.keyword} is refused: ${why}.`, hint, clause);
  }
  queryExpressions(query).forEach(refuseInside);
}
