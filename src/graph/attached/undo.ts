import { byId } from "../../base/lists.ts";
import { cells, keptAliveBy, rowsWith, versionedTables } from "../table.ts";
import type { Effect } from "../undo/effects.ts";
import type { View } from "../view.ts";

/**
 * A change's effects, without the rows that it happened to add first and that other changes keep alive too. So two
 * changes that merely share such a row never block each other's undo.
 */
export async function sparingShared(view: View, given: Effect[]): Promise<Effect[]> {
  const effects = new Map(given.map((effect) => [effect.table, effect]));
  for (const attached of versionedTables(view.session).reverse()) {
    const [target, column] = [keptAliveBy(attached), attached.keepsAlive?.column];
    const effect = target && effects.get(target);
    if (!effect || !column) continue;
    const returning = byId(effect.closed);
    const going = effect.added.filter((row) => !returning.has(row.id) && attached.keepsAlive?.onlyIf?.(row) !== false);
    const own = byId(effects.get(attached.name)?.added ?? []);
    const holders = await rowsWith(view, attached.name, column, cells(going, "id"));
    const spared = new Set(
      cells(
        holders.filter(({ id }) => !own.has(id)),
        column,
      ),
    );
    effects.set(target, { ...effect, added: effect.added.filter(({ id }) => !spared.has(id)) });
  }
  return [...effects.values()];
}
