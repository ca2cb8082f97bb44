// A laptop's "User" and hand-off are the importer's. Matched by name alone, they would join another member's.
import { Names, nameKey } from "../../../../graph/entities.ts";
import type { Entity } from "../../../../graph/schema.ts";
import type { View } from "../../../../graph/view.ts";
import { isSelfName, memberIn, ownEntity, ownNames } from "../../../../knowledge/entities/me.ts";
import { madeByOthers, memberOf } from "../../../../knowledge/entities/members.ts";
import { mayBePerson } from "../../../../knowledge/entities/self-words.ts";
import { holderOfHandOffs, isHandOff } from "../../../../knowledge/hand-offs.ts";
import type { Batch } from "./file.ts";

/** The entities of a file, with the importer's under the names that they have here. A team's plain names are not theirs. */
export async function underOwnNames(view: View, rows: Batch["rows"], isTeams: boolean): Promise<Batch["rows"]> {
  const member = await memberOf(view);
  if (member === undefined) return rows;
  const taken = new Set(rows.map(({ row }) => row.name));

  async function nameHere(entity: Entity): Promise<string> {
    const { name, type } = entity;
    const whose = memberIn(name);
    if (whose === undefined ? isTeams : whose !== member) return name;
    const isSelf = mayBePerson(type) && isSelfName(name);
    if (!isSelf && !isHandOff(entity)) return name;
    const holder = (await Names.load(view, [name])).candidates(name)[0];
    if (holder && (whose || (await madeByOthers(view, [holder.id])).size === 0)) return name;
    const place = isSelf ? { entity: await ownEntity(view), name: undefined } : await holderOfHandOffs(view);
    if (place.entity || !holder) return place.entity?.name ?? name;
    const fresh = place.name ?? (await ownNames(view)).find((one) => !taken.has(one)) ?? name;
    taken.add(fresh);
    return fresh;
  }

  const renamed: Batch["rows"] = [];
  for (const one of rows) {
    const name = await nameHere(one.row as unknown as Entity);
    renamed.push(name === one.row.name ? one : { ...one, row: { ...one.row, name, name_key: nameKey(name) } });
  }
  return renamed;
}
