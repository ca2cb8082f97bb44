import { setImmediate as turn } from "node:timers/promises";
import { CairnError } from "../base/errors.ts";
import type { Database, Session } from "../db/database.ts";
import { clock, lockJob, updateJob } from "./store.ts";
import type { JobKey } from "./tables.ts";

export const CHUNK_BYTES = 2 ** 19;
/** An upload that stores nothing for this long is taken for dead. It is above the longest wait for a lock. */
const UPLOAD_LEASE_MS = 120_000;

export function addChunk(session: Session, job: JobKey, position: number, bytes: Uint8Array): Promise<void> {
  return session.insert("job_chunks", [{ project_id: job.project_id, job_id: job.id, position, bytes }]);
}

/** Keeps workers off a job whose content is still arriving. */
export async function markUploading(session: Session, job: JobKey): Promise<void> {
  await updateJob(session, job, { state: "uploading", due_at: (await clock(session)) + UPLOAD_LEASE_MS });
}

/** Stores an uploading job's content, one short transaction a chunk, and then queues it. */
export async function upload(db: Database, job: JobKey, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const step = (work: (session: Session) => Promise<void>): Promise<void> =>
    db.write(async (session) => {
      if ((await lockJob(session, job))?.state !== "uploading") throw uploadInterrupted();
      await work(session);
    });
  let stored = 0;
  for await (const bytes of chunks) {
    const position = stored++;
    await step(async (session) => {
      await addChunk(session, job, position, bytes);
      await markUploading(session, job);
    });
  }
  await step(async (session) => updateJob(session, job, { state: "queued", due_at: await clock(session) }));
}

export async function* readContent(db: Database, job: JobKey): AsyncGenerator<Uint8Array> {
  for (let position = 0; ; position++) {
    // SQLite answers without yielding to the event loop, which would starve the heartbeat.
    await turn();
    const chunk = await db.read((session) => readChunk(session, job, position));
    if (!chunk) return;
    yield chunk;
  }
}

export async function readChunk({ sql }: Session, job: JobKey, position: number): Promise<Uint8Array | undefined> {
  const chunks = sql.selectFrom("job_chunks").select("bytes").where("project_id", "=", job.project_id);
  return (await chunks.where("job_id", "=", job.id).where("position", "=", position).executeTakeFirst())?.bytes;
}

export function uploadInterrupted(): CairnError {
  return new CairnError("upload_interrupted", {
    kind: "conflict",
    message: "Nothing was done: the job's content did not arrive whole.",
    fix: "Run the command again.",
  });
}
