import { asCairnError, framesOf } from "../base/errors.ts";
import type { Log } from "../base/log.ts";
import type { Database } from "../db/database.ts";
import { type Delivery, openDelivery } from "./delivery.ts";
import { Interrupted, LEASE_MS, Lease } from "./lease.ts";
import { dueJobs, workRemains } from "./store.ts";
import type { JobKey } from "./tables.ts";

const AT_ONCE = 4;
const POLL_MS = 500;
const SWEPT = 100;

interface WorkerParts {
  db: Database;
  /** The database as the settings give it. */
  location: string;
  log: Log;
  kinds: readonly string[];
  /** Does one attempt, and gives the job's result. */
  perform(lease: Lease, signal: AbortSignal): Promise<object>;
}

/** How an attempt ended. A job that `failed` may be queued for another; an `interrupted` one was handed back. */
export type Attempt = "done" | "failed" | "interrupted" | "unclaimed";

/** Runs jobs as they fall due. While there are none it only reads. */
export class Worker {
  readonly #parts: WorkerParts;
  readonly #running = new Map<string, Promise<unknown>>();
  #delivery: Delivery | undefined;
  #endPause = (): void => {};
  #woken = false;

  constructor(parts: WorkerParts) {
    this.#parts = parts;
  }

  /** Looks for work now instead of at the next poll. */
  wake(): void {
    this.#woken = true;
    this.#endPause();
  }

  /**
   * Works until `stop`, outlasting any outage, then hands back what it has not finished. With `once` it returns when
   * no job is queued or running, and throws if it cannot look.
   */
  async run(stop: AbortSignal, { once = false } = {}): Promise<void> {
    const { db, log, kinds } = this.#parts;
    stop.addEventListener("abort", () => this.wake(), { once: true });
    let reported: string | undefined;
    try {
      // A process that has just started has a client to answer first.
      if (!once) await this.#pause();
      while (!stop.aborted) {
        try {
          if (await this.#startNext(stop)) continue;
          if (once && !(await db.read((session) => workRemains(session, kinds)))) return;
          reported = undefined;
        } catch (cause) {
          if (once) throw cause;
          const { code, text } = asCairnError(cause);
          if (code !== reported) log.warn({ code }, `Jobs are waiting. ${text}`);
          reported = code;
        }
        await this.#pause();
      }
    } finally {
      await Promise.all(this.#running.values());
      await this.#delivery?.close();
    }
  }

  /** Claims one job and works on it until it ends or `stop`. With `early`, a queued job need not be due. */
  async runOne(key: JobKey, stop: AbortSignal, { early = false } = {}): Promise<Attempt> {
    const { db, kinds } = this.#parts;
    if (stop.aborted) return "interrupted";
    const lease = await Lease.claim(db, key, kinds, early);
    return lease ? this.#attempt(lease, stop) : "unclaimed";
  }

  async #pause(): Promise<void> {
    if (!this.#woken) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(() => this.#endPause(), POLL_MS);
        this.#endPause = (): void => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    this.#woken = false;
  }

  /** Whether it is worth looking again at once. */
  async #startNext(stop: AbortSignal): Promise<boolean> {
    const { db, location, kinds } = this.#parts;
    if (this.#running.size >= AT_ONCE) return false;
    const swept = await db.read((session) => dueJobs(session, kinds, SWEPT));
    const due = swept.filter(({ id }) => !this.#running.has(id));
    if (due.length === 0) return false;
    this.#delivery ??= await openDelivery(location);
    const key = await this.#delivery.take(due);
    if (!key || stop.aborted) return false;
    const lease = this.#running.has(key.id) ? undefined : await Lease.claim(db, key, kinds);
    if (lease) {
      const attempt = this.#attempt(lease, stop).finally(() => {
        this.#running.delete(key.id);
        this.wake();
      });
      this.#running.set(key.id, attempt);
    }
    return true;
  }

  /** Never throws. If the outcome cannot be recorded, the lease lapses and the job is offered again. */
  async #attempt(lease: Lease, stop: AbortSignal): Promise<Attempt> {
    const { log, perform } = this.#parts;
    const { id, kind, attempts } = lease.job;
    const fields = { job: id, kind, attempt: attempts };
    const ending = new AbortController();
    const interrupt = (): void => ending.abort(new Interrupted());
    stop.addEventListener("abort", interrupt);
    if (stop.aborted) interrupt();
    let renewal: Promise<void> | undefined;
    const heartbeat = setInterval(() => {
      renewal ??= lease
        .renew()
        .catch((cause: unknown) => (cause instanceof Interrupted ? interrupt() : undefined))
        .finally(() => {
          renewal = undefined;
        });
    }, LEASE_MS / 4);
    log.info(fields, `Job ${id} started`);
    try {
      await lease.finish(await perform(lease, ending.signal));
      log.info(fields, `Job ${id} is done`);
      return "done";
    } catch (cause) {
      if (cause instanceof Interrupted || ending.signal.aborted) {
        log.info(fields, `Job ${id} was interrupted`);
        await lease.handBack().catch(() => {});
        return "interrupted";
      }
      const error = asCairnError(cause);
      const stack = error === cause ? undefined : framesOf(cause);
      log.warn({ ...fields, code: error.code, stack }, `Attempt ${attempts} at job ${id} failed (${error.code})`);
      await lease.fail(error).catch(() => {});
      return "failed";
    } finally {
      clearInterval(heartbeat);
      stop.removeEventListener("abort", interrupt);
      await renewal;
    }
  }
}
