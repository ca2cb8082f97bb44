// Scores the real `ingest` and `recall` on the public sets in ../shared/data, beside plain BM25.
//
//   npm run eval                           LoCoMo, BEAM, MuSiQue and the everyday scenarios, with no model and with the default embeddings
//   npm run eval -- locomo                 one set: locomo, beam, musique or everyday
//   npm run eval -- --modes none,reranker  of none, embeddings and reranker
//   npm run eval -- --without all          also each mode without each signal, or those named with commas
//   npm run eval -- --extract              with the facts and concepts of the built-in extractor beside the text
//   npm run eval -- --db URL               on this database. Projects that it holds already are used as they are
//   npm run eval -- everyday --misses      with each question that went wrong
//   npm run eval -- extraction             the configured extractor on WebNLG and CaRB; --texts 20 takes a sample of each
//   npm run eval -- study                  a simulated year of study under each scheduler; --seed 2 gives another
//   npm run eval -- cypher [filter]        the openCypher TCK, with each failure that the filter matches
//   npm run eval -- cypher --record        the same, rewriting the list of known failures
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { openCairn } from "../dist/library.js";
import { plainBm25 } from "./baseline.mjs";
import { EVERYDAY_HEAD, scoreEveryday, showMiss } from "./everyday.mjs";
import { scoreExtraction } from "./extraction.mjs";
import { sets } from "./sets.mjs";

const embeddings = process.env.CAIRN_EMBEDDINGS ?? "local";
const MODES = {
  none: { title: "no model", settings: { embeddings: "none", reranker: "none" } },
  embeddings: { title: "embeddings", settings: { embeddings, reranker: "none" } },
  reranker: {
    title: "embeddings and reranker",
    settings: { embeddings, reranker: process.env.CAIRN_RERANKER ?? "local" },
  },
};
const SIGNALS = ["context", "conversation", "speaker", "time", "substance", "links"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    modes: { type: "string", default: "none,embeddings" },
    without: { type: "string" },
    extract: { type: "boolean", default: false },
    db: { type: "string" },
    texts: { type: "string" },
    seed: { type: "string", default: "1" },
    misses: { type: "boolean", default: false },
    record: { type: "boolean", default: false },
  },
});
if (positionals[0] === "cypher") {
  const { reportCypher } = await import("./cypher.mjs");
  await reportCypher(positionals[1], values.record);
  process.exit();
}
const modes = values.modes.split(",");
const chosen = positionals.length > 0 ? positionals : [...Object.keys(sets), "everyday"];
const unknown =
  modes.find((mode) => !MODES[mode]) ??
  chosen.find((name) => !sets[name] && !["everyday", "extraction", "study"].includes(name));
if (unknown) {
  console.error(`There is no set or mode "${unknown}". See the top of eval/run.mjs.`);
  process.exit(2);
}
const dropped = values.without === "all" ? SIGNALS : (values.without?.split(",") ?? []);

