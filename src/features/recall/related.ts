import { distinct, idsOf } from "../../base/lists.ts";
import { holdingAt } from "../../graph/facts.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { type Document, loadDocuments, toDocuments } from "./indexes/documents.ts";
import { readPostings } from "./indexes/postings.ts";
import { Bm25 } from "./ranking/bm25.ts";
import { makeFilter } from "./ranking/filter.ts";
import { type Indexer, nearest } from "./vectors/index.ts";
import { cosine, toUnit } from "./vectors/quantize.ts";
import { findSet, readVectors } from "./vectors/store.ts";
import { termsOf } from "./words/terms.ts";

/** How many are taken by meaning, by words, and from the newest about the same entity. */
const MOST = { meaning: 16, words: 12, entity: 12 };
const MOST_TERMS = 60;
/** In a store with fewer documents than this, a word that two have is still a rare one. */
const FEW = 40;

export type FactDocument = Extract<Document, { kind: "fact" }>;

export interface RelatedFact {
  document: FactDocument;
  /** From stored vectors: 0 is what the model gives to unrelated texts, and 1 to paraphrases. */
  meaning?: number;
}

export interface Related {
  document: FactDocument;
  /** Whether the fact has a vector. */
  byMeaning: boolean;
  /** For each term of its text and names: 1 if no other document has it, and near 0 if all do. */
  rarity: Map<string, number>;
  others: RelatedFact[];
}

/** The current facts that may be about the same matter as this one. It asks no model, and with no indexer goes by words. */
export async function relatedTo(view: View, fact: Fact, indexer?: Indexer): Promise<Related | undefined> {
  const [document] = await toDocuments(view, { entities: [], facts: [fact], passages: [] });
  if (document?.kind !== "fact") return undefined;
  const filter = await makeFilter(view, { kinds: ["fact"] });
  const bm25 = await Bm25.of(view);
  const terms = distinct(termsOf(`${document.names}\n${document.text}`)).slice(0, MOST_TERMS);
  const postings = await readPostings(view, terms);
  const weighed = terms.map((term) => {
    const blocks = postings.get(term) ?? [];
    return {
      term,
      blocks,
      weight: Math.max(0, 1 - Math.log(Math.max(1, bm25.having(blocks))) / Math.log(Math.max(FEW, bm25.documents))),
    };
  });
  const siblings = view.open("facts").clearSelect().select("id").where("subject_id", "=", fact.subject_id);
  const before = siblings.where("position", "<", fact.position).where(holdingAt(view.now)).orderBy("position", "desc");
  const found = [...bm25.best(weighed, filter, MOST.words, 0), ...(await before.limit(MOST.entity).execute())];

  const set = indexer && (await findSet(view, indexer.embedder.id));
  const [own] = set ? await readVectors(view, set, [fact.id]) : [];
  const meanings = new Map<number, number>();
  if (indexer && set && own) {
    const { id: model, scale } = indexer.embedder;
    const vector = toUnit(own.bytes);
    found.push(...(await nearest(view, { model, vector, scale, cache: indexer.cache }, filter, MOST.meaning)));
    for (const { id, bytes } of await readVectors(view, set, distinct(idsOf(found))))
      meanings.set(id, (cosine(vector, bytes) - scale.unrelated) / (scale.paraphrase - scale.unrelated));
  }
  const wanted = distinct(idsOf(found)).flatMap((id) => (id === fact.id ? [] : { id, kind: "fact" as const }));
  const others = [...(await loadDocuments(view, wanted)).values()].flatMap((other) =>
    other.kind === "fact" && filter.passes(other) ? { document: other, meaning: meanings.get(other.id) } : [],
  );
  const rarity = new Map(weighed.map(({ term, weight }) => [term, weight]));
  return { document, byMeaning: own !== undefined, rarity, others };
}
