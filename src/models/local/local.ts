import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { CairnError, messageOf } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import { modelError } from "../errors.ts";
import { DOWNLOADS } from "../known.ts";
import type { Embedding, Need } from "../models.ts";
import type { Runner } from "../shared/runner.ts";
import { Backoff, stopped } from "../waiting.ts";
import type { Hub } from "./hub.ts";
import { folderOf, identify, isOffline } from "./source.ts";
import { TaskFailure, Thread } from "./thread.ts";
import type { ModelOnDisk } from "./worker.ts";

/** Fetches the local models that a process uses, and has its runner run them. */
export class LocalModels {
  readonly #runner: Runner;
  readonly #cache: string;
  readonly #hub: Hub;
  readonly #log: Log;
  readonly #models = new Map<string, { backoff: Backoff; loading?: Promise<ModelOnDisk> }>();
  readonly #installers = new Set<Thread>();
  #closed = false;

  constructor(runner: Runner, cache: string, env: NodeJS.ProcessEnv, log: Log) {
    this.#runner = runner;
    this.#cache = cache;
    this.#log = log;
    this.#hub = hubOf(env);
  }

  embed(source: string, texts: readonly string[], need: Need, signal: AbortSignal): Promise<Embedding[]> {
    return this.#using(source, texts, (model) => this.#runner.embed(model, texts, need, signal));
  }

  score(source: string, query: string, texts: readonly string[], signal: AbortSignal): Promise<number[]> {
    return this.#using(source, texts, (model) => this.#runner.score(model, query, texts, signal));
  }

  async close(): Promise<void> {
    this.#closed = true;
    const installers = [...this.#installers].map((thread) => thread.close());
    await Promise.all([...installers, this.#runner.close()]);
    await Promise.allSettled([...this.#models.values()].map(({ loading }) => loading));
  }

  async #using<T>(source: string, texts: readonly string[], run: (model: ModelOnDisk) => Promise<T[]>): Promise<T[]> {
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
      const results = await run(loaded);
      model.backoff.succeeded();
      return results;
    } catch (cause) {
      const error = explain(source, cause);
      if (!(cause instanceof TaskFailure)) throw error;
      // A process that has taken over may have found the files damaged, or gone.
      model.loading = undefined;
      if (cause.failure.fatal) model.backoff.failed(error);
      throw error;
    }
  }

  async #load(source: string): Promise<ModelOnDisk> {
    const folder = folderOf(source, this.#cache);
    if (!existsSync(folder)) await this.#install(source, folder);
    if (this.#closed) throw stopped();
    const model = { ...identify(source), folder };
    try {
      const runtime = await this.#runner.load(model);
      this.#log.debug({ model: source, runtime }, "Loaded a model.");
      return model;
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
