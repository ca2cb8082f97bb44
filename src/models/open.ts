import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Log } from "../base/log.ts";
import { GUEST_SHARE, PROMPT_HOOK_SECONDS } from "../base/process.ts";
import { masked } from "../base/secrets.ts";
import type { Settings } from "../settings/settings.ts";
import { DEFAULT_EMBEDDER, DEFAULT_RERANKER, DOWNLOADS, MULTILINGUAL_EMBEDDER, traitsOf } from "./known.ts";
import type { LanguageClient } from "./language/client.ts";
import { obstacleTo, serviceOf } from "./language/service.ts";
import type { LocalModels } from "./local/local.ts";
import { folderOf, identify, isOffline } from "./local/source.ts";
import type { Embedder, Errand, LanguageModel, Models, Reranker, Sharing } from "./models.ts";
import { purposeOf } from "./models.ts";
import type { OpenAiEmbeddings } from "./openai.ts";
import { listingOf } from "./prices.ts";
import type { Runner } from "./shared/runner.ts";
import { until } from "./waiting.ts";

/** One try at a batch of documents ends within this. */
const EMBEDDING_MS = 120_000;

export function openModels(settings: Settings, env: NodeJS.ProcessEnv, log: Log, sharing: Sharing = "alone"): Models {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const errand: Errand = async (input, signal) => models.errand?.(input, signal);
  let running: Promise<Runner> | undefined;
  const runner = (): Promise<Runner> =>
    (running ??= import("./shared/runner.ts").then(({ Runner }) => new Runner(sharing, settings.home, log, errand)));
  let started: Promise<LocalModels> | undefined;
  const local = (): Promise<LocalModels> =>
    (started ??= Promise.all([import("./local/local.ts"), runner()]).then(
      ([{ LocalModels }, own]) => new LocalModels(own, settings.modelCache, env, log),
    ));

  let deadline: AbortSignal | undefined;
  const guestDeadline = (): AbortSignal =>
    (deadline ??= AbortSignal.timeout(Math.ceil((settings.hookTimeout ?? PROMPT_HOOK_SECONDS) * 1000 * GUEST_SHARE)));

  function localEmbedder(source: string): Embedder {
    const { id, name } = identify(source);
    const embedder: Embedder = {
      id,
      scale: traitsOf(name).scale,
      download: DOWNLOADS[source],
      whereabouts: () => (isAbsolute(source) || existsSync(folderOf(source, settings.modelCache)) ? "disk" : "hub"),
      embed: (texts, need, signal) =>
        until([signal, closing.signal], async (wanted) => (await local()).embed(source, texts, need, wanted)),
    };
    if (sharing !== "guest") return embedder;
    const model = { id, name, folder: folderOf(source, settings.modelCache) };
    return {
      ...embedder,
      queriesOnly: true,
      embed: (texts, need, signal) =>
        until([signal, closing.signal, guestDeadline()], async (wanted) =>
          (await runner()).embed(model, texts, need, wanted),
        ),
    };
  }

  function remoteEmbedder(model: string): Embedder {
    const baseUrl = env.OPENAI_BASE_URL?.trim().replace(/\/+$/, "") || undefined;
    const { embeddingDimensions: dimensions, embeddingBatch: batch } = settings;
    const service = { model, baseUrl, key: env.OPENAI_API_KEY?.trim() || undefined, dimensions, batch };
    let client: Promise<OpenAiEmbeddings> | undefined;
    return {
      // Two servers may give one name to different models.
      id: `openai:${model}${dimensions ? `/${dimensions}` : ""}${baseUrl && URL.canParse(baseUrl) ? `@${new URL(baseUrl).host}` : ""}`,
      scale: traitsOf(model).scale,
      whereabouts: () => "server",
      async mostFor(texts) {
        // No token is shorter than a byte.
        const inputTokens = Buffer.byteLength(texts.join(" "));
        const most = { provider: "openai", model, inputTokens, outputTokens: 0, durationMs: EMBEDDING_MS };
        return { ...most, cost: (await listingOf({ ...service, provider: "openai" })).costOf(most) };
      },
      embed: (texts, need, signal, spent) =>
        until([signal, closing.signal], async (wanted) => {
          client ??= import("./openai.ts").then(({ OpenAiEmbeddings }) => new OpenAiEmbeddings(service));
          return (await client).embed(texts.map(masked), { purpose: purposeOf(need), signal: wanted, spent });
        }),
    };
  }

  function localReranker(source: string): Reranker {
    return {
      id: identify(source).id,
      score: (query, texts, signal) =>
        until([signal, closing.signal], async (wanted) => (await local()).score(source, query, texts, wanted)),
    };
  }

  function languageModel(provider: "openai" | "anthropic", model: string): LanguageModel {
    const service = serviceOf(provider, model, settings, env);
    const obstacle: LanguageModel["obstacle"] = () => obstacleTo(service, settings);
    let opened: Promise<LanguageClient> | undefined;
    const client = (): Promise<LanguageClient> =>
      (opened ??= Promise.all([import("./language/client.ts"), listingOf(service)]).then(
        ([{ LanguageClient }, listing]) => new LanguageClient(service, listing, settings),
      ));
    return {
      id: settings.llm,
      obstacle,
      fits: async (question, replyTokens) => (await client()).fits(question, replyTokens),
      ask: (question, spent, signal, reserve) =>
        until([signal, closing.signal], async (wanted) => {
          const refusal = await obstacle();
          if (refusal) throw refusal;
          return (await client()).ask({ ...question, input: masked(question.input) }, spent, wanted, reserve);
        }),
    };
  }

  const [llmProvider, llm] = split(settings.llm);
  const [provider, model] = split(settings.embeddings);
  const [rerankerProvider, rerankerModel] = split(settings.reranker);
  const multilingual = settings.embeddings === "local" ? localEmbedder(MULTILINGUAL_EMBEDDER) : undefined;
  // A host listens from its start, so that a hook finds it before any call has.
  if (sharing === "host" && [provider, rerankerProvider].includes("local")) runner().catch(() => {});
  const models: Models = {
    multilingual: isOffline(env) && multilingual?.whereabouts() === "hub" ? undefined : multilingual,
    embedder:
      provider === "local"
        ? localEmbedder(model || DEFAULT_EMBEDDER)
        : provider === "openai" && sharing !== "guest"
          ? remoteEmbedder(model)
          : undefined,
    reranker:
      rerankerProvider === "local" && sharing !== "guest"
        ? localReranker(rerankerModel || DEFAULT_RERANKER)
        : undefined,
    language: llmProvider === "openai" || llmProvider === "anthropic" ? languageModel(llmProvider, llm) : undefined,
    async close() {
      closing.abort();
      await (await (started ?? running))?.close();
    },
  };
  return models;
}

export function split(setting: string): [provider: string, model: string] {
  const [provider = "", ...rest] = setting.split(":");
  return [provider, rest.join(":")];
}
