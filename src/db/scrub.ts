import { randomUUID } from "node:crypto";
import { asCairnError } from "../base/errors.ts";
import type { Database, Session } from "./database.ts";
import { defineTable, opaque, type RowsOf } from "./table.ts";

/** A row for each deletion whose text may still be in SQLite's files. `Database.scrub` removes those that it has seen to. */
export const pendingScrubs = defineTable({
  name: "pending_scrubs",
  holds: "session",
  columns: { id: opaque() },
  key: ["id"],
});

declare module "./database.ts" {
  interface Tables extends RowsOf<[typeof pendingScrubs]> {}
}

/** Call in the transaction that destroys something. If the process then dies, the next start cleans the files. */
export async function requestScrub(session: Session): Promise<void> {
  if (session.dialect === "sqlite") await session.insert("pending_scrubs", [{ id: randomUUID() }]);
}

export async function isScrubPending({ sql }: Session): Promise<boolean> {
  return (await sql.selectFrom("pending_scrubs").select("id").limit(1).executeTakeFirst()) !== undefined;
}

/** Clears what was deleted out of the store's files. If it cannot, it tells where the text still is, and gives false. */
export async function cleanFiles(db: Database, tell: (text: string) => void): Promise<boolean> {
  if (db.dialect === "postgres") {
    tell(
      "PostgreSQL keeps deleted text in dead rows and planner statistics until VACUUM (FULL, ANALYZE), and in its write-ahead log and replicas.",
    );
    return false;
  }
  const obstacle = await db.scrub().then(
    (done) => (done ? undefined : "Another process is in the middle of reading the database. Let it end, or close it."),
    (cause: unknown) => asCairnError(cause).text.replace("\n", " "),
  );
  if (obstacle)
    tell(
      `No call returns the deleted text, but it is still in the database's files. ${obstacle} Cairn tries again at each start, or run: cairn erase --finish`,
    );
  return obstacle === undefined;
}
