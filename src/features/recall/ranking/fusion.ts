import { sum } from "../../../base/lists.ts";
import type { Weights } from "../../../settings/weights.ts";
import type { Candidate, Pool } from "./pool.ts";
import type { Question } from "./question.ts";

/*
 * A document that has every word of the question once gets 1 for words. The numbers below are beside that. They were
 * fitted on part of the public sets and checked on the rest; docs/recall.md says what each signal adds.
 */
const WORDS = { kin: 0.7, subject: 0.9, phrase: 0.5, speakerInText: 0.1 };
/** For each word, from the turn before (more if this one answers it), and from the same speaker's last turn. */
const CONTEXT = { asked: 0.57, previous: 0.24, beforeThat: 0.47, repeated: -0.2 };
/** The best score for each word within so many turns before and after. */
const CONVERSATION = [
  { before: 4, after: 3, share: 0.3 },
  { before: 7, after: 6, share: 0.22 },
];
const MEANING = {
  own: 0.7,
  asked: 0.55,
  next: 0.1,
  beforeThat: 0.17,
  near: 0.6,
  thread: 0.4,
  scale: 0.75,
  floor: -0.22,
};
/** Preferences multiply; each number is a logarithm. */
const PREFER = {
  firstNamed: 0.36,
  named: 0.16,
  dated: 0.5,
  when: 0.25,
  name: 0.33,
  variety: 0.1,
  asking: -0.09,
  opening: 0.15,
  late: -0.08,
};
const DATED = 0.26;
/** So that preferences still tell apart documents that barely match. */
const BASE = 0.24;
const USUAL_VARIETY = 15;
/** For each step from unreviewed to kept to pinned. */
export const STANDING_LIFT = 0.15;

export interface ScoredCandidate {
  candidate: Candidate;
  score: number;
  /** What it owes its place to, if it matches the question in none of words, meaning and date. */
  owedTo?: string;
  /** The link that raised it. */
  via?: { name: string; origin: Candidate };
}

export interface ScoringContext {
  question: Question;
  weights: Weights;
  /** The similarity that unrelated texts rarely pass. */
  unrelated: number;
}

export function meaningScore({ similarity = 0 }: Candidate, { unrelated, weights }: ScoringContext): number {
  // Models differ in the range that their cosines use, so 0 here is where unrelated texts end, and 1 is the same text.
  const above = (similarity - unrelated) / (1 - unrelated);
  return weights.meaning * MEANING.scale * Math.max(0, above - MEANING.floor);
}

export function meansIt({ similarity = -1 }: Candidate, { unrelated, weights }: ScoringContext): boolean {
  return weights.meaning > 0 && similarity >= unrelated;
}

function matches(candidate: Candidate, judge: ScoringContext): boolean {
  const { words, time } = judge.weights;
  return (
    (words > 0 && candidate.words.some(Boolean)) ||
    (time > 0 && candidate.traits.dated === 1) ||
    meansIt(candidate, judge)
  );
}

/** Scores the pool, best first. A document outside any thread is its own conversation, so that kinds compare fairly. */
export function fuse(pool: Pool, judge: ScoringContext): ScoredCandidate[] {
  const threaded = new Set([...pool.threads.values()].flat());
  const alone = [...pool.candidates.values()].filter((candidate) => !threaded.has(candidate));
  return [...pool.threads.values(), ...alone.map((candidate) => [candidate])]
    .flatMap((thread) => rateThread(thread, judge))
    .sort(bestFirst);
}

export function bestFirst(a: ScoredCandidate, b: ScoredCandidate): number {
  return b.score - a.score || b.candidate.document.id - a.candidate.document.id;
}

function mostBetween(values: readonly number[], first: number, last: number): number {
  let most = 0;
  for (let at = Math.max(0, first); at <= last && at < values.length; at++) most = Math.max(most, values[at] as number);
  return most;
}

function rateThread(thread: Candidate[], judge: ScoringContext): ScoredCandidate[] {
  const { question, weights } = judge;
  const columns = question.words.map((word, index) => {
    // A speaker's name is a preference for their turns, not a word to find in them.
    const scale =
      (word.speaker && thread[0]?.traits.turn && weights.speaker > 0 ? WORDS.speakerInText : 1) * weights.words;
    return thread.map(({ words }) => (words[index] ?? 0) * scale);
  });
  const meanings = thread.map((candidate) => meaningScore(candidate, judge));
  const matching = thread.map((candidate) => Number(matches(candidate, judge)));

  return thread.flatMap((candidate, at): ScoredCandidate[] => {
    const near = (values: number[], { before = 4, after = 3 } = {}): number =>
      mostBetween(values, at - before, at + after);
    if (!(weights.context + weights.conversation > 0 ? near(matching) : matching[at])) return [];
    const { traits, document } = candidate;
    const previous = thread[at - 1]?.traits.turn;
    let relevance =
      weights.words * (WORDS.subject * traits.subject + WORDS.phrase * Number(traits.phrase)) +
      weights.time * DATED * traits.dated;

    for (const [index, scores] of columns.entries()) {
      const [own = 0, last = 0, lastButOne = 0] = [scores[at], scores[at - 1], scores[at - 2]];
      const word = question.words[index];
      const kin = own === 0 && traits.kin[index] && !word?.speaker ? weights.words * WORDS.kin * (word?.share ?? 0) : 0;
      const lent =
        own > 0 ? CONTEXT.repeated * Math.min(own, last) : CONTEXT.previous * last + CONTEXT.beforeThat * lastButOne;
      const answered = previous?.asksAbout[index] ? CONTEXT.asked * last : 0;
      const around = sum(CONVERSATION.map((span) => span.share * near(scores, span)));
      relevance += own + kin + weights.context * (lent + answered) + weights.conversation * around;
    }

    const [own = 0, last = 0, lastButOne = 0, next = 0] = [
      meanings[at],
      meanings[at - 1],
      meanings[at - 2],
      meanings[at + 1],
    ];
    relevance += MEANING.own * own;
    relevance +=
      weights.context *
      ((previous?.asks ? MEANING.asked * last : 0) + MEANING.next * next + MEANING.beforeThat * lastButOne);
    relevance += weights.conversation * (MEANING.near * near(meanings) + MEANING.thread * Math.max(...meanings));

    const standing = 1 + weights.standing * STANDING_LIFT * (document.kind === "fact" ? document.fact.standing : 0);
    const score = ((relevance + BASE) * Math.exp(preference(candidate, at, thread.length, weights)) - BASE) * standing;
    const owedTo = matching[at]
      ? undefined
      : previous?.asks && matching[at - 1]
        ? "answers a matching question"
        : "next to a match";
    return [{ candidate, score: Math.max(score, relevance / 10), owedTo }];
  });
}

function preference({ traits: { dated, turn } }: Candidate, at: number, length: number, weights: Weights): number {
  const inTime = weights.time * PREFER.dated * dated;
  if (!turn) return inTime;
  // The first person named is as a rule the one asked about. News comes early in a sitting, and goodbyes late.
  const speaker = turn.named < 0 ? 0 : turn.named === 0 ? PREFER.firstNamed : PREFER.named;
  const substance =
    PREFER.variety * Math.log(Math.min(1 + turn.variety, USUAL_VARIETY * 3) / USUAL_VARIETY) +
    PREFER.asking * Number(turn.endsAsking) +
    PREFER.name * Number(turn.saysName) +
    (at === 0 && length > 1 ? PREFER.opening : (PREFER.late * at) / length);
  return (
    inTime +
    weights.time * PREFER.when * Number(turn.saysWhen) +
    weights.speaker * speaker +
    weights.substance * substance
  );
}
