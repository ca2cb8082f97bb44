// Fills a PostgreSQL store with users, by copying the rows of one whom Cairn itself wrote and embedded.
import pg from "pg";

/** Runs `work` with a function that gives a statement's rows. */
export async function inSchema(url, schema, work) {
  const client = new pg.Client({ connectionString: url, options: `-c search_path=${schema}` });
  await client.connect();
  try {
    return await work(async (sql, parameters) => (await client.query(sql, parameters)).rows);
  } finally {
    await client.end();
  }
}

/** The store's one project, `users/1`, becomes `users/1` to `users/TOTAL`. */
export async function cloneUsers(url, schema, total) {
  const tables = await inSchema(url, schema, (query) =>
    query(
      `select table_name::text as name, array_agg(column_name::text order by ordinal_position) as columns
       from information_schema.columns where table_schema = current_schema() group by table_name
       having bool_or(column_name = 'project_id') or table_name in ('projects', 'substrings')
       order by table_name <> 'substrings'`,
    ),
  );
  const differing = {
    project_id: "n",
    set_id: "set_id + n",
    "vector_sets.id": "id + n",
    "projects.id": "n",
    "projects.name": "'users/' || n",
    "substrings.key": "key + ((n - 1) << 36)",
  };
  async function fill(query) {
    await query("set maintenance_work_mem = '256MB'; set synchronous_commit = off; set jit = off");
    for (let table = tables.shift(); table; table = tables.shift()) {
      const { name, columns } = table;
      if ((await query(`select from ${name} limit 1`)).length === 0) continue;
      // An index is built far more quickly than it is added to.
      const indexes = await query(
        `select indexrelid::regclass::text as index, pg_get_indexdef(indexrelid) as ddl from pg_index
         where indrelid = $1::regclass and not indisunique`,
        [name],
      );
      for (const { index } of indexes) await query(`drop index ${index}`);
      const values = columns.map((column) => differing[`${name}.${column}`] ?? differing[column] ?? `"${column}"`);
      await query(
        `with original as materialized (select * from ${name})
         insert into ${name} select ${values.join()} from generate_series(2, ${total}::bigint) n, original`,
      );
      for (const { ddl } of indexes) await query(ddl);
      if (name === "substrings") await query("alter index substrings_by_gram alter 1 set statistics 0");
      await query(`vacuum analyze ${name}`);
    }
  }
  await Promise.all([inSchema(url, schema, fill), inSchema(url, schema, fill)]);
}
