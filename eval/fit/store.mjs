// A real store of labelled projects, and the parts of recall that fitting looks into.
import { inPackage, loadInternals } from "../../bench/vectors/internals.mjs";

export const cairn = await loadInternals({
  "app.ts": "App",
  "catalog.ts": "operations",
  "settings/settings.ts": "loadSettings",
  "settings/weights.ts": "allWeights",
  "features/recall/recall.ts": "prepare",
  "features/recall/prompt.ts": "searchFor",
  "features/recall/ranking/bearing.ts": "likeliest, oddsOf, signsOfBearing",
  "features/recall/ranking/directions.ts": "BY_MODEL",
  "features/recall/vectors/quantize.ts": "toBytes",
  "features/recall/ranking/doubt.ts": "signsOfAnswer",
  "features/recall/ranking/features.ts": "FEATURES, featuresOf",
  "features/recall/ranking/filter.ts": "makeFilter",
  "features/recall/ranking/search.ts": "weigh",
});

/** Projects that the database holds already are used as they are. `call` can run other code in an operation's place. */
export async function openFilled(db, home, projects) {
  const modelCache = process.env.CAIRN_MODEL_CACHE ?? inPackage(".cache/models");
  const app = await cairn.App.open(
    cairn.loadSettings({ db, home, modelCache, embeddings: "local", log: "warn" }, {}),
    process.env,
  );
  const caller = { client: "fit", connection: "fit", role: "agent" };
  const op = (name) => cairn.operations.find((one) => one.name === name);
  const call = async (name, input, run = op(name).run) =>
    (await app.call({ ...op(name), run }, input, { caller })).result;
  for (const { name: project, ingests = [], facts = [] } of projects) {
    if (!(await call("project_create", { name: project })).created) continue;
    for (const input of ingests) await call("ingest", { project, ...input });
    for (const { id, supersedes, alike, ...fact } of facts)
      await call("remember", { project, source: id, facts: [fact] });
  }
  await call("index", {});
  return { call, close: () => app.close() };
}
