import type { Indexer } from "./indexer.ts";

export { vectorIndex } from "./audit.ts";
export { index } from "./index-op.ts";
export { Indexer } from "./indexer.ts";
export { nearest, type QueryVector, similarities } from "./nearest.ts";
export { embedQuery } from "./query.ts";
export { followVectors } from "./queue.ts";
export { vectorsSchema } from "./schema.ts";

declare module "../../../ops/invoke.ts" {
  interface Runtime {
    /** Absent if embeddings are off. */
    indexer?: Indexer;
  }
}

export { paraphrases } from "./paraphrases.ts";
