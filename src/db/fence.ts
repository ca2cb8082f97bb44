// Cairn 0.1.0 reads a store's format only when it starts. If it is still running after an upgrade, the database itself has
// to refuse its writes. Later releases read the format in each write.
import type { Dialect } from "./database.ts";

/** On SQLite it is the name of a function, so that the error of a connection which lacks it says what to do. */
export const FENCE = "a newer Cairn has upgraded this store, so restart this one with that version";

/** The triggers that keep 0.1.0 from writing to these tables. */
export function fenceOff(tables: readonly string[]): Record<Dialect, string> {
  // The call is never made. It is enough that a statement cannot be compiled without the function.
  const sqlite = tables.flatMap((table) =>
    ["insert", "update", "delete"].map(
      (verb) =>
        `CREATE TRIGGER fence_${verb}_${table} BEFORE ${verb} ON ${table} WHEN 0 BEGIN SELECT "${FENCE}"(); END;`,
    ),
  );
  // Every write of 0.1.0 has both of these throughout, and no later release does.
  const byOldRelease =
    "current_setting('lock_timeout') = '55s' AND current_setting('idle_in_transaction_session_timeout') = '2min'";
  const postgres = [
    `CREATE FUNCTION fence() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE feature_not_supported USING MESSAGE = '${FENCE}'; END $$;`,
    ...tables.map(
      (table) => `CREATE TRIGGER fence BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON ${table}
        WHEN (${byOldRelease}) EXECUTE FUNCTION fence();`,
    ),
  ];
  return { sqlite: sqlite.join("\n"), postgres: postgres.join("\n") };
}
