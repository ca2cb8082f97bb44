import { invalid } from "../errors.ts";
import type { Clause, Expression } from "../syntax/ast.ts";
import { freeVariables } from "../syntax/walk.ts";
import { checkCondition, typeOf } from "./expressions.ts";
import { aggregates, checkGrouped, same } from "./grouping.ts";
import { extend, type Scope } from "./scope.ts";
import { expect, type Type } from "./types.ts";

type Projecting = Extract<Clause, { kind: "with" | "return" }>;

function columnsOf(clause: Projecting, scope: Scope): Map<string, Type> {
  const { star, items } = clause.projection;
  if (star && clause.kind === "return" && scope.variables.size === 0) {
    throw invalid("RETURN * has no variables to return.", "Name what you match: MATCH (n) RETURN *.", clause);
  }
  const columns = new Map(star ? [...scope.variables].sort(([a], [b]) => (a < b ? -1 : 1)) : []);
  const named = new Set<string>();
  for (const { expression, name, aliased } of items) {
    const type = typeOf(expression, { ...scope, mayAggregate: true });
    if (clause.kind === "with" && !aliased && expression.kind !== "variable") {
      throw invalid("An expression in WITH needs a name.", "Add AS and a name after it.", expression);
    }
    if (named.has(name)) throw invalid(`Two columns are named ${name}.`, "Rename one with AS.", expression);
    named.add(name);
    columns.set(name, type);
  }
  return columns;
}

function checkPaging(keyword: string, count: Expression, scope: Scope): void {
  const hint = `Write a whole number or a parameter: ${keyword} 10.`;
  if ([...freeVariables(count)].some((name) => scope.variables.has(name))) {
    throw invalid(`${keyword} cannot depend on the rows.`, hint, count);
  }
  expect(keyword, ["integer"], [count, typeOf(count, scope)], hint);
  if (count.kind === "literal" && (count.value === null || Number(count.value) < 0)) {
    throw invalid(`${keyword} cannot be ${count.value}.`, hint, count);
  }
}

/** Checks a WITH or RETURN, and gives its columns. `kept` are the variables that a subquery has from outside. */
export function checkProjection(clause: Projecting, scope: Scope, kept: Scope["variables"]): Map<string, Type> {
  const { distinct, star, items, order, skip, limit } = clause.projection;
  const columns = columnsOf(clause, scope);
  const expressions = items.map(({ expression }) => expression);
  const keys = expressions.filter((expression) => !aggregates(expression));
  const groups = keys.length < expressions.length;
  const isKey = (name: string) => star || keys.some((key) => key.kind === "variable" && key.name === name);
  const varying = [...scope.variables.keys()].filter((name) => !kept.has(name) && !isKey(name));
  for (const each of expressions.filter(aggregates)) checkGrouped(each, keys, new Set(varying));

  // ORDER BY and WHERE still see the incoming rows, unless those were merged.
  const after: Scope =
    groups || distinct
      ? {
          ...scope,
          variables: new Map([...kept, ...columns]),
          dropped: new Set([...scope.dropped, ...scope.variables.keys()]),
          isColumn: (expression) => expressions.some((each) => same(each, expression)),
        }
      : extend(scope, columns);
  for (const { expression } of order) {
    typeOf(expression, after);
    if (aggregates(expression) && !after.isColumn?.(expression)) {
      checkGrouped(expression, keys, new Set(varying.filter((name) => !columns.has(name))));
    }
  }
  if (clause.kind === "with" && clause.where) checkCondition("WHERE", clause.where, after);
  if (skip) checkPaging("SKIP", skip, extend(scope, columns));
  if (limit) checkPaging("LIMIT", limit, extend(scope, columns));
  return columns;
}
