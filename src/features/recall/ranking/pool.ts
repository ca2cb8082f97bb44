import { append, distinct } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { type Document, loadDocuments, toDocuments } from "../indexes/documents.ts";
import type { Kind } from "../indexes/tables.ts";
import type { Filter } from "./filter.ts";
import type { Question } from "./question.ts";
import { type DocumentTraits, traitsOf } from "./traits.ts";

/** The threads of this many of the best passages are read whole. */
const MOST_THREADS = 16;

export interface Candidate {
  document: Document;
  /** Its score for each word of the question. */
  words: number[];
  traits: DocumentTraits;
  /** Its cosine similarity to the question, if both have vectors. */
  similarity?: number;
  /** A concept that the question names, and that this fact comes under. */
  concept?: string;
}

type Similarities = (ids: readonly number[]) => Promise<Map<number, number>>;

/** The documents that are weighed in full for one question. Only those that pass the filter get in. */
export class Pool {
  readonly candidates = new Map<number, Candidate>();
  /** Whole threads, each in order. */
  readonly threads = new Map<number, Candidate[]>();
  readonly #view: View;
  readonly #question: Question;
  readonly #filter: Filter;
  readonly #similarities: Similarities | undefined;

  constructor(view: View, question: Question, filter: Filter, similarities?: Similarities) {
    this.#view = view;
    this.#question = question;
    this.#filter = filter;
    this.#similarities = similarities;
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
    const passages = (await this.#view.find("passages", "thread", threads)).sort((a, b) => a.id - b.id);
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
    return thread?.findLast((candidate) => candidate.document.id < document.id);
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
    const similarities = await this.#similarities?.(ids);
    for (const document of documents) {
      const { id } = document;
      this.candidates.set(id, {
        document,
        words: scores.get(id) ?? [],
        traits: traitsOf(document, this.#question),
        similarity: similarities?.get(id),
      });
    }
  }
}
