import { distinct, idsOf } from "../../../base/lists.ts";
import { head } from "../../../base/text.ts";
import { holdsAt, startOf } from "../../../graph/facts.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { saysChange, saysDone } from "../../../knowledge/pairs/cues.ts";
import { chainsOf, newerFirst, newerOf, olderOf, pairRows } from "../../../knowledge/pairs/unsettled.ts";
import { factOf, toDocuments } from "../indexes/documents.ts";
import type { Filter, Hit } from "./filter.ts";

const MOST_CHALLENGED = 200;
const MOST_ORDERED = 5000;
/** News goes first among this many of the best, if it has this share of the other's score. */
const NEWS = { among: 5, score: 0.7 };

/**
 * Puts just above each fact those that may outdate it, whether or not they were found, and with its score. For a
 * question about the `past`, those that it may outdate. Whatever stood higher already stays where it was.
 */
export async function withPairs(view: View, hits: Hit[], filter: Filter, past = false): Promise<Hit[]> {
  const facts = hits.flatMap((hit) => factOf(hit) ?? []);
  const chains = await chainsOf(view, facts, past ? olderOf : newerOf);
  if (chains.size === 0) return hits;
  const found = new Map(hits.map((hit) => [hit.document.id, hit]));
  const absent = [...chains.values()].flat().filter(({ id }) => !found.has(id));
  const brought = await toDocuments(view, { entities: [], facts: absent, passages: [] });
  const documents = new Map(brought.filter(filter.passes).map((document) => [document.id, document]));
  const placed = new Map<number, Hit>();
  for (const hit of hits) {
    const chain = idsOf(chains.get(hit.document.id) ?? []);
    const why = `${past ? "came before" : "newer than"} ${view.publicId("fact", hit.document.id)}`;
    // What held just before is the likeliest answer about the past, and the last word about the present.
    for (const id of past ? chain : chain.reverse()) {
      const document = found.get(id)?.document ?? documents.get(id);
      if (document && !placed.has(id))
        placed.set(id, { ...hit, document, leadIn: undefined, why: found.get(id)?.why ?? why });
      const own = placed.get(id);
      if (own) placed.set(id, { ...own, above: [...(own.above ?? []), hit.document.id] });
    }
    if (!placed.has(hit.document.id)) placed.set(hit.document.id, hit);
  }
  return [...placed.values()];
}

/** For hits that were sorted anew or sifted: puts back above each those of `all` that `withPairs` had put there. */
export function keepingPairs<T extends Hit>(chosen: readonly T[], all: readonly T[]): T[] {
  const placed = new Map<number, T>();
  for (const hit of chosen) {
    for (const one of [...all.filter(({ above }) => above?.includes(hit.document.id)), hit])
      if (!placed.has(one.document.id)) placed.set(one.document.id, { ...one, score: hit.score });
  }
  return [...placed.values()];
}

/** The facts that a listing, which goes by standing and then by id, must move to give the newer of a pair first. */
export interface Moved {
  /** Those that may outdate one of higher standing, by the highest such standing. They go ahead of it. */
  lifted: Map<number, number>;
  /** Those stored after what may outdate them, and their own forerunners, by how many lie ahead of each. */
  lowered: Map<number, number>;
}

export async function movedInListing(view: View): Promise<Moved> {
  const rows = await view.session.sql
    .selectFrom("fact_pairs as p")
    .innerJoin("facts as o", (join) => join.onRef("o.project_id", "=", "p.project_id").onRef("o.id", "=", "p.older_id"))
    .innerJoin("facts as n", (join) => join.onRef("n.project_id", "=", "p.project_id").onRef("n.id", "=", "p.newer_id"))
    .selectAll("o")
    .where("p.project_id", "=", view.project.id)
    .where("o.removed_in", "is", null)
    .where("n.removed_in", "is", null)
    .where((eb) => eb.or([eb("n.standing", "<", eb.ref("o.standing")), eb("n.id", "<", eb.ref("o.id"))]))
    .orderBy("p.newer_id", "desc")
    .limit(MOST_CHALLENGED)
    .execute();
  const chains = await chainsOf(view, rows);
  const standings = new Map<number, number>();
  for (const { id, standing } of rows.sort((a, b) => a.standing - b.standing))
    for (const newer of chains.get(id) ?? []) if (newer.standing < standing) standings.set(newer.id, standing);
  const late = rows.filter(({ id, standing }) =>
    chains.get(id)?.some((newer) => newer.id < id && newer.standing === standing),
  );
  const behind = await chainsOf(view, [...late, ...[...(await chainsOf(view, late, olderOf)).values()].flat()]);
  return { lifted: standings, lowered: new Map([...behind].map(([id, chain]) => [id, chain.length])) };
}

/**
 * Two facts that answer one question about equally well are about one matter, even if they were not taken for a pair.
 * So among the best few, one that tells of a change goes above those learned before it. Nothing is marked.
 */
export function newsFirst(hits: Hit[], now: number): Hit[] {
  const best: Hit[] = [];
  for (const hit of hits.slice(0, NEWS.among)) {
    const fact = factOf(hit);
    const place =
      fact && holdsAt(fact, now) && isNews(fact)
        ? best.findIndex((other) => hit.score >= NEWS.score * other.score && mayFollow(fact, factOf(other)))
        : -1;
    best.splice(place < 0 ? best.length : place, 0, { ...hit, score: best[place]?.score ?? hit.score });
  }
  return [...best, ...hits.slice(best.length)];
}

export function isNews({ text, valid_from }: Fact): boolean {
  const said = head(text ?? "", 1000);
  return valid_from !== null || saysChange(said) || saysDone(said);
}

function mayFollow(fact: Fact, other: Fact | undefined): boolean {
  if (!other || other.learned_in >= fact.learned_in || other.standing > fact.standing) return false;
  return fact.valid_from === null || startOf(fact) >= startOf(other);
}

/** The same items, but a fact is below what may outdate it, if that is among them. The scores keep their order. */
export async function inPairOrder<T extends { id: number; score: number }>(view: View, items: T[]): Promise<T[]> {
  const rows = await pairRows(view, "older_id", idsOf(items.slice(0, MOST_ORDERED)));
  const newer = await newerOf(view, await view.find("facts", "id", distinct(rows.map((row) => row.older_id))));
  if (newer.size === 0) return items;
  const ordered = newerFirst(items.map((item) => ({ ...item, outdatedBy: newer.get(item.id)?.id })));
  return ordered.map((item, at) => ({ ...item, score: items[at]?.score ?? 0 }));
}
