import {
  bytes,
  content,
  defineTable,
  integer,
  name,
  nameOfProject,
  opaque,
  type RowOf,
  type RowsOf,
} from "../db/table.ts";
export const UNFINISHED = ["uploading", "queued", "running"] as const;
export const JOB_STATES = [...UNFINISHED, "done", "failed", "cancelled"] as const;
export type JobState = (typeof JOB_STATES)[number];

const jobs = defineTable({
  name: "jobs",
  holds: "work",
  columns: {
    project_id: integer(),
    /** Random, so that a stale message or worker never finds another job under it. */
    id: opaque(),
    kind: opaque(),
    state: opaque<JobState>(),
    /** Who asked for it, as the journal will name them. */
    user_name: name().nullable(),
    client: name(),
    connection: opaque(),
    by_owner: integer().default(0),
    /** Until it ends, a list of one: the project of the repository that they worked in, if that is another. Its policy binds the job too. */
    repository: nameOfProject().json().nullable(),
    /** Both are cleared when the job ends. */
    input: content().json().nullable(),
    checkpoint: content().json().nullable(),
    /** How often it was claimed. Only the holder of the latest claim may write. */
    attempts: integer(),
    /** Attempts that failed or vanished since it last stored a step. */
    failures: integer(),
    /** When a worker should next look: the end of a backoff or of a lease. Null once it has ended. */
    due_at: integer().nullable(),
    /** The change that all its steps belong to, once one has changed something. */
    change_id: integer().nullable(),
    /** These three never quote stored content. */
    progress: opaque().json().nullable(),
    result: opaque().json().nullable(),
    error: opaque().json().nullable(),
    created_at: integer(),
    finished_at: integer().nullable(),
  },
  key: ["project_id", "id"],
  indexes: { jobs_by_due: "(due_at) WHERE due_at IS NOT NULL", jobs_by_state: "(project_id, state, finished_at)" },
});
export type Job = RowOf<typeof jobs.columns>;
export type JobKey = Pick<Job, "project_id" | "id">;

const ofJob = { project_id: integer(), job_id: opaque() };

export const jobTables = [
  jobs,
  // A job's content, where a worker on any machine can read it.
  defineTable({
    name: "job_chunks",
    holds: "work",
    columns: { ...ofJob, position: integer(), bytes: bytes() },
    key: ["project_id", "job_id", "position"],
  }),
  defineTable({
    name: "job_memos",
    holds: "work",
    columns: { ...ofJob, key: opaque(), answer: content().json() },
    key: ["project_id", "job_id", "key"],
  }),
];

declare module "../db/database.ts" {
  interface Tables extends RowsOf<typeof jobTables> {}
}
