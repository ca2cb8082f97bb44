import { byId, idsOf } from "../../base/lists.ts";
import type { Table, Version } from "../schema.ts";
import { cells, keptAliveBy, rowsWith, versionedTables } from "../table.ts";
import { type Effect, goingIn } from "../undo/effects.ts";
import type { View } from "../view.ts";

/** What stays for as long as any writer's row refers to it, whoever added it. Each comes before what it refers to. */
export const SHARED = ["facts", "entities"] as const;

/** Those of some rows that another refers to, other than one that is `leaving`. */
export async function heldAmong(
  view: View,
  table: Table,
  ids: number[],
  { leaving, by }: { leaving?: Map<Table, Effect>; by?: [Table, string] } = {},
): Promise<Set<number>> {
  const pointers = versionedTables(view.session).flatMap(({ name, references }) =>
    references.filter(([, target]) => target === table).map(([column]): [Table, string] => [name, column]),
  );
  const held: number[][] = [];
  for (const [holder, column] of by ? [by] : pointers) {
    const own = byId(leaving?.get(holder)?.added ?? []);
    const others = (await rowsWith(view, holder, column, ids)).filter(({ id }) => !own.has(id));
    held.push(cells(others, column));
  }
  return new Set(held.flat());
}

/**
 * A change's effects, without the rows that it happened to add first and that other changes keep alive too. So two
 * changes that merely share such a row never block each other's undo. `also` has tables that any referrer keeps alive.
 */
export async function sparingShared(view: View, given: Effect[], also: readonly Table[] = []): Promise<Effect[]> {
  const leaving = new Map(given.map((effect) => [effect.table, effect]));
  async function spare(table: Table, by?: [Table, string], onlyIf?: (row: Version) => boolean): Promise<void> {
    const effect = leaving.get(table);
    if (!effect) return;
    const going = goingIn(effect).filter((row) => onlyIf?.(row) !== false);
    const spared = await heldAmong(view, table, idsOf(going), { leaving, by });
    leaving.set(table, { ...effect, added: effect.added.filter(({ id }) => !spared.has(id)) });
  }
  for (const attached of versionedTables(view.session).reverse()) {
    const { name, keepsAlive } = attached;
    const target = keptAliveBy(attached);
    if (target && keepsAlive) await spare(target, [name, keepsAlive.column], keepsAlive.onlyIf);
  }
  for (const table of also) await spare(table);
  return [...leaving.values()];
}
