import { byId, idsOf } from "../../../base/lists.ts";
import type { Sieve } from "../store.ts";
import { batchesFor } from "./batches.ts";
import type { Snapshot } from "./snapshot.ts";

/** A guess at the share of rows that pass a sieve. To try a row costs about that share of reading it whole, too. */
export const SIFTED_SHARE = 1 / 8;

interface Scan<Row> {
  read(from: Snapshot): AsyncIterable<Row[]>;
  sift(rows: Row[], sieve: Sieve, from: Snapshot): Promise<Row[]>;
  withIds(ids: number[]): Promise<Row[]>;
}

/** The rows of a scan that may pass, in its order. Of the others, no more is read than the sieve needs. */
export async function* sifted<Row extends { id: number }>(
  snapshot: Snapshot,
  sieve: Sieve | undefined,
  { read, sift, withIds }: Scan<Row>,
): AsyncGenerator<Row[]> {
  if (!sieve) return yield* read(snapshot);
  const from = snapshot.forSieve(sieve);
  for await (const rows of read(from)) {
    const kept = await sift(rows, sieve, from);
    if (from === snapshot || kept.length === 0) yield kept;
    else {
      yield* batchesFor(idsOf(kept), async (ids) => {
        const whole = byId(await withIds(ids));
        return ids.flatMap((id) => whole.get(id) ?? []);
      });
    }
  }
}
