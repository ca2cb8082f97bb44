import { z } from "zod";
import { checkSize } from "../../base/limits.ts";
import { distinct } from "../../base/lists.ts";
import { Names } from "../../graph/entities.ts";
import { observation } from "../../graph/facts.ts";
import { removeEntities } from "../../graph/removal.ts";
import type { Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { addExactly, type FactFilter } from "../../knowledge/facts/exact.ts";
import { defineOp, limited, type Op, type OpContext } from "../../ops/define.ts";
import {
  addEntities,
  eitherSpelling,
  endsOf,
  entitiesNamed,
  existing,
  namesIn,
  pretty,
  removeObservations,
  removeRelations,
  tool,
  write,
} from "../calls.ts";
import { periodAfter } from "../domain/updates.ts";
import { type GraphOf, relationClaim, wholeGraph } from "../plain-graph.ts";
import type { TimedEntity, TimedGraph, TimedRelation } from "../timed-graph.ts";

export const texts = z.array(limited("fact"));
export const entitySchema = z.object({
  name: z.string().describe("Unique name of the entity"),
  entityType: limited("name").describe("What kind of thing it is"),
  observations: texts.describe("Statements about it"),
});
export const relationSchema = z.object({
  from: z.string().describe("Name of the entity it starts at"),
  to: z.string().describe("Name of the entity it ends at"),
  relationType: limited("name").describe("What links them, in active voice"),
});
/** A relation that is looked up may be over the limits, as an import keeps such. */
export const storedRelationSchema = relationSchema.extend({ relationType: z.string().describe("What links them") });
export const additionSchema = z.object({
  entityName: z.string().describe("The entity's name"),
  contents: texts.describe("Statements to add"),
});

/** How the nine tools differ between the official memory server and a fork of it. A schema drops the fields it lacks. */
interface ServerVariant {
  newEntity: z.ZodType<TimedEntity>;
  entity: z.ZodType<TimedEntity>;
  relation: z.ZodType<TimedRelation>;
  addition: z.ZodType<z.output<typeof additionSchema> & { occurredAt?: string }>;
  shows: FactFilter;
  graphOf: GraphOf<TimedGraph>;
  subgraph(view: View, entities: readonly Entity[]): Promise<TimedGraph>;
  search: { summary: string; query: string; find(view: View, query: string): Promise<Entity[]> };
}

type Deleted = { success: boolean; message: string };

const deletes = {
  access: "agent",
  destructive: true,
  idempotent: true,
  output: z.object({ success: z.boolean(), message: z.string() }),
  text: ({ message }: Deleted): string => message,
} as const;

/** Deleting what is not there is a success too. */
async function deleted(what: string, context: OpContext, work: (tx: Writer) => Promise<unknown>): Promise<Deleted> {
  await write(context, work);
  return { success: true, message: `${what} deleted successfully` };
}

const writes = (variant: ServerVariant): Op[] => [
  defineOp({
    ...tool("create_entities"),
    summary: "Add entities to the knowledge graph. A name that exists is left as it is.",
    access: "agent",
    input: z.object({ entities: z.array(variant.newEntity) }),
    output: z.object({ entities: z.array(variant.newEntity) }),
    run: ({ entities }, context) =>
      write(context, async (tx) => {
        const added = await addEntities(tx, entities);
        const created = entities.filter((_, index) => added[index]);
        return { entities: created.map((entity) => ({ ...entity, observations: distinct(entity.observations) })) };
      }),
    text: ({ entities }) => pretty(entities),
  }),
  defineOp({
    ...tool("create_relations"),
    summary: "Add directed relations between entities. Word each in active voice.",
    access: "agent",
    input: z.object({ relations: z.array(variant.relation) }),
    output: z.object({ relations: z.array(variant.relation) }),
    run: ({ relations }, context) =>
      write(context, async (tx) => {
        const names = await Names.exactly(tx, endsOf(relations));
        for (const name of endsOf(relations))
          if (!names.named(name)) checkSize("name", name, "a relation's from or to");
        const claims = relations.map((item, index) => ({
          ...relationClaim(tx, names, item),
          details: periodAfter(undefined, item, `relations[${index}]`),
        }));
        const added = await addExactly(tx, claims, { shows: variant.shows });
        return { relations: relations.filter((_, index) => added[index]) };
      }),
    text: ({ relations }) => pretty(relations),
  }),
  defineOp({
    ...tool("add_observations"),
    summary: "Add observations to entities that exist.",
    access: "agent",
    adapt: eitherSpelling("observations", "contents"),
    input: z.object({ observations: z.array(variant.addition) }),
    output: z.object({
      results: z.array(z.object({ entityName: z.string(), addedObservations: z.array(z.string()) })),
    }),
    run: ({ observations }, context) =>
      write(context, async (tx) => {
        const names = await namesIn(tx, observations);
        const claims = observations.flatMap(({ entityName, contents, occurredAt }, index) => {
          const entity = existing(names, entityName);
          const details = periodAfter(undefined, { occurredAt }, `observations[${index}]`);
          return contents.map((text) => ({ ...observation(entity, text), details }));
        });
        const added = (await addExactly(tx, claims, { shows: variant.shows })).values();
        return {
          results: observations.map(({ entityName, contents }) => ({
            entityName,
            addedObservations: contents.filter(() => added.next().value),
          })),
        };
      }),
    text: ({ results }) => pretty(results),
  }),
  defineOp({
    ...tool("delete_entities"),
    ...deletes,
    summary: "Remove entities, with their observations and every relation that names them.",
    input: z.object({ entityNames: z.array(z.string()).describe("Names of the entities to remove") }),
    run: ({ entityNames }, context) =>
      deleted("Entities", context, async (tx) => {
        const names = await Names.exactly(tx, entityNames);
        await removeEntities(tx, distinct(entityNames.map((name) => names.named(name))));
      }),
  }),
  defineOp({
    ...tool("delete_observations"),
    ...deletes,
    summary: "Remove particular observations from entities.",
    adapt: eitherSpelling("deletions", "observations"),
    input: z.object({
      deletions: z.array(
        z.object({
          entityName: z.string().describe("The entity's name"),
          observations: z.array(z.string()).describe("Their exact texts"),
        }),
      ),
    }),
    run: ({ deletions }, context) =>
      deleted("Observations", context, (tx) => removeObservations(tx, deletions, variant.shows)),
  }),
  defineOp({
    ...tool("delete_relations"),
    ...deletes,
    summary: "Remove relations from the knowledge graph.",
    input: z.object({ relations: z.array(storedRelationSchema) }),
    run: ({ relations }, context) =>
      deleted("Relations", context, (tx) => removeRelations(tx, relations, variant.shows)),
  }),
];

function reads(variant: ServerVariant): Op[] {
  const output = z.object({ entities: z.array(variant.entity), relations: z.array(variant.relation) });
  const read = { access: "reader", idempotent: true, output, text: pretty } as const;
  return [
    defineOp({
      ...tool("read_graph"),
      ...read,
      summary: "Return the whole knowledge graph.",
      input: z.object({}),
      run: (_, { graph }) => graph.read((view) => wholeGraph(view, variant.graphOf)),
    }),
    defineOp({
      ...tool("search_nodes"),
      ...read,
      summary: variant.search.summary,
      input: z.object({ query: limited("fact").describe(variant.search.query) }),
      run: ({ query }, { graph }) =>
        graph.read(async (view) => variant.subgraph(view, await variant.search.find(view, query))),
    }),
    defineOp({
      ...tool("open_nodes"),
      ...read,
      summary: "Return entities by their exact names, with their relations.",
      input: z.object({ names: z.array(z.string()).describe("Names of the entities") }),
      run: ({ names }, { graph }) =>
        graph.read(async (view) => variant.subgraph(view, await entitiesNamed(view, names))),
    }),
  ];
}

export const memoryTools = (variant: ServerVariant): Op[] => [...writes(variant), ...reads(variant)];
