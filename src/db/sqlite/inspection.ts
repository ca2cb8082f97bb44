import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { targetOf } from "../../base/links.ts";
import type { Schema } from "../database.ts";
import type { Inspection } from "../inspection.ts";
import { Connection } from "./connection.ts";
import { SqliteDatabase } from "./database.ts";
import { patiently } from "./patience.ts";
import { formatOf } from "./schema.ts";
import { refuseStaleLog } from "./stale-log.ts";

/** The first of a database's files and its folder that this user may not write to. Where there is none yet, what would hold it. */
export function unwritablePath(store: string): string | undefined {
  const path = targetOf(store);
  let folder = dirname(path);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  return [path, `${path}-wal`, `${path}-shm`, folder].filter(existsSync).find((one) => {
    try {
      accessSync(one, constants.W_OK);
      return false;
    } catch {
      return true;
    }
  });
}

export async function inspectSqlite(path: string, schema: Schema): Promise<Inspection> {
  refuseStaleLog(path);
  const connection = new Connection(path, { readOnly: true });
  const column = (sql: string): Promise<string[]> =>
    patiently(() => connection.all<object>(sql).flatMap((row) => Object.values(row)));
  try {
    return {
      format: await patiently(() => formatOf(connection, schema)),
      db: new SqliteDatabase(connection, schema),
      objects: () => column("select name from sqlite_schema"),
      damage: async () => (await column("PRAGMA integrity_check(5)")).filter((line) => line !== "ok"),
      unwritable: async () => {
        const denied = unwritablePath(path);
        return denied && `This user may not write to ${denied}.`;
      },
    };
  } catch (error) {
    connection.close();
    throw error;
  }
}
