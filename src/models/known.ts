import type { Purpose, Scale } from "./models.ts";

export const DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2";
export const MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
export const DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2";

/** Every installation gets the same defaults, whatever their publishers upload later. */
export const REVISIONS: Record<string, string> = {
  [DEFAULT_EMBEDDER]: "751bff37182d3f1213fa05d7196b954e230abad9",
  [MULTILINGUAL_EMBEDDER]: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
  [DEFAULT_RERANKER]: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
};

/** What users are told of a large download that they did not ask for. */
export const DOWNLOADS: Record<string, string> = {
  [MULTILINGUAL_EMBEDDER]: "it reads languages other than English, and is a 480 MB download kept as 128 MB",
};

/** What a model's files may not say about it. */
export interface Traits {
  scale: Scale;
  pooling?: "mean" | "cls";
  prefixes?: Partial<Record<Purpose, string>>;
  maxTokens?: number;
}

const USUAL: Scale = { unrelated: 0.3, paraphrase: 0.8 };
/** Models trained at a low temperature put all texts close together. */
const NARROW: Scale = { unrelated: 0.55, paraphrase: 0.9 };
const INSTRUCTION = { query: "Represent this sentence for searching relevant passages: " };

/**
 * Only the scales of the models in docs/models.md were measured. The others are estimates. `unrelated` lies between the
 * 99th and 99.9th percentile of similarity between 40 MuSiQue questions and LoCoMo's turns, and `paraphrase` near the
 * lower quartile of 12 model-written pairs.
 */
const FAMILIES: [RegExp, Partial<Traits>][] = [
  [/all-minilm/i, { maxTokens: 256, scale: { unrelated: 0.25, paraphrase: 0.8 } }],
  [/multi-qa-minilm/i, { scale: { unrelated: 0.32, paraphrase: 0.83 } }],
  [/paraphrase-multilingual/i, { scale: { unrelated: 0.37, paraphrase: 0.82 } }],
  [
    /\be5-(small|base|large)/i,
    { scale: { unrelated: 0.76, paraphrase: 0.94 }, prefixes: { query: "query: ", document: "passage: " } },
  ],
  [/bge-\w+-en|mxbai-embed-large|arctic-embed(?!.*2)/i, { scale: NARROW, pooling: "cls", prefixes: INSTRUCTION }],
  [/bge-/i, { scale: NARROW, pooling: "cls" }],
  [/nomic-embed-text/i, { scale: NARROW, prefixes: { query: "search_query: ", document: "search_document: " } }],
  [/text-embedding-ada/i, { scale: { unrelated: 0.78, paraphrase: 0.93 } }],
];

export function traitsOf(name: string): Traits {
  return { scale: USUAL, ...FAMILIES.find(([pattern]) => pattern.test(name))?.[1] };
}
