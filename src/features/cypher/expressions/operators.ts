import type { Bindings, Context } from "../run/context.ts";
import type { Comparator, Operator } from "../syntax/ast.ts";
import { compare, equals } from "../values/compare.ts";
import { weightOf } from "../values/size.ts";
import { checkSearch } from "../values/text.ts";
import { expectType } from "../values/types.ts";
import type { Value } from "../values/value.ts";
import { arithmetic } from "./arithmetic.ts";
import { after, binary, charged, type Evaluator, each, type MaybePromise, truth } from "./evaluator.ts";
import { matchesRegex } from "./regex.ts";

export const not = (value: boolean | null): boolean | null => (value === null ? null : !value);

const ordered = (test: (sign: number) => boolean) => (a: Value, b: Value) => {
  const sign = compare(a, b);
  return sign === null ? null : test(sign);
};

const COMPARATORS: Record<Comparator, (a: Value, b: Value) => boolean | null> = {
  "=": equals,
  "<>": (a, b) => not(equals(a, b)),
  "<": ordered((sign) => sign < 0),
  "<=": ordered((sign) => sign <= 0),
  ">": ordered((sign) => sign > 0),
  ">=": ordered((sign) => sign >= 0),
};

/** `a < b <= c` is `a < b AND b <= c`, with `b` evaluated once. */
export function comparison(operands: Evaluator[], comparators: Comparator[]): Evaluator {
  const tests = comparators.map((comparator) => COMPARATORS[comparator]);
  const [left, right] = operands;
  if (left && right && tests[0] && tests.length === 1) return binary(left, right, tests[0]);
  return (row, context) => {
    let result: boolean | null = true;
    let previous: Value = null;
    const done = each(operands, context, (operand, i) =>
      after(operand(row, context), (value) => {
        const holds = i === 0 || (tests[i - 1]?.(previous, value) ?? null);
        if (holds !== true) result = holds;
        previous = value;
        return charged(holds === false, weightOf(value), context);
      }),
    );
    return after(done, () => result);
  };
}

function isIn(item: Value, list: Value): boolean | null {
  let result: false | null = false;
  for (const candidate of expectType("IN", "list", list) ?? [null]) {
    const same = equals(item, candidate);
    if (same) return true;
    if (same === null) result = null;
  }
  return result;
}

/** AND stops at false, and OR at true. */
function connective(name: string, decisive: boolean, left: Evaluator, right: Evaluator): Evaluator {
  const finish = (a: Value, b: Value) => (truth(name, b) === decisive ? decisive : a === null ? null : b);
  const second = (a: Value, row: Bindings, context: Context) => {
    if (truth(name, a) === decisive) return decisive;
    const b = right(row, context);
    return b instanceof Promise ? b.then((value) => finish(a, value)) : finish(a, b);
  };
  return (row, context) => {
    const a = left(row, context);
    return a instanceof Promise ? a.then((value) => second(value, row, context)) : second(a, row, context);
  };
}

function xor(a: Value, b: Value): boolean | null {
  const [left, right] = [truth("XOR", a), truth("XOR", b)];
  return left === null || right === null ? null : left !== right;
}

function contains(text: string, part: string): boolean {
  checkSearch(text, part);
  return text.includes(part);
}

export function operation(operator: Operator, left: Evaluator, right: Evaluator): Evaluator {
  const onStrings = (test: (a: string, b: string, context: Context) => MaybePromise<boolean>) =>
    binary(left, right, (a, b, context) =>
      typeof a === "string" && typeof b === "string" ? test(a, b, context) : null,
    );
  switch (operator) {
    case "and":
      return connective("AND", false, left, right);
    case "or":
      return connective("OR", true, left, right);
    case "xor":
      return binary(left, right, xor);
    case "in":
      return binary(left, right, isIn);
    case "starts with":
      return onStrings((text, part) => text.startsWith(part));
    case "ends with":
      return onStrings((text, part) => text.endsWith(part));
    case "contains":
      return onStrings(contains);
    case "=~":
      return onStrings((text, pattern, { budget }) => matchesRegex(text, pattern, budget));
    default:
      return binary(left, right, (a, b, { budget }) => arithmetic(operator, a, b, budget));
  }
}
