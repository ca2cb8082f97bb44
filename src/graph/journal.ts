import type { SelectQueryBuilder } from "kysely";
import { distinct } from "../base/lists.ts";
import { parseSince } from "../base/time.ts";
import type { Tables } from "../db/database.ts";
import type { Author } from "./graph.ts";
import type { Change } from "./schema.ts";
import type { View } from "./view.ts";
import type { Tally, Writer } from "./writer.ts";

/** What an undo did to other changes. Undoing the undo does the opposite. */
export interface Reversal {
  /** The changes that it was asked, or had, to take back. */
  targets: number[];
  /** Every change that it took out of effect, and every one that it put back by taking back an undo. */
  off: number[];
  on: number[];
  /** It took back, or worked around, another connection's changes. */
  shared?: boolean;
}

interface NewChange {
  author: Author;
  operation: string;
  tally: Tally;
  parent?: number;
  reversal?: Reversal;
  restores?: boolean;
}

export async function recordChange(
  tx: Writer,
  { author, operation, tally, parent, reversal, restores = false }: NewChange,
): Promise<void> {
  const { session, project } = tx;
  await session.insert("changes", [
    {
      project_id: project.id,
      id: tx.changeId,
      at: tx.now,
      user_name: author.user ?? null,
      client: author.client,
      connection: author.connection,
      by_owner: Number(tx.byOwner),
      operation,
      parent_id: parent ?? null,
      tally: JSON.stringify(tally),
      reversal: reversal ? JSON.stringify(reversal) : null,
      undone_by: null,
      restores: Number(restores),
    },
  ]);
  await session.sql
    .updateTable("projects")
    .set({ counter: project.counter, settled: "" })
    .where("id", "=", project.id)
    .execute();
  if (!reversal) return;
  const changes = session.sql.updateTable("changes").where("project_id", "=", project.id);
  await changes.set({ undone_by: tx.changeId }).where("id", "in", reversal.off).execute();
  await changes.set({ undone_by: null }).where("id", "in", reversal.on).execute();
}

export function changes(view: View): SelectQueryBuilder<Tables, "changes", Change> {
  return view.session.sql.selectFrom("changes").selectAll().where("project_id", "=", view.project.id);
}

/** The changes of the time since `since`. One that a clock far ahead misdated is of no known time, and is left out. */
export function changesSince(view: View, since: string | undefined): SelectQueryBuilder<Tables, "changes", Change> {
  if (since === undefined) return changes(view);
  return changes(view).where("at", ">=", parseSince(since, view.now)).where("at", "<=", view.now);
}

export async function changesById(view: View, ids: readonly number[]): Promise<Change[]> {
  return ids.length === 0 ? [] : changes(view).where("id", "in", ids).execute();
}

/** Long work is many changes; users see and undo them as one, by the id of the first. */
export function rootOf(change: Change): number {
  return change.parent_id ?? change.id;
}

/** The given changes, and every other batch of the same work. */
export async function withAllBatches(view: View, given: readonly Change[]): Promise<Change[]> {
  const roots = distinct(given.map(rootOf));
  return [...(await changesById(view, roots)), ...(await changes(view).where("parent_id", "in", roots).execute())];
}

export function reversalOf(change: Change): Reversal | undefined {
  return change.reversal === null ? undefined : (JSON.parse(change.reversal) as Reversal);
}

/** Gives a time to every change after the one named. Only for invented history. */
export async function backdate(view: View, after: number, at: number): Promise<void> {
  const later = view.session.sql
    .updateTable("changes")
    .where("project_id", "=", view.project.id)
    .where("id", ">", after);
  await later.set({ at }).execute();
}
