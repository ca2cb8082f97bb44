import { byId, distinct } from "../../base/lists.ts";
import { digest } from "../../base/text.ts";
import { factsWithPredicate } from "../../graph/facts.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";

export const CONCEPT_TYPE = "concept";

/** The properties of an entity that is made only to stand for a concept. They keep its plain name. */
export const impliedBy = (label: string): string => JSON.stringify({ concept: label });

/** Shared by the records of one concept from one source. */
export const conceptKey = (record: Record<"label" | "level" | "source" | "source_type", string>): string =>
  digest(JSON.stringify([record.label, record.level, record.source, record.source_type]));

export function isImplied({ type, properties }: Pick<Entity, "type" | "properties">): boolean {
  return type === CONCEPT_TYPE && properties !== null && "concept" in JSON.parse(properties);
}

/** The entities that count as such: neither placeholders nor those that only stand for a concept. */
export function countedEntities(view: View): Rows<"entities"> {
  return view
    .open("entities")
    .where("hidden", "=", 0)
    .where((eb) =>
      eb.or([
        eb("type", "!=", CONCEPT_TYPE),
        eb("properties", "is", null),
        eb("properties", "not like", '%"concept":%'),
      ]),
    );
}

/**
 * Up to `most` open facts, ended ones included, with an end or a predicate that is linked to one of these concepts.
 * Those of an earlier concept come first; then those found by their predicate, and the newer.
 */
export async function factsUnderConcepts(view: View, conceptIds: readonly number[], most: number): Promise<Fact[]> {
  const found = new Map<number, Fact>();
  const take = (facts: Fact[]): void => {
    for (const fact of [...byId(facts).values()].sort((a, b) => b.id - a.id)) found.set(fact.id, fact);
  };
  for (const id of conceptIds) {
    if (found.size >= most) break;
    const links = await view.open("concept_links").where("concept_id", "=", id).limit(most).execute();
    for (const predicate of distinct(links.map((link) => link.predicate)).sort()) {
      if (found.size < most)
        take(await factsWithPredicate(view, predicate).orderBy("subject_id", "desc").limit(most).execute());
    }
    const ends = distinct(links.map((link) => link.entity_id));
    if (ends.length === 0 || found.size >= most) continue;
    const at = (end: "subject_id" | "object_id"): Promise<Fact[]> =>
      view.open("facts").where(end, "in", ends).limit(most).execute();
    take([...(await at("subject_id")), ...(await at("object_id"))]);
  }
  return [...found.values()].slice(0, most);
}
