import { randomUUID } from "node:crypto";
import { CairnError, invalid } from "../../../base/errors.ts";
import { distinct, groupBy, idsOf } from "../../../base/lists.ts";
import { quoted } from "../../../base/text.ts";
import { guardPolicy } from "../../../graph/guard.ts";
import type { View } from "../../../graph/view.ts";
import type { Writer } from "../../../graph/writer.ts";
import { updateJob } from "../../../jobs/store.ts";
import type { JobKey } from "../../../jobs/tables.ts";
import { tripleTypeOf } from "../../../knowledge/facts/present.ts";
import { searchService } from "../../../knowledge/search.ts";
import { passagesOf } from "../../../knowledge/sources/quotes.ts";
import { passagesDelivered, prepareSource, storeSource } from "../../../knowledge/sources/store.ts";
import type { OpContext } from "../../../ops/define.ts";
import type { Run, Stage } from "../run.ts";
import { extractorName } from "./extractors.ts";
import { queueStage } from "./queue.ts";
import { findRunRow, jobsOf, passagesOfRun, readRun, rowsOf, showRuns, updateRow } from "./runs.ts";
import { ELSEWHERE, READ, type RunRow, WAITING } from "./tables.ts";

export interface Text {
  source: string;
  sourceType?: string;
  sourceDate?: string;
  text: string;
}

type Origin = Pick<RunRow, "source" | "source_type" | "source_date">;
type RequestContext = Pick<OpContext, "runtime" | "caller">;

/** The run that has the work in hand, if there is any work, and the jobs that were queued just now. */
export interface Queued {
  run?: string;
  jobs: JobKey[];
}

/** Stores a text and queues its extraction, as one change. A text that failed before gives that run, taken up again. */
export async function startRun(context: OpContext, { source, sourceType, sourceDate, text }: Text): Promise<Run> {
  // The same words from another source are further evidence, so they are stored again.
  const delivery = { ...(await prepareSource({ source, date: sourceDate, text })), distinctive: false };
  const origin = { source, source_type: sourceType ?? null, source_date: sourceDate ?? null };
  return queuing(context, async (tx) => {
    await storeSource(tx, delivery, { notice: context.notice, search: context.runtime.use(searchService) });
    const { passages } = await passagesDelivered(tx, delivery);
    const queued = await extractPassages(tx, context, origin, passages);
    return queued.jobs.length > 0 ? queued : begin(tx, context, origin, passages, new Set(passages));
  });
}

/** Queues what has not been read of these passages, and takes up again the runs over them that failed. */
export async function extractPassages(
  tx: Writer,
  asking: RequestContext,
  origin: Origin,
  passages: readonly number[],
): Promise<Queued> {
  const claims = await rowsOf(tx, "run_passages")
    .where("passage_id", "in", passages)
    .where("state", "in", [WAITING, READ])
    .execute();
  const rows = await rowsOf(tx, "runs")
    .where("id", "in", distinct(claims.map((claim) => claim.run_id)))
    .orderBy("created_at")
    .execute();
  const queued: Queued = { jobs: [] };
  const inEffect = new Set<string>();
  for (const row of rows) {
    const { change, undone, stalled, finished } = await progressOf(tx, row);
    if (undone) continue;
    inEffect.add(row.id);
    if (!finished) queued.run = row.id;
    if (stalled) queued.jobs.push(await resume(tx, asking, { ...row, change_id: change }, stalled));
  }
  const taken = new Set(claims.filter((claim) => inEffect.has(claim.run_id)).map((claim) => claim.passage_id));
  if (passages.every((id) => taken.has(id))) return queued;
  const { run, jobs } = await begin(tx, asking, origin, passages, taken);
  return { run, jobs: [...queued.jobs, ...jobs] };
}

/** `stalled` is the stage that nothing will finish unless asked: one that failed, or was imported unfinished. */
async function progressOf(
  view: View,
  row: RunRow,
): Promise<{ change: number | null; undone: boolean; finished: boolean; stalled?: Stage }> {
  const [run] = await showRuns(view, [row]);
  const change = view.parseId("change", run?.change ?? "") ?? null;

  const open = run?.stages.find(({ status }) => status !== "COMPLETED");
  const stages = await rowsOf(view, "run_stages").where("run_id", "=", row.id).execute();
  const busy = [...(await jobsOf(view, stages)).values()].some((job) => job.finished_at === null);
  return { change, undone: Boolean(run?.undone), finished: !open, stalled: busy ? undefined : open?.stage };
}

async function resume(tx: Writer, { runtime, caller }: RequestContext, row: RunRow, stage: Stage): Promise<JobKey> {
  checkWritable(tx);
  const patch = { extractor: extractorName(runtime), change_id: row.change_id };
  await updateRow(tx, "runs", row.id, patch);
  return queueStage(tx, { ...row, ...patch }, stage, caller);
}

