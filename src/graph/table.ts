import { distinct } from "../base/lists.ts";
import type { Session } from "../db/database.ts";
import {
  type Column,
  type Columns,
  columnsWith,
  integer,
  name,
  type RowOf,
  type TableDefinition,
} from "../db/table.ts";
import type { ImportRule } from "./import-rule.ts";
import type { Fact, Span, Table } from "./schema.ts";
import type { IdKind, View } from "./view.ts";
import type { Delta, Writer } from "./writer.ts";

/** An edit closes one version of a row and adds the next. */
const versionColumns = {
  project_id: integer(),
  id: integer(),
  added_in: integer(),
  /** Null on the open version. */
  removed_in: integer().nullable(),
  /** The change that first wrote this content. It differs from `added_in` on a version that an undo restored. */
  origin: integer(),
};
export type Version = RowOf<typeof versionColumns>;
export type VersionOf<C extends Columns> = Version & RowOf<C>;

/** The row is attached to another: it goes when that does, follows it into a merge, and is erased with it. */
export const belongsTo = (table: string): Column<number> =>
  integer().with({ reference: { table, strength: "attached" } });
/** For the graph's own tables, whose code sees to it that the other row is there. Undo does not take it away. */
export const requires = (table: string): Column<number> =>
  integer().with({ reference: { table, strength: "required" } });
/** The other row may have gone, so this stands in the way of nothing. An import still renumbers it. */
export const pointsAt = (table: string): Column<number> => integer().with({ reference: { table, strength: "loose" } });
/** Attached, as by `belongsTo`, to the source of this name. */
export const belongsToSource = (): Column<string> => name().with({ owner: "source" });
/** Attached to a predicate, given as `predicateHead` does, while any fact has it. */
export const belongsToPredicate = (): Column<string> => name().with({ owner: "predicate" });
/** Whose row it is, who need be no entity. Erasing that name erases the row. */
export const belongsToPerson = (): Column<string> => name().with({ owner: "person" });
/** A place in an order, drawn from the project's counter. */
export const position = (): Column<number> => integer().with({ counter: "position" });
export const changeId = (): Column<number> => integer().with({ counter: "change" });

/** What the rows that a version points at said at the time. */
export interface Surroundings {
  name(entity: number | null): string;
  /** The name of what a fact is about. */
  subject(fact: number | null): string;
  words(span: Span): string;
}

/** The text, then any details. */
export type Description = [string, ...(string | false | null)[]];

/** What an erase takes away. */
export interface Erased {
  view: View;
  /** The names, sentences and words that the owner gave. */
  texts: readonly string[];
}

/** How a table takes part in the graph. All but `name` and `columns` may be left out. */
interface Rules<Row, Key extends string> {
  /** Besides those that refer or lead a `unique`, the columns by which open rows are found. */
  indexed?: Key[];
  /** No two open rows agree in all the columns of one of these. Undo brings back no second. */
  unique?: Key[][];
  /**
   * Rows that agree in these are one row: when a merge or an import brings two together, the one in place stays.
   * By default the first of `unique`, or else all that the row says.
   */
  identity?: Key[];
  /** The row that this column refers to exists only for rows like this one, and goes with the last of them. */
  keepsAlive?: {
    column: Key;
    /** If only some do. These stand in for the rows that keep them alive, and are not counted as their own kind. */
    onlyIf?(other: Version): boolean;
  };
  /** The columns that only say where a row stands. Users are not told of an edit to these alone. */
  layout?: Key[];
  /** How a row reads in a change's differences. Without it, the table is not shown. */
  history?: {
    kind: string;
    id?: IdKind;
    /** The entity that it concerns, if not the first that it refers to. */
    about?(row: Row): string;
    /** Undefined for a row that users do not see. */
    describe(row: Row, then: Surroundings): Description | undefined;
    /** Of some versions, what anyone but the owner is shown. By default, all. */
    disclose?(view: View, rows: Row[]): Promise<Row[]>;
  };
  /** How its rows are counted in a change's one line. Without it, they are not. */
  summary?: {
    noun: string;
    /** Not mentioned if the change touched one of these too. */
    unless?: string[];
    example?(row: Row, then: Surroundings): string;
    /** It gives examples only where no earlier table has. */
    secondary?: boolean;
  };
  /** Open rows that cannot stand beside some that an undo brings back, where `unique` cannot say so. */
  rivals?(view: View, returning: Row[]): Promise<Row[]>;
  /** Sees every batch of row changes, in a dry run too, and throws to refuse the write. */
  check?(tx: Writer, delta: Delta): Promise<void>;
  /** Likewise, but only for an agent's: what the owner's pins cover besides facts. */
  guard?(tx: Writer, delta: Delta): Promise<void>;
  /** Called when one entity's facts have gone to another, and before its attached rows do. It may write, or refuse. */
  onMerge?(tx: Writer, from: number, into: number): Promise<void>;
  /** Called when facts have been forgotten or rejected, by whatever operation. It may write. */
  onForget?(tx: Writer, facts: readonly Fact[]): Promise<void>;
  /** Only words given to `erase` leave it. A row that mentions an erased name or sentence stays, and is listed. */
  keepsMentions?: boolean;
  /** What to keep of a version, if not `blanked`, the copy without the erased words. Undefined drops the row. */
  onErase?(row: Row, blanked: Row, erased: Erased): Promise<Row | undefined> | Row | undefined;
  /** The field of erase's result that counts its rows. */
  erasedAs?: string;
  /** For an import into a project that is in use, where `identity` is not enough. */
  onImport?: ImportRule<Row>;
}

