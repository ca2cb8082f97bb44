// What the grammar's actions use to put a tree together.
import { QueryError } from "../errors.ts";
import type { Clause, Expression, Labels, Located, Operator, Pattern, QueryTree, StepPattern } from "./ast.ts";
import { hidden } from "./hidden.ts";

/** Without the optional parts that were not there, which Peggy gives as null. */
export function present(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

const BINDING: Record<string, number> = { or: 1, xor: 2, and: 3, "+": 4, "-": 4, "*": 5, "/": 5, "%": 5, "^": 6 };

/** A flat chain of operators as a tree: tighter ones first, and equal ones from the left. */
export function fold(first: Expression, rest: [operator: string, operand: Expression][]): Expression {
  let next = 0;
  const climb = (start: Expression, above: number): Expression => {
    let left = start;
    for (let link = rest[next]; link; link = rest[next]) {
      const operator = link[0].toLowerCase() as Operator;
      const binding = BINDING[operator] ?? 0;
      if (binding <= above) break;
      next++;
      const right = climb(link[1], binding);
      left = { kind: "binary", operator, left, right, start: left.start, end: right.end };
    }
    return left;
  };
  return climb(first, 0);
}

/** Each prefix is a node that lacks only its operand. */
export function prefixed(prefixes: Expression[], operand: Expression): Expression {
  return prefixes.reduceRight((inner, prefix) => ({ ...prefix, operand: inner, end: inner.end }), operand);
}

/** Each suffix is a node that lacks only what it applies to. */
export function suffixed(subject: Expression, suffixes: Expression[]): Expression {
  return suffixes.reduce((inner, suffix) => {
    const slot = suffix.kind === "unary" ? "operand" : suffix.kind === "binary" ? "left" : "subject";
    return { ...suffix, [slot]: inner, start: inner.start };
  }, subject);
}

export function matchOnly(patterns: Pattern[], where: Expression | null, at: Located): QueryTree {
  const match: Clause = { kind: "match", optional: false, patterns, ...(where && { where }), ...at };
  return { parts: [[match]], all: [], ...at };
}

/** The older `exists(…)` becomes what replaced it: `EXISTS { … }` for a pattern, `IS NOT NULL` for a property. */
export function call(name: string, args: Expression[], distinct: boolean, at: Located): Expression {
  const [operand] = args;
  if (name !== "exists" || !operand || args.length > 1)
    return { kind: "call", name, args, distinct, star: false, ...at };
  return operand.kind === "pattern"
    ? { kind: "subquery", form: "exists", query: matchOnly([operand.pattern], null, at), ...at }
    : { kind: "unary", operator: "is not null", operand, ...at };
}

export function joinLabels(kind: "and" | "or", operands: [Labels, ...Labels[]]): Labels {
  return operands.length === 1 ? operands[0] : { kind, operands };
}

/** The names in `a|b|c`, or undefined if the expression is not such a choice. */
function choices(labels: Labels): string[] | undefined {
  if (labels.kind === "label") return [labels.name];
  const names = labels.kind === "or" ? labels.operands.map(choices) : [undefined];
  return names.every((each) => each !== undefined) ? names.flat() : undefined;
}

type StepDetail = Pick<StepPattern, "variable" | "where">;

/** A choice of types can use an index. Any other test, such as `[:!a]`, becomes part of the step's WHERE. */
export function typed(detail: StepDetail, labels: Labels | null, at: Located): StepDetail & { types: string[] } {
  const types = labels ? choices(labels) : [];
  if (types || !labels) return { ...detail, types: types ?? [] };
  const variable = detail.variable ?? hidden("typed", at);
  const test: Expression = { kind: "hasLabels", subject: { kind: "variable", name: variable, ...at }, labels, ...at };
  const where: Expression = detail.where
    ? { kind: "binary", operator: "and", left: test, right: detail.where, ...at }
    : test;
  return { ...detail, variable, where, types: [] };
}

export function variableLength(at: Located): QueryError {
  const hint = "Write the number itself, as in [*1..3], or add WHERE length(p) <= $max.";
  return new QueryError("SyntaxError", "A path's length cannot be a parameter.", hint, at);
}
