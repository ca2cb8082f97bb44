import type { SelectQueryBuilder } from "kysely";
import { distinct, groupBy, idsOf } from "../../../base/lists.ts";
import type { Tables } from "../../../db/database.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { jobsIn } from "../../../jobs/store.ts";
import type { Job } from "../../../jobs/tables.ts";
import { inOrder } from "../../../knowledge/sources/quotes.ts";
import type { Progress } from "../../../ops/define.ts";
import { NOTHING_SPENT, spendingBy } from "../../spending/index.ts";
import { type Run, STAGES, type StageState, type Status } from "../run.ts";
import type { RunRow, StageRow } from "./tables.ts";

type RunTable = "runs" | "run_stages" | "run_passages" | "run_facts" | "run_drops";
/** A project, in a transaction. */
type ProjectSession = Pick<View, "session"> & { project: { id: number } };

/** Kysely cannot type a query over a generic table, hence the casts. */
export function rowsOf<T extends RunTable>(
  { session, project }: ProjectSession,
  table: T,
): SelectQueryBuilder<Tables, T, Tables[T]> {
  const query = session.sql.selectFrom(table as "runs").selectAll();
  return query.where("project_id", "=", project.id) as unknown as SelectQueryBuilder<Tables, T, Tables[T]>;
}

export async function updateRow<T extends "runs" | "run_stages">(
  { session, project }: ProjectSession,
  table: T,
  id: string,
  patch: Partial<Tables[T]>,
): Promise<void> {
  const query = session.sql.updateTable(table as "runs").set(patch as Partial<RunRow>);
  await query.where("project_id", "=", project.id).where("id", "=", id).execute();
}

/** By the id of the run, or of one of its stages. */
export async function findRunRow(view: View, id: string): Promise<RunRow | undefined> {
  const stage = await rowsOf(view, "run_stages").where("id", "=", id).executeTakeFirst();
  return rowsOf(view, "runs")
    .where("id", "=", stage?.run_id ?? id)
    .executeTakeFirst();
}

/** By the id of the run, or of one of its stages. */
export async function readRun(view: View, id: string): Promise<Run | undefined> {
  const row = await findRunRow(view, id);
  return row && (await showRuns(view, [row]))[0];
}

/** Newest first. `before` is the id of the last run of the page before. */
export async function listRuns(
  view: View,
  { source, before, limit }: { source?: string; before?: string; limit: number },
): Promise<Run[]> {
  let query = rowsOf(view, "runs").orderBy("created_at", "desc").orderBy("id", "desc").limit(limit);
  if (source !== undefined) query = query.where("source", "=", source);
  if (before !== undefined) {
    const last = await findRunRow(view, before);
    if (!last) return [];
    query = query
      .where("created_at", "<=", last.created_at)
      .where((eb) => eb.or([eb("created_at", "<", last.created_at), eb("id", "<", last.id)]));
  }
  return showRuns(view, await query.execute());
}

export async function showRuns(view: View, rows: readonly RunRow[]): Promise<Run[]> {
  const ids = rows.map(({ id }) => id);
  const stages = await rowsOf(view, "run_stages").where("run_id", "in", ids).execute();
  const jobs = await jobsOf(view, stages);
  const spending = await spendingBy(view, "stage_id", { among: stages.map(({ id }) => id) });
  const byRun = groupBy(stages, (stage) => stage.run_id);
  const changed = distinct([...rows, ...jobs.values()].map((row) => row.change_id));
  const undone = new Set(idsOf((await changesById(view, changed)).filter((entry) => entry.undone_by !== null)));
  return rows.map((row) => {
    const own = (byRun.get(row.id) ?? []).sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
    const states = own.map((stage) => ({
      ...stateOf(stage, jobs.get(stage.job_id)),
      spending: spending.get(stage.id) ?? NOTHING_SPENT,
    }));
    const [change] = distinct([row.change_id, ...own.map((stage) => jobs.get(stage.job_id)?.change_id)]);
    return {
      id: row.id,
      source: row.source,
      sourceType: row.source_type,
      sourceDate: row.source_date,
      extractor: row.extractor,
      status: statusOf(states),
      change: change === undefined ? undefined : view.publicId("change", change),
      undone: (change !== undefined && undone.has(change)) || undefined,
      createdAt: row.created_at,
      stages: states,
    };
  });
}

export async function jobsOf(view: View, stages: readonly StageRow[]): Promise<Map<string | null, Job>> {
  const ids = distinct(stages.map((stage) => stage.job_id));
  const jobs = await jobsIn(view.session, view.project.id).where("id", "in", ids).execute();
  return new Map(jobs.map((job) => [job.id, job]));
}

/** A stage is queued in the step that completes the one before, so a run with no stage left to do is complete. */
function statusOf(stages: readonly StageState[]): Status {
  const all = (status: Status): boolean => stages.every((stage) => stage.status === status);
  if (stages.some(({ status }) => status === "FAILED")) return "FAILED";
  if (all("COMPLETED")) return "COMPLETED";
  return all("QUEUED") ? "QUEUED" : "PROCESSING";
}

const LONGEST_CALL_MS = 600e3;
export const CANCELLED = "It was cancelled by undo or erase.";

function stateOf(row: StageRow, job: Job | undefined): Omit<StageState, "spending"> {
  const stored = {
    id: row.id,
    stage: row.stage,
    status: row.status,
    progress: row.progress,
    result: JSON.parse(row.result ?? "null"),
    error: row.error,
    retries: row.retries,
    createdAt: row.created_at,
    startedAt: row.started_at,
    completedAt: row.completed_at,
  };
  // A stage that runs within a call has no job to tell that its process died.
  if (row.job_id === null && row.status === "PROCESSING" && (row.started_at ?? 0) < Date.now() - LONGEST_CALL_MS)
    return { ...stored, status: "FAILED", error: "It did not finish." };
  if (row.status === "COMPLETED" || row.job_id === null) return stored;
  if (!job) return { ...stored, status: "FAILED", error: row.error ?? "It did not finish." };
  const { done = 0, total = 1 }: Partial<Progress> = JSON.parse(job.progress ?? "{}");
  const error: { message: string; fix: string } | null = JSON.parse(job.error ?? "null");
  const begun = job.state === "running" || row.started_at !== null;
  return {
    ...stored,
    status: job.finished_at !== null ? "FAILED" : begun ? "PROCESSING" : "QUEUED",
    progress: Math.min(99, Math.floor((100 * done) / (total || 1))),
    error: job.state === "cancelled" ? CANCELLED : error && `${error.message} ${error.fix}`,
    retries: Math.max(0, job.attempts - 1),
    completedAt: job.finished_at,
  };
}

export async function passagesOfRun(view: View, run: string): Promise<Passage[]> {
  const rows = await rowsOf(view, "run_passages").where("run_id", "=", run).execute();
  const ids = rows.map((row) => row.passage_id);
  return (await view.find("passages", "id", ids)).sort(inOrder);
}

/** The text as it is stored now: redacted, and without what was forgotten or erased since. */
export async function textOfRun(view: View, run: Pick<Run, "id">): Promise<string> {
  const passages = await passagesOfRun(view, run.id);
  // Only a passage that was cut out of a longer paragraph ends in a space.
  const parts = passages.map(({ text }) => (/\s$/.test(text) ? text : `${text}\n\n`));
  return parts.join("").trimEnd();
}
