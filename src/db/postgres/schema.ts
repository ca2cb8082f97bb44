import { CairnError } from "../../base/errors.ts";
import type { Schema, Session } from "../database.ts";
import { acceptFormat, EMPTY, stepsFrom } from "../format.ts";
import type { Query } from "./session.ts";
import { primePlanner } from "./statistics.ts";

/** "C" sorts by UTF-8 bytes, as SQLite does. */
export function translate(ddl: string): string {
  return ddl
    .replace(/\bINTEGER\b/g, "bigint")
    .replace(/\bTEXT\b/g, 'text COLLATE "C"')
    .replace(/\bBLOB\b/g, "bytea")
    .replaceAll(" WITHOUT ROWID", "");
}

export async function formatOf(query: Query, schema: string, wanted: Schema, location: string): Promise<number> {
  const [found] = await query<{ tables: string[]; encoding: string }>(
    "select array(select tablename::text from pg_tables where schemaname = $1) as tables, current_setting('server_encoding') as encoding",
    [schema],
  );
  const { tables = [], encoding } = found ?? {};
  const refuse = (message: string, fix: string): CairnError =>
    new CairnError("foreign_database", { kind: "storage", message, fix });
  if (encoding !== "UTF8")
    throw refuse(`${location} has the encoding ${encoding}.`, "Create the database with ENCODING 'UTF8'.");
  if (tables.length === 0) return EMPTY;
  if (!tables.includes("format") || !tables.includes("substrings")) {
    throw refuse(
      `The schema ${schema} of ${location} holds another program's tables. Nothing was changed.`,
      "Add ?schema=NAME to the URL.",
    );
  }
  const [format] = await query<{ version: number }>("select version from format");
  return acceptFormat(wanted, format?.version, location);
}

/** Call in one transaction. Processes that start together take turns, and the later ones find nothing to do. */
export async function migrate(query: Query, session: Session, schema: string, location: string): Promise<void> {
  const wanted = session.schema;
  await query("select pg_advisory_xact_lock(hashtextextended('cairn migrations', 0))");
  const steps = stepsFrom(await formatOf(query, schema, wanted, location), wanted);
  if (steps.length === 0) return;
  // Even with IF NOT EXISTS, creating a schema needs a right that a user who was handed one may lack.
  const existing = await query("select from pg_namespace where nspname = $1", [schema]);
  if (existing.length === 0) await query(`CREATE SCHEMA "${schema}"`);
  for (const { ddl = "", only, run } of steps) {
    await query(`${translate(ddl)} ${only?.postgres ?? ""}`);
    await run?.(session);
  }
  await primePlanner(query);
}
