import { messageOf } from "../base/errors.ts";
import type { Log } from "../base/log.ts";
import { type Database, withWrite } from "../db/database.ts";
import { clock, collectQueued, lockJob, updateJob } from "./store.ts";
import type { Job, JobKey } from "./tables.ts";

/** A queue outside Cairn, which is told of a job and calls back to have it run. The jobs table is still the truth. */
export interface Dispatcher {
  /** How long workers leave a job to it. After that they take the message for lost. */
  patienceMs: number;
  wants(job: Job): boolean;
  send(job: Job): Promise<void>;
}

/** Tells a dispatcher of jobs, and gives them back to the workers if it cannot be told. */
export class Dispatch {
  readonly #db: Database;
  readonly #dispatcher: Dispatcher;
  readonly #log: Log;
  /** The same database. A write that queues jobs resolves once they are committed and sent, whoever queued them. */
  readonly watched: Database;

  constructor(db: Database, dispatcher: Dispatcher, log: Log) {
    this.#db = db;
    this.#dispatcher = dispatcher;
    this.#log = log;
    this.watched = withWrite(db, async (work, signal) => {
      const { result, jobs } = await db.write(async (session) => {
        const { result, queued } = await collectQueued(session, work);
        const jobs = queued.filter((job) => dispatcher.wants(job));
        for (const job of jobs) await updateJob(session, job, { due_at: job.created_at + dispatcher.patienceMs });
        return { result, jobs };
      }, signal);
      await Promise.all(jobs.map((job) => this.#send(job)));
      return result;
    });
  }

  /** Sends a job again that was handed back unfinished. */
  async resend(key: JobKey): Promise<void> {
    const job = await this.#delay(key, this.#dispatcher.patienceMs);
    if (job) await this.#send(job);
  }

  /** Never throws: the job is committed, and falls due by itself in the end. */
  async #send(job: Job): Promise<void> {
    try {
      await this.#dispatcher.send(job);
    } catch (cause) {
      this.#log.warn({ job: job.id }, `Job ${job.id} runs in Cairn's own queue instead. ${messageOf(cause)}`);
      await this.#delay(job, 0).catch(() => {});
    }
  }

  #delay(key: JobKey, ms: number): Promise<Job | undefined> {
    return this.#db.write(async (session) => {
      const job = await lockJob(session, key);
      if (job?.state !== "queued") return undefined;
      await updateJob(session, job, { due_at: (await clock(session)) + ms });
      return job;
    });
  }
}
