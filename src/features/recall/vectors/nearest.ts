import type { View } from "../../../graph/view.ts";
import type { WordSigns } from "../../../models/models.ts";
import { loadDocuments } from "../indexes/documents.ts";
import { KINDS, type Kind } from "../indexes/tables.ts";
import type { DocumentScope } from "../ranking/bm25.ts";
import type { Filter } from "../ranking/filter.ts";
import { type BlockCache, blocksSince } from "./blocks.ts";
import { closestWords, signsOfWords } from "./by-word.ts";
import { cosine } from "./quantize.ts";
import { withKind } from "./queue.ts";
import { scanSigns } from "./scan.ts";
import { centring } from "./signs.ts";
import { findSet, readVectors, SMALL_SET, type StoredVector } from "./store.ts";
import type { VectorSet } from "./tables.ts";

/** Signs only point the way, so this many more than are wanted get their cosine taken. */
const SPARE = 200;
/** A graph that lacks more blocks than this is still being built. */
const LONGEST_TAIL = 16;
/** Beyond this many, a search widens only while it still finds documents that are related to the query. */
const WIDE = 2000;

export interface QueryVector {
  model: string;
  vector: Float32Array;
  byWord?: WordSigns;
  /** The cosines that this model gives to unrelated texts and to paraphrases. */
  scale: { unrelated: number; paraphrase: number };
  cache: BlockCache;
}

interface Neighbour {
  id: number;
  kind: Kind;
  similarity: number;
}

/** How rows are read, for a caller that keeps some. */
export interface Reader {
  documents: typeof loadDocuments;
  vectors: typeof readVectors;
}
const FROM_STORE: Reader = { documents: loadDocuments, vectors: readVectors };

/** The `most` documents closest to the query that pass the filter, best first. Call it in a read. */
export async function nearest(
  view: View,
  query: QueryVector,
  filter: Filter,
  most: number,
  reader = FROM_STORE,
): Promise<Neighbour[]> {
  const set = await comparableSet(view, query);
  if (!set || most < 1) return [];
  const passed: Neighbour[] = [];
  const scored = new Set<number>();
  for (let wanted = most; ; wanted *= 4) {
    const { ids, complete } = await candidates(view, set, query, filter, wanted);
    const unscored = ids?.filter((id) => !scored.has(id));
    const ranked = score(query, await reader.vectors(view, set, unscored)).filter(({ kind }) =>
      filter.kinds.includes(kind),
    );
    // The far end of a list of candidates is not reliably the next best, so it waits for a wider search.
    const trusted = complete ? ranked : ranked.slice(0, wanted + SPARE / 4);
    let found = 0;
    for (let start = 0, size = most; start < trusted.length && found < most; start += size, size *= 2) {
      const some = trusted.slice(start, start + size);
      const documents = await reader.documents(view, some);
      for (const neighbour of some) {
        scored.add(neighbour.id);
        const document = documents.get(neighbour.id);
        if (document && filter.passes(document) && passed.push(neighbour)) found++;
      }
    }
    const hopeless = wanted > WIDE && (trusted.at(-1)?.similarity ?? 0) < query.scale.unrelated;
    if (complete || hopeless || passed.length >= most) return passed.sort(bestFirst).slice(0, most);
  }
}

export interface Closeness {
  /** The cosine of the whole texts. */
  whole: number;
  /** For each word of the query, that of the document's closest. */
  byWord?: number[];
}

/** How close each of these documents that has a vector is to the query, whose words are given. */
export async function closenessOf(
  view: View,
  query: QueryVector,
  words: readonly string[],
  ids: readonly number[],
  reader = FROM_STORE,
): Promise<Map<number, Closeness>> {
  const set = await comparableSet(view, query);
  if (!set) return new Map();
  const asked = query.byWord && signsOfWords(query.byWord, words);
  const rows = await reader.vectors(view, set, ids, { words: Boolean(asked) });
  return new Map(
    rows.map(({ id, bytes, words }) => [
      id,
      {
        whole: cosine(query.vector, bytes),
        byWord: asked && words ? closestWords(asked, words, set.dimensions) : undefined,
      },
    ]),
  );
}

async function comparableSet(view: View, { model, vector }: QueryVector): Promise<VectorSet | undefined> {
  const set = await findSet(view, model);
  return set?.dimensions === vector.length ? set : undefined;
}

const bestFirst = (a: Neighbour, b: Neighbour): number => b.similarity - a.similarity || b.id - a.id;

function score(query: QueryVector, rows: readonly StoredVector[]): Neighbour[] {
  return rows
    .map((row) => ({ id: row.id, kind: withKind(row).kind, similarity: cosine(query.vector, row.bytes) }))
    .sort(bestFirst);
}

/** Ids that should include the `wanted` closest; none means every id. `complete` if a wider search would add nothing. */
async function candidates(
  view: View,
  set: VectorSet,
  query: QueryVector,
  admission: DocumentScope,
  wanted: number,
): Promise<{ ids?: number[]; complete: boolean }> {
  if (admission.ids && admission.ids.size <= SMALL_SET) return { ids: [...admission.ids], complete: true };
  if (!admission.ids && set.vectors <= SMALL_SET) return { complete: true };
  const centred = centring(set)(query.vector);
  const most = wanted * 2 + SPARE;

  const { neighbours } = view.session;
  const sequence = admission.ids ? undefined : await neighbours?.sequence(set.id);
  if (neighbours && sequence !== undefined) {
    const tail = await blocksSince(view, set, sequence, LONGEST_TAIL + 1);
    const kinds = admission.kinds.map((kind) => KINDS.indexOf(kind));
    const asked = wanted + SPARE / 4;
    const ids = tail.length > LONGEST_TAIL ? [] : await neighbours.search(set.id, query.vector, kinds, asked);
    // A graph that gives too few has given up, or has no more. Only the scan can tell which.
    if (ids.length === asked) return { ids: [...ids, ...scanSigns(tail, centred, admission, most)], complete: false };
  }
  const ids = (await query.cache.hold(view, set)).search(centred, admission, most);
  return { ids, complete: ids.length < most };
}
