import type { VectorSet } from "./tables.ts";

/**
 * A block holds an entry for each vector in a run of ids: one 32-bit word with the id's offset and the kind, then a bit
 * for each dimension that lies above the set's centre. Bits that mostly agree mean vectors that are close.
 */
export const BLOCK_IDS = 256;

export interface SignBlock {
  /** The first id of its run. */
  base: number;
  words: Int32Array;
}

export const blockOf = (id: number): number => Math.floor(id / BLOCK_IDS);
export const strideOf = (dimensions: number): number => 1 + Math.ceil(dimensions / 32);
export const headOf = (offset: number, kind: number): number => (offset << 2) | kind;
/** No head holds this offset, or a larger one. */
export const OFFSET_LIMIT = 2 ** 29;
export const offsetIn = (head: number): number => head >> 2;
export const kindIn = (head: number): number => head & 3;

export function readBlock({ block, entries }: { block: number; entries: Uint8Array }): SignBlock {
  // The driver's bytes may not begin at a multiple of four.
  const { buffer, byteOffset, length } = entries.byteOffset % 4 === 0 ? entries : new Uint8Array(entries);
  return { base: block * BLOCK_IDS, words: new Int32Array(buffer, byteOffset, length / 4) };
}

/** Some models put every text on the same side in most dimensions. Around their mean, each bit says something. */
export function centring(set: VectorSet): (unit: Float32Array) => Float32Array {
  const centre = JSON.parse(set.centre ?? "[]") as number[];
  return (unit) => unit.map((value, at) => value - (centre[at] ?? 0));
}

export function entryFor(id: number, kind: number, centred: Float32Array): Int32Array {
  const entry = new Int32Array(strideOf(centred.length));
  entry[0] = headOf(id % BLOCK_IDS, kind);
  for (let at = 0; at < centred.length; at++) {
    const word = 1 + (at >> 5);
    if ((centred[at] as number) > 0) entry[word] = (entry[word] as number) | (1 << (at & 31));
  }
  return entry;
}

/** By offset. */
export function entriesOf(block: SignBlock | undefined, stride: number): Map<number, Int32Array> {
  const entries = new Map<number, Int32Array>();
  for (let at = 0; block && at + stride <= block.words.length; at += stride)
    entries.set(offsetIn(block.words[at] as number), block.words.subarray(at, at + stride));
  return entries;
}

/** A block's bytes once each id's entry is replaced or, where there is none, taken out. */
export function editBlock(
  old: SignBlock | undefined,
  stride: number,
  edits: readonly { id: number; entry?: Int32Array }[],
): Uint8Array {
  const entries = entriesOf(old, stride);
  for (const { id, entry } of edits) {
    if (entry) entries.set(id % BLOCK_IDS, entry);
    else entries.delete(id % BLOCK_IDS);
  }
  const words = new Int32Array(entries.size * stride);
  for (const [index, entry] of [...entries.values()].entries()) words.set(entry, index * stride);
  return new Uint8Array(words.buffer);
}
