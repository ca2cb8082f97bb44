import { z } from "zod";
import { invalid } from "../base/errors.ts";

export const dryRunField = z.boolean().optional().describe("Only report what would happen");

export const asOfField = z.string().optional().describe("ISO date: what was true then, instead of now");

export const sinceField = z.string().optional().describe("ISO time, or a span back such as 30m, 2h or 7d");

/** Which of an edit's fields its action takes. */
export interface ActionFields<Edit> {
  needs: (keyof Edit & string)[];
  /** At least one of these is needed too. */
  oneOf?: (keyof Edit & string)[];
  may?: (keyof Edit & string)[];
}

export function checkActionFields<Edit extends { action: string }>(
  edits: readonly Edit[],
  actions: Record<Edit["action"], ActionFields<Edit>>,
): void {
  for (const [index, { action, ...fields }] of edits.entries()) {
    const { needs, oneOf = [], may = [] } = actions[action as Edit["action"]];
    const takes: string[] = [...needs, ...oneOf, ...may];
    const lacking = needs.find((field) => !(field in fields));
    const stray = Object.keys(fields).find((field) => !takes.includes(field));
    const problem =
      (lacking && `needs ${lacking}`) ??
      (stray && `does not take ${stray}`) ??
      (oneOf.length > 0 && !oneOf.some((field) => field in fields) && `needs one of ${oneOf.join(", ")}`);
    const fix = `${action} takes ${takes.join(", ")}.`;
    if (problem) throw invalid(`Nothing was changed: edits[${index}] (${action}) ${problem}.`, fix);
  }
}

/** For data that others wrote, where a detail of another type counts as absent. */
export const orNothing = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);
