import { between } from "../temporal/between.ts";
import { clock, instantFrom, makeDuration, makeInstant, zoneIn } from "../temporal/construct.ts";
import { SECOND } from "../temporal/duration.ts";
import { Instant, type InstantKind, onCalendar, SHAPES } from "../temporal/instant.ts";
import { parseZone } from "../temporal/text.ts";
import { truncate } from "../temporal/truncate.ts";
import { type CypherFunction, define, INTEGER, STRING } from "./define.ts";

const KINDS = Object.keys(SHAPES) as InstantKind[];
const INSTANT = [...KINDS, "string"] as const;

function functionsOf(kind: InstantKind): (readonly [string, CypherFunction])[] {
  // A query reads one snapshot, so its three clocks all show the moment when it began.
  const current = define(
    [["string", "map"]],
    kind,
    ([zone = "Z"], { now }) => clock(kind, now, typeof zone === "string" ? parseZone(zone) : zoneIn(zone)),
    { min: 0 },
  );
  const make = define(
    [[...INSTANT, "map"]],
    kind,
    ([from], { now }) => (from === undefined ? clock(kind, now) : makeInstant(kind, from, now)),
    { min: 0 },
  );
  const truncated = define(
    [STRING, INSTANT, ["map"]],
    kind,
    ([unit, from, overrides], { now }) => truncate(kind, unit, from ?? clock(kind, now), overrides),
    { min: 1 },
  );
  const clocks = ["transaction", "statement", "realtime"].map((name) => [`${kind}.${name}`, current] as const);
  return [[kind, make], ...clocks, [`${kind}.truncate`, truncated]];
}

const span = (...units: Parameters<typeof between>[2]): CypherFunction =>
  define([INSTANT, INSTANT], "duration", ([from, to]) =>
    between(instantFrom(from, "The start"), instantFrom(to, "The end"), units),
  );

const UNGUARDED: Record<string, CypherFunction> = {
  ...Object.fromEntries(KINDS.flatMap(functionsOf)),
  "datetime.fromEpoch": define([INTEGER, INTEGER], "datetime", ([seconds, nanos]) =>
    Instant.at("datetime", seconds * SECOND + nanos),
  ),
  "datetime.fromEpochMillis": define([INTEGER], "datetime", ([millis]) => Instant.at("datetime", millis * 1_000_000n)),
  duration: define([["string", "map", "duration"]], "duration", ([from]) => makeDuration(from)),
  "duration.between": span("months", "days", "seconds"),
  "duration.inMonths": span("months"),
  "duration.inDays": span("days"),
  "duration.inSeconds": span("seconds"),
};

export const TEMPORAL = Object.fromEntries(
  Object.entries(UNGUARDED).map(([name, definition]): [string, CypherFunction] => [
    name,
    { ...definition, run: (args, context) => onCalendar(() => definition.run(args, context)) },
  ]),
);
