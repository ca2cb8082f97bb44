import { z } from "zod";
import { CairnError } from "../../../base/errors.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { Rows, View } from "../../../graph/view.ts";
import { lockJob } from "../../../jobs/store.ts";
import { defineJob, type JobContext, type JobHandler } from "../../../ops/jobs.ts";
import { type Results, type Run, STAGES, type Stage, type StageContext } from "../run.ts";
import { durableCalls } from "./calls.ts";
import { loadExtractor } from "./extractors.ts";
import { kindOf, queueStage } from "./queue.ts";
import { findRunRow, readRun, rowsOf, updateRow } from "./runs.ts";
import { checkWritable } from "./start.ts";
import type { StageRow } from "./tables.ts";

/** Each stage has a checkpoint of its own, which nothing here looks into. */
type StageWork<S extends Stage> = { run(context: StageContext<unknown>): Promise<Results[S]> }["run"];

export const WORK: { [S in Stage]: () => Promise<StageWork<S>> } = {
  EXTRACTION: async () => (await import("./extraction-stage.ts")).extractionStage,

  CONCEPTS: async () => (await import("../concepts/stage.ts")).conceptStage,

  DEDUPLICATION: async () => (await import("../dedupe/stage.ts")).dedupeStage,
};

export const stageJobs: JobHandler[] = STAGES.flatMap((stage) =>
  [false, true].map((byModel) =>
    defineJob({
      kind: kindOf(stage, byModel),
      input: z.object({ stage: z.string() }),
      runsOn: ({ models }) => !byModel || models.language !== undefined,
      run: (input, context) => perform(input.stage, byModel, context),
    }),
  ),
);

async function perform(id: string, byModel: boolean, context: JobContext<unknown>): Promise<object> {
  const { runtime, job } = context;
  const { row, run } = await context.read(async (view) => {
    checkWritable(view);
    const row = await rowsOf(view, "run_stages").where("id", "=", id).executeTakeFirstOrThrow();
    return { row, run: (await readRun(view, id)) as Run };
  });
  if (row.status === "COMPLETED") return JSON.parse(row.result ?? "{}");
  // Not a step, which would count as progress and let a failing job be retried for ever.
  const note = (patch: Partial<StageRow>): Promise<void> =>
    runtime.db.write((session) => updateRow({ session, project: { id: job.project_id } }, "run_stages", id, patch));
  if (row.started_at === null) await note({ status: "PROCESSING", started_at: Date.now() });

  const operation = row.stage === "CONCEPTS" ? "conceptualization" : "extraction";
  const calls = durableCalls(context, { operation, stage: id, source: run.source, sourceType: run.sourceType });
  try {
    const work = await WORK[row.stage]();
    const extractor = await loadExtractor(runtime, byModel);
    const result = await work({ ...context, ...scopeOf(run), run, extractor, calls });
    await complete(context, row, result);
    return result;
  } catch (error) {
    await calls.settle();
    if (!(error instanceof CairnError) || error.kind === "internal") throw error;
    const { code, kind, message, details } = error;
    const fix = `${error.fix} The text is kept, and extracting it again carries on from here.`;
    await note({ error: `${message} ${fix}` });
    throw new CairnError(code, { kind, message, fix, details, cause: error });
  }
}

/** One step ends this stage and queues the next, so that a run is never between the two. */
async function complete({ step, job, runtime }: JobContext<unknown>, row: StageRow, result: object): Promise<void> {
  await step({ message: "Done", done: 1, total: 1 }, async (tx) => {
    const { change_id = null } = (await lockJob(tx.session, job)) ?? {};
    await updateRow(tx, "runs", row.run_id, { change_id });
    await updateRow(tx, "run_stages", row.id, {
      status: "COMPLETED",
      progress: 100,
      result: JSON.stringify(result),
      error: null,
      retries: job.attempts - 1,
      completed_at: tx.now,
    });
    const run = await findRunRow(tx, row.id);
    const next = STAGES[STAGES.indexOf(row.stage) + 1];
    const asker = { user: job.user_name ?? undefined, connection: job.connection };
    if (run && next && row.stage !== run.last_stage) await queueStage(tx, run, next, asker);
  });
  runtime.wakeWorker?.();
}

export function scopeOf(run: Run): Pick<StageContext<unknown>, "facts" | "countFacts"> {
  const relations = (view: View): Rows<"facts"> => view.open("facts").where("predicate", "is not", null);
  const noted = (view: View) => rowsOf(view, "run_facts").where("run_id", "=", run.id);
  return {
    async facts(view, after, most) {
      if (run.source === null) return relations(view).where("id", ">", after).orderBy("id").limit(most).execute();
      const found: Fact[] = [];
      for (let last = after; found.length < most; ) {
        const rows = await noted(view).where("fact_id", ">", last).orderBy("fact_id").limit(most).execute();
        if (rows.length === 0) break;
        const ids = rows.map((row) => row.fact_id);
        const facts = (await view.find("facts", "id", ids)).filter(({ predicate }) => predicate !== null);
        found.push(...facts.sort((a, b) => a.id - b.id));
        last = ids.at(-1) ?? last;
      }
      return found.slice(0, most);
    },
    async countFacts(view) {
      const ids = run.source === null ? undefined : (await noted(view).execute()).map((row) => row.fact_id);
      const facts = ids ? relations(view).where("id", "in", ids) : relations(view);
      const counted = facts.clearSelect().select((eb) => eb.fn.countAll<number>().as("n"));
      return (await counted.executeTakeFirstOrThrow()).n;
    },
  };
}
