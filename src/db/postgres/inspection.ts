import type { Schema } from "../database.ts";
import type { Inspection } from "../inspection.ts";
import { parseAddress } from "./address.ts";
import { PostgresDatabase } from "./database.ts";
import { formatOf } from "./schema.ts";

const OWN = "pg_class c join pg_namespace n on n.oid = c.relnamespace and n.nspname = $1";

export async function inspectPostgres(url: string, wanted: Schema): Promise<Inspection> {
  const address = parseAddress(url);
  const { schema, location } = address;
  const db = new PostgresDatabase(address, wanted);
  const names = async (sql: string): Promise<string[]> =>
    (await db.transact("read", (query) => query<{ name: string }>(sql, [schema]))).map(({ name }) => name);
  try {
    return {
      db,
      format: await db.transact("read", (query) => formatOf(query, schema, wanted, location)),
      objects: () => names(`select relname as name from ${OWN}`),
      damage: () =>
        names(`select 'the index ' || relname || ' is invalid' as name from ${OWN}
               join pg_index i on i.indexrelid = c.oid where not indisvalid`),
      unwritable: async () =>
        (
          await names(`
            select 'The server is a read-only standby.' as name where pg_is_in_recovery()
            union all select 'This user may not create the schema ' || $1 || '.'
              where not coalesce(has_schema_privilege((select oid from pg_namespace where nspname = $1), 'usage'),
                has_database_privilege(current_database(), 'create'))
            union all select 'This user may not write to the table ' || relname || '.' from ${OWN}
              where relkind = 'r' and not (has_table_privilege(c.oid, 'insert')
                and has_table_privilege(c.oid, 'update') and has_table_privilege(c.oid, 'delete'))`)
        )[0],
      pgvector: () =>
        db.transact("read", async (query) => {
          const [found] = await query<{ installed: string | null; available: string }>(
            "select installed_version as installed, default_version as available from pg_available_extensions where name = 'vector'",
          );
          return found ?? { installed: null, available: null };
        }),
    };
  } catch (error) {
    await db.close();
    throw error;
  }
}
