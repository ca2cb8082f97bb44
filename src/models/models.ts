import type { z } from "zod";
import type { CairnError } from "../base/errors.ts";
import type { Reserve, Spent, Usage } from "./usage.ts";

export type Purpose = "query" | "document";
/** An "awaited" text is a document that a caller waits for. It gets the same vector, sooner. */
export type Need = Purpose | "awaited";
export const purposeOf = (need: Need): Purpose => (need === "awaited" ? "document" : need);

/** Cosine similarity that unrelated texts rarely pass, and that near-paraphrases reach. */
export interface Scale {
  unrelated: number;
  paraphrase: number;
}

/** Each word of a text, as the model read it there: the signs of its vector, a bit a dimension in whole 32-bit words. */
export interface WordSigns {
  words: string[];
  signs: Uint32Array;
}

/** A text's vector, of unit length. */
export interface Embedding extends Float32Array {
  /** Only a local model shows these. */
  byWord?: WordSigns;
}

export interface Embedder {
  /** Differs whenever vectors would not be comparable. */
  readonly id: string;
  readonly scale: Scale;
  /** For a model that nobody chose and that is large: what to tell the user before it is fetched. */
  readonly download?: string;
  /** It is a guest's, and so is given no documents. */
  readonly queriesOnly?: boolean;
  /** Where the model is now. One that is still on the hub is downloaded by the first call. */
  whereabouts(): "disk" | "hub" | "server";
  /** Of a server's model: the most that embedding these documents can take. */
  mostFor?(texts: readonly string[]): Promise<Usage>;
  /**
   * One for each text. Queries and awaited texts go ahead of other documents. A server's model tells `spent` of
   * each request. Throws `CairnError`.
   */
  embed(texts: readonly string[], need: Need, signal?: AbortSignal, spent?: Spent): Promise<Embedding[]>;
}

export interface Reranker {
  readonly id: string;
  /** How well each text answers the query, as a logit. Throws `CairnError`. */
  score(query: string, texts: readonly string[], signal?: AbortSignal): Promise<number[]>;
}

/** A request whose answer is a list, which the model sends as `{"<list>": [...]}`. */
export interface Question<Item> {
  instructions: string;
  input: string;
  list: string;
  /** More items than any right answer has. Left unbounded, a small model repeats itself until it is cut off. */
  most: number;
  /** What the model is held to. Strict structured output allows no optional field, only null. */
  asked: z.ZodType;
  /** What is taken, since not every server holds its model to a schema. */
  accepted: z.ZodType<Item>;
}

export interface LanguageModel {
  /** As the setting gives it, such as `openai:gpt-6-luna`. */
  readonly id: string;
  /** What keeps any call from being made, such as a missing key. Asks no server. */
  obstacle(): Promise<CairnError | undefined>;
  /** Whether there seems to be room for the question, and for a reply of so many tokens. Asks no server. */
  fits(question: Question<unknown>, replyTokens: number): Promise<boolean>;
  /** Tells `spent` of every reply, even one that cannot be read. Throws `CairnError`, which may be `TooLong`. */
  ask<Item>(question: Question<Item>, spent: Spent, signal?: AbortSignal, reserve?: Reserve): Promise<Item[]>;
}

/**
 * A process's part in running local models once for the machine.
 * - `host` runs them for the others, unless an older host does.
 * - `borrower` uses a host's, and loads its own if there is none.
 * - `guest` uses a host's embedder, briefly and for queries only. It never loads a model, or calls a provider.
 * - `alone` has its own.
 */
export type Sharing = "host" | "borrower" | "guest" | "alone";

export type Errand = (input: unknown, signal: AbortSignal) => Promise<unknown>;

/** Nothing is loaded until the first call. An aborted call returns at once, while a download or load carries on. */
export interface Models {
  embedder?: Embedder;
  /** For projects that are not in English. Absent if the setting names a model, or if it is absent and may not be fetched. */
  multilingual?: Embedder;
  reranker?: Reranker;
  language?: LanguageModel;
  /** Set it to have a host do other work that comes over its socket. */
  errand?: Errand;
  close(): Promise<void>;
}