async function begin(
  tx: Writer,
  asking: RequestContext,
  { source, source_type, source_date }: Origin,
  passages: readonly number[],
  taken: ReadonlySet<number>,
  stage: Stage = "EXTRACTION",
): Promise<Required<Queued>> {
  checkWritable(tx);
  const { session, project } = tx;
  const row: RunRow = {
    project_id: project.id,
    id: randomUUID(),
    source,
    source_type,
    source_date,
    extractor: extractorName(asking.runtime),
    last_stage: stage === "EXTRACTION" ? "DEDUPLICATION" : stage,
    change_id: (await tx.finish()) ? tx.changeId : null,
    created_at: tx.now,
  };
  await session.insert("runs", [row]);
  const key = { project_id: project.id, run_id: row.id };
  const listed = passages.map((id) => ({ ...key, passage_id: id, state: taken.has(id) ? ELSEWHERE : WAITING }));
  await session.insert("run_passages", listed);
  return { run: row.id, jobs: [await queueStage(tx, row, stage, asking.caller)] };
}

/** An extractor writes as an agent does, whoever asked. In a gated project it can still propose. */
export function checkWritable(view: View): void {
  if (view.project.policy === "readonly") guardPolicy({ project: view.project, byOwner: false });
}

/** Runs a stage anew over an earlier run, a source or the whole project. Extraction goes on to the other two. */
export function rerun(context: OpContext, stage: Stage, over: { run?: string; source?: string } = {}): Promise<Run> {
  return queuing(context, async (tx) => {
    const earlier = over.run === undefined ? undefined : await requireRunRow(tx, over.run);
    const origin = earlier ?? { source: over.source ?? null, source_type: null, source_date: null };
    const { source } = origin;
    if (source === null) {
      if (stage !== "EXTRACTION") return begin(tx, context, origin, [], new Set(), stage);
      throw invalid("Extraction needs a source to read.", "Name one.");
    }
    const passages = idsOf(await (earlier ? passagesOfRun(tx, earlier.id) : passagesOf(tx, source)));
    if (stage === "EXTRACTION") {
      if (passages.length === 0) throw unknownSource(source);
      return begin(tx, context, origin, passages, new Set());
    }
    const evidenced = (await tx.find("evidence", "passage_id", passages)).map((row) => row.fact_id);
    // Imported facts have a source, but no evidence.
    const credited = earlier && evidenced.length > 0 ? [] : idsOf(await tx.find("facts", "source", [source]));
    if (!earlier && passages.length + credited.length === 0) throw unknownSource(source);
    const queued = await begin(tx, context, origin, passages, new Set(passages), stage);
    await noteFacts(tx, queued.run, [...evidenced, ...credited]);
    return queued;
  });
}

/** Concepts are no proposals, so those of the facts that the owner has let in are written with the owner's rights. */
export async function conceptualiseKept(tx: Writer, asking: RequestContext, ids: readonly number[]): Promise<boolean> {
  if (tx.project.policy === "readonly") return false;
  await tx.flush();
  const facts = (await tx.find("facts", "id", ids)).filter((fact) => fact.source !== null && tripleTypeOf(fact));
  for (const [source, kept] of groupBy(facts, (fact) => fact.source)) {
    const origin = { source, source_type: null, source_date: null };
    const { run, jobs } = await begin(tx, asking, origin, [], new Set(), "CONCEPTS");
    await noteFacts(tx, run, idsOf(kept));
    for (const job of jobs) await updateJob(tx.session, job, { by_owner: 1 });
  }
  return facts.length > 0;
}

export function noteFacts({ session, project }: Writer, run: string, facts: readonly number[]): Promise<void> {
  const rows = distinct(facts).map((fact_id) => ({ project_id: project.id, run_id: run, fact_id }));
  return session.insert("run_facts", rows, ["project_id", "run_id", "fact_id"]);
}

/**
 * The job behind a stage's id or, for a run's, behind its first unfinished stage. A stage that was imported unfinished
 * is queued now, and left for the caller to run. There is none for an unknown id, or one that was imported finished.
 */
export async function jobOfStage(
  context: RequestContext & Pick<OpContext, "graph">,
  id: string,
): Promise<JobKey | undefined> {
  const { job } = await context.graph.write(async (tx): Promise<{ job?: JobKey }> => {
    const row = await findRunRow(tx, id);
    const { stages = [] } = (await readRun(tx, id)) ?? {};
    const state = stages.find((stage) => stage.id === id) ?? stages.find(({ status }) => status !== "COMPLETED");
    if (!row || !state) return {};
    const stage = await rowsOf(tx, "run_stages").where("id", "=", state.id).executeTakeFirstOrThrow();
    if (stage.job_id !== null) return { job: { project_id: tx.project.id, id: stage.job_id } };
    return ["COMPLETED", "FAILED"].includes(stage.status) ? {} : { job: await resume(tx, context, row, stage.stage) };
  });
  return job;
}

async function queuing(context: OpContext, work: (tx: Writer) => Promise<Queued>): Promise<Run> {
  const { shown } = await context.graph.write(async (tx) => {
    const { run = "" } = await work(tx);
    return { shown: (await readRun(tx, run)) as Run };
  });
  context.runtime.wakeWorker?.();
  return shown;
}

async function requireRunRow(view: View, id: string): Promise<RunRow> {
  const row = await findRunRow(view, id);
  if (row) return row;
  throw new CairnError("unknown_job", {
    kind: "not_found",
    message: `There is no extraction ${quoted(id)} in project ${quoted(view.project.name)}.`,
    fix: "Check the id and the project.",
  });
}

export function unknownSource(name: string): CairnError {
  return new CairnError("unknown_source", {
    kind: "not_found",
    message: `No text is stored under the source ${quoted(name)}.`,
    fix: "Check its name, or give the text as well.",
  });
}
