import { z } from "zod";
import { checkSize } from "../../base/limits.ts";
import { distinct } from "../../base/lists.ts";
import { Names, tagsOf, unknownEntity } from "../../graph/entities.ts";
import { observation, relation } from "../../graph/facts.ts";
import { removeEntities } from "../../graph/removal.ts";
import type { Entity } from "../../graph/schema.ts";
import { addExactly } from "../../knowledge/facts/exact.ts";
import { filled, limited, type Op } from "../../ops/define.ts";
import { eitherSpelling, endsOf, namesIn, removeObservations, removeRelations, write } from "../calls.ts";
import type { PlainRelation } from "../plain-graph.ts";
import { defineTool, type ToolReply } from "./tool.ts";

const NOT_EMPTY = "must not be empty";
const entityName = z.string().describe("The entity's exact name");

function relationOf(text: z.ZodString, type: z.ZodString): z.ZodObject<Record<keyof PlainRelation, z.ZodString>> {
  return z.object({
    from: text.describe("Name of the entity it starts at"),
    to: text.describe("Name of the entity it ends at"),
    relationType: type.describe("What links them, in active voice"),
  });
}

const done = (what: string, notes?: string[]): ToolReply => ({ status: `✅ SUCCESS: ${what}`, notes });
const skipped = (what: string, items: string[]): string[] =>
  items.length > 0 ? [`Skipped ${items.length} duplicate ${what}: ${items.join("; ")}`] : [];
const countOf = (added: boolean[]): number => added.filter(Boolean).length;

function existing(names: Names, name: string): Entity {
  const entity = names.exact(name);
  if (!entity) throw unknownEntity(name);
  return entity;
}

const createEntities = defineTool({
  name: "create_entities",
  summary: "Add entities, with their observations and tags. A name that exists is left as it is.",
  access: "agent",
  input: z.object({
    entities: z
      .array(
        z.object({
          name: filled().describe("Unique name of the entity"),
          entityType: filled(limited("name")).describe("What kind of thing it is"),
          observations: z.array(limited("fact")).default([]).describe("Statements about it"),
          tags: z.array(limited("name")).default([]).describe("Labels to find it by"),
        }),
      )
      .min(1, NOT_EMPTY),
  }),
  run: ({ entities }, context) =>
    write(context, async (tx) => {
      const names = await Names.exactly(
        tx,
        entities.map(({ name }) => name),
      );
      const known: string[] = [];
      const claims = entities.flatMap(({ name, entityType, observations, tags }, index) => {
        if (names.exact(name)) {
          known.push(JSON.stringify(name));
          return [];
        }
        checkSize("name", name, `entities[${index}].name`);
        const entity = names.create(tx, name, { type: entityType, tags });
        return observations.map((text) => observation(entity, text));
      });
      await addExactly(tx, claims);
      return done(`Created ${entities.length - known.length} entities`, skipped("entities", known));
    }),
});

const createRelations = defineTool({
  name: "create_relations",
  summary: "Add directed relations between entities that exist.",
  access: "agent",
  input: z.object({ relations: z.array(relationOf(filled(), filled(limited("name")))).min(1, NOT_EMPTY) }),
  run: ({ relations }, context) =>
    write(context, async (tx) => {
      const names = await Names.exactly(tx, endsOf(relations));
      const added = await addExactly(
        tx,
        relations.map(({ from, to, relationType }) =>
          relation(existing(names, from), relationType, existing(names, to)),
        ),
      );
      const known = relations
        .filter((_, index) => !added[index])
        .map(({ from, relationType, to }) => [from, relationType, to].map((text) => JSON.stringify(text)).join(" → "));
      return done(`Created ${countOf(added)} relations`, skipped("relations", known));
    }),
});

