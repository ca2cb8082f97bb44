import { setMaxListeners } from "node:events";
import { LRUCache } from "lru-cache";
import { asCairnError } from "../../../base/errors.ts";
import type { Database } from "../../../db/database.ts";
import { letOthersWrite } from "../../../db/pacing.ts";
import type { View } from "../../../graph/view.ts";
import type { EmbeddingProgress } from "../../../knowledge/search.ts";
import type { Embedder, Embedding } from "../../../models/models.ts";
import type { Usage } from "../../../models/usage.ts";
import { addUsage, Reservation } from "../../spending/index.ts";
import { BlockCache } from "./blocks.ts";
import { embedClaims } from "./embed.ts";
import { holding, reading } from "./projects.ts";
import { backlogOf, claim, hasWork, release, settle, type Terms } from "./queue.ts";
import { findSet } from "./store.ts";

/** How long another process's claim is respected once nothing else waits. */
const PATIENCE_MS = 5000;
/** Batches grow or shrink to take about this long, so that little is lost to a kill and projects take turns. */
const BATCH = { ms: 1500, least: 16, most: 256 };
/**
 * A backlog's latest texts keep their vectors, in case they come again. They expire, since an erasure or another process
 * may end the backlog unseen.
 */
const REMEMBERED = { max: 2000, ttl: 60_000, ttlAutopurge: true };

interface Pass {
  claimed: number;
  stored: number;
}

/** Gives documents their vectors, for one process and one model. */
export class Indexer {
  readonly embedder: Embedder;
  readonly cache: BlockCache = new BlockCache();
  /** Whether it works in the background. */
  started = false;
  /** Whether the model has kept a query waiting, and answered none since. */
  late = false;
  /** Why the background work last failed, until it next succeeds. */
  problem: string | undefined;
  readonly #db: Database;
  readonly #cap: number | undefined;
  readonly #closing = new AbortController();
  readonly #tasks = new Set<Promise<unknown>>();
  /** The batches under way, by project. */
  readonly #batches = new Map<string, Promise<Pass>>();
  /** By text, and only while a backlog lasts. A server's are not kept, since it may change its model at any time. */
  readonly #remembered = new LRUCache<string, Embedding>(REMEMBERED);
  #fetching: Promise<void> | undefined;
  #size = BATCH.least * 2;

  constructor(db: Database, embedder: Embedder, spendingCap?: number) {
    this.#cap = spendingCap;
    this.#db = db;
    this.embedder = embedder;
    // Each query that waits for the model listens, and any number may wait at once.
    setMaxListeners(0, this.#closing.signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#tasks);
    this.cache.clear();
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
    if (backlog.waiting === 0) return { model, ...backlog };
    const download = this.embedder.whereabouts() === "hub" ? this.embedder.download : undefined;
    return { model, ...backlog, download, problem: this.problem };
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
    const id = await reading(db, project, async (view) => (await hasWork(view, model, terms)) && view.project.id);
    if (!id) return { claimed: 0, stored: 0 };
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
    const reservation = new Reservation(db, id, this.#cap);
    const finish = <T>(work: (view: View) => Promise<T>): Promise<T | undefined> =>
      holding(db, project, async (view) => {
        await reservation.release(view.session);
        if (used.length > 0)
          await addUsage(
            view,
            used.map((usage) => ({ ...usage, operation: "embed" })),
          );
        return work(view);
      });
    const known = claims.map((one) => ({ ...one, vector: this.#remembered.get(one.text) }));
    const embedded = await embedClaims(
      this.embedder,
      known.filter(({ vector }) => !vector),
      terms.awaited ? "awaited" : "document",
      closing,
      (usage) => used.push(usage),
      (most) => reservation.take(most, closing),
    ).catch(async (error: unknown) => {
      // On the way out, waiting for the lock would hold up the exit. The claims lapse anyway.
      if (!closing.aborted) await finish((view) => release(view, model, claims));
      throw error;
    });
    if (this.embedder.whereabouts() !== "server")
      for (const { text, vector } of embedded) this.#remembered.set(text, vector);
    const outcomes = [...embedded, ...known.filter(({ vector }) => vector)];
    if (claims.length === this.#size) {
      const size = performance.now() - started < BATCH.ms ? this.#size * 2 : this.#size / 2;
      this.#size = Math.min(BATCH.most, Math.max(BATCH.least, size));
    }
    this.problem = undefined;
    const stored = await finish(async (view) => {
      const settled = await settle(view, model, outcomes);
      if ((await backlogOf(view, await findSet(view, model))).waiting === 0) this.#remembered.clear();
      return settled;
    });
    return { claimed: claims.length, stored: stored ?? 0 };
  }

  /** Whether the model is here. If it is not, its download is started. */
  fetch(): boolean {
    if (this.embedder.whereabouts() !== "hub") return true;
    this.#fetching ??= this.track((closing) => this.embedder.embed(["."], "query", closing))
      .then(
        () => undefined,
        (cause: unknown) => asCairnError(cause).message,
      )
      .then((problem) => {
        this.problem = problem;
        this.#fetching = undefined;
      });
    return false;
  }
}
