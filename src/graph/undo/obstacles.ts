import { byId, distinct, idsOf } from "../../base/lists.ts";
import type { Table, Version } from "../schema.ts";
import { cells, rowsWith, signature, type VersionedTable, versionedTables } from "../table.ts";
import type { View } from "../view.ts";
import { type Effect, goingIn } from "./effects.ts";

/** A row whose present state stands in the way of reversing a change. */
export interface Obstacle {
  table: Table;
  id: number;
  /** The `origin` of its open version, or 0 if it is absent. */
  state: number;
}

const present = (table: Table, rows: Version[]): Obstacle[] =>
  rows.map(({ id, origin }) => ({ table, id, state: origin }));

/** With `settling`, rival facts are none, as they will be made to take turns. */
export async function obstaclesTo(view: View, effects: Effect[], { settling = false } = {}): Promise<Obstacle[]> {
  const touched = new Set(effects.flatMap(({ added, closed }) => [...added, ...closed].map((row) => row.id)));
  const own: Obstacle[][] = [];
  const others: Obstacle[][] = [];
  for (const table of versionedTables(view.session)) {
    const effect = effects.find((one) => one.table === table.name);
    if (!effect) continue;
    own.push(await editedSince(view, effect));
    others.push(
      await dependents(view, effect),
      await missingTargets(view, table, effect.closed),
      settling && effect.table === "facts" ? [] : await rivals(view, table, effect.closed),
    );
  }
  // All tables draw ids from one counter, so an id alone says whether the change touched a row.
  return [...own.flat(), ...others.flat().filter(({ id }) => !touched.has(id))];
}

/** Rows that are no longer as the change left them. */
async function editedSince(view: View, { table, added, closed }: Effect): Promise<Obstacle[]> {
  const left = byId(added);
  const ids = distinct([...added, ...closed].map((row) => row.id));
  const current = byId(await rowsWith(view, table, "id", ids));
  return ids
    .map((id) => ({ table, id, state: current.get(id)?.origin ?? 0 }))
    .filter(({ id, state }) => state !== (left.get(id)?.origin ?? 0));
}

/** Rows that point at one that would go. */
async function dependents(view: View, effect: Effect): Promise<Obstacle[]> {
  const [table, going] = [effect.table, idsOf(goingIn(effect))];
  const found: Obstacle[][] = [];
  for (const { name: other, references } of versionedTables(view.session)) {
    for (const [column, target] of references) {
      if (target === table) found.push(present(other, await rowsWith(view, other, column, going)));
    }
  }
  return found.flat();
}

/** Absent rows that a returning one points at. */
async function missingTargets(view: View, { references }: VersionedTable, returning: Version[]): Promise<Obstacle[]> {
  const found: Obstacle[][] = [];
  for (const [column, target] of references) {
    const wanted = cells(returning, column);
    const there = byId(await rowsWith(view, target, "id", wanted));
    found.push(wanted.filter((id) => !there.has(id)).map((id) => ({ table: target, id, state: 0 })));
  }
  return found.flat();
}

/** Rows that cannot stand beside a returning one. */
async function rivals(view: View, table: VersionedTable, returning: Version[]): Promise<Obstacle[]> {
  if (returning.length === 0) return [];
  const found = [(await table.rivals?.(view, returning)) ?? []];
  for (const columns of table.unique ?? []) {
    const [first] = columns;
    const alike = await (first
      ? rowsWith(view, table.name, first, cells(returning, first))
      : view.open(table.name).execute());
    const taken = new Set(returning.map((row) => signature(row, columns)));
    found.push(alike.filter((row) => taken.has(signature(row, columns))));
  }
  return present(table.name, found.flat());
}
