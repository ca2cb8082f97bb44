import type { Database } from "../../../db/database.ts";
import type { View } from "../../../graph/view.ts";
import type { Job, JobKey } from "../../../jobs/tables.ts";
import type { Run } from "../run.ts";
import { KINDS } from "./queue.ts";
import { rowsOf } from "./runs.ts";

/** The id of the stage that a job was queued for. Other work has none. */
export function stageOfJob({ kind, input }: Job): string | undefined {
  return KINDS.includes(kind) ? JSON.parse(input ?? "{}").stage : undefined;
}

/** The job that a run waits for. Unlike `jobOfStage` it only reads, so it leaves an imported run as it is. */
export async function waitingJob(view: View, { stages }: Run): Promise<JobKey | undefined> {
  const open = stages.find(({ status }) => status !== "COMPLETED");
  if (!open || open.status === "FAILED") return undefined;
  const row = await rowsOf(view, "run_stages").where("id", "=", open.id).executeTakeFirst();
  return row?.job_id ? { project_id: view.project.id, id: row.job_id } : undefined;
}

/** A delivery names a stage and no project. A copy of a project has its stages too, but not their jobs. */
export async function projectOfStage(db: Database, id: string): Promise<string | undefined> {
  const found = await db.read(({ sql }) =>
    sql
      .selectFrom("projects")
      .select("name")
      .where(({ exists, selectFrom }) =>
        exists(
          selectFrom("run_stages")
            .innerJoin("jobs", (on) =>
              on.onRef("jobs.project_id", "=", "run_stages.project_id").onRef("jobs.id", "=", "run_stages.job_id"),
            )
            .select("run_stages.id")
            .whereRef("run_stages.project_id", "=", "projects.id")
            .where("run_stages.id", "=", id),
        ),
      )
      .executeTakeFirst(),
  );
  return found?.name;
}
