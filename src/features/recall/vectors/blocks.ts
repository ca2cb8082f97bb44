import { LRUCache } from "lru-cache";
import { cacheKeyOf } from "../../../graph/rebuild.ts";
import type { View } from "../../../graph/view.ts";
import { HeldSet } from "./held-set.ts";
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
  readonly #sets = new LRUCache<string, { held: HeldSet }>({
    maxSize: CACHE_BYTES,
    // A set larger than the cache has it to itself.
    sizeCalculation: ({ held }) => Math.min(CACHE_BYTES, held.bytes + 100),
    dispose: ({ held }) => held.drop(),
    noDisposeOnSet: true,
  });

  /** At least as new as `view`, which must be a read: a write may yet be rolled back. */
  async hold(view: View, set: VectorSet): Promise<HeldSet> {
    const key = `${cacheKeyOf(view.project)} ${set.id}`;
    const held = this.#sets.get(key)?.held ?? new HeldSet(set.dimensions);
    if (held.sequence >= set.sequence) return held;
    // Before the wait, so that reads which overlap share it.
    this.#sets.set(key, { held });
    held.update(await blocksSince(view, set, held.sequence), set.sequence);
    // A new value is measured again. One that was dropped meanwhile stays out.
    if (this.#sets.get(key)?.held === held) this.#sets.set(key, { held });
    return held;
  }

  /** Settles once every large set is in its cells. */
  async sorted(): Promise<void> {
    await Promise.all([...this.#sets.values()].map(({ held }) => held.sorted));
  }

  clear(): void {
    this.#sets.clear();
  }
}
