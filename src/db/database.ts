import type { Compilable, Insertable, Kysely, SelectQueryBuilder } from "kysely";
import type { TableDefinition } from "./table.ts";

/** Every table. Whoever declares some adds their row types here by declaration merging. */
export interface Tables {
  /** One row. */
  format: { version: number };
}

export type Dialect = "sqlite" | "postgres";

/** Finds rows whose text may contain a string. Callers lower-case both sides, and check each candidate. */
export interface SubstringIndex {
  add(project: number, rows: readonly { id: number; text: string }[]): Promise<void>;
  remove(project: number, ids: readonly number[]): Promise<void>;
  candidates(project: number, needle: string): Promise<number[]>;
  /** The ids in a half-open range for which it does not hold just these texts. */
  differing(project: number, range: [number, number], rows: readonly { id: number; text: string }[]): Promise<number[]>;
  /** Where `differing` is slow: true if one pass shows that it holds just these texts for a project. False proves nothing. */
  holdsJust?(project: number, texts: AsyncIterable<readonly { id: number; text: string }[]>): Promise<boolean>;
  clear(project: number): Promise<void>;
}

/** The database's own approximate index over a set of unit vectors. It can always be rebuilt from ordinary tables. */
export interface NeighbourIndex {
  /** False if this server cannot index such vectors. */
  create(project: number, set: number, dimensions: number): Promise<boolean>;
  /** The last `reached` given to `replace`. Undefined if the set has no index. */
  sequence(set: number): Promise<number | undefined>;
  /** Makes `rows` all that it holds in a half-open range of ids. A row with a known digest is left as it is. */
  replace(
    set: number,
    range: [number, number],
    rows: readonly { id: number; kind: number; digest: number; vector: Float32Array }[],
    reached: number,
  ): Promise<void>;
  remove(set: number, ids: readonly number[]): Promise<void>;
  /** What it holds in a half-open range, by id. */
  digests(set: number, range: [number, number]): Promise<Map<number, number>>;
  /** Whether the set is listed as having an index whose table is gone. */
  isLost(set: number): Promise<boolean>;
  /** Fewer than `most` does not mean that there are no more. */
  search(set: number, vector: Float32Array, kinds: readonly number[], most: number): Promise<number[]>;
  /** One set's index, or all of a project's. */
  drop(project: number, set?: number): Promise<void>;
}

/** One transaction. */
export interface Session {
  /** The one that this wraps, if any. Key by it what is kept for a transaction. */
  readonly original?: Session;
  readonly dialect: Dialect;
  readonly schema: Schema;
  /** `in` takes a list of any length, an empty one included, as a single parameter. */
  readonly sql: Kysely<Tables>;
  readonly substrings: SubstringIndex;
  readonly neighbours?: NeighbourIndex;
  /** Executes a read of hundreds of rows, by the quickest way that the driver has. An order needs a limit, and fractions may be rounded. */
  bulk<Row>(query: Compilable<Row> & { execute(): Promise<Row[]> }): Promise<Row[]>;
  /** In a write, makes the query hold its rows against other writers. On SQLite a write holds the whole file anyway. */
  locked<T extends keyof Tables, Row>(query: SelectQueryBuilder<Tables, T, Row>): SelectQueryBuilder<Tables, T, Row>;
  /** Likewise holds a name until the transaction ends, where there is no row to hold. Any number may hold it `shared`. */
  lock(name: string, options?: { shared: boolean }): Promise<void>;
  /** Likewise, but gives false instead of waiting. */
  tryLock(name: string): Promise<boolean>;
  /** Likewise holds the whole store: waits for the writes under way, and keeps out the next. */
  lockStore(): Promise<void>;
  /** The names of the tables with a primary key that are really there, whoever made them. */
  storedTables(): Promise<string[]>;
  /**
   * Inserts any number of rows, all with the same columns. With `key`, a row replaces the one that shares that key,
   * except that the columns in `summed` are added to it: numbers by sum, and bytes at the end.
   */
  insert<T extends keyof Tables>(
    table: T,
    rows: readonly Insertable<Tables[T]>[],
    key?: readonly (keyof Tables[T] & string)[],
    summed?: readonly (keyof Tables[T] & string)[],
  ): Promise<void>;
}

/**
 * Fills, from a store's rows, an index that each database keeps in its own form, and that is
 * no declared table. A copy or a restore runs it on the target, inside its transaction, once all rows are there.
 */
export type Rebuilder = (session: Session) => Promise<void>;

/** One step in making or upgrading a store. */
export interface SchemaStep {
  /** SQLite's DDL, with the types INTEGER, TEXT and BLOB only; other dialects translate it. */
  ddl?: string;
  /** What cannot be said portably. */
  only?: Partial<Record<Dialect, string>>;
  /** Runs after the DDL, in the same transaction. Later steps have not run, so `Tables` may promise too much. */
  run?(session: Session): Promise<void>;
}

/** A step from the format version before `version` to that one. A version may take several. */
export interface Migration extends SchemaStep {
  version: number;
}

export interface Schema {
  /** What a new store is made from. */
  tables: readonly TableDefinition[];
  /** What brings an older store to the same state, oldest first. */
  migrations: readonly Migration[];
  /** By name, the version of each kind of derived data. */
  derivedVersions: Record<string, number>;
}

/** Never await a model, the network or another transaction inside a transaction. */
export interface Database {
  /** The one that this wraps, if any. Key by it what is kept for a store. */
  readonly original?: Database;
  readonly dialect: Dialect;
  /** Where the data is, without any password. */
  readonly location: string;
  /** Runs in one snapshot. */
  read<T>(work: (session: Session) => Promise<T>): Promise<T>;
  /** Likewise, for work that may take seconds: other calls go on meanwhile. Only a few run at once, and the rest wait. */
  readLong<T>(work: (session: Session) => Promise<T>): Promise<T>;
  /** All or nothing; resolves once the commit is on disk. It waits for other writes until `signal` says to stop. */
  write<T>(work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** Runs a write on one snapshot, without any lock. It sees its own edits, but not in the search indexes. None is kept. */
  rehearse<T>(work: (session: Session) => Promise<T>): Promise<T>;
  /** Fails if the store cannot be reached and read just now. */
  check(): Promise<void>;
  /** The bytes that the whole store takes. */
  size(): Promise<number>;
  /** Tidies indexes and statistics after a bulk load, without shutting other writers out. */
  optimize(): Promise<void>;
  /**
   * Clears what was deleted out of the store's files, where a client can. False if another process still reads an
   * older state of them.
   */
  scrub(): Promise<boolean>;
  close(): Promise<void>;
}

/** The same database, with another way of writing. */
export function withWrite(db: Database, write: Database["write"]): Database {
  return {
    original: db.original ?? db,
    dialect: db.dialect,
    location: db.location,
    read: (work) => db.read(work),
    readLong: (work) => db.readLong(work),
    write,
    rehearse: (work) => db.rehearse(work),
    check: () => db.check(),
    size: () => db.size(),
    optimize: () => db.optimize(),
    scrub: () => db.scrub(),
    close: () => db.close(),
  };
}
