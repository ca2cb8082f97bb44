import { badArgument } from "../errors.ts";
import type { Budget } from "../run/context.ts";
import { advance, lengthOf, occurrences } from "../values/text.ts";
import { expectType } from "../values/types.ts";
import type { Value } from "../values/value.ts";
import { define, INTEGER, STRING } from "./define.ts";

function count(value: bigint): number {
  if (value >= 0n) return Number(value);
  const hint = "Give 0 or more. right() counts from the end.";
  throw badArgument(`A position or length in a string cannot be ${value}.`, hint);
}

function substring(text: string, start: number, length: number): string {
  const from = advance(text, 0, start);
  return text.slice(from, length >= text.length ? undefined : advance(text, from, length));
}

const countPieces = (text: string, separator: string) => (separator ? occurrences(text, separator) + 1 : text.length);
const pieces = (text: string, separator: string) => (separator ? text.split(separator) : [...text]);

const MAX_SEPARATORS = 20;

function split(text: string, separators: Value[], budget: Budget): Value {
  if (separators.length > MAX_SEPARATORS)
    throw badArgument(`split() takes at most ${MAX_SEPARATORS} separators.`, "Give fewer.");
  let parts = [text];
  // Counted over all the separators, which bounds the work as well as the result.
  let total = 0;
  for (const each of separators) {
    const separator = expectType("A separator of split()", "string", each);
    if (separator === null) return null;
    for (const part of parts) total += countPieces(part, separator);
    budget.allocate("list", total);
    parts = parts.flatMap((part) => pieces(part, separator));
  }
  return parts;
}

function replace(text: string, part: string, replacement: string, budget: Budget): string {
  const kept = countPieces(text, part) + (part ? 0 : 2);
  budget.allocate("string", text.length + (kept - 1) * (replacement.length - part.length));
  budget.allocate("list", kept);
  return (part ? pieces(text, part) : ["", ...text, ""]).join(replacement);
}

function trimmer(left: boolean, right: boolean) {
  const trim = (text: string, characters: string | undefined) => {
    if (characters === undefined) return left && right ? text.trim() : left ? text.trimStart() : text.trimEnd();
    const unwanted = new Set(characters);
    let [start, end, at] = [left ? -1 : 0, right ? 0 : text.length, 0];
    for (const character of text) {
      const kept = !unwanted.has(character);
      if (kept && start < 0) start = at;
      at += character.length;
      if (kept && right) end = at;
    }
    return start < 0 ? "" : text.slice(start, end);
  };
  return define([STRING, STRING], "string", ([text, characters]) => trim(text, characters), { min: 1 });
}

const toLower = define([STRING], "string", ([text]) => text.toLowerCase());
const toUpper = define([STRING], "string", ([text]) => text.toUpperCase());
const charLength = define([STRING], "integer", ([text]) => BigInt(lengthOf(text)));

export const STRINGS = {
  toLower,
  toUpper,
  lower: toLower,
  upper: toUpper,
  char_length: charLength,
  character_length: charLength,
  trim: trimmer(true, true),
  btrim: trimmer(true, true),
  ltrim: trimmer(true, false),
  rtrim: trimmer(false, true),
  left: define([STRING, INTEGER], "string", ([text, length]) => substring(text, 0, count(length))),
  right: define([STRING, INTEGER], "string", ([text, length]) =>
    substring(text, lengthOf(text) - count(length), Infinity),
  ),
  substring: define(
    [STRING, INTEGER, INTEGER],
    "string",
    ([text, start, length = BigInt(text.length)]) => substring(text, count(start), count(length)),
    { min: 2 },
  ),
  replace: define([STRING, STRING, STRING], "string", ([text, part, replacement], { budget }) =>
    replace(text, part, replacement, budget),
  ),
  split: define([STRING, ["string", "list"]], "list", ([text, separators], { budget }) =>
    split(text, typeof separators === "string" ? [separators] : separators, budget),
  ),
};
