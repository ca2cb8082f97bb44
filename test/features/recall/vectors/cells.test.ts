import { expect, test } from "vitest";
import { Random } from "../../../../bench/random.mjs";
import { KINDS } from "../../../../src/features/recall/indexes/tables.ts";
import { HeldSet } from "../../../../src/features/recall/vectors/held-set.ts";
import { scanSigns } from "../../../../src/features/recall/vectors/scan.ts";
import { BLOCK_IDS } from "../../../../src/features/recall/vectors/signs.ts";

const DIMENSIONS = 128;
const SIZES = { cellsFrom: 4096, least: 1500, each: 10 };
const ALL = { kinds: KINDS };
const random = new Random("cells");
const bits = () => Math.floor(random.next() * 2 ** 32) | 0;
const topics = Array.from({ length: 300 }, () => Array.from({ length: DIMENSIONS / 32 }, bits));
const queryOf = (words) => Float32Array.from({ length: DIMENSIONS }, (_, at) => ((words[at >> 5] >>> at) & 1) - 0.5);

/** Entries that differ from their topic in an eighth of their signs. The first of a block is of a rare kind. */
function block(index, topicOf = () => random.pick(topics)) {
  const entries = Array.from({ length: BLOCK_IDS }, (_, offset) => [
    (offset << 2) | (offset === 0 ? 2 : 1),
    ...topicOf().map((word) => word ^ (bits() & bits() & bits())),
  ]);
  return { base: index * BLOCK_IDS, words: Int32Array.from(entries.flat()) };
}

const blocks = Array.from({ length: 24 }, (_, index) => block(index));

async function holding(...updates) {
  const held = new HeldSet(DIMENSIONS, SIZES);
  for (const [index, newer] of updates.entries()) held.update(newer, index + 1);
  await held.sorted;
  return held;
}

test("a set in cells finds what a full scan does, however it grew, and keeps to filters", async () => {
  const [held, grown] = [await holding(blocks), await holding(blocks.slice(0, 17), blocks.slice(17))];
  let passedOver = 0;
  for (const topic of topics.slice(0, 20)) {
    const query = queryOf(topic);
    expect(held.search(query, ALL, 5)).toEqual(scanSigns(blocks, query, ALL, 5));
    for (const admission of [{ kinds: [KINDS[2]] }, { ...ALL, ids: new Set([3, 700, 6000]) }])
      expect(held.search(query, admission, 5)).toEqual(scanSigns(blocks, query, admission, 5));
    const wide = held.search(query, ALL, 150);
    expect(grown.search(query, ALL, 150)).toEqual(wide);
    passedOver += scanSigns(blocks, query, ALL, 150).filter((id) => !wide.includes(id)).length;
  }
  // Of the distant ones, some lie in cells that stay shut.
  expect(passedOver).toBeGreaterThan(0);
  expect(held.search(queryOf(topics[0]), ALL, 10_000)).toHaveLength(blocks.length * BLOCK_IDS);
});

test("a set in cells follows additions and deletions at once", async () => {
  const held = await holding(blocks);
  const fresh = Array.from({ length: DIMENSIONS / 32 }, bits);
  const blocksFound = (most) => new Set(held.search(queryOf(fresh), ALL, most).map((id) => Math.floor(id / BLOCK_IDS)));
  held.update([block(3, () => fresh)], 2);
  expect(blocksFound(20)).toEqual(new Set([3]));
  held.update([blocks[3]], 3);
  expect(held.search(queryOf(fresh), ALL, 9000)).toEqual(scanSigns(blocks, queryOf(fresh), ALL, 9000));

  const emptied = blocks.slice(1).map(({ base }) => ({ base, words: new Int32Array() }));
  held.update(emptied, 4);
  expect(blocksFound(150)).toEqual(new Set([0]));
  expect(held.search(queryOf(fresh), ALL, 150)).toHaveLength(150);
});
