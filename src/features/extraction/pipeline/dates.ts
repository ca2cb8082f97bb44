import { iso, type Moment, tryParseTime } from "../../../base/time.ts";

/** A year that a text does not name is believed only this near its own, unless it counts years. */
const NEAR_YEARS = 1;
const COUNTS_YEARS = /\b(?:years?|decades?|jahr\w*|jaar|ans?|anos?|anni)\b|año|année|год|лет|年|['’]\d\d\b/iu;

/**
 * An extractor's date, if it is one and the words could have given it. One that is left as it was said, such as
 * "yesterday", is counted from `reference`.
 */
export async function checkDate(
  given: string | undefined,
  words: string,
  reference: string,
): Promise<Moment | undefined> {
  const text = given?.trim();
  if (!text) return undefined;
  const now = tryParseTime(reference) ?? Date.now();
  const ms = tryParseTime(text);
  if (ms === undefined) return /^[\d\sT:Z.+-]+$/.test(text) ? undefined : resolve(text, words, reference);
  const year = text.slice(0, 4);
  const near = Math.abs(Number(year) - new Date(now).getUTCFullYear()) <= NEAR_YEARS;
  return near || words.includes(year) || COUNTS_YEARS.test(words) ? { text, ms } : undefined;
}

/**
 * The end of what stopped in the month or year in which it began: that period's last day. Taken as its first, it would
 * leave a period of no length, which hides the fact at all times. An event stays true, and any other end is a mistake.
 */
export function endWithin(from: Moment, until: Moment, type: string): Moment | undefined {
  const [, year, month = "12"] = /^(\d{4})(?:-(\d\d))?$/.exec(until.text) ?? [];
  if (!year || type.endsWith("_EVENT")) return undefined;
  const ms = new Date(0).setUTCFullYear(Number(year), Number(month), 0);
  return ms > from.ms ? { text: iso(ms).slice(0, 10), ms } : undefined;
}

async function resolve(said: string, words: string, reference: string): Promise<Moment | undefined> {
  if (!words.toLowerCase().includes(said.toLowerCase())) return undefined;
  // The writer's own calendar day, whatever their time zone.
  const instant = new Date((tryParseTime(reference.slice(0, 10)) ?? Date.now()) + 12 * 3600e3);
  const [found] = (await import("chrono-node/en")).casual.parse(said, { instant, timezone: 0 });
  if (!found) return undefined;
  const { start } = found;
  const length = start.isCertain("day") || start.isCertain("weekday") ? 10 : start.isCertain("month") ? 7 : 4;
  const text = start.date().toISOString().slice(0, length);
  const ms = tryParseTime(text);
  return ms === undefined ? undefined : { text, ms };
}
