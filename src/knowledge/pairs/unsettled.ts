// Reads the pairs that nobody has settled: neither fact has ended or been reworded, and no one said that both are true.
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { endOf, startOf } from "../../graph/facts.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { PairRow } from "./tables.ts";

export interface Pair {
  older: Fact;
  newer: Fact;
}

/** A chain is followed no further than this. */
const LONGEST_CHAIN = 12;
const FACTS_A_READ = 500;

/** Neither has ended. What is still to come outdates nothing until it begins, except another plan. */
function isInForce({ now }: View, { older, newer }: Pair): boolean {
  return Math.min(endOf(older), endOf(newer)) > now && (startOf(newer) <= now || startOf(older) > now);
}

export function pairRows(
  { session, project }: View,
  column: "older_id" | "newer_id",
  ids: number[],
): Promise<PairRow[]> {
  if (ids.length === 0) return Promise.resolve([]);
  const own = session.sql.selectFrom("fact_pairs").selectAll().where("project_id", "=", project.id);
  return own.where(column, "in", ids).execute();
}

/** Tells whether someone has said that two facts, one of them among these, are both true. */
export async function coexisting(view: View, ids: number[]): Promise<(a: number, b: number) => boolean> {
  const rows = [
    ...(await view.find("coexistences", "fact_id", ids)),
    ...(await view.find("coexistences", "other_id", ids)),
  ];
  const said = new Set(rows.map((row) => `${row.fact_id} ${row.other_id}`));
  return (a, b) => said.has(`${a} ${b}`) || said.has(`${b} ${a}`);
}

/** The pairs of these rows that still stand, whether or not their facts hold now. The likeliest come first. */
async function standing(view: View, rows: PairRow[]): Promise<Pair[]> {
  const facts = byId(await view.find("facts", "id", distinct(rows.flatMap((row) => [row.older_id, row.newer_id]))));
  const coexist = await coexisting(view, distinct(rows.map((row) => row.older_id)));
  return rows
    .sort((a, b) => b.likelihood - a.likelihood || b.newer_id - a.newer_id || b.older_id - a.older_id)
    .flatMap(({ older_id, newer_id, older_learned_in, newer_learned_in }) => {
      const [older, newer] = [facts.get(older_id), facts.get(newer_id)];
      if (older?.learned_in !== older_learned_in || newer?.learned_in !== newer_learned_in) return [];
      return coexist(older_id, newer_id) ? [] : { older, newer };
    });
}

/** By the id of each of these facts that may be outdated, the fact that outdates it. One that has ended hands on to its own. */
export async function newerOf(view: View, facts: readonly Fact[]): Promise<Map<number, Fact>> {
  const found = new Map<number, Fact>();
  let open = facts.filter((fact) => endOf(fact) > view.now).map((fact) => ({ id: fact.id, fact, through: fact.id }));
  for (let hops = 0; open.length > 0 && hops < LONGEST_CHAIN; hops++) {
    const rows = await pairRows(view, "older_id", distinct(open.map(({ through }) => through)));
    const pairs = groupBy(await standing(view, rows), ({ older }) => older.id);
    const coexist = await coexisting(view, hops > 0 ? idsOf(open) : []);
    open = open.flatMap(({ id, fact, through }) => {
      const newer = (pairs.get(through) ?? [])
        .map((pair) => pair.newer)
        .filter((one) => one.id !== id && !coexist(id, one.id));
      const holding = newer.find((one) => isInForce(view, { older: fact, newer: one }));
      if (holding) found.set(id, holding);
      const ended = !holding && newer.find((one) => endOf(one) <= view.now);
      return ended ? { id, fact, through: ended.id } : [];
    });
  }
  return found;
}

/** By the id of each of these facts that may outdate another, the likeliest such. */
export async function olderOf(view: View, facts: readonly Fact[]): Promise<Map<number, Fact>> {
  const pairs = await standing(view, await pairRows(view, "newer_id", idsOf(facts)));
  const holding = pairs.filter((pair) => isInForce(view, pair));
  return new Map(holding.reverse().map(({ older, newer }) => [newer.id, older]));
}

