import { z } from "zod";
import { count, quoted, some } from "../../base/text.ts";
import { changeField, changeLine } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import type { Position } from "./import-record.ts";

export const amountsSchema = z.object({
  entities: z.int(),
  observations: z.int(),
  relations: z.int(),
  sources: z.int(),
  passages: z.int(),
});

const skippedSchema = z.object({ line: z.int(), file: z.string().optional(), reason: z.string() });

export const summarySchema = z.object({
  change: changeField,
  dryRun: z.boolean().optional(),
  curriculum: z
    .boolean()
    .optional()
    .describe("Entities are topics, observations their descriptions, and relations links"),
  parts: z
    .array(z.object({ format: z.string(), paths: z.array(z.string()) }))
    .optional()
    .describe("What a mixed folder held besides notes and documents"),
  projects: z
    .array(z.object({ name: z.string(), change: changeField }))
    .optional()
    .describe("Where mem0's memories went, with the change in each"),
  added: amountsSchema,
  known: amountsSchema,
  edited: amountsSchema.optional().describe("Only the import of notes, a vault or a curriculum edits and removes"),
  removed: amountsSchema.optional(),
  reviews: z.object({ added: z.int(), known: z.int() }).optional().describe("Only from a learning server's file"),
  skipped: z.array(skippedSchema),
  clashes: z.array(skippedSchema).optional().describe("Edits that were not applied, as the store has a newer change"),
});

export type Amounts = z.output<typeof amountsSchema>;
export type ImportSummary = z.output<typeof summarySchema>;
export type Skipped = ImportSummary["skipped"][number];

const KINDS = amountsSchema.keyof().options;

export function noAmounts(): Amounts {
  return { entities: 0, observations: 0, relations: 0, sources: 0, passages: 0 };
}

export function sumAmounts(a: Amounts, b: Amounts): Amounts {
  const sum = noAmounts();
  for (const kind of KINDS) sum[kind] = a[kind] + b[kind];
  return sum;
}

export function skippedAt({ line, shownLine = line, file }: Position, reason: string): Skipped {
  return { line: shownLine, ...(file === undefined ? {} : { file }), reason };
}

/** A cause and its fix, as the reason for a skip. */
export const withFix = (cause: string, fix?: string): string =>
  [cause, fix].flatMap((sentence) => sentence?.replace(/\.$/, "") ?? []).join(". ");

export function placeOf({ line, shownLine = line, file }: Position): string {
  return file === undefined ? String(shownLine) : `${shownLine} of ${file}`;
}

/** `ofText` words an amount of nothing as sources and passages. */
function listed({ entities, observations, relations, sources, passages }: Amounts, ofText = false): string {
  const facts = `${count(entities, "entity")}, ${count(observations, "observation")} and ${count(relations, "relation")}`;
  if (sources + passages === 0 && !ofText) return facts;
  const texts = `${count(sources, "source")} and ${count(passages, "passage")}`;
  return entities + observations + relations === 0 ? texts : `${facts}; ${texts}`;
}

function listedTopics({ entities, observations, relations }: Amounts): string {
  return `${count(entities, "topic")}, ${count(observations, "description")} and ${count(relations, "link")}`;
}

export function describeImport({
  change,
  dryRun,
  curriculum,
  parts = [],
  projects = [],
  added,
  known,
  edited,
  removed,
  reviews,
  skipped,
  clashes = [],
}: ImportSummary): string {
  const list: typeof listed = curriculum ? listedTopics : listed;
  const ifAny = (lead: string, amounts?: Amounts): string[] =>
    amounts && Object.values(amounts).some(Boolean) ? [`${lead} ${list(amounts)}.`] : [];
  return [
    ...parts.map(({ format, paths }) => `Read as ${format}: ${some(paths)}.`),
    `${dryRun ? "Would add" : "Added"} ${list(added, known.passages > 0)}.`,
    ...(projects.length > 0
      ? [
          `In ${count(projects.length, "project")}: ${some(projects.map(({ name, change }) => `${quoted(name)}${change ? ` (${change})` : ""}`))}.`,
        ]
      : []),
    ...(reviews?.added ? [`${dryRun ? "Would add" : "Added"} ${count(reviews.added, "review")}.`] : []),
    ...ifAny(dryRun ? "Would edit" : "Edited", edited),
    ...ifAny(dryRun ? "Would remove" : "Removed", removed),
    ...ifAny("Already known:", known),
    ...(reviews?.known ? [`Already known: ${count(reviews.known, "review")}.`] : []),
    ...clashes.map((clash) => `Clash at line ${placeOf(clash)}, not applied: ${clash.reason}.`),
    ...skipped.map((skip) => `${dryRun ? "Would skip" : "Skipped"} line ${placeOf(skip)}: ${skip.reason}.`),
    dryRun
      ? "This was a dry run: nothing was written."
      : projects.some((one) => one.change)
        ? hint("Each project has its own change, which undo takes back there.")
        : changeLine(change),
  ].join("\n");
}
