import { z } from "zod";
import { optionalTime } from "../../base/time.ts";
import type { Writer } from "../../graph/writer.ts";
import { clearable, defineOp, limited, type Op, type OpContext } from "../../ops/define.ts";
import { pretty, tool, write } from "../calls.ts";
import { storedRelationSchema, texts } from "../memory/tools.ts";
import { entitiesWhere, observationsWhere, relationsWhere } from "./queries.ts";
import { entitySchema, observationSchema, relationSchema, time } from "./schemas.ts";
import { updateEntity, updateObservation, updateRelation } from "./updates.ts";

const listing = (result: object): string => pretty(Object.values(result)[0]);
const queries = { access: "reader", idempotent: true, text: listing } as const;
const updates = { access: "agent", destructive: true, text: listing } as const;

const entities = z.object({ entities: z.array(entitySchema) });
const relations = z.object({ relations: z.array(relationSchema) });
const observations = z.object({ observations: z.array(observationSchema) });

const exactly = (what: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(`The exact ${what}`);
const newTime = (what: string): z.ZodOptional<z.ZodNullable<z.ZodString>> =>
  clearable().optional().describe(`${what}, as an ISO 8601 date or time. null clears it`);

/** Each update sees those before it. */
function applyAll<Update, Result>(
  context: OpContext,
  list: Update[],
  apply: (tx: Writer, update: Update, path: string) => Promise<Result>,
): Promise<Result[]> {
  return write(context, async (tx) => {
    const results: Result[] = [];
    for (const [index, update] of list.entries()) results.push(await apply(tx, update, `updates[${index}]`));
    return results;
  });
}

const queryEntities = defineOp({
  ...tool("query_entities"),
  ...queries,
  summary: "List the entities that match every given field. With none, list all.",
  input: z.object({ name: exactly("name"), entityType: exactly("type"), subdomain: exactly("subdomain") }),
  output: entities,
  run: async (filter, { graph }) => ({ entities: await graph.read((view) => entitiesWhere(view, filter)) }),
});

const queryRelations = defineOp({
  ...tool("query_relations"),
  ...queries,
  summary: "List the relations that match every given field. Without at, ended and future ones are included.",
  input: z.object({
    from: exactly("name it starts at"),
    relationType: exactly("type"),
    to: exactly("name it ends at"),
    at: time("When it must hold"),
  }),
  output: relations,
  async run({ at, ...ends }, { graph }) {
    const filter = { ...ends, at: optionalTime(at, "at")?.ms };
    return { relations: await graph.read((view) => relationsWhere(view, filter)) };
  },
});

const queryObservations = defineOp({
  ...tool("query_observations"),
  ...queries,
  summary: "List observations, by entity and time. since or until leaves out those that have no time.",
  input: z.object({
    entityName: exactly("name of their entity"),
    since: time("The earliest time to include"),
    until: time("The first time to leave out"),
  }),
  output: observations,
  async run({ entityName, since, until }, { graph }) {
    const filter = { entityName, since: optionalTime(since, "since")?.ms, until: optionalTime(until, "until")?.ms };
    return { observations: await graph.read((view) => observationsWhere(view, filter)) };
  },
});

const updateEntities = defineOp({
  ...tool("update_entities"),
  ...updates,
  summary: "Rename entities, or change their type, subdomain or observations. A field left out stays as it is.",
  input: z.object({
    updates: z.array(
      z.object({
        name: z.string().describe("The entity's present name"),
        newName: z.string().optional().describe("Its new name. Its relations follow"),
        entityType: limited("name").optional().describe("Its new type"),
        subdomain: clearable(limited("name")).optional().describe("Its new subdomain. null clears it"),
        observations: texts.optional().describe("Replaces the whole list"),
      }),
    ),
  }),
  output: entities,
  run: async (input, context) => ({ entities: await applyAll(context, input.updates, updateEntity) }),
});

const updateRelations = defineOp({
  ...tool("update_relations"),
  ...updates,
  summary: "Change the ends, type or times of relations. A field left out stays as it is.",
  input: z.object({
    updates: z.array(
      storedRelationSchema.extend({
        newFrom: z.string().optional().describe("The name it should start at"),
        newTo: z.string().optional().describe("The name it should end at"),
        newRelationType: limited("name").optional().describe("Its new type"),
        validFrom: newTime("When it began to hold"),
        validTo: newTime("When it stopped holding"),
      }),
    ),
  }),
  output: relations,
  run: async (input, context) => ({ relations: await applyAll(context, input.updates, updateRelation) }),
});

const updateObservations = defineOp({
  ...tool("update_observations"),
  ...updates,
  summary: "Change the text or time of observations. A field left out stays as it is.",
  input: z.object({
    updates: z.array(
      z.object({
        entityName: z.string().describe("The entity's name"),
        content: z.string().describe("The observation's exact text"),
        newContent: limited("fact").optional().describe("Its new text"),
        occurredAt: newTime("When it happened"),
      }),
    ),
  }),
  output: observations,
  run: async (input, context) => ({ observations: await applyAll(context, input.updates, updateObservation) }),
});

export const queryAndUpdateTools: Op[] = [
  queryEntities,
  queryRelations,
  queryObservations,
  updateEntities,
  updateRelations,
  updateObservations,
];
