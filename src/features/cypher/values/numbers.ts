import { QueryError } from "../errors.ts";

export const fitsInteger = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

export function checkedInteger(value: bigint): bigint {
  if (fitsInteger(value)) return value;
  const message = "The result does not fit in a 64-bit integer.";
  throw new QueryError("ArithmeticError", message, "Use toFloat() on an operand.");
}

/** Always with a point, so that it does not read as an integer: 1.0, 1.5E20. */
export function formatNumber(value: bigint | number): string {
  if (typeof value === "bigint" || !Number.isFinite(value)) return String(value);
  if (Object.is(value, -0)) return "-0.0";
  const size = Math.abs(value);
  const plain = size === 0 || (size >= 1e-3 && size < 1e7);
  const [digits = "", exponent] = (plain ? String(value) : value.toExponential()).split("e");
  return `${digits}${digits.includes(".") ? "" : ".0"}${exponent ? `E${Number(exponent)}` : ""}`;
}

export const sign = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);
