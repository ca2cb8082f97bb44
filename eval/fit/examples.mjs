// Asks every labelled question of a real store, and keeps the features of each candidate.
import { scenarios, sets } from "../sets.mjs";
import { cairn, openFilled } from "./store.mjs";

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
  const all = {
    ...Object.fromEntries(Object.entries(sets).map(([name, load]) => [name, load()])),
    everyday: everyday(),
  };
  const { call, close } = await openFilled(
    db,
    home,
    Object.values(all).flatMap(({ projects }) => projects),
  );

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
          const rows = own.map((place) => Float32Array.from(cairn.featuresOf(place)));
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
  return { examples, close };
}
