import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { startOf } from "../../graph/facts.ts";
import type { Entity, Fact, Passage } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { factSchema } from "../../knowledge/facts/present.ts";
import { MOST_COUNTED } from "./support.ts";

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
  touches: z.array(factSchema).optional().describe("The pinned facts and kept rules that it changes"),
});

export interface Fix extends Omit<z.output<typeof fix>, "touches"> {
  changes?: Fact;
  merges?: [goes: Entity, stays: Entity];
}

export interface Rows {
  entities: Entity[];
  facts: Fact[];
  passages: Passage[];
}

export const shownFinding = z.object({
  id: z.string(),
  kind: z.enum(KINDS),
  reason: z.string(),
  dismissed: z.literal(true).optional(),
  entities: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      facts: z.int().describe(`With links. Counted up to ${MOST_COUNTED} each way`),
      pinned: z.int(),
    }),
  ),
  facts: z.array(factSchema).describe("The fix changes the first"),
  source: z.string().optional().describe("For a finding about a passage"),
  fix: fix.optional().describe("Absent for a secret that only the owner can take out"),
  swapped: fix.optional().describe("The fix the other way round: it changes the second, and leaves the first"),
  alternative: fix
    .optional()
    .describe("For two facts that may both be true: says so, and the finding is not made again"),
});

/** The fix changes the first of its rows, and `swapped` the second. */
export interface Finding extends Partial<Rows> {
  kind: (typeof KINDS)[number];
  /** The id of the row at which a scan reports it, so that a pair is reported once. */
  at: number;
  reason: string;
  dismissed?: true;
  fix?: Fix;
  swapped?: Fix;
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

export function unknownFinding(id: string): CairnError {
  return new CairnError("unknown_finding", {
    kind: "not_found",
    message: `Nothing was changed: ${quoted(id)} is not a finding in this project, or no longer holds.`,
    fix: "For the present ones, run `cairn tidy` with the same --project.",
  });
}

export function forgetting(view: View, label: string, fact: Fact): Fix {
  return { label, operation: "forget", input: { ids: [view.publicId("fact", fact.id)] }, changes: fact };
}

export function revising(label: string, edit: Record<string, string>, changes?: Fact): Fix {
  return { label, operation: "revise", input: { edits: [edit] }, changes };
}

export function ending(view: View, label: string, fact: Fact): Fix {
  return revising(label, { action: "end", id: view.publicId("fact", fact.id) }, fact);
}

/** For when the later of two facts is the mistake. It cannot be ended if it has not begun. */
export function droppingLater(view: View, later: Fact): Fix {
  return startOf(later) > view.now
    ? forgetting(view, "Forget the later one", later)
    : ending(view, "End the later one", later);
}
