import { randomBytes } from "node:crypto";
import type { Session } from "../../db/database.ts";
import { listProjects, updateControl } from "../../graph/projects.ts";
import { withGeneration } from "../../graph/rebuild.ts";

/**
 * Empties a store that a backup is to fill. Gives what to run once it has, in the same transaction, so that nothing that
 * a running process or an agent still holds from before is taken for the backup's. That gives the ids of the
 * tokens that it revoked.
 */
export async function emptyStore(session: Session, tables: readonly string[]): Promise<() => Promise<string[]>> {
  const { sql } = session;
  const projects = await listProjects(session);
  const deleted = await sql.selectFrom("deleted_projects").selectAll().execute();
  const tokens = await sql.selectFrom("tokens").selectAll().execute();
  const running = await sql
    .selectFrom("jobs")
    .select(["project_id", "id", "attempts"])
    .where("state", "=", "running")
    .execute();
  for (const { id } of projects) {
    await session.substrings.clear(id);
    await session.neighbours?.drop(id);
  }
  for (const table of tables) await sql.deleteFrom(table as "changes").execute();

  return async () => {
    const restored = await listProjects(session);
    const generation = randomBytes(8).toString("hex");
    const given = new Map<string, number>();
    for (const { tag, counter } of projects) given.set(tag, Math.max(counter, given.get(tag) ?? 0));
    for (const project of restored) {
      // An id that was given out since the backup must not come to name something else.
      const counter = Math.max(project.counter, given.get(project.tag) ?? 0);
      await updateControl({ session, project }, { counter, derived: withGeneration(project, generation) });
    }
    const back = new Set(restored.map(({ id }) => id));
    const gone = [...projects, ...deleted].filter(({ id }) => !back.has(id));
    await session.insert(
      "deleted_projects",
      gone.map(({ id, tag }) => ({ id, tag })),
      ["id"],
    );
    // A store with no tokens admits anyone on loopback, so those that the backup lacks stay, revoked.
    const backedUp = new Set((await sql.selectFrom("tokens").select("id").execute()).map(({ id }) => id));
    const lacking = tokens.filter(({ id }) => !backedUp.has(id));
    const now = Date.now();
    await session.insert(
      "tokens",
      lacking.map((token) => ({ ...token, revoked_at: token.revoked_at ?? now })),
    );
    for (const { id, revoked_at } of tokens.filter((token) => token.revoked_at !== null))
      await sql.updateTable("tokens").set({ revoked_at }).where("id", "=", id).execute();
    // Voids the leases of workers that are further on than the backup.
    for (const { project_id, id, attempts } of running)
      await sql
        .updateTable("jobs")
        .set({ attempts: attempts + 1 })
        .where("project_id", "=", project_id)
        .where("id", "=", id)
        .execute();
    return lacking.filter(({ revoked_at }) => revoked_at === null).map(({ id }) => id);
  };
}
