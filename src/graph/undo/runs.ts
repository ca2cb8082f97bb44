import { byId, idsOf } from "../../base/lists.ts";
import { changesById } from "../journal.ts";
import type { Change, Version } from "../schema.ts";
import { cell, cells } from "../table.ts";
import type { Writer } from "../writer.ts";
import { type Effect, goingIn } from "./effects.ts";
import { obstaclesTo } from "./obstacles.ts";
import type { Past } from "./past.ts";

/** A longer one is several runs, so that little is read in vain where one soon ends. */
const LONGEST_RUN = 200;

interface Bounds {
  past: Past;
  inEffect(change: Change): boolean;
  /** No change up to this one is part of the run. */
  after: number;
  /** Whether the undo would take back this change too, as the `index`th after the first. */
  isDue(change: Change, index: number): boolean;
}

/**
 * Changes that did nothing but edit the same row, one after another, go back in one step. Given the last and its effects,
 * this finds the `earlier` ones, newest first, and the effect of them all.
 */
export async function runEndingIn(
  tx: Writer,
  last: Change,
  effects: Effect[],
  { past, inEffect, after, isDue }: Bounds,
): Promise<{ earlier: Change[]; effects: Effect[] } | undefined> {
  const [effect] = effects;
  if (effects.length !== 1 || effect?.added.length !== 1 || effect.closed.length !== 1) return undefined;
  const { table, added, closed } = effect;
  const [left, was] = [added[0], closed[0]] as [Version, Version];
  if (left.id !== was.id || was.added_in <= after) return undefined;
  const [previous] = await changesById(tx, [was.added_in]);
  if (!previous || !isDue(previous, 0)) return undefined;

  const { references = [] } = tx.tables.find(({ name }) => name === table) ?? {};
  const isInPlace = (row: Version): boolean => references.every(([column]) => cell(row, column) === cell(left, column));
  const versions = await tx
    .versions(table as "masks")
    .where("id", "=", was.id)
    .where("added_in", "<=", was.added_in)
    .orderBy("added_in", "desc")
    .limit(LONGEST_RUN)
    .execute();
  const creator = (await past.of(table, [was.id])).get(was.id)?.creator ?? 0;
  const known = byId(await changesById(tx, [creator, ...versions.map((row) => row.added_in)]));
  // A row that outlived the undo of the change that added it may fall away at any step.
  const first = known.get(creator);
  if (!first || !inEffect(first)) return undefined;

  const edits: Change[] = [];
  for (const [index, version] of versions.entries()) {
    const [change, before] = [known.get(version.added_in), versions[index + 1]];
    if (!change || change.id <= after || change.id !== version.origin || before?.removed_in !== change.id) break;
    if (change.tally !== last.tally || change.reversal !== null || change.restores || change.parent_id !== null) break;
    if (!inEffect(change) || !isDue(change, index) || !isInPlace(version) || !isInPlace(before)) break;
    edits.push(change);
  }
  const wider = await touchingOthers(tx, idsOf(edits), was.id);
  const earlier = edits.filter(({ id }) => id > wider);
  if (earlier.length === 0) return undefined;
  const whole = [{ table, added, closed: [versions[earlier.length] as Version] }];
  return (await obstaclesTo(tx, whole)).length === 0 ? { earlier, effects: whole } : undefined;
}

/**
 * Whether an edited row stands in a target's way whatever it says: the target wrote it, or takes away what it points at.
 * A row that only has a name or a text that the target brings back is out of the way once that one edit is undone.
 */
export function blocksHoweverWorded(tx: Writer, [edit]: Effect[], target: Effect[]): boolean {
  const { references = [] } = tx.tables.find(({ name }) => name === edit?.table) ?? {};
  const rows = edit?.added ?? [];
  const pointedAt = new Set(references.flatMap(([column]) => cells(rows, column)));
  return target.some(
    (effect) =>
      [...effect.added, ...effect.closed].some(({ id }) => id === rows[0]?.id) ||
      goingIn(effect).some(({ id }) => pointedAt.has(id)),
  );
}

/** The newest of some changes that touched any row but this one, or 0. All tables draw ids from one counter. */
async function touchingOthers(tx: Writer, changes: number[], row: number): Promise<number> {
  let newest = 0;
  for (const { name } of changes.length > 0 ? tx.tables : []) {
    for (const column of ["added_in", "removed_in"] as const) {
      const others = tx
        .versions(name as "masks")
        .clearSelect()
        .select(column)
        .where("id", "!=", row);
      for (const other of await others.where(column, "in", changes).execute())
        newest = Math.max(newest, other[column] ?? 0);
    }
  }
  return newest;
}
