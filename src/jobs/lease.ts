import { CairnError } from "../base/errors.ts";
import type { Database, Session } from "../db/database.ts";
import { uploadInterrupted } from "./content.ts";
import { clock, type Ending, endJob, lockJob, updateJob } from "./store.ts";
import type { Job, JobKey } from "./tables.ts";

export const LEASE_MS = 5000;
const MOST_FAILURES = 6;
const FIRST_BACKOFF_MS = 1000;

/** This attempt must stop, through no fault of the job's: it was cancelled, taken over, or told to shut down. */
export class Interrupted extends Error {}

/** One attempt's right to a job. It lapses unless renewed, and a later claim voids it. */
export class Lease {
  /** As it was when claimed. */
  readonly job: Job;
  readonly #db: Database;

  private constructor(db: Database, job: Job) {
    this.#db = db;
    this.job = job;
  }

  /**
   * Nothing, if the job is not due after all, is of a kind that this process lacks, or is past saving. With `early`, a
   * queued job need not be due.
   */
  static claim(db: Database, key: JobKey, kinds: readonly string[], early = false): Promise<Lease | undefined> {
    return db.write(async (session) => {
      const job = await lockJob(session, key);
      const now = await clock(session);
      if (!job || job.due_at === null || !kinds.includes(job.kind)) return undefined;
      if (job.due_at > now && !(early && job.state === "queued")) return undefined;
      const failures = job.failures + Number(job.state === "running");
      if (job.state === "uploading" || failures >= MOST_FAILURES) {
        await endJob(session, job, failure(job.state === "uploading" ? uploadInterrupted() : workersLost()));
        return undefined;
      }
      const claim = { state: "running", attempts: job.attempts + 1, failures, due_at: now + LEASE_MS } as const;
      await updateJob(session, job, claim);
      return new Lease(db, { ...job, ...claim });
    });
  }

  /** The fence: holds the job until the transaction ends, or throws if it is no longer this attempt's. */
  async hold(session: Session): Promise<Job> {
    const job = await lockJob(session, this.job);
    if (job?.state !== "running" || job.attempts !== this.job.attempts) throw new Interrupted();
    return job;
  }

  /** Records a step, in the transaction that did it, after `hold`. */
  async advance(session: Session, step: Pick<Job, "checkpoint" | "progress" | "change_id">): Promise<void> {
    await updateJob(session, this.job, {
      ...step,
      failures: 0,
      error: null,
      due_at: (await clock(session)) + LEASE_MS,
    });
  }

  renew(): Promise<void> {
    return this.#holding((session, job, now) => updateJob(session, job, { due_at: now + LEASE_MS }));
  }

  finish(result: object): Promise<void> {
    return this.#holding((session, job) => endJob(session, job, { state: "done", result: JSON.stringify(result) }));
  }

  handBack(): Promise<void> {
    return this.#holding((session, job, now) => updateJob(session, job, { state: "queued", due_at: now }));
  }

  /** Ends the job, or queues it for later if the error may pass. */
  fail(error: CairnError): Promise<void> {
    return this.#holding((session, job, now) => {
      const failures = job.failures + 1;
      const mayPass = error.retryable || error.kind === "storage" || error.kind === "internal";
      const ending = failure(error);
      if (!mayPass || failures >= MOST_FAILURES) return endJob(session, job, ending);
      const backoff = Math.round(FIRST_BACKOFF_MS * 2 ** job.failures * (1 + Math.random() / 4));
      const wait = Math.max(backoff, Number(error.details?.retryAfter ?? 0) * 1000);
      return updateJob(session, job, { state: "queued", error: ending.error, failures, due_at: now + wait });
    });
  }

  #holding(work: (session: Session, job: Job, now: number) => Promise<void>): Promise<void> {
    return this.#db.write(async (session) => work(session, await this.hold(session), await clock(session)));
  }
}

/** Leaves out details, and the message of an unexpected error: either may quote stored content. */
function failure({ code, kind, message, fix }: CairnError): Extract<Ending, { state: "failed" }> {
  const unexpected = { code, message: "The job failed unexpectedly.", fix: "Report what the worker logged." };
  return { state: "failed", error: JSON.stringify(kind === "internal" ? unexpected : { code, message, fix }) };
}

function workersLost(): CairnError {
  return new CairnError("worker_lost", {
    kind: "unavailable",
    message: `The job made no progress in ${MOST_FAILURES} attempts, and its last worker stopped answering.`,
    fix: "Check the workers' logs and memory, then ask for the work again.",
  });
}
