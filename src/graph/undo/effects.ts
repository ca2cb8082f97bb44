import { sql } from "kysely";
import { byId, distinct } from "../../base/lists.ts";
import { changesById } from "../journal.ts";
import type { Change, Table, Version } from "../schema.ts";
import { versionedTables } from "../table.ts";
import type { Rows, View } from "../view.ts";

/** What one change did to one table: the versions it added, and those it closed. */
export interface Effect {
  table: Table;
  added: Version[];
  closed: Version[];
}

const versions = (view: View, table: Table): Rows<"masks"> => view.versions(table as "masks");

function openAt(rows: Rows<"masks">, change: number): Rows<"masks"> {
  return rows
    .where("added_in", "<", change)
    .where((eb) => eb.or([eb("removed_in", "is", null), eb("removed_in", ">", change)]));
}

/** Most changes write to few of the many tables, and one statement finds those. */
async function tablesWrittenBy({ session, project }: View, change: number): Promise<Table[]> {
  const rows = (table: string, column: string): string =>
    `(select count(*) from ${table} where project_id = given.project and ${column} = given.change)`;
  const tables = versionedTables(session).map(({ name }) => name);
  const counts = tables.map((name) => `${rows(name, "added_in")} + ${rows(name, "removed_in")} as "${name}"`);
  const given = sql`(select cast(${project.id} as bigint) as project, cast(${change} as bigint) as change)`;
  const query = sql<Record<Table, number>>`select ${sql.raw(counts.join())} from ${given} as given`;
  const [written] = (await query.execute(session.sql)).rows;
  return tables.filter((name) => written?.[name]);
}

export async function effectsOf(view: View, { id, restores }: Change): Promise<Effect[]> {
  const effects: Effect[] = [];
  const tables = restores ? versionedTables(view.session).map(({ name }) => name) : await tablesWrittenBy(view, id);
  for (const table of tables) {
    const all = versions(view, table);
    const added = await (restores ? openAt(all, id) : all.where("added_in", "=", id)).execute();
    const closed = await all.where("removed_in", "=", id).execute();
    if (added.length + closed.length > 0) effects.push({ table, added, closed });
  }
  return effects;
}

/** The rows that reversing an effect takes away. */
export function goingIn({ added, closed }: Effect): Version[] {
  const returning = byId(closed);
  return added.filter(({ id }) => !returning.has(id));
}

/** Every version of some rows, oldest first. */
export async function versionsOf(view: View, table: Table, ids: readonly number[]): Promise<Version[]> {
  const rows = ids.length === 0 ? [] : await versions(view, table).where("id", "in", ids).execute();
  return rows.sort((a, b) => a.added_in - b.added_in);
}

export async function lastVersions(view: View, table: Table, ids: readonly number[]): Promise<Version[]> {
  return [...byId(await versionsOf(view, table, ids)).values()];
}

/** The last versions of those absent rows that no one asked to remove: an undo took them, or a rejection an entity. */
export async function fallenAway(view: View, table: Table, ids: readonly number[]): Promise<Map<number, Version>> {
  const last = await lastVersions(view, table, ids);
  const removers = byId(await changesById(view, distinct(last.map((row) => row.removed_in))));
  // A remover that is not in the journal yet is the undo under way.
  const fell = (by?: Change): boolean =>
    !by || by.reversal !== null || (table === "entities" && by?.operation === "reject");
  return byId(last.filter((row) => fell(removers.get(row.removed_in ?? 0))));
}
