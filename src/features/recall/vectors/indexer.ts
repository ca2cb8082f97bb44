import { setTimeout as sleep } from "node:timers/promises";
import { asCairnError } from "../../../base/errors.ts";
import type { Log } from "../../../base/log.ts";
import type { Database } from "../../../db/database.ts";
import { letOthersWrite } from "../../../db/pacing.ts";
import type { View } from "../../../graph/view.ts";
import type { EmbeddingProgress } from "../../../knowledge/search.ts";
import type { Embedder } from "../../../models/models.ts";
import type { Usage } from "../../../models/usage.ts";
import { BlockCache } from "./blocks.ts";
import { embedClaims } from "./embed.ts";
import { extendGraph } from "./neighbours.ts";
import { holding, reading, survey } from "./projects.ts";
import { backlogOf, claim, hasWork, release, settle, type Terms } from "./queue.ts";
import { findSet } from "./store.ts";

const POLL_MS = 1000;
const LONGEST_BACK_OFF_MS = 30_000;
/** How long another process's claim is respected once nothing else waits. */
const PATIENCE_MS = 5000;
/** Batches grow or shrink to take about this long, so that little is lost to a kill and projects take turns. */
const BATCH = { ms: 1500, least: 16, most: 256 };

/** Background work waits for a lull in this process's writes, but not for ever. */
const LULL = { ms: 150, longestWaitMs: 10_000 };

interface Pass {
  claimed: number;
  stored: number;
}

/** Records what a paid model took for a project. */
type Account = (view: View, used: Usage[]) => Promise<void>;

/** Gives documents their vectors, for one process and one model. */
export class Indexer {
  readonly embedder: Embedder;
  readonly cache: BlockCache = new BlockCache();
  /** Whether the model has kept a query waiting, and answered none since. */
  late = false;
  /** Why the background work last failed, until it next succeeds. */
  problem: string | undefined;
  readonly #db: Database;
  readonly #log: Log;
  readonly #account: Account;
  readonly #closing = new AbortController();
  readonly #tasks = new Set<Promise<unknown>>();
  /** The batches under way, by project. */
  readonly #batches = new Map<string, Promise<Pass>>();
  /** The sequence at which each project's graph was last found complete. */
  readonly #graphed = new Map<string, number>();
  #size = BATCH.least * 2;
  #started = false;
  #lastWrite = 0;

  constructor(db: Database, embedder: Embedder, log: Log, account: Account) {
    this.#db = db;
    this.embedder = embedder;
    this.#log = log;
    this.#account = account;
  }

  get started(): boolean {
    return this.#started;
  }

  /** Works in the background until `close`. */
  start(): void {
    if (!this.#started) this.track(() => this.#run()).catch(() => {});
    this.#started = true;
  }

  /** Says that a caller is writing, so that background work gives way. */
  giveWay(): void {
    this.#lastWrite = Date.now();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#tasks);
  }

  /** Runs work that may outlast whoever asked for it. `close` aborts it and waits. */
  track<T>(work: (closing: AbortSignal) => Promise<T>): Promise<T> {
    const { signal } = this.#closing;
    const task = signal.aborted ? Promise.reject(signal.reason) : work(signal);
    const forget = (): boolean => this.#tasks.delete(task);
    this.#tasks.add(task);
    task.then(forget, forget);
    return task;
  }

  async progress(view: View): Promise<EmbeddingProgress> {
    const model = this.embedder.id;
    const backlog = await backlogOf(view, await findSet(view, model));
    return { model, ...backlog, problem: backlog.waiting > 0 ? this.problem : undefined };
  }

  /** The batch that this process is embedding for a project, if any. */
  underWay(project: string): Promise<Pass> | undefined {
    return this.#batches.get(project);
  }

  /** Embeds one batch of a project's newest waiting documents. */
  pass(project: string, terms: Partial<Terms> = {}): Promise<Pass> {
    const batch = this.track((closing) =>
      this.#pass(project, { most: this.#size, patienceMs: PATIENCE_MS, ...terms }, closing),
    ).finally(() => this.#batches.get(project) === batch && this.#batches.delete(project));
    this.#batches.set(project, batch);
    return batch;
  }

  async #pass(project: string, terms: Terms, closing: AbortSignal): Promise<Pass> {
    const db = this.#db;
    const model = this.embedder.id;
    if (!(await reading(db, project, (view) => hasWork(view, model, terms)))) return { claimed: 0, stored: 0 };
    const next = (): ReturnType<typeof claim> =>
      holding(db, project, (view) => claim(view, model, terms)).then((got) => got ?? []);
    let claims = await next();
    for (; claims === "more"; claims = await next()) {
      await letOthersWrite();
      closing.throwIfAborted();
    }
    if (claims.length === 0) return { claimed: 0, stored: 0 };

    const started = performance.now();
    const used: Usage[] = [];
    const finish = <T>(work: (view: View) => Promise<T>): Promise<T | undefined> =>
      holding(db, project, async (view) => {
        if (used.length > 0) await this.#account(view, used);
        return work(view);
      });
    const outcomes = await embedClaims(this.embedder, claims, closing, (usage) => used.push(usage)).catch(
      async (error: unknown) => {
        // On the way out, waiting for the lock would hold up the exit. The claims lapse anyway.
        if (!closing.aborted) await finish((view) => release(view, model, claims));
        throw error;
      },
    );
    if (claims.length === this.#size) {
      const size = performance.now() - started < BATCH.ms ? this.#size * 2 : this.#size / 2;
      this.#size = Math.min(BATCH.most, Math.max(BATCH.least, size));
    }
    this.problem = undefined;
    const stored = await finish((view) => settle(view, model, outcomes));
    return { claimed: claims.length, stored: stored ?? 0 };
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    for (let wait = POLL_MS / 4, failures = 0; ; ) {
      await sleep(wait, undefined, { signal, ref: false });
      const deadline = Date.now() + LULL.longestWaitMs;
      while (Date.now() < Math.min(deadline, this.#lastWrite + LULL.ms))
        await sleep(LULL.ms, undefined, { signal, ref: false });
      try {
        wait = (await this.#round()) ? 1 : POLL_MS;
        failures = 0;
      } catch (cause) {
        signal.throwIfAborted();
        const error = asCairnError(cause);
        if (failures === 0)
          this.#log.warn({ code: error.code }, `Embedding has paused, and will be tried again. ${error.text}`);
        this.problem = error.message;
        wait = Math.min(LONGEST_BACK_OFF_MS, POLL_MS * 2 ** failures++);
      }
    }
  }

  /** One step for each project that needs one. False if none did. */
  async #round(): Promise<boolean> {
    const model = this.embedder.id;
    let worked = false;
    for (const { name, behind, sequence } of await survey(this.#db, model)) {
      this.#closing.signal.throwIfAborted();
      if (behind && (await this.pass(name)).claimed > 0) worked = true;
      if (this.#graphed.get(name) === sequence) continue;
      if (await extendGraph(this.#db, name, model)) worked = true;
      else this.#graphed.set(name, sequence);
    }
    return worked;
  }
}
