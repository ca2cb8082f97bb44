import { z } from "zod";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { defineOp, type Op } from "../../ops/define.ts";
import { pretty, tool, write } from "../calls.ts";
import { entitiesWhere, observationsWhere, relationsWhere } from "./queries.ts";
import {
  entitySchema,
  entityUpdate,
  observationSchema,
  observationUpdate,
  relationSchema,
  relationUpdate,
  time,
} from "./schemas.ts";
import { updateEntity, updateObservation, updateRelation } from "./updates.ts";

/** Each kind has a tool that queries it and one that updates it. Both return a list of it. */
const KINDS = { entities: entitySchema, relations: relationSchema, observations: observationSchema };
type Kind = keyof typeof KINDS;

const listOf = (kind: Kind): z.ZodObject => z.object({ [kind]: z.array(KINDS[kind]) });
const exactly = (what: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(`The exact ${what}`);

function queryTool<Filter extends z.ZodObject>(
  kind: Kind,
  summary: string,
  input: Filter,
  find: (view: View, filter: z.output<Filter>) => Promise<object[]>,
): Op {
  return defineOp({
    ...tool(`query_${kind}`),
    summary,
    access: "reader",
    idempotent: true,
    input,
    output: listOf(kind),
    run: async (filter, { graph }) => ({ [kind]: await graph.read((view) => find(view, filter)) }),
    text: (result) => pretty(result[kind]),
  });
}

/** Each update sees those before it. */
function updateTool<Update>(
  kind: Kind,
  summary: string,
  update: z.ZodType<Update>,
  apply: (tx: Writer, update: Update, path: string) => Promise<object>,
): Op {
  return defineOp({
    ...tool(`update_${kind}`),
    summary: `${summary} A field left out stays as it is.`,
    access: "agent",
    destructive: true,
    input: z.object({ updates: z.array(update) }),
    output: listOf(kind),
    run: ({ updates }, context) =>
      write(context, async (tx) => {
        const results: object[] = [];
        for (const [index, one] of updates.entries()) results.push(await apply(tx, one, `updates[${index}]`));
        return { [kind]: results };
      }),
    text: (result) => pretty(result[kind]),
  });
}

export const queryAndUpdateTools: Op[] = [
  queryTool(
    "entities",
    "List the entities that match every given field. With none, list all.",
    z.object({ name: exactly("name"), entityType: exactly("type"), subdomain: exactly("subdomain") }),
    entitiesWhere,
  ),
  queryTool(
    "relations",
    "List the relations that match every given field. Without at, ended and future ones are included.",
    z.object({
      from: exactly("name it starts at"),
      relationType: exactly("type"),
      to: exactly("name it ends at"),
      at: time("When it must hold"),
    }),
    relationsWhere,
  ),
  queryTool(
    "observations",
    "List observations, by entity and time. since or until leaves out those that have no time.",
    z.object({
      entityName: exactly("name of their entity"),
      since: time("The earliest time to include"),
      until: time("The first time to leave out"),
    }),
    observationsWhere,
  ),
  updateTool(
    "entities",
    "Rename entities, or change their type, subdomain or observations.",
    entityUpdate,
    updateEntity,
  ),
  updateTool("relations", "Change the ends, type or times of relations.", relationUpdate, updateRelation),
  updateTool("observations", "Change the text or time of observations.", observationUpdate, updateObservation),
];
