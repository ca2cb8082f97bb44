import { expect, test } from "vitest";
import { Random } from "../../../../bench/random.mjs";
import { KINDS } from "../../../../src/features/recall/indexes/tables.ts";
import { scanSigns } from "../../../../src/features/recall/vectors/scan.ts";
import { BLOCK_IDS, editBlock, entryFor, readBlock, strideOf } from "../../../../src/features/recall/vectors/signs.ts";

const BLOCKS = 12;
/** The first and last entries of blocks, and one between. */
const CLOSE = [0, 255, 256, 1500, BLOCKS * BLOCK_IDS - 1];
const ascending = (ids) => ids.toSorted((a, b) => a - b);

/** Random vectors, but for the `CLOSE` ones, which differ from the query in one sign each. An id's kind is its remainder. */
function scene(dimensions) {
  const random = new Random(`scan ${dimensions}`);
  const vector = () => Float32Array.from({ length: dimensions }, () => random.pick([-1, 1]));
  const query = vector();
  const vectorOf = (id) => (CLOSE.includes(id) ? query.map((x, at) => (at === id % dimensions ? -x : x)) : vector());
  const blocks = Array.from({ length: BLOCKS }, (_, block) => {
    const ids = Array.from({ length: BLOCK_IDS }, (_, offset) => block * BLOCK_IDS + offset);
    const edits = ids.map((id) => ({ id, entry: entryFor(id, id % KINDS.length, vectorOf(id)) }));
    return readBlock({ block, entries: editBlock(undefined, strideOf(dimensions), edits) });
  });
  return (admission, most) => ascending(scanSigns(blocks, query, { kinds: KINDS, ...admission }, most));
}

test.each([32, 100, 128, 160, 384, 1000])("a scan of signs in %i dimensions finds the closest it may", (dimensions) => {
  const scan = scene(dimensions);
  expect(scan({}, CLOSE.length)).toEqual(CLOSE);
  const ofFirstKind = CLOSE.filter((id) => id % KINDS.length === 0);
  expect(scan({ kinds: [KINDS[0]] }, ofFirstKind.length)).toEqual(ofFirstKind);
  expect(scan({ ids: new Set([7, 256, 3000]) }, 10)).toEqual([7, 256, 3000]);
  expect(scan({}, 10_000)).toHaveLength(BLOCKS * BLOCK_IDS);
});
