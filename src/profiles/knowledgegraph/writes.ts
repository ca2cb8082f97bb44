import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { Names, tagsOf } from "../../graph/entities.ts";
import { observation, relation } from "../../graph/facts.ts";
import { removeEntities } from "../../graph/removal.ts";
import type { Writer } from "../../graph/writer.ts";
import { addExactly } from "../../knowledge/facts/exact.ts";
import { filled, limited, type Op } from "../../ops/define.ts";
import {
  addEntities,
  eitherSpelling,
  endsOf,
  existing,
  namesIn,
  removeObservations,
  removeRelations,
  write,
} from "../calls.ts";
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

interface WriteTool<Input extends z.ZodObject> extends Pick<Op, "name" | "summary" | "adapt"> {
  input: Input;
  run(input: z.output<Input>, tx: Writer): Promise<ToolReply>;
}

function defineWrite<Input extends z.ZodObject>({ run, ...tool }: WriteTool<Input>): Op {
  return defineTool({ ...tool, access: "agent", run: (input, context) => write(context, (tx) => run(input, tx)) });
}

/** `edit` gives an entity's new tags from those it has and those given. */
function tagTool(
  name: string,
  summary: string,
  edit: (held: string[], given: string[]) => string[],
  say: (changed: number) => string,
): Op {
  return defineWrite({
    name,
    summary,
    input: z.object({
      updates: z.array(z.object({ entityName, tags: z.array(limited("name")).describe("Case-sensitive tags") })),
    }),
    async run({ updates }, tx) {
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
    },
  });
}

export const writes: Op[] = [
  defineWrite({
    name: "create_entities",
    summary: "Add entities, with their observations and tags. A name that exists is left as it is.",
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
    async run({ entities }, tx) {
      const added = await addEntities(tx, entities);
      const known = entities.filter((_, index) => !added[index]).map(({ name }) => JSON.stringify(name));
      return done(`Created ${countOf(added)} entities`, skipped("entities", known));
    },
  }),

  defineWrite({
    name: "create_relations",
    summary: "Add directed relations between entities that exist.",
    input: z.object({ relations: z.array(relationOf(filled(), filled(limited("name")))).min(1, NOT_EMPTY) }),
    async run({ relations }, tx) {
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
    },
  }),

  defineWrite({
    name: "add_observations",
    summary: "Add observations to entities that exist.",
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
    async run({ observations: items }, tx) {
      const names = await namesIn(tx, items);
      const claims = items.flatMap((item) =>
        item.observations.map((text) => observation(existing(names, item.entityName), text)),
      );
      return done(`Added ${countOf(await addExactly(tx, claims))} observations to ${items.length} entities`);
    },
  }),

  tagTool(
    "add_tags",
    "Add tags to entities that exist, such as a status or a category.",
    (held, given) => distinct([...held, ...given]),
    (changed) => `Added ${changed} tags to`,
  ),

  tagTool(
    "remove_tags",
    "Remove tags from entities that exist.",
    (held, given) => held.filter((tag) => !given.includes(tag)),
    (changed) => `Removed ${changed} tags from`,
  ),

  defineWrite({
    name: "delete_entities",
    summary: "Remove entities, with their observations and every relation that names them.",
    input: z.object({ entityNames: z.array(z.string()).describe("Names of the entities to remove") }),
    async run({ entityNames }, tx) {
      const names = await Names.exactly(tx, entityNames);
      const missing = distinct(entityNames.filter((name) => !names.exact(name)));
      const named = distinct(entityNames.map((name) => names.named(name)));
      await removeEntities(tx, named);
      const notes = missing.length > 0 ? [`Not found: ${missing.map((name) => JSON.stringify(name)).join(", ")}`] : [];
      return done(`Deleted ${named.filter(({ hidden }) => !hidden).length} entities and all their relations`, notes);
    },
  }),

  defineWrite({
    name: "delete_observations",
    summary: "Remove particular observations from entities.",
    adapt: eitherSpelling("deletions", "observations"),
    input: z.object({
      deletions: z.array(z.object({ entityName, observations: z.array(z.string()).describe("Their exact texts") })),
    }),
    async run({ deletions }, tx) {
      const removed = await removeObservations(tx, deletions);
      return done(`Deleted ${removed} observations from ${deletions.length} entities`);
    },
  }),

  defineWrite({
    name: "delete_relations",
    summary: "Remove relations, leaving the entities at their ends.",
    input: z.object({ relations: z.array(relationOf(z.string(), z.string())) }),
    run: async ({ relations }, tx) => done(`Deleted ${await removeRelations(tx, relations)} relations`),
  }),
];
