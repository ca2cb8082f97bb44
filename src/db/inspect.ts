import { isPostgresUrl } from "../base/paths.ts";
import type { Schema } from "./database.ts";
import type { Inspection } from "./inspection.ts";
import { inspectSqlite } from "./sqlite/inspection.ts";

/** Refuses what `openDatabase` refuses. A SQLite file must exist. */
export async function inspectDatabase(location: string, schema: Schema): Promise<Inspection> {
  const inspect = isPostgresUrl(location) ? (await import("./postgres/inspection.ts")).inspectPostgres : inspectSqlite;
  return inspect(location, schema);
}
