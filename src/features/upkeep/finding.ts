import { z } from "zod";
import type { Entity, Fact, Passage } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { factSchema } from "../../knowledge/facts/present.ts";

export const KINDS = [
  "duplicate",
  "repeat",
  "contradiction",
  "outdated",
  "unverified",
  "unquoted",
  "orphan",
  "stale",
  "secret",
] as const;

const fix = z.object({
  label: z.string(),
  operation: z.enum(["revise", "forget"]),
  input: z.record(z.string(), z.unknown()).describe("For that operation, in the same project"),
});
export type Fix = z.output<typeof fix>;

export const shownFinding = z.object({
  id: z.string(),
  kind: z.enum(KINDS),
  reason: z.string(),
  entities: z.array(z.object({ name: z.string(), type: z.string() })),
  facts: z.array(factSchema).describe("The fix changes the first"),
  fix: fix.optional().describe("Absent for a secret that only the owner can take out"),
  alternative: fix
    .optional()
    .describe("For two facts that may both be true: says so, and the finding is not made again"),
});

export interface Finding {
  kind: (typeof KINDS)[number];
  /** The id of the row at which a scan reports it, so that a pair is reported once. */
  at: number;
  reason: string;
  /** The fix changes the first of these. */
  entities?: Entity[];
  facts?: Fact[];
  passages?: Passage[];
  fix?: Fix;
  alternative?: Fix;
}

/** Names the rows, so that a finding can be checked again without having been stored. */
export function findingId(view: View, { kind, entities = [], facts = [], passages = [] }: Finding): string {
  const rows = [
    ...entities.map(({ id }) => view.publicId("entity", id)),
    ...facts.map(({ id }) => view.publicId("fact", id)),
    ...passages.map(({ id }) => view.publicId("passage", id)),
  ];
  return [kind, ...rows].join("-");
}

export function forgetting(label: string, id: string): Fix {
  return { label, operation: "forget", input: { ids: [id] } };
}

export function revising(label: string, edit: Record<string, string>): Fix {
  return { label, operation: "revise", input: { edits: [edit] } };
}
