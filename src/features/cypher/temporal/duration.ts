import { QueryError } from "../errors.ts";
import { fitsInteger } from "../values/numbers.ts";
import { Temporal } from "../values/value.ts";

export const SECOND = 1_000_000_000n;
const MINUTE = 60n * SECOND;
const HOUR = 60n * MINUTE;
export const DAY = 24n * HOUR;
/** A twelfth of the mean Gregorian year. */
const MONTH = 2_629_746n * SECOND;
/** Fractions are counted in trillionths, so that no float's error reaches a nanosecond. */
const SCALE = 10n ** 12n;

type DurationParts = [months: bigint, days: bigint, nanos: bigint];

export const DURATION_UNITS = {
  years: [12n, 0n, 0n],
  quarters: [3n, 0n, 0n],
  months: [1n, 0n, 0n],
  weeks: [0n, 7n, 0n],
  days: [0n, 1n, 0n],
  hours: [0n, 0n, HOUR],
  minutes: [0n, 0n, MINUTE],
  seconds: [0n, 0n, SECOND],
  milliseconds: [0n, 0n, 1_000_000n],
  microseconds: [0n, 0n, 1000n],
  nanoseconds: [0n, 0n, 1n],
} satisfies Record<string, DurationParts>;
export type DurationUnit = keyof typeof DURATION_UNITS;

/** Three amounts that never carry into each other, since months differ in days and days in hours. */
export class Duration extends Temporal {
  readonly kind = "duration";
  readonly months: bigint;
  readonly days: bigint;
  readonly nanos: bigint;

  constructor(months: bigint, days: bigint, nanos: bigint) {
    super();
    if ([months, days, nanos / SECOND].some((part) => !fitsInteger(part))) throw outOfRange();
    this.months = months;
    this.days = days;
    this.nanos = nanos;
  }

  static of(amounts: [DurationUnit, bigint | number][]): Duration {
    const total = (part: 0 | 1 | 2): bigint =>
      amounts.reduce((sum, [unit, amount]) => sum + scaled(amount) * DURATION_UNITS[unit][part], 0n);
    return quotient([total(0), total(1), total(2)], SCALE);
  }

  /** In nanoseconds, with months of mean length. */
  get length(): bigint {
    return this.months * MONTH + this.days * DAY + this.nanos;
  }

  plus(other: Duration): Duration {
    return new Duration(this.months + other.months, this.days + other.days, this.nanos + other.nanos);
  }

  times(factor: bigint | number, divisor: bigint | number = 1n): Duration {
    const [by, over] = [scaled(factor), scaled(divisor)];
    if (over === 0n) {
      throw new QueryError("ArithmeticError", "A duration was divided by zero.", "Test the divisor with CASE.");
    }
    return quotient([this.months * by, this.days * by, this.nanos * by], over);
  }

  toString(): string {
    const { months, days, nanos } = this;
    const part = (amount: bigint, letter: string): string => (amount ? `${amount}${letter}` : "");
    const digits = String(nanos % MINUTE).replace(/\d+/, (whole) => whole.padStart(10, "0"));
    const seconds = `${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0*$/, "");
    const date = part(months / 12n, "Y") + part(months % 12n, "M") + part(days, "D");
    const time = part(nanos / HOUR, "H") + part((nanos % HOUR) / MINUTE, "M") + (nanos % MINUTE ? `${seconds}S` : "");
    return date || time ? `P${date}${time && `T${time}`}` : "PT0S";
  }
}

/** What is left of a month becomes days, and what is left of a day becomes time. */
function quotient([months, days, nanos]: DurationParts, divisor: bigint): Duration {
  const rest = (months % divisor) * MONTH + days * DAY;
  return new Duration(months / divisor, rest / (DAY * divisor), ((rest % (DAY * divisor)) + nanos) / divisor);
}

function scaled(amount: bigint | number): bigint {
  if (typeof amount === "bigint") return amount * SCALE;
  if (!Number.isFinite(amount)) throw outOfRange();
  return BigInt(Math.trunc(amount)) * SCALE + BigInt(Math.round((amount % 1) * Number(SCALE)));
}

function outOfRange(): QueryError {
  const hint = "Its months, days and seconds must each fit a 64-bit integer.";
  return new QueryError("ArithmeticError", "A duration is out of range.", hint);
}

/** Splits so that the nanoseconds are never negative. */
export function splitSeconds(nanos: bigint): [seconds: bigint, nanos: bigint] {
  const rest = ((nanos % SECOND) + SECOND) % SECOND;
  return [(nanos - rest) / SECOND, rest];
}
