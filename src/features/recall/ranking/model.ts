import type { Weights } from "../../../settings/weights.ts";
import { isExtracted } from "../indexes/documents.ts";
import type { QueryVector } from "../vectors/index.ts";
import { FEATURES, isProse, PARTS, type Part, type Place, total } from "./features.ts";
import fitted from "./fitted.json" with { type: "json" };
import { type Candidate, type Pool, RELATED } from "./pool.ts";
import type { Question } from "./question.ts";

/** No set has standings, or a text that holds the whole query, so these two are not fitted. One is for each step. */
export const STANDING_LIFT = 0.15;
const PHRASE_LIFT = 0.3;
/** Nor has any both facts and passages. Someone chose to state a fact, so it goes before talk that matches as well. */
const STATED_LIFT = 1.3;
const JUST_BEHIND = 0.99;
/** A score grows e-fold with this much of the model's log odds. */
export const SCALE = 6;

/**
 * "Hobbies" is far from "sings in a choir". So where nothing stands out, what is even this close in meaning is given too,
 * if it has this share of the best score.
 */
const LOOSE = { meaning: 0.05, score: 0.35 };

/** What the embedder gives. Each has its own column of `fitted.json`, which `npm run fit` writes. */
export type Senses = keyof typeof fitted.ranking;

export interface ScoredCandidate {
  candidate: Candidate;
  /** Above 0. */
  score: number;
  /** What it owes its place to, if it matches the question in none of words, meaning and date. */
  owedTo?: string;
  loose?: boolean;
}

/** A candidate's place, and what has been worked out for it. */
interface Known extends Place {
  matches: boolean;
  /** Its log odds from its own features, and from those of `thread`. NaN until they are needed. */
  byItself: number;
  inThread: number;
}

/** A linear model of the log odds that a candidate answers one question. */
export class Model {
  readonly question: Question;
  readonly weights: Weights;
  readonly senses: Senses;
  /** For each feature. */
  readonly #fitted: Float64Array;
  readonly #row = new Float64Array(FEATURES.length);
  /** The pool is ranked anew as it grows, but only a few features change with it. */
  readonly #known: Known[] = [];
  readonly #most = { words: 0, meaning: 0, byWord: 0 };

  constructor(question: Question, weights: Weights, vector: QueryVector | undefined) {
    this.question = question;
    this.weights = weights;
    this.senses = !vector ? "words" : vector.byWord ? "byWord" : "meaning";
    const column: Record<string, number> = fitted.ranking[this.senses];
    this.#fitted = Float64Array.from(FEATURES, ({ name, signal }) => (column[name] ?? 0) * weights[signal]);
  }

  /** Whether it matches the question itself, by meaning. */
  means({ meaning }: Candidate): boolean {
    return this.weights.meaning > 0 && meaning >= RELATED;
  }