/** By id, the facts that `next` leads to from each of these, nearest first. Of a long chain, the nearest two and the last. */
export async function chainsOf(view: View, facts: readonly Fact[], next = newerOf): Promise<Map<number, Fact[]>> {
  const links = new Map<number, Fact>();
  for (let hops = 0, open = facts; open.length > 0 && hops < LONGEST_CHAIN; hops++) {
    const found = await next(view, open);
    for (const [id, fact] of found) links.set(id, fact);
    open = [...byId(found.values()).values()].filter(({ id }) => !links.has(id));
  }
  const chains = new Map<number, Fact[]>();
  for (const { id } of facts.filter((fact) => links.has(fact.id))) {
    const chain: Fact[] = [];
    for (let at = links.get(id); at && at.id !== id && chain.length < LONGEST_CHAIN; at = links.get(at.id)) {
      if (idsOf(chain).includes(at.id)) break;
      chain.push(at);
    }
    chain.splice(2, chain.length - 3);
    chains.set(id, chain);
  }
  return chains;
}

/** The same items, but what outdates one is moved up to just above it, unless it came earlier anyway. */
export function newerFirst<T extends { id: string | number; outdatedBy?: string | number }>(items: readonly T[]): T[] {
  const waiting = new Map(items.map((item) => [item.id, item]));
  const withNewer = (id: string | number = ""): T[] => {
    const item = waiting.get(id);
    waiting.delete(id);
    return item ? [...withNewer(item.outdatedBy), item] : [];
  };
  return items.flatMap(({ id }) => withNewer(id));
}

/** The ids of the facts that have not ended, and were once taken for the older of a pair. */
function olderIds(view: View) {
  return view.session.sql
    .selectFrom("fact_pairs as p")
    .innerJoin("facts as f", (join) => join.onRef("f.project_id", "=", "p.project_id").onRef("f.id", "=", "p.older_id"))
    .select("p.older_id")
    .where("p.project_id", "=", view.project.id)
    .where("f.removed_in", "is", null)
    .where((eb) => eb.or([eb("f.valid_until_ms", "is", null), eb("f.valid_until_ms", ">", view.now)]));
}

/** Up to `most` of all unsettled pairs, from these two ids down. A fact is in one for each that may outdate it. */
export async function pairsFrom(view: View, from: Record<keyof Pair, number>, most: number): Promise<Pair[]> {
  const found: Pair[] = [];
  for (let top = from.older; found.length < most; ) {
    const batch = olderIds(view).distinct().where("p.older_id", "<=", top).orderBy("p.older_id", "desc");
    const ids = (await batch.limit(FACTS_A_READ).execute()).map((row) => row.older_id);
    if (ids.length === 0) break;
    const direct = (await standing(view, await pairRows(view, "older_id", ids))).filter((one) => isInForce(view, one));
    const paired = new Set(direct.map(({ older }) => older.id));
    const others = await view.find(
      "facts",
      "id",
      ids.filter((id) => !paired.has(id)),
    );
    const all = [...direct, ...(await pairsOf(view, others))];
    found.push(...all.filter(({ older, newer }) => older.id < from.older || newer.id <= from.newer));
    top = Math.min(...ids) - 1;
  }
  return found.sort((a, b) => b.older.id - a.older.id || b.newer.id - a.newer.id).slice(0, most);
}

/** Up to `most` of the project's unsettled pairs, those of the newest facts first. */
export async function newestPairs(view: View, most: number): Promise<Pair[]> {
  const rows = await olderIds(view)
    .orderBy("p.newer_id", "desc")
    .limit(most * 20)
    .execute();
  const facts = await view.find("facts", "id", distinct(rows.map((row) => row.older_id)));
  const pairs = await pairsOf(view, facts);
  return pairs.sort((a, b) => b.newer.id - a.newer.id || b.older.id - a.older.id).slice(0, most);
}

/** The unsettled pairs in which one of these facts is the older. */
export async function pairsOf(view: View, facts: readonly Fact[]): Promise<Pair[]> {
  const found = await newerOf(view, facts);
  return facts.flatMap((older) => {
    const newer = found.get(older.id);
    return newer ? { older, newer } : [];
  });
}
