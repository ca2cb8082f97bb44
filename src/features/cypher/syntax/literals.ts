import { invalid } from "../errors.ts";
import { fitsInteger } from "../values/numbers.ts";
import type { Expression, Located } from "./ast.ts";

export function integer(text: string, at: Located): Expression {
  if (!/^-?(\d+|0x[\da-f]+|0o[0-7]+)$/i.test(text)) {
    const hint = "Put text in quotes, and a name that starts with a digit in `backticks`.";
    throw invalid("This is not a number.", hint, at);
  }
  const value = text.startsWith("-") ? -BigInt(text.slice(1)) : BigInt(text);
  if (!fitsInteger(value)) {
    throw invalid("This integer does not fit in 64 bits.", "Write it as a float, such as 1e20.", at);
  }
  return { kind: "literal", value, ...at };
}

export function float(text: string, at: Located): Expression {
  const value = Number(text);
  if (!Number.isFinite(value)) throw invalid("This float is too large.", "The largest is about 1.79e308.", at);
  return { kind: "literal", value, ...at };
}

const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };

/** The text of a quoted string. An unknown escape stays as written, so that '\d+' works as a regular expression. */
export function unescaped(quoted: string, at: Located): string {
  return quoted
    .slice(1, -1)
    .replace(/\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/gs, (whole, code: string) => {
      if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
      if (code === "u") throw invalid("\\u needs four hexadecimal digits.", "For a backslash, write \\\\.", at);
      return ESCAPES[code] ?? whole;
    });
}
