import { badArgument } from "../errors.ts";
import type { Budget } from "../run/context.ts";
import { lengthOf } from "../values/text.ts";
import { describe } from "../values/types.ts";
import type { Value } from "../values/value.ts";
import { define, LIST } from "./define.ts";

function bound(value: Value): bigint {
  if (typeof value === "bigint") return value;
  throw badArgument(`range() needs integers, but got ${describe(value)}.`, "Convert it with toInteger().");
}

function range(start: bigint, end: bigint, step: bigint, budget: Budget): Value[] {
  if (step === 0n) throw badArgument("The step of range() is 0.", "Give a positive or a negative step.");
  if (step > 0n ? end < start : end > start) return [];
  const length = (end - start) / step + 1n;
  budget.allocate("list", length);
  const items = new Array<Value>(Number(length));
  for (let i = 0, item = start; i < items.length; i++, item += step) items[i] = item;
  return items;
}

function reverseText(text: string, budget: Budget): string {
  budget.allocate("list", text.length);
  return [...text].reverse().join("");
}

export const LISTS = {
  size: define([["list", "string"]], "integer", ([value]) =>
    BigInt(typeof value === "string" ? lengthOf(value) : value.length),
  ),
  isEmpty: define([["list", "map", "string"]], "boolean", ([value]) =>
    value instanceof Map ? value.size === 0 : value.length === 0,
  ),
  head: define([LIST], "any", ([list]) => list[0] ?? null),
  last: define([LIST], "any", ([list]) => list.at(-1) ?? null),
  tail: define([LIST], "list", ([list]) => list.slice(1)),
  reverse: define([["list", "string"]], "any", ([value], { budget }) =>
    typeof value === "string" ? reverseText(value, budget) : value.toReversed(),
  ),
  range: define(
    ["any", "any", "any"],
    "list",
    ([start, end, step = 1n], { budget }) => range(bound(start), bound(end), bound(step), budget),
    { min: 2 },
  ),
};
