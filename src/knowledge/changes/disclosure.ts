// What history shows to readers and agents: nothing that waits for the owner, and nothing that the owner refused.
import { distinct, groupBy, idsOf } from "../../base/lists.ts";
import type { Passage } from "../../graph/schema.ts";
import type { Version, VersionedTable } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import { blanked } from "../sources/masks.ts";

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

/** Masks go with their passage, so one that has gone is shown under all that it ever had. */
export async function masked(view: View, passages: Passage[]): Promise<Passage[]> {
  const ids = idsOf(passages);
  const standing = new Set(idsOf(await view.find("passages", "id", ids)));
  const gone = ids.filter((id) => !standing.has(id));
  const closed = view.versions("masks").where("removed_in", ">", 0).where("passage_id", "in", gone);
  const all = [...(await view.find("masks", "passage_id", ids)), ...(gone.length > 0 ? await closed.execute() : [])];
  const masks = groupBy(all, (mask) => mask.passage_id);
  return passages.map((passage) => ({ ...passage, text: blanked(passage.text, masks.get(passage.id) ?? []) }));
}
