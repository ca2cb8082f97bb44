import { CairnError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { Names, nameKey } from "../../graph/entities.ts";
import type { Entity } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { absorb } from "./merge.ts";

export async function renameEntity(tx: Writer, entity: Entity, newName: string): Promise<void> {
  const holder = (await Names.exactly(tx, [newName])).named(newName);
  if (holder && holder.id !== entity.id && !holder.hidden) {
    throw new CairnError("name_taken", {
      kind: "conflict",
      message: `Nothing was changed: there is already an entity named ${quoted(newName)}.`,
      fix: "Choose another name or, if they are one thing, merge them.",
    });
  }
  const renamed = tx.edit("entities", entity, { name: newName, name_key: nameKey(newName) });
  if (holder?.hidden) await absorb(tx, holder, renamed);
}
