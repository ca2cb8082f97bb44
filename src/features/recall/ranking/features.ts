// What the ranking model knows of a candidate. Each feature belongs to a signal, whose weight scales it.
import type { Weights } from "../../../settings/weights.ts";
import type { Candidate } from "./pool.ts";
import type { Question } from "./question.ts";

/** A candidate where it stands among the others. */
export interface Place {
  own: Candidate;
  question: Question;
  /** The best of the pool. */
  most: { words: number; meaning: number; byWord: number };
  /** The best result by itself, once links have been followed from it. */
  first?: Candidate;
  /** From 0 for the pool's oldest to 1 for its newest. */
  newness: number;
  /** Its thread, or itself alone. */
  thread: readonly Candidate[];
  at: number;
}

type Word = Question["words"][number];
type Feature = (place: Place) => number;
type Scores = (candidate: Candidate) => readonly number[];

const words: Scores = (candidate) => candidate.topicWords;
const byWord: Scores = (candidate) => candidate.closeWords;
const meaning: Scores = (candidate) => candidate.meaningAsList;

export function total(scores: readonly number[]): number {
  let sum = 0;
  for (let at = 0; at < scores.length; at++) sum += scores[at] as number;
  return sum;
}

const own =
  (scores: Scores): Feature =>
  (place) =>
    total(scores(place.own));
const shareOf =
  (having: (candidate: Candidate, word: number) => unknown): Feature =>
  ({ own, question }) =>
    question.words.reduce((sum, { share, speaker }, word) => sum + (!speaker && having(own, word) ? share : 0), 0);
const coverage = shareOf((candidate, word) => candidate.words[word]);
const ofFact =
  (feature: Feature): Feature =>
  (place) =>
    place.own.document.kind === "fact" ? feature(place) : 0;
const ofProse =
  (feature: Feature): Feature =>
  (place) =>
    place.own.document.kind === "passage" && !place.own.traits.turn ? feature(place) : 0;
const ofLong =
  (feature: Feature): Feature =>
  (place) =>
    (1 - place.own.traits.brevity) * feature(place);
const ofTurn =
  (trait: (turn: NonNullable<Candidate["traits"]["turn"]>, place: Place) => number | boolean): Feature =>
  (place) =>
    place.own.traits.turn ? Number(trait(place.own.traits.turn, place)) : 0;

/**
 * What the passages from one offset to another have that this one lacks. A long
 * text needs no context, and has something of everything, so only brief ones lend and borrow in full.
 */
function lent(
  scores: Scores,
  from: number,
  to = from,
  combine = (mine: number, theirs: number) => Math.max(0, theirs - mine),
): Feature {
  // This runs tens of thousands of times for a question, so it allocates nothing.
  let best = new Float64Array(0);
  return ({ own, thread, at }) => {
    const first = Math.max(0, at + from);
    const last = Math.min(thread.length - 1, at + to);
    if (first > last || thread.length === 1) return 0;
    const mine = scores(own);
    if (best.length < mine.length) best = new Float64Array(mine.length);
    for (let word = 0; word < mine.length; word++) best[word] = 0;
    for (let near = first; near <= last; near++) {
      if (near === at) continue;
      const other = thread[near] as Candidate;
      const theirs = scores(other);
      const { brevity } = other.traits;
      for (let word = 0; word < theirs.length; word++) {
        const score = (theirs[word] as number) * brevity;
        if (score > (best[word] as number)) best[word] = score;
      }
    }
    let sum = 0;
    for (let word = 0; word < mine.length; word++) sum += combine(mine[word] as number, best[word] as number);
    return own.traits.brevity * sum;
  };
}

const answered =
  (feature: Feature): Feature =>
  (place) =>
    place.thread[place.at - 1]?.traits.turn?.asks ? feature(place) : 0;
/** For `lent`: all that they have. */
const theirs = (_: number, score: number): number => score;
const linked =
  (part: (link: NonNullable<Candidate["link"]>, own: Candidate) => number | boolean): Feature =>
  ({ own }) =>
    own.link ? own.link.strength * Number(part(own.link, own)) : 0;

/** Each word's closeness, without its share. */
function closeness({ own, question }: Place, counts = ({ speaker }: Word): boolean => !speaker): number[] {
  const values: number[] = [];
  for (let at = 0; at < question.words.length; at++) {
    const word = question.words[at] as Word;
    if (word.share > 0 && counts(word)) values.push((own.closeWords[at] ?? 0) / word.share);
  }
  return values;
}
const isAbsent = ({ weighed }: Word): boolean => weighed.every(({ blocks }) => blocks.length === 0);
const mean = (values: number[]): number => total(values) / (values.length || 1);
/** What it has that the best result lacks. */
const beyondFirst =
  (scores: Scores): Feature =>
  ({ own, first }) =>
    first ? total(scores(own).map((score, word) => Math.max(0, score - (scores(first)[word] ?? 0)))) : 0;
/** How far it falls short of the best by itself. */
const shortfall = ({ own, most }: Place): number =>
  1 - (total(own.topicWords) / (most.words || 1) + own.meaning / (most.meaning || 1)) / 2;

