// Gives labelled prompts to real stores, and keeps the signs of each candidate.
import { Random } from "../../bench/random.mjs";
import { ownScenarios, UNRELATED } from "../own-prompts.mjs";
import { scenarios, sets } from "../sets.mjs";
import { fitDirections } from "./directions.mjs";
import { cairn, openFilled } from "./store.mjs";

/** Of each store of chats or documents, this many questions stand in for prompts. */
const QUESTIONS = 30;
const SAMPLED = 24;
/** Of each prompt's wrong candidates, the best ranked are enough to learn from. */
const KEPT = Math.log1p(35);

const random = new Random("prompts");
const sample = (items, most) =>
  items
    .map((item) => [random.next(), item])
    .sort(([a], [b]) => a - b)
    .slice(0, most)
    .map(([, item]) => item);

function stores() {
  const ofFacts = [...scenarios(), ...ownScenarios].map((scenario) => ({
    ...scenario,
    name: scenario.id,
    group: `${ownScenarios.includes(scenario) ? "small stores" : "everyday"}, ${scenario.language === "en" ? "English" : "other"}`,
    idOf: ({ source }) => source,
  }));
  const ofPassages = Object.entries(sets).flatMap(([group, load]) => {
    const { idOf, projects } = load();
    return projects.slice(0, 2).map(({ questions, ...project }) => ({
      ...project,
      group,
      idOf,
      language: "en",
      kind: group === "musique" ? "reference" : undefined,
      prompts: sample(questions, QUESTIONS).map(({ question, gold }) => ({ prompt: question, gold })),
    }));
  });
  return [...ofFacts, ...ofPassages];
}

/**
 * Its own prompts, and two kinds that it has nothing for: general ones, and tasks from another walk of life. Some are
 * `made` longer with others, as prompts often are.
 */
function promptsFor({ prompts, language, kind, facts }, all) {
  // An encyclopedia does bear on general questions.
  const general = (kind === "reference" ? [] : UNRELATED[language]).map((prompt) => ({
    prompt,
    gold: [],
    kind: "general",
  }));
  const own = prompts.map((one) => ({ ...one, kind: one.gold.length > 0 ? "needs" : "general" }));
  const tasks = all
    .filter((other) => kind && other.facts && other.kind !== kind && other.language === language)
    .flatMap((other) => other.prompts.filter(({ gold }) => gold.length > 0))
    .map(({ prompt }) => ({ prompt, gold: [], kind: "another's" }));
  const plain = [...own, ...sample(general, facts ? general.length : SAMPLED), ...sample(tasks, SAMPLED)];
  const longer = sample(plain, plain.length / 5).map((one) => ({
    ...one,
    made: one.prompt,
    prompt: sample([one, ...sample([...general, ...tasks], 2)], 3)
      .map(({ prompt }) => prompt)
      .join(". "),
    kind: "longer",
  }));
  return [...plain, ...longer];
}

export async function askAll(db, home) {
  const all = stores();
  const { call, close } = await openFilled(db, home, all);
  const embedded = async (project, text) => {
    let query;
    await call("recall", { project }, async (_, context) => {
      query = (await cairn.prepare(text, cairn.allWeights({}), context)).vector;
      return {};
    });
    return query;
  };
  const labelled = all.flatMap((store) => promptsFor(store, all).map((one) => ({ ...one, store })));
  const unseenOwnMatter = await fitDirections(labelled, embedded);
  const asked = { words: [], byWord: [] };
  for (const { store, ...one } of labelled) {
    const { name: project, group, idOf } = store;
    const query = await embedded(project, one.prompt);
    await call("recall", { project }, async (_, { graph }) => {
      for (const [senses, vector] of Object.entries({ words: undefined, byWord: query })) {
        const bearing = await graph.read(async (view) => {
          const [request, filter] = await cairn.searchFor(view, {
            text: one.prompt,
            vector,
            weights: cairn.allWeights({}),
          });
          return request.parsed.words.length > 0 ? cairn.signsOfBearing(view, request, filter) : { found: [] };
        });
        const found = bearing.found
          .map(({ candidate: { document }, signs }) => {
            const label = idOf({ source: document.source ?? document.fact?.source, ref: document.passage?.ref });
            return { label, signs, candidate: { label, document: { kind: document.kind } } };
          })
          .filter(({ label, signs }) => signs.rank < KEPT || signs.concern > 0 || one.gold.includes(label));
        const ofPrompt = {
          ...bearing.ofPrompt,
          ownMatter: vector ? unseenOwnMatter(vector, one.made ?? one.prompt) : 0,
        };
        asked[senses].push({ ...one, ...bearing, project, group, found, ofPrompt });
      }
      return {};
    });
  }
  await close();
  return asked;
}