const home = mkdtempSync(join(tmpdir(), "cairn-eval-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
const modelCache = process.env.CAIRN_MODEL_CACHE ?? fileURLToPath(new URL("../.cache/models", import.meta.url));
const db = values.db ?? join(home, "cairn.db");
const env = { ...process.env, CAIRN_LLM: "none" };
const open = (mode, more) => openCairn({ home, modelCache, db, env, ...MODES[mode].settings, ...more });

/** One table row. `ask` gives the ids of the first k results. */
async function scoreRow(title, set, categories, ask) {
  console.error(`  ${title}`);
  const scored = [];
  for (const project of set.projects) {
    for (const item of project.questions) {
      const found = await ask(project, item.question);
      const ranksOf = (ids) =>
        [ids]
          .flat()
          .map((id) => found.indexOf(id))
          .filter((rank) => rank >= 0);
      const newerFirst = item.stale && Math.min(...ranksOf(item.gold)) < Math.min(...ranksOf(item.stale));
      scored.push({ ...item, recall: ranksOf(item.gold).length / item.gold.length, newerFirst });
    }
  }
  const groups = [scored, ...categories.map((name) => scored.filter((item) => item.category === name))];
  const percent = (items) => ((100 * items.reduce((sum, item) => sum + item.recall, 0)) / items.length).toFixed(1);
  const updates = scored.filter(({ stale }) => stale).map(({ newerFirst }) => ({ recall: Number(newerFirst) }));
  return `| ${[title, ...[...groups, ...(updates.length > 0 ? [updates] : [])].map(percent)].join(" | ")} |`;
}

async function ingest(set) {
  const cairn = await open("none");
  for (const { name: project, ingests } of set.projects) {
    const { created } = await cairn.projectCreate({ name: project });
    if (created) for (const input of ingests) await cairn.ingest({ project, ...input, extract: values.extract });
  }
  await cairn.close();
  if (!values.extract) return;
  const worker = [fileURLToPath(new URL("../dist/cairn.js", import.meta.url)), "worker", "--once", "--db", db];
  execFileSync(process.execPath, worker, {
    env: { ...env, CAIRN_HOME: home, CAIRN_EMBEDDINGS: "none" },
    stdio: "ignore",
  });
}

for (const name of chosen) {
  if (name === "everyday") {
    console.log(EVERYDAY_HEAD);
    for (const mode of modes) {
      const fresh = async (id) => {
        const own = join(home, `${mode}-${id}.db`);
        const { embeddings, reranker } = MODES[mode].settings;
        const named = { CAIRN_HOME: home, CAIRN_DB: own, CAIRN_MODEL_CACHE: modelCache };
        return {
          ...(await open(mode, { db: own })),
          env: { ...env, ...named, CAIRN_EMBEDDINGS: embeddings, CAIRN_RERANKER: reranker },
        };
      };
      console.log((await scoreEveryday(MODES[mode].title, fresh, values.misses ? showMiss : undefined)).join("\n"));
    }
    continue;
  }
  if (name === "extraction") {
    await scoreExtraction(home, Number(values.texts) || undefined);
    continue;
  }
  if (name === "study") {
    const [{ loadInternals }, { reportStudy }] = [
      await import("../bench/vectors/internals.mjs"),
      await import("./study.mjs"),
    ];
    await reportStudy(
      await loadInternals({ "features/learning/index.ts": "loadScheduler, UNSTUDIED, QUALITIES, DAY" }),
      values.seed,
    );
    continue;
  }
  const set = sets[name]();
  console.error(set.title);
  await ingest(set);
  const categories = [
    ...new Set(set.projects.flatMap(({ questions }) => questions.map(({ category }) => category))),
  ].sort();
  const columns = [set.title, "all", ...categories, ...(name === "beam" ? ["newer first"] : [])];
  const baselines = new Map(set.projects.map((project) => [project, plainBm25(project.texts)]));
  console.log(`\n| ${columns.join(" | ")} |\n|${"---|".repeat(columns.length)}`);
  console.log(
    await scoreRow("plain BM25", set, categories, (project, question) => baselines.get(project)(question, set.k)),
  );

  for (const mode of modes) {
    const cairn = await open(mode);
    await cairn.index({});
    for (const signal of [undefined, ...dropped]) {
      const ask = async ({ name: project }, query) => {
        const { results, notices = [] } = await cairn.recall({
          project,
          query,
          limit: set.k,
          weights: signal && { [signal]: 0 },
        });
        const degraded = notices.find((notice) => !notice.startsWith("More results"));
        if (degraded) throw new Error(`The score would not be that of this mode: ${degraded}`);
        return results.map(set.idOf);
      };
      console.log(await scoreRow(`${MODES[mode].title}${signal ? `, without ${signal}` : ""}`, set, categories, ask));
    }
    await cairn.close();
  }
}
