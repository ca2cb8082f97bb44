import { z } from "zod";
import { count } from "../../../base/text.ts";
import { dollars, type Spending, totalOf } from "../../spending/index.ts";
import { type Run, STAGES, type Stage } from "../run.ts";
import { describeDrop, shownDrop } from "./drops.ts";
import { CANCELLED } from "./runs.ts";

const STATES = { QUEUED: "queued", PROCESSING: "running", COMPLETED: "done", FAILED: "failed" } as const;
const state = z.enum(["queued", "running", "done", "failed", "cancelled"]);

export const shownSpending = z.object({
  calls: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
  cost: z.number().optional().describe("US dollars. Absent if the model has no known price"),
});

export const shownRun = z.object({
  id: z.string(),
  source: z.string().optional(),
  extractor: z.string(),
  state,
  progress: z.int().describe("0 to 100, over all its stages"),
  change: z.string().optional(),
  undone: z.boolean().optional(),
  createdAt: z.string(),
  finishedAt: z.string().optional(),
  error: z.string().optional(),
  spending: shownSpending,
  dropped: z
    .array(shownDrop)
    .optional()
    .describe("The first that failed the checks. Only when one job or source is asked for"),
  stages: z.array(
    z.object({
      stage: z.enum(["extraction", "concepts", "deduplication"]),
      state,
      progress: z.int(),
      retries: z.int(),
      result: z.record(z.string(), z.number()).optional(),
      spending: shownSpending,
    }),
  ),
});
export type ShownRun = z.output<typeof shownRun>;

export function showSpending({ calls, inputTokens, outputTokens, cost }: Spending): ShownRun["spending"] {
  return { calls, inputTokens, outputTokens, cost: cost ?? undefined };
}

export function showRun(run: Run): ShownRun {
  const stages = run.stages.map(({ stage, status, error, progress, retries, result, spending }) => ({
    stage: stage.toLowerCase() as Lowercase<Stage>,
    state: error === CANCELLED ? ("cancelled" as const) : STATES[status],
    progress,
    retries,
    result: result ?? undefined,
    spending: showSpending(spending),
  }));
  const planned = run.stages[0]?.stage === "EXTRACTION" ? STAGES.length : stages.length;
  const progress = stages.reduce((sum, stage) => sum + stage.progress, 0) / planned;
  const ended = ["COMPLETED", "FAILED"].includes(run.status) ? run.stages.at(-1)?.completedAt : undefined;
  return {
    id: run.id,
    source: run.source ?? undefined,
    extractor: run.extractor,
    state: stages.some((stage) => stage.state === "cancelled") ? "cancelled" : STATES[run.status],
    progress: run.status === "COMPLETED" ? 100 : Math.floor(progress),
    change: run.change,
    undone: run.undone,
    createdAt: new Date(run.createdAt).toISOString(),
    finishedAt: ended ? new Date(ended).toISOString() : undefined,
    error: run.stages.find(({ error }) => error)?.error ?? undefined,
    spending: showSpending(totalOf(run.stages.map(({ spending }) => spending))),
    stages,
  };
}

export function spendingLine({ calls, inputTokens, outputTokens, cost }: ShownRun["spending"]): string {
  const price = cost === undefined ? "price unknown" : dollars(cost);
  return `${count(calls, "model call")}, ${inputTokens} tokens in and ${outputTokens} out, ${price}`;
}

export function describeRun(run: ShownRun): string {
  const { id, source, extractor, state, progress, change, undone, error, spending, stages } = run;
  const parts = [
    state === "running" ? `running, ${progress}%` : state,
    change && `change ${change}`,
    undone && "undone",
  ];
  const counts = (result: Record<string, number> = {}): string[] =>
    Object.entries(result).flatMap(([name, n]) => (n > 0 ? `${name} ${n}` : []));
  return [
    `Job ${id} (${source === undefined ? "whole project" : JSON.stringify(source)}, by ${extractor}): ${parts.filter(Boolean).join(", ")}.`,
    ...stages.map((stage) => `  ${stage.stage}: ${[stage.state, ...counts(stage.result)].join(", ")}`),
    ...(run.dropped ?? []).map((drop) => `  ${describeDrop(drop)}`),
    ...(spending.calls > 0 ? [`  ${spendingLine(spending)}`] : []),
    ...(error ? [`  ${error}`] : []),
  ].join("\n");
}
