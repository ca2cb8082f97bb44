// `recall` with vectors as a store grows tenfold. BENCH_FACTS sets the larger size.
import { alone, count, figure, growth } from "../report.mjs";
import { cpuTime, median } from "../timing.mjs";
import { blendedFacts } from "../vectors/blended.mjs";
import { inPackage, loadInternals } from "../vectors/internals.mjs";
import { haveTexts, realVectors } from "../vectors/real.mjs";
import { withStore } from "../vectors/store.mjs";

const LARGE = Number(process.env.BENCH_FACTS ?? 1_000_000);
const SMALL = Math.round(LARGE / 10);
const WARM_UP = 20;

export async function million(workspace) {
  if (!haveTexts()) return { rows: [], notes: ["A million facts were not measured: they come from `../shared/data`."] };
  const internals = await loadInternals();
  const home = workspace.path("");
  const env = { CAIRN_EMBEDDINGS: "local", CAIRN_MODEL_CACHE: inPackage(".cache/models"), CAIRN_HOME: home };
  const real = await realVectors(internals, env);
  const facts = blendedFacts(real);
  const models = internals.openModels(internals.loadSettings({}, env), env, internals.plainLog("warn"));
  const lab = { internals, real, home, embedder: models.embedder };
  let ids = [];

  async function growTo(size, store) {
    console.error(`  ${count(size)} facts with vectors`);
    ids = ids.concat(await facts.remember(store, ids.length, size));
    await store.embed();
    const recall = ({ text }) => store.call("recall", { query: text });
    for (const question of real.questions.slice(0, WARM_UP)) await recall(question);
    await store.sorted();
    const recalls = [];
    for (const question of real.questions) recalls.push(await cpuTime(() => recall(question)));
    const searches = [];
    let hits = 0;
    for (const { vector } of real.questions) {
      const { ms, found } = await store.nearestFacts(vector, 10);
      searches.push({ ms });
      hits += facts.exactTopTen(vector, size).filter((n) => found.includes(ids[n])).length;
    }
    return { size, ms: median(recalls), searchMs: median(searches), share: (10 * hits) / searches.length };
  }

  const [small, large] = await withStore(lab, workspace.path("million.db"), facts.vectorOf, async (store) => [
    await growTo(SMALL, store),
    await growTo(LARGE, store),
  ]).finally(() => models.close());
  const measure = `\`recall\` with vectors, ${count(SMALL)} → ${count(LARGE)} facts`;
  return {
    rows: [
      growth(measure, { from: small.ms, to: large.ms, unit: "ms", times: 2 }),
      ...[small, large].map(({ size, share }) =>
        alone(`share of an exact top ten found among ${count(size)} facts`, {
          value: share,
          unit: "%",
          target: "95 %",
          met: share >= 95,
        }),
      ),
    ],
    notes: [
      `Each of those facts is a real sentence, whose vector is blended with another's. \`recall\` is the median CPU time ` +
        `of ${real.questions.length} real questions on SQLite, with their embedding. The vector search alone took ` +
        `${figure(small.searchMs)} and ${figure(large.searchMs)} ms.`,
    ],
  };
}
