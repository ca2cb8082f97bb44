import { badSetting } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { ProfileSettings } from "../../settings/settings.ts";
import { listening } from "./http/settings.ts";

type Env = NodeJS.ProcessEnv;
type ProfileSetting = ProfileSettings["llm"];

/** The original's default for both is gpt-4o-mini, which Anthropic would refuse, and OpenAI shuts down on 2027-01-14. */
const DEFAULT_MODELS: Record<string, string> = { openai: "gpt-6-luna", anthropic: "claude-haiku-4-5" };
const DEFAULT_EMBEDDER = "text-embedding-3-small";
/** It has one size, and refuses to be told it. */
const FIXED_SIZE = "text-embedding-ada-002";

const DEBUG_SWITCHES = [
  "LOG_STACK_TRACE",
  "DIAGNOSTIC_MODE",
  ...["EXTRACTION", "DATABASE", "PIPELINE", "TIMING", "EMBEDDINGS", "CONCEPTS", "DEDUPLICATION"].map(
    (part) => `DEBUG_${part}`,
  ),
];

/** The first of these variables that is set. */
function first(env: Env, ...names: string[]): { origin: string; value: string } | undefined {
  const origin = names.find((name) => env[name]);
  return origin === undefined ? undefined : { origin, value: env[origin] ?? "" };
}

const withoutPrefix = (model: string): string => model.replace(/^[^/]*\//, "");

function languageModel(env: Env): ProfileSetting {
  const chosen = first(env, "AI_PROVIDER", "KG_AI_PROVIDER");
  const provider = chosen?.value.toLowerCase() ?? "openai";
  if (chosen && !Object.hasOwn(DEFAULT_MODELS, provider))
    throw badSetting(`${chosen.origin} cannot be ${quoted(chosen.value)}.`, "Use openai or anthropic.");
  const model = first(env, "AI_MODEL", "KG_EXTRACTION_MODEL");
  if (!chosen && !env.OPENAI_API_KEY && !(model && env.OPENAI_BASE_URL)) return undefined;
  const value = `${provider}:${model ? withoutPrefix(model.value) : DEFAULT_MODELS[provider]}`;
  return { origin: model?.origin ?? "AI_MODEL", value, implied: !chosen && !model };
}

function embeddings(env: Env): ProfileSettings {
  const model = first(env, "EMBEDDING_MODEL", "KG_EMBEDDING_MODEL");
  if (!env.OPENAI_API_KEY && !(model && env.OPENAI_BASE_URL)) return {};
  const name = model?.value.replace(/^openai\//, "") ?? DEFAULT_EMBEDDER;
  return {
    embeddings: { origin: model?.origin ?? "EMBEDDING_MODEL", value: `openai:${name}`, implied: !model },
    embeddingDimensions:
      name === FIXED_SIZE ? undefined : first(env, "EMBEDDING_DIMENSIONS", "KG_EMBEDDING_DIMENSIONS"),
    embeddingBatch: first(env, "BATCH_SIZE") ?? { origin: "BATCH_SIZE", value: 100, implied: true },
  };
}

function logLevel(env: Env): ProfileSetting {
  const debugging = DEBUG_SWITCHES.find((name) => env[name] === "true");
  if (debugging) return { origin: debugging, value: "debug" };
  const level = env.LOG_LEVEL?.toLowerCase();
  return level ? { origin: "LOG_LEVEL", value: level === "trace" ? "debug" : level } : undefined;
}

function mergeThreshold(env: Env): ProfileSetting {
  if (env.ENABLE_SEMANTIC_DEDUP !== "true") return undefined;
  return { origin: "SEMANTIC_THRESHOLD", value: env.SEMANTIC_THRESHOLD ?? 0.85 };
}

export function settings(env: Env): ProfileSettings {
  return {
    llm: languageModel(env),
    llmTemperature: first(env, "AI_TEMPERATURE"),
    llmMaxTokens: first(env, "AI_MAX_TOKENS"),
    ...embeddings(env),
    extractionMethod: first(env, "EXTRACTION_METHOD") ?? {
      origin: "EXTRACTION_METHOD",
      value: "four-stage",
      implied: true,
    },
    mergeThreshold: mergeThreshold(env),
    minScore: first(env, "MIN_SCORE"),
    log: logLevel(env),
    ...listening(env),
  };
}