  #matches(candidate: Candidate): boolean {
    const { words, time } = this.weights;
    return (
      (words > 0 && candidate.words.some(Boolean)) ||
      (time > 0 && candidate.traits.dated === 1) ||
      this.means(candidate)
    );
  }

  /** Scores what matches or stands near a match, best first. */
  rank(pool: Pool): ScoredCandidate[] {
    const scored: ScoredCandidate[] = [];
    for (const place of this.#placed(pool)) {
      const candidate = place.own;
      const byItself = candidate.link !== undefined || place.matches;
      const near = byItself ? undefined : this.#nearMatch(place);
      const loose = !byItself && !near;
      if (loose && !this.#meansLoosely(candidate)) continue;
      scored.push({ candidate, score: this.#score(place), owedTo: loose ? "loosely, by meaning" : near, loose });
    }
    this.#keepBehindStated(scored);
    this.#keepBehindLenders(scored, pool);
    const least = LOOSE.score * (scored.sort(bestFirst)[0]?.score ?? 0);
    return scored.filter(({ loose, score }) => !loose || score >= least);
  }

  #meansLoosely({ meaning, document }: Candidate): boolean {
    return this.weights.meaning > 0 && meaning >= LOOSE.meaning && document.kind !== "entity";
  }

  /** How it stands to a match in its thread, if it does. */
  #nearMatch({ thread, at }: Place): string | undefined {
    if (this.weights.context + this.weights.conversation <= 0) return undefined;
    const before = at > 0 ? thread[at - 1] : undefined;
    if (before?.traits.turn?.asks && this.#matches(before)) return "answers a matching question";
    for (let near = Math.max(0, at - 4); near < Math.min(thread.length, at + 4); near++)
      if (this.#matches(thread[near] as Candidate)) return "next to a match";
    return undefined;
  }

  /** What only stands near a match stays behind a stated fact that has every word of the question. */
  #keepBehindStated(scored: ScoredCandidate[]): void {
    const hasEveryWord = ({ words }: Candidate): boolean =>
      this.question.words.every(({ share, speaker }, word) => speaker || share === 0 || words[word]);
    const [best] = scored.filter(({ candidate }) => isStated(candidate) && hasEveryWord(candidate)).sort(bestFirst);
    if (best) for (const one of scored) if (one.owedTo) one.score = Math.min(one.score, best.score * JUST_BEHIND);
  }

  /**
   * A reply may be the answer to the turn that matches, but a paragraph is not the answer for standing beside one. So it
   * stays behind a passage of its thread that has all of its words and more, or that matches where it does not.
   */
  #keepBehindLenders(scored: ScoredCandidate[], { threads }: Pool): void {
    const prose = new Map(scored.filter(({ candidate }) => isProse(candidate)).map((one) => [one.candidate, one]));
    if (prose.size === 0) return;
    const lendsTo = (own: Candidate, other: Candidate): boolean =>
      this.#matches(own)
        ? other.meaning >= own.meaning &&
          own.words.every((score, word) => !score || other.words[word]) &&
          other.words.some((score, word) => score && !own.words[word])
        : this.#matches(other);
    for (const thread of threads.values()) {
      if (thread.length === 1) continue;
      const members = thread.flatMap((candidate) => prose.get(candidate) ?? []);
      // A lender is settled before whatever borrows from it.
      const worth = ({ candidate }: ScoredCandidate): number =>
        Number(this.#matches(candidate)) + candidate.words.filter(Boolean).length;
      const borrowers = members.filter(({ candidate: { link } }) => !link || thread.includes(link.origin));
      for (const one of borrowers.sort((a, b) => worth(b) - worth(a))) {
        const lenders = members.filter(({ candidate }) => lendsTo(one.candidate, candidate));
        if (lenders.length > 0)
          one.score = Math.min(one.score, Math.max(...lenders.map(({ score }) => score)) * JUST_BEHIND);
      }
    }
  }

  places(pool: Pool): Place[] {
    return [...this.#placed(pool)];
  }

  /** Brings the places up to date with the pool, which only ever grows. Oldest first. */
  #placed({ candidates, first }: Pool): Known[] {
    const [known, most, { question }] = [this.#known, this.#most, this];
    const newcomers = candidates.size > known.length ? [...candidates.values()].slice(known.length) : [];
    for (const own of newcomers) {
      const { thread, at } = own;
      const matches = this.#matches(own);
      known.push({
        own,
        question,
        most,
        first,
        newness: 0.5,
        thread,
        at,
        matches,
        byItself: Number.NaN,
        inThread: Number.NaN,
      });
      most.words = Math.max(most.words, total(own.topicWords));
      most.meaning = Math.max(most.meaning, own.meaning);
      most.byWord = Math.max(most.byWord, total(own.closeWords));
    }
    if (newcomers.length > 0) known.sort((a, b) => a.own.document.id - b.own.document.id);
    for (let index = 0; index < known.length; index++) {
      const place = known[index] as Known;
      place.first = first;
      place.newness = (index + 0.5) / known.length;
      if (place.thread === place.own.thread) continue;
      place.thread = place.own.thread;
      place.at = place.own.at;
      place.inThread = Number.NaN;
    }
    return known;
  }

  #odds({ from, until, describe }: Part, place: Place): number {
    const row = this.#row;
    describe(row, place);
    let odds = 0;
    for (let at = from; at < until; at++) {
      odds += (this.#fitted[at] as number) * (row[at] as number);
      row[at] = 0;
    }
    return odds;
  }

  #score(place: Known): number {
    if (Number.isNaN(place.byItself)) place.byItself = this.#odds(PARTS.own, place);
    if (Number.isNaN(place.inThread)) place.inThread = this.#odds(PARTS.inThread, place);
    const odds = place.byItself + place.inThread + this.#odds(PARTS.inPool, place);
    const { document, traits } = place.own;
    const standing = document.kind === "fact" ? document.fact.standing : 0;
    return (
      Math.exp(odds / SCALE) *
      (isStated(place.own) ? STATED_LIFT : 1) *
      (1 + this.weights.standing * STANDING_LIFT * standing) *
      (1 + this.weights.words * PHRASE_LIFT * Number(traits.phrase))
    );
  }
}

function isStated({ document }: Candidate): boolean {
  return document.kind === "fact" && !isExtracted(document);
}

export function bestFirst(a: ScoredCandidate, b: ScoredCandidate): number {
  return b.score - a.score || b.candidate.document.id - a.candidate.document.id;
}
