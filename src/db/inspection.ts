import type { Database, Dialect, Schema } from "./database.ts";
import { creation } from "./format.ts";

/** A store that is opened only to be looked at: nothing is created, migrated or written. */
export interface Inspection {
  db: Database;
  /** `EMPTY` if it holds no store yet. */
  format: number;
  /** The names of its tables and indexes. */
  objects(): Promise<string[]>;
  /** What the database itself finds wrong with its files or indexes. */
  damage(): Promise<string[]>;
  /** Why this user could not write to it, if so. */
  unwritable(): Promise<string | undefined>;
  /** On PostgreSQL: the versions of pgvector in this database, and on its server. */
  pgvector?(): Promise<{ installed: string | null; available: string | null }>;
}

export function declaredObjects(schema: Schema, dialect: Dialect): string[] {
  const { ddl, only } = creation(schema);
  const made = `${ddl} ${only?.[dialect]}`.matchAll(/CREATE (?:VIRTUAL |UNIQUE )?(?:TABLE|INDEX) (\w+)/g);
  return [...made].map(([, name]) => name as string);
}
