import { byText } from "../../base/lists.ts";
import { tagsOf } from "../../graph/entities.ts";
import { type GraphOf, type PlainEntity, type PlainRelation, plainGraph } from "../plain-graph.ts";

/** The plain graph with each entity's tags, and with relations in the order of their three names. */
export interface TaggedGraph {
  entities: (PlainEntity & { tags: string[] })[];
  relations: PlainRelation[];
}

export const taggedGraph: GraphOf<TaggedGraph> = async (view, entities, facts) => {
  const plain = await plainGraph(view, entities, facts);
  const tags = entities.map(tagsOf);
  return {
    entities: plain.entities.map((entity, index) => ({ ...entity, tags: tags[index] ?? [] })),
    relations: plain.relations.sort(
      (a, b) => byText(a.from, b.from) || byText(a.to, b.to) || byText(a.relationType, b.relationType),
    ),
  };
};
