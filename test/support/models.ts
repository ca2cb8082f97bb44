import { existsSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, test } from "vitest";
import { plainLog } from "../../src/base/log.ts";
import { DEFAULT_EMBEDDER, DEFAULT_RERANKER, MULTILINGUAL_EMBEDDER } from "../../src/models/known.ts";
import { folderOf } from "../../src/models/local/source.ts";
import { openModels } from "../../src/models/open.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { packageRoot } from "./process.ts";
import { scratchFolder } from "./scratch.ts";

/** Filled by `npm run models`. */
export const modelCache = join(packageRoot, ".cache/models");
export const embedderFolder = folderOf(DEFAULT_EMBEDDER, modelCache);
export const rerankerFolder = folderOf(DEFAULT_RERANKER, modelCache);
export const haveModels = existsSync(embedderFolder) && existsSync(rerankerFolder);

const NATIVE_SYSTEMS = ["linux x64", "linux arm64", "darwin arm64"];
export const expectedRuntime = NATIVE_SYSTEMS.includes(`${process.platform} ${process.arch}`)
  ? "native"
  : "WebAssembly";

/** A test that needs the default models, and is skipped without them. */
export const modelTest = test.skipIf(!haveModels);

export const multilingualTest = test.skipIf(!haveModels || !existsSync(folderOf(MULTILINGUAL_EMBEDDER, modelCache)));

/** Turns on the default embedder. Add `CAIRN_RERANKER: "local"` for the reranker. */
export const localModelEnv = { CAIRN_EMBEDDINGS: "local", CAIRN_MODEL_CACHE: modelCache, HF_HUB_OFFLINE: "1" };

/** The models that Cairn opens with these variables. They are closed when the test ends. */
export function modelsWith(env: Record<string, string | undefined>, log = plainLog("silent")) {
  const models = openModels(loadSettings({ home: scratchFolder() }, env), env, log);
  onTestFinished(() => models.close());
  return models;
}
