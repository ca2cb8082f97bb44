import { CairnError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { Names, nameKey } from "../../graph/entities.ts";
import type { Entity } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { absorb } from "./merge.ts";

export async function renameEntity(tx: Writer, entity: Entity, newName: string): Promise<Entity> {
  const holder = (await Names.exactly(tx, [newName])).named(newName);
  if (holder && holder.id !== entity.id && !holder.hidden) {
    throw new CairnError("name_taken", {
      kind: "conflict",
      message: `Nothing was changed: there is already an entity named ${quoted(newName)}.`,
      fix: "Choose another name or, if they are one thing, merge them.",
    });
  }
  const renamed = await giveName(tx, entity, newName);
  if (holder?.hidden && holder.id !== entity.id) await absorb(tx, holder, renamed);
  return renamed;
}

/** The old name stays as an alias, so that a writer who still uses it makes no second entity. */
export async function giveName(tx: Writer, entity: Entity, name: string): Promise<Entity> {
  if (name === entity.name) return entity;
  const aliases = await tx.find("aliases", "entity_id", [entity.id]);
  tx.remove(
    "aliases",
    aliases.filter((alias) => alias.name === name),
  );
  if (!entity.hidden && aliases.every((alias) => alias.name !== entity.name))
    tx.add("aliases", { entity_id: entity.id, name: entity.name, name_key: entity.name_key });
  return tx.edit("entities", entity, { name, name_key: nameKey(name) });
}
