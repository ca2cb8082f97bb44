// What bears on a prompt that nobody meant as a search. The ranking says only which result is best, and a prompt may need
// a fact that answers nothing in it. So this has two models of its own: which documents are likeliest to be needed, and
// whether any is. `npm run fit:prompts` writes their weights.

import { head } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import { saysLimit } from "../../../knowledge/pairs/cues.ts";
import { isFinishedTask } from "../../../knowledge/tasks.ts";
import { nearest, type QueryVector } from "../vectors/index.ts";
import { speaksOfSelf } from "./asker.ts";
import fitted from "./bearing.json" with { type: "json" };
import { concernOf, ownMatter } from "./directions.ts";
import { total } from "./features.ts";
import type { Filter, Hit } from "./filter.ts";
import type { Senses } from "./model.ts";
import { isNews, withPairs } from "./outdated.ts";
import type { Candidate, Pool } from "./pool.ts";
import { type SearchRequest, weigh } from "./search.ts";
import { withoutTeammates } from "./teammates.ts";

const MOST = { fact: 8, passage: 2 };
/** What is given may fall this far short of the likeliest, in log odds. */
const BEHIND = { byWord: 3.5, meaning: 3.5, words: 2 };
/** And below this, it is not worth its line, however little else there is. */
const LEAST = -3.3;
/** Among few documents, a faint match is seldom chance. Among many, even a good one may be. */
const STORE = { least: 30, usual: 100 };
const UNRANKED = 40;
const MOST_SPELT = 3;

type Signs = Record<string, number>;

interface Bearing {
  senses: Senses;
  ofPrompt: Signs;
  found: { candidate: Candidate; signs: Signs }[];
}

export const oddsOf = (weights: Signs, signs: Signs): number =>
  total(Object.entries(weights).map(([name, weight]) => weight * (signs[name] ?? 0)));

/** Adds to the pool the facts of the kind that this kind of task depends on, and gives how well each document is one. */
async function addConcerned(view: View, pool: Pool, query: QueryVector, filter: Filter): Promise<Map<number, number>> {
  const concern = concernOf(query);
  if (!concern) return new Map();
  const { unrelated } = query.scale;
  const found = await nearest(view, concern.needs, { ...filter, kinds: ["fact"] }, MOST.fact);
  const related = found.filter(({ similarity }) => similarity > unrelated);
  await pool.add(related);
  const beyond = (cosine: number): number => (cosine - unrelated) / (1 - unrelated);
  return new Map(related.map(({ id, similarity }) => [id, Math.sqrt(beyond(similarity) * beyond(concern.closeness))]));
}

/** A finished task matters only to a prompt that speaks of it. */
function mayBear({ document, words }: Candidate): boolean {
  if (document.kind !== "fact") return document.kind === "passage";
  return words.some(Boolean) || !isFinishedTask(document.entity);
}

/** The facts and passages that come nearest to a prompt, each with the signs that it is needed. */
export async function signsOfBearing(view: View, request: SearchRequest, filter: Filter): Promise<Bearing> {
  const { pool, model, rated } = await weigh(view, request, filter);
  const concerned = request.vector && (await addConcerned(view, pool, request.vector, filter));
  const asked = model.question.words.flatMap(({ share, weighed }, word) =>
    share > 0 ? { word, share, absent: weighed.every(({ blocks }) => blocks.length === 0) } : [],
  );
  const candidates = await withoutTeammates(view, [...pool.candidates.values()].filter(mayBear));
  const ranks = new Map(rated.map(({ candidate }, rank) => [candidate.document.id, rank]));
  // What the task depends on takes turns with what matches it.
  for (const [place, id] of [...(concerned?.keys() ?? [])].entries())
    ranks.set(id, Math.min(ranks.get(id) ?? UNRANKED, 3 * place));
  const meaningOf = ({ meaning, document }: Candidate): number => Math.max(meaning, concerned?.get(document.id) ?? 0);
  const size = Math.log(Math.max(STORE.least, model.question.bm25.documents) / STORE.usual);
  const ofPrompt = {
    always: 1,
    smallStore: Math.max(0, -size),
    largeStore: Math.max(0, size),
    promptSize: Math.log(asked.length || 1),
    absent: asked.filter(({ absent }) => absent).length / (asked.length || 1),
    nearest: Math.max(0, ...candidates.map(meaningOf)),
    ofSelf: Number(speaksOfSelf(request.parsed.text)),
    ownMatter: request.vector ? ownMatter(request.vector) : 0,
  };
  const found = candidates.map((candidate) => {
    const { words, closeWords, traits, document } = candidate;
    const close = ({ word, share }: (typeof asked)[number]): number => (closeWords[word] ?? 0) / share;
    const [closest = 0, second = closest] = asked.map(close).sort((a, b) => b - a);
    const spelt = asked.filter(({ word }) => words[word]);
    const isPassage = Number(document.kind === "passage");
    const isLimit = document.kind === "fact" && (document.fact.rule === 1 || saysLimit(head(document.text, 1000)));
    const signs = {
      always: 1,
      rank: Math.log1p(Math.min(UNRANKED, ranks.get(document.id) ?? rated.length + MOST.fact)),
      meaning: meaningOf(candidate) - ofPrompt.nearest,
      concern: concerned?.get(document.id) ?? 0,
      closestWord: closest,
      secondWord: second,
      closestUnspelt: Math.max(0, ...asked.filter(({ word }) => !words[word]).map(close)),
      words: total(words),
      spelt: Math.min(MOST_SPELT, spelt.length),
      coverage: total(spelt.map(({ share }) => share)),
      named: Number(!isPassage && traits.subject > 0),
      limit: Number(isLimit),
      news: Number(document.kind === "fact" && isNews(document.fact)),
      passage: isPassage,
      long: 1 - traits.brevity,
    };
    return { candidate, signs };
  });
  return { senses: model.senses, ofPrompt, found };
}

/** The few that are likeliest to be needed, if any is, and the signs that one is. */
export function likeliest(
  { senses, ofPrompt, found }: Bearing,
  weights: Signs = fitted.which[senses],
): { best: { candidate: Candidate; odds: number }[]; signs: Signs } {
  const rated = found
    .map(({ candidate, signs }) => ({ candidate, odds: oddsOf(weights, signs) }))
    .sort((a, b) => b.odds - a.odds);
  const least = Math.max(LEAST, (rated[0]?.odds ?? 0) - BEHIND[senses]);
  const room: Signs = { ...MOST };
  const together = Math.log(total(rated.slice(0, MOST.fact).map(({ odds }) => Math.exp(odds))));
  return {
    best: rated.filter(({ candidate, odds }) => odds >= least && (room[candidate.document.kind] as number)-- > 0),
    signs: { ...ofPrompt, together },
  };
}

/** Likeliest first, and each fact after those that may outdate it. Scores can be compared between projects. */
export async function bearingOn(view: View, request: SearchRequest, filter: Filter): Promise<Hit[]> {
  const bearing = await signsOfBearing(view, request, filter);
  const { best, signs } = likeliest(bearing);
  if (oddsOf(fitted.whether[bearing.senses], signs) < 0) return [];
  const hits = best.map(({ candidate: { document }, odds }): Hit => ({ document, score: odds, why: "", at: [0, 0] }));
  return withoutTeammates(view, await withPairs(view, hits, filter));
}
