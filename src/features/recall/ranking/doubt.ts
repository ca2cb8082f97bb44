// Whether anything stored is likely to answer. The ranking says only which result is best, so this has a model of its own.
import { total } from "./features.ts";
import fitted from "./fitted.json" with { type: "json" };
import type { Model, ScoredCandidate } from "./model.ts";
import type { Candidate } from "./pool.ts";
import type { Question } from "./question.ts";

const LOOKED_AT = 5;
/** How close two words for one thing are, such as "mum" and "mother". */
const SYNONYM = 0.55;

/** What the best results have of the question, on scales that do not depend on what else is stored. */
export function signsOfAnswer(ranked: readonly ScoredCandidate[], { words }: Question): Record<string, number> {
  const best = ranked.slice(0, LOOKED_AT).map(({ candidate }) => candidate);
  const most = (of: (candidate: Candidate) => number): number => Math.max(0, ...best.map(of));
  const asked = words.flatMap(({ share, speaker }, word) => (share > 0 && !speaker ? { share, word } : []));
  const closeness = ({ closeWords }: Candidate): number[] =>
    asked.map(({ share, word }) => (closeWords[word] ?? 0) / share);
  const mean = (values: number[]): number => total(values) / (values.length || 1);
  const anywhere = asked.map((_, at) => most((one) => closeness(one)[at] ?? 0));
  return {
    always: 1,
    meaning: most(({ meaning }) => meaning),
    meaningOfSeveral: mean(best.map(({ meaning }) => meaning)),
    byWord: most((one) => mean(closeness(one))),
    farthestWord: most((one) => Math.min(1, ...closeness(one))),
    farthestWordAnywhere: Math.min(1, ...anywhere),
    spelt: most((one) => mean(asked.map(({ word }) => Number(Boolean(one.words[word]))))),
    speltAnywhere: mean(asked.map(({ word }) => Number(best.some((one) => one.words[word])))),
    passage: Number(best[0]?.document.kind === "passage"),
  };
}

/** "My mother's name" is not answered by a sister's, however alike the two are. */
function asksOfStranger(best: readonly ScoredCandidate[], { words }: Question): boolean {
  return words.some(
    ({ word, share, weighed }, at) =>
      word.endsWith("'s") &&
      weighed.every(({ blocks }) => blocks.length === 0) &&
      !words.some(({ typed }) => typed === word) &&
      best.every(({ candidate }) => (candidate.closeWords[at] ?? 0) < SYNONYM * share),
  );
}

/** The log odds that an answer is there, counted from where a search is called weak. */
export function confidenceIn(ranked: readonly ScoredCandidate[], { question, senses }: Model): number {
  const best = ranked.slice(0, LOOKED_AT);
  const weights: Record<string, number> = fitted.answered[senses];
  const odds = total(
    Object.entries(signsOfAnswer(ranked, question)).map(([name, value]) => value * (weights[name] ?? 0)),
  );
  // A date alone answers "what happened in March", and no model is needed to see that a text has every word.
  const isPlain = ({ candidate: { traits, words } }: ScoredCandidate): boolean =>
    traits.dated === 1 || traits.phrase || words.every(Boolean);
  if (best.some(isPlain)) return Math.max(odds, 0);
  return asksOfStranger(best, question) ? Math.min(odds, -1) : odds;
}
