import { casual } from "chrono-node/en";
import { tryParseTime } from "../../../base/time.ts";
import type { Word } from "./words.ts";

export interface DatePhrase {
  /** Missing when the words give no one date, or count from a date that the passage lacks. */
  iso?: string;
  future: boolean;
}

const MONTH =
  "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)";
const DAY = "\\d\\d?(?:st|nd|rd|th)?";
const YEAR = "(?:1[5-9]|20)\\d\\d";
const WEEKDAY = "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day";
const UNIT = "(?:day|week|weekend|month|quarter|year|night|morning|evening|spring|summer|autumn|fall|winter)";
const AMOUNT = "(?:\\d+|an?|one|two|three|four|five|six|seven|eight|nine|ten|a few|a couple of)";
const DATE = new RegExp(
  `^(?:${[
    "\\d{4}-\\d\\d-\\d\\d",
    `(?:the )?${DAY} (?:of )?${MONTH}(?:(?: ,)? ${YEAR})?`,
    `${MONTH} ${DAY}(?:(?: ,)? ${YEAR})?`,
    `${MONTH} (?:of )?${YEAR}`,
    `(?:last|this|next) (?:${UNIT}|${WEEKDAY}|${MONTH})`,
    `${AMOUNT} ${UNIT}s? ago`,
    `yesterday|today|${WEEKDAY}`,
  ].join("|")})(?= |$)`,
  "i",
);
/** Alone, these may as well be a name or a number. */
const AFTER_PREPOSITION = new RegExp(`^(?:${MONTH}|${YEAR})(?= |$)`);

function resolve(text: string, reference: number | undefined): string | undefined {
  if (/^\d{4}$/.test(text)) return text;
  if (/few|couple|quarter|spring|summer|autumn|fall|winter/i.test(text)) return undefined;
  const hasYear = /\d{4}/.test(text);
  if (reference === undefined && !hasYear) return undefined;
  const instant = new Date(reference ?? 0);
  const start = casual.parse(`in ${text}`.replace(/^in (?=.*\s)/, ""), { instant, timezone: 0 })[0]?.start;
  if (!start) return undefined;
  const date = new Date(Date.UTC(start.get("year") ?? 0, (start.get("month") ?? 1) - 1, start.get("day") ?? 1));
  // chrono takes the nearest "March" or "Friday", but what is told as fact lies behind.
  if (!hasYear && date > instant && !/^(?:next|this)/i.test(text)) {
    if (start.isCertain("weekday")) date.setUTCDate(date.getUTCDate() - 7);
    else date.setUTCFullYear(date.getUTCFullYear() - 1);
  }
  const daily = start.isCertain("day") || start.isCertain("weekday") || /day|week|night|morning|evening/i.test(text);
  return date.toISOString().slice(0, /year/i.test(text) ? 4 : daily && !/month/i.test(text) ? 10 : 7);
}

/** The date that starts at `words[at]`, and how many words it takes. */
export function dateAt(words: Word[], at: number, today: string | undefined): [DatePhrase, number] | undefined {
  const ahead = words
    .slice(at, at + 6)
    .map((word) => word.text)
    .join(" ");
  const governed = /^(?:in|since|from|until|to|during|by)$/.test(words[at - 1]?.lower ?? "");
  const text = (DATE.exec(ahead) ?? (governed ? AFTER_PREPOSITION.exec(ahead) : undefined))?.[0];
  if (!text) return undefined;
  const reference = today === undefined ? undefined : tryParseTime(today.slice(0, 10));
  const iso = resolve(text.replace(" ,", ","), reference);
  const future = /^next/i.test(text) || (tryParseTime(iso ?? "") ?? -Infinity) > (reference ?? Infinity);
  return [{ iso, future }, text.split(" ").length];
}
