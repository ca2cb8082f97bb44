import { byId, byPosition, groupBy, idsOf } from "../base/lists.ts";
import type { Names } from "../graph/entities.ts";
import { type Claim, endsOf, factsTouching, holdsAt, relation } from "../graph/facts.ts";
import type { Entity, Fact } from "../graph/schema.ts";
import type { View } from "../graph/view.ts";
import type { Writer } from "../graph/writer.ts";

/**
 * The graph as other memory servers see it: entities with lists of observations, and relations between names. Identity
 * is exact string equality, nothing supersedes anything, and only what holds now shows.
 */
export interface PlainEntity {
  name: string;
  entityType: string;
  observations: string[];
}

export interface PlainRelation {
  from: string;
  to: string;
  relationType: string;
}

interface PlainGraph {
  entities: PlainEntity[];
  relations: PlainRelation[];
}

/** A relation's ends need not exist. */
export function relationClaim(tx: Writer, names: Names, { from, to, relationType }: PlainRelation): Claim {
  return relation(names.endpoint(tx, from), relationType, names.endpoint(tx, to));
}

export function plainEntities(entities: readonly Entity[], facts: readonly Fact[]): PlainEntity[] {
  const observed = groupBy(facts.filter((fact) => fact.text !== null).sort(byPosition), (fact) => fact.subject_id);
  return entities.map(({ id, name, type }) => ({
    name,
    entityType: type,
    observations: (observed.get(id) ?? []).map((fact) => fact.text ?? ""),
  }));
}

export async function plainRelations(
  view: View,
  links: readonly Fact[],
  known: readonly Entity[] = [],
): Promise<PlainRelation[]> {
  const ends = await endsOf(view, links, known);
  const nameOf = (id: number | null): string => ends.get(id ?? 0)?.name ?? "";
  return links.map((fact) => ({
    from: nameOf(fact.subject_id),
    to: nameOf(fact.object_id),
    relationType: fact.predicate ?? "",
  }));
}

/** Makes one server's picture of the graph out of some entities and their facts. */
export type GraphOf<Graph> = (view: View, entities: readonly Entity[], facts: readonly Fact[]) => Promise<Graph>;

export async function wholeGraph<Graph>(
  view: View,
  graphOf: GraphOf<Graph>,
  order: (a: Entity, b: Entity) => number = byPosition,
): Promise<Graph> {
  const entities = await view.open("entities").where("hidden", "=", 0).execute();
  return graphOf(view, entities.sort(order), await view.open("facts").execute());
}

/** Entities in the order given, with the relations that have both ends among them. */
export async function graphWithin<Graph>(
  view: View,
  entities: readonly Entity[],
  graphOf: GraphOf<Graph>,
): Promise<Graph> {
  const ids = new Set(idsOf(entities));
  const facts = await view.find("facts", "subject_id", [...ids]);
  return graphOf(
    view,
    entities,
    facts.filter(({ object_id }) => object_id === null || ids.has(object_id)),
  );
}

/** Entities in creation order, with every relation that has at least one end among them. */
export async function plainSubgraph(view: View, chosen: readonly Entity[]): Promise<PlainGraph> {
  const entities = [...byId(chosen).values()].filter((entity) => !entity.hidden).sort(byPosition);
  return plainGraph(view, entities, await factsTouching(view, idsOf(entities)));
}

export const plainGraph: GraphOf<PlainGraph> = async (view, entities, all) => {
  const facts = all.filter((fact) => holdsAt(fact, view.now));
  const links = facts.filter((fact) => fact.text === null).sort(byPosition);
  return { entities: plainEntities(entities, facts), relations: await plainRelations(view, links, entities) };
};
