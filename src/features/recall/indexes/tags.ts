import { sql } from "kysely";
import { distinct } from "../../../base/lists.ts";
import { digest, head } from "../../../base/text.ts";
import type { Tables } from "../../../db/database.ts";
import { tagsOf } from "../../../graph/entities.ts";
import type { Entity } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Delta } from "../../../graph/writer.ts";

/** Whole, case-sensitive tags, of which an entity must have one, or `all`. */
export interface TagFilter {
  tags: readonly string[];
  all: boolean;
}

/** At three bytes a unit, a row still fits PostgreSQL's index. Names that are equal this far keep creation order. */
const NAME_UNITS = 800;

const tagKey = (tag: string): string => digest(tag, 16);

export function tagRows(
  entity: Pick<Entity, "project_id" | "id" | "name" | "tags" | "hidden"> | undefined,
): Tables["entity_tags"][] {
  if (!entity || entity.hidden) return [];
  const { project_id, id: entity_id } = entity;
  const name = head(entity.name, NAME_UNITS);
  return distinct(tagsOf(entity)).map((tag) => ({ project_id, tag: tagKey(tag), name, entity_id }));
}

export async function followTags({ session, project }: View, { entities }: Delta): Promise<void> {
  const changed = entities.filter(({ before }) => before && before.tags !== "[]");
  if (changed.length > 0) {
    await session.sql
      .deleteFrom("entity_tags")
      .where("project_id", "=", project.id)
      .where("entity_id", ">", sql.lit(0))
      .where("entity_id", "in", distinct(changed.map(({ before }) => before?.id)))
      .execute();
  }
  await session.insert(
    "entity_tags",
    entities.flatMap(({ after }) => tagRows(after)),
  );
}

/** The next entities with a tag, in name order. */
export function nextTagged(
  view: View,
  tag: string,
  after: { name: string; entity_id: number } | undefined,
  limit: number,
): Promise<{ name: string; entity_id: number }[]> {
  return view.session.sql
    .selectFrom("entity_tags")
    .select(["name", "entity_id"])
    .where("project_id", "=", view.project.id)
    .where("tag", "=", tagKey(tag))
    .where(sql<boolean>`(name, entity_id) > (${after?.name ?? ""}, ${after?.entity_id ?? 0})`)
    .orderBy("name")
    .orderBy("entity_id")
    .limit(limit)
    .execute();
}

export function hasTags(entity: Entity, { tags, all }: TagFilter): boolean {
  const held = new Set(tagsOf(entity));
  return all ? tags.every((tag) => held.has(tag)) : tags.some((tag) => held.has(tag));
}

/** A stretch of the entities that pass the filter, in name order, and how many there are in all. */
export async function taggedEntities(
  view: View,
  { tags, all }: TagFilter,
  { offset, limit }: { offset: number; limit: number },
): Promise<{ ids: number[]; total: number }> {
  const db = view.session.sql;
  const keys = distinct(tags).map(tagKey);
  const rows = db.selectFrom("entity_tags").select("entity_id").where("project_id", "=", view.project.id);
  const matches =
    keys.length === 1
      ? rows.where("tag", "=", keys[0] ?? "")
      : rows
          .where("tag", "in", keys)
          .groupBy(["name", "entity_id"])
          .having(sql`count(*)`, ">=", all ? keys.length : 1);
  const count = db.selectFrom(matches.as("matches")).select(sql<number>`count(*)`.as("total"));
  const { total } = await count.executeTakeFirstOrThrow();
  if (offset >= total) return { ids: [], total };
  const page = await matches.orderBy("name").orderBy("entity_id").limit(limit).offset(offset).execute();
  return { ids: page.map((row) => row.entity_id), total };
}
