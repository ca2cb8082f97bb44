import { invalid } from "../../base/errors.ts";
import { startOf } from "../../graph/facts.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { requireFact } from "../facts/lookup.ts";
import { coexisting, type Pair } from "./unsettled.ts";

/** Where the older ends if it was replaced: where the newer begins, if that is known and comes after its own start. */
export function handoverOf({ now }: View, { older, newer }: Pair): string | undefined {
  return startOf(older) <= now && startOf(newer) > startOf(older) ? (newer.valid_from ?? undefined) : undefined;
}

/** The two edits of `revise` that settle a pair. */
export function answersTo(view: View, { older, newer }: Pair): Record<"replaced" | "bothTrue", Record<string, string>> {
  const id = view.publicId("fact", older.id);
  const validUntil = handoverOf(view, { older, newer });
  return {
    replaced: { action: "end", id, ...(validUntil && { validUntil }) },
    bothTrue: { action: "coexist", id, with: view.publicId("fact", newer.id) },
  };
}

/** Records that two facts are both true. They need not have been taken for a pair yet. */
export async function coexist(tx: Writer, edit: { id?: string; with?: string }, path: string): Promise<void> {
  const [one, other] = [await requireFact(tx, edit.id ?? ""), await requireFact(tx, edit.with ?? "")];
  if (one.id === other.id)
    throw invalid(`Nothing was changed: ${path} gives one fact as both id and with.`, "Give the ids of two facts.");
  if ((await coexisting(tx, [one.id]))(one.id, other.id)) return;
  tx.add("coexistences", { fact_id: Math.min(one.id, other.id), other_id: Math.max(one.id, other.id) });
}
