import { invalid } from "../errors.ts";
import type { Clause, CypherStatement, QueryTree } from "../syntax/ast.ts";
import { checkPatterns, typeOf } from "./expressions.ts";
import { checkProjection } from "./projection.ts";
import { refuseWrites } from "./refusals.ts";
import { extend, type Scope } from "./scope.ts";
import { either, itemOf, type Type } from "./types.ts";

/** Refuses a query that could never be answered, before anything is read. */
export function check({ query }: CypherStatement, parameterNames: Iterable<string>): void {
  refuseWrites(query);
  const parameters = [...parameterNames];
  checkQuery(query, { variables: new Map(), dropped: new Set(), parameters, subquery: checkQuery }, true);
}

function checkQuery({ parts, all }: QueryTree, outer: Scope, mustReturn: boolean): Map<string, Type> {
  const mixed = all.findIndex((each) => each !== all[0]);
  if (mixed >= 0) {
    throw invalid("UNION and UNION ALL cannot be mixed.", "Use the same one throughout.", parts[mixed + 1]?.[0]);
  }
  const scope = { ...outer, mayAggregate: false, isColumn: undefined };
  const results = parts.map((clauses) => checkClauses(clauses, scope, mustReturn));
  const united = new Map(results[0]);
  for (const [index, columns] of results.entries()) {
    if (columns.size !== united.size || [...columns.keys()].some((name) => !united.has(name))) {
      const [first, other] = [united, columns].map((each) => [...each.keys()].join(", ") || "nothing");
      const message = `The parts of a UNION must have the same columns, but one returns ${first} and another ${other}.`;
      throw invalid(message, "Give them the same names with AS.", parts[index]?.at(-1));
    }
    if (index > 0) for (const [name, type] of columns) united.set(name, either([type, united.get(name) ?? type]));
  }
  return united;
}

function checkClauses(clauses: Clause[], outer: Scope, mustReturn: boolean): Map<string, Type> {
  let scope = outer;
  for (const [index, clause] of clauses.entries()) {
    if (clause.kind === "match") {
      scope = checkPatterns(clause.patterns, clause.where, scope);
    } else if (clause.kind === "unwind") {
      const item = itemOf(typeOf(clause.list, scope));
      if (scope.variables.has(clause.variable)) {
        throw invalid(`The variable ${clause.variable} is already defined.`, "Use another name after AS.", clause);
      }
      scope = extend(scope, [[clause.variable, item]]);
    } else if (clause.kind === "with") {
      const dropped = new Set([...scope.dropped, ...scope.variables.keys()]);
      scope = { ...extend(outer, checkProjection(clause, scope, outer.variables)), dropped };
    } else if (clause.kind === "return") {
      const next = clauses[index + 1];
      if (!next) return checkProjection(clause, scope, outer.variables);
      const hint = "Only ORDER BY, SKIP and LIMIT may follow, in that order. To carry on, use WITH instead of RETURN.";
      throw invalid("RETURN must be the last clause.", hint, next);
    }
  }
  if (!mustReturn) return new Map();
  const { end } = clauses.at(-1) ?? { end: 0 };
  const example = [...scope.variables.keys()].slice(0, 3).join(", ") || "count(*)";
  throw invalid("The query has no RETURN.", `End it with what you want back: RETURN ${example}.`, { start: end, end });
}
