import type { View } from "../../../graph/view.ts";
import type { Writer } from "../../../graph/writer.ts";
import { dropMemos } from "../../../jobs/memos.ts";
import { cancelJobs, jobsIn, updateJob } from "../../../jobs/store.ts";
import { UNFINISHED } from "../../../jobs/tables.ts";
import type { Extraction } from "../../../knowledge/extraction.ts";
import type { ShownJob } from "../../../knowledge/job-status.ts";
import { passagesDelivered } from "../../../knowledge/sources/store.ts";
import { showRun } from "./present.ts";
import { KINDS, kindOf } from "./queue.ts";
import { jobsOf, readRun, rowsOf } from "./runs.ts";
import { conceptualiseKept, extractPassages } from "./start.ts";

/** What `ingest`, `keep`, `status` and `erase` ask of the pipeline. */
export const pipeline: Extraction = {
  async queue(tx, context, delivery) {
    if (tx.project.policy === "readonly") {
      context.notice("No facts were drawn from it, as the project is readonly and an extractor writes as an agent.");
      return undefined;
    }
    const { source, passages } = await passagesDelivered(tx, delivery);
    const origin = { source, source_type: null, source_date: null };
    return (await extractPassages(tx, context, origin, passages)).run;
  },
  admitted: conceptualiseKept,
  job: runAsJob,
  erase,
};

async function runAsJob(view: View, id: string): Promise<ShownJob | undefined> {
  const run = await readRun(view, id);
  if (!run) return undefined;
  const { state, progress, change, createdAt, finishedAt, error, extractor, spending, stages } = showRun(run);
  const rows = await rowsOf(view, "run_stages").where("run_id", "=", run.id).execute();
  const [failure] = [...(await jobsOf(view, rows)).values()].flatMap((job) => job.error ?? []);
  const lost = state === "failed" ? { code: "failed", message: error ?? "", fix: "Extract it again." } : undefined;
  return {
    id: run.id,
    kind: "extract",
    state,
    attempts: (stages.at(-1)?.retries ?? 0) + Number(state !== "queued"),
    createdAt,
    finishedAt,
    progress: { message: stages.at(-1)?.stage ?? "", done: progress, total: 100 },
    change,
    result: { extractor, ...Object.fromEntries(stages.map(({ stage, result }) => [stage, result])), spending },
    error: failure ? JSON.parse(failure) : lost,
  };
}

/**
 * A model may have put erased words in any way it liked, so all kept answers and drops go. Attempts that have read the words
 * lose their claim, and start again from their last step on the text as it now is.
 */
async function erase(tx: Writer, source: string | undefined): Promise<void> {
  const { session, project } = tx;
  if (source !== undefined) await eraseSource(tx, source);
  await session.sql.deleteFrom("run_drops").where("project_id", "=", project.id).execute();
  const unfinished = jobsIn(session, project.id).where("state", "in", UNFINISHED).where("kind", "in", KINDS);
  for (const job of await session.locked(unfinished).execute()) {
    await dropMemos(session, job);
    // The first stage's checkpoint is a place in an answer that has just gone.
    const checkpoint = job.kind.startsWith(kindOf("EXTRACTION", false)) ? null : job.checkpoint;
    await updateJob(session, job, { state: "queued", checkpoint });
  }
}

/** What was spent on it still counts, under no name. */
async function eraseSource(tx: Writer, source: string): Promise<void> {
  const { session, project } = tx;
  const runs = (await rowsOf(tx, "runs").where("source", "=", source).execute()).map(({ id }) => id);
  const jobs = await jobsOf(tx, await rowsOf(tx, "run_stages").where("run_id", "in", runs).execute());
  await cancelJobs(session, project.id, ({ id }) => jobs.has(id));
  for (const table of ["run_stages", "run_passages", "run_facts"] as const) {
    await session.sql.deleteFrom(table).where("project_id", "=", project.id).where("run_id", "in", runs).execute();
  }
  await session.sql.deleteFrom("runs").where("project_id", "=", project.id).where("id", "in", runs).execute();
  const usage = session.sql.updateTable("model_usage").where("project_id", "=", project.id);
  await usage.set({ source: null, source_type: null }).where("source", "=", source).execute();
}
