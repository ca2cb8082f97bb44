import { labelTerm } from "../indexes/labels.ts";

const DAY = 86400e3;
const MONTHS =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
const DAYS = "(?:mon|tues|wednes|thurs|fri|satur|sun)day|yesterday|today|tonight|tomorrow";
const SPANS = "ago|(?:last|this|next|past) (?:night|week(?:end)?|month|year)";

/** Most queries have none of these, and are spared the loading of the date parser. */
const NEEDS_PARSER = new RegExp(`\\b(?:${MONTHS}|${DAYS}|${SPANS})\\b|\\d[-/]\\d\\d?[-/]\\d`, "i");
/** Whether a text says when something happens. */
export const TIME_WORDS = new RegExp(`\\b(?:${MONTHS}|${DAYS}|${SPANS}|(?:19|20)\\d\\d)\\b`, "i");

/** A time that a query names, in UTC. */
export interface NamedPeriod {
  text: string;
  from: number;
  until: number;
  /** No year was given, so it is that time of any year. */
  yearly: boolean;
  /** The index terms of documents dated in it. */
  terms: string[];
}

function period(
  text: string,
  unit: "day" | "month" | "year",
  [year, month, day]: number[],
  yearly: boolean,
  days = 1,
): NamedPeriod {
  const from = Date.UTC(year ?? 0, unit === "year" ? 0 : (month ?? 0), unit === "day" ? day : 1);
  const until = {
    day: from + days * DAY,
    month: Date.UTC(year ?? 0, (month ?? 0) + 1),
    year: Date.UTC((year ?? 0) + 1, 0),
  }[unit];
  const label = (ms: number): string =>
    labelTerm("date", new Date(ms).toISOString().slice(yearly ? 4 : 0, { day: 10, month: 7, year: 4 }[unit]));
  return { text, from, until, yearly, terms: Array.from({ length: days }, (_, index) => label(from + index * DAY)) };
}

export async function periodsIn(query: string, now: number): Promise<NamedPeriod[]> {
  const text = query.slice(0, 1000);
  const parser = NEEDS_PARSER.test(text) ? (await import("chrono-node/en")).casual : undefined;
  const found = (parser?.parse(text, { instant: new Date(now), timezone: 0 }) ?? []).flatMap(
    ({ text: said, start, end }): NamedPeriod[] => {
      const date = [start.get("year") ?? 0, (start.get("month") ?? 1) - 1, start.get("day") ?? 1];
      const yearly = !start.isCertain("year");
      if (!TIME_WORDS.test(said)) return [];
      if (/\bweek\b/i.test(said))
        return [period(said, "day", [date[0] ?? 0, date[1] ?? 0, (date[2] ?? 0) - 3], false, 7)];
      if (start.isCertain("day") || start.isCertain("weekday")) {
        const days = end
          ? Math.min(31, Math.max(1, Math.round((end.date().getTime() - start.date().getTime()) / DAY) + 1))
          : 1;
        return [period(said, "day", date, yearly && start.isCertain("day"), days)];
      }
      return [period(said, start.isCertain("month") ? "month" : "year", date, yearly)];
    },
  );
  const years = (text.match(/\b(?:19|20)\d\d\b/g) ?? []).filter(
    (year) => !found.some(({ text: said }) => said.includes(year)),
  );
  return [...found, ...years.map((year) => period(year, "year", [Number(year)], false))].slice(0, 4);
}

/** From 1 inside the period, falling away outside it: more slowly after it, since people tell of things once they are past. */
export function nearness({ from, until, yearly }: NamedPeriod, ms: number): number {
  const at = yearly ? new Date(ms).setUTCFullYear(new Date(from).getUTCFullYear()) : ms;
  if (at < from) return Math.exp((at - from) / (2 * DAY));
  return at < until ? 1 : Math.exp((until - at) / (7 * DAY));
}
