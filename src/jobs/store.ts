import { randomBytes } from "node:crypto";
import { sql as raw, type SelectQueryBuilder } from "kysely";
import type { Session, Tables } from "../db/database.ts";
import { dropMemos } from "./memos.ts";
import { type Job, type JobKey, UNFINISHED } from "./tables.ts";

const KEPT_MS = 7 * 24 * 3600e3;

/** Leases are read on other machines, so on PostgreSQL they go by the server's clock. */
export async function clock({ dialect, sql }: Session): Promise<number> {
  if (dialect === "sqlite") return Date.now();
  const now = raw<number>`(extract(epoch from clock_timestamp()) * 1000)::bigint`.as("now");
  return (await sql.selectNoFrom(now).executeTakeFirstOrThrow()).now;
}

export function jobsIn({ sql }: Session, project: number): SelectQueryBuilder<Tables, "jobs", Job> {
  return sql.selectFrom("jobs").selectAll().where("project_id", "=", project);
}

export function lockJob(session: Session, { project_id, id }: JobKey): Promise<Job | undefined> {
  return session.locked(jobsIn(session, project_id).where("id", "=", id)).executeTakeFirst();
}

export async function updateJob({ sql }: Session, { project_id, id }: JobKey, patch: Partial<Job>): Promise<void> {
  await sql.updateTable("jobs").set(patch).where("project_id", "=", project_id).where("id", "=", id).execute();
}

type NewJob = Pick<
  Job,
  "project_id" | "kind" | "user_name" | "client" | "connection" | "by_owner" | "repository" | "input"
>;

const collecting = new WeakMap<Session, Job[]>();

/** Does a transaction's work, and says which jobs it queued. */
export async function collectQueued<T>(
  session: Session,
  work: (session: Session) => Promise<T>,
): Promise<{ result: T; queued: Job[] }> {
  const queued: Job[] = [];
  collecting.set(session, queued);
  return { result: await work(session).finally(() => collecting.delete(session)), queued };
}

const asList = (repository: string): string => JSON.stringify([repository]);

export const repositoryOf = ({ repository }: Pick<Job, "repository">): string | undefined =>
  repository === null ? undefined : (JSON.parse(repository) as string[])[0];

/** Queues a job in the caller's transaction, so that it exists exactly if that commits. */
export async function addJob(session: Session, given: NewJob): Promise<JobKey> {
  const now = await clock(session);
  const job: Job = {
    ...given,
    repository: given.repository && asList(given.repository),
    id: `j${randomBytes(8).toString("hex")}`,
    state: "queued",
    checkpoint: null,
    attempts: 0,
    failures: 0,
    due_at: now,
    change_id: null,
    progress: null,
    result: null,
    error: null,
    created_at: now,
    finished_at: null,
  };
  await session.insert("jobs", [job]);
  collecting.get(session.original ?? session)?.push(job);
  // Each new job clears away the project's old ones, so the table needs no other upkeep.
  await session.sql
    .deleteFrom("jobs")
    .where("project_id", "=", job.project_id)
    .where("state", "in", ["done", "failed", "cancelled"])
    .where("finished_at", "<", now - KEPT_MS)
    .execute();
  return { project_id: job.project_id, id: job.id };
}

export type Ending = { state: "done"; result: string } | { state: "failed"; error: string } | { state: "cancelled" };

/** Every way of ending passes here, and drops whatever content the job held. */
export async function endJob(session: Session, job: JobKey, ending: Ending): Promise<void> {
  const cleared = { input: null, checkpoint: null, repository: null, error: null, due_at: null };
  await updateJob(session, job, { ...cleared, ...ending, finished_at: await clock(session) });
  await dropMemos(session, job);
  await session.sql
    .deleteFrom("job_chunks")
    .where("project_id", "=", job.project_id)
    .where("job_id", "=", job.id)
    .execute();
}

/** Jobs stay bound by a repository's project under its new name. */
export async function moveJobsFrom({ sql }: Session, repository: string, to: string): Promise<void> {
  await sql
    .updateTable("jobs")
    .set({ repository: asList(to) })
    .where("repository", "=", asList(repository))
    .execute();
}

/** For a project that is deleted. Cancels the jobs that its policy held back elsewhere, and returns their ids. */
export async function releaseJobsFrom(
  session: Session,
  { name, policy }: { name: string; policy: string },
): Promise<string[]> {
  const { sql } = session;
  const bound = sql.selectFrom("jobs").selectAll().where("repository", "=", asList(name)).where("by_owner", "=", 0);
  const held = policy === "open" ? [] : await session.locked(bound).execute();
  for (const job of held) await endJob(session, job, { state: "cancelled" });
  await sql.updateTable("jobs").set({ repository: null }).where("repository", "=", asList(name)).execute();
  return held.map(({ id }) => id);
}

/** Cancels the project's unfinished jobs that `chosen` picks, and returns their ids. Call under the project's lock. */
export async function cancelJobs(session: Session, project: number, chosen: (job: Job) => boolean): Promise<string[]> {
  const unfinished = await session.locked(jobsIn(session, project).where("state", "in", UNFINISHED)).execute();
  const jobs = unfinished.filter(chosen);
  for (const job of jobs) await endJob(session, job, { state: "cancelled" });
  return jobs.map(({ id }) => id);
}

/** Jobs of any project that a worker should look at now, longest waiting first. */
export async function dueJobs(session: Session, kinds: readonly string[], most: number): Promise<JobKey[]> {
  return session.sql
    .selectFrom("jobs")
    .select(["project_id", "id"])
    .where("due_at", "<=", await clock(session))
    .where("kind", "in", kinds)
    .orderBy("due_at")
    .limit(most)
    .execute();
}

export async function workRemains({ sql }: Session, kinds: readonly string[]): Promise<boolean> {
  const unfinished = sql.selectFrom("jobs").select("id").where("due_at", "is not", null).where("kind", "in", kinds);
  return (await unfinished.where("state", "!=", "uploading").limit(1).executeTakeFirst()) !== undefined;
}
