import type { Operator } from "../syntax/ast.ts";
import { ANY, BOOLEAN, expect, type Operand, type StaticKind, TEMPORAL, type Type } from "./types.ts";

const NUMBERS: StaticKind[] = ["integer", "float"];
export const CONVERT = "Convert it with toInteger(), toFloat() or toString(), or use one of its properties.";

export function signedType(operator: string, operand: Operand): Type {
  return expect(`The sign ${operator}`, [...NUMBERS, ...TEMPORAL], operand, CONVERT);
}

/** For any operator but the logical ones. */
export function operatorType(operator: Operator, left: Operand, right: Operand): Type {
  const kinds = [left[1].kind, right[1].kind];
  switch (operator) {
    case "in":
      expect("IN", ["list"], right, "A list has square brackets: x IN [1, 2]. For part of a string, use CONTAINS.");
      return BOOLEAN;
    case "+":
      if (kinds.includes("list")) return { kind: "list" };
      break;
    case "-":
    case "*":
    case "/":
      for (const side of [left, right]) expect(operator, [...NUMBERS, ...TEMPORAL], side, CONVERT);
      break;
    case "%":
    case "^":
      for (const side of [left, right]) expect(operator, NUMBERS, side, CONVERT);
      break;
    default:
      // A test of strings is null, not an error, for any other type.
      return BOOLEAN;
  }
  if (kinds.every((kind) => kind === "string")) return { kind: "string" };
  if (!kinds.every((kind) => NUMBERS.includes(kind))) return ANY;
  return { kind: operator === "^" || kinds.includes("float") ? "float" : "integer" };
}
