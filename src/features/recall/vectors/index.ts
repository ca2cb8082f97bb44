export { vectorIndex } from "./audit.ts";
export { index } from "./index-op.ts";
export { Indexer } from "./indexer.ts";
export { Indexers, indexerService } from "./indexers.ts";
export { type Closeness, closenessOf, nearest, type QueryVector } from "./nearest.ts";
export { paraphrases } from "./paraphrases.ts";
export { embedPrompt, embedQuery } from "./query.ts";
export { followVectors } from "./queue.ts";
export { vectorTables } from "./tables.ts";
