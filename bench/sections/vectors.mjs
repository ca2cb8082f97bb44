// Recall with embeddings on a large store, how much of an exact scan the vector search finds, and the cost to a write.
import { hasBinaries, temporaryPostgres } from "../../scripts/postgres-server.mjs";
import { addInputs, recallInputs, searchInputs } from "../inputs.mjs";
import { Random } from "../random.mjs";
import { against, alone, count, figure, growth } from "../report.mjs";
import { median, percentile, TIMED_CALLS, timeCalls, WARM_UP_CALLS } from "../timing.mjs";
import { dot } from "../vectors/blended.mjs";
import { inPackage, loadInternals } from "../vectors/internals.mjs";
import { haveTexts, realVectors } from "../vectors/real.mjs";
import { withStore } from "../vectors/store.mjs";

const ENTITIES = 100_000;
const INPUTS = WARM_UP_CALLS + TIMED_CALLS;
const MODEL = { CAIRN_EMBEDDINGS: "local", CAIRN_MODEL_CACHE: inPackage(".cache/models") };

export async function vectors(workspace) {
  if (!haveTexts()) return { rows: [], notes: ["Vectors were not measured: their texts come from `../shared/data`."] };
  const internals = await loadInternals();
  const real = await realVectors(internals, { ...MODEL, CAIRN_HOME: workspace.path("") });
  const lab = { internals, real, home: workspace.path("") };

  const agreements = [await agreement(lab, "SQLite", workspace.path("real-vectors.db"))];
  if (hasBinaries()) {
    const server = await temporaryPostgres();
    agreements.push(await agreement(lab, "PostgreSQL", server.url).finally(server.remove));
  }
  const large = await largeStore(lab, workspace);
  return {
    rows: [...large.rows, ...agreements.map(({ row }) => row)],
    notes: [
      ...large.notes,
      `The exact scan uses unrounded vectors of the shortest sentences in LoCoMo and MuSiQue, and ` +
        `${real.questions.length} of their questions. The vector search alone took, as a median: ` +
        `${agreements.map(({ time }) => time).join(", ")}.`,
    ],
  };
}

function exactTopTen({ sentences }, query) {
  const cosines = sentences.map(({ vector }) => dot(vector, query));
  return [...cosines.keys()].sort((a, b) => cosines[b] - cosines[a]).slice(0, 10);
}

function agreement(lab, name, db) {
  const { sentences, questions } = lab.real;
  console.error(`  ${count(sentences.length)} real vectors on ${name}`);
  const vectorOf = (text) => sentences[Number(/\d+$/.exec(text)?.[0] ?? 0)].vector;
  return withStore(lab, db, vectorOf, async (store) => {
    const ids = [];
    for (let start = 0; start < sentences.length; start += 5000) {
      const facts = sentences.slice(start, start + 5000).map((_, n) => ({ about: "Notes", text: `${start + n}` }));
      ids.push(...(await store.call("remember", { facts })).facts.map(({ id }) => id));
    }
    await store.call("index");
    const searches = [];
    for (const { vector } of questions) {
      const { ms, found } = await store.nearestFacts(vector, 10);
      searches.push({ ms, hits: exactTopTen(lab.real, vector).filter((index) => found.includes(ids[index])).length });
    }
    const value = (10 * searches.reduce((sum, { hits }) => sum + hits, 0)) / searches.length;
    const measure = `${name}: share of an exact top ten found among ${count(sentences.length)} real vectors`;
    return {
      row: alone(measure, { value, unit: "%", target: "95 %", met: value >= 95 }),
      time: `${figure(median(searches))} ms on ${name}`,
    };
  });
}

/** Blends of two real vectors lie where real ones do, so a real query has near neighbours among them. */
function blends({ sentences }) {
  const random = new Random("vectors");
  return () => {
    const [one, other] = [random.pick(sentences).vector, random.pick(sentences).vector];
    return one.map((value, at) => value + other[at] / 2);
  };
}

async function largeStore(lab, workspace) {
  const { graph } = workspace.dataset(ENTITIES);
  const stores = await workspace.stores(ENTITIES);
  const db = workspace.path("with-vectors.db");
  await workspace.runCairn("backup", db, "--db", stores.db);
  console.error(`  synthetic vectors for ${count(ENTITIES)} entities and their facts`);
  const { embedded } = await withStore(lab, db, blends(lab.real), (store) => store.call("index"));

  console.error("  recall and writes");
  const queries = recallInputs(graph, INPUTS).map(({ input }) => input);
  const writes = addInputs(graph, INPUTS * 2).map(({ observations: [{ entityName, contents }] }) => ({
    facts: [{ about: entityName, text: `${contents[0]} again` }],
  }));
  const on = await workspace.startNative({ db }, MODEL);
  const first = await on.call("recall", queries[0]);
  const recalls = await timeCalls(on, "recall", queries);
  const degraded = recalls.find(({ answer }) => answer.notices?.some((notice) => notice.includes("words only")));
  if (degraded) throw new Error(`recall did not use its vectors: ${degraded.answer.notices}`);
  const megabytes = on.peakMegabytes();
  const writesOn = await timeCalls(on, "remember", writes.slice(0, INPUTS));
  await on.close();

  const off = await workspace.startNative({ db });
  await timeCalls(off, "recall", queries.slice(0, 50));
  const writesOff = await timeCalls(off, "remember", writes.slice(INPUTS));
  await off.close();

  const official = await workspace.startOfficial(stores);
  const searches = await timeCalls(official, "search_nodes", searchInputs(graph, 50));
  const officialMegabytes = official.peakMegabytes();
  await official.close();

  const where = `with ${count(embedded)} vectors`;
  return {
    rows: [
      against(`\`recall\` ${where}, 95th percentile, beside the median \`search_nodes\``, {
        cairn: percentile(recalls, 95),
        official: median(searches),
        unit: "ms",
        times: 8,
      }),
      against(`peak memory ${where} and the model`, {
        cairn: megabytes,
        official: officialMegabytes,
        unit: "MB",
        times: 2,
      }),
      growth("`remember`, from embeddings off to on", {
        from: median(writesOff),
        to: median(writesOn),
        unit: "ms",
        times: 1.1,
      }),
    ],
    notes: [
      `The large store has a synthetic vector for each of its ${count(ENTITIES)} entities and each of their facts. Queries ` +
        `are embedded by \`${lab.real.model}\` within the time measured. The median \`recall\` took ` +
        `${figure(median(recalls))} ms, and the first, which loads the model and the index, ${figure(first.ms)} ms.`,
      "A write counts as no slower within 10%. With embeddings on, the model works in the background during the writes.",
    ],
  };
}
