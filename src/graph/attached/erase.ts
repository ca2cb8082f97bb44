import { predicateHead } from "../facts.ts";
import type { Rewriter } from "../rewrite.ts";
import type { Table, Version } from "../schema.ts";
import { cell, cells, keptAliveBy, ownerColumn, type VersionedTable, versionedTables } from "../table.ts";
import type { View } from "../view.ts";

/**
 * Erases every version that is attached to a row in `gone`, to `source`, or to a predicate that no fact has ever had.
 * Call it after the facts are erased and before the entities: those that only erased rows kept alive are added to `gone`.
 */
export async function eraseAttached(
  view: View,
  rewriter: Rewriter,
  gone: Set<number>,
  source: string | undefined,
): Promise<void> {
  const said = await view.versions("facts").clearSelect().select("predicate").distinct().execute();
  const predicates = new Set([null, ...said.map(({ predicate }) => predicate && predicateHead(predicate))]);

  // What goes in one pass may have kept alive a row that the pass has left behind.
  for (let size = -1; size !== gone.size; ) {
    size = gone.size;
    for (const attached of versionedTables(view.session)) {
      const { attachments, keepsAlive } = attached;
      const [named, predicate] = [ownerColumn(attached, "source"), ownerColumn(attached, "predicate")];
      if (attachments.length === 0 && !named && !predicate) continue;
      const goes = (row: Version): boolean =>
        gone.has(row.id) ||
        attachments.some(([column]) => gone.has(cell(row, column))) ||
        (named !== undefined && cell<string>(row, named) === source) ||
        (predicate !== undefined && !predicates.has(cell<string>(row, predicate)));
      const [loose, used] = [new Set<number>(), new Set<number>()];
      await rewriter.each(attached.name, (versions) => {
        const whole = goes(versions.at(-1) as Version);
        const left = versions.map((row) => (whole || goes(row) ? undefined : row));
        for (const [index, row] of versions.entries()) {
          if (whole) gone.add(row.id);
          if (keepsAlive) (left[index] ? used : loose).add(cell(row, keepsAlive.column));
        }
        return left;
      });
      const target = keptAliveBy(attached);
      const unheld = [...loose].filter((id) => !used.has(id));
      if (target && unheld.length > 0)
        for (const id of await dispensable(view, target, unheld, keepsAlive)) gone.add(id);
    }
  }
}

async function dispensable(
  view: View,
  table: Table,
  ids: number[],
  keeper: VersionedTable["keepsAlive"],
): Promise<number[]> {
  const rows = await view
    .versions(table as "masks")
    .where("id", "in", ids)
    .execute();
  const facts = await view
    .versions("facts")
    .where((eb) => eb.or([eb("subject_id", "in", ids), eb("object_id", "in", ids)]))
    .execute();
  const wanted = rows.filter((row) => keeper?.onlyIf?.(row) === false);
  const kept = new Set([...cells(wanted, "id"), ...cells(facts, "subject_id"), ...cells(facts, "object_id")]);
  return ids.filter((id) => !kept.has(id));
}
