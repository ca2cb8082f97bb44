import { distinct } from "../base/lists.ts";
import type { Entity, Table, Versioned } from "./schema.ts";
import { cell, cells, signature, type Version, type VersionedTable } from "./table.ts";
import type { Writer } from "./writer.ts";

/** One batch of an export that is added to a project in use. */
export interface Importing {
  tx: Writer;
  /** What an id in the export is here. */
  idOf(id: number): number;
  /** Whether the export's row was skipped. */
  isDropped(id: number): boolean;
  /** Whether a row here came by this import. */
  isImported(id: number): boolean;
  /** The entities that earlier batches held back or, in a dry run, would have added. */
  unstored: ReadonlyMap<number, Entity>;
}

export type ImportVerdict<R> =
  | { add: R }
  | { skip: string }
  /** `revealed`: it was only a placeholder here. `outranked`: the export gives it a higher standing. */
  | { known: number; revealed?: boolean; outranked?: boolean };

/** How one table's rows meet those that a project has. Their declared references are already this project's ids. */
export interface ImportRule<R> {
  /** Called with the rows of a batch that the project had already, each with the project's own. */
  recordKnown?(known: { own: R; row: R }[], importing: Importing): Promise<void>;
  /** Moves what else depends on ids. */
  adapt?(row: R, importing: Importing): R;
  /** Loads what is needed to judge a batch. Judging a row may edit the one that it is known as. */
  prepare?(rows: R[], importing: Importing): Promise<(row: R, index: number) => ImportVerdict<R>>;
  /** Gives, for a row that would be added, the change that removed the same from here. It is then left out. */
  forgotten?(rows: R[], importing: Importing): Promise<(row: R) => number | undefined>;
  /** Such a row is added after all if a new fact or passage needs it. */
  returnsIfNeeded?: boolean;
  /** Names a row whose absence must always be reported, however many others were skipped. */
  named?(row: R): string;
  finish?(added: R[], importing: Importing): Promise<void>;
}

/** The project's own rows. An export's rows are never taken for each other, however alike they are. */
export async function existing<T extends Table>(
  { tx, isImported }: Importing,
  table: T,
  column: keyof Versioned[T] & string,
  values: readonly (string | number)[],
): Promise<Versioned[T][]> {
  return (await tx.find(table, column, distinct(values))).filter(({ id }) => !isImported(id));
}

/** For each of the rows, the project's own that agrees with it in these columns. */
async function twinsBy(
  { name, references }: VersionedTable,
  columns: readonly string[],
  rows: Version[],
  importing: Importing,
): Promise<(row: Version) => number | undefined> {
  const choices = [...references.map(([column]) => column).filter((column) => columns.includes(column)), ...columns];
  const finder = choices.find((column) => rows.every((row) => cell(row, column) !== null));
  const candidates = finder
    ? await existing(importing, name, finder as "id", cells(rows, finder))
    : (await importing.tx.open(name).execute()).filter(({ id }) => !importing.isImported(id));
  const ids = new Map(candidates.map((row) => [signature(row, columns), row.id]));
  return (row) => ids.get(signature(row, columns));
}

/** The default `prepare`: a row is known by its `identity`, and skipped if it would break another `unique`. */
export async function knownByIdentity(
  table: VersionedTable,
  rows: Version[],
  importing: Importing,
): Promise<(row: Version) => ImportVerdict<Version>> {
  const twin = await twinsBy(table, table.identity, rows, importing);
  const others = (table.unique ?? []).filter((columns) => columns !== table.identity);
  const rivals = await Promise.all(others.map((columns) => twinsBy(table, columns, rows, importing)));
  return (row) => {
    const [known, taken] = [twin(row), others[rivals.findIndex((rival) => rival(row))]];
    if (known !== undefined) return { known };
    return taken ? { skip: `a row of ${table.name} whose ${taken.join(" and ")} another has here` } : { add: row };
  };
}
