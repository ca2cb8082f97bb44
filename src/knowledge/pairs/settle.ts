import { invalid } from "../../base/errors.ts";
import { startOf } from "../../graph/facts.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { requireFact } from "../facts/lookup.ts";
import { coexisting, type Pair } from "./unsettled.ts";

/** The two edits of `revise` that settle a pair. The older ends where the newer begins, if that is known. */
export function answersTo(view: View, { older, newer }: Pair): Record<"replaced" | "bothTrue", Record<string, string>> {
  const id = view.publicId("fact", older.id);
  const handover = newer.valid_from !== null &&
    startOf(older) <= view.now &&
    startOf(newer) > startOf(older) && { validUntil: newer.valid_from };
  return {
    replaced: { action: "end", id, ...handover },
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
