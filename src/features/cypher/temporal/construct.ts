import { quoted } from "../../../base/text.ts";
import { badArgument, QueryError } from "../errors.ts";
import type { Value, ValueMap } from "../values/value.ts";
import { type CalendarFields, DATE_FIELDS, dateOf, TIME_FIELDS, timeOf } from "./calendar.ts";
import { DURATION_UNITS, Duration, type DurationUnit, SECOND } from "./duration.ts";
import { Instant, type InstantKind, SHAPES, type Zone } from "./instant.ts";
import { parseDuration, parseInstant, parseZone } from "./text.ts";

const wrongType = (what: string, expected: string): QueryError =>
  new QueryError("TypeError", `${what} must be ${expected}.`, "Check its type, or convert it first.");

function integer(value: Value | undefined, what: string): bigint {
  if (typeof value !== "bigint") throw wrongType(what, "an integer");
  return value;
}

export function checkKeys(map: ValueMap, known: string[], owner: string): void {
  const stray = [...map.keys()].find((key) => !known.includes(key));
  if (stray === undefined) return;
  throw badArgument(`${owner} has no field ${quoted(stray)}.`, `It takes ${known.join(", ")}.`);
}

export function fieldNames(kind: InstantKind): string[] {
  const { date, time, zone } = SHAPES[kind];
  return [...(date ? DATE_FIELDS : []), ...(time ? TIME_FIELDS : []), ...(zone ? ["timezone"] : [])];
}

export function fieldsIn(map: ValueMap): CalendarFields {
  const given = [...DATE_FIELDS, ...TIME_FIELDS].filter((name) => map.has(name));
  return Object.fromEntries(given.map((name) => [name, Number(integer(map.get(name), name))]));
}

export function zoneIn(map: ValueMap): Zone | undefined {
  const text = map.get("timezone");
  if (text === undefined) return undefined;
  if (typeof text !== "string") throw wrongType("timezone", "a string");
  return parseZone(text);
}

/** Cairn's own times are strings, so one serves wherever an instant is wanted. */
export function instantFrom(value: Value | undefined, what: string, part?: "date" | "time"): Instant {
  const instant = typeof value === "string" ? parseInstant("datetime", value) : value;
  if (!(instant instanceof Instant)) throw wrongType(what, "a date, a time or an ISO 8601 string");
  if (part && !instant[part]) throw wrongType(what, `a value that has a ${part}`);
  return instant;
}

export const clock = (kind: InstantKind, now: number, zone?: Zone): Instant =>
  Instant.at(kind, BigInt(Math.floor(now)) * 1_000_000n, zone);

export function makeInstant(kind: InstantKind, from: Value, now: number): Instant {
  if (from instanceof Map) return fromMap(kind, from, now);
  if (typeof from === "string")
    return parseInstant(kind, from, SHAPES[kind].date ? undefined : clock("date", now).date);
  return Instant.of(kind, instantFrom(from, `The argument of ${kind}()`, SHAPES[kind].date ? "date" : "time"));
}

function fromMap(kind: InstantKind, map: ValueMap, now: number): Instant {
  const zone = zoneIn(map);
  if (map.size === 1 && zone !== undefined) return clock(kind, now, zone);
  if (kind === "datetime" && (map.has("epochMillis") || map.has("epochSeconds"))) return fromEpoch(map, zone);

  const shape = SHAPES[kind];
  const sources = (["date", "time"] as const).filter((part) => shape[part]);
  checkKeys(map, [...fieldNames(kind), ...sources, "datetime"], `${kind}()`);
  const source = (part: "date" | "time"): Instant | undefined => {
    const key = map.has(part) ? part : "datetime";
    return shape[part] && map.has(key) ? instantFrom(map.get(key), key, part) : undefined;
  };
  const [fields, timed] = [fieldsIn(map), source("time")];
  const instant = Instant.of(kind, {
    date: shape.date ? dateOf(fields, source("date")?.date) : (timed?.date ?? clock("date", now).date),
    time: timeOf(fields, timed?.time),
    zone: timed?.zone ?? zone,
    offset: timed?.offset,
  });
  if (zone === undefined || timed?.zone === undefined) return instant;
  // A time that had a zone keeps its moment, and is shown on the new zone's clock.
  return Instant.at(kind, instant.epoch, shape.date ? zone : clock(kind, now, zone).offset);
}

function fromEpoch(map: ValueMap, zone: Zone | undefined): Instant {
  const [key, size] = map.has("epochMillis") ? ["epochMillis", 1_000_000n] : ["epochSeconds", SECOND];
  checkKeys(map, [key, "nanosecond", "timezone"], `A datetime from ${key}`);
  const nanos = integer(map.get("nanosecond") ?? 0n, "nanosecond");
  return Instant.at("datetime", integer(map.get(key), key) * size + nanos, zone);
}

export function makeDuration(from: Value): Duration {
  if (from instanceof Duration) return from;
  if (typeof from === "string") return parseDuration(from.trim());
  if (!(from instanceof Map))
    throw wrongType("The argument of duration()", "a string like 'P7D' or a map like {days: 7}");
  checkKeys(from, Object.keys(DURATION_UNITS), "duration()");
  return Duration.of(
    [...from].map(([unit, amount]) => {
      if (typeof amount !== "bigint" && typeof amount !== "number") throw wrongType(unit, "a number");
      return [unit as DurationUnit, amount];
    }),
  );
}
