// Apart from place.ts, which the prompt hook loads, and which is quicker without a schema.
import { z } from "zod";
import { invalid } from "../base/errors.ts";
import { PLACE_HEADER, type Place } from "./place.ts";
import { isPath } from "./repository.ts";

const word = z
  .string()
  .max(4096)
  .regex(/^\P{Cc}+$/u);

export const placeSchema = z.object({
  /** The `project` setting: a name, or `auto`. */
  project: word.optional(),
  /** Under `auto`, the other projects that its agents may use. A token's own list still holds. */
  agentProjects: z.array(word).max(200).optional(),
  repository: z
    .object({
      path: word.refine(isPath),
      machine: word,
      machineId: word.optional(),
      origin: word.optional(),
      mark: word.optional(),
    })
    .optional(),
});

export function placeFromHeader(header: string | undefined): Place | undefined {
  if (header === undefined) return undefined;
  try {
    return placeSchema.parse(JSON.parse(Buffer.from(header, "base64url").toString()));
  } catch {
    throw invalid(`The ${PLACE_HEADER} header cannot be read.`, "Leave it out, and name a project in the call.");
  }
}
