import type { ForeignDatabase, ForeignOptions } from "../foreign.ts";
import { parseAddress } from "./address.ts";
import { explainFailure } from "./failures.ts";
import { Pool } from "./pool.ts";

/** Tables are looked for in the URL's `schema`, if it has one, and then along the connection's search path. */
export async function openForeignPostgres(
  url: string,
  { onlySchema, ...options }: ForeignOptions,
): Promise<ForeignDatabase> {
  const address = parseAddress(url, { anySchema: true });
  const location = address.location.replace(/\?.*/, "");
  const schema = address.url.searchParams.get("schema");
  const fail = (cause: unknown): Promise<never> => Promise.reject(explainFailure(cause, location));
  const pool = new Pool({ ...address, location }, { max: 1, ...options });
  const client = await pool.connect();

  async function all<Row>(sql: string, parameters: readonly unknown[] = []): Promise<Row[]> {
    let place = 0;
    const numbered = sql.replaceAll("?", () => `$${++place}`);
    return (await client.query(numbered, [...parameters]).catch(fail)).rows as Row[];
  }
  async function close(): Promise<void> {
    client.release(true);
    await pool.end();
  }

  await all("begin isolation level repeatable read read only").catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    all,
    close,
    // By its columns, since Cairn's own schema may come first on the path and have a table of the same name.
    async table(name, columns) {
      const [found] = await all<{ name: string }>(
        `select format('%I.%I', n.nspname, t.relname) as name
         from unnest(?::name || current_schemas(false)) with ordinality path (schema, place)
         join pg_namespace n on n.nspname = path.schema
         join pg_class t on t.relnamespace = n.oid and t.relname = ?
         where ?::name[] <@ array(select attname from pg_attribute where attrelid = t.oid) and (path.place = 1 or ?)
         order by path.place limit 1`,
        [schema, name, columns, !(onlySchema && schema)],
      );
      return found?.name;
    },
  };
}
