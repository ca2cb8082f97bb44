import { ChronoField, ChronoUnit, IsoFields, LocalDate, LocalTime } from "@js-joda/core";
import { badArgument } from "../errors.ts";
import type { Value, ValueMap } from "../values/value.ts";
import { type CalendarFields, dateOf, timeOf, weekOne } from "./calendar.ts";
import { checkKeys, fieldNames, fieldsIn, instantFrom, zoneIn } from "./construct.ts";
import { Instant, type InstantKind, SHAPES } from "./instant.ts";

const years = (span: number) => (date: LocalDate) => LocalDate.of(Math.floor(date.year() / span) * span, 1, 1);

const DATE_UNITS: Record<string, (date: LocalDate) => LocalDate> = {
  millennium: years(1000),
  century: years(100),
  decade: years(10),
  year: years(1),
  weekYear: (date) => weekOne(date.get(IsoFields.WEEK_BASED_YEAR)),
  quarter: (date) => date.with(IsoFields.DAY_OF_QUARTER, 1),
  month: (date) => date.withDayOfMonth(1),
  week: (date) => date.with(ChronoField.DAY_OF_WEEK, 1),
};
const TIME_UNITS: Record<string, ChronoUnit> = {
  day: ChronoUnit.DAYS,
  hour: ChronoUnit.HOURS,
  minute: ChronoUnit.MINUTES,
  second: ChronoUnit.SECONDS,
  millisecond: ChronoUnit.MILLIS,
  microsecond: ChronoUnit.MICROS,
};

/** The start of the unit that holds the value, with `overrides` then set. A new zone keeps the clock's reading. */
export function truncate(kind: InstantKind, unitName: string, value: Value, overrides: ValueMap = new Map()): Instant {
  const shape = SHAPES[kind];
  const units = [...(shape.date ? Object.keys(DATE_UNITS) : []), ...(shape.time ? Object.keys(TIME_UNITS) : ["day"])];
  const unit = units.find((name) => name.toLowerCase() === unitName.toLowerCase());
  if (!unit) {
    throw badArgument(`${kind}.truncate() has no such unit.`, `It takes ${units.join(", ")}.`);
  }
  checkKeys(overrides, fieldNames(kind), `${kind}.truncate()`);

  const from = instantFrom(value, "What is truncated", shape.date ? "date" : "time");
  const time = (from.time ?? LocalTime.MIDNIGHT).truncatedTo(TIME_UNITS[unit] ?? ChronoUnit.DAYS);
  // Setting the nanosecond must not clear the larger fractions that were kept.
  const kept: CalendarFields = {
    millisecond: Math.floor(time.nano() / 1e6),
    microsecond: Math.floor(time.nano() / 1e3) % 1e3,
  };
  const fields = { ...Object.fromEntries(Object.entries(kept).filter(([, amount]) => amount)), ...fieldsIn(overrides) };
  return Instant.of(kind, {
    date: from.date && dateOf(fields, DATE_UNITS[unit]?.(from.date) ?? from.date),
    time: timeOf(fields, time),
    zone: zoneIn(overrides) ?? from.zone,
    offset: from.offset,
  });
}
