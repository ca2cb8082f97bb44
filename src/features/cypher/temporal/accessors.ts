import { ChronoField, IsoFields, type TemporalField } from "@js-joda/core";
import { quoted } from "../../../base/text.ts";
import { badArgument } from "../errors.ts";
import type { Temporal, Value } from "../values/value.ts";
import { Duration, SECOND, splitSeconds } from "./duration.ts";
import { type Instant, offsetText } from "./instant.ts";

type Components = Record<string, () => Value>;

const OF_DATE: Record<string, TemporalField> = {
  year: ChronoField.YEAR,
  quarter: IsoFields.QUARTER_OF_YEAR,
  month: ChronoField.MONTH_OF_YEAR,
  week: IsoFields.WEEK_OF_WEEK_BASED_YEAR,
  weekYear: IsoFields.WEEK_BASED_YEAR,
  day: ChronoField.DAY_OF_MONTH,
  ordinalDay: ChronoField.DAY_OF_YEAR,
  weekDay: ChronoField.DAY_OF_WEEK,
  dayOfWeek: ChronoField.DAY_OF_WEEK,
  quarterDay: IsoFields.DAY_OF_QUARTER,
  dayOfQuarter: IsoFields.DAY_OF_QUARTER,
};
const OF_TIME: Record<string, TemporalField> = {
  hour: ChronoField.HOUR_OF_DAY,
  minute: ChronoField.MINUTE_OF_HOUR,
  second: ChronoField.SECOND_OF_MINUTE,
  millisecond: ChronoField.MILLI_OF_SECOND,
  microsecond: ChronoField.MICRO_OF_SECOND,
  nanosecond: ChronoField.NANO_OF_SECOND,
};

function ofInstant({ date, time, zone, offset, epoch }: Instant): Components {
  const components: Components = {};
  if (date) for (const [name, field] of Object.entries(OF_DATE)) components[name] = () => BigInt(date.get(field));
  if (time) for (const [name, field] of Object.entries(OF_TIME)) components[name] = () => BigInt(time.get(field));
  if (offset === undefined) return components;
  components.timezone = () => (typeof zone === "string" ? zone : offsetText(offset));
  components.offset = () => offsetText(offset);
  components.offsetMinutes = () => BigInt(offset) / 60n;
  components.offsetSeconds = () => BigInt(offset);
  if (!date) return components;
  const [seconds, nanos] = splitSeconds(epoch);
  components.epochSeconds = () => seconds;
  components.epochMillis = () => seconds * 1000n + nanos / 1_000_000n;
  return components;
}

function ofDuration({ months, days, nanos: total }: Duration): Components {
  const [seconds, nanos] = splitSeconds(total);
  return {
    years: () => months / 12n,
    quarters: () => months / 3n,
    months: () => months,
    weeks: () => days / 7n,
    days: () => days,
    hours: () => seconds / 3600n,
    minutes: () => seconds / 60n,
    seconds: () => seconds,
    milliseconds: () => seconds * 1000n + nanos / 1_000_000n,
    microseconds: () => seconds * 1_000_000n + nanos / 1000n,
    nanoseconds: () => seconds * SECOND + nanos,
    quartersOfYear: () => (months % 12n) / 3n,
    monthsOfQuarter: () => months % 3n,
    monthsOfYear: () => months % 12n,
    daysOfWeek: () => days % 7n,
    minutesOfHour: () => (seconds / 60n) % 60n,
    secondsOfMinute: () => seconds % 60n,
    millisecondsOfSecond: () => nanos / 1_000_000n,
    microsecondsOfSecond: () => nanos / 1000n,
    nanosecondsOfSecond: () => nanos,
  };
}

/** As `d.year`. */
export function componentOf(value: Temporal, key: string): Value {
  const components = value instanceof Duration ? ofDuration(value) : ofInstant(value as Instant);
  const names = Object.keys(components);
  const name = names.find((known) => known.toLowerCase() === key.toLowerCase());
  if (name) return components[name]?.() ?? null;
  throw badArgument(`A ${value.kind} has no ${quoted(key)}.`, `It has ${names.join(", ")}.`);
}
