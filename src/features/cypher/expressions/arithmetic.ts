import { QueryError } from "../errors.ts";
import type { Budget } from "../run/context.ts";
import { temporalArithmetic } from "../temporal/operators.ts";
import { checkedInteger, formatNumber } from "../values/numbers.ts";
import { joinLists } from "../values/size.ts";
import { describe, isNumber, typeName, wrongType } from "../values/types.ts";
import type { Value } from "../values/value.ts";

type Arithmetic = "+" | "-" | "*" | "/" | "%" | "^";

const FLOATS: Record<Arithmetic, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "^": (a, b) => a ** b,
};

const INTEGERS: Record<Exclude<Arithmetic, "^">, (a: bigint, b: bigint) => bigint> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / divisor(b),
  "%": (a, b) => a % divisor(b),
};

function divisor(value: bigint): bigint {
  if (value !== 0n) return value;
  throw new QueryError("ArithmeticError", "Division by zero.", "Divide by nullIf(x, 0) to get null instead.");
}

export function arithmetic(operator: Arithmetic, a: Value, b: Value, budget: Budget): Value {
  if (a === null || b === null) return null;
  if (typeof a === "bigint" && typeof b === "bigint" && operator !== "^")
    return checkedInteger(INTEGERS[operator](a, b));
  if (isNumber(a) && isNumber(b)) return FLOATS[operator](Number(a), Number(b));
  const result = (operator === "+" ? concatenate(a, b, budget) : undefined) ?? temporalArithmetic(operator, a, b);
  if (result !== undefined) return result;
  throw new QueryError(
    "TypeError",
    `${operator} cannot be applied to ${describe(a)} and ${describe(b)}.`,
    "Convert first, as with toInteger(), toFloat(), toString() or datetime().",
  );
}

function concatenate(a: Value, b: Value, budget: Budget): Value | undefined {
  if (Array.isArray(a) || Array.isArray(b)) return joinLists(asList(a), asList(b), budget);
  if (typeof a === "object" || typeof b === "object" || (typeof a !== "string" && typeof b !== "string")) return;
  const [left, right] = [spell(a), spell(b)];
  budget.allocate("string", left.length + right.length);
  return left + right;
}

const asList = (value: Value) => (Array.isArray(value) ? value : [value]);
const spell = (value: boolean | bigint | number | string) => (isNumber(value) ? formatNumber(value) : String(value));

export function signed(operator: "+" | "-", value: Value, budget: Budget): Value {
  if (value === null) return null;
  if (!isNumber(value) && typeName(value) !== "duration") throw wrongType(operator, ["integer", "float"], value);
  return operator === "+" ? value : arithmetic("*", value, -1n, budget);
}
