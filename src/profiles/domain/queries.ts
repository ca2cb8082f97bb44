import { byPosition, idsOf } from "../../base/lists.ts";
import { optionalTime } from "../../base/time.ts";
import { Names, subdomainOf } from "../../graph/entities.ts";
import { endsOf, holdingAt } from "../../graph/facts.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { type TimedEntity, type TimedRelation, timedEntities, timedFacts, timedRelations } from "../timed-graph.ts";

export interface TimedObservation {
  entityName: string;
  content: string;
  occurredAt?: string;
}

/** Ids start at 1, so a name that is unknown matches nothing. */
async function idOf(view: View, name: string): Promise<number> {
  return (await Names.exactly(view, [name])).named(name)?.id ?? 0;
}

export async function entitiesWhere(
  view: View,
  { name, entityType, subdomain }: { name?: string; entityType?: string; subdomain?: string },
): Promise<TimedEntity[]> {
  let query = view.open("entities").where("hidden", "=", 0);
  if (name !== undefined) query = query.where("id", "=", await idOf(view, name));
  if (entityType !== undefined) query = query.where("type", "=", entityType);
  if (subdomain !== undefined) query = query.where("properties", "is not", null);
  const entities = (await query.execute())
    .filter((entity) => subdomain === undefined || subdomainOf(entity) === subdomain)
    .sort(byPosition);
  return timedEntities(entities, timedFacts(await view.find("facts", "subject_id", idsOf(entities)), view.now));
}

export async function relationsWhere(
  view: View,
  { from, relationType, to, ...times }: { from?: string; relationType?: string; to?: string; at?: string },
): Promise<TimedRelation[]> {
  const at = optionalTime(times.at, "at")?.ms;
  let query = view.open("facts").where("text", "is", null);
  if (from !== undefined) query = query.where("subject_id", "=", await idOf(view, from));
  if (to !== undefined) query = query.where("object_id", "=", await idOf(view, to));
  if (relationType !== undefined) query = query.where("predicate", "=", relationType);
  if (at !== undefined) query = query.where(holdingAt(at));
  return timedRelations(view, timedFacts(await query.execute(), view.now));
}

export async function observationsWhere(
  view: View,
  { entityName, ...times }: { entityName?: string; since?: string; until?: string },
): Promise<TimedObservation[]> {
  const [since, until] = [optionalTime(times.since, "since")?.ms, optionalTime(times.until, "until")?.ms];
  let query = view.open("facts").where("text", "is not", null);
  if (entityName !== undefined) query = query.where("subject_id", "=", await idOf(view, entityName));
  if (since !== undefined) query = query.where("valid_from_ms", ">=", since);
  if (until !== undefined) query = query.where("valid_from_ms", "<", until);
  const facts = timedFacts(await query.execute(), view.now);
  const subjects = await endsOf(view, facts);
  return facts.map((fact) => timedObservation(subjects.get(fact.subject_id)?.name ?? "", fact));
}

export function timedObservation(entityName: string, fact: Fact): TimedObservation {
  return { entityName, content: fact.text ?? "", occurredAt: fact.valid_from ?? undefined };
}