const BY_SIGNAL = {
  words: {
    words: own(words),
    wordsOfBest: ({ own, most }) => total(own.topicWords) / (most.words || 1),
    wordsOfFact: ofFact(own(words)),
    wordsOfLong: ofLong(own(words)),
    coverage,
    coverageOfFact: ofFact(coverage),
    kin: shareOf((candidate, word) => !candidate.words[word] && candidate.traits.kin[word]),
    subject: ({ own }) => own.traits.subject,
    subjectOfFact: ofFact(({ own }) => own.traits.subject),
    wordsOfProse: ofProse(own(words)),
    hasSubject: ({ own }) => Number(own.document.kind === "passage" && own.traits.subject > 0),
  },
  meaning: {
    meaning: own(meaning),
    meaningOfBest: ({ own, most }) => own.meaning / (most.meaning || 1),
    meaningOfFact: ofFact(own(meaning)),
    meaningOfLong: ofLong(own(meaning)),
    byWord: own(byWord),
    byWordOfBest: ({ own, most }) => total(own.closeWords) / (most.byWord || 1),
    byWordOfFact: ofFact(own(byWord)),
    byWordOfLong: ofLong(own(byWord)),
    byWordEven: (place) => mean(closeness(place)),
    byWordAbsent: (place) => mean(closeness(place, isAbsent)),
    byWordClosest: (place) => Math.max(0, ...closeness(place)),
    meaningOfProse: ofProse(own(meaning)),
    byWordOfProse: ofProse(own(byWord)),
    byWordUnspelt: ({ own }) => total(own.closeWords.filter((_, word) => !own.words[word])),
  },
  context: {
    wordsBefore: lent(words, -1),
    wordsBeforeThat: lent(words, -2),
    wordsAfter: lent(words, 1),
    wordsRepeated: lent(words, -1, -1, Math.min),
    wordsAsked: ({ own, thread, at }) => {
      const before = thread[at - 1];
      return (
        own.traits.brevity * total(before?.topicWords.filter((_, word) => before.traits.turn?.asksAbout[word]) ?? [])
      );
    },
    byWordBefore: lent(byWord, -1),
    byWordBeforeThat: lent(byWord, -2),
    byWordAfter: lent(byWord, 1),
    byWordAsked: answered(lent(byWord, -1, -1, theirs)),
    meaningBefore: lent(meaning, -1),
    meaningBeforeThat: lent(meaning, -2, -2, theirs),
    meaningAfter: lent(meaning, 1, 1, theirs),
    meaningAsked: answered(lent(meaning, -1, -1, theirs)),
  },
  conversation: {
    wordsNear: lent(words, -4, 3),
    wordsAround: lent(words, -8, 8),
    byWordNear: lent(byWord, -4, 3),
    byWordRepeated: lent(byWord, -4, 3, Math.min),
    byWordAround: lent(byWord, -24, 24),
    meaningAround: lent(meaning, -24, 24),
  },
  speaker: {
    firstNamed: ofTurn(({ named }) => named === 0),
    laterNamed: ofTurn(({ named }) => named > 0),
    unnamed: ofTurn(({ named }, { question }) => named < 0 && question.words.some(({ speaker }) => speaker)),
    otherVoice: ofTurn(({ voice }, { question }) => voice === (question.asksAssistant ? "user" : "assistant")),
  },
  time: {
    dated: ({ own }) => own.traits.dated,
    datedByWord: ({ own }) => own.traits.dated * total(own.closeWords),
    saysWhen: ofTurn(({ saysWhen }) => saysWhen),
    newFact: ofFact(({ newness, question }) => (question.past ? 0.5 - newness : newness - 0.5)),
  },
  substance: {
    entity: ({ own }) => Number(own.document.kind === "entity"),
    long: ofLong(() => 1),
    variety: ofTurn(({ variety }) => Math.log(Math.min(1 + variety, 45) / 15)),
    saysName: ofTurn(({ saysName }) => saysName),
    saysAmount: ({ own }) => Number(own.traits.saysAmount),
    ofOneself: ofTurn(({ ofOneself }) => ofOneself - 0.5),
    asking: ofTurn(({ asks }, { own }) => asks.length / own.document.text.length),
    opening: ofTurn((_, { at, thread }) => at === 0 && thread.length > 1),
  },
  links: {
    linkLift: (place) => linked(({ inQuery }) => !inQuery)(place) * shortfall(place),
    link: linked(({ inQuery }) => !inQuery),
    linkFromSubject: linked(({ fromSubject }) => fromSubject),
    linkFromFirst: (place) => linked(({ origin, inQuery }) => origin === place.first && !inQuery)(place),
    first: ({ own, first }) => Number(own === first),
    wordsBeyondFirst: beyondFirst(words),
    byWordBeyondFirst: beyondFirst(byWord),
    wordsBeyondFirstOfProse: ofProse(beyondFirst(words)),
    byWordBeyondFirstOfProse: ofProse(beyondFirst(byWord)),
    linkInQuery: linked(({ inQuery }) => inQuery),
    linkToSubject: linked(({ toSubject, inQuery }) => toSubject && !inQuery),
    linkNewWords: linked(({ newWords }) => newWords),
    linkNewByWord: linked(({ newByWord }) => newByWord),
    linkMeaning: linked((_, { meaning }) => meaning),
    linkToTurn: linked((_, { traits }) => Boolean(traits.turn)),
    linkToFact: linked((_, { document }) => document.kind === "fact"),
  },
} satisfies Partial<Record<keyof Weights, Record<string, Feature>>>;

export const FEATURES = Object.entries(BY_SIGNAL).flatMap(([signal, features]) =>
  Object.entries(features).map(([name, of]) => ({ name, signal: signal as keyof Weights, of: of as Feature })),
);
