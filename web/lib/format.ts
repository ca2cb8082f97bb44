import { dayOf } from "./days.ts";

export const number = (value: number): string => value.toLocaleString("en");

export function count(value: number, noun: string): string {
  return `${number(value)} ${value === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
}

/** "1 source and 2 facts" for amounts by noun. Empty if they come to nothing. */
export function counts(amounts: Record<string, number | undefined>): string {
  const some = Object.entries(amounts).flatMap(([noun, amount]) => (amount ? count(amount, noun) : []));
  return new Intl.ListFormat("en-GB").format(some);
}

/** A model call can cost a small part of a cent. */
export function dollars(amount: number): string {
  const digits = amount > 0 && amount < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return amount.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export function ago(iso: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(iso)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  if (minutes < 24 * 60) return relative.format(-Math.floor(minutes / 60), "hour");
  if (minutes < 14 * 24 * 60) return relative.format(-Math.floor(minutes / (24 * 60)), "day");
  return new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** A date in the world, no more exact than it was given: a year, a month or a day. */
export function worldDate(given: string): string {
  const date = new Date(dayOf(given));
  if (given.length <= 4 || Number.isNaN(date.getTime())) return given;
  const day = given.length > 7 ? "numeric" : undefined;
  return date.toLocaleDateString(undefined, { year: "numeric", month: "short", day, timeZone: "UTC" });
}

export function span({ validFrom, validUntil }: { validFrom?: string; validUntil?: string }): string | undefined {
  if (validFrom && validUntil) return `${worldDate(validFrom)} – ${worldDate(validUntil)}`;
  return validFrom
    ? `${Date.parse(validFrom) > Date.now() ? "from" : "since"} ${worldDate(validFrom)}`
    : validUntil && `until ${worldDate(validUntil)}`;
}

export const words = (identifier: string): string => identifier.replaceAll("_", " ");

/** The server writes a link as `Mira -works_at-> Acme`. */
export const prose = (text: string): string =>
  text.replace(/ -(\S+)-> /g, (_, relation: string) => ` ${words(relation)} `);

/** A tag as a person reads it. A task's due date is kept in one. */
export const tagLabel = (tag: string): string => tag.replace(/^due:(\d{4}\S*)$/, (_, day) => `due ${worldDate(day)}`);

export const capital = (text: string): string => text.replace(/^./, (letter) => letter.toUpperCase());

export const HUES = 8;
const USUAL_TYPES = ["person", "project", "company", "place", "service", "event", "concept", "team"];

/** Which of the palette's colours stands for a type or a writer. */
export function hueOf(name: string): number {
  const usual = USUAL_TYPES.indexOf(name);
  return usual >= 0 ? usual : [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0) % HUES;
}

/** A count that the server stops at a ceiling. */
interface Amount {
  count: number;
  capped: boolean;
}

export const atLeast = (amount: Amount): string => `${number(amount.count)}${amount.capped ? "+" : ""}`;

export function amount(of: Amount, noun: string): string {
  return count(of.count, noun).replace(" ", of.capped ? "+ " : " ");
}
