// Scores the scenarios of short facts that change, as their README says: one `remember` a fact, and nothing settled.
import { HOOK_MEASURES, scoreHooks } from "./hooks.mjs";
import { scenarios } from "./sets.mjs";

const MEASURES = [
  "change noticed",
  "false alarms",
  "true facts lost",
  "current first",
  "plain",
  "both kept",
  "past",
  "list",
  "no answer admitted",
  "answer called weak",
  ...HOOK_MEASURES,
];

/** What one question scores, by measure. `ranks` gives a labelled fact's place among the results. */
function judge({ type, gold, stale = [] }, rankOf, { results, weak = false }) {
  const best = Math.min(...gold.map(rankOf));
  const answered = best < 10 ? { "answer called weak": weak } : { "answer called weak": false };
  return {
    current: () => ({ ...answered, "current first": best < 3 && stale.every((id) => rankOf(id) > best) }),
    both: () => ({ ...answered, "both kept": gold.every((id) => rankOf(id) < 5) }),
    plain: () => ({ ...answered, plain: best < 3 }),
    past: () => ({ ...answered, past: best < 3 }),
    list: () => ({ ...answered, list: gold.filter((id) => rankOf(id) < 10).length / gold.length }),
    none: () => ({ "no answer admitted": weak || results.length === 0 }),
  }[type]();
}

async function scoreScenario(cairn, scenario, explain) {
  const { facts, questions } = scenario;
  const [ids, scores] = [new Map(), []];
  for (const { id, supersedes, alike, ...fact } of facts) {
    const [outcome] = (await cairn.remember({ facts: [fact] })).facts;
    ids.set(id, outcome.id);
    const { ended = [], conflicts = [], similar = [] } = outcome;
    const named = [...ended, ...[...conflicts, ...similar].map((other) => other.id)];
    scores.push(
      supersedes
        ? { "change noticed": supersedes.some((old) => named.includes(ids.get(old))) }
        : { "false alarms": named.length > 0 },
    );
  }
  await cairn.index({});
  const superseded = facts.flatMap(({ supersedes = [] }) => supersedes);
  for (const { id, about } of facts.filter(({ id }) => !superseded.includes(id))) {
    const shown = JSON.stringify(await cairn.open({ names: [about], maxTokens: 50_000 }));
    scores.push({ "true facts lost": !shown.includes(`"${ids.get(id)}"`) });
  }
  for (const question of questions) {
    const reply = await cairn.recall({ query: question.query, limit: 10 });
    const rankOf = (id) =>
      (reply.results.findIndex((result) => result.id === ids.get(id)) + 1 || Number.POSITIVE_INFINITY) - 1;
    scores.push(judge(question, rankOf, reply));
    explain?.(question, scores.at(-1), rankOf, reply);
  }
  return [...scores, ...(await scoreHooks(cairn, scenario, ids, explain))];
}

/** `open` gives a Cairn on an empty store, with the `env` that points a command at it. Returns the rows of a table, English and the other languages apart. */
export async function scoreEveryday(title, open, explain) {
  const groups = { English: [], other: [] };
  for (const scenario of scenarios()) {
    const cairn = await open(scenario.id);
    groups[scenario.language === "en" ? "English" : "other"].push(
      ...(await scoreScenario(cairn, scenario, explain).finally(cairn.close)),
    );
  }
  return Object.entries(groups).map(([group, scores]) => {
    const percent = (measure) => {
      const own = scores.filter((score) => measure in score);
      return ((100 * own.reduce((sum, score) => sum + Number(score[measure]), 0)) / own.length).toFixed(1);
    };
    return `| ${title}, ${group} | ${MEASURES.map(percent).join(" | ")} |`;
  });
}

export const EVERYDAY_HEAD = `\n| everyday | ${MEASURES.join(" | ")} |\n|${"---|".repeat(MEASURES.length + 1)}`;

export function showMiss(
  { type, query, gold, stale = [] },
  { "answer called weak": weak, ...score },
  rankOf,
  { results },
) {
  if (!weak && Object.values(score).every((value) => Number(value) === 1)) return;
  console.error(`${type}${weak ? ", weak" : ""}: ${query}; gold at ${gold.map(rankOf)}; stale at ${stale.map(rankOf)}`);
  for (const { about, text } of results.slice(0, 3)) console.error(`    ${about}: ${text.slice(0, 90)}`);
}
