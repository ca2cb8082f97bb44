import { digest } from "../../base/text.ts";
import type { Database } from "../../db/database.ts";
import { ensureProject, lockProjectList } from "../../graph/projects.ts";
import { diskOf } from "./disk.ts";
import { reservation } from "./import-place.ts";

/** The project that first took in a store. */
export async function projectOfStore(db: Database, key: string): Promise<string | undefined> {
  const row = await db.read(({ sql }) =>
    sql
      .selectFrom("projects")
      .innerJoin("imports", "imports.project_id", "projects.id")
      .select("projects.name")
      .where("imports.store", "=", digest(diskOf(key).given(key)))
      .orderBy("projects.id")
      .executeTakeFirst(),
  );
  return row?.name;
}

/**
 * Stores of one kind may hold projects of the same names. The first to ask keeps those names, and each later one gets
 * a suffix for all of its own. The answer is recorded in the project `home`, with that suffix.
 */
export async function claimSuffix(db: Database, kind: string, key: string, home: string): Promise<string> {
  const known = await suffixOfStore(db, key);
  if (known !== undefined) return known;
  await db.write(async (session) => {
    await lockProjectList(session);
    const claims = await session.sql
      .selectFrom("imports")
      .select("store")
      .where("store", "in", [digest(kind), digest(`plain ${key}`), digest(`suffixed ${key}`)])
      .execute();
    if (claims.some(({ store }) => store !== digest(kind))) return;
    const isFirst = claims.length === 0;
    const { id } = await ensureProject(session, isFirst ? home : home + suffixFor(key));
    const keys = isFirst ? [kind, `plain ${key}`] : [`suffixed ${key}`];
    await session.insert(
      "imports",
      keys.map((claim) => reservation(id, claim)),
    );
  });
  return (await suffixOfStore(db, key)) ?? "";
}

/** What `claimSuffix` gave a store, if it has asked. */
export async function suffixOfStore(db: Database, key: string): Promise<string | undefined> {
  if ((await projectOfStore(db, `plain ${key}`)) !== undefined) return "";
  return (await projectOfStore(db, `suffixed ${key}`)) === undefined ? undefined : suffixFor(key);
}

/** Tells a store's project from those of other stores. */
export function suffixFor(key: string): string {
  return `-${digest(key)
    .replace(/[^a-z0-9]/gi, "")
    .slice(0, 6)
    .toLowerCase()}`;
}
