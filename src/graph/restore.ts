import type { Session } from "../db/database.ts";
import type { TableDefinition } from "../db/table.ts";
import { presentOf } from "./clock.ts";
import type { Author } from "./graph.ts";
import { recordChange } from "./journal.ts";
import { deleteProject, renameProject } from "./projects.ts";
import type { Project, Version } from "./schema.ts";
import { isVersioned, versionedTables } from "./table.ts";
import type { View } from "./view.ts";
import { type Delta, type Follower, perTable, type RowChange, type Tally, Writer } from "./writer.ts";

/**
 * Stores another store's rows as they are, outside the journal, in a project that no one uses yet. A table must come
 * after those that it points at.
 */
export async function restoreRows(
  view: View,
  followers: readonly Follower[],
  table: TableDefinition,
  given: readonly object[],
): Promise<void> {
  const { session, project } = view;
  // The rows are handled whole, so any one table's type stands for all.
  const rows = given.map((row) => ({ ...row, project_id: project.id }) as Version);
  await session.insert(table.name as "masks", rows as never[]);
  if (!isVersioned(table)) return;
  const delta = perTable(versionedTables(session), (): RowChange<Version>[] => []);
  // Followers see them as they see what an undo brings back: old ids, added now.
  delta[table.name] = rows
    .filter((row) => row.removed_in === null)
    .map((row) => ({ after: { ...row, added_in: project.counter + 1 } }));
  if (delta[table.name].length > 0) for (const follow of followers) await follow(view, delta as Delta);
}

/** Journals the arrival of everything that the project holds, as the change that takes it all away when undone. */
export async function recordRestore(view: View, author: Author, operation: string, tally: Tally): Promise<string> {
  const tx = new Writer(view.session, view.project, [], author, (await presentOf(view.session, view.project)).now);
  await recordChange(tx, { author, operation, tally, restores: true });
  return tx.publicId("change", tx.changeId);
}

/** Gives a project the name of an unused one, which goes. Its work, such as its jobs, passes to the newcomer. */
export async function replaceProject(session: Session, unused: Project, by: Project): Promise<void> {
  for (const { name } of session.schema.tables.filter(({ holds }) => holds === "work")) {
    const rows = session.sql.updateTable(name as "changes").where("project_id", "=", unused.id);
    await rows.set({ project_id: by.id }).execute();
  }
  await deleteProject(session, unused);
  await renameProject(session, by, unused.name, unused.old_name);
}
