// What the ranking model knows of a candidate. Each feature belongs to a signal, whose weight scales it. Hundreds of
// candidates are described for each question, so features are written into a row of numbers, and nothing is allocated.
import type { Weights } from "../../../settings/weights.ts";
import type { Candidate } from "./pool.ts";
import type { Question, QuestionWord } from "./question.ts";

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
  /** Its thread, if that was read. */
  thread: readonly Candidate[];
  at: number;
}

type Names = Partial<Record<keyof Weights, readonly string[]>>;

// biome-ignore format: a list to read across
const OWN = {
  words: ["words", "wordsOfFact", "wordsOfLong", "wordsOfProse", "coverage", "coverageOfFact", "kin", "subject",
    "subjectOfFact", "hasSubject"],
  meaning: ["meaning", "meaningOfFact", "meaningOfLong", "meaningOfProse", "byWord", "byWordOfFact", "byWordOfLong",
    "byWordOfProse", "byWordEven", "byWordAbsent", "byWordClosest", "byWordUnspelt"],
  speaker: ["firstNamed", "laterNamed", "unnamed", "otherVoice"],
  time: ["dated", "datedByWord", "saysWhen"],
  substance: ["entity", "long", "variety", "saysName", "saysAmount", "ofOneself", "asking"],
} as const satisfies Names;

// biome-ignore format: a list to read across
const IN_THREAD = {
  context: ["wordsBefore", "wordsBeforeThat", "wordsAfter", "wordsRepeated", "wordsAsked", "byWordBefore",
    "byWordBeforeThat", "byWordAfter", "byWordAsked", "meaningBefore", "meaningBeforeThat", "meaningAfter", "meaningAsked"],
  conversation: ["wordsNear", "wordsAround", "byWordNear", "byWordRepeated", "byWordAround", "meaningAround"],
  substance: ["opening"],
} as const satisfies Names;

// biome-ignore format: a list to read across
const IN_POOL = {
  words: ["wordsOfBest"],
  meaning: ["meaningOfBest", "byWordOfBest"],
  time: ["newFact"],
  links: ["first", "wordsBeyondFirst", "byWordBeyondFirst", "wordsBeyondFirstOfProse", "byWordBeyondFirstOfProse",
    "linkLift", "link", "linkFromSubject", "linkFromFirst", "linkInQuery", "linkToSubject", "linkNewWords", "linkNewByWord",
    "linkMeaning", "linkToTurn", "linkToFact"],
} as const satisfies Names;

const listed = (names: Names): { name: string; signal: keyof Weights }[] =>
  Object.entries(names).flatMap(([signal, some]) => some.map((name) => ({ name, signal: signal as keyof Weights })));

/** In the order of a row. */
export const FEATURES = [OWN, IN_THREAD, IN_POOL].flatMap(listed);

type NameIn<T> = T extends Names ? Extract<T[keyof T], readonly string[]>[number] : never;
const AT = Object.fromEntries(FEATURES.map(({ name }, at) => [name, at])) as Record<
  NameIn<typeof OWN | typeof IN_THREAD | typeof IN_POOL>,
  number
>;

/** The features that depend on the same things, and so are worked out equally often. */
export interface Part {
  /** Its stretch of a row. */
  from: number;
  until: number;
  /** Writes those of them that may be other than 0. */
  describe(row: Float64Array, place: Place): void;
}

function partOf(names: Names, describe: Part["describe"]): Part {
  const own = listed(names);
  const from = FEATURES.findIndex(({ name }) => name === own[0]?.name);
  return { from, until: from + own.length, describe };
}

export const PARTS = {
  own: partOf(OWN, describeOwn),
  inThread: partOf(IN_THREAD, describeInThread),
  inPool: partOf(IN_POOL, describeInPool),
};

/** All of them, for fitting. */
export function featuresOf(place: Place): Float64Array {
  const row = new Float64Array(FEATURES.length);
  for (const { describe } of Object.values(PARTS)) describe(row, place);
  return row;
}

export function total(scores: readonly number[]): number {
  let sum = 0;
  for (let at = 0; at < scores.length; at++) sum += scores[at] as number;
  return sum;
}

export function isProse({ document, traits }: Candidate): boolean {
  return document.kind === "passage" && !traits.turn;
}

const hasNoBlocks = ({ blocks }: QuestionWord["weighed"][number]): boolean => blocks.length === 0;

