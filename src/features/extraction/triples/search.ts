import { idsOf } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import type { OpContext } from "../../../ops/define.ts";
import { CONCEPT_TYPE, factsUnderConcepts } from "../../concepts/index.ts";
import { embedQuery, type Filter, makeFilter, nearest, type QueryVector } from "../../recall/index.ts";
import { findConceptEntities } from "../concepts/find.ts";
import { type ByType, type Fused, fuse, SEARCH_TYPES, type SearchType } from "./fusion.ts";
import { isTriple, loadTriples, type StoredTriple } from "./triple.ts";
import { byEntity, byPredicate, QueryWords } from "./word-lists.ts";

interface TripleSearch {
  query: string;
  limit: number;
  /** The least cosine that counts as near. */
  threshold: number;
  searchTypes?: readonly SearchType[];
  weights?: ByType<number>;
}

type FoundTriple = Omit<Fused, "id"> & { triple: StoredTriple };

async function near(view: View, vector: QueryVector, filter: Filter, search: TripleSearch): Promise<number[]> {
  const found = await nearest(view, vector, filter, search.limit);
  return idsOf(found.filter(({ similarity }) => similarity >= search.threshold));
}

function byMeaning(view: View, vector: QueryVector, search: TripleSearch): Promise<number[]> {
  const passes: Filter["passes"] = (document) => document.kind === "fact" && isTriple(document.fact, view.now);
  return near(view, vector, { kinds: ["fact"], passes }, search);
}

async function byConcept(view: View, vector: QueryVector | undefined, search: TripleSearch): Promise<number[]> {
  const { query, limit } = search;
  const concepts = vector
    ? await near(view, vector, await makeFilter(view, { kinds: ["entity"], types: [CONCEPT_TYPE] }), search)
    : await findConceptEntities(view, { containing: query.trim(), limit });
  // Observations and ended facts lie under concepts too.
  for (let most = limit; ; most *= 4) {
    const facts = await factsUnderConcepts(view, concepts, most);
    const triples = facts.filter((fact) => isTriple(fact, view.now));
    if (triples.length >= limit || facts.length < most) return idsOf(triples).slice(0, limit);
  }
}

/** Makes a list for each kind of search, and fuses them. */
export async function searchTriples(context: OpContext, search: TripleSearch): Promise<FoundTriple[]> {
  const { query, limit, searchTypes = SEARCH_TYPES, weights } = search;
  const words = new QueryWords(query);
  const needsVector = searchTypes.includes("semantic") || searchTypes.includes("concept");
  const vector = needsVector ? (await embedQuery(context, query)).get(context.graph.scope.project) : undefined;
  return context.graph.read(async (view) => {
    const listers: Record<SearchType, () => Promise<number[]>> = {
      entity: () => byEntity(view, words, limit),
      relationship: () => byPredicate(view, words, limit),
      semantic: async () => (vector ? byMeaning(view, vector, search) : []),
      concept: () => byConcept(view, vector, search),
    };
    const lists: ByType<number[]> = {};
    for (const type of searchTypes) lists[type] ??= await listers[type]();
    const fused = fuse(lists, weights).slice(0, limit);
    const triples = await loadTriples(view, idsOf(fused));
    return fused.flatMap(({ id, ...scores }) => {
      const triple = triples.get(id);
      return triple ? { triple, ...scores } : [];
    });
  });
}
