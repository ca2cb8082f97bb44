import { ArithmeticException, DateTimeException, LocalDate, LocalTime, ZoneOffset } from "@js-joda/core";
import { instantOf, offsetAt } from "../../../base/zones.ts";
import { badArgument } from "../errors.ts";
import { Temporal } from "../values/value.ts";
import { DAY, type Duration, SECOND, splitSeconds } from "./duration.ts";

export type InstantKind = Exclude<Temporal["kind"], "duration">;
/** Seconds east of UTC, or an IANA name. */
export type Zone = number | string;

export interface InstantParts {
  date?: LocalDate | undefined;
  time?: LocalTime | undefined;
  zone?: Zone | undefined;
  /** Chooses between the two moments of an hour that a named zone repeats. */
  offset?: number | undefined;
}

export const SHAPES: Record<InstantKind, { date: boolean; time: boolean; zone: boolean }> = {
  datetime: { date: true, time: true, zone: true },
  localdatetime: { date: true, time: true, zone: false },
  date: { date: true, time: false, zone: false },
  time: { date: false, time: true, zone: true },
  localtime: { date: false, time: true, zone: false },
};

const EPOCH = LocalDate.ofEpochDay(0);
const millis = (nanos: bigint): number => Number(splitSeconds(nanos)[0]) * 1000;
const wallNanos = (date = EPOCH, time = LocalTime.MIDNIGHT): bigint =>
  BigInt(date.toEpochDay()) * DAY + BigInt(time.toNanoOfDay());
const offsetOf = (zone: Zone, epoch: bigint): number =>
  typeof zone === "number" ? zone : offsetAt(millis(epoch), zone) / 1000;

/** Any temporal value but a duration. It has just the parts that its kind has. */
export class Instant extends Temporal {
  readonly kind: InstantKind;
  readonly date: LocalDate | undefined;
  readonly time: LocalTime | undefined;
  readonly zone: Zone | undefined;
  readonly offset: number | undefined;
  /** Nanoseconds since 1970, taking a missing part as that day, midnight or UTC. */
  readonly epoch: bigint;

  private constructor(kind: InstantKind, date: LocalDate, time: LocalTime, zone: Zone, offset: number) {
    super();
    const shape = SHAPES[kind];
    this.kind = kind;
    this.date = shape.date ? date : undefined;
    this.time = shape.time ? time : undefined;
    // Only a datetime remembers a zone's name.
    this.zone = shape.zone ? (shape.date ? zone : offset) : undefined;
    this.offset = shape.zone ? offset : undefined;
    this.epoch = wallNanos(this.date, this.time) - BigInt(this.offset ?? 0) * SECOND;
  }

  /** When the zone's clocks show the date and time. */
  static of(kind: InstantKind, { date = EPOCH, time = LocalTime.MIDNIGHT, zone = 0, offset }: InstantParts): Instant {
    if (typeof zone === "number" || !SHAPES[kind].zone) return new Instant(kind, date, time, zone, Number(zone));
    const wall = wallNanos(date, time);
    const fits = offset !== undefined && offsetOf(zone, wall - BigInt(offset) * SECOND) === offset;
    const ahead = fits ? offset : (millis(wall) - instantOf(millis(wall), zone)) / 1000;
    return Instant.at(kind, wall - BigInt(ahead) * SECOND, zone);
  }

  /** What the zone's clocks show so many nanoseconds after 1970. */
  static at(kind: InstantKind, epoch: bigint, zone: Zone = 0): Instant {
    const offset = offsetOf(zone, epoch);
    const wall = epoch + BigInt(offset) * SECOND;
    const time = ((wall % DAY) + DAY) % DAY;
    const date = LocalDate.ofEpochDay(Number((wall - time) / DAY));
    return new Instant(kind, date, LocalTime.ofNanoOfDay(Number(time)), zone, offset);
  }

  /** Months and days move the calendar, and the rest the clock, which differs when a zone changes its offset. */
  plus({ months, days, nanos }: Duration): Instant {
    const { kind, time, zone, offset } = this;
    const date = this.date?.plusMonths(Number(months)).plusDays(Number(time ? days : days + nanos / DAY));
    const moved = Instant.of(kind, { date, time, zone, offset });
    return time ? Instant.at(kind, moved.epoch + (date ? nanos : nanos % DAY), zone) : moved;
  }

  toString(): string {
    const wall = [this.date, this.time].filter(Boolean).join("T");
    if (this.offset === undefined) return wall;
    return `${wall}${offsetText(this.offset)}${typeof this.zone === "string" ? `[${this.zone}]` : ""}`;
  }
}

export const offsetText = (seconds: number): string => ZoneOffset.ofTotalSeconds(seconds).id();

/** Turns what the calendar refuses, such as 30 February or the year ten million, into a query's error. */
export function onCalendar<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (![DateTimeException, ArithmeticException, RangeError].some((refusal) => error instanceof refusal)) throw error;
    const [cause] = (error as Error).message.split("\n");
    const hint = "Check each part of the date and time. Years run from -999999 to 999999.";
    throw badArgument(`There is no such date or time: ${cause}.`, hint);
  }
}
