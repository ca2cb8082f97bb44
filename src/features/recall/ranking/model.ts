import type { Weights } from "../../../settings/weights.ts";
import { isExtracted } from "../indexes/documents.ts";
import type { QueryVector } from "../vectors/index.ts";
import { FEATURES, type Place, total } from "./features.ts";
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

/** A linear model of the log odds that a candidate answers one question. */
export class Model {
  readonly question: Question;
  readonly weights: Weights;
  readonly senses: Senses;
  readonly #terms: { of: (place: Place) => number; weight: number; signal: string }[];

  constructor(question: Question, weights: Weights, vector: QueryVector | undefined) {
    this.question = question;
    this.weights = weights;
    this.senses = !vector ? "words" : vector.byWord ? "byWord" : "meaning";
    const column: Record<string, number> = fitted.ranking[this.senses];
    this.#terms = FEATURES.map(({ name, signal, of }) => ({
      of,
      signal,
      weight: (column[name] ?? 0) * weights[signal],
    })).filter(({ weight }) => weight !== 0);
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
    const hasContext = this.weights.context + this.weights.conversation > 0;
    const scored = this.places(pool).flatMap((place): ScoredCandidate[] => {
      const { own, thread, at } = place;
      const scoring = (owedTo?: string): ScoredCandidate => ({ candidate: own, score: this.#score(place), owedTo });
      if (own.link || this.#matches(own)) return [scoring()];
      const before = thread[at - 1];
      if (hasContext && before?.traits.turn?.asks && this.#matches(before))
        return [scoring("answers a matching question")];
      if (hasContext && thread.slice(Math.max(0, at - 4), at + 4).some((near) => this.#matches(near)))
        return [scoring("next to a match")];
      const loose = this.weights.meaning > 0 && own.meaning >= LOOSE.meaning && own.document.kind !== "entity";
      return loose ? [{ ...scoring("loosely, by meaning"), loose }] : [];
    });
    this.#keepBehindStated(scored);
    this.#keepBehindLenders(scored, pool);
    const least = LOOSE.score * (scored.sort(bestFirst)[0]?.score ?? 0);
    return scored.filter(({ loose, score }) => !loose || score >= least);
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
    const lendsTo = (own: Candidate, other: Candidate): boolean =>
      this.#matches(own)
        ? other.meaning >= own.meaning &&
          own.words.every((score, word) => !score || other.words[word]) &&
          other.words.some((score, word) => score && !own.words[word])
        : this.#matches(other);
    for (const thread of threads.values()) {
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

  places({ candidates, threads, first }: Pool): Place[] {
    const all = [...candidates.values()].sort((a, b) => a.document.id - b.document.id);
    const highest = (of: (candidate: Candidate) => number): number =>
      all.reduce((most, one) => Math.max(most, of(one)), 0);
    const most = {
      words: highest((one) => total(one.topicWords)),
      meaning: highest((one) => one.meaning),
      byWord: highest((one) => total(one.closeWords)),
    };
    return all.map((own, index) => {
      const whole = own.document.kind === "passage" ? threads.get(own.document.passage.thread) : undefined;
      const thread = whole?.includes(own) ? whole : [own];
      return {
        own,
        question: this.question,
        most,
        first,
        newness: (index + 0.5) / all.length,
        thread,
        at: thread.indexOf(own),
      };
    });
  }

  #score(place: Place): number {
    let odds = 0;
    for (const { of, weight } of this.#terms) odds += weight * of(place);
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

export function isProse({ document, traits }: Candidate): boolean {
  return document.kind === "passage" && !traits.turn;
}

function isStated({ document }: Candidate): boolean {
  return document.kind === "fact" && !isExtracted(document);
}

export function bestFirst(a: ScoredCandidate, b: ScoredCandidate): number {
  return b.score - a.score || b.candidate.document.id - a.candidate.document.id;
}