function describeOwn(row: Float64Array, { own, question }: Place): void {
  const { document, traits, meaning } = own;
  const words = total(own.topicWords);
  const byWord = total(own.closeWords);
  const fact = Number(document.kind === "fact");
  const prose = Number(isProse(own));
  const long = 1 - traits.brevity;
  let coverage = 0;
  let kin = 0;
  let unspelt = 0;
  // Of each word's closeness, without its share: over all that are asked for, and over those that nothing has.
  let closest = 0;
  let closeness = 0;
  let asked = 0;
  let absentCloseness = 0;
  let absent = 0;
  for (let at = 0; at < question.words.length; at++) {
    const { share, speaker, weighed } = question.words[at] as QuestionWord;
    const close = own.closeWords[at] as number;
    if (!own.words[at]) unspelt += close;
    if (share === 0) continue;
    if (weighed.every(hasNoBlocks)) {
      absentCloseness += close / share;
      absent++;
    }
    if (speaker) continue;
    if (own.words[at]) coverage += share;
    else if (traits.kin[at]) kin += share;
    closest = Math.max(closest, close / share);
    closeness += close / share;
    asked++;
  }
  row[AT.words] = words;
  row[AT.wordsOfFact] = fact * words;
  row[AT.wordsOfLong] = long * words;
  row[AT.wordsOfProse] = prose * words;
  row[AT.coverage] = coverage;
  row[AT.coverageOfFact] = fact * coverage;
  row[AT.kin] = kin;
  row[AT.subject] = traits.subject;
  row[AT.subjectOfFact] = fact * traits.subject;
  row[AT.hasSubject] = Number(document.kind === "passage" && traits.subject > 0);
  row[AT.meaning] = meaning;
  row[AT.meaningOfFact] = fact * meaning;
  row[AT.meaningOfLong] = long * meaning;
  row[AT.meaningOfProse] = prose * meaning;
  row[AT.byWord] = byWord;
  row[AT.byWordOfFact] = fact * byWord;
  row[AT.byWordOfLong] = long * byWord;
  row[AT.byWordOfProse] = prose * byWord;
  row[AT.byWordEven] = closeness / (asked || 1);
  row[AT.byWordAbsent] = absentCloseness / (absent || 1);
  row[AT.byWordClosest] = closest;
  row[AT.byWordUnspelt] = unspelt;
  row[AT.dated] = traits.dated;
  row[AT.datedByWord] = traits.dated * byWord;
  row[AT.entity] = Number(document.kind === "entity");
  row[AT.long] = long;
  row[AT.saysAmount] = Number(traits.saysAmount);
  const { turn } = traits;
  if (!turn) return;
  row[AT.firstNamed] = Number(turn.named === 0);
  row[AT.laterNamed] = Number(turn.named > 0);
  row[AT.unnamed] = Number(turn.named < 0 && question.hasSpeaker);
  row[AT.otherVoice] = Number(turn.voice === (question.asksAssistant ? "user" : "assistant"));
  row[AT.saysWhen] = Number(turn.saysWhen);
  row[AT.variety] = Math.log(Math.min(1 + turn.variety, 45) / 15);
  row[AT.saysName] = Number(turn.saysName);
  row[AT.ofOneself] = turn.ofOneself - 0.5;
  row[AT.asking] = turn.asks.length / document.text.length;
}

/**
 * The best scores among some neighbours of a passage. A long text needs no context, and has something of everything, so
 * only brief ones lend and borrow in full.
 */
class Lent {
  words = new Float64Array(0);
  byWord = new Float64Array(0);
  meaning = 0;

  clear(words: number): void {
    if (this.words.length < words) [this.words, this.byWord] = [new Float64Array(words), new Float64Array(words)];
    for (let word = 0; word < words; word++) this.words[word] = this.byWord[word] = 0;
    this.meaning = 0;
  }

  /** Takes in the passages from one offset to another. */
  add({ thread, at }: Place, from: number, to: number): void {
    const { words, byWord } = this;
    for (let near = Math.max(0, at + from); near <= at + to && near < thread.length; near++) {
      const { topicWords, closeWords, meaning, traits } = thread[near] as Candidate;
      const { brevity } = traits;
      if (meaning * brevity > this.meaning) this.meaning = meaning * brevity;
      for (let word = 0; word < closeWords.length; word++) {
        const spelt = (topicWords[word] as number) * brevity;
        const close = (closeWords[word] as number) * brevity;
        if (spelt > (words[word] as number)) words[word] = spelt;
        if (close > (byWord[word] as number)) byWord[word] = close;
      }
    }
  }

  only(place: Place, offset: number): void {
    this.clear(place.question.words.length);
    this.add(place, offset, offset);
  }
}

const lent = new Lent();

/** What they have that it lacks. */
function lacking(mine: readonly number[], theirs: Float64Array): number {
  let sum = 0;
  for (let word = 0; word < mine.length; word++) sum += Math.max(0, (theirs[word] as number) - (mine[word] as number));
  return sum;
}

function shared(mine: readonly number[], theirs: Float64Array): number {
  let sum = 0;
  for (let word = 0; word < mine.length; word++) sum += Math.min(theirs[word] as number, mine[word] as number);
  return sum;
}

