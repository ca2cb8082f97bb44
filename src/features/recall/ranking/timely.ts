// Which of the facts that match a question held at the time that it asks about.
import { endOf, predicateKey, startOf } from "../../../graph/facts.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { tripleTypeOf } from "../../../knowledge/facts/present.ts";
import { factOf } from "../indexes/documents.ts";
import { wordsOf } from "../words/terms.ts";
import { learnedIn } from "./dated.ts";
import type { Stretch } from "./dates.ts";
import type { Filter } from "./filter.ts";
import { bestFirst, type ScoredCandidate } from "./model.ts";
import type { Candidate, Pool } from "./pool.ts";
import type { ParsedQuestion, Question } from "./question.ts";
import { asksBefore, asksFirst } from "./tense.ts";

/** What a score is multiplied by. No set has enough facts with periods to fit these. */
const FITS = 1.25;
/** About what the ranking gives to a fact that began in the period. */
const HELD_THEN = 1.5;
const LESS_LIKELY = 0.8;
const MISFITS = 0.6;
/** For this many of the best facts, what held before them is looked up. */
const ANCHORS = 3;
const SEEDS = 30;
/** Of what was learned in a period, only this much is searched by itself. The day of an import may have the whole store. */
const MOST_LEARNED = 5000;
/** The share of the best score for what has nothing but the day on which it was learned. */
const ONLY_LEARNED = 0.3;

/** Whether ended facts may answer it. */
export function reachesBack({ past, tense, asked }: ParsedQuestion): boolean {
  return past || tense === "past" || asked !== undefined;
}

function fitOf(fact: Fact, { past, tense, periods, asked }: ParsedQuestion, now: number): number {
  const ended = endOf(fact) <= now;
  // "Revenue in 2024 was flat" is about that year, whenever it became true.
  if (asked && (endOf(fact) <= asked.from || startOf(fact) >= asked.until))
    return !ended && periods.some(({ text }) => fact.text?.includes(text)) ? 1 : MISFITS;
  if (startOf(fact) > now) {
    const ahead = tense === "future" || periods.some(({ until }) => until > startOf(fact));
    return ahead ? FITS : LESS_LIKELY;
  }
  // Other facts with a start and no end are as a rule events, which are only of the time at which they began.
  const isState = ended || (fact.predicate !== null && fact.valid_from !== null && !tripleTypeOf(fact));
  if (asked && isState) return (ended ? FITS : 1) * (startOf(fact) < asked.from ? HELD_THEN : 1);
  if (!ended) return 1;
  // "Where did she work" is about an earlier relation; "what did we decide" is about the decision that stands.
  return past || fact.predicate !== null ? FITS : LESS_LIKELY;
}

const relationOf = ({ predicate }: Fact): string => predicateKey(predicate ?? "");

const areInLine = (fact: Fact, other: Fact | undefined): boolean =>
  fact.predicate !== null && other?.subject_id === fact.subject_id && relationOf(other) === relationOf(fact);

/** The ended fact that this one took over from: the same relation's last value, or what it replaced. */
async function predecessorOf(view: View, fact: Fact): Promise<Fact | undefined> {
  const ended = view.open("facts").where("valid_until_ms", "<=", Math.min(view.now, fact.valid_from_ms ?? endOf(fact)));
  const around = [
    ...(await ended.where("subject_id", "=", fact.subject_id).execute()),
    ...(fact.object_id === null ? [] : await ended.where("object_id", "=", fact.object_id).execute()),
  ].filter(({ id }) => id !== fact.id);
  const inLine = around.filter((other) => fact.predicate !== null && relationOf(other) === relationOf(fact));
  const replaced = around.filter(
    (other) =>
      other.subject_id === fact.subject_id && endOf(other) === startOf(fact) && other.added_in === fact.learned_in,
  );
  const own = around.filter((other) => areInLine(fact, other));
  const [line = []] = [own, replaced, inLine].filter((facts) => facts.length > 0);
  return line.sort((a, b) => endOf(b) - endOf(a) || b.id - a.id)[0];
}

/** The part of one search that depends on when facts held, and on when Cairn was told. */
export class Timely {
  readonly #view: View;
  readonly #pool: Pool;
  readonly #parsed: ParsedQuestion;
  readonly #weight: number;
  readonly #learned = new Set<number>();
  /** The periods in which more was learned than was read. */
  readonly #crowded: Stretch[] = [];
  /** Nothing has any of the question's other words, so to have been learned then is reason enough. */
  learnedSuffices = false;

