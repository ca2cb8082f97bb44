import type { Log } from "../base/log.ts";
import { isPostgresUrl } from "../base/paths.ts";
import type { Database, Schema } from "./database.ts";
import { openSqliteBackup } from "./sqlite/backup.ts";
import { openSqlite } from "./sqlite/database.ts";

interface Opening {
  log?: Log;
  /** PostgreSQL need not be up until it is used. */
  lazily?: boolean;
}

/** Opens a PostgreSQL URL or a SQLite file's absolute path, and brings its schema up to date. */
export async function openDatabase(location: string, schema: Schema, { log, lazily }: Opening = {}): Promise<Database> {
  if (!isPostgresUrl(location)) return openSqlite(location, schema, { log });
  return (await import("./postgres/database.ts")).openPostgres(location, schema, { lazily, log });
}

/** Checks a backup and opens it for reading, at the current schema, without changing it. */
export function openBackup(path: string, schema: Schema): Promise<Database> {
  return openSqliteBackup(path, schema);
}

/** A new file for one process to fill. */
export function createBackup(path: string, schema: Schema): Promise<Database> {
  return openSqlite(path, schema, { shared: false });
}