const addObservations = defineTool({
  name: "add_observations",
  summary: "Add observations to entities that exist.",
  access: "agent",
  adapt: eitherSpelling("observations", "observations"),
  input: z.object({
    observations: z
      .array(
        z.object({
          entityName,
          observations: z
            .array(filled(limited("fact")))
            .min(1, NOT_EMPTY)
            .describe("Statements to add"),
        }),
      )
      .min(1, NOT_EMPTY),
  }),
  run: ({ observations: items }, context) =>
    write(context, async (tx) => {
      const names = await namesIn(tx, items);
      const claims = items.flatMap((item) =>
        item.observations.map((text) => observation(existing(names, item.entityName), text)),
      );
      return done(`Added ${countOf(await addExactly(tx, claims))} observations to ${items.length} entities`);
    }),
});

/** `edit` gives an entity's new tags from those it has and those given. */
function tagTool(
  name: string,
  summary: string,
  edit: (held: string[], given: string[]) => string[],
  say: (changed: number) => string,
): Op {
  return defineTool({
    name,
    summary,
    access: "agent",
    input: z.object({
      updates: z.array(z.object({ entityName, tags: z.array(limited("name")).describe("Case-sensitive tags") })),
    }),
    run: ({ updates }, context) =>
      write(context, async (tx) => {
        const names = await namesIn(tx, updates);
        let changed = 0;
        for (const update of updates) {
          const entity = existing(names, update.entityName);
          const held = tagsOf(entity);
          const tags = edit(held, update.tags);
          changed += Math.abs(tags.length - held.length);
          names.edit(tx, entity, { tags: JSON.stringify(tags) });
        }
        return { status: `🏷️ SUCCESS: ${say(changed)} ${updates.length} entities` };
      }),
  });
}

const addTags = tagTool(
  "add_tags",
  "Add tags to entities that exist, such as a status or a category.",
  (held, given) => distinct([...held, ...given]),
  (changed) => `Added ${changed} tags to`,
);

const removeTags = tagTool(
  "remove_tags",
  "Remove tags from entities that exist.",
  (held, given) => held.filter((tag) => !given.includes(tag)),
  (changed) => `Removed ${changed} tags from`,
);

const deleteEntities = defineTool({
  name: "delete_entities",
  summary: "Remove entities, with their observations and every relation that names them.",
  access: "agent",
  input: z.object({ entityNames: z.array(z.string()).describe("Names of the entities to remove") }),
  run: ({ entityNames }, context) =>
    write(context, async (tx) => {
      const names = await Names.exactly(tx, entityNames);
      const missing = distinct(entityNames.filter((name) => !names.exact(name)));
      const named = distinct(entityNames.map((name) => names.named(name)));
      await removeEntities(tx, named);
      const notes = missing.length > 0 ? [`Not found: ${missing.map((name) => JSON.stringify(name)).join(", ")}`] : [];
      return done(`Deleted ${named.filter(({ hidden }) => !hidden).length} entities and all their relations`, notes);
    }),
});

const deleteObservations = defineTool({
  name: "delete_observations",
  summary: "Remove particular observations from entities.",
  access: "agent",
  adapt: eitherSpelling("deletions", "observations"),
  input: z.object({
    deletions: z.array(z.object({ entityName, observations: z.array(z.string()).describe("Their exact texts") })),
  }),
  run: ({ deletions }, context) =>
    write(context, async (tx) => {
      const removed = await removeObservations(tx, deletions);
      return done(`Deleted ${removed} observations from ${deletions.length} entities`);
    }),
});

const deleteRelations = defineTool({
  name: "delete_relations",
  summary: "Remove relations, leaving the entities at their ends.",
  access: "agent",
  input: z.object({ relations: z.array(relationOf(z.string(), z.string())) }),
  run: ({ relations }, context) =>
    write(context, async (tx) => done(`Deleted ${await removeRelations(tx, relations)} relations`)),
});

export const writes: Op[] = [
  createEntities,
  createRelations,
  addObservations,
  addTags,
  removeTags,
  deleteEntities,
  deleteObservations,
  deleteRelations,
];
