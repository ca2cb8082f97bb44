// Searches in a row weigh many of the same passages, so what was read is kept for as long as the project stays as it is.
import { LRUCache } from "lru-cache";
import { distinct, groupBy, idsOf } from "../../../base/lists.ts";
import type { Database } from "../../../db/database.ts";
import { cacheKeyOf } from "../../../graph/rebuild.ts";
import type { Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { type Follower, Writer } from "../../../graph/writer.ts";
import { inOrder } from "../../../knowledge/sources/quotes.ts";
import { type Document, loadDocuments, toDocuments } from "../indexes/documents.ts";
import type { Kind } from "../indexes/tables.ts";
import type { Reader } from "../vectors/nearest.ts";
import { readVectors, type StoredVector } from "../vectors/store.ts";
import type { VectorSet } from "../vectors/tables.ts";

/** A project and its fallback. */
const MOST_SHELVES = 2;
/** For a shelf's passages, and again for its vectors. */
const MOST_BYTES = 2 * 2 ** 20;
const BYTES_A_ROW = 500;
const MOST_THREADS = 500;
/** Only a search shows that another process has erased something, so a shelf that none uses is soon dropped. */
const IDLE_MS = 60_000;

const shelves = new LRUCache<number, Shelf>({
  max: MOST_SHELVES,
  ttl: IDLE_MS,
  ttlAutopurge: true,
});

/** Whatever this process changes or erases leaves its memory at once. */
export const followShelves: Follower = async ({ project }) => void shelves.delete(project.id);

/** Every change moves the counter, whichever process makes it, and so does an erasure. */
const stateOf = ({ project }: View): string => `${cacheKeyOf(project)} ${project.counter}`;

/** Reads documents and vectors for searches of one project, in one state. Its documents are shared: alter none. */
export class Shelf implements Reader {
  readonly #db: WeakRef<Database> | undefined;
  readonly #state: string;
  readonly #passages = new LRUCache<number, Document>({
    maxSize: MOST_BYTES,
    // With what `traits.ts` and `repeats.ts` keep of it.
    sizeCalculation: ({ text }) => 2 * BYTES_A_ROW + 4 * text.length,
  });
  /** The ids of each, in order. */
  readonly #threads = new LRUCache<number, number[]>({ max: MOST_THREADS });
  readonly #vectors = new LRUCache<number, StoredVector>({
    maxSize: MOST_BYTES,
    sizeCalculation: ({ bytes, words }) => BYTES_A_ROW + bytes.length + (words?.length ?? 0),
  });
  /** Embedding moves no counter, so vectors have a state of their own. */
  #vectorState = "";

  private constructor(db: Database | undefined, view: View) {
    this.#db = db && new WeakRef(db);
    this.#state = stateOf(view);
  }

  static of(db: Database | undefined, view: View): Shelf {
    // A write may yet be rolled back.
    if (!db || view instanceof Writer) return new Shelf(db, view);
    const known = shelves.get(view.project.id);
    const shelf = known && known.#db?.deref() === db && known.#state === stateOf(view) ? known : new Shelf(db, view);
    shelves.set(view.project.id, shelf);
    return shelf;
  }

  async documents(view: View, wanted: readonly { id: number; kind: Kind }[]): Promise<Map<number, Document>> {
    const found = new Map<number, Document>();
    const absent = wanted.filter(({ id, kind }) => {
      const kept = kind === "passage" && this.#passages.get(id);
      if (kept) found.set(id, kept);
      return !kept;
    });
    if (absent.length > 0) this.#keep((await loadDocuments(view, absent)).values(), found);
    return found;
  }

  /** The passages of these threads, each thread's in order. */
  async threads(view: View, threads: readonly number[]): Promise<Document[]> {
    const ids = new Map(threads.map((thread) => [thread, this.#threads.get(thread)]));
    const unknown = threads.filter((thread) => !ids.get(thread));
    const passages: Passage[] = (await view.find("passages", "thread", unknown)).sort(inOrder);
    for (const [thread, rows] of groupBy(passages, (row) => row.thread)) {
      ids.set(thread, idsOf(rows));
      this.#threads.set(thread, idsOf(rows));
    }
    const fresh = passages.filter(({ id }) => !this.#passages.has(id));
    const all = ([] as number[]).concat(...distinct(ids.values()));
    const isFresh = new Set(idsOf(fresh));
    const found = await this.documents(
      view,
      all.filter((id) => !isFresh.has(id)).map((id) => ({ id, kind: "passage" })),
    );
    if (fresh.length > 0) this.#keep(await toDocuments(view, { entities: [], facts: [], passages: fresh }), found);
    return all.map((id) => found.get(id)).filter((document) => document !== undefined);
  }

  async vectors(view: View, set: VectorSet, ids?: readonly number[], { words = false } = {}): Promise<StoredVector[]> {
    if (!ids) return readVectors(view, set, ids, { words });
    const state = `${set.id} ${set.sequence}`;
    if (state !== this.#vectorState) this.#vectors.clear();
    this.#vectorState = state;
    const kept: StoredVector[] = [];
    const absent = [...new Set(ids)].filter((id) => {
      const row = this.#vectors.get(id);
      return !(row && (!words || row.words !== undefined) && kept.push(row));
    });
    if (absent.length === 0) return kept;
    const read = await readVectors(view, set, absent, { words });
    // Another search may have seen other vectors meanwhile.
    if (state === this.#vectorState) for (const row of read) this.#vectors.set(row.id, row);
    return kept.concat(read);
  }

  #keep(documents: Iterable<Document>, found: Map<number, Document>): void {
    for (const document of documents) {
      found.set(document.id, document);
      if (document.kind === "passage") this.#passages.set(document.id, document);
    }
  }
}
