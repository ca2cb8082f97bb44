import { byId, distinct } from "../../../base/lists.ts";
import { factsWithPredicate, overlap, predicateHead } from "../../../graph/facts.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { kinOf, mayClash, sameEnds } from "./predicates.ts";
import { learnedOf, succession } from "./succession.ts";

/** Of one entity's facts no more than these are read, so that a hub costs the same in a graph of any size. */
const MOST_READ = 60;
const MOST_RIVALS = 10;

export interface Rivalry {
  fact: Fact;
  rivals: Fact[];
}

/** For each fact, those that it may repeat or contradict: between the same ends first, then the newest. */
export async function casesOf(view: View, facts: Fact[]): Promise<Rivalry[]> {
  const outgoing = await factsAt(view, "subject_id", facts);
  const incoming = await factsAt(view, "object_id", facts);
  const own = byId(facts);
  const cases: Rivalry[] = [];
  for (const fact of facts) {
    const ofSubject = outgoing.get(fact.subject_id) ?? [];
    const more = ofSubject.length < MOST_READ ? [] : await inSameSlot(view, fact);
    const near = [...byId([...ofSubject, ...more, ...(incoming.get(fact.object_id ?? 0) ?? []), ...facts]).values()]
      // Of two facts in one batch, the later asks.
      .filter(({ id, predicate }) => predicate !== null && (id < fact.id || !own.has(id)))
      .filter((other) => (sameEnds(fact, other) || mayClash(fact, other)) && overlap(fact, other))
      .sort((a, b) => closeness(fact, b) - closeness(fact, a) || b.id - a.id);
    // No verdict is paid for where dates could not say which of the two gives way.
    const learned = await learnedOf(view, near.length > 0 ? [fact, ...near] : []);
    const rivals = near.filter((other) => sameEnds(fact, other) || succession(learned(fact), learned(other)));
    if (rivals.length > 0) cases.push({ fact, rivals: rivals.slice(0, MOST_RIVALS) });
  }
  return cases;
}

const closeness = (fact: Fact, other: Fact): number =>
  Number(sameEnds(fact, other)) + Number(fact.subject_id === other.subject_id);

async function factsAt(view: View, end: "subject_id" | "object_id", facts: Fact[]): Promise<Map<number, Fact[]>> {
  const found = new Map<number, Fact[]>();
  for (const id of distinct(facts.map((fact) => fact[end])))
    found.set(id, await view.open("facts").where(end, "=", id).limit(MOST_READ).execute());
  return found;
}

async function inSameSlot(view: View, fact: Fact): Promise<Fact[]> {
  const found: Fact[] = [];
  for (const predicate of kinOf(fact)) {
    const values = factsWithPredicate(view, predicateHead(predicate)).where("subject_id", "=", fact.subject_id);
    found.push(...(await values.where("id", "<", fact.id).orderBy("id", "desc").limit(MOST_RIVALS).execute()));
  }
  return found;
}
