import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { type Check, check, failed, note, ok, problem, type Verdict } from "../base/checks.ts";
import { messageOf } from "../base/errors.ts";
import type { Settings } from "../settings/settings.ts";
import { DEFAULT_EMBEDDER, DEFAULT_RERANKER, DOWNLOADS, MULTILINGUAL_EMBEDDER } from "./known.ts";
import { obstacleTo, type Service, serviceOf } from "./language/service.ts";
import { hubOf } from "./local/local.ts";
import { folderOf, identify, REQUIRED_FILES, SAFETENSORS_FILE } from "./local/source.ts";
import { Thread } from "./local/thread.ts";
import { split } from "./open.ts";
import { until } from "./waiting.ts";

type Role = "embeddings" | "reranker";

/** Loads the model and runs it once. Unlike a server, it neither downloads one nor removes a damaged one. */
async function checkLocal(role: Role, source: string, settings: Settings, env: NodeJS.ProcessEnv): Promise<Verdict> {
  const folder = folderOf(source, settings.modelCache);
  if (!existsSync(folder)) return checkAbsent(role, source, settings, env);
  // A thread alone does not keep the process alive.
  return until([], () => runOnce(role, source, folder));
}

async function runOnce(role: Role, source: string, folder: string): Promise<Verdict> {
  const thread = new Thread();
  const model = { ...identify(source), folder };
  try {
    const runtime = await thread.run("load", { model });
    if (role === "reranker") await thread.run("score", { model, query: "tea", text: "tea" });
    else await thread.run("embed", { model, texts: ["tea"], purpose: "query" });
    return ok(`${source} loads and answers, on the ${runtime} runtime.`);
  } catch (error) {
    const fix =
      folder === source ? "Check its files, or name another model." : `Delete ${folder}, and Cairn gets it again.`;
    return problem(`Cannot use the model ${source}: ${messageOf(error).replace(/\.$/, "")}.`, fix);
  } finally {
    await thread.close(true);
  }
}

function checkAbsent(role: Role, source: string, settings: Settings, env: NodeJS.ProcessEnv): Verdict {
  if (isAbsolute(source)) {
    const missing = [...REQUIRED_FILES, SAFETENSORS_FILE].find((file) => !existsSync(`${source}/${file}`));
    if (!missing) return note(`${source} is converted at its first use, so it was not loaded.`);
    return problem(
      `${source} has no ${missing === SAFETENSORS_FILE ? "weights" : missing}.`,
      `Set --${role} to a model's folder.`,
    );
  }
  const absent = `${source} is not in ${settings.modelCache}`;
  if (!hubOf(env).offline)
    return note(
      `${absent} yet. It is downloaded at its first use.`,
      "To have it now, run `cairn index` once something is stored.",
    );
  const verdict = settings.chosen.includes(role) ? problem : note;
  return verdict(
    `${absent}, and HF_HUB_OFFLINE forbids the download.`,
    `Unset HF_HUB_OFFLINE, copy the model there, or set --${role} none.`,
  );
}

/** Its absence is no fault, since most stores never need it. */
function checkMultilingual(settings: Settings, env: NodeJS.ProcessEnv): Verdict | Promise<Verdict> {
  const source = MULTILINGUAL_EMBEDDER;
  if (existsSync(folderOf(source, settings.modelCache))) return checkLocal("embeddings", source, settings, env);
  if (hubOf(env).offline)
    return ok(`HF_HUB_OFFLINE forbids fetching ${source}, so all projects use the English model.`);
  return ok(`${source} is fetched if a project needs it: ${DOWNLOADS[source]}.`);
}

async function checkService(service: Service, settings: Settings): Promise<Verdict> {
  const obstacle = await obstacleTo(service, settings);
  if (obstacle) return failed(obstacle);
  const { provider, model, baseUrl, key, variables } = service;
  const where = baseUrl ? ` at ${new URL(baseUrl).host}` : "";
  return ok(`${provider}:${model}${where}, with ${key ? variables.key : "no key"}. No call was made.`);
}

export async function checkModels(settings: Settings, env: NodeJS.ProcessEnv): Promise<Check[]> {
  const [[embedder, embeddings], [reranker, reranking], [provider, llm]] = [
    split(settings.embeddings),
    split(settings.reranker),
    split(settings.llm),
  ];
  return [
    await check("embeddings", () => {
      if (embedder === "local") return checkLocal("embeddings", embeddings || DEFAULT_EMBEDDER, settings, env);
      if (embedder !== "openai") return ok("Off, so recall goes by words.");
      return checkService(serviceOf(embedder, embeddings, settings, env), { ...settings, spendingCap: undefined });
    }),
    ...(settings.embeddings === "local"
      ? [await check("other languages", () => checkMultilingual(settings, env))]
      : []),
    await check("reranker", () =>
      reranker === "local" ? checkLocal("reranker", reranking || DEFAULT_RERANKER, settings, env) : ok("Off."),
    ),
    await check("language model", () =>
      provider === "openai" || provider === "anthropic"
        ? checkService(serviceOf(provider, llm, settings, env), settings)
        : ok("None, so extraction uses the built-in rules."),
    ),
  ];
}
