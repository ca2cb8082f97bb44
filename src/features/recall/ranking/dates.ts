// The times that a query names. All are on the user's clock: see `onClock`.
import { iso, onClock } from "../../../base/time.ts";
import { DAY } from "../../../base/zones.ts";
import { labelTerm } from "../indexes/labels.ts";
import { STOP_WORDS } from "../words/stop-words.ts";
import { wordsOf } from "../words/terms.ts";
import { ANYTHING, countOf, FOREIGN_DATE, isAll, MONTHS, relativeWordsFor, type Unit, unitOf } from "./date-words.ts";

const ENGLISH_MONTHS =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
const DAYS = "(?:mon|tues|wednes|thurs|fri|satur|sun)day|yesterday|today|tonight|tomorrow";
const SPANS = "ago|(?:last|this|next|past) (?:night|week(?:end)?|month|year)";

/** Most queries have none of these, and are spared the loading of the date parser. */
const NEEDS_PARSER = new RegExp(`\\b(?:${ENGLISH_MONTHS}|${DAYS}|${SPANS})\\b|\\d[-/]\\d\\d?[-/]\\d`, "i");
/** Whether a text says when something happens. */
export const TIME_WORDS = new RegExp(`\\b(?:${ENGLISH_MONTHS}|${DAYS}|${SPANS}|(?:19|20)\\d\\d)\\b`, "i");

/** From its first instant, up to the first that is not in it. Either may be infinite. */
export interface Stretch {
  from: number;
  until: number;
}

/** A time that a query names. */
export interface NamedPeriod extends Stretch {
  text: string;
  /** No year was given, so it is that time of any year. */
  yearly: boolean;
  /** The query asks for whatever there is of this time, and has no other subject. */
  alone?: boolean;
  /** It is counted from now, as "next week" is. */
  relative?: boolean;
  /** The index terms of documents dated in it. */
  terms: string[];
}

/** The start of the unit that holds a time, or of one so many later. Weeks begin on Monday. */
export function startOfUnit(unit: Unit, ms: number, later = 0): number {
  const date = new Date(ms);
  if (unit === "year") return Date.UTC(date.getUTCFullYear() + later, 0);
  if (unit === "month") return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later);
  const [length, origin] = { hour: [DAY / 24, 0], day: [DAY, 0], week: [7 * DAY, 4 * DAY] }[unit] as [number, number];
  return (Math.floor((ms - origin) / length) + later) * length + origin;
}

const wholeUnit = (unit: Unit, ms: number, later = 0): Stretch => ({
  from: startOfUnit(unit, ms, later),
  until: startOfUnit(unit, ms, later + 1),
});

/** The fewest years, months and days that cover a stretch. */
function termsOf({ from, until }: Stretch, yearly: boolean): string[] {
  const terms: string[] = [];
  for (let at = startOfUnit("day", from); at < until; ) {
    const fits = (unit: Unit): boolean => startOfUnit(unit, at) === at && startOfUnit(unit, at, 1) <= until;
    const [unit, length] = !yearly && fits("year") ? ["year", 4] : fits("month") ? ["month", 7] : ["day", 10];
    terms.push(labelTerm("date", iso(at).slice(yearly ? 4 : 0, length)));
    at = startOfUnit(unit as Unit, at, 1);
  }
  return terms;
}

function period(text: string, stretch: Stretch, yearly = false): NamedPeriod {
  // The index has UTC days, and a day here reaches into the one before or after.
  const ahead = onClock(stretch.from) - stretch.from;
  const indexed = { from: stretch.from - Math.max(0, ahead), until: stretch.until - Math.min(0, ahead) };
  return { text, ...stretch, yearly, terms: termsOf(indexed, yearly) };
}

/** What is ahead begins this long after now, so that what was told a moment ago is not of it. */
const MOMENT = 60e3;

/** Whole days from today, back or on. Hours are counted from now. */
function rolling(unit: Unit, steps: number, now: number): Stretch {
  const far = now + startOfUnit(unit, now, steps) - startOfUnit(unit, now);
  const edge = unit === "hour" ? { from: far, until: far } : wholeUnit("day", far);
  return steps < 0
    ? { from: edge.from, until: startOfUnit("hour", now, 1) }
    : { from: now + MOMENT, until: edge.until };
}