function describeInThread(row: Float64Array, place: Place): void {
  const { own, thread, at } = place;
  if (thread.length < 2) return;
  const { topicWords: words, closeWords: byWord, meaning } = own;
  const { brevity, turn } = own.traits;
  row[AT.opening] = Number(turn !== undefined && at === 0);

  lent.only(place, -1);
  row[AT.wordsBefore] = brevity * lacking(words, lent.words);
  row[AT.wordsRepeated] = brevity * shared(words, lent.words);
  row[AT.byWordBefore] = brevity * lacking(byWord, lent.byWord);
  row[AT.meaningBefore] = brevity * Math.max(0, lent.meaning - meaning);
  const before = at > 0 ? thread[at - 1] : undefined;
  const asking = before?.traits.turn;
  if (before && asking?.asks) {
    let asked = 0;
    for (let word = 0; word < words.length; word++)
      if (asking.asksAbout[word]) asked += before.topicWords[word] as number;
    row[AT.wordsAsked] = brevity * asked;
    row[AT.byWordAsked] = brevity * before.traits.brevity * total(before.closeWords);
    row[AT.meaningAsked] = brevity * lent.meaning;
  }

  lent.only(place, -2);
  row[AT.wordsBeforeThat] = brevity * lacking(words, lent.words);
  row[AT.byWordBeforeThat] = brevity * lacking(byWord, lent.byWord);
  row[AT.meaningBeforeThat] = brevity * lent.meaning;

  lent.only(place, 1);
  row[AT.wordsAfter] = brevity * lacking(words, lent.words);
  row[AT.byWordAfter] = brevity * lacking(byWord, lent.byWord);
  row[AT.meaningAfter] = brevity * lent.meaning;

  // From here the neighbourhood only widens.
  lent.add(place, -4, -1);
  lent.add(place, 2, 3);
  row[AT.wordsNear] = brevity * lacking(words, lent.words);
  row[AT.byWordNear] = brevity * lacking(byWord, lent.byWord);
  row[AT.byWordRepeated] = brevity * shared(byWord, lent.byWord);
  lent.add(place, -8, -5);
  lent.add(place, 4, 8);
  row[AT.wordsAround] = brevity * lacking(words, lent.words);
  lent.add(place, -24, -9);
  lent.add(place, 9, 24);
  row[AT.byWordAround] = brevity * lacking(byWord, lent.byWord);
  row[AT.meaningAround] = brevity * Math.max(0, lent.meaning - meaning);
}

function describeInPool(row: Float64Array, { own, question, most, first, newness }: Place): void {
  const { document, link } = own;
  const wordsOfBest = total(own.topicWords) / (most.words || 1);
  const meaningOfBest = own.meaning / (most.meaning || 1);
  row[AT.wordsOfBest] = wordsOfBest;
  row[AT.meaningOfBest] = meaningOfBest;
  row[AT.byWordOfBest] = total(own.closeWords) / (most.byWord || 1);
  if (document.kind === "fact") row[AT.newFact] = question.past ? 0.5 - newness : newness - 0.5;
  if (first) {
    // What it has that the best result lacks.
    let words = 0;
    let byWord = 0;
    for (let word = 0; word < own.closeWords.length; word++) {
      words += Math.max(0, (own.topicWords[word] as number) - (first.topicWords[word] as number));
      byWord += Math.max(0, (own.closeWords[word] as number) - (first.closeWords[word] as number));
    }
    const prose = Number(isProse(own));
    row[AT.first] = Number(own === first);
    row[AT.wordsBeyondFirst] = words;
    row[AT.byWordBeyondFirst] = byWord;
    row[AT.wordsBeyondFirstOfProse] = prose * words;
    row[AT.byWordBeyondFirstOfProse] = prose * byWord;
  }
  if (!link) return;
  const { strength } = link;
  const outward = link.inQuery ? 0 : strength;
  // By how far it falls short of the best by itself.
  row[AT.linkLift] = outward * (1 - (wordsOfBest + meaningOfBest) / 2);
  row[AT.link] = outward;
  row[AT.linkFromSubject] = strength * Number(link.fromSubject);
  row[AT.linkFromFirst] = outward * Number(link.origin === first);
  row[AT.linkInQuery] = strength - outward;
  row[AT.linkToSubject] = outward * Number(link.toSubject);
  row[AT.linkNewWords] = strength * link.newWords;
  row[AT.linkNewByWord] = strength * link.newByWord;
  row[AT.linkMeaning] = strength * own.meaning;
  row[AT.linkToTurn] = strength * Number(own.traits.turn !== undefined);
  row[AT.linkToFact] = strength * Number(document.kind === "fact");
}
