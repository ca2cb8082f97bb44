import { invalid } from "../errors.ts";
import { AGGREGATES } from "../functions/aggregates.ts";
import type { Signature } from "../functions/define.ts";
import { FUNCTIONS, isRandom } from "../functions/index.ts";
import type { Expression, ExpressionOf } from "../syntax/ast.ts";
import { CONVERT } from "./operators.ts";
import { type Scope, suggestion } from "./scope.ts";
import { expect, listOf, type Type } from "./types.ts";

/** What people bring from SQL, Python and JavaScript, and forms that only look like functions. */
const INSTEAD: [name: RegExp, hint: string][] = [
  [/^(all|any|none|single)$/, "Write it as any(x IN list WHERE x > 0)."],
  [/^(filter|extract)$/, "Use a comprehension: [x IN list WHERE x > 0 | x * 2]."],
  [/^reduce$/, "Write it as reduce(total = 0, x IN list | total + x)."],
  [/^exists$/, "Write n.name IS NOT NULL, or EXISTS { (n)-->() }."],
  [/^(all)?shortestpaths?$/, "Write it as shortestPath((a)-[*..6]-(b))."],
  [/^(apoc|gds|db|dbms)\./, "Only Cypher's standard functions are available, not APOC's or a database's own."],
  [/^len$/, "Use size()."],
  [/^concat$/, "Join strings with +."],
  [/^(ifnull|isnull|nvl)$/, "Use coalesce()."],
  [/^(if|iif)$/, "Use CASE WHEN … THEN … ELSE … END."],
  [/^(now|getdate|current_\w+)$/, "Use datetime() or date()."],
  [/^(group_concat|string_agg|array_agg)$/, "Use collect()."],
  [/^(contains|startswith|endswith)$/, "It is an operator: a CONTAINS b, a STARTS WITH b, a ENDS WITH b."],
];

function argumentHint(name: string, { kind }: Type): string {
  if (name === "size" || name === "length") return "size() measures lists and strings, and length() paths.";
  return kind === "list" ? `Take each item in turn: [x IN list | ${name}(x)], or UNWIND the list.` : CONVERT;
}

function unknown(call: ExpressionOf<"call">) {
  const known = [...FUNCTIONS.values(), ...AGGREGATES.values()].map(({ name }) => name);
  const hint =
    INSTEAD.find(([name]) => name.test(call.name))?.[1] ??
    suggestion(call.name, known) ??
    "Cypher's standard functions are available, such as size(), toLower(), labels(), type() and coalesce().";
  return invalid(`There is no function ${call.name}().`, hint, call);
}

function checkArity(call: ExpressionOf<"call">, { name, min, max, takes }: Signature & { name: string }): void {
  const given = call.args.length;
  if (call.star || (given >= min && given <= max)) return;
  const wanted = min === max ? min : Number.isFinite(max) ? `${min} to ${max}` : `at least ${min}`;
  const message = `${name}() takes ${wanted} argument${max === 1 ? "" : "s"}, but has ${given}.`;
  const types = takes.map((accepted) => (accepted === "any" ? "value" : accepted.join(" or ")));
  throw invalid(message, `Call it as ${name}(${types.join(", ")}).`, call);
}

function checkAggregate(call: ExpressionOf<"call">, name: string, scope: Scope): void {
  if (!scope.mayAggregate) {
    const hint = `Make it a column first, as in WITH n, ${name}(…) AS total WHERE total > 1, and use that name.`;
    const message = `${name}() aggregates rows, so it must be in a column of WITH or RETURN, outside any other aggregate.`;
    throw invalid(message, hint, call);
  }
  if (call.args.some(isRandom)) {
    throw invalid(`${name}() cannot aggregate a random value.`, "Name it first: WITH rand() AS r.", call);
  }
}

export function callType(
  call: ExpressionOf<"call">,
  scope: Scope,
  typeOf: (expression: Expression, scope: Scope) => Type,
): Type {
  const aggregate = AGGREGATES.get(call.name);
  const signature = aggregate ?? FUNCTIONS.get(call.name);
  if (!signature) throw unknown(call);
  const { name, takes, returns } = signature;
  checkArity(call, signature);
  if (aggregate) checkAggregate(call, name, scope);
  else if (call.distinct) {
    throw invalid(`${name}() does not aggregate, so it takes no DISTINCT.`, "Use it as collect(DISTINCT x).", call);
  }
  const inner = aggregate ? { ...scope, mayAggregate: false } : scope;
  const [first] = call.args.map((argument, index) => {
    const accepted = takes[index] ?? takes.at(-1) ?? "any";
    const type = typeOf(argument, inner);
    return accepted === "any" ? type : expect(`${name}()`, accepted, [argument, type], argumentHint(name, type));
  });
  return name === "collect" && first ? listOf(first) : { kind: returns };
}
