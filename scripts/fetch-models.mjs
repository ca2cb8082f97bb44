// Puts the default models in .cache/models, where the tests look for them.
import { build } from "esbuild";

const contents = `
  import { plainLog } from "./src/base/log.ts";
  import { openModels } from "./src/models/open.ts";
  import { loadSettings } from "./src/settings/settings.ts";
  const settings = loadSettings({ home: ".cache", reranker: "local" }, {});
  const models = openModels(settings, process.env, plainLog("info"));
  await Promise.all([...[models.embedder, models.multilingual].map((model) => model?.embed(["text"], "query")), models.reranker.score("query", ["text"])]).finally(models.close);
`;
const outfile = ".cache/fetch-models.mjs";
await build({
  stdin: { contents, resolveDir: "." },
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  mainFields: ["module", "main"],
});
await import(`../${outfile}`);
