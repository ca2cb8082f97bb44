import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { isAbsolute, join } from "node:path";
import { CairnError, messageOf } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import { modelError } from "../errors.ts";
import { DOWNLOADS } from "../known.ts";
import type { Embedding, Purpose } from "../models.ts";
import { Backoff, stopped } from "../waiting.ts";
import type { Hub } from "./hub.ts";
import { folderOf, identify, isOffline } from "./source.ts";
import { TaskFailure, Thread } from "./thread.ts";

const PRIORITY = { query: 3, load: 2, rerank: 1, document: 0 };

interface Loaded {
  thread: Thread;
  folder: string;
}

/** The local models of one process. They share a thread, and so one copy of the runtime. */
export class LocalModels {
  readonly #cache: string;
  readonly #hub: Hub;
  readonly #log: Log;
  readonly #nativePath = findNativeRuntime();
  readonly #models = new Map<string, { backoff: Backoff; loading?: Promise<Loaded> }>();
  readonly #installers = new Set<Thread>();
  #thread: Thread | undefined;
  #closed = false;

  constructor(cache: string, env: NodeJS.ProcessEnv, log: Log) {
    this.#cache = cache;
    this.#log = log;
    this.#hub = hubOf(env);
  }

  embed(source: string, texts: readonly string[], purpose: Purpose, signal: AbortSignal): Promise<Embedding[]> {
    return this.#each(source, texts, async ({ thread, folder }, text) => {
      const { vector, byWord } = await thread.run("embed", { folder, text, purpose }, PRIORITY[purpose], signal);
      return Object.assign(vector, { byWord });
    });
  }

  score(source: string, query: string, texts: readonly string[], signal: AbortSignal): Promise<number[]> {
    return this.#each(source, texts, ({ thread, folder }, text) =>
      thread.run("score", { folder, query, text }, PRIORITY.rerank, signal),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    const installers = [...this.#installers].map((thread) => thread.close());
    await Promise.all([...installers, this.#thread?.close(this.#nativePath !== undefined)]);
    await Promise.allSettled([...this.#models.values()].map(({ loading }) => loading));
  }

  async #each<T>(
    source: string,
    texts: readonly string[],
    run: (model: Loaded, text: string) => Promise<T>,
  ): Promise<T[]> {
    if (texts.length === 0) return [];
    const model = this.#models.get(source) ?? { backoff: new Backoff() };
    this.#models.set(source, model);
    model.backoff.check();
    model.loading ??= this.#load(source).catch((cause: unknown) => {
      model.loading = undefined;
      const error = explain(source, cause);
      if (model.backoff.failed(error) && !this.#closed)
        this.#log.warn({ code: error.code }, `${error.message} ${error.fix}`);
      throw error;
    });
    const loaded = await model.loading;
    try {
      const results = await Promise.all(texts.map((text) => run(loaded, text)));
      model.backoff.succeeded();
      return results;
    } catch (cause) {
      const error = explain(source, cause);
      if (!loaded.thread.alive) {
        model.loading = undefined;
        model.backoff.failed(error);
      }
      throw error;
    }
  }

  async #load(source: string): Promise<Loaded> {
    const folder = folderOf(source, this.#cache);
    if (!existsSync(folder)) await this.#install(source, folder);
    if (this.#closed) throw stopped();
    if (!this.#thread?.alive) this.#thread = new Thread();
    const thread = this.#thread;
    try {
      const input = { folder, name: identify(source).name, nativePath: this.#nativePath };
      const runtime = await thread.run("load", input, PRIORITY.load);
      this.#log.debug({ model: source, runtime }, "Loaded a model.");
      return { thread, folder };
    } catch (error) {
      if (!(error instanceof TaskFailure && error.failure.damaged) || folder === source) throw error;
      await rm(folder, { recursive: true, force: true });
      throw modelError(
        "model_damaged",
        `Cannot load the model ${source}: ${error.message}.`,
        "Cairn has removed its copy and will get a new one.",
      );
    }
  }

  /** On a thread of its own, whose memory is freed afterwards. */
  async #install(source: string, folder: string): Promise<void> {
    if (this.#closed) throw stopped();
    const why = DOWNLOADS[source] ? `: ${DOWNLOADS[source]}` : "";
    if (!isAbsolute(source) && !this.#hub.offline)
      this.#log.info({}, `Downloading ${source} into ${this.#cache}${why}.`);
    const staging = join(this.#cache, `.partial-${randomUUID()}`);
    const thread = new Thread();
    this.#installers.add(thread);
    try {
      await thread.run("install", { source, hub: this.#hub, staging, folder });
    } finally {
      await thread.close();
      this.#installers.delete(thread);
      await rm(staging, { recursive: true, force: true, maxRetries: 2 }).catch(() => {});
    }
  }
}

function explain(source: string, cause: unknown): CairnError {
  if (cause instanceof CairnError) return cause;
  const known = cause instanceof TaskFailure ? cause.failure.known : undefined;
  if (known) return modelError(known.code, messageOf(cause), known.fix);
  const reason = messageOf(cause).replace(/\.$/, "");
  return modelError(
    "model_unusable",
    `Cannot use the model ${source}: ${reason}.`,
    "Check its files, or name another model.",
    cause,
  );
}

export function hubOf(env: NodeJS.ProcessEnv): Hub {
  return {
    endpoint: env.HF_ENDPOINT || "https://huggingface.co",
    token: env.HF_TOKEN?.trim(),
    offline: isOffline(env),
  };
}

export function findNativeRuntime(): string | undefined {
  try {
    const path = createRequire(import.meta.url).resolve("onnxruntime-node");
    // Native code reads the process's environment, of which a worker has only a copy.
    process.env.ORT_DISABLE_TELEMETRY = "1";
    return path;
  } catch {
    return undefined;
  }
}
