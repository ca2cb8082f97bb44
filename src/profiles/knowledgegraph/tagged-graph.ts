import { byId, byText, idsOf } from "../../base/lists.ts";
import { byName, tagsOf } from "../../graph/entities.ts";
import { holdsAt } from "../../graph/facts.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { type PlainEntity, type PlainRelation, plainEntities, plainRelations } from "../plain-graph.ts";

/** The plain graph with each entity's tags, and with relations in the order of their three names. */
export interface TaggedGraph {
  entities: (PlainEntity & { tags: string[] })[];
  relations: PlainRelation[];
}

/** Entities in the order given, with the relations that have both ends among them. */
export async function taggedSubgraph(view: View, entities: readonly Entity[]): Promise<TaggedGraph> {
  const chosen = byId(entities);
  const facts = await view.find("facts", "subject_id", idsOf(entities));
  const within = facts.filter(({ object_id }) => object_id === null || chosen.has(object_id));
  return taggedGraph(view, entities, within);
}

export async function wholeTaggedGraph(view: View): Promise<TaggedGraph> {
  const entities = await view.open("entities").where("hidden", "=", 0).execute();
  return taggedGraph(view, entities.sort(byName), await view.open("facts").execute());
}

async function taggedGraph(view: View, entities: readonly Entity[], all: readonly Fact[]): Promise<TaggedGraph> {
  const facts = all.filter((fact) => holdsAt(fact, view.now));
  const links = facts.filter((fact) => fact.text === null);
  const tags = entities.map(tagsOf);
  return {
    entities: plainEntities(entities, facts).map((entity, index) => ({ ...entity, tags: tags[index] ?? [] })),
    relations: (await plainRelations(view, links, entities)).sort(
      (a, b) => byText(a.from, b.from) || byText(a.to, b.to) || byText(a.relationType, b.relationType),
    ),
  };
}
