import { z } from "zod";
import { clearable, limited } from "../../ops/define.ts";
import * as memory from "../memory/tools.ts";

export const time = (meaning: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(`${meaning}, as an ISO 8601 date or time`);

export const newEntitySchema = memory.entitySchema.extend({
  subdomain: limited("name").optional().describe("The area of knowledge it belongs to. Omit it if it spans several"),
});
export const entitySchema = newEntitySchema.extend({
  observationTimes: z.array(z.object({ content: z.string(), occurredAt: z.string() })).optional(),
});
export const relationSchema = memory.relationSchema.extend({
  validFrom: time("When it began to hold"),
  validTo: time("When it stopped holding"),
});
export const additionSchema = memory.additionSchema.extend({ occurredAt: time("When these happened") });
export const observationSchema = z.object({
  entityName: z.string(),
  content: z.string(),
  occurredAt: z.string().optional(),
});

const newTime = (what: string): z.ZodOptional<z.ZodNullable<z.ZodString>> =>
  clearable().optional().describe(`${what}, as an ISO 8601 date or time. null clears it`);

export const entityUpdate = z.object({
  name: z.string().describe("The entity's present name"),
  newName: z.string().optional().describe("Its new name. Its relations follow"),
  entityType: limited("name").optional().describe("Its new type"),
  subdomain: clearable(limited("name")).optional().describe("Its new subdomain. null clears it"),
  observations: memory.texts.optional().describe("Replaces the whole list"),
});
export const relationUpdate = memory.storedRelationSchema.extend({
  newFrom: z.string().optional().describe("The name it should start at"),
  newTo: z.string().optional().describe("The name it should end at"),
  newRelationType: limited("name").optional().describe("Its new type"),
  validFrom: newTime("When it began to hold"),
  validTo: newTime("When it stopped holding"),
});
export const observationUpdate = z.object({
  entityName: z.string().describe("The entity's name"),
  content: z.string().describe("The observation's exact text"),
  newContent: limited("fact").optional().describe("Its new text"),
  occurredAt: newTime("When it happened"),
});

export type EntityUpdate = z.output<typeof entityUpdate>;
export type RelationUpdate = z.output<typeof relationUpdate>;
export type ObservationUpdate = z.output<typeof observationUpdate>;
