import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { rowsOf } from "./jobs.ts";

/** In lower case, every byte of a SQLite store's folder, or every cell of a PostgreSQL one. */
export async function storedText(db: string) {
  if (!db.startsWith("postgres")) {
    const files = readdirSync(dirname(db)).map((file) => join(dirname(db), file));
    // Not read here: closing a file drops every lock that this process holds on it.
    return execFileSync("cat", files, { maxBuffer: 2 ** 28, encoding: "latin1" }).toLowerCase();
  }
  const tables = await rowsOf(db, "select tablename from pg_tables where schemaname = current_schema()");
  expect(tables.length).toBeGreaterThan(15);
  let stored = "";
  for (const { tablename } of tables)
    for (const row of await rowsOf(db, `select * from ${tablename}`)) stored += ` ${Object.values(row).join(" ")}`;
  return stored.toLowerCase();
}
