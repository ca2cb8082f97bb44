// What a project has of some stretch of time, or from some source.
import { sql } from "kysely";
import { invalid } from "../../../base/errors.ts";
import { hasOffset, iso, onClock, parseSince, tryParseTime, writtenOnClock } from "../../../base/time.ts";
import { DAY } from "../../../base/zones.ts";
import { changes } from "../../../graph/journal.ts";
import type { Rows, View } from "../../../graph/view.ts";
import { labelTerm } from "../indexes/labels.ts";
import { idsIn, readPostings, termsBeginning } from "../indexes/postings.ts";
import type { Kind } from "../indexes/tables.ts";
import { isWithin, type Stretch, startOfUnit } from "./dates.ts";

const [EARLIEST, LATEST] = [Date.parse("0000-01-01"), Date.parse("9999-12-31")];

export interface Dated {
  id: number;
  kind: Kind;
  /** On the user's clock. */
  at: number;
}

/** `until` includes the year, month or day that it names. */
export function stretchOf(since: string | undefined, until: string | undefined, now: number): Stretch | undefined {
  if (since === undefined && until === undefined) return undefined;
  const read = (text: string, field: string): number => {
    const ms = parseSince(text, now, field);
    return tryParseTime(text) === undefined || hasOffset(text) ? onClock(ms) : ms;
  };
  const from = since === undefined ? Number.NEGATIVE_INFINITY : read(since, "since");
  if (until === undefined) return { from, until: Number.POSITIVE_INFINITY };
  const last = read(until, "until");
  const unit =
    /^\d{4}(-\d\d){0,2}$/.test(until.trim()) && (["year", "month", "day"] as const)[until.split("-").length - 1];
  const end = unit ? startOfUnit(unit, last, 1) : last + 1;
  if (end <= from) throw invalid(`since (${since}) is later than until (${until}).`, "Swap them, or leave one out.");
  return { from, until: end };
}

/** No clock is further from UTC than this, so SQL finds all that may be in a stretch, and code picks from that. */
const widened = ({ from, until }: Stretch): [number, number] => [
  Math.max(from - DAY, Number.MIN_SAFE_INTEGER),
  Math.min(until + DAY, Number.MAX_SAFE_INTEGER),
];

/** What the word index dates on the UTC days from one time to another. */
async function indexedBetween(view: View, times: [number, number]): Promise<number[]> {
  const [first = "", last = ""] = times.map((ms) =>
    labelTerm("date", iso(Math.min(Math.max(ms, EARLIEST), LATEST)).slice(0, 10)),
  );
  const differs = [...first].findIndex((letter, at) => letter !== last[at]);
  const terms = await termsBeginning(view, differs < 0 ? first : first.slice(0, differs));
  const days = terms.filter((term) => term.length === first.length && first <= term && term <= last);
  return [...(await readPostings(view, days)).values()].flatMap((blocks) => idsIn(blocks));
}

/** The facts that began in a stretch, and the passages that are dated in it. */
export async function datedIn(view: View, stretch: Stretch): Promise<Dated[]> {
  const ids = await indexedBetween(view, widened(stretch));
  const facts = view.open("facts").clearSelect().select(["id", "valid_from as text", "valid_from_ms as ms"]);
  const passages = view.open("passages").clearSelect().select(["id", "date as text", "date_ms as ms"]);
  const rows = {
    fact: await facts.where("id", "in", ids).execute(),
    passage: await passages.where("id", "in", ids).execute(),
  };
  return (["fact", "passage"] as const)
    .flatMap((kind) =>
      rows[kind].map(({ id, text, ms }) => ({ id, kind, at: writtenOnClock({ text: text ?? "", ms: ms ?? 0 }) })),
    )
    .filter(({ at }) => isWithin(stretch, at));
}

/**
 * What Cairn was told in a stretch, newest first: all of it, the `latest` few of each kind, or those `among` some ids.
 * A passage that has a date of its own goes by that alone.
 */
export async function learnedIn(
  view: View,
  stretch: Stretch,
  kinds: readonly Kind[],
  { latest, among }: { latest?: number; among?: number[] } = {},
): Promise<Dated[]> {
  const [from, until] = widened(stretch);
  const near = await changes(view)
    .clearSelect()
    .select(["id", "at"])
    .where("at", ">=", from)
    .where("at", "<", until)
    .execute();
  const times = new Map(near.map(({ id, at }) => [id, onClock(at)] as const).filter(([, at]) => isWithin(stretch, at)));
  if (times.size === 0) return [];
  // A row's id is drawn after that of the change that made it, and before those of all that edit it.
  const first = (rows: Rows<"passages"> | Rows<"entities">): Rows<"facts"> =>
    (rows as Rows<"passages">).whereRef("id", ">", "added_in") as unknown as Rows<"facts">;
  // No version of a fact is older than the change that told it, and `added_in` has an index.
  const earliest = [...times.keys()].reduce((a, b) => Math.min(a, b));
  const rows = {
    fact: [among ? view.open("facts") : view.open("facts").where("added_in", ">=", earliest), "learned_in"],
    passage: [first(view.versions("passages").where("date_ms", "is", null)), "added_in"],
    entity: [first(view.versions("entities")), "added_in"],
  } as const;
  const found: Dated[] = [];
  for (const kind of kinds) {
    const [query, column] = rows[kind];
    const all = query.clearSelect().select(["id", sql.ref<number>(column).as("change")]);
    const learned = among ? all.where("id", "in", among) : all.where(column, "in", [...times.keys()]);
    const taken = latest ? learned.orderBy("added_in", "desc").orderBy("id", "desc").limit(latest) : learned;
    for (const { id, change } of await taken.execute()) {
      const at = times.get(change);
      if (at !== undefined) found.push({ id, kind, at });
    }
  }
  return found.sort((a, b) => b.id - a.id);
}

/** A source's passages, and the facts that it gave, gave again, or is quoted for. */
export async function fromSource(view: View, name: string): Promise<number[]> {
  const sources = view.open("sources").clearSelect().select("id").where("name", "=", name);
  const passages = view.open("passages").clearSelect().select("id").where("source_id", "in", sources);
  const queries = [
    passages,
    view.open("facts").clearSelect().select("id").where("source", "=", name),
    view.open("restatements").clearSelect().select("fact_id as id").where("source", "=", name),
    view.open("evidence").clearSelect().select("fact_id as id").where("passage_id", "in", passages),
  ];
  const found: { id: number }[][] = [];
  for (const query of queries) found.push(await query.execute());
  return found.flat().map(({ id }) => id);
}