const hasNoSubject = (rest: string): boolean =>
  wordsOf(rest.replace(new RegExp(ANYTHING, "gi"), " ")).every((word) => STOP_WORDS.has(word));

export async function periodsIn(query: string, now: number): Promise<NamedPeriod[]> {
  const found: NamedPeriod[] = [];
  let rest = query;
  for (const { pattern, kind, steps, unit: usual, vague } of relativeWordsFor(query)) {
    const match = pattern.exec(rest);
    if (!match) continue;
    const without = rest.replace(pattern, " ");
    if (vague && !hasNoSubject(without)) continue;
    const unit = unitOf(match.groups?.unit ?? "") ?? usual;
    const count = steps * countOf(match.groups?.count);
    const stretch = kind === "rolling" ? rolling(unit, count, now) : wholeUnit(unit, now, count);
    found.push({ ...period(match[0], stretch), relative: true });
    rest = without;
  }
  const relative = found.length > 0;
  const foreign = FOREIGN_DATE.exec(rest);
  const dates = [
    ...(foreign ? (await parseDates(inEnglish(foreign), now)).map((one) => ({ ...one, text: foreign[0] })) : []),
    ...(await parseDates(rest.replace(FOREIGN_DATE, " "), now)),
  ];
  for (const { text } of dates) rest = rest.replace(text, " ");
  const years = [...rest.matchAll(/\b((?:19|20)\d\d)\b[年년]?/g)];
  for (const [text] of years) rest = rest.replace(text, " ");
  found.push(...dates, ...years.map(([text, year]) => period(text, wholeUnit("year", Date.UTC(Number(year), 0)))));

  const [only] = found;
  if (!only || found.length > 1) return found.slice(0, 4);
  if (/(?:^| )(?:since|seit|desde|depuis|sinds) /i.test(rest) && !only.yearly && only.from < now && hasNoSubject(rest))
    return [{ ...period(only.text, { from: only.from, until: startOfUnit("day", now, 1) }), alone: true }];
  // "2023" may be a name or a number, and "on Friday" is as a rule among a fact's words.
  const exact = relative || (/\d{4}/.test(only.text) && /\p{L}/u.test(rest));
  return [{ ...only, alone: exact && !/\b(?:before|after|until)\b/i.test(rest) && hasNoSubject(rest) }];
}

function inEnglish({ groups = {} }: RegExpExecArray): string {
  const { month = "", m, day = groups.d, year = groups.y } = groups;
  const [name] = (m ? MONTHS[Number(m) - 1] : MONTHS.find(([, names]) => isAll(names, month))) ?? [];
  return name ? ["in", day, name, year].filter(Boolean).join(" ") : "";
}

async function parseDates(text: string, now: number): Promise<NamedPeriod[]> {
  if (!NEEDS_PARSER.test(text)) return [];
  const { casual } = await import("chrono-node/en");
  return casual.parse(text, { instant: new Date(now), timezone: 0 }).flatMap(({ text: said, start, end }) => {
    if (!TIME_WORDS.test(said)) return [];
    const at = Date.UTC(start.get("year") ?? 0, (start.get("month") ?? 1) - 1, start.get("day") ?? 1);
    const yearly = !start.isCertain("year");
    if (/\bweek\b/i.test(said)) return period(said, wholeUnit("week", at));
    if (!start.isCertain("day") && !start.isCertain("weekday"))
      return period(said, wholeUnit(start.isCertain("month") ? "month" : "year", at), yearly);
    const more = end ? Math.round((end.date().getTime() - start.date().getTime()) / DAY) : 0;
    const days = Math.min(31, Math.max(1, more + 1));
    return period(said, { from: at, until: at + days * DAY }, yearly && start.isCertain("day"));
  });
}

export const isWithin = ({ from, until }: Stretch, ms: number): boolean => from <= ms && ms < until;

/** From 1 inside the period, falling away outside it: more slowly after it, since people tell of things once they are past. */
export function nearness({ from, until, yearly }: NamedPeriod, ms: number): number {
  const at = yearly ? new Date(ms).setUTCFullYear(new Date(from).getUTCFullYear()) : ms;
  if (at < from) return Math.exp((at - from) / (2 * DAY));
  return at < until ? 1 : Math.exp((until - 1 - at) / (7 * DAY));
}
