// The public sets, as projects to ingest and questions to ask. Their README gives the sources, licences and scoring.
import { readdirSync, readFileSync } from "node:fs";

const folder = new URL("../../shared/data/", import.meta.url);
const read = (path) => readFileSync(new URL(path, folder), "utf8");
export const readLines = (path) => read(path).trim().split("\n").map(JSON.parse);

const LOCOMO_CATEGORIES = { 1: "several turns", 2: "time", 3: "inference", 4: "one fact" };

const readAll = (name) =>
  readdirSync(new URL(`${name}/`, folder))
    .filter((file) => file.endsWith(".json"))
    .sort()
    .map((file) => JSON.parse(read(`${name}/${file}`)));

const chats = (name, title, categoryOf) => ({
  title,
  k: 10,
  idOf: (result) => result.ref,
  projects: readAll(name).map(({ id, turns, questions, unanswerable = [] }) => ({
    name: id,
    ingests: [
      { source: id, messages: turns.map(({ id: ref, speaker, text, date }) => ({ ref, speaker, text, date })) },
    ],
    texts: turns.map((turn) => ({ id: turn.id, text: `${turn.speaker}: ${turn.text}` })),
    questions: questions.map(({ question, evidence, category, stale }) => ({
      question,
      gold: [...new Set(evidence)],
      stale,
      category: categoryOf(category),
    })),
    unanswerable,
  })),
});

/** Short facts that change. They are sent one at a time, so `eval/everyday.mjs` scores them. */
export const scenarios = () => readAll("everyday");

export const sets = {
  locomo: () => chats("locomo", "LoCoMo, recall@10", (category) => `${category}: ${LOCOMO_CATEGORIES[category]}`),
  beam: () => chats("beam", "BEAM, recall@10", (category) => category.replaceAll("_", " ")),

  musique() {
    const passages = readLines("multihop/musique-passages.jsonl");
    const project = {
      name: "musique",
      ingests: passages.map(({ id, title, text }) => ({ source: id, title, text })),
      texts: passages.map(({ id, title, text }) => ({ id, text: `${title} ${text}` })),
      questions: readLines("multihop/musique-questions.jsonl").map(({ question, gold, hops }) => ({
        question,
        gold,
        category: `${hops} hops`,
      })),
    };
    return { title: "MuSiQue, recall@5", k: 5, idOf: (result) => result.source, projects: [project] };
  },
};
