import { CairnError } from "../../base/errors.ts";
import type { Schema, Session } from "../database.ts";
import { acceptFormat, EMPTY, stepsFrom } from "../format.ts";
import type { Connection } from "./connection.ts";

/** "Crn1" in the file's header. */
const APPLICATION_ID = 0x43726e31;

/** Only reads, so that a file that is refused stays as it was. */
export function formatOf(connection: Connection, schema: Schema): number {
  const [file] = connection.all<{ owner: number; tables: number }>(
    "select application_id as owner, (select count(*) from sqlite_schema) as tables from pragma_application_id",
  );
  if (file?.tables === 0) return EMPTY;
  if (file?.owner !== APPLICATION_ID) {
    throw new CairnError("foreign_database", {
      kind: "storage",
      message: `${connection.path} is another program's database. Nothing was changed.`,
      fix: "Point --db at a new file or at one of Cairn's.",
    });
  }
  const [format] = connection.all<{ version: number }>("select version from format");
  return acceptFormat(schema, format?.version, connection.path);
}

/** Call under the write lock, in one transaction: an interrupted migration then leaves nothing behind. */
export async function migrate(connection: Connection, session: Session): Promise<void> {
  const { schema } = session;
  for (const { ddl = "", only, run } of stepsFrom(formatOf(connection, schema), schema)) {
    connection.script(`${ddl} ${only?.sqlite ?? ""}`);
    await run?.(session);
  }
  connection.script(`PRAGMA application_id = ${APPLICATION_ID}`);
  await fixStatistics(connection);
}

/**
 * Without statistics SQLite takes `project_id = ?` for a narrow filter, and scans a project where it should seek.
 * These say that it narrows nothing, and that only the whole of a three-part key does, so that a new file and a large
 * one get the same plans.
 */
async function fixStatistics(connection: Connection): Promise<void> {
  connection.script("ANALYZE sqlite_schema; DELETE FROM sqlite_stat1");
  const indexes = connection.all<{ tbl: string; idx: string; columns: number; keyed: number; wide: number }>(
    `select t.name as tbl, i.name as idx, count(*) as columns, t.wr and i.origin = 'pk' as keyed,
       count(*) > 2 and i.origin = 'pk' and not max(c.name = 'added_in') as wide
     from pragma_table_list t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
     where t.type = 'table' group by 1, 2 having max(c.seqno = 0 and c.name = 'project_id')`,
  );
  await connection.each("insert into sqlite_stat1 values (?, ?, ?)", indexes, ({ tbl, idx, columns, keyed, wide }) => [
    tbl,
    keyed ? tbl : idx,
    [1_000_000, 1_000_000, wide ? 4096 : 4, 1, 1, 1].slice(0, columns + 1).join(" "),
  ]);
  connection.script("ANALYZE sqlite_schema");
}
