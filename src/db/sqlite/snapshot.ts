import { CairnError } from "../../base/errors.ts";
import type { Schema } from "../database.ts";
import { runAside } from "./aside.ts";
import { Connection } from "./connection.ts";
import { patiently } from "./patience.ts";
import { formatOf } from "./schema.ts";

async function using<T>(connection: Connection, work: (connection: Connection) => T): Promise<T> {
  try {
    return await patiently(() => work(connection));
  } finally {
    connection.close();
  }
}

/** Writes one moment of a file, which is only read, into a new or empty one. Writers carry on meanwhile. */
export async function snapshotFile(from: string, to: string): Promise<void> {
  await patiently(() => runAside(from, `VACUUM INTO '${to.replaceAll("'", "''")}'`, { readOnly: true }));
}

export function formatOfFile(path: string, schema: Schema): Promise<number> {
  return using(new Connection(path, { readOnly: true }), (connection) => formatOf(connection, schema));
}

/** Only reads. Refuses a damaged file, another program's and a newer Cairn's; else gives its format version. */
export function inspectFile(path: string, schema: Schema): Promise<number> {
  return using(new Connection(path, { readOnly: true }), (connection) => {
    const found = formatOf(connection, schema);
    const verdict = connection.all<{ integrity_check: string }>("PRAGMA integrity_check(1)")[0]?.integrity_check;
    if (verdict === "ok") return found;
    throw new CairnError("database_damaged", {
      kind: "storage",
      message: `${path} is damaged (${verdict?.replaceAll("\n", " ")}).`,
      fix: "Use an earlier backup, or try `.recover` in the sqlite3 shell on a copy.",
    });
  });
}
