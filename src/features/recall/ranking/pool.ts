import { append, distinct } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import type { Document } from "../indexes/documents.ts";
import type { Kind } from "../indexes/tables.ts";
import { closenessOf, type QueryVector } from "../vectors/index.ts";
import type { Filter } from "./filter.ts";
import type { Question, QuestionWord } from "./question.ts";
import type { Shelf } from "./shelf.ts";
import { type DocumentTraits, traitsReader } from "./traits.ts";

/** The threads of this many of the best passages are read whole. */
const MOST_THREADS = 16;
const NO_THREAD: readonly Candidate[] = [];

export interface Candidate {
  document: Document;
  /** Its score for each word of the question. */
  words: number[];
  /** The same, but a speaker's name is a preference for their turns, and no word to find in them. */
  topicWords: number[];
  traits: DocumentTraits;
  /** How close it is to the question in meaning, from 0 to 1. See `RELATED`. */
  meaning: number;
  /** Likewise for each word of the question, times that word's share. */
  closeWords: number[];
  /** A concept that the question names, and that this fact comes under. */
  concept: string | undefined;
  link: Link | undefined;
  /** Its whole thread, if that was read, and its place there. */
  thread: readonly Candidate[];
  at: number;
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
  readonly #shelf: Shelf;
  readonly #traitsOf: (document: Document) => DocumentTraits;
  readonly #question: Question;
  readonly #filter: Filter;
  readonly #vector: QueryVector | undefined;

  constructor(view: View, shelf: Shelf, question: Question, filter: Filter, vector?: QueryVector) {
    this.#view = view;
    this.#shelf = shelf;
    this.#traitsOf = traitsReader(question);
    this.#question = question;
    this.#filter = filter;
    this.#vector = vector;
  }

  async add(wanted: readonly { id: number; kind: Kind }[]): Promise<void> {
    const fresh = wanted.filter(({ id }) => !this.candidates.has(id));
    const documents = await this.#shelf.documents(this.#view, fresh);
    // In one order, whichever were on the shelf.
    await this.#admit([...documents.values()].sort((a, b) => a.id - b.id));
  }

  /** Brings in the rest of the threads that these passages, best first, belong to. */
  async addThreadsOf(ids: readonly number[]): Promise<void> {
    const threadOf = (candidate: Candidate | undefined): number | undefined =>
      candidate?.document.kind === "passage" ? candidate.document.passage.thread : undefined;
    const threads = distinct(ids.map((id) => threadOf(this.candidates.get(id)))).slice(0, MOST_THREADS);
    const passages = await this.#shelf.threads(this.#view, threads);
    await this.#admit(passages.filter(({ id }) => !this.candidates.has(id)));
    for (const { id } of passages) {
      const candidate = this.candidates.get(id);
      const thread = threadOf(candidate);
      if (!candidate || thread === undefined) continue;
      append(this.threads, thread, candidate);
      candidate.thread = this.threads.get(thread) ?? NO_THREAD;
      candidate.at = candidate.thread.length - 1;
    }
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
    // In a turn, a speaker's name is no word to find.
    const areTurns = documents.every((one) => one.kind === "passage" && one.passage.speaker !== null);
    const closeness =
      vector &&
      (await closenessOf(
        this.#view,
        vector,
        words.map(({ word, speaker }) => (speaker && areTurns ? "" : word)),
        ids,
        this.#shelf,
      ));
    const unrelated = vector?.scale.unrelated ?? 0;
    const scaled = (cosine = -1): number =>
      Math.max(0, RELATED + ((1 - RELATED) * (cosine - unrelated)) / (1 - unrelated));
    for (const document of documents) {
      const own = scores.get(document.id) ?? [];
      const close = closeness?.get(document.id);
      const traits = this.#traitsOf(document);
      const topicWords = this.#question.hasSpeaker && traits.turn ? own.slice() : own;
      const closeWords = own.slice();
      for (let word = 0; word < words.length; word++) {
        const { share, speaker } = words[word] as QuestionWord;
        closeWords[word] = share * scaled(close?.byWord?.[word]);
        if (speaker && traits.turn) topicWords[word] = closeWords[word] = 0;
      }
      const meaning = scaled(close?.whole);
      this.candidates.set(document.id, {
        document,
        words: own,
        topicWords,
        traits,
        meaning,
        closeWords,
        concept: undefined,
        link: undefined,
        thread: NO_THREAD,
        at: 0,
      });
    }
  }
}
