import { LRUCache } from "lru-cache";
import { cacheKeyOf } from "../../../graph/rebuild.ts";
import type { View } from "../../../graph/view.ts";
import { readBlock, type SignBlock } from "./signs.ts";
import type { VectorSet } from "./tables.ts";

const CACHE_BYTES = 256 * 2 ** 20;

/** The blocks written after `sequence`, oldest first. */
export async function blocksSince(
  { session }: View,
  set: VectorSet,
  sequence: number,
  most: number = Number.MAX_SAFE_INTEGER,
): Promise<(SignBlock & { sequence: number })[]> {
  if (sequence >= set.sequence) return [];
  const rows = await session.sql
    .selectFrom("vector_blocks")
    .select(["block", "sequence", "entries"])
    .where("project_id", "=", set.project_id)
    .where("set_id", "=", set.id)
    .where("sequence", ">", sequence)
    .orderBy("sequence")
    .limit(most)
    .execute();
  return rows.map((row) => ({ ...readBlock(row), sequence: row.sequence }));
}

/** The sign bits of the sets that this process has searched lately. */
export class BlockCache {
  readonly #sets = new LRUCache<string, { sequence: number; blocks: SignBlock[] }>({
    maxSize: CACHE_BYTES,
    // A set larger than the cache has it to itself.
    sizeCalculation: ({ blocks }) =>
      Math.min(
        CACHE_BYTES,
        blocks.reduce((sum, { words }) => sum + words.byteLength, 100),
      ),
  });

  /** At least as new as `view`, which must be a read: a write may yet be rolled back. */
  async blocksOf(view: View, set: VectorSet): Promise<SignBlock[]> {
    const key = `${cacheKeyOf(view.project)} ${set.id}`;
    const { sequence = 0, blocks: known = [] } = this.#sets.get(key) ?? {};
    if (sequence >= set.sequence) return known;
    const newer = await blocksSince(view, set, sequence);
    const blocks = [...new Map([...known, ...newer].map((block) => [block.base, block])).values()];
    this.#sets.set(key, { sequence: set.sequence, blocks });
    return blocks;
  }
}
