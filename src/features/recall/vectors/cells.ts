// Vectors that lie near one another share a cell, so that a search of a large set can pass over most of it.
import { closestEntry } from "./scan.ts";
import { BLOCK_IDS, entriesOf, entryFor, headOf, kindIn, offsetIn, type SignBlock, strideOf } from "./signs.ts";

/** An entry goes to the closest region, and there to the closest cell, which takes far fewer comparisons than all cells. */
const REGIONS = 64;
const CELLS_A_REGION = 32;
const SAMPLES_A_CELL = 32;
const ROUNDS = 4;
/** One for each kind that an entry can name. */
const SHELVES_A_CELL = 4;

/** Work that pauses often, so that whoever runs it can let calls through. */
export type Steps<T = void> = Generator<void, T>;

interface Centres {
  /** Each one's mean signs, at length 1. */
  directions: Float32Array[];
  /** The same as a block of entries. */
  words: Int32Array;
}

export class Cells {
  readonly #regions: Centres;
  readonly #cellsByRegion: Centres[];
  readonly #stride: number;
  readonly #followed = new Map<number, SignBlock>();
  readonly #shelves = new Map<number, Shelf>();

  private constructor(regions: Centres, cellsByRegion: Centres[], stride: number) {
    this.#regions = regions;
    this.#cellsByRegion = cellsByRegion;
    this.#stride = stride;
  }

  /** Drawn from evenly spread entries. Nothing is random, so the same blocks give the same cells. */
  static *around(blocks: readonly SignBlock[], dimensions: number): Steps<Cells> {
    const stride = strideOf(dimensions);
    const samples = spread(blocks, stride, REGIONS * CELLS_A_REGION * SAMPLES_A_CELL);
    const regions = yield* kMeans(samples, REGIONS, dimensions);
    const cellsByRegion: Centres[] = [];
    for (const group of yield* groupAround(regions, samples))
      cellsByRegion.push(yield* kMeans(group, CELLS_A_REGION, dimensions));
    return new Cells(regions, cellsByRegion, stride);
  }

  /** Takes in a new or rewritten block. Only the entries that differ from before are moved. */
  follow(block: SignBlock): void {
    const before = this.#followed.get(block.base);
    if (before === block) return;
    const gone = entriesOf(before, this.#stride);
    const added = [...entriesOf(block, this.#stride)].filter(
      ([offset, entry]) => !(gone.get(offset)?.every((word, at) => word === entry[at]) && gone.delete(offset)),
    );
    for (const [offset, entry] of gone) this.#shelfOf(entry).remove(block.base + offset);
    for (const [offset, entry] of added) this.#shelfOf(entry).add(block.base + offset, entry);
    this.#followed.set(block.base, block);
  }

  /** The entries of these kinds in the cells closest to a centred query: at least `size`, or else all. */
  closest(query: Float32Array, kinds: readonly number[], size: number): SignBlock[] {
    const fits = this.#cellsByRegion.flatMap(({ directions }, region) =>
      directions.map((direction, at) => ({ cell: region * CELLS_A_REGION + at, fit: dot(direction, query) })),
    );
    const blocks: SignBlock[] = [];
    let words = 0;
    for (const { cell } of fits.sort((a, b) => b.fit - a.fit)) {
      if (words >= size * this.#stride) break;
      for (const block of kinds.flatMap((kind) => this.#shelves.get(cell * SHELVES_A_CELL + kind)?.blocks() ?? [])) {
        blocks.push(block);
        words += block.words.length;
      }
    }
    return blocks;
  }

  #shelfOf(entry: Int32Array): Shelf {
    const region = closestEntry(this.#regions.words, entry);
    const cell = region * CELLS_A_REGION + closestEntry((this.#cellsByRegion[region] as Centres).words, entry);
    const key = cell * SHELVES_A_CELL + kindIn(entry[0] as number);
    const shelf = this.#shelves.get(key) ?? new Shelf(this.#stride);
    this.#shelves.set(key, shelf);
    return shelf;
  }
}

/** Copies of entries, side by side, since gathering them from their blocks takes as long as scanning every block. */
class Shelf {
  readonly #stride: number;
  #words = new Int32Array();
  #used = 0;

  constructor(stride: number) {
    this.#stride = stride;
  }

  /** Its offsets are whole ids. */
  blocks(): SignBlock[] {
    const size = BLOCK_IDS * this.#stride;
    return Array.from({ length: Math.ceil(this.#used / size) }, (_, index) => ({
      base: 0,
      words: this.#words.subarray(index * size, Math.min(this.#used, (index + 1) * size)),
    }));
  }

  add(id: number, entry: Int32Array): void {
    if (this.#used === this.#words.length) {
      const words = new Int32Array(Math.ceil((this.#used / this.#stride) * 1.25 + 16) * this.#stride);
      words.set(this.#words);
      this.#words = words;
    }
    this.#words.set(entry, this.#used);
    this.#words[this.#used] = headOf(id, kindIn(entry[0] as number));
    this.#used += this.#stride;
  }

  remove(id: number): void {
    for (let at = 0; at < this.#used; at += this.#stride) {
      if (offsetIn(this.#words[at] as number) !== id) continue;
      this.#used -= this.#stride;
      this.#words.copyWithin(at, this.#used, this.#used + this.#stride);
      return;
    }
  }
}

/** Up to `most` centres, and at least one. */
function* kMeans(samples: readonly Int32Array[], most: number, dimensions: number): Steps<Centres> {
  const seeds = Math.max(1, Math.min(most, samples.length));
  let groups = Array.from({ length: seeds }, (_, seed) => {
    const at = Math.floor((seed * samples.length) / seeds);
    return samples.slice(at, at + 1);
  });
  for (let round = 0; ; round++) {
    const directions: Float32Array[] = [];
    for (const group of groups) {
      directions.push(directionOf(group, dimensions));
      yield;
    }
    const centres = { directions, words: Int32Array.from(directions.flatMap((one) => [...entryFor(0, 0, one)])) };
    if (round === ROUNDS) return centres;
    groups = (yield* groupAround(centres, samples)).filter((group, at) => at === 0 || group.length > 0);
  }
}

function* groupAround({ directions, words }: Centres, samples: readonly Int32Array[]): Steps<Int32Array[][]> {
  const groups = directions.map((): Int32Array[] => []);
  for (const [index, sample] of samples.entries()) {
    groups[closestEntry(words, sample)]?.push(sample);
    if (index % BLOCK_IDS === 0) yield;
  }
  return groups;
}

function spread(blocks: readonly SignBlock[], stride: number, most: number): Int32Array[] {
  const step = Math.max(1, blocks.reduce((sum, { words }) => sum + words.length / stride, 0) / most);
  const samples: Int32Array[] = [];
  let next = 0;
  for (const { words } of blocks) {
    const entries = words.length / stride;
    for (; next < entries; next += step)
      samples.push(words.subarray(Math.floor(next) * stride, (Math.floor(next) + 1) * stride));
    next -= entries;
  }
  return samples;
}

function directionOf(entries: readonly Int32Array[], dimensions: number): Float32Array {
  const sums = new Float32Array(dimensions);
  for (const entry of entries) {
    for (let at = 0; at < dimensions; at++)
      (sums[at] as number) += (((entry[1 + (at >> 5)] as number) >>> (at & 31)) & 1) - 0.5;
  }
  const length = Math.sqrt(dot(sums, sums)) || 1;
  return sums.map((sum) => sum / length);
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}
