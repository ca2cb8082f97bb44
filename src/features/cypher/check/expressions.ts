import { invalid } from "../errors.ts";
import type { Expression, Pattern } from "../syntax/ast.ts";
import { isHidden } from "../syntax/hidden.ts";
import { children, patternVariables } from "../syntax/walk.ts";
import { callType } from "./calls.ts";
import { operatorType, signedType } from "./operators.ts";
import { bindPatterns } from "./patterns.ts";
import { extend, requireParameter, type Scope, variableType } from "./scope.ts";
import {
  ANY,
  BOOLEAN,
  either,
  expect,
  itemOf,
  listOf,
  type Operand,
  type StaticKind,
  TEMPORAL,
  type Type,
} from "./types.ts";

const KEYED: StaticKind[] = ["node", "relationship", "map", ...TEMPORAL];
const LITERALS: Record<string, StaticKind> = {
  boolean: "boolean",
  bigint: "integer",
  number: "float",
  string: "string",
};
const NOT_KEYED: Partial<Record<StaticKind, string>> = {
  list: "Take each item in turn: [x IN list | x.name]. A relationship of variable length is a list.",
  path: "Use nodes(p), relationships(p) or length(p).",
};

/** Checks an expression and gives its type. */
export function typeOf(expression: Expression, scope: Scope): Type {
  if (scope.isColumn?.(expression)) return ANY;
  const type = (child: Expression) => typeOf(child, scope);
  const operand = (child: Expression): Operand => [child, type(child)];
  const each = (variable: string, list: Expression) =>
    extend(scope, [[variable, itemOf(expect("IN", ["list"], operand(list), "For a path, use nodes(p)."))]]);

  switch (expression.kind) {
    case "literal":
      return { kind: LITERALS[typeof expression.value] ?? "null" };
    case "parameter":
      requireParameter(expression.name, scope, expression);
      return ANY;
    case "variable":
      return variableType(expression.name, scope, expression);
    case "list":
      return listOf(either(expression.items.map(type)));
    case "map":
      children(expression).forEach(type);
      return { kind: "map" };
    case "property":
    case "mapProjection": {
      const subject = operand(expression.subject);
      expect("Reading a property", KEYED, subject, NOT_KEYED[subject[1].kind] ?? "Use the value itself.");
      children(expression).slice(1).forEach(type);
      return expression.kind === "property" ? ANY : { kind: "map" };
    }
    case "index": {
      const hint = "For part of a string, use substring(); for a path, nodes(p)[0].";
      const subject = expect("[…]", ["list", ...KEYED], operand(expression.subject), hint);
      const index = operand(expression.index);
      if (subject.kind === "list") expect("A list's index", ["integer"], index, "The first item is list[0].");
      return itemOf(subject);
    }
    case "slice": {
      children(expression).slice(1).forEach(type);
      return expect("[..]", ["list"], operand(expression.subject), "For part of a string, use substring().");
    }
    case "hasLabels":
      expect("A label test", ["node", "relationship"], operand(expression.subject), "Compare other values with =.");
      return BOOLEAN;
    case "unary":
      if (expression.operator === "-" || expression.operator === "+") {
        return signedType(expression.operator, operand(expression.operand));
      }
      if (expression.operator === "not") checkCondition("NOT", expression.operand, scope);
      else type(expression.operand);
      return BOOLEAN;
    case "binary": {
      const { operator, left, right } = expression;
      if (!["and", "or", "xor"].includes(operator)) return operatorType(operator, operand(left), operand(right));
      for (const side of [left, right]) checkCondition(operator.toUpperCase(), side, scope);
      return BOOLEAN;
    }
    case "comparison":
      expression.operands.forEach(type);
      return BOOLEAN;
    case "call":
      return callType(expression, scope, typeOf);
    case "case": {
      const { subject, branches, otherwise } = expression;
      if (subject) type(subject);
      for (const { when } of branches) subject ? type(when) : checkCondition("WHEN", when, scope);
      return either([...branches.map(({ value }) => value), ...(otherwise ? [otherwise] : [])].map(type));
    }
    case "comprehension": {
      const { variable, list, where, value } = expression;
      const inner = each(variable, list);
      if (where) checkCondition("WHERE", where, inner);
      return listOf(value ? typeOf(value, inner) : variableType(variable, inner, expression));
    }
    case "quantifier":
      checkCondition("WHERE", expression.where, each(expression.variable, expression.list));
      return BOOLEAN;
    case "reduce":
      type(expression.initial);
      typeOf(expression.value, extend(each(expression.variable, expression.list), [[expression.accumulator, ANY]]));
      return ANY;

    case "pattern":
      if (!expression.pattern.shortest) {
        const hint = "Count it with COUNT { … }, test it with EXISTS { … }, or list it with [(a)-->(b) | b].";
        throw invalid("A pattern is a condition, not a value.", hint, expression);
      }
      checkBarePattern(expression.pattern, scope);
      return expression.pattern.shortest === "all" ? listOf({ kind: "path" }) : { kind: "path" };
    case "patternComprehension": {
      const inner = checkPatterns([expression.pattern], expression.where, scope);
      return listOf(typeOf(expression.value, inner));
    }
    case "subquery": {
      const [first, ...more] = scope.subquery(expression.query, scope, expression.form === "collect").values();
      if (expression.form !== "collect") return expression.form === "count" ? { kind: "integer" } : BOOLEAN;
      if (first && more.length === 0) return listOf(first);
      throw invalid("COLLECT { … } must return one column.", "Return a map or a list to hold several.", expression);
    }
  }
}

function checkBarePattern(pattern: Pattern, scope: Scope): void {
  const name = patternVariables(pattern).find((each) => !scope.variables.has(each) && !isHidden(each));
  if (name !== undefined) {
    const hint = `Leave ${name} out, match it earlier, or write EXISTS { (a)-[r]->(b) WHERE … }.`;
    throw invalid(`The variable ${name} is not defined, and a pattern here cannot introduce it.`, hint, pattern);
  }
  checkPatterns([pattern], undefined, scope);
}

export function checkCondition(user: string, condition: Expression, scope: Scope): void {
  if (condition.kind === "pattern" && !condition.pattern.shortest) checkBarePattern(condition.pattern, scope);
  else expect(user, ["boolean"], [condition, typeOf(condition, scope)], "Compare it: x IS NOT NULL, x > 0, x = 'a'.");
}

/** Gives the scope after the match. */
export function checkPatterns(patterns: Pattern[], where: Expression | undefined, outer: Scope): Scope {
  const scope = bindPatterns(patterns, outer, (expression, inner, isCondition) =>
    isCondition ? checkCondition("WHERE", expression, inner) : typeOf(expression, inner),
  );
  if (where) checkCondition("WHERE", where, scope);
  return scope;
}
