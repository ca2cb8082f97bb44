import { byId, distinct } from "../../base/lists.ts";
import { tagsOf } from "../entities.ts";
import type { Entity, Fact, Table, Version } from "../schema.ts";
import { cell, rowsWith, signature } from "../table.ts";
import type { Writer } from "../writer.ts";
import { type Effect, fallenAway } from "./effects.ts";

const ENTITY_CONTENT = ["name", "type", "tags", "properties", "hidden"];
const BOOKKEEPING = ["added_in", "removed_in", "origin"];

export const sameEntity = (a: Version, b: Version): boolean =>
  signature(a, ENTITY_CONTENT) === signature(b, ENTITY_CONTENT);

/**
 * For the tables whose rows several writers edit: whether a later edit made a row its editor's own. Ending a fact or
 * moving it in a merge does not; correcting or keeping it does.
 */
const ADOPTED: Partial<Record<Table, (left: never, now: never) => boolean>> = {
  entities: (left: Entity, now: Entity) => !sameEntity(left, now),
  facts: (left: Fact, now: Fact) => now.learned_in !== left.learned_in || now.standing > left.standing,
  aliases: () => false,
  evidence: () => false,
  restatements: () => false,
};

/** An effect as it bears on the rows as they are now. A row on which a later change disagrees is left as an obstacle. */
export async function rebase(tx: Writer, { table, added, closed }: Effect): Promise<Effect> {
  const [lefts, wases] = [byId(added), byId(closed)];
  const current = byId(await rowsWith(tx, table, "id", [...lefts.keys()]));
  const missing = [...wases.keys()].filter((id) => lefts.has(id) && !current.has(id));
  const taken = await fallenAway(tx, table, missing);
  const isAdopted = ADOPTED[table] as ((left: Version, now: Version) => boolean) | undefined;

  /** The version that goes, and the one that returns. */
  function pair(left: Version | undefined, was: Version | undefined): (Version | undefined)[] {
    if (!left) return [undefined, was];
    const now = current.get(left.id);
    // What someone has removed since stays removed.
    if (!now) return [undefined, taken.has(left.id) ? was : undefined];
    if (now.origin === left.origin || !isAdopted) return [left, was];
    if (!was) return isAdopted(left, now) ? [] : [now];
    // The owner's standing must never come to rest on other words.
    if (table === "facts" && cell(was, "key") !== cell(left, "key") && isAdopted(left, now)) return [left, was];
    const patch = reverting(was, left, now);
    if (!patch) return [left, was];
    return Object.keys(patch).length === 0 ? [] : [now, { ...now, ...patch, origin: tx.changeId }];
  }

  const pairs = distinct([...lefts.keys(), ...wases.keys()]).map((id) => pair(lefts.get(id), wases.get(id)));
  return { table, added: pairs.flatMap(([goes]) => goes ?? []), closed: pairs.flatMap(([, back]) => back ?? []) };
}

/** What takes an edit out of a row that was edited again. Nothing if the two gave one column different values. */
function reverting(was: Version, left: Version, now: Version): Record<string, unknown> | undefined {
  const patch: Record<string, unknown> = {};
  for (const column of Object.keys(left).filter((name) => !BOOKKEEPING.includes(name))) {
    const [before, after, present] = [was, left, now].map((row) => cell<unknown>(row, column));
    if (before === after || before === present) continue;
    if (present === after) patch[column] = before;
    else if (column === "tags") patch.tags = revertingTags(was as Entity, left as Entity, now as Entity);
    else return undefined;
  }
  return patch;
}

function revertingTags(was: Entity, left: Entity, now: Entity): string {
  const [before, after] = [tagsOf(was), tagsOf(left)];
  const staying = tagsOf(now).filter((tag) => before.includes(tag) || !after.includes(tag));
  return JSON.stringify(distinct([...before.filter((tag) => !after.includes(tag)), ...staying]));
}
