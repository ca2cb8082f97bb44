import { idsOf } from "../../base/lists.ts";
import type { Passage } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { passagesOf } from "./quotes.ts";

/** Takes out passages that their source no longer has. */
export async function retire(tx: Writer, passages: Passage[]): Promise<void> {
  for (const table of ["evidence", "masks"] as const)
    tx.remove(table, await tx.find(table, "passage_id", idsOf(passages)));
  tx.remove("passages", passages);
}

/** For a source whose file has gone. Its text leaves recall, and its facts stay. Returns how many passages went. */
export async function retireSource(tx: Writer, name: string): Promise<number> {
  await tx.flush();
  const passages = await passagesOf(tx, name);
  await retire(tx, passages);
  tx.remove("sources", await tx.find("sources", "name", [name]));
  await tx.flush();
  return passages.length;
}

/** Gives a source another name or place. Its passages and facts follow. No other source may have the new name. */
export async function renameSource(tx: Writer, from: string, to: { name: string; place?: string }): Promise<void> {
  await tx.flush();
  for (const row of await tx.find("sources", "name", [from]))
    tx.edit("sources", row, { name: to.name, place: to.place ?? row.place });
  for (const fact of await tx.find("facts", "source", [from])) tx.edit("facts", fact, { source: to.name });
  await tx.flush();
}
