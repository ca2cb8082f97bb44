// ISO 8601 as Cypher takes it: basic or extended, by month, week, quarter or day of the year, and cut short anywhere.

import { LocalDate, LocalTime, ZoneOffset } from "@js-joda/core";
import { quoted } from "../../../base/text.ts";
import { offsetAt } from "../../../base/zones.ts";
import { badArgument, type QueryError } from "../errors.ts";
import { type CalendarFields, dateOf, timeOf } from "./calendar.ts";
import { Duration, type DurationUnit } from "./duration.ts";
import { Instant, type InstantKind, type InstantParts, SHAPES, type Zone } from "./instant.ts";

const DATE = String.raw`(?<year>\d{4}|[+-]\d{1,9}(?=-|$))(?:-?(?<month>\d\d)(?:-?(?<day>\d\d))?|-?W(?<week>\d\d)(?:-?(?<dayOfWeek>\d))?|-?Q(?<quarter>\d)(?:-?(?<dayOfQuarter>\d\d))?|-?(?<ordinalDay>\d{3}))?`;
const TIME = String.raw`(?<hour>\d\d)(?::?(?<minute>\d\d)(?::?(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?`;
const OFFSET = String.raw`Z|[+-]\d\d(?::?\d\d){0,2}`;
const ZONE = String.raw` ?(?<offset>${OFFSET})?(?:\[(?<name>[^\]]+)\])?`;
const DATED = new RegExp(`^${DATE}(?:[T ]${TIME}${ZONE})?$`, "i");
const UNDATED = new RegExp(`^T?${TIME}${ZONE}$`, "i");
/** As Cairn writes times. A scan reads one for each row, and this form is several times quicker to take apart. */
const STORED = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const ONLY_OFFSET = new RegExp(`^(?:${OFFSET})$`, "i");

const amounts = (...units: DurationUnit[]): string =>
  units.map((unit) => String.raw`(?:(?<${unit}>[+-]?\d{1,20}(?:[.,]\d+)?)${unit[0]})?`).join("");
const BY_UNITS = new RegExp(
  `^[+-]?P(?!$)${amounts("years", "months", "weeks", "days")}(?:T(?!$)${amounts("hours", "minutes", "seconds")})?$`,
  "i",
);
const LIKE_A_DATE =
  /^[+-]?P(?<years>\d{4})-?(?<months>\d\d)-?(?<days>\d\d)(?:T(?<hours>\d\d):?(?<minutes>\d\d):?(?<seconds>\d\d(?:[.,]\d+)?))?$/i;

const EXAMPLES = {
  date: "2024-03-10",
  datetime: "2024-03-10T14:30:00Z",
  localdatetime: "2024-03-10T14:30:00",
  time: "14:30:00+01:00",
  localtime: "14:30:00",
  duration: "P7D' or 'PT1H30M",
};

function unreadable(kind: keyof typeof EXAMPLES, text: string): QueryError {
  return badArgument(`${quoted(text)} is not a ${kind}.`, `Write it like '${EXAMPLES[kind]}'.`);
}

const offsetSeconds = (text: string): number => ZoneOffset.of(text.toUpperCase()).totalSeconds();

export function parseZone(text: string): Zone {
  if (ONLY_OFFSET.test(text)) return offsetSeconds(text);
  try {
    offsetAt(0, text);
    return text;
  } catch {
    const hint = "Give an offset such as '+01:00', or an IANA name such as 'Europe/Oslo'.";
    throw badArgument(`${quoted(text)} is not a time zone.`, hint);
  }
}

/** The parts that the text gives, if it has the form. A whole timestamp serves for any kind. */
export function readParts(kind: InstantKind, text: string): InstantParts | undefined {
  if (STORED.test(text)) {
    const at = (start: number, length = 2): number => Number(text.slice(start, start + length));
    const time = LocalTime.of(at(11), at(14), at(17), at(20, 3) * 1e6);
    return { date: LocalDate.of(at(0, 4), at(5), at(8)), time, zone: 0 };
  }
  const groups = ((SHAPES[kind].date ? null : UNDATED.exec(text)) ?? DATED.exec(text))?.groups;
  if (!groups || !(SHAPES[kind].date || groups.hour)) return undefined;
  const { fraction, offset: offsetText, name, ...digits } = groups;
  const fields: CalendarFields = {};
  for (const [field, value] of Object.entries(digits)) if (value) fields[field] = Number(value);
  if (fraction) fields.nanosecond = Number(fraction.slice(0, 9).padEnd(9, "0"));
  const offset = offsetText ? offsetSeconds(offsetText) : undefined;
  return {
    date: digits.year ? dateOf(fields) : undefined,
    time: digits.hour ? timeOf(fields) : undefined,
    zone: name ? parseZone(name) : offset,
    offset,
  };
}

/** `today` settles the offset of a time in a named zone. */
export function parseInstant(kind: InstantKind, text: string, today?: LocalDate): Instant {
  const parts = readParts(kind, text.trim());
  if (!parts) throw unreadable(kind, text);
  const instant = Instant.of(kind, { ...parts, date: parts.date ?? today });
  if (instant.offset === undefined || instant.offset === (parts.offset ?? instant.offset)) return instant;
  throw badArgument(`The offset in ${quoted(text)} is not its zone's.`, "Leave out one of them.");
}

export function parseDuration(text: string): Duration {
  const groups = (BY_UNITS.exec(text) ?? LIKE_A_DATE.exec(text))?.groups;
  if (!groups) throw unreadable("duration", text);
  const parts = Object.entries(groups).flatMap(([unit, amount]): [DurationUnit, bigint | number][] => {
    if (!amount) return [];
    // Apart, since a float would lose the nanoseconds of a large amount.
    const [whole = "", fraction = "0"] = amount.split(/[.,]/);
    const pieces = [BigInt(whole), Number(`${whole.startsWith("-") ? "-" : ""}0.${fraction}`)];
    return pieces.map((piece) => [unit as DurationUnit, piece]);
  });
  return Duration.of(parts).times(text.startsWith("-") ? -1n : 1n);
}
