export interface ColumnTraits {
  type: "INTEGER" | "DOUBLE PRECISION" | "TEXT" | "BLOB";
  /** Of a text column: see `content`, `name` and `opaque`. */
  text?: "content" | "name" | "opaque";
  json?: boolean;
  nullable?: boolean;
  /** More of its DDL, such as a default. */
  constraint?: string;
  /** The graph's own meanings: see `graph/table.ts`. */
  reference?: { table: string; strength: "attached" | "required" | "loose" };
  owner?: "source" | "predicate" | "person" | "project";
  counter?: "position" | "change";
}

export class Column<Value> {
  declare readonly value: Value;
  readonly traits: ColumnTraits;

  constructor(traits: ColumnTraits) {
    this.traits = traits;
  }

  nullable(): Column<Value | null> {
    return this.with({ nullable: true });
  }

  /** Its text is JSON, whose strings are what is searched and erased. */
  json(): Column<Value> {
    return this.with({ json: true });
  }

  unique(): Column<Value> {
    return this.with({ constraint: "UNIQUE" });
  }

  default(sql: string | number): Column<Value> {
    return this.with({ constraint: `DEFAULT ${sql}` });
  }

  with(traits: Partial<ColumnTraits>): Column<Value> {
    return new Column({ ...this.traits, ...traits });
  }
}

/** Also a time, in UTC milliseconds, or a flag, as 0 or 1. */
export const integer = (): Column<number> => new Column({ type: "INTEGER" });
export const real = (): Column<number> => new Column({ type: "DOUBLE PRECISION" });
export const bytes = (): Column<Uint8Array> => new Column({ type: "BLOB" });
/** Text that a user wrote. */
export const content = (): Column<string> => new Column({ type: "TEXT", text: "content" });
/** Text that a user chose, and that something is found by. */
export const name = (): Column<string> => new Column({ type: "TEXT", text: "name" });
/** In a table of the whole store, a project's name or, as JSON, a list of them. `erase` reports it, and leaves it as it is. */
export const nameOfProject = (): Column<string> => name().with({ owner: "project" });
/** Text that holds none of a user's words: a digest, a date, one of a few fixed values. */
export const opaque = <Value extends string = string>(): Column<Value> => new Column({ type: "TEXT", text: "opaque" });

export type Columns = Record<string, Column<unknown>>;
export type RowOf<C extends Columns> = { -readonly [K in keyof C]: C[K]["value"] };
/** What to add to `Tables`, so that queries over these tables are typed. */
export type RowsOf<List extends readonly TableDefinition[]> = { [T in List[number] as T["name"]]: RowOf<T["columns"]> };

export interface TableDefinition<Name extends string = string, C extends Columns = Columns> {
  name: Name;
  /**
   * - `data`: a project's own. It is exported.
   * - `derived`: worked out from a project's data, and so made again on import.
   * - `work`: a project's work in this store. It is copied and backed up, but not exported.
   * - `store`: no project's own. It is copied and backed up.
   * - `session`: of use only while this store runs where it does. It stays behind.
   */
  holds: "data" | "derived" | "work" | "store" | "session";
  columns: C;
  /** A project's table has `project_id` first. */
  key: readonly string[];
  /** SQLite keeps the rows in the key's own tree, which suits short ones. */
  withoutRowid?: boolean;
  /** By name, what follows `ON table`. */
  indexes?: Record<string, string>;
  /** For `data` that only an unused project can import: what users call it. */
  title?: string;
}

export function defineTable<const Name extends string, C extends Columns>(
  table: TableDefinition<Name, C> & { key: readonly (keyof C)[] },
): TableDefinition<Name, C> {
  return table;
}

/** The columns for which `pick` gives something. */
export function columnsWith<T>(
  { columns }: TableDefinition,
  pick: (traits: ColumnTraits) => T,
): [string, Exclude<NonNullable<T>, false>][] {
  return Object.entries(columns).flatMap(([column, { traits }]) => {
    const picked = pick(traits);
    return picked ? [[column, picked as Exclude<NonNullable<T>, false>]] : [];
  });
}

/** In SQLite's types, which PostgreSQL translates. */
export function ddlOf({ name, columns, key, withoutRowid, indexes = {} }: TableDefinition): string {
  const lines = Object.entries(columns).map(([column, { traits }]) => {
    const isRowid = key.length === 1 && key[0] === column && traits.type === "INTEGER";
    return `${column} ${traits.type} ${traits.nullable || isRowid ? "" : "NOT NULL"} ${traits.constraint ?? ""}`;
  });
  return [
    `CREATE TABLE ${name} (${lines.join(", ")}, PRIMARY KEY (${key.join(", ")}))${withoutRowid ? " WITHOUT ROWID" : ""};`,
    ...Object.entries(indexes).map(([index, over]) => `CREATE INDEX ${index} ON ${name} ${over};`),
  ].join("\n");
}
