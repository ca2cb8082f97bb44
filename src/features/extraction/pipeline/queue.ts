import { randomUUID } from "node:crypto";
import type { Writer } from "../../../graph/writer.ts";
import { addJob, updateJob } from "../../../jobs/store.ts";
import type { JobKey } from "../../../jobs/tables.ts";
import { BUILT_IN } from "../extractor.ts";
import { STAGES, type Stage } from "../run.ts";
import { rowsOf } from "./runs.ts";
import type { RunRow, StageRow } from "./tables.ts";

/** Whoever wanted the work. The journal names them beside the extractor, and `undo` finds it by their connection. */
interface Requester {
  user?: string;
  connection: string;
}

/** Work for a model is of its own kind, so that a worker with no model leaves it to one that has. */
export function kindOf(stage: Stage, byModel: boolean): string {
  return `${stage.toLowerCase()}${byModel ? "_by_model" : ""}`;
}

export const KINDS = STAGES.flatMap((stage) => [kindOf(stage, false), kindOf(stage, true)]);

/** Every stage is queued here, for the first time or again. */
export async function queueStage(tx: Writer, run: RunRow, stage: Stage, asker: Requester): Promise<JobKey> {
  const { session, project } = tx;
  const earlier = await rowsOf(tx, "run_stages")
    .where("run_id", "=", run.id)
    .where("stage", "=", stage)
    .executeTakeFirst();
  const id = earlier?.id ?? randomUUID();
  const job = await addJob(session, {
    project_id: project.id,
    kind: kindOf(stage, run.extractor !== BUILT_IN),
    user_name: asker.user ?? null,
    client: run.extractor,
    connection: asker.connection,
    // What a text says is never the owner's word, even if the owner handed it over.
    by_owner: 0,
    repository: project.visitor?.repository ?? null,
    input: JSON.stringify({ stage: id }),
  });
  await updateJob(session, job, { change_id: run.change_id });
  const key = { project_id: project.id, id, run_id: run.id, stage };
  const kept = { result: earlier?.result ?? null, created_at: earlier?.created_at ?? tx.now };
  const unstarted = { progress: 0, error: null, retries: 0, started_at: null, completed_at: null };
  const row: StageRow = { ...key, ...kept, ...unstarted, job_id: job.id, status: "QUEUED" };
  await session.insert("run_stages", [row], ["project_id", "id"]);
  return job;
}
