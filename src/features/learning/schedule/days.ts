import { invalid } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import { hasOffset, parseTime } from "../../../base/time.ts";
import { DAY, instantOf, isZone, offsetAt } from "../../../base/zones.ts";

export { DAY };

/** The calendar day of an instant, counted from 1970-01-01. */
export function dayOf(ms: number, timeZone: string): number {
  return Math.floor((ms + offsetAt(ms, timeZone)) / DAY);
}

export function startOfDay(day: number, timeZone: string): number {
  return instantOf(day * DAY, timeZone);
}

/** As `2026-03-10`. */
export function localDate(ms: number, timeZone: string): string {
  return new Date(dayOf(ms, timeZone) * DAY).toISOString().replace(/T.*/, "");
}

/** Reads an `at` argument. With no offset it is on the student's clock, so that a date alone means that day. */
export function studyTime(text: string | undefined, timeZone: string, now: number, field = "at"): number {
  if (text === undefined) return now;
  const { ms } = parseTime(text, field);
  return hasOffset(text) ? ms : instantOf(ms, timeZone);
}

export function checkTimeZone(timeZone: string): void {
  if (!isZone(timeZone)) {
    throw invalid(
      `Nothing was changed: ${quoted(timeZone)} is not a time zone.`,
      "Give an IANA name, such as Europe/Oslo or America/New_York.",
    );
  }
}
