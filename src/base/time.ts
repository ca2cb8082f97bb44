import { AsyncLocalStorage } from "node:async_hooks";
import { invalid } from "./errors.ts";
import { quoted } from "./text.ts";
import { isZone, localZone, offsetAt } from "./zones.ts";

/** A world time, as it was given and as UTC milliseconds. */
export interface Moment {
  text: string;
  ms: number;
}

const ISO =
  /^(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|([+-])(\d\d)(?::?(\d\d))?)?)?)?)?$/i;
const AGO = /^(\d{1,5}) ?([smhdw])$/;
const UNIT_MS: Record<string, number> = { s: 1e3, m: 60e3, h: 3600e3, d: 86400e3, w: 604800e3 };

/** Reads ISO 8601. No offset means UTC; a year, month or day alone means its first instant. */
export function tryParseTime(text: string): number | undefined {
  const parts = ISO.exec(text.trim());
  if (!parts) return undefined;
  const [, year, month = "01", day = "01", hour = "00", minute = "00", second = "00", fraction = "0"] = parts;
  const [sign = "+", offsetHours = "00", offsetMinutes = "00"] = parts.slice(8);
  const date = `${year}-${month}-${day}`;
  const ms = Date.parse(`${date}T${hour}:${minute}:${second}.${fraction}${sign}${offsetHours}:${offsetMinutes}`);
  // Date.parse rolls 30 February over into March.
  return Number.isNaN(ms) || !new Date(date).toISOString().startsWith(date) ? undefined : ms;
}

export function parseTime(text: string, field: string): Moment {
  const ms = tryParseTime(text);
  if (ms !== undefined) return { text, ms };
  throw invalid(
    `${field}: ${quoted(text)} is not a valid ISO 8601 date or time.`,
    "Write it like 2024, 2024-03, 2024-03-10 or 2024-03-10T14:30:00Z.",
  );
}

export function optionalTime(text: string | undefined, field: string): Moment | undefined {
  return text === undefined ? undefined : parseTime(text, field);
}

/** For an edit, where "none" takes a time away. */
export function timeOrNone(text: string, field: string): Moment | undefined {
  return text.trim().toLowerCase() === "none" ? undefined : parseTime(text, field);
}

/** The time that a read is about. A date alone is compared with `clock`, so that it begins at the asker's midnight. */
export interface AsOf {
  ms: number;
  /** The same time as its own offset's clock shows it, counted as if that were UTC. */
  clock: number;
}

export function optionalAsOf(text: string | undefined): AsOf | undefined {
  if (text === undefined) return undefined;
  const { ms } = parseTime(text, "asOf");
  return { ms, clock: hasOffset(text) ? parseTime(text.replace(/[Z+-][\d:]*\s*$/i, ""), "asOf").ms : ms };
}

/** Whether a stored time, as it was written and in milliseconds, had come. */
export const hadCome = (text: string | null | undefined, ms: number, at: number | AsOf): boolean =>
  ms <= (typeof at === "number" ? at : text?.includes(":") ? at.ms : at.clock);

/** A time, or a span back from now such as `30m`, `2h` or `7d`. */
export function parseSince(text: string, now: number, field = "since"): number {
  const [, amount, unit = ""] = AGO.exec(text) ?? [];
  const ms = amount ? now - Number(amount) * (UNIT_MS[unit] ?? 0) : tryParseTime(text);
  if (ms !== undefined) return ms;
  throw invalid(
    `${field}: ${quoted(text)} is neither a span nor a valid ISO 8601 date or time.`,
    "Write it like 30m, 2h, 7d, 2024-03-10 or 2024-03-10T14:30:00Z.",
  );
}

export function moment(ms: number): Moment {
  return { text: iso(ms), ms };
}

export const iso = (ms: number): string => new Date(ms).toISOString();

const callersZone = new AsyncLocalStorage<string>();

/** Does work by the clock of a caller elsewhere. A zone that is not known here leaves it this process's. */
export function inZone<T>(zone: string | undefined, work: () => T): T {
  return zone && zone !== localZone() && isZone(zone) ? callersZone.run(zone, work) : work();
}

/** An instant as the caller's clock and calendar show it, counted as if that were UTC. */
export function onClock(ms: number): number {
  const [zone, ahead] = [callersZone.getStore(), -new Date(ms).getTimezoneOffset() * 60e3];
  return ms + (zone && !Number.isNaN(ahead) ? offsetAt(ms, zone) : ahead);
}

export const hasOffset = (text: string): boolean => /:\d\d.*[Z+-]/i.test(text);

/** A written time on that clock. With no offset it stands as written, so that a date alone is that day everywhere. */
export const writtenOnClock = ({ text, ms }: Moment): number => (hasOffset(text) ? onClock(ms) : ms);

/** The day here of an ISO instant, as `2026-03-10`. */
export const localDay = (instant: string): string => iso(onClock(Date.parse(instant))).slice(0, 10);
