import { QueryError } from "../errors.ts";
import { sign } from "../values/numbers.ts";
import { describe, isNumber } from "../values/types.ts";
import { Temporal, type Value } from "../values/value.ts";
import { Duration } from "./duration.ts";
import { Instant, onCalendar } from "./instant.ts";
import { readParts } from "./text.ts";

/** A total order within one kind, which is 0 only for equal values. Instants at one moment go from west to east. */
export function orderTemporals(a: Temporal, b: Temporal): number {
  if (a instanceof Duration && b instanceof Duration) {
    return sign(a.length, b.length) || sign(a.months, b.months) || sign(a.days, b.days);
  }
  const [x, y] = [a as Instant, b as Instant];
  return sign(x.epoch, y.epoch) || sign(x.offset, y.offset) || sign(String(x.zone), String(y.zone));
}

/** The datetime that a string spells, or else null. */
function spelt(value: Value): Instant | null {
  if (typeof value !== "string") return null;
  try {
    return onCalendar(() => {
      const parts = readParts("datetime", value);
      return parts ? Instant.of("datetime", parts) : null;
    });
  } catch (error) {
    if (error instanceof QueryError) return null;
    throw error;
  }
}

/**
 * The sign of `a - b`, or null if they cannot be compared. openCypher compares only instants of one kind, which would
 * leave `f.learnedAt > datetime()` silently empty. So an ISO string is a datetime, two instants with dates are
 * compared in the parts that both have, and durations by their length.
 */
export function compareTemporals(a: Value, b: Value): number | null {
  if (a instanceof Duration && b instanceof Duration) return sign(a.length, b.length);
  const [x, y] = [a, b].map((value) => (value instanceof Instant ? value : spelt(value)));
  if (!x || !y) return null;
  if (x.kind === y.kind) return sign(x.epoch, y.epoch);
  if (!x.date || !y.date) return null;
  const kind = x.time && y.time ? "localdatetime" : "date";
  return sign(Instant.of(kind, x).epoch, Instant.of(kind, y).epoch);
}

/** Some comparisons can only be slips, such as `f.learnedAt > timestamp() - 1000`, and null would hide them. */
export function refuseMistakenTimes(a: Value, b: Value): void {
  const sinceEpoch = typeof a === "string" && typeof b === "bigint" && b >= 1e11 && /^\d{4}-\d\d-\d\dT/.test(a);
  const withSpan = b instanceof Duration && (a instanceof Instant || spelt(a) !== null);
  if (!(sinceEpoch || withSpan || (a instanceof Temporal && isNumber(b)))) return;
  throw new QueryError(
    "TypeError",
    `A comparison of ${typeof a === "string" ? "a time" : describe(a)} with ${describe(b)} can never hold.`,
    "Compare like with like: f.learnedAt > datetime() - duration('P7D'), datetime(f.learnedAt).epochMillis > timestamp() - 1000, or duration.inDays(a, b).days > 7.",
  );
}

/** Undefined if the operator does not apply to these values. */
export function temporalArithmetic(operator: string, a: Value, b: Value): Value | undefined {
  if (operator === "*" && a instanceof Duration && isNumber(b)) return a.times(b);
  if (operator === "*" && b instanceof Duration && isNumber(a)) return b.times(a);
  if (operator === "/" && a instanceof Duration && isNumber(b)) return a.times(1n, b);
  if (operator !== "+" && operator !== "-") return undefined;

  if (b instanceof Duration) {
    const start = a instanceof Instant || a instanceof Duration ? a : spelt(a);
    return start ? onCalendar(() => start.plus(operator === "+" ? b : b.times(-1n))) : undefined;
  }
  if (operator === "+") return a instanceof Duration ? temporalArithmetic("+", b, a) : undefined;
  if (a instanceof Instant || b instanceof Instant) {
    const hint = "Subtract a duration, such as duration('P7D'), or use duration.between(earlier, later).";
    throw new QueryError("TypeError", "Only a duration can be subtracted from a date or time.", hint);
  }
  return undefined;
}
