import { z } from "zod";
import { CairnError, type ErrorKind, invalid } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Op } from "../../ops/define.ts";
import type { Tool } from "../calls.ts";
import { defineSuccessTool } from "../success.ts";

/** These are answers in the original. Anything else, such as what a policy stops, is an error. */
const REFUSALS: readonly ErrorKind[] = ["invalid", "not_found", "conflict"];

/** What `run` refuses by throwing becomes `{success: false, error}`. */
export function defineTool<Input extends z.ZodObject>(tool: Tool<Input, object>): Op {
  return defineSuccessTool(tool, (error) =>
    error instanceof CairnError && REFUSALS.includes(error.kind)
      ? { error: `${error.message} ${error.fix}` }
      : undefined,
  );
}

/** Advertises the list but takes any text, so that `oneOf` can refuse it as the original does. */
export const listed = (values: readonly string[]): z.ZodString => z.string().meta({ enum: [...values] });

export function oneOf<const T extends string>(field: string, value: string, values: readonly T[]): T {
  const found = values.find((known) => known === value);
  if (found === undefined) throw invalid(`${field} cannot be ${quoted(value)}.`, `Use one of: ${values.join(", ")}.`);
  return found;
}

export function checkRange(fields: Record<string, number | undefined>, most = 1): void {
  for (const [field, value] of Object.entries(fields)) {
    if (value !== undefined && (value < 0 || value > most))
      throw invalid(`${field} cannot be ${value}.`, `Give a number from 0 to ${most}.`);
  }
}
