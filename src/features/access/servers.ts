import { hostname } from "node:os";
import { digest } from "../../base/text.ts";
import type { Database } from "../../db/database.ts";
import type { KnownServer } from "./tables.ts";

/** Servers that were killed leave their rows behind, so only the newest are kept. */
const MOST_KNOWN = 100;

/** This machine and this store. A copy of the file is another place. */
const placeOf = (db: Database): string => digest(`${hostname()} ${db.location}`);

export function announceServer(db: Database, server: Pick<KnownServer, "id" | "url">): Promise<void> {
  return db.write(async (session) => {
    const { sql } = session;
    await session.insert("servers", [{ ...server, place: placeOf(db), started_at: Date.now() }]);
    const oldest = sql.selectFrom("servers").select("started_at").orderBy("started_at", "desc");
    await sql.deleteFrom("servers").where("started_at", "<", oldest.limit(1).offset(MOST_KNOWN)).execute();
  });
}

/** The servers that were started here, newest first. Any of them may have stopped. */
export function serversHere(db: Database): Promise<KnownServer[]> {
  return db.read(({ sql }) =>
    sql.selectFrom("servers").selectAll().where("place", "=", placeOf(db)).orderBy("started_at", "desc").execute(),
  );
}

export async function forgetServer(db: Database, id: string): Promise<void> {
  await db.write(({ sql }) => sql.deleteFrom("servers").where("id", "=", id).execute());
}
