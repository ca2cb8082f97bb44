import { setTimeout as sleep } from "node:timers/promises";
import { KINDS } from "../indexes/tables.ts";
import type { DocumentScope } from "../ranking/bm25.ts";
import { Cells, type Steps } from "./cells.ts";
import { scanSigns } from "./scan.ts";
import { blockOf, OFFSET_LIMIT, type SignBlock, strideOf } from "./signs.ts";

const SIZES = {
  /** A smaller set gains too little from cells, and is scanned whole. */
  cellsFrom: 2 ** 19,
  /** A search looks at this many entries, or at `each` for each id that it is asked for. */
  least: 350_000,
  each: 1300,
};
/** The longest that making cells keeps a call waiting. */
const SLICE_MS = 4;

/** One set's sign bits, as a process holds them. A large one is sorted into cells between calls. */
export class HeldSet {
  /** How far it has caught up with the store. */
  sequence = 0;
  blocks: readonly SignBlock[] = [];
  /** Settles once the cells, if any are due, are made. */
  sorted: Promise<void> = Promise.resolve();
  readonly #dimensions: number;
  readonly #sizes: typeof SIZES;
  readonly #dropped = new AbortController();
  #cells: { of: Cells; drawnFrom: number } | undefined;

  constructor(dimensions: number, sizes: typeof SIZES = SIZES) {
    this.#sizes = sizes;
    this.#dimensions = dimensions;
  }

  /** With the copy in cells, which a large set has or soon will. */
  get bytes(): number {
    const own = this.blocks.reduce((sum, { words }) => sum + words.byteLength, 0);
    return own >= this.#sizes.cellsFrom * strideOf(this.#dimensions) * 4 ? own * 2 : own;
  }

  update(newer: readonly SignBlock[], sequence: number): void {
    // Another read may have brought it further meanwhile.
    if (sequence <= this.sequence) return;
    const byBase = new Map([...this.blocks, ...newer].map((block) => [block.base, block]));
    this.blocks = [...byBase.values()].sort((a, b) => a.base - b.base);
    this.sequence = sequence;
    this.#follow(newer);
    this.sorted = this.sorted.then(() => this.#inSlices(this.#sort()));
  }

  drop(): void {
    this.#dropped.abort();
  }

  /** The `most` admitted ids whose signs best fit a centred query. Fewer only if there are no more. */
  search(query: Float32Array, admission: DocumentScope, most: number): number[] {
    if (admission.ids) {
      const used = new Set([...admission.ids].map(blockOf));
      const blocks = this.blocks.filter(({ base }) => used.has(blockOf(base)));
      return scanSigns(blocks, query, admission, most);
    }
    const kinds = admission.kinds.map((kind) => KINDS.indexOf(kind));
    const near = this.#cells?.of.closest(query, kinds, Math.max(this.#sizes.least, most * this.#sizes.each));
    return scanSigns(near ?? this.blocks, query, admission, most);
  }

  /** Cells are drawn from the oldest entries, up to a power of two, so they change only when the set has doubled. */
  *#sort(): Steps {
    const { blocks } = this;
    const stride = strideOf(this.#dimensions);
    let size = 0;
    const totals = blocks.map(({ words }) => (size += words.length / stride));
    const drawnFrom = 2 ** Math.floor(Math.log2(size));
    if (size < this.#sizes.cellsFrom || drawnFrom <= (this.#cells?.drawnFrom ?? 0) || !this.#fitsCells()) return;
    const oldest = blocks.slice(0, totals.findIndex((total) => total >= drawnFrom) + 1);
    const cells = yield* Cells.around(oldest, this.#dimensions);
    for (const block of blocks) yield cells.follow(block);
    this.#cells = { of: cells, drawnFrom };
    this.#follow(this.blocks);
  }

  #follow(blocks: readonly SignBlock[]): void {
    if (!this.#fitsCells()) this.#cells = undefined;
    for (const block of blocks) this.#cells?.of.follow(block);
  }

  #fitsCells(): boolean {
    return (this.blocks.at(-1)?.base ?? 0) < OFFSET_LIMIT;
  }

  /** It never keeps the process alive, so a command that searches once spends next to nothing here. */
  async #inSlices(steps: Steps): Promise<void> {
    let since = performance.now();
    while (!this.#dropped.signal.aborted && !steps.next().done) {
      if (performance.now() - since < SLICE_MS) continue;
      await sleep(0, undefined, { ref: false });
      since = performance.now();
    }
  }
}
