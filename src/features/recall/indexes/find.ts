import { byId, distinct } from "../../../base/lists.ts";
import type { Database } from "../../../db/database.ts";
import { byName } from "../../../graph/entities.ts";
import type { Entity } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { entitiesLike } from "./fuzzy.ts";
import { entitiesContaining } from "./substrings.ts";
import { hasTags, type TagFilter, taggedEntities } from "./tags.ts";
import { Vocabulary } from "./vocabulary.ts";

interface EntitySearch {
  /** The matches of each in turn, without repeats. With none, the tags alone decide. */
  queries: readonly string[];
  /** Makes the search fuzzy. */
  threshold?: number;
  filter: TagFilter;
  offset: number;
  limit: number;
}

/** One page of the entities that match by text and tags, with no ranking but by spelling, and how many match in all. */
export async function findEntities(
  db: Database,
  view: View,
  { queries, threshold, filter, offset, limit }: EntitySearch,
): Promise<{ entities: Entity[]; total: number }> {
  if (queries.length === 0) {
    const { ids, total } = await taggedEntities(view, filter, { offset, limit });
    const found = byId(await view.find("entities", "id", ids));
    return { entities: distinct(ids.map((id) => found.get(id))), total };
  }
  const matches = new Map<number, Entity>();
  for (const query of distinct(queries)) {
    const found =
      threshold === undefined
        ? (await entitiesContaining(view, query, { tags: true })).sort(byName)
        : await entitiesLike(view, await Vocabulary.of(db.original ?? db, view), query, threshold);
    for (const entity of found) {
      if (!entity.hidden && (filter.tags.length === 0 || hasTags(entity, filter))) matches.set(entity.id, entity);
    }
  }
  return { entities: [...matches.values()].slice(offset, offset + limit), total: matches.size };
}
