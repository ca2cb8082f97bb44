import { ChronoField, IsoFields, LocalDate, LocalTime, type TemporalField } from "@js-joda/core";
import { badArgument, type QueryError } from "../errors.ts";

export type CalendarFields = Partial<Record<string, number>>;

/** The four ways to name a day within its year. */
const CALENDARS: Record<string, TemporalField>[] = [
  { month: ChronoField.MONTH_OF_YEAR, day: ChronoField.DAY_OF_MONTH },
  { week: IsoFields.WEEK_OF_WEEK_BASED_YEAR, dayOfWeek: ChronoField.DAY_OF_WEEK },
  { quarter: IsoFields.QUARTER_OF_YEAR, dayOfQuarter: IsoFields.DAY_OF_QUARTER },
  { ordinalDay: ChronoField.DAY_OF_YEAR },
];
export const DATE_FIELDS = ["year", ...CALENDARS.flatMap((calendar) => Object.keys(calendar))];
const FRACTIONS = { millisecond: 1e6, microsecond: 1e3, nanosecond: 1 };
export const TIME_FIELDS = ["hour", "minute", "second", ...Object.keys(FRACTIONS)];

const refusal = (message: string): QueryError =>
  badArgument(message, "Write it like {year: 2024, month: 3, day: 10, hour: 14, minute: 30}.");

/** With nothing to build on, a field needs the larger ones. */
function requireLarger(fields: CalendarFields, names: string[]): void {
  const gap = names.findIndex((name) => fields[name] === undefined);
  const given = names.slice(gap).find((name) => fields[name] !== undefined);
  if (gap >= 0 && given) throw refusal(`${given} is given without ${names[gap]}.`);
}

export const weekOne = (year: number): LocalDate => LocalDate.of(year, 1, 4).with(ChronoField.DAY_OF_WEEK, 1);

/** The date that the fields name, taking those left out from `base`. */
export function dateOf(fields: CalendarFields, base?: LocalDate): LocalDate {
  const [calendar = {}, second] = CALENDARS.filter((names) => Object.keys(names).some((name) => name in fields));
  if (second) throw refusal(`${Object.keys(calendar)[0]} and ${Object.keys(second)[0]} cannot be used together.`);
  if (!base) requireLarger(fields, ["year", ...Object.keys(calendar)]);

  const byWeek = "week" in calendar;
  const year = fields.year ?? base?.get(byWeek ? IsoFields.WEEK_BASED_YEAR : ChronoField.YEAR);
  if (year === undefined) throw refusal("A date needs a year.");
  let date = byWeek ? weekOne(year) : (base?.withYear(year) ?? LocalDate.of(year, 1, 1));
  for (const [name, field] of Object.entries(calendar)) {
    const value = fields[name] ?? (byWeek ? base?.get(field) : undefined);
    if (value === undefined) continue;
    date = date.with(field, value);
    // The library lets week 53 of a short year, or day 92 of a short quarter, run over into the next.
    if (date.get(field) !== value) throw refusal(`${name} ${value} is out of range in ${year}.`);
  }
  return date;
}

/** The time that the fields name, taking those left out from `base`. */
export function timeOf(fields: CalendarFields, base?: LocalTime): LocalTime {
  const fractions = Object.entries(FRACTIONS).filter(([name]) => name in fields);
  if (!base) requireLarger(fields, ["hour", "minute", "second", ...fractions.map(([name]) => name)]);
  const from = base ?? LocalTime.MIDNIGHT;
  let nano = fractions.length > 0 ? 0 : from.nano();
  let room = 1e9;
  for (const [name, size] of fractions) {
    const amount = (fields[name] ?? 0) * size;
    if (amount < 0 || amount >= room) throw refusal(`${name} must be from 0 to ${room / size - 1}.`);
    nano += amount;
    room = size;
  }
  return LocalTime.of(fields.hour ?? from.hour(), fields.minute ?? from.minute(), fields.second ?? from.second(), nano);
}