/** The rows of any table are handled whole, so one table's type stands for all. */
export interface VersionedTable extends TableDefinition<"masks">, Rules<Version, string> {
  identity: string[];
  /** The columns that refer to a row which must be there. */
  references: [column: string, target: Table][];
  /** Those of them by which it is attached. */
  attachments: [column: string, target: Table][];
}

/**
 * A table whose rows are versions, and so have history and undo, follow merges, are erased, exported, imported and
 * checked by `doctor`. List it after those that it refers to.
 */
export function versionedTable<C extends Columns>(
  given: Pick<TableDefinition<string, C>, "name" | "columns" | "indexes"> &
    Rules<VersionOf<NoInfer<C>>, keyof NoInfer<C> & string>,
): VersionedTable {
  const { name, indexed = [], unique = [] } = given;
  const table = { ...given, holds: "data", key: ["project_id", "id", "added_in"] } as unknown as VersionedTable;
  const referring = (...strengths: string[]): [string, Table][] =>
    columnsWith(table, ({ reference }) => reference)
      .filter(([, { strength }]) => strengths.includes(strength))
      .map(([column, reference]) => [column, reference.table as Table]);
  const references = referring("attached", "required");
  const owned = columnsWith(table, ({ owner }) => owner && owner !== "person");
  const open = distinct([...indexed, ...[...references, ...owned, ...unique].map(([column]) => column)]).map(
    (column) => [`${name}_by_${column}`, `(project_id, ${column}) WHERE removed_in IS NULL AND ${column} IS NOT NULL`],
  );
  return {
    ...table,
    references,
    attachments: referring("attached"),
    identity: given.identity ?? unique[0] ?? columnsWith(table, ({ counter }) => !counter).map(([column]) => column),
    columns: { ...versionColumns, ...given.columns },
    indexes: {
      [`${name}_added`]: "(project_id, added_in)",
      [`${name}_removed`]: "(project_id, removed_in) WHERE removed_in IS NOT NULL",
      ...Object.fromEntries(open),
      ...given.indexes,
    },
  };
}

export const isVersioned = (table: TableDefinition): table is VersionedTable => "references" in table;

/** Each after those that it refers to. */
export const versionedTables = ({ schema }: Pick<Session, "schema">): VersionedTable[] =>
  schema.tables.filter(isVersioned);

/** The column by which a table's rows belong to a source, a predicate or a person. */
export function ownerColumn(table: VersionedTable, kind: "source" | "predicate" | "person"): string | undefined {
  return columnsWith(table, ({ owner }) => owner === kind)[0]?.[0];
}

/** The table whose rows this one's keep alive. */
export function keptAliveBy({ references, keepsAlive }: VersionedTable): Table | undefined {
  return references.find(([column]) => column === keepsAlive?.column)?.[1];
}

/** Whether users are told of a row: it is no placeholder, and stands in for no other. */
export function isCounted(tables: readonly VersionedTable[], table: string, row: object): boolean {
  if ("hidden" in row && row.hidden) return false;
  return !tables.some(
    (other) => other.keepsAlive?.onlyIf && keptAliveBy(other) === table && other.keepsAlive.onlyIf(row as Version),
  );
}

export const cell = <Value = number>(row: Version, column: string): Value => row[column as keyof Version] as Value;

export const cells = <Value = number>(rows: readonly Version[], column: string): Value[] =>
  distinct(rows.map((row) => cell<Value>(row, column)));

/** Equal for rows that agree in these columns. */
export const signature = (row: Version, columns: readonly string[]): string =>
  JSON.stringify(columns.map((column) => cell(row, column)));

export const rowsWith = (view: View, table: Table, column: string, values: (string | number)[]): Promise<Version[]> =>
  view.find(table as "masks", column as "id", values);

/** Whether two versions of a row differ in nothing but their `layout`. */
export function onlyMoved({ layout, columns }: VersionedTable, was?: Version, is?: Version): boolean {
  if (!layout || !was || !is) return false;
  const said = Object.keys(columns).filter((column) => !(column in versionColumns) && !layout.includes(column));
  return said.every((column) => cell(was, column) === cell(is, column));
}
