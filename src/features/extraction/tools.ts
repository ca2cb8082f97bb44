import { z } from "zod";
import { idsOf } from "../../base/lists.ts";
import { optionalTime } from "../../base/time.ts";
import { passagesOf } from "../../knowledge/sources/quotes.ts";
import { changeField, defineOp, filled, limited } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import { callWorker } from "../../ops/jobs.ts";
import { dollars, spentThisMonth } from "../spending/index.ts";
import { dropsOfRun } from "./pipeline/drops.ts";
import {
  describeRun,
  type ShownRun,
  shownRun,
  shownSpending,
  showRun,
  showSpending,
  spendingLine,
} from "./pipeline/present.ts";
import { listRuns, readRun } from "./pipeline/runs.ts";
import { extractPassages, rerun, startRun, unknownSource } from "./pipeline/start.ts";

const source = filled(limited("name"));
const MOST_LISTED = 50;
export const ALL_READ = "All of it has been extracted already.";

export const extract = defineOp({
  name: "extract",
  summary: "Draw facts, each with its quote, from a stored source or from new text.",
  guidance: "It runs in the background: follow job with status. What was already extracted is skipped.",
  access: "agent",
  cli: { args: ["source"], file: "text", examples: ["handbook", "minutes --file minutes.txt --date 2024-03-10"] },
  input: z.object({
    source: source.describe("The source's name"),
    text: filled().optional().describe("New text to store under that name first"),
    date: z.string().optional().describe("ISO date when the new text was written"),
    again: z.boolean().optional().describe("Also read what was already extracted, as after a change of model"),
  }),
  output: z.object({ change: changeField, job: z.string().optional().describe("Absent if nothing is left to do") }),

  async run({ source, text, date, again }, context) {
    const queued = (job: string | undefined): { job?: string } => {
      if (job) callWorker(context);
      return { job };
    };
    if (text !== undefined) {
      const run = await startRun(context, { source, text, sourceDate: date });
      if (!again || run.change) return { change: run.change, ...queued(run.id) };
    }
    if (again) return queued((await rerun(context, "EXTRACTION", { source })).id);
    const { run } = await context.graph.write(async (tx) => {
      const passages = idsOf(await passagesOf(tx, source));
      if (passages.length === 0) throw unknownSource(source);
      const origin = { source, source_type: null, source_date: optionalTime(date, "date")?.text ?? null };
      return extractPassages(tx, context, origin, passages);
    });
    return queued(run);
  },

  text: ({ change, job }) =>
    hint(
      job
        ? `Queued as job ${job}.${change ? ` Change ${change} (undo takes back the text and its facts).` : ""}`
        : `${ALL_READ} To read it once more, pass again: true.`,
    ),
});

export const extractions = defineOp({
  name: "extractions",
  summary: "List extraction jobs, newest first, with their progress and cost.",
  access: "reader",
  cli: { args: ["source?"], examples: ["", "handbook"] },
  input: z.object({
    source: source.optional().describe("Only this source's"),
    job: z.string().optional().describe("Only this one"),
    limit: z.int().min(1).max(MOST_LISTED).optional().describe("Default 10"),
    cursor: z.string().optional().describe("From the page before"),
  }),
  output: z.object({
    runs: z.array(shownRun),
    cursor: z.string().optional(),
    month: shownSpending.describe("What the project has spent this calendar month"),
    cap: z.number().optional().describe("US dollars a month"),
  }),

  run: ({ source, job, limit = 10, cursor }, { graph, runtime }) =>
    graph.read(async (view) => {
      const runs =
        job === undefined
          ? await listRuns(view, { source, before: cursor, limit: limit + 1 })
          : [(await readRun(view, job)) ?? []].flat();
      const shown: ShownRun[] = [];
      for (const run of runs.slice(0, limit)) {
        const dropped = (job ?? source) === undefined ? [] : await dropsOfRun(view, run);
        shown.push({ ...showRun(run), ...(dropped.length > 0 && { dropped }) });
      }
      return {
        runs: shown,
        cursor: runs.length > limit ? runs[limit - 1]?.id : undefined,
        month: showSpending(await spentThisMonth(view)),
        cap: runtime.settings.spendingCap,
      };
    }),

  text: ({ runs, cursor, month, cap }) =>
    [
      ...(runs.length > 0 ? runs.map(describeRun) : [hint("No extractions.")]),
      ...(runs.some(({ stages, dropped }) => stages[0]?.result?.dropped && !dropped)
        ? [hint("Name a source or a job to see what was dropped, unless its text has since been forgotten or changed.")]
        : []),
      ...(cursor ? [hint(`More: pass cursor ${cursor}.`)] : []),
      `This month: ${spendingLine(month)}${cap === undefined ? "" : `, of a cap of ${dollars(cap)}`}.`,
    ].join("\n"),
});
