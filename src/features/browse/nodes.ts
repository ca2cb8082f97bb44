import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { byId, idsOf } from "../../base/lists.ts";
import { Names, tagsOf, unknownEntity } from "../../graph/entities.ts";
import type { Entity } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";
import { amount, capped, MOST_COUNTED } from "./pages.ts";

export const heading = z.object({ id: z.string(), name: z.string(), type: z.string(), tags: z.array(z.string()) });

export const node = heading.extend({
  facts: amount.describe("Statements about it"),
  links: amount.describe("Relations in either direction, ended ones included"),
  placeholder: z.boolean().optional().describe("The end of a relation that was never created as an entity"),
});
type GraphNode = z.output<typeof node>;

export function headingOf(view: View, entity: Entity): z.output<typeof heading> {
  return { id: view.publicId("entity", entity.id), name: entity.name, type: entity.type, tags: tagsOf(entity) };
}

export function headingLine({ name, type, tags }: z.output<typeof heading>): string {
  return `${name} (${[type, ...tags.map((tag) => `#${tag}`)].join(" ")})`;
}

function countOf(condition: RawBuilder<unknown>): RawBuilder<number> {
  return sql<number>`(select count(*) from (select 1 from facts f
    where f.project_id = entities.project_id and f.removed_in is null and ${condition}
    limit ${sql.lit(MOST_COUNTED + 1)}) found)`;
}

export async function nodesOf(view: View, entities: readonly Entity[]): Promise<GraphNode[]> {
  const counted = [
    countOf(sql`f.subject_id = entities.id and f.predicate is null`).as("facts"),
    countOf(sql`f.subject_id = entities.id and f.predicate is not null`).as("outgoing"),
    countOf(sql`f.object_id = entities.id and f.subject_id != entities.id`).as("incoming"),
  ];
  const rows = view.open("entities").clearSelect().select("id").select(counted);
  const counts = byId(await rows.where("id", "in", idsOf(entities)).execute());
  return entities.map((entity) => {
    const { facts = 0, outgoing = 0, incoming = 0 } = counts.get(entity.id) ?? {};
    return {
      ...headingOf(view, entity),
      facts: capped(facts),
      links: capped(outgoing + incoming),
      placeholder: entity.hidden === 1 || undefined,
    };
  });
}

export async function requireEntity(view: View, name: string): Promise<Entity> {
  const names = await Names.load(view, [name]);
  const entity = names.resolve(name, { accents: true }) ?? names.named(name);
  if (!entity) throw unknownEntity(name);
  return entity;
}

/** An entity's facts at each end, as queries that share no row. */
export function ends(view: View, { id }: Entity): [Rows<"facts">, Rows<"facts">] {
  const facts = view.open("facts");
  return [facts.where("subject_id", "=", id), facts.where("object_id", "=", id).where("subject_id", "!=", id)];
}

/** The true numbers, however large. */
export async function exactCounts(view: View, entity: Entity): Promise<{ facts: number; links: number }> {
  const counts = { facts: 0, links: 0 };
  for (const rows of ends(view, entity)) {
    const { all, links } = await rows
      .clearSelect()
      .select((eb) => [eb.fn.countAll<number>().as("all"), eb.fn.count<number>("predicate").as("links")])
      .executeTakeFirstOrThrow();
    counts.facts += all - links;
    counts.links += links;
  }
  return counts;
}
