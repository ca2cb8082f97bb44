// Asks every labelled question of a real store, and keeps the features of each candidate.
import { inPackage, loadInternals } from "../../bench/vectors/internals.mjs";
import { scenarios, sets } from "../sets.mjs";

const cairn = await loadInternals({
  "app.ts": "App",
  "catalog.ts": "operations",
  "settings/settings.ts": "loadSettings",
  "settings/weights.ts": "allWeights",
  "features/recall/recall.ts": "prepare",
  "features/recall/ranking/doubt.ts": "signsOfAnswer",
  "features/recall/ranking/features.ts": "FEATURES",
  "features/recall/ranking/filter.ts": "makeFilter",
  "features/recall/ranking/search.ts": "weigh",
});
export const names = cairn.FEATURES.map(({ name }) => name);

/** Of each question's wrong candidates, the best by today's model are enough to learn from. */
const KEPT = 150;

/** The scenarios, as a set. */
function everyday() {
  const projects = scenarios().map(({ id, facts, questions, prompts }) => ({
    name: id,
    facts,
    unanswerable: questions.filter(({ type }) => type === "none").map(({ query }) => query),
    questions: [...questions, ...prompts]
      .filter(({ type, gold }) => type !== "past" && gold.length > 0)
      .map(({ query, prompt, gold, stale, type = "prompt" }) => ({
        question: query ?? prompt,
        gold,
        ignored: stale,
        category: type,
      })),
  }));
  return { k: 5, idOf: ({ source }) => source, projects };
}

export async function openStore(db, home) {
  const modelCache = process.env.CAIRN_MODEL_CACHE ?? inPackage(".cache/models");
  const app = await cairn.App.open(
    cairn.loadSettings({ db, home, modelCache, embeddings: "local", log: "warn" }, {}),
    process.env,
  );
  const caller = { client: "fit", connection: "fit", role: "agent" };
  const op = (name) => cairn.operations.find((one) => one.name === name);
  const call = async (name, input, run = op(name).run) =>
    (await app.call({ ...op(name), run }, input, { caller })).result;
  const all = {
    ...Object.fromEntries(Object.entries(sets).map(([name, load]) => [name, load()])),
    everyday: everyday(),
  };

  for (const { name: project, ingests = [], facts = [] } of Object.values(all).flatMap(({ projects }) => projects)) {
    if (!(await call("project_create", { name: project })).created) continue;
    for (const input of ingests) await call("ingest", { project, ...input });
    for (const { id, supersedes, alike, rule, ...fact } of facts)
      await call("remember", { project, source: id, facts: [fact] });
  }
  await call("index", {});

  /** In today's order. */
  async function candidatesFor(project, query, weights) {
    let found;
    await call("recall", { project, query }, async (_, context) => {
      const request = await cairn.prepare(query, cairn.allWeights(weights), context);
      return context.graph.read(async (view) => {
        const { pool, model, rated } = await cairn.weigh(view, request, await cairn.makeFilter(view, {}));
        const ranks = new Map(rated.map(({ candidate }, rank) => [candidate, rank]));
        const places = model.places(pool).sort((a, b) => (ranks.get(a.own) ?? 1e9) - (ranks.get(b.own) ?? 1e9));
        found = {
          places,
          signs: (wanted) =>
            cairn.signsOfAnswer(
              rated.filter(({ candidate }) => wanted({ own: candidate })),
              model.question,
            ),
        };
        return {};
      });
    });
    return found;
  }

  /** `answers` has what the best results look like where there is an answer, and where there is none or it is taken away. */
  async function examples(weights) {
    const [found, answers] = [[], []];
    for (const [set, { k, idOf, projects }] of Object.entries(all)) {
      const labelOf = ({ own: { document } }) =>
        idOf({ source: document.source ?? document.fact?.source, ref: document.passage?.ref }) ?? document.id;
      for (const { name, questions, unanswerable = [] } of projects) {
        console.error(`  ${name}`);
        for (const question of unanswerable)
          answers.push({
            set,
            project: name,
            real: true,
            answered: false,
            signs: (await candidatesFor(name, question, weights)).signs(() => true),
          });
        for (const { question, gold: wanted, ignored = [], category } of questions) {
          const { places, signs } = await candidatesFor(name, question, weights);
          if (category !== "prompt") {
            const about = { set, project: name, real: true };
            answers.push({ ...about, answered: true, signs: signs(() => true) });
            if (set === "everyday")
              answers.push({
                ...about,
                real: false,
                answered: false,
                signs: signs((place) => ![...wanted, ...ignored].includes(labelOf(place))),
              });
          }
          const kept = places.filter(
            (place, rank) => wanted.includes(labelOf(place)) || (rank < KEPT && !ignored.includes(labelOf(place))),
          );
          // A long message is several passages, of which the best so far stands for it.
          const own = kept.filter((place, at) => kept.findIndex((other) => labelOf(other) === labelOf(place)) === at);
          const ids = own.map(labelOf);
          const rows = own.map((place) => Float32Array.from(cairn.FEATURES, ({ of }) => of(place)));
          found.push({
            set,
            project: name,
            category,
            k,
            wanted,
            ids,
            rows,
            gold: ids.flatMap((id, at) => (wanted.includes(id) ? at : [])),
          });
        }
      }
    }
    return { found, answers };
  }
  return { examples, close: () => app.close() };
}