  constructor(view: View, pool: Pool, parsed: ParsedQuestion, weight: number) {
    this.#view = view;
    this.#pool = pool;
    this.#parsed = parsed;
    this.#weight = weight;
  }

  /** Brings in the best of what was learned in the periods that the question names. */
  async addLearned({ bm25, words, periods }: Question, { kinds, ids }: Filter): Promise<void> {
    for (const period of this.#weight > 0 ? periods : []) {
      const learned = await learnedIn(this.#view, period, ["fact", "passage"], { latest: MOST_LEARNED });
      for (const { id } of learned) if (ids?.has(id) !== false) this.#learned.add(id);
      if (learned.length >= MOST_LEARNED) this.#crowded.push(period);
    }
    if (this.#learned.size === 0) return;
    const dateWords = periods.flatMap(({ text }) => wordsOf(text));
    const topic = words.filter(({ word }) => !dateWords.some((said) => said.includes(word)));
    this.learnedSuffices = topic.every(({ weighed }) => weighed.some(({ blocks }) => blocks.length === 0));
    const terms = topic.flatMap(({ weighed }) => weighed);
    const newest = [...this.#learned].slice(0, SEEDS);
    await this.#pool.add(
      this.learnedSuffices
        ? newest.flatMap((id) => (["fact", "passage"] as const).map((kind) => ({ id, kind })))
        : bm25.best(terms, { kinds, ids: this.#learned }, SEEDS, 0),
    );
  }

  /** Favours what fits the time that is asked about. */
  async reorder(rated: ScoredCandidate[]): Promise<ScoredCandidate[]> {
    const among = rated.map(({ candidate }) => candidate.document.id);
    for (const period of this.#crowded)
      for (const { id } of await learnedIn(this.#view, period, ["fact", "passage"], { among })) this.#learned.add(id);
    const timed = rated.map((item) => {
      const fact = factOf(item.candidate);
      const fit = fact ? fitOf(fact, this.#parsed, this.#view.now) : 1;
      const told = this.#learned.has(item.candidate.document.id) ? FITS : 1;
      return fit * told === 1 ? item : { ...item, score: item.score * (fit * told) ** this.#weight };
    });
    timed.sort(bestFirst);
    if (this.learnedSuffices) {
      const score = ONLY_LEARNED * (timed[0]?.score ?? 1);
      for (const id of this.#learned) {
        const candidate = this.#pool.candidates.get(id);
        if (candidate) lift(timed, candidate, score, "learned then");
      }
    }
    if (this.#parsed.past && !this.#parsed.asked && this.#weight > 0) await this.#liftPredecessors(timed);
    return timed.sort(bestFirst);
  }

  /** "Before Dublin" names the successor, so its place goes to what it followed. */
  async #liftPredecessors(timed: ScoredCandidate[]): Promise<void> {
    const anchors = timed.filter(({ candidate }) => factOf(candidate)).slice(0, ANCHORS);
    for (const anchor of anchors.map((item) => ({ ...item }))) {
      const fact = factOf(anchor.candidate) as Fact;
      const earlier = await predecessorOf(this.#view, fact);
      if (earlier) await this.#pool.add([{ id: earlier.id, kind: "fact" }]);
      const candidate = earlier && this.#pool.candidates.get(earlier.id);
      if (!candidate) continue;
      const isNamed = anchor.candidate.words.some((score, word) => score > 0 && !candidate.words[word]);
      if (endOf(fact) <= this.#view.now && !(isNamed && asksBefore(this.#parsed.text))) continue;
      // "Her previous employer" is the last of several.
      const rivals =
        asksBefore(this.#parsed.text) || asksFirst(this.#parsed.text)
          ? []
          : timed.filter((item) => areInLine(fact, factOf(item.candidate)));
      const best = Math.max(anchor.score, ...rivals.map(({ score }) => score));
      lift(timed, candidate, 1.01 * best, "what held before a match");
    }
  }
}

function lift(rated: ScoredCandidate[], candidate: Candidate, least: number, owedTo: string): void {
  const known = rated.find((item) => item.candidate === candidate);
  if (known) known.score = Math.max(known.score, least);
  else rated.push({ candidate, score: least, owedTo });
}
