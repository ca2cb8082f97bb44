import { badArgument } from "../errors.ts";
import { checkedInteger } from "../values/numbers.ts";
import { define, NUMBER, STRING } from "./define.ts";

const float = (run: (value: number) => number) => define([NUMBER], "float", ([value]) => run(Number(value)));

const awayFromZero = (value: number) => (value < 0 ? Math.floor(value) : Math.ceil(value));
const nearest = (tie: (value: number) => number) => (value: number) =>
  Math.abs(value % 1) === 0.5 ? tie(value) : Math.round(value);

const ROUNDINGS = new Map<string, (value: number) => number>([
  ["UP", awayFromZero],
  ["DOWN", Math.trunc],
  ["CEILING", Math.ceil],
  ["FLOOR", Math.floor],
  ["HALF_UP", nearest(awayFromZero)],
  ["HALF_DOWN", nearest(Math.trunc)],
  ["HALF_EVEN", nearest((value) => 2 * Math.round(value / 2))],
]);

/** Moves the point in the decimal spelling: multiplying would make 1.005 into 100.49999999999999. */
function shift(value: number, places: number): number {
  const [digits, exponent] = value.toExponential().split("e");
  return Number(`${digits}e${Number(exponent) + places}`);
}

function round(value: number, places: number, mode: string | undefined): number {
  // As in Neo4j, a tie goes up when rounding to a whole number, and otherwise away from zero.
  const rounding = mode === undefined && places === 0 ? Math.round : ROUNDINGS.get(mode ?? "HALF_UP");
  if (!rounding) throw badArgument("round() does not know that mode.", `Use ${[...ROUNDINGS.keys()].join(", ")}.`);
  if (!(places >= 0)) throw badArgument(`round() cannot keep ${places} places.`, "Give a precision of 0 or more.");
  const shifted = shift(value, places);
  return Math.abs(shifted) < 2 ** 53 ? shift(rounding(shifted), -places) : value;
}

export const MATH = {
  abs: define([NUMBER], "any", ([value]) =>
    typeof value === "number" ? Math.abs(value) : checkedInteger(value < 0n ? -value : value),
  ),
  sign: define([NUMBER], "integer", ([value]) => (value > 0 ? 1n : value < 0 ? -1n : 0n)),
  isNaN: define([NUMBER], "boolean", ([value]) => Number.isNaN(value)),
  round: define(
    [NUMBER, NUMBER, STRING],
    "float",
    ([value, places = 0, mode]) => round(Number(value), Math.trunc(Number(places)), mode),
    { min: 1 },
  ),
  ceil: float(Math.ceil),
  ceiling: float(Math.ceil),
  floor: float(Math.floor),
  sqrt: float(Math.sqrt),
  exp: float(Math.exp),
  log: float(Math.log),
  ln: float(Math.log),
  log10: float(Math.log10),
  sin: float(Math.sin),
  cos: float(Math.cos),
  tan: float(Math.tan),
  cot: float((value) => 1 / Math.tan(value)),
  asin: float(Math.asin),
  acos: float(Math.acos),
  atan: float(Math.atan),
  atan2: define([NUMBER, NUMBER], "float", ([y, x]) => Math.atan2(Number(y), Number(x))),
  haversin: float((value) => (1 - Math.cos(value)) / 2),
  degrees: float((value) => (value * 180) / Math.PI),
  radians: float((value) => (value / 180) * Math.PI),
  pi: define([], "float", () => Math.PI),
  e: define([], "float", () => Math.E),
  rand: define([], "float", () => Math.random(), { random: true }),
};
