import type { Expression, Pattern, QueryTree } from "./ast.ts";
import { children, patternsOf, patternVariables, queryExpressions } from "./walk.ts";

/** The properties that are read. Undefined stands for all of them. */
export type Keys = ReadonlySet<string> | undefined;

/** These read no property of their argument, and do not pass it on. */
const BLIND_CALLS = ["count", "labels", "type", "length"];

const isBlind = (expression: Expression): boolean =>
  expression.kind === "property" ||
  expression.kind === "hasLabels" ||
  (expression.kind === "call" && BLIND_CALLS.includes(expression.name));

const withParts = (expression: Expression): Expression[] => [expression, ...children(expression).flatMap(withParts)];

/** The keys that expressions read, unless one of them takes one of the variables as a whole. */
export function keysRead(expressions: Expression[], variables: ReadonlySet<string>): Set<string> | undefined {
  const isWhole = (expression: Expression): boolean => expression.kind === "variable" && variables.has(expression.name);
  const parts = expressions.flatMap(withParts);
  if (expressions.some(isWhole) || parts.some((part) => !isBlind(part) && children(part).some(isWhole)))
    return undefined;
  return new Set(parts.flatMap((part) => (part.kind === "property" ? [part.key] : [])));
}

/** The only keys that a query can read of any node or relationship. */
export function keysOfQuery(query: QueryTree): Keys {
  const expressions = queryExpressions(query);
  const parts = expressions.flatMap(withParts);
  const queries = [query, ...parts.flatMap((part) => (part.kind === "subquery" ? [part.query] : []))];
  if (queries.some(({ parts }) => parts.flat().some((clause) => "projection" in clause && clause.projection.star)))
    return undefined;
  const inline: Pattern[] = parts.flatMap((part) => ("pattern" in part ? [part.pattern] : []));
  // As an expression, a shortest path is a value that no variable names.
  if (inline.some(({ shortest }) => shortest)) return undefined;
  const patterns = [...queries.flatMap(patternsOf), ...inline];
  const keys = keysRead(expressions, new Set(patterns.flatMap(patternVariables)));
  for (const { properties } of patterns.flatMap(({ nodes, steps }) => [...nodes, ...steps]))
    if (properties?.kind === "map") for (const [key] of properties.entries) keys?.add(key);
  return keys;
}
