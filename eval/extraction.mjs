// Scores the configured extractor: the model that CAIRN_LLM names, or else the built-in one. Each text is one request.
import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import pLimit from "p-limit";
import { carbTexts, scoreCarb, scoreWebnlg, webnlgTexts } from "./extraction-scores.mjs";

/** The library does not export extractors, so this bundles the product's own choice of one. */
async function loadProduct(folder) {
  const outfile = join(folder, "extractor.mjs");
  await build({
    stdin: {
      resolveDir: fileURLToPath(new URL("../src", import.meta.url)),
      contents: `
        export { plainLog } from "./base/log.ts";
        export { loadExtractor } from "./features/extraction/pipeline/extractors.ts";
        export { openModels } from "./models/open.ts";
        export { loadSettings } from "./settings/settings.ts";`,
    },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    banner: { js: 'import{createRequire as evalRequire}from"node:module";const require=evalRequire(import.meta.url);' },
  });
  return import(pathToFileURL(outfile));
}

/** `most` limits the texts taken from each set, evenly spread, since a model's calls are slow or paid. */
export async function scoreExtraction(home, most = Infinity, { env = process.env, withCarb = true } = {}) {
  const { loadExtractor, loadSettings, openModels, plainLog } = await loadProduct(home);
  const settings = loadSettings({ home }, env);
  const models = openModels(settings, env, plainLog("warn"));
  const extractor = await loadExtractor({ models, settings }, models.language !== undefined);
  const usage = [];
  const calls = { signal: new AbortController().signal, once: (_request, ask) => ask((spent) => usage.push(spent)) };
  setMaxListeners(0, calls.signal);
  const limit = pLimit(settings.llmConcurrency);
  const extractFrom = (texts) => {
    const size = Math.min(most, texts.length);
    const sample = Array.from({ length: size }, (_, index) => texts[Math.floor((index * texts.length) / size)]);
    const withTriples = async (entry) => ({
      ...entry,
      found: (
        await extractor.extract({ passages: [{ text: entry.text }] }, { entities: [], predicates: [] }, calls)
      ).filter((finding) => "predicate" in finding),
    });
    return Promise.all(sample.map((entry) => limit(withTriples, entry)));
  };
  const row = (title, results, { precision, recall, f1 }) => {
    const found = results.flatMap((result) => result.found).length;
    const scores = [precision, recall, f1].map((score) => score.toFixed(1));
    console.log(`| ${[title, results.length, found, ...scores].join(" | ")} |`);
  };

  try {
    const webnlg = await extractFrom(webnlgTexts());
    console.log(`\n| ${extractor.name} | texts | triples found | precision | recall | F1 |\n|${"---|".repeat(6)}`);
    const heldOut = webnlg.filter((entry) => entry.heldOut);
    row("WebNLG, subject–object pairs", webnlg, scoreWebnlg(webnlg, "pairs"));
    row("WebNLG, pairs, held-out quarter", heldOut, scoreWebnlg(heldOut, "pairs"));
    row("WebNLG, entities", webnlg, scoreWebnlg(webnlg, "entities"));
    row("WebNLG, whole triples", webnlg, scoreWebnlg(webnlg, "triples"));
    const carb = withCarb && (await extractFrom(carbTexts()));
    if (carb) row("CaRB", carb, scoreCarb(carb));
    const tokens = usage.reduce((total, call) => total + call.inputTokens + call.outputTokens, 0);
    if (usage.length > 0) console.log(`\n${usage.length} model calls, ${tokens} tokens`);
  } finally {
    limit.clearQueue();
    await models.close();
  }
}
