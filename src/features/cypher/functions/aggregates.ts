import { badArgument } from "../errors.ts";
import { arithmetic } from "../expressions/arithmetic.ts";
import type { Budget } from "../run/context.ts";
import type { Expression, ExpressionOf } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";
import { keyOf, order } from "../values/compare.ts";
import { ListBuilder, sizeOf } from "../values/size.ts";
import { isNumber } from "../values/types.ts";
import type { Value } from "../values/value.ts";
import { checkArguments, NUMBER, type Signature } from "./define.ts";

/** One aggregate of one group. */
export interface Accumulator {
  /** Takes a row's arguments: none for `count(*)`. */
  add(args: Value[]): void;
  result(): Value;
}

/** Sees no nulls, and only the types of its signature. */
interface Fold {
  add(value: Value, second: Value): void;
  result(): Value;
}

interface Aggregate extends Signature {
  name: string;
  start(budget: Budget): Fold;
}

function count(): Fold {
  let rows = 0;
  return { add: () => rows++, result: () => BigInt(rows) };
}

function collect(budget: Budget): Fold {
  const list = new ListBuilder(budget);
  return {
    add(value) {
      budget.hold(value);
      list.add(value);
    },
    result: () => list.finish(),
  };
}

const total =
  (mean: boolean) =>
  (budget: Budget): Fold => {
    let sum: Value = null;
    let rows = 0;
    return {
      add(value) {
        const term = mean && isNumber(value) ? Number(value) : value;
        sum = rows++ === 0 ? term : arithmetic("+", sum, term, budget);
      },
      result: () => (mean ? arithmetic("/", sum, BigInt(rows), budget) : (sum ?? 0n)),
    };
  };

const extreme =
  (direction: 1 | -1) =>
  (budget: Budget): Fold => {
    let best: Value = null;
    let held = 0;
    return {
      add(value) {
        if (best !== null && order(value, best) * direction <= 0) return;
        best = value;
        // Each replaces the last, so it is counted again only when it has doubled.
        const size = sizeOf(value);
        if (size <= 2 * held) return;
        held = size;
        budget.hold(value);
      },
      result: () => best,
    };
  };

/** Welford's method, which keeps its precision when the values are large and close together. */
const deviation = (lostDegrees: 0 | 1) => (): Fold => {
  let [rows, mean, squares] = [0, 0, 0];
  return {
    add(value) {
      const distance = Number(value) - mean;
      mean += distance / ++rows;
      squares += distance * (Number(value) - mean);
    },
    result: () => (rows < 2 ? 0 : Math.sqrt(squares / (rows - lostDegrees))),
  };
};

const percentile =
  (pick: (sorted: Value[], share: number) => Value) =>
  (budget: Budget): Fold => {
    const values = collect(budget);
    let share = 0;
    return {
      add(value, second) {
        share = Number(second ?? Number.NaN);
        if (!(share >= 0 && share <= 1))
          throw badArgument(`A percentile must be from 0.0 to 1.0, but got ${second}.`, "For the median, give 0.5.");
        values.add(value, null);
      },
      result() {
        const sorted = (values.result() as Value[]).sort(order);
        return sorted.length === 0 ? null : pick(sorted, share);
      },
    };
  };

const nearestRank = (sorted: Value[], share: number) =>
  sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? null;

function interpolate(sorted: Value[], share: number): number {
  const at = share * (sorted.length - 1);
  const [below, above] = [Number(sorted[Math.floor(at)]), Number(sorted[Math.ceil(at)])];
  return below === above ? below : below + (above - below) * (at % 1);
}

const SUMMABLE = [...NUMBER, "duration"] as const;

const TABLE: [name: string, takes: Signature["takes"], returns: Signature["returns"], start: Aggregate["start"]][] = [
  ["count", ["any"], "integer", count],
  ["collect", ["any"], "list", collect],
  ["sum", [SUMMABLE], "any", total(false)],
  ["avg", [SUMMABLE], "any", total(true)],
  ["min", ["any"], "any", extreme(-1)],
  ["max", ["any"], "any", extreme(1)],
  ["stDev", [NUMBER], "float", deviation(1)],
  ["stDevP", [NUMBER], "float", deviation(0)],
  ["percentileDisc", [NUMBER, NUMBER], "any", percentile(nearestRank)],
  ["percentileCont", [NUMBER, NUMBER], "float", percentile(interpolate)],
];

/** By name in lower case. */
export const AGGREGATES: ReadonlyMap<string, Aggregate> = new Map(
  TABLE.map(([name, takes, returns, start]) => [
    name.toLowerCase(),
    { name, takes, min: takes.length, max: takes.length, returns, start },
  ]),
);

export const isAggregate = (expression: Expression): boolean =>
  expression.kind === "call" && AGGREGATES.has(expression.name);

/** A subquery's aggregates are its own. */
export function aggregatesIn(expression: Expression): ExpressionOf<"call">[] {
  if (expression.kind === "call" && isAggregate(expression)) return [expression];
  return expression.kind === "subquery" ? [] : children(expression).flatMap(aggregatesIn);
}

/** Skips nulls, and with `distinct` repeats too. It tells the budget of what it keeps. */
export function accumulator({ name, distinct }: { name: string; distinct: boolean }, budget: Budget): Accumulator {
  const aggregate = AGGREGATES.get(name);
  if (!aggregate) throw new Error(`${name} is not an aggregate`);
  const fold = aggregate.start(budget);
  const seen = distinct ? new Set<string>() : undefined;
  return {
    add(args) {
      const [value = true, second = null] = args;
      if (value === null) return;
      checkArguments(aggregate.name, aggregate, args);
      if (seen) {
        const key = keyOf(value);
        if (seen.has(key)) return;
        budget.hold(key);
        seen.add(key);
      }
      fold.add(value, second);
    },
    result: fold.result,
  };
}
