// The current facts that a new text may be about, for whoever is to judge what it changes.

import { chunks, distinct, idsOf } from "../../base/lists.ts";
import { SENTENCE_END } from "../../base/text.ts";
import type { Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { loadDocuments } from "./indexes/documents.ts";
import { readPostings } from "./indexes/postings.ts";
import { ownFacts } from "./ranking/asker.ts";
import { Bm25 } from "./ranking/bm25.ts";
import { makeFilter } from "./ranking/filter.ts";
import type { FactDocument } from "./related.ts";
import { type Indexer, nearest, type QueryVector } from "./vectors/index.ts";
import { askModel } from "./vectors/query.ts";
import { termsOf } from "./words/terms.ts";

/** A text is searched for in at most this many pieces, since one vector of it all would blur its subjects. */
const MOST_PIECES = 24;
const MOST_TERMS = 60;
const EACH_PIECE = 4;
/** A fact of nobody in view must have this many of a piece's terms, or be this far from unrelated to a paraphrase. */
const LEAST = { terms: 2, meaning: 0.4 };

export interface Piece {
  text: string;
  vector?: QueryVector;
}

/** Without an indexer, or if its model cannot answer soon, the pieces have no vectors. Call it outside any transaction. */
export async function piecesOf(text: string, indexer: Indexer | undefined, signal: AbortSignal): Promise<Piece[]> {
  const sentences = text.split(SENTENCE_END).filter((sentence) => sentence.trim());
  const size = Math.max(1, Math.ceil(sentences.length / MOST_PIECES));
  const texts = [...chunks(sentences, size)].map((some) => some.join("").trim());
  if (!indexer || indexer.embedder.whereabouts() === "hub") return texts.map((text) => ({ text }));
  const { id: model, scale } = indexer.embedder;
  const vectors = await askModel(indexer, texts, signal);
  return texts.map((text, at) => {
    const vector = typeof vectors === "string" ? undefined : vectors[at];
    return { text, vector: vector && { model, vector, scale, cache: indexer.cache } };
  });
}

/** The best for every piece come before the second best for any. With `own`, only that entity's facts, however loosely. */
export async function factsTouching(view: View, pieces: readonly Piece[], own?: Entity): Promise<FactDocument[]> {
  const all = await makeFilter(view, { kinds: ["fact"] });
  const filter = own ? await ownFacts(view, own, all) : all;
  const bm25 = await Bm25.of(view);
  const lists: FactDocument[][] = [];
  const load = async (found: readonly { id: number }[]): Promise<FactDocument[]> => {
    const wanted = idsOf(found).map((id) => ({ id, kind: "fact" as const }));
    const documents = await loadDocuments(view, wanted);
    return wanted.flatMap(({ id }) => {
      const document = documents.get(id);
      return document?.kind === "fact" && filter.passes(document) ? document : [];
    });
  };
  for (const { text, vector } of pieces) {
    const terms = distinct(termsOf(text)).slice(0, MOST_TERMS);
    const postings = await readPostings(view, terms);
    const weighed = [...postings].map(([term, blocks]) => {
      return { term, blocks, weight: Math.log(1 + bm25.documents / Math.max(1, bm25.having(blocks))) };
    });
    const shared = ({ names, text }: FactDocument): number =>
      distinct(termsOf(`${names}\n${text}`)).filter((term) => terms.includes(term)).length;
    const byWords = await load(bm25.best(weighed, filter, EACH_PIECE, 0));
    lists.push(byWords.filter((document) => own || shared(document) >= LEAST.terms));
    if (!vector) continue;
    const { unrelated, paraphrase } = vector.scale;
    const least = unrelated + (own ? 0 : LEAST.meaning * (paraphrase - unrelated));
    const near = await nearest(view, vector, filter, EACH_PIECE);
    lists.push(await load(near.filter(({ similarity }) => similarity >= least)));
  }
  return Array.from({ length: EACH_PIECE }, (_, rank) => lists.flatMap((list) => list[rank] ?? [])).flat();
}
