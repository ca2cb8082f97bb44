import type { Temporaries } from "../overlay.ts";
import type { Connection } from "./connection.ts";

/** Even a read-only connection may have temporary tables. Their file has no name, so not even a kill leaves it behind. */
export function sqliteTemporaries(connection: Connection): Temporaries {
  return {
    store: "main",

    async create(ddl, table, own): Promise<void> {
      connection.script(`${ddl}; ANALYZE temp.sqlite_schema`);
      // With the stored table's fixed statistics, it gets the same plans.
      const renamed = `iif(idx like 'sqlite_autoindex%', replace(idx, '_' || tbl || '_', '_' || ?2 || '_'), 'own_' || idx)`;
      connection.all(
        `insert into temp.sqlite_stat1 select ?2, ${renamed}, stat from main.sqlite_stat1 where tbl = ?1`,
        [table, own],
      );
      connection.script("ANALYZE temp.sqlite_schema");
    },

    columnsOf: (table) =>
      connection
        .all<{ name: string }>("select name from pragma_table_info(?, 'main') order by cid", [table.name])
        .map(({ name }) => name),
  };
}
