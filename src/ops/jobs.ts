import type { z } from "zod";
import { CairnError } from "../base/errors.ts";
import { type Author, Graph } from "../graph/graph.ts";
import { guardPolicy } from "../graph/guard.ts";
import type { Writer } from "../graph/writer.ts";
import { addChunk, CHUNK_BYTES, markUploading, readContent, upload } from "../jobs/content.ts";
import { Interrupted, type Lease } from "../jobs/lease.ts";
import { addJob, cancelJobs, jobsIn, repositoryOf } from "../jobs/store.ts";
import type { Job, JobKey } from "../jobs/tables.ts";
import type { OpContext, Progress } from "./define.ts";
import type { Runtime } from "./invoke.ts";

export interface JobContext<Checkpoint> {
  runtime: Runtime;
  /** As it was when this attempt claimed it. */
  job: Job;
  /** What the last stored step returned, if an earlier attempt got that far. */
  checkpoint: Checkpoint | undefined;
  /** Aborts on shutdown, or when the job is cancelled or taken over. */
  signal: AbortSignal;
  content(): AsyncIterable<Uint8Array>;
  read: Graph["read"];
  /**
   * One short write, stored together with the checkpoint that it returns, and only while the job is still this
   * attempt's. All of a job's steps are one change to undo, in the name of whoever asked for the job.
   */
  step(progress: Progress, work: (tx: Writer) => Promise<Checkpoint>): Promise<Checkpoint>;
}

export interface JobHandler<Input extends z.ZodType = z.ZodType, Checkpoint = unknown> {
  /** Also the operation that the journal names. */
  kind: string;
  input: Input;
  /** A process for which this is false leaves such jobs to others. */
  runsOn?(runtime: Runtime): boolean;
  /** The result, and the message of a `CairnError`, outlive the job, so neither may quote stored content. */
  run(input: z.output<Input>, context: JobContext<Checkpoint>): Promise<object>;
}

export function defineJob<Input extends z.ZodType, Checkpoint>(
  handler: JobHandler<Input, Checkpoint>,
): JobHandler<Input, Checkpoint> {
  return handler;
}

/** Queues a job in the caller's name, with content that is in hand or is streamed in. Returns its id. */
export async function enqueue<Input extends z.ZodType>(
  { graph, caller, runtime }: OpContext,
  { kind }: Pick<JobHandler<Input>, "kind" | "input">,
  input: z.input<Input>,
  content: Uint8Array | AsyncIterable<Uint8Array> = new Uint8Array(),
): Promise<string> {
  const { user = null, client, connection } = caller;
  const job: JobKey = await graph.write(async (tx) => {
    guardPolicy(tx);
    const { session, project } = tx;
    const asked = { project_id: project.id, kind, user_name: user, client, connection, input: JSON.stringify(input) };
    const repository = project.visitor?.repository ?? null;
    const added = await addJob(session, { ...asked, by_owner: Number(tx.byOwner), repository });
    if (content instanceof Uint8Array) {
      for (let at = 0; at < content.length; at += CHUNK_BYTES)
        await addChunk(session, added, at / CHUNK_BYTES, content.subarray(at, at + CHUNK_BYTES));
    } else await markUploading(session, added);
    return added;
  });
  if (!(content instanceof Uint8Array)) {
    await upload(runtime.db, job, content).catch(async (error: unknown) => {
      // If this fails too, a worker clears the upload away when its lease lapses.
      await graph.write((tx) => cancelJobs(tx.session, job.project_id, ({ id }) => id === job.id)).catch(() => {});
      throw error;
    });
  }
  runtime.wakeWorker?.();
  return job.id;
}

/** Wakes this process's worker for a job that was just queued, or tells the caller that there is none. */
export function callWorker({ runtime, notice }: OpContext): void {
  if (runtime.wakeWorker) runtime.wakeWorker();
  else if (!runtime.dispatch)
    notice(
      "This process leaves the job to cairn worker, cairn serve or the library's runJobs on the same store. If status shows that it stays queued, none is running.",
    );
}

/** Gives a claimed job to its handler, with a way into its project. */
export async function performJob(
  runtime: Runtime,
  handler: JobHandler,
  lease: Lease,
  signal: AbortSignal,
): Promise<object> {
  const { db, followers } = runtime;
  const { job } = lease;
  const project = await db.read(({ sql }) =>
    sql.selectFrom("projects").select("name").where("id", "=", job.project_id).executeTakeFirst(),
  );
  if (!project) throw new Interrupted();
  const role = job.by_owner ? "owner" : "agent";
  const author: Author = {
    user: job.user_name ?? undefined,
    client: job.client,
    connection: job.connection,
    role,
    repository: repositoryOf(job),
  };
  // With no default project, a job never brings back one that was renamed or deleted under it.
  const graph = new Graph({ db, followers, project: project.name, defaultProject: "", author, operation: job.kind });

  const context: JobContext<unknown> = {
    runtime,
    job,
    signal,
    checkpoint: job.checkpoint === null ? undefined : JSON.parse(job.checkpoint),
    content: () => readContent(db, job),
    read: (work) => graph.read((view) => (view.project.id === job.project_id ? work(view) : interrupted())),
    async step(progress, work) {
      signal.throwIfAborted();
      const stored = await graph.write(async (tx, entry) => {
        if (tx.project.id !== job.project_id) throw new Interrupted();
        // Once its repository's project is renamed, only a new claim finds that project's policy.
        if (job.repository !== null) {
          const stored = await jobsIn(tx.session, job.project_id).where("id", "=", job.id).executeTakeFirst();
          if (stored?.repository !== job.repository) throw new Interrupted();
        }
        const { change_id } = await lease.hold(tx.session);
        entry.parent = change_id ?? undefined;
        const checkpoint = await work(tx);
        const changed = await tx.finish();
        await lease.advance(tx.session, {
          checkpoint: JSON.stringify(checkpoint) ?? null,
          progress: JSON.stringify(progress),
          change_id: change_id ?? (changed ? tx.changeId : null),
        });
        return { checkpoint };
      });
      return stored.checkpoint;
    },
  };
  try {
    return await handler.run(handler.input.parse(JSON.parse(job.input ?? "null")), context);
  } catch (error) {
    // The next attempt finds the project under its new name.
    throw error instanceof CairnError && error.code === "unknown_project" ? new Interrupted() : error;
  }
}

function interrupted(): Promise<never> {
  return Promise.reject(new Interrupted());
}
