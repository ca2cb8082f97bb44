import type { Search } from "../../knowledge/search.ts";
import type { Feature } from "../../ops/feature.ts";
import { textIndexes } from "./indexes/audit.ts";
import { followSubstrings, rebuildSubstrings } from "./indexes/substrings.ts";
import { followTags } from "./indexes/tags.ts";
import { followWords } from "./indexes/word-index.ts";
import { recall as recallOp } from "./recall.ts";
import { recallSchema, tagsSchema } from "./schema.ts";
import { similarFacts } from "./similar.ts";
import { Indexer, index, paraphrases, vectorIndex, vectorsSchema } from "./vectors/index.ts";
import { termsOf } from "./words/terms.ts";

export { briefingFacts, factsBearingOn, subjectWords } from "./for-hooks.ts";
export { findEntities } from "./indexes/find.ts";
export { entitiesContaining, namesContaining } from "./indexes/substrings.ts";
export { nextTagged } from "./indexes/tags.ts";
export { type Filter, makeFilter } from "./ranking/filter.ts";
export { embedQuery, nearest, type QueryVector } from "./vectors/index.ts";
export { Indexer };

export function searchWith(indexer: Indexer | undefined): Search {
  return {
    similar: similarFacts,
    termsOf,
    paraphrases: indexer && ((asked) => paraphrases(indexer, asked)),
    progress: async (view) => indexer?.progress(view),
  };
}

export const recall: Feature = {
  tools: [recallOp],
  commands: [index],
  schema: [recallSchema, vectorsSchema, tagsSchema],
  followers: [followWords, followSubstrings, followTags],
  derived: [...textIndexes, vectorIndex],
  rebuilders: [rebuildSubstrings],
};
