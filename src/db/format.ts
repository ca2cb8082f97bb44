import { CairnError } from "../base/errors.ts";
import type { Log } from "../base/log.ts";
import type { Schema, SchemaStep } from "./database.ts";
import { NEIGHBOURS_DDL } from "./postgres/neighbours.ts";
import { SUBSTRINGS_DDL as POSTGRES_SUBSTRINGS } from "./postgres/substrings.ts";
import { SUBSTRINGS_DDL as SQLITE_SUBSTRINGS } from "./sqlite/substrings.ts";
import { ddlOf } from "./table.ts";

/** The format version of a file or schema that holds no store yet. */
export const EMPTY = 0;

export function currentFormat({ migrations }: Schema): number {
  return migrations.at(-1)?.version ?? 1;
}

/** Gives the version in a store's `format` table, unless this Cairn cannot use it. */
export function acceptFormat(schema: Schema, version: number | undefined, location: string): number {
  if (version === undefined) {
    throw new CairnError("database_damaged", {
      kind: "storage",
      message: `${location} is damaged (it records no format version). Nothing was changed.`,
      fix: "Restore a backup.",
    });
  }
  if (version <= currentFormat(schema)) return version;
  throw new CairnError("newer_schema", {
    kind: "storage",
    message: `${location} was written by a newer Cairn: it has format version ${version}, and this one reads up to ${currentFormat(schema)}. Nothing was changed.`,
    fix: "Upgrade Cairn, or point --db at another database.",
  });
}

/** For a process that opened the store before a newer Cairn upgraded it. */
export function upgradedMeanwhile(what: string): CairnError {
  return new CairnError("store_upgraded", {
    kind: "storage",
    message: `Nothing was changed: a newer Cairn has upgraded ${what}, so this one can no longer write to it.`,
    fix: "Restart this process with the newer Cairn. In an MCP client, reconnect the server.",
  });
}

/** Call at the start of each write, with what its transaction reads in the `format` table. */
export function requireFormat(schema: Schema, version: number | undefined, location: string): void {
  if (version !== undefined && version > currentFormat(schema)) throw upgradedMeanwhile(location);
}

export function noteUpgrade(log: Log | undefined, found: number, schema: Schema, location: string): void {
  if (found !== EMPTY && found < currentFormat(schema))
    log?.info({}, `Upgraded ${location} to format ${currentFormat(schema)}, which an older Cairn cannot open.`);
}

/** What makes a new store, with the indexes that each database keeps in its own form. */
export function creation(schema: Schema): SchemaStep {
  const format = `CREATE TABLE format (version INTEGER NOT NULL); INSERT INTO format VALUES (${currentFormat(schema)});`;
  return {
    ddl: [...schema.tables.map(ddlOf), format].join("\n"),
    only: { sqlite: SQLITE_SUBSTRINGS, postgres: `${POSTGRES_SUBSTRINGS} ${NEIGHBOURS_DDL}` },
  };
}

/** What takes a store from version `found` to the current one. Run all of it in one transaction. */
export function stepsFrom(found: number, schema: Schema): SchemaStep[] {
  const current = currentFormat(schema);
  if (found === current) return [];
  if (found === EMPTY) return [creation(schema)];
  // PostgreSQL's lock waits for the writes under way, each of which has read the table, and holds back the next.
  const lock = { only: { postgres: "LOCK TABLE format;" } };
  const later = schema.migrations.filter(({ version }) => version > found);
  return [lock, ...later, { ddl: `UPDATE format SET version = ${current};` }];
}
