import { searchService } from "../../knowledge/search.ts";
import type { BackgroundWork } from "../../ops/background.ts";
import type { Feature } from "../../ops/feature.ts";
import { offer } from "../../ops/services.ts";
import { textIndexes } from "./indexes/audit.ts";
import { followSubstrings, namesContaining, rebuildSubstrings } from "./indexes/substrings.ts";
import { indexTables } from "./indexes/tables.ts";
import { followTags } from "./indexes/tags.ts";
import { followWords, passagesWith } from "./indexes/word-index.ts";
import { followShelves } from "./ranking/shelf.ts";
import { recall as recallOp } from "./recall.ts";
import { similarFacts } from "./similar.ts";
import { Indexer, Indexers, index, indexerService, paraphrases, vectorIndex, vectorTables } from "./vectors/index.ts";
import { termsOf } from "./words/terms.ts";

export { briefing } from "./briefing/briefing.ts";
export { ownWords } from "./briefing/own-words.ts";
export { type Briefed, linesOf } from "./briefing/sections.ts";
export { findEntities } from "./indexes/find.ts";
export { entitiesContaining, namesContaining } from "./indexes/substrings.ts";
export { nextTagged } from "./indexes/tags.ts";
export { bearingOnPrompt, type ScoredLine, subjectWords } from "./prompt.ts";
export { type Filter, makeFilter } from "./ranking/filter.ts";
export { recalledFor } from "./recalled.ts";
export { type FactDocument, type Related, relatedTo } from "./related.ts";
export { scorerFor } from "./scores.ts";
export { factsTouching, type Piece, piecesOf } from "./touching.ts";
export { embedPrompt, embedQuery, nearest, type QueryVector } from "./vectors/index.ts";
export { holding, reading } from "./vectors/projects.ts";
export { embedBriefly } from "./vectors/query.ts";
export { type Indexer, indexerService, termsOf };

const indexer = offer(
  indexerService,
  ({ db, models: { embedder, multilingual }, settings }) =>
    embedder &&
    new Indexers(db, new Indexer(db, embedder, settings.spendingCap), multilingual && new Indexer(db, multilingual)),
  (started) => started?.close(),
);

const search = offer(searchService, ({ use }) => {
  const indexers = use(indexerService);
  return {
    similar: similarFacts,
    namesContaining,
    passagesWith,
    termsOf,
    paraphrases:
      indexers && (async (project, asked, signal) => paraphrases(await indexers.named(project), asked, signal)),
    progress: async (view) => (await indexers?.of(view))?.progress(view),
  };
});

/** A profile that never recalls loads no model unless one was chosen. */
const embedding: BackgroundWork = {
  name: "Embedding",
  start: ({ use, recalls, settings }) =>
    recalls || settings.chosen.includes("embeddings") ? use(indexerService)?.inBackground() : undefined,
};

export const recall: Feature = {
  tools: [recallOp],
  commands: [index],
  tables: [...indexTables, ...vectorTables],
  migrations: [{ version: 2, ddl: "ALTER TABLE vectors ADD COLUMN words BLOB;" }],
  followers: [followWords, followSubstrings, followTags, followShelves],
  derived: [...textIndexes, vectorIndex],
  offers: [indexer, search],
  background: [embedding],
  rebuilders: [rebuildSubstrings],
};
export { isByModel } from "./indexes/documents.ts";
