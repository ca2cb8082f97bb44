// What history shows to readers and agents: nothing that waits for the owner, and nothing that the owner refused.

import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import type { Passage, Span } from "../../graph/schema.ts";
import type { Version, VersionedTable } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import { deliveriesEver, hiddenIn, latest } from "../sources/former.ts";
import { blanked } from "../sources/masks.ts";
import { hiddenWords, spansIn } from "../sources/withheld.ts";

/** Those of a table's versions that this view's caller may see. */
export async function disclosed(view: View, { history }: VersionedTable, rows: Version[]): Promise<Version[]> {
  return view.byOwner || !history?.disclose || rows.length === 0 ? rows : history.disclose(view, rows);
}

export const nothing = async (): Promise<never[]> => [];

/** A rejection has the id of the fact that it refused. */
export function unlessRejected<Row>(factOf: (row: Row) => number): (view: View, rows: Row[]) => Promise<Row[]> {
  return async (view, rows) => {
    const rejected = new Set(idsOf(await view.find("rejections", "id", distinct(rows.map(factOf)))));
    return rows.filter((row) => !rejected.has(factOf(row)));
  };
}

/** Masks go with their passage, so one that has gone is shown under all that it ever had, and all that its source hides. */
export async function masked(view: View, passages: Passage[]): Promise<Passage[]> {
  const ids = idsOf(passages);
  const standing = new Set(idsOf(await view.find("passages", "id", ids)));
  const gone = ids.filter((id) => !standing.has(id));
  const closed = view.versions("masks").where("removed_in", ">", 0).where("passage_id", "in", gone);
  const all = [...(await view.find("masks", "passage_id", ids)), ...(gone.length > 0 ? await closed.execute() : [])];
  const former = await view.find("former_passages", "passage_id", gone);
  const later: Span[] = [];
  const [rowsOf, stored] = [groupBy(former, (row) => row.source_id), byId(passages)];
  for (const { id, name } of (await latest(view, "sources", [...rowsOf.keys()])).values()) {
    const words = await hiddenWords(view, await deliveriesEver(view, name));
    for (const row of rowsOf.get(id) ?? [])
      later.push(...hiddenIn(row), ...spansIn(stored.get(row.passage_id) as Passage, words));
  }
  const masks = groupBy([...all, ...later], (mask) => mask.passage_id);
  return passages.map((passage) => ({ ...passage, text: blanked(passage.text, masks.get(passage.id) ?? []) }));
}
