import { z } from "zod";
import { groupBy } from "../../../base/lists.ts";
import { count, quoted, some } from "../../../base/text.ts";
import { blankingSchema } from "./blanking.ts";
import { cellsSchema } from "./columns.ts";
import { traceSchema } from "./traces.ts";

const NOUNS = {
  entities: "entity",
  facts: "fact",
  proposals: "proposal",
  rejections: "rejection",
  passages: "passage",
  studied: "study record",
};

export const reportSchema = z.object({
  dryRun: z.boolean().optional(),
  erased: z
    .object({
      entities: z.int(),
      facts: z.int(),
      proposals: z.int(),
      rejections: z.int(),
      passages: z.int(),
      studied: z.int().optional().describe("Entries in students' logs"),
      blanked: z.int().describe("Passages that stay, without the erased words"),
    })
    .optional()
    .describe("Absent with finish"),
  secrets: z.int().optional().describe("With secrets, how many keys and passwords were found to erase"),
  found: z.array(traceSchema).optional().describe("With dryRun, every place that has the text now"),
  blanking: z.array(blankingSchema).optional().describe("With dryRun, what the first passages that stay would lose"),
  projects: z.array(z.string()).optional().describe("With allProjects, those that had the words"),
  altered: z.array(cellsSchema).optional().describe("Rows that stay, without the words in these columns"),
  remaining: z
    .array(z.string())
    .optional()
    .describe("Other records that have the same words, or rested on an erased passage"),
  left: z
    .array(traceSchema)
    .optional()
    .describe("Every place that still has the text, even inside a longer word, in the projects that you may use"),
  spellings: z.array(z.string()).optional().describe("How the words are spelled where they are left"),
  partial: z.literal(true).optional().describe("Some projects were not searched"),
  copies: z
    .array(z.string())
    .optional()
    .describe("Files that Cairn put aside, such as a store that restore replaced, and that still have the text"),
  cancelled: z.array(z.string()).optional().describe("Unfinished jobs whose input had the words"),
  clean: z
    .boolean()
    .optional()
    .describe(
      "True if a search of SQLite's files finds none of the text or, with finish, if they were rewritten. Absent if Cairn cannot tell",
    ),
  pending: z.boolean().optional().describe("SQLite's files have yet to be rewritten, by finish or the next start"),
});
export type Report = z.output<typeof reportSchema>;

function cellsText({ table, columns, rows, ids = [] }: z.output<typeof cellsSchema> & { ids?: string[] }): string {
  const place = `${table} (${columns.join(", ")})`.replaceAll("_", " ");
  return `${count(rows, "row")} of ${place}${ids.length > 0 ? `: ${ids.join(" ")}` : ""}`;
}

export function reportText(report: Report): string {
  const { dryRun, erased, projects = [], altered = [], remaining = [], left = [], cancelled = [], clean } = report;
  const amounts = Object.entries(NOUNS).flatMap(([key, noun]) => {
    const amount = erased?.[key as keyof typeof NOUNS];
    return amount ? count(amount, noun) : [];
  });
  const blanked = [...(erased?.blanked ? [count(erased.blanked, "passage")] : []), ...altered.map(cellsText)];
  return [
    report.secrets !== undefined && `Found ${count(report.secrets, "masked secret")} to erase.`,
    erased &&
      (amounts.length > 0 || blanked.length === 0) &&
      `${dryRun ? "Would erase" : "Erased"} ${amounts.join(", ") || "nothing"}.`,
    blanked.length > 0 && `${dryRun ? "Would blank" : "Blanked"} the words in ${blanked.join(", ")}.`,
    ...(report.blanking ?? []).map(
      ({ id, pieces }) =>
        `  ${id} would lose ${pieces.flatMap(({ text, goes }) => (goes ? quoted(text) : [])).join(", ")}`,
    ),
    projects.length > 0 && `Projects that had them: ${some(projects.map(quoted), 50)}.`,
    cancelled.length > 0 && `${dryRun ? "Would cancel" : "Cancelled"} job ${some(cancelled)}, whose input had them.`,
    remaining.length > 0 && `Not erased, though they have the same words or rested on them: ${some(remaining, 30)}.`,
    ...[...groupBy(left, ({ project }) => (project === undefined ? "the store" : `project ${quoted(project)}`))].map(
      ([place, traces]) =>
        `The text ${dryRun ? "would stay" : "is still"} in ${place}: ${traces.map(cellsText).join("; ")}.`,
    ),
    ...(report.copies ?? []).map((file) => `Cairn put ${file} aside earlier, and it has the text. Delete that file.`),
    erased && !dryRun && clean === undefined && left.length === 0 && "No table that was searched has the text now.",
    clean && (erased ? "The database's files are clean." : "What was erased has left the database's files."),
  ]
    .filter(Boolean)
    .join("\n");
}
