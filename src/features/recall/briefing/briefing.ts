// What a chat begins with: the same for `recall` with no query, the start hook and the resource.
import { distinct, groupBy, sum } from "../../../base/lists.ts";
import { count, excerpt } from "../../../base/text.ts";
import { frame } from "../../../knowledge/frame.ts";
import type { OpContext } from "../../../ops/define.ts";
import { BYTES_PER_TOKEN } from "../../../ops/paging.ts";
import { gather, MOST_READ, type Offer, type Unit } from "./gather.ts";
import { type Briefed, linesOf, SECTION_NAMES, type SectionName, sectionOf } from "./sections.ts";

/** Few lines are shorter, so this says how many are worth reading for a section. */
const SHORT_LINE = 35;
const SOURCES_NAMED = 4;

export interface Briefing {
  results: Briefed[];
  /** What else there is. */
  ending: string;
  /** For each project, the last id that it had given out. With these, later writes add nothing to the briefing. */
  newest: number[];
}

export async function briefing(
  { graph, fallbackProject }: Pick<OpContext, "graph" | "fallbackProject">,
  tokens: number,
  before: readonly number[] = [],
  { showStored = false } = {},
): Promise<Briefing> {
  const bytes = tokens * BYTES_PER_TOKEN;
  const offers: Offer[] = [];
  const newest: number[] = [];
  const projects = distinct([graph.scope.project, fallbackProject]);
  for (const [index, project] of projects.entries()) {
    const isShared = index > 0;
    const offer = await (isShared ? graph.in(project) : graph).read((view) => {
      const last = before[index] ?? view.project.counter;
      newest[index] = last;
      return gather(view, { newest: last, most: Math.ceil(bytes / SHORT_LINE), isShared });
    });
    if (isShared) for (const result of Object.values(offer.units).flat(2)) result.project = project;
    if (showStored)
      for (const result of Object.values(offer.units).flat(2)) result.stored = Date.parse(result.learnedAt);
    offers.push(offer);
  }
  // With nothing given, the ending is at its longest.
  const results = choose(offers, bytes, bytes - Buffer.byteLength(frame([], endingOf(offers, []))));
  return { results, ending: endingOf(offers, results), newest };
}

/** Each section takes its share of the `budget` in turn, and then what is left of the `room`. */
function choose(offers: Offer[], budget: number, room: number): Briefed[] {
  const given = new Set<string>();
  const chosen = new Map<SectionName, Briefed[]>(SECTION_NAMES.map((name) => [name, []]));
  let left = room;
  for (const isFirstRound of [true, false]) {
    for (const [name, taken] of chosen) {
      const { heading = "", share, capped } = sectionOf(name) ?? {};
      if (capped && !isFirstRound) continue;
      let allowed = isFirstRound ? budget * (share ?? 1) : budget;
      for (const unit of inTurns(offers.map(({ units }) => units[name]))) {
        const fresh = unit.filter(({ id }) => !given.has(id));
        if (fresh.at(-1) !== unit.at(-1)) continue;
        const lines = [...(taken.length === 0 ? [`# ${heading}`] : []), ...linesOf(fresh).map(({ text }) => text)];
        const size = sum(lines.map((line) => Buffer.byteLength(line) + 1));
        if (share !== undefined && size > Math.min(allowed, left)) continue;
        allowed -= size;
        left -= size;
        taken.push(...fresh);
        for (const { id } of fresh) given.add(id);
      }
    }
  }
  return [...chosen.values()].flatMap(inReadingOrder);
}

/** The projects take turns, or a busy repository would leave no room for what is personal. */
function inTurns(lists: Unit[][]): Unit[] {
  const longest = Math.max(...lists.map(({ length }) => length));
  return distinct(Array.from({ length: longest }, (_, at) => lists.map((list) => list[at])).flat());
}

/** Passages are chosen by worth, but read as they were written. */
function inReadingOrder(results: Briefed[]): Briefed[] {
  if (results[0]?.kind !== "passage") return results;
  const place = ({ id }: Briefed): number => Number.parseInt(id.slice(1), 10);
  return [...groupBy(results, ({ source }) => source).values()].flatMap((own) =>
    own.sort((a, b) => place(a) - place(b)),
  );
}

function endingOf(offers: Offer[], results: Briefed[]): string {
  const beyond = (what: keyof Offer["counts"], noun: string, isGiven: (result: Briefed) => unknown): string[] => {
    const counts = offers.map(({ counts }) => counts[what]);
    const more = sum(counts) - results.filter(isGiven).length;
    return more > 0 ? [`${counts.some((n) => n > MOST_READ) ? "at least " : ""}${count(more, noun)}`] : [];
  };
  // An earlier section, such as the pins, may have given a task's line.
  const tasks = new Set(offers.flatMap(({ units }) => units["open task"].map((unit) => unit.at(-1)?.id)));
  const others = [
    ...beyond("facts", "fact", ({ kind }) => kind === "fact"),
    ...beyond("rules", "unreviewed rule", ({ rule, standing }) => rule && !standing),
    ...beyond("tasks", "open task", ({ id }) => tasks.has(id)),
  ];
  const sources = distinct(offers.flatMap(({ sources }) => sources));
  const named = sources.slice(0, SOURCES_NAMED).map((name) => JSON.stringify(excerpt(name, 60)));
  return [
    others.length > 0 && `Not shown: ${others.join(", ")}.`,
    named.length > 0 && `Sources: ${named.join(", ")}${sources.length > named.length ? " and more" : ""}.`,
    "recall searches all; open gives writers and dates.",
  ]
    .filter(Boolean)
    .join(" ");
}
