import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { isRecord } from "../../ops/arguments.ts";
import type { Op } from "../../ops/define.ts";
import type { Tool } from "../calls.ts";
import { defineSuccessTool } from "../success.ts";

export type JsonFields = Record<string, unknown>;

// These two advertise a type but take any value, so that a string of bad JSON reaches the tool.
export const jsonObject = (description: string): z.ZodOptional<z.ZodUnknown> =>
  z.unknown().meta({ type: "object", description }).optional();
export const jsonNames = (description: string): z.ZodOptional<z.ZodUnknown> =>
  z
    .unknown()
    .meta({ type: "array", items: { type: "string" }, description })
    .optional();

/** An answer in the original, not an error. It quotes nothing, as the text may hold a secret. */
class BadJson extends Error {}

/** Valid JSON was decoded on the way in, so a string that is left is not. */
function decoded(field: string, value: unknown, kind: string, fits: boolean): unknown {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "string") throw new BadJson(`Invalid JSON in ${field}. Send ${kind}.`);
  if (!fits) throw invalid(`Nothing was done: ${field} is not ${kind}.`, "Correct that and call again.");
  return value;
}

export function objectIn(field: string, value: unknown): JsonFields | undefined {
  return decoded(field, value, "an object", isRecord(value)) as JsonFields | undefined;
}

export function namesIn(field: string, value: unknown): string[] {
  const fits = Array.isArray(value) && value.every((item) => typeof item === "string");
  return (decoded(field, value, "a list of strings", fits) as string[] | undefined) ?? [];
}

export function needed<T>(field: string, value: T | undefined, operation: string): T {
  if (value !== undefined && value !== "") return value;
  throw invalid(`Nothing was done: ${operation} needs ${field}.`, `Give ${field} and call again.`);
}

interface SkillsTool<Input extends z.ZodObject> extends Tool<Input, object> {
  /** What else the answer to bad JSON holds. */
  unread?(error: string): object;
}

export function defineTool<Input extends z.ZodObject>({ unread, ...tool }: SkillsTool<Input>): Op {
  return defineSuccessTool(tool, (error) =>
    error instanceof BadJson ? { error: error.message, ...unread?.(error.message) } : undefined,
  );
}
