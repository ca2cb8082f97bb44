import { byPosition, groupBy } from "../base/lists.ts";
import { subdomainOf } from "../graph/entities.ts";
import { type Claim, endOf, holdsAt, startOf } from "../graph/facts.ts";
import type { Entity, Fact } from "../graph/schema.ts";
import type { View } from "../graph/view.ts";
import { type GraphOf, type PlainEntity, type PlainRelation, plainEntities, plainRelations } from "./plain-graph.ts";

/** The plain graph with subdomains and world time. An observation's `occurredAt` is the start of its period. */
export interface TimedEntity extends PlainEntity {
  subdomain?: string;
  observationTimes?: { content: string; occurredAt: string }[];
}

export interface TimedRelation extends PlainRelation {
  validFrom?: string;
  validTo?: string;
}

export interface TimedGraph {
  entities: TimedEntity[];
  relations: TimedRelation[];
}

/** Every relation shows, with its period. An observation has no field for an end, so one that has ended does not. */
export function showsTimed(fact: Fact, now: number): boolean {
  return fact.text === null || endOf(fact) > now;
}

function claimIdentity({ subject_id, text, predicate, object_id }: Claim): string {
  return JSON.stringify([subject_id, text, predicate, object_id]);
}

/** What shows, in creation order. A claim that recurs shows once: as it holds now or, failing that, as it began last. */
export function timedFacts(facts: readonly Fact[], now: number): Fact[] {
  const better = (a: Fact, b: Fact): Fact => {
    if (holdsAt(a, now) !== holdsAt(b, now)) return holdsAt(a, now) ? a : b;
    return startOf(b) > startOf(a) ? b : a;
  };
  const shown = facts.filter((fact) => showsTimed(fact, now)).sort(byPosition);
  return [...groupBy(shown, claimIdentity).values()].map((periods) => periods.reduce(better)).sort(byPosition);
}

/** Unset fields are `undefined`, which JSON leaves out. */
export function timedEntities(entities: readonly Entity[], facts: readonly Fact[]): TimedEntity[] {
  const timed = facts.filter((fact) => fact.text !== null && fact.valid_from !== null).sort(byPosition);
  const bySubject = groupBy(timed, (fact) => fact.subject_id);
  return plainEntities(entities, facts).map((plain, index) => {
    const entity = entities[index] as Entity;
    const observationTimes = bySubject
      .get(entity.id)
      ?.map((fact) => ({ content: fact.text ?? "", occurredAt: fact.valid_from ?? "" }));
    return { ...plain, subdomain: subdomainOf(entity), observationTimes };
  });
}

export async function timedRelations(
  view: View,
  links: readonly Fact[],
  known: readonly Entity[] = [],
): Promise<TimedRelation[]> {
  return (await plainRelations(view, links, known)).map((plain, index) => ({
    ...plain,
    validFrom: links[index]?.valid_from ?? undefined,
    validTo: links[index]?.valid_until ?? undefined,
  }));
}

export const timedGraph: GraphOf<TimedGraph> = async (view, entities, all) => {
  const facts = timedFacts(all, view.now);
  const links = facts.filter((fact) => fact.text === null);
  return { entities: timedEntities(entities, facts), relations: await timedRelations(view, links, entities) };
};
