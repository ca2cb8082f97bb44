import { KINDS } from "../indexes/tables.ts";
import type { DocumentScope } from "../ranking/bm25.ts";
import { BLOCK_IDS, entryFor, kindIn, offsetIn, type SignBlock, strideOf } from "./signs.ts";

/** For each id asked for, this many get the second, finer look. */
const SHORTLIST = 12;
/** Standard deviations by which an entry's first bits may look worse than it would need to be as a whole. */
const BENEFIT_OF_DOUBT = 1;

/**
 * The `most` ids whose signs best fit a centred query, in no particular order. Differing bits are counted for every
 * entry; the closest are then weighed by how much of the query lies in each dimension.
 */
export function scanSigns(
  blocks: readonly SignBlock[],
  query: Float32Array,
  admission: DocumentScope,
  most: number,
): number[] {
  const stride = strideOf(query.length);
  const blockAt = (place: number): SignBlock => blocks[Math.floor(place / BLOCK_IDS)] as SignBlock;
  const startAt = (place: number): number => (place % BLOCK_IDS) * stride;
  const weights = weightsByByte(query, stride - 1);
  const places = shortlist(blocks, query, admission, most * SHORTLIST);
  const fits = new Float64Array(places.length);
  for (let index = 0; index < places.length; index++) {
    const place = places[index] as number;
    fits[index] = weigh(blockAt(place).words, startAt(place), stride, weights);
  }
  const least = fits.toSorted().at(-most) ?? Number.NEGATIVE_INFINITY;
  const best: { id: number; fit: number }[] = [];
  fits.forEach((fit, index) => {
    if (fit < least) return;
    const place = places[index] as number;
    const { base, words } = blockAt(place);
    best.push({ id: base + offsetIn(words[startAt(place)] as number), fit });
  });
  return best
    .sort((a, b) => b.fit - a.fit || b.id - a.id)
    .slice(0, most)
    .map(({ id }) => id);
}

/** The entries of one block that are still in the running: where each begins, and how many of its bits differ so far. */
const starts = new Int32Array(BLOCK_IDS);
const distances = new Int32Array(BLOCK_IDS);

/**
 * The places of at least `size` admitted entries with the fewest differing bits. A place is the block's index times
 * `BLOCK_IDS` plus the entry's: thousands pass through the list, and as objects they would keep the collector busy.
 */
function shortlist(
  blocks: readonly SignBlock[],
  query: Float32Array,
  admission: DocumentScope,
  size: number,
): number[] {
  const signs = entryFor(0, 0, query);
  const kinds = KINDS.reduce((mask, kind, index) => (admission.kinds.includes(kind) ? mask | (1 << index) : mask), 0);
  const byDistance = Array.from({ length: query.length + 1 }, (): number[] => []);
  let listed = 0;
  for (let index = 0; index < blocks.length; index++) {
    const { base, words } = blocks[index] as SignBlock;
    const near = measure(words, signs, byDistance.length - 1);
    for (let entry = 0; entry < near; entry++) {
      const start = starts[entry] as number;
      const head = words[start] as number;
      if (!((kinds >> kindIn(head)) & 1) || admission.ids?.has(base + offsetIn(head)) === false) continue;
      (byDistance[distances[entry] as number] as number[]).push(index * BLOCK_IDS + start / signs.length);
      listed++;
    }
    while (listed - (byDistance.at(-1) as number[]).length >= size) listed -= (byDistance.pop() as number[]).length;
  }
  return byDistance.flat();
}

/** Which of a block's entries has the fewest bits that differ from `signs`. */
export function closestEntry(words: Int32Array, signs: Int32Array): number {
  // No distance comes near this cut, so every entry stays in its place.
  const entries = measure(words, signs, signs.length * 64);
  let closest = 0;
  for (let entry = 1; entry < entries; entry++)
    if ((distances[entry] as number) < (distances[closest] as number)) closest = entry;
  return closest;
}

