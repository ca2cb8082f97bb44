// What a source said after each change to it, read from the closed rows of its deliveries and passages.
import { distinct, idsOf } from "../../base/lists.ts";
import type { Passage, Source } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { deliveriesEver } from "./former.ts";
import { inOrder } from "./quotes.ts";

export interface SourceVersion {
  /** The change that made it. */
  change: number;
  /** Whether it is the version before, and more. */
  isAddition: boolean;
}

/** Every row of the deliveries that have this name, or had it last. */
export async function deliveryRows(view: View, name: string): Promise<Source[]> {
  const ids = idsOf(await deliveriesEver(view, name));
  return ids.length === 0 ? [] : view.versions("sources").where("id", "in", ids).execute();
}

/** Oldest first. A change that left the text as it was, such as a new name, makes no version, and nor does forgetting it. */
export function versionsIn(rows: readonly Source[]): SourceVersion[] {
  const digests = new Map<number, Map<number, string | undefined>>();
  const note = (change: number, id: number, digest?: string): unknown =>
    digests.set(change, (digests.get(change) ?? new Map()).set(id, digest));
  for (const { id, removed_in } of rows) if (removed_in !== null) note(removed_in, id);
  for (const { id, added_in, removed_in, digest } of rows) if (added_in !== removed_in) note(added_in, id, digest);

  const standing = new Map<number, string>();
  return [...digests]
    .sort(([a], [b]) => a - b)
    .flatMap(([change, after]) => {
      const altered = [...after].filter(([id, digest]) => standing.get(id) !== digest);
      const isAddition = standing.size > 0 && altered.every(([id]) => !standing.has(id));
      for (const [id, digest] of altered) digest === undefined ? standing.delete(id) : standing.set(id, digest);
      return altered.length > 0 && standing.size > 0 ? { change, isAddition } : [];
    });
}

export const standingAfter = (rows: readonly Source[], change: number): Source[] =>
  rows
    .filter(({ added_in, removed_in }) => added_in <= change && (removed_in === null || removed_in > change))
    .sort((a, b) => a.id - b.id);

export async function passagesAfter(view: View, rows: readonly Source[], change: number): Promise<Passage[]> {
  const passages = await view
    .versions("passages")
    .where("source_id", "in", distinct(idsOf(rows)))
    .where("added_in", "<=", change)
    .where((eb) => eb.or([eb("removed_in", "is", null), eb("removed_in", ">", change)]))
    .execute();
  return passages.sort(inOrder);
}
