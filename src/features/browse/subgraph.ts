import { sql } from "kysely";
import { byPosition, byText, distinct, idsOf, sum } from "../../base/lists.ts";
import type { AsOf } from "../../base/time.ts";
import { endsOf, holdingAt, predicateHead, predicateKey } from "../../graph/facts.ts";
import { HEAD, predicateHeads } from "../../graph/predicate-heads.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";
import { newestEntities } from "./entities.ts";
import { type LabelFilters, labelled, labelTest } from "./labels.ts";
import { ends } from "./nodes.ts";
import { capped, MOST_COUNTED } from "./pages.ts";

/** Every filter applies before `limit`. */
interface Wanted {
  labels: LabelFilters;
  /** Keys. If there are none, every relation passes. */
  relations: string[];
  asOf?: AsOf;
  limit: number;
  from?: number;
}

interface Subgraph {
  entities: Entity[];
  links: Fact[];
  next?: { position: number };
  degree?: number;
  matching: ReturnType<typeof capped>;
  relations: string[];
  dates?: { first: number; last: number };
  moreLinks?: boolean;
}

const LINKS_A_NODE = 4;

export const relationKey = (predicate: string): string => predicateKey(predicateHead(predicate));

const total = (tallies: { count: number }[]): number => sum(tallies.map(({ count }) => count));

function datesOf(bounds: (number | null)[]): Subgraph["dates"] {
  const times = distinct(bounds);
  const [first, last] = [times.sort((a, b) => a - b)[0], times.at(-1)];
  return first === undefined || last === undefined ? undefined : { first, last };
}

/** For each of some links' predicates: how many there are, and their first and last dates. */
function tally(links: Rows<"facts">) {
  return links
    .clearSelect()
    .select(({ fn }) => [
      "predicate",
      fn.countAll<number>().as("count"),
      fn.min<number | null>("valid_from_ms").as("firstStart"),
      fn.max<number | null>("valid_from_ms").as("lastStart"),
      fn.min<number | null>("valid_until_ms").as("firstEnd"),
      fn.max<number | null>("valid_until_ms").as("lastEnd"),
    ])
    .groupBy("predicate")
    .execute();
}

/** An entity's links, newest first. */
export async function around(view: View, centre: Entity, wanted: Wanted): Promise<Subgraph> {
  const { labels, relations, asOf, limit, from = Number.MAX_SAFE_INTEGER } = wanted;
  const isLabelled = labelTest(labels) !== undefined;
  const all: Awaited<ReturnType<typeof tally>> = [];
  const newest: Fact[] = [];
  let matching = 0;
  for (const [side, facts] of ends(view, centre).entries()) {
    let links = facts.where("predicate", "is not", null);
    const own = await tally(links);
    all.push(...own);
    const related = own.filter(
      ({ predicate }) => relations.length === 0 || relations.includes(relationKey(predicate ?? "")),
    );
    if (related.length === 0) continue;
    if (related.length < own.length)
      links = links.where(
        "predicate",
        "in",
        related.map(({ predicate }) => predicate),
      );
    if (asOf) links = links.where(holdingAt(asOf));
    const other = view
      .open("entities")
      .where("id", "=", sql.ref<number>(side === 0 ? "facts.object_id" : "facts.subject_id"));
    if (isLabelled) links = links.where(({ exists }) => exists(other.where(labelled(labels))));
    const count = total(
      asOf || isLabelled
        ? await links
            .clearSelect()
            .select(({ fn }) => fn.countAll<number>().as("count"))
            .execute()
        : related,
    );
    matching += count;
    if (count > 0)
      newest.push(
        ...(await links
          .where("position", "<=", from)
          .orderBy("position", "desc")
          .limit(limit + 1)
          .execute()),
      );
  }
  const links = newest.sort((a, b) => byPosition(b, a)).slice(0, limit);
  const known = await endsOf(view, links, [centre]);
  return {
    entities: distinct([
      centre,
      ...links.flatMap((link) => [known.get(link.subject_id), known.get(link.object_id ?? 0)]),
    ]),
    links,
    next: newest[limit],
    degree: total(all),
    matching: { count: matching, capped: false },
    relations: distinct(all.map(({ predicate }) => relationKey(predicate ?? ""))).sort(byText),
    dates: datesOf(all.flatMap((one) => [one.firstStart, one.lastStart, one.firstEnd, one.lastEnd])),
  };
}

/** The newest entities, as many again of those that they are linked to, and the links among them all. */
export async function opening(view: View, { labels, relations, asOf, limit, from }: Wanted): Promise<Subgraph> {
  const heads = await predicateHeads(view);
  const anyTime = view.open("facts").where("predicate", "is not", null);
  let held = asOf ? anyTime.where(holdingAt(asOf)) : anyTime;
  let candidates = newestEntities(view, from).where("hidden", "=", 0).where(labelled(labels));
  if (relations.length > 0) {
    const spellings = heads.filter((head) => relations.includes(relationKey(head)));
    held = held.where("predicate", ">", sql.lit("")).where(HEAD, "in", spellings);
    const at = (end: "subject_id" | "object_id") => held.clearSelect().select(end).$castTo<{ id: number }>();
    candidates = candidates.where((eb) => eb.or([eb("id", "in", at("subject_id")), eb("id", "in", at("object_id"))]));
  }
  const test = labelTest(labels);
  const passes = (entity: Entity): boolean => !entity.hidden && (test?.(entity) ?? true);
  const passing = await candidates.limit(MOST_COUNTED + 1).execute();
  const newest = passing.slice(0, limit);

  async function touching(rows: Rows<"facts">): Promise<Fact[]> {
    const some = rows.limit(limit * LINKS_A_NODE);
    const outgoing = await some.where("subject_id", "in", idsOf(newest)).execute();
    return [...outgoing, ...(await some.where("object_id", "in", idsOf(newest)).execute())].sort(byPosition);
  }
  const near = await touching(held);
  const entities = [...(await endsOf(view, near, newest)).values()].filter(passes).slice(0, 2 * limit);
  const [ids, most] = [idsOf(entities), 2 * limit * LINKS_A_NODE];
  const among = await held
    .where("subject_id", "in", ids)
    .where("object_id", "in", ids)
    .limit(most + 1)
    .execute();
  return {
    entities,
    links: among.slice(0, most).sort(byPosition),
    next: passing[limit],
    matching: capped(passing.length),
    relations: distinct(heads.map(relationKey)).sort(byText),
    dates: datesOf(
      (asOf ? await touching(anyTime) : near).flatMap((link) => [link.valid_from_ms, link.valid_until_ms]),
    ),
    moreLinks: among.length > most || undefined,
  };
}