/** Leaves a block's entries within `cut` in the running, and counts them. Most are plainly too far after four words. */
function measure(words: Int32Array, signs: Int32Array, cut: number): number {
  const stride = signs.length;
  let running = words.length / stride;
  for (let entry = 0; entry < running; entry++) starts[entry] = entry * stride;
  distances.fill(0, 0, running);
  let word = 1;
  for (; word + 4 <= stride; word += 4) {
    const share = (word + 3) / (stride - 1);
    const doubt = BENEFIT_OF_DOUBT * Math.sqrt(8 * (word + 3) * (1 - share));
    running = countFour(words, signs, word, running, Math.ceil(cut * share + doubt));
  }
  for (; word < stride; word++) running = countOne(words, signs, word, running, cut);
  return running;
}

/** Counts four more words of the entries in the running, and returns how many are still within `limit`. */
function countFour(words: Int32Array, signs: Int32Array, word: number, running: number, limit: number): number {
  const a = (signs[word] as number) | 0;
  const b = (signs[word + 1] as number) | 0;
  const c = (signs[word + 2] as number) | 0;
  const d = (signs[word + 3] as number) | 0;
  let kept = 0;
  for (let entry = 0; entry < running; entry++) {
    const at = ((starts[entry] as number) + word) | 0;
    const first = (byNibble((words[at] as number) ^ a) + byNibble((words[at + 1] as number) ^ b)) | 0;
    const second = (byNibble((words[at + 2] as number) ^ c) + byNibble((words[at + 3] as number) ^ d)) | 0;
    kept = keep(entry, total((byByte(first) + byByte(second)) | 0), kept, limit);
  }
  return kept;
}

function countOne(words: Int32Array, signs: Int32Array, word: number, running: number, limit: number): number {
  let kept = 0;
  for (let entry = 0; entry < running; entry++) {
    const bits = (words[(starts[entry] as number) + word] as number) ^ (signs[word] as number);
    kept = keep(entry, total(byByte(byNibble(bits))), kept, limit);
  }
  return kept;
}

/** Moves an entry up behind the `kept` ones, and counts it if it is within `limit`. A branch here could not be predicted. */
function keep(entry: number, differing: number, kept: number, limit: number): number {
  const distance = ((distances[entry] as number) + differing) | 0;
  starts[kept] = starts[entry] as number;
  distances[kept] = distance;
  return (kept + ((distance - limit - 1) >>> 31)) | 0;
}

// The three steps of counting bits. Apart, they let several words share the later ones.
function byNibble(bits: number): number {
  const pairs = (bits - ((bits >>> 1) & 0x55555555)) | 0;
  return ((pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)) | 0;
}

function byByte(nibbles: number): number {
  return ((nibbles & 0x0f0f0f0f) + ((nibbles >>> 4) & 0x0f0f0f0f)) | 0;
}

function total(bytes: number): number {
  return Math.imul(bytes, 0x01010101) >>> 24;
}

/** For each byte of an entry and each of its 256 values, the sum of the query over the bits that are set. */
function weightsByByte(query: Float32Array, words: number): Float32Array {
  const weights = new Float32Array(words * 4 * 256);
  for (let byte = 0; byte < words * 4; byte++) {
    for (let value = 1; value < 256; value++) {
      const top = 31 - Math.clz32(value);
      weights[byte * 256 + value] = (weights[byte * 256 + value - (1 << top)] as number) + (query[byte * 8 + top] ?? 0);
    }
  }
  return weights;
}

function weigh(words: Int32Array, at: number, stride: number, weights: Float32Array): number {
  let sum = 0;
  for (let word = 1, table = 0; word < stride; word++) {
    const bits = words[at + word] as number;
    for (let shift = 0; shift < 32; shift += 8, table += 256)
      sum += weights[table + ((bits >>> shift) & 255)] as number;
  }
  return sum;
}

export function bitsSet(bits: number): number {
  return total(byByte(byNibble(bits)));
}
