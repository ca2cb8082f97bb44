import { z } from "zod";
import { LINK_TYPES } from "../../../skills/index.ts";

export const SKILL_FILE = "SKILL.md";
/** Holds what the Agent Skills format has no place for, so that an export comes back as it was. */
export const NOTES_FILE = ".cairn.json";

const fields = z.record(z.string(), z.unknown());
const node = z.object({
  id: z.string().min(1),
  name: z.string().trim().min(1),
  description: z.string(),
  signature: z.string().optional(),
  extras: fields.default({}),
  createdAt: z.int().optional(),
});

export const notesSchema = z.object({
  /** As it was written to SKILL.md, to tell what was edited since. */
  frontMatter: fields,
  skill: node,
  files: z.record(z.string(), node.extend({ kind: z.enum(["SCRIPT", "KNOWLEDGE"]) })),
  links: z.array(
    z.object({ from: z.string(), to: z.string(), type: z.enum(LINK_TYPES), properties: fields.optional() }),
  ),
});

export type SkillNotes = z.output<typeof notesSchema>;
