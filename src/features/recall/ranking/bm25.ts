import type { View } from "../../../graph/view.ts";
import {
  BLOCK,
  decodeLength,
  kindOf,
  MOST_TIMES,
  offsetOf,
  type PostingBlock,
  SHAPES,
  shape,
  shapeOf,
  standingOf,
} from "../indexes/postings.ts";
import { KINDS, type Kind } from "../indexes/tables.ts";

const K1 = 1.2;
const B = 0.6;

export interface Scored {
  id: number;
  kind: Kind;
  score: number;
}

/** A term's documents, and what having it is worth. */
export interface WeighedTerm {
  blocks: readonly PostingBlock[];
  weight: number;
}

export interface DocumentScope {
  kinds: readonly Kind[];
  /** If present, only these documents. */
  ids?: ReadonlySet<number>;
}

export function sizeOf(blocks: readonly PostingBlock[] = []): number {
  return blocks.reduce((sum, { entries }) => sum + entries.length, 0);
}

/** Indexed by id, and reused: `best` never yields while it holds anything. */
let scores = new Float32Array(0);

/** Likewise for `scoresOf`: the places in a block of the documents that are asked about. */
const offsets = new Uint8Array(BLOCK);

function accumulate({ base, entries }: PostingBlock, strengths: Float32Array, weight: number, lift: number): void {
  const sums = scores;
  for (let at = 0; at < entries.length; at++) {
    const entry = entries[at] as number;
    const id = base + offsetOf(entry);
    sums[id] = (sums[id] as number) + weight * (strengths[shapeOf(entry)] as number) * (1 + lift * standingOf(entry));
  }
}

/** Offers each document of the block that has not been offered yet, and leaves its score at zero for the next search. */
function harvest({ base, entries }: PostingBlock, leaders: TopDocuments): void {
  const sums = scores;
  for (let at = entries.length - 1; at >= 0; at--) {
    const entry = entries[at] as number;
    const id = base + offsetOf(entry);
    const score = sums[id] as number;
    sums[id] = 0;
    if (score >= leaders.floor) leaders.offer(id, KINDS[kindOf(entry)] as Kind, score);
  }
}

/** The best documents so far. */
class TopDocuments {
  /** The least score that may still get in. */
  floor = Number.MIN_VALUE;
  #last: Scored | undefined;
  readonly #best: Scored[] = [];
  readonly #most: number;
  readonly #admission: DocumentScope;

  constructor(most: number, admission: DocumentScope) {
    this.#most = most;
    this.#admission = admission;
  }

  offer(id: number, kind: Kind, score: number): void {
    if (score === this.floor && id < (this.#last?.id ?? 0)) return;
    if (!this.#admission.kinds.includes(kind) || this.#admission.ids?.has(id) === false) return;
    if (this.#best.push({ id, kind, score }) < this.#most * 2) return;
    this.#last = this.trimmed().at(-1);
    this.floor = this.#last?.score ?? this.floor;
  }

  trimmed(): Scored[] {
    this.#best.sort((a, b) => b.score - a.score || b.id - a.id).splice(this.#most);
    return this.#best;
  }
}

/** BM25 over one project's documents. */
export class Bm25 {
  readonly documents: number;
  readonly hasPassages: boolean;
  readonly #mixed: boolean;
  /** By kind: its amount of text, beside that of the kind with the most. */
  readonly #shares = KINDS.map(() => 0);
  readonly #lastId: number;
  /** By `shapeOf` an entry: 1 for one occurrence in a document of average length. A fact is measured against facts. */
  readonly #strengths = new Float32Array(SHAPES);

  private constructor(totals: { kind: number; documents: number; length: number }[], lastId: number) {
    this.hasPassages = totals.some(({ kind, documents }) => KINDS[kind] === "passage" && documents > 0);
    this.#mixed = this.hasPassages && totals.filter(({ documents }) => documents > 0).length > 1;
    const longest = Math.max(1, ...totals.map(({ length }) => length));
    for (const { kind, length } of totals) this.#shares[kind] = length / longest;
    this.documents = this.#mixed
      ? Math.max(1, ...totals.map(({ kind, documents }) => documents * (this.#shares[kind] ?? 0)))
      : totals.reduce((sum, { documents }) => sum + documents, 0);
    this.#lastId = lastId;
    for (const { kind, documents, length } of totals) {
      const average = Math.max(1, length / Math.max(1, documents));
      for (let code = 0; code < 256; code++) {
        const norm = K1 * (1 - B + (B * decodeLength(code)) / average);
        for (let times = 1; times <= MOST_TIMES; times++)
          this.#strengths[shape(kind, times, code)] = (times * (K1 + 1)) / (times + norm);
      }
    }
  }

  static async of({ session, project }: View): Promise<Bm25> {
    return new Bm25(
      await session.sql.selectFrom("document_totals").selectAll().where("project_id", "=", project.id).execute(),
      project.counter,
    );
  }

  /**
   * How many documents have a term. Facts and entities that were drawn from passages say their names again, which makes
   * those no commoner. So beside passages one kind counts alone, and each is discounted by how little of the text it holds.
   */
  having(blocks: readonly PostingBlock[] = []): number {
    if (!this.#mixed) return sizeOf(blocks);
    const counts = KINDS.map(() => 0);
    for (const { entries } of blocks) for (const entry of entries) (counts[kindOf(entry)] as number)++;
    return Math.max(...counts.map((count, kind) => Math.max(Math.min(count, 1), count * (this.#shares[kind] ?? 0))));
  }

  rarity(having: number): number {
    return Math.log(1 + (this.documents - having + 0.5) / (having + 0.5));
  }

  /** The `most` best documents, best first, newer first among equals. Each step of standing adds `lift` of the score. */
  best(terms: readonly WeighedTerm[], admission: DocumentScope, most: number, lift: number): Scored[] {
    if (scores.length <= this.#lastId) scores = new Float32Array(Math.ceil(this.#lastId * 1.2) + 1);
    for (const { blocks, weight } of terms)
      for (const block of blocks) accumulate(block, this.#strengths, weight, lift);
    const leaders = new TopDocuments(most, admission);
    for (const { blocks } of terms) for (const block of blocks.toReversed()) harvest(block, leaders);
    return leaders.trimmed();
  }

  /** For each of the documents, its score under each group of terms. */
  scoresOf(ids: readonly number[], groups: readonly (readonly WeighedTerm[])[]): Map<number, number[]> {
    // Once it has held a fraction, V8 stores a list as doubles. Lists of one form keep the ranking's loops compiled.
    const zeros = Array.from(groups, () => 0.5).fill(0);
    const found = new Map<number, number[]>();
    for (const id of ids) found.set(id, zeros.slice());
    const bases = new Set<number>();
    offsets.fill(0);
    for (const id of ids) {
      bases.add(id - (id % BLOCK));
      offsets[id % BLOCK] = 1;
    }
    for (const [index, terms] of groups.entries()) {
      for (const { blocks, weight } of terms) {
        for (const { base, entries } of blocks.filter((block) => bases.has(block.base))) {
          for (let at = 0; at < entries.length; at++) {
            const entry = entries[at] as number;
            const own = offsets[offsetOf(entry)] ? found.get(base + offsetOf(entry)) : undefined;
            if (own) own[index] = (own[index] as number) + weight * (this.#strengths[shapeOf(entry)] as number);
          }
        }
      }
    }
    return found;
  }
}
