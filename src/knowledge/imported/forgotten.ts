import { byId, distinct, groupBy } from "../../base/lists.ts";
import { endsOf, factKey, overlap } from "../../graph/facts.ts";
import type { Importing } from "../../graph/import-rule.ts";
import { changesById } from "../../graph/journal.ts";
import type { Entity, Fact, Table, Versioned } from "../../graph/schema.ts";
import { cell, cells, signature } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";

/** For one of an export's rows, the change by which the project got rid of the same. */
type Remover<Row> = (row: Row) => number | undefined;

/**
 * The versions with one of these values that a change still in effect closed, newest first. What an import brought, and
 * its undo took away, does not count: the file may be imported again.
 */
async function removed<T extends Table>(
  view: View,
  table: T,
  column: string,
  values: string[],
): Promise<Versioned[T][]> {
  if (values.length === 0) return [];
  const closed = view.versions(table as "masks").where("removed_in", "is not", null);
  const rows = await closed.where(column as "id", "in", values as never[]).execute();
  const changes = byId(await changesById(view, [...cells(rows, "removed_in"), ...cells(rows, "origin")]));
  const restoring = [...changes.values()].some((change) => change.reversal !== null) && (await undoneRestore(view));
  return rows
    .filter(({ removed_in, origin }) => {
      const first = changes.get(origin);
      const unimported = first?.operation === "import" && first.undone_by !== null;
      return changes.get(removed_in ?? 0)?.undone_by === null && !unimported && origin > (restoring || 0);
    })
    .sort((a, b) => (b.removed_in ?? 0) - (a.removed_in ?? 0)) as unknown as Versioned[T][];
}

/** The import that brought the project's history, if it was undone. */
async function undoneRestore({ session, project }: View): Promise<number | undefined> {
  const imports = session.sql.selectFrom("changes").select("id").where("project_id", "=", project.id);
  return (await imports.where("restores", "=", 1).where("undone_by", "is not", null).executeTakeFirst())?.id;
}

/** For rows that are the same if they agree in these columns, the first of which is short. */
export function forgottenBy<T extends Table>(table: T, ...columns: [string, ...string[]]) {
  return async (rows: Versioned[T][], { tx }: Importing): Promise<Remover<Versioned[T]>> => {
    const gone = await removed(tx, table, columns[0], cells(rows, columns[0]));
    const alike = groupBy(gone, (row) => signature(row, columns));
    return (row) => alike.get(signature(row, columns))?.[0]?.removed_in ?? undefined;
  };
}

/** A fact may have gone with an entity, so it is looked for under every id that the names of its ends have had. */
export async function forgottenFacts(rows: Fact[], { tx, unstored }: Importing): Promise<Remover<Fact>> {
  const ends = await endsOf(
    tx,
    rows,
    distinct(rows.flatMap((row) => [row.subject_id, row.object_id])).flatMap((id) => unstored.get(id) ?? []),
  );
  const former = groupBy(
    await removed(tx, "entities", "name_key", cells([...ends.values()], "name_key")),
    (entity: Entity) => entity.name,
  );
  const idsFor = (id: number): number[] =>
    distinct([id, ...(former.get(ends.get(id)?.name ?? "") ?? []).map((entity) => entity.id)]);
  const keysOf = (row: Fact): string[] =>
    idsFor(row.subject_id).flatMap((subject_id) =>
      (row.object_id === null ? [null] : idsFor(row.object_id)).map((object_id) =>
        factKey({ ...row, subject_id, object_id }),
      ),
    );
  const gone = groupBy(await removed(tx, "facts", "key", distinct(rows.flatMap(keysOf))), (fact) => fact.key);
  const latest = byId(await tx.find("facts", "id", cells([...gone.values()].flat(), "id")));
  // A version that only made way for another in the same words was not forgotten.
  const isGone = (fact: Fact): boolean => latest.get(fact.id)?.key !== fact.key;
  return (row) => {
    const same = keysOf(row).flatMap((key) => gone.get(key) ?? []);
    const fact = same.find((old) => isGone(old) && (overlap(old, row) || old.valid_from_ms === row.valid_from_ms));
    return fact && cell(fact, "removed_in");
  };
}
