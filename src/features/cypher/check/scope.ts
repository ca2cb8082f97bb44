import { distance } from "fastest-levenshtein";
import { nearest } from "../../../base/text.ts";
import { invalid, QueryError } from "../errors.ts";
import type { Expression, Located, QueryTree } from "../syntax/ast.ts";
import type { Type } from "./types.ts";

/** What an expression may use, where it stands. */
export interface Scope {
  variables: ReadonlyMap<string, Type>;
  /** Those that an earlier WITH or RETURN did not pass on. */
  dropped: ReadonlySet<string>;
  parameters: readonly string[];
  /** Set only in the columns of WITH and RETURN. */
  mayAggregate?: boolean;
  /** After grouping or DISTINCT, an expression that repeats a column stands for that column. */
  isColumn?: (expression: Expression) => boolean;
  /** Checks a subquery and gives its columns. */
  subquery(query: QueryTree, scope: Scope, mustReturn: boolean): Map<string, Type>;
}

/** With more variables. Their values vary within a row, so nothing there may aggregate. */
export function extend(scope: Scope, variables: Iterable<[string, Type]>): Scope {
  return { ...scope, mayAggregate: false, variables: new Map([...scope.variables, ...variables]) };
}

/** A question that names the known word which this one is probably a slip for. */
export function suggestion(word: string, known: readonly string[]): string | undefined {
  const lower = word.toLowerCase();
  const begun = known.find((each) =>
    each.length > 4 ? lower.startsWith(each.toLowerCase()) : lower === each.toLowerCase(),
  );
  if (begun) return `Did you mean ${begun}?`;
  const best = nearest(word, known);
  const close = best !== undefined && distance(lower, best.toLowerCase()) <= Math.max(1, best.length / 2.5);
  return close ? `Did you mean ${best}?` : undefined;
}

export function variableType(name: string, scope: Scope, at: Located): Type {
  const type = scope.variables.get(name);
  if (type) return type;
  if (scope.dropped.has(name)) {
    const hint = `After a WITH, DISTINCT or an aggregate, only the columns listed there remain: add ${name}, or what you need of it.`;
    throw invalid(`The variable ${name} is no longer defined here.`, hint, at);
  }
  const known = [...scope.variables.keys()];
  const defined = known.length > 0 ? `Defined here: ${known.slice(0, 20).join(", ")}.` : "Introduce it in a MATCH.";
  const hint = suggestion(name, known) ?? `${defined} Text needs quotes, and a property its owner, as in n.name.`;
  throw invalid(`The variable ${name} is not defined.`, hint, at);
}

export function requireParameter(name: string, { parameters }: Scope, at: Located): void {
  if (parameters.includes(name)) return;
  const hint = suggestion(name, parameters) ?? `Give it among the parameters, as {${JSON.stringify(name)}: …}.`;
  throw new QueryError("ParameterMissing", `The parameter $${name} has no value.`, hint, at);
}
