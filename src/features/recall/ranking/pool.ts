import { append, distinct } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { inOrder } from "../../../knowledge/sources/quotes.ts";
import { type Document, loadDocuments, toDocuments } from "../indexes/documents.ts";
import type { Kind } from "../indexes/tables.ts";
import { closenessOf, type QueryVector } from "../vectors/index.ts";
import type { Filter } from "./filter.ts";
import type { Question } from "./question.ts";
import { type DocumentTraits, traitsOf } from "./traits.ts";

/** The threads of this many of the best passages are read whole. */
const MOST_THREADS = 16;

export interface Candidate {
  document: Document;
  /** Its score for each word of the question. */
  words: number[];
  /** The same, but a speaker's name is a preference for their turns, and no word to find in them. */
  topicWords: number[];
  traits: DocumentTraits;
  /** How close it is to the question in meaning, from 0 to 1. See `RELATED`. */
  meaning: number;
  /** The same, for what takes a list of scores. */
  meaningAsList: readonly [number];
  /** Likewise for each word of the question, times that word's share. */
  closeWords: number[];
  /** A concept that the question names, and that this fact comes under. */
  concept?: string;
  link?: Link;
}

/** That a candidate shares a name with a better one. */
export interface Link {
  name: string;
  origin: Candidate;
  /** By the name's rarity and the origin's score. */
  strength: number;
  inQuery: boolean;
  /** Whether the candidate, and the origin, are about the name, and do not just mention it. */
  toSubject: boolean;
  fromSubject: boolean;
  /** How much it has of what the origin left unmatched. */
  newWords: number;
  newByWord: number;
}

/** Models differ in the range that their cosines use. Meaning is scaled so that unrelated texts rarely pass this. */
export const RELATED = 0.25;

/** The documents that are weighed in full for one question. Only those that pass the filter get in. */
export class Pool {
  readonly candidates = new Map<number, Candidate>();
  /** Whole threads, each in order. */
  readonly threads = new Map<number, Candidate[]>();
  /** The first that links were followed from. */
  first: Candidate | undefined;
  readonly #view: View;
  readonly #question: Question;
  readonly #filter: Filter;
  readonly #vector: QueryVector | undefined;

  constructor(view: View, question: Question, filter: Filter, vector?: QueryVector) {
    this.#view = view;
    this.#question = question;
    this.#filter = filter;
    this.#vector = vector;
  }

  async add(wanted: readonly { id: number; kind: Kind }[]): Promise<void> {
    const documents = await loadDocuments(
      this.#view,
      wanted.filter(({ id }) => !this.candidates.has(id)),
    );
    await this.#admit([...documents.values()]);
  }

  /** Brings in the rest of the threads that these passages, best first, belong to. */
  async addThreadsOf(ids: readonly number[]): Promise<void> {
    const threadOf = (candidate: Candidate | undefined): number | undefined =>
      candidate?.document.kind === "passage" ? candidate.document.passage.thread : undefined;
    const threads = distinct(ids.map((id) => threadOf(this.candidates.get(id)))).slice(0, MOST_THREADS);
    const passages = (await this.#view.find("passages", "thread", threads)).sort(inOrder);
    const fresh = passages.filter(({ id }) => !this.candidates.has(id));
    await this.#admit(await toDocuments(this.#view, { entities: [], facts: [], passages: fresh }));
    for (const { id, thread } of passages) {
      const candidate = this.candidates.get(id);
      if (candidate) append(this.threads, thread, candidate);
    }
  }

  /** The passage before this one in its thread. */
  before(document: Document): Candidate | undefined {
    const thread = document.kind === "passage" ? this.threads.get(document.passage.thread) : undefined;
    return thread?.[thread.findIndex((candidate) => candidate.document.id === document.id) - 1];
  }

  async #admit(offered: Document[]): Promise<void> {
    const documents = offered.filter((document) => this.#filter.passes(document));
    if (documents.length === 0) return;
    const ids = documents.map(({ id }) => id);
    const { bm25, words } = this.#question;
    const scores = bm25.scoresOf(
      ids,
      words.map((word) => word.weighed),
    );
    const vector = this.#vector;
    const closeness =
      vector &&
      (await closenessOf(
        this.#view,
        vector,
        words.map(({ word }) => word),
        ids,
      ));
    const unrelated = vector?.scale.unrelated ?? 0;
    const scaled = (cosine = -1): number =>
      Math.max(0, RELATED + ((1 - RELATED) * (cosine - unrelated)) / (1 - unrelated));
    for (const document of documents) {
      const [own = [], close] = [scores.get(document.id), closeness?.get(document.id)];
      const traits = traitsOf(document, this.#question);
      const counts = (word: number): number => Number(!(traits.turn && words[word]?.speaker));
      const meaning = scaled(close?.whole);
      this.candidates.set(document.id, {
        document,
        words: own,
        topicWords: this.#question.hasSpeaker && traits.turn ? own.map((score, word) => score * counts(word)) : own,
        traits,
        meaning,
        meaningAsList: [meaning],
        closeWords: words.map(({ share }, word) => share * counts(word) * scaled(close?.byWord?.[word])),
      });
    }
  }
}
