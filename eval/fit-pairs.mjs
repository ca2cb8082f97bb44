// Fits the weights that tell when a new fact outdates an earlier one, and writes src/features/pairs/fitted.json.
// It prints how each scenario fares under weights and a threshold that were fitted to the others alone.
//
//   npm run fit:pairs [-- --misses]
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inPackage, loadInternals } from "../bench/vectors/internals.mjs";
import { likelihood, logistic } from "./fit/logistic.mjs";
import { scenarios } from "./sets.mjs";
import { shortChanges } from "./short-changes.mjs";

/** The share of other writes that may raise an alarm. */
const ALARMS = 0.07;
const DECAY = 0.15;

const cairn = await loadInternals({
  "app.ts": "App",
  "catalog.ts": "operations",
  "settings/settings.ts": "loadSettings",
  "features/pairs/compare.ts": "candidatesFor",
  "features/pairs/features.ts": "FEATURES, featuresOf",
  "features/recall/index.ts": "indexerService, reading",
});
const names = Object.keys(cairn.FEATURES);
const signs = Object.values(cairn.FEATURES).map(([sign]) => sign);

/** For each method, every write of a scenario with the features of its candidates. */
async function writesOf({ id: scenario, language, facts }, home) {
  const modelCache = process.env.CAIRN_MODEL_CACHE ?? inPackage(".cache/models");
  const settings = cairn.loadSettings({ db: join(home, `${scenario}.db`), home, modelCache, embeddings: "local" }, {});
  const app = await cairn.App.open(settings, process.env);
  const caller = { client: "fit", connection: "fit", role: "agent" };
  const call = async (name, input) =>
    (
      await app.call(
        cairn.operations.find((one) => one.name === name),
        input,
        { caller },
      )
    ).result;
  const [labels, replaced, writes] = [new Map(), new Set(), { words: [], meaning: [] }];
  for (const { id, supersedes = [], alike, rule, ...item } of facts) {
    const [outcome] = (await call("remember", { facts: [item] })).facts;
    await call("index", {});
    await cairn.reading(app.runtime.db, app.runtime.defaultProject, async (view) => {
      const [fact] = await view.find("facts", "id", [view.parseId("fact", outcome.id)]);
      labels.set(fact.id, id);
      for (const [method, indexer] of [["words"], ["meaning", await app.runtime.use(cairn.indexerService).of(view)]]) {
        const rows = (await cairn.candidatesFor(view, fact, indexer)).candidates.map((one) => {
          const label = labels.get(one.known.document.id);
          const right = supersedes.includes(label);
          // It is neither right nor wrong to name what an earlier change had replaced.
          const moot = supersedes.length > 0 && replaced.has(label);
          return { values: cairn.featuresOf(one), right, moot, text: one.known.document.text };
        });
        writes[method].push({ scenario, language, isChange: supersedes.length > 0, ended: outcome.ended, item, rows });
      }
    });
    for (const label of supersedes) replaced.add(label);
  }
  await app.close();
  return writes;
}

/** Each weight is held to its sign. */
function fit(writes) {
  const rows = writes.flatMap((write) => write.rows).filter(({ moot }) => !moot);
  const model = logistic(rows, { decay: DECAY, signs });
  const others = writes
    .filter(({ isChange, language }) => !isChange && language !== "short")
    .map((write) => ranked(model, write)[0]?.p ?? 0);
  return { ...model, least: others.sort((a, b) => b - a)[Math.floor(ALARMS * others.length) - 1] };
}

const ranked = (model, { rows }) =>
  rows.map((row) => ({ ...row, p: likelihood(model, row.values) })).sort((a, b) => b.p - a.p);

function judge(model, write) {
  const all = ranked(model, write);
  const named = all.filter(({ p }) => p >= model.least).slice(0, 2);
  const raised = write.isChange ? Boolean(write.ended) || named.some(({ right }) => right) : named.length > 0;
  return { ...write, raised, best: all[0], wanted: all.find(({ right }) => right) };
}

const percent = (writes) => ((100 * writes.filter(({ raised }) => raised).length) / writes.length).toFixed(1);
const rounded = (number) => Number(number.toFixed(3));

const home = mkdtempSync(join(tmpdir(), "cairn-fit-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
const sets = [];
for (const scenario of [...scenarios(), ...shortChanges()]) sets.push(await writesOf(scenario, home));

const fitted = {};
console.log("| each scenario left out | change noticed | false alarms |\n|---|---|---|");
for (const method of ["words", "meaning"]) {
  const without = (left) => sets.flatMap((set) => (set === left ? [] : set[method]));
  const judged = sets.flatMap((set) => {
    const model = fit(without(set));
    return set[method].map((write) => judge(model, write));
  });
  for (const group of ["English", "other", "short"]) {
    const own = judged.filter(({ language }) => (({ en: "English", short: "short" })[language] ?? "other") === group);
    const [changes, others] = [true, false].map((wanted) => own.filter(({ isChange }) => isChange === wanted));
    console.log(`| by ${method}, ${group} | ${percent(changes)} | ${percent(others)} |`);
  }
  if (method === "meaning" && process.argv.includes("--misses")) {
    for (const { isChange, item, best, wanted } of judged.filter(({ isChange, raised }) => isChange !== raised)) {
      const shown = (row) => row && `${row.p.toFixed(2)} ${row.text.slice(0, 50)}`;
      console.error(
        isChange ? "missed" : "alarm",
        (item.text ?? item.relation).slice(0, 70),
        "|",
        shown(best),
        "|",
        shown(wanted),
      );
    }
  }
  const { bias, least, weights } = fit(without());
  const named = Object.fromEntries(names.map((name, at) => [name, rounded(weights[at])]));
  fitted[method] = { bias: rounded(bias), least: rounded(least), weights: named };
}
writeFileSync(inPackage("src/features/pairs/fitted.json"), `${JSON.stringify(fitted, null, 2)}\n`);
