import { DatabaseSync } from "@photostructure/sqlite";
import { FENCE } from "../../src/db/fence.ts";
import { runSql } from "./postgres.ts";

const isPostgres = (db: string) => db.startsWith("postgres");

/** Runs one statement on a store of either kind, behind Cairn's back. */
export async function runOn(db: string, sql: string) {
  if (isPostgres(db)) {
    const numeric = (value) => (typeof value === "string" && /^-?\d{1,15}$/.test(value) ? Number(value) : value);
    const rows = await runSql(db, sql);
    return rows.map((row) => Object.fromEntries(Object.entries(row).map(([key, value]) => [key, numeric(value)])));
  }
  const file = new DatabaseSync(db, { timeout: 10_000 });
  file.function(FENCE, () => null);
  try {
    return file
      .prepare(sql)
      .all()
      .map((row) => ({ ...row }));
  } finally {
    file.close();
  }
}

const SQLITE_SHAPE = `
  select t.name || '.' || c.name || ' ' || c.type || ' required ' || c."notnull" || ' key ' || c.pk
    || ' default ' || coalesce(c.dflt_value, 'none') as line from pragma_table_list t, pragma_table_info(t.name) c
    where t.name not like 'sqlite%'
  union all select name || ' ' || type || ' without rowid ' || wr from pragma_table_list where name not like 'sqlite%'
  union all select coalesce(sql, name) from sqlite_schema where (type != 'table' or sql like 'CREATE VIRTUAL%')
    and name not like 'fence%'`;

const POSTGRES_SHAPE = `
  select concat_ws(' ', table_name || '.' || column_name, data_type, collation_name, 'nullable', is_nullable,
    'default', column_default) as line from information_schema.columns where table_schema = current_schema()
  union all select replace(indexdef, current_schema() || '.', '') from pg_indexes where schemaname = current_schema()
  union all select proname || ' ' || prosrc from pg_proc where pronamespace = current_schema()::regnamespace
    and proname != 'fence'`;

/** A store's tables, columns and indexes, as lines that do not depend on how they came to be. */
export async function shapeOf(db: string): Promise<string[]> {
  const rows = await runOn(db, isPostgres(db) ? POSTGRES_SHAPE : SQLITE_SHAPE);
  return rows.map(({ line }) => line.replace(/\s+/g, " ")).sort();
}
