import type { SelectQueryBuilder } from "kysely";
import { chunks, distinct, idsOf } from "../base/lists.ts";
import type { Session, Tables } from "../db/database.ts";
import type { Project, Table, Versioned } from "./schema.ts";

export type Rows<T extends Table> = SelectQueryBuilder<Tables, T, Versioned[T]>;

/** No other call is answered while one statement runs on SQLite, or while its rows are read. */
export const ROWS_A_STATEMENT = 1000;

const ID_PREFIXES = { change: "c", entity: "e", fact: "f", passage: "p" } as const;
export type IdKind = keyof typeof ID_PREFIXES;

/** One project, as one transaction sees it. */
export class View {
  readonly session: Session;
  readonly project: Project;
  /** Any other is held to the project's policy, pins and rejections, and is shown no proposal or rejection. */
  readonly byOwner: boolean;
  /** The present. For a caller it is not always what the clock says: see `presentOf`. */
  readonly now: number;
  /** Who is calling, as the journal names them. */
  readonly user?: string;

  constructor(session: Session, project: Project, byOwner = false, now: number = Date.now(), user?: string) {
    this.session = session;
    this.project = project;
    this.byOwner = byOwner;
    this.now = now;
    this.user = user;
  }

  /** Every version of every row. Kysely cannot type a query over a generic table, hence the casts in this class. */
  versions<T extends Table>(table: T): Rows<T> {
    const query = this.session.sql.selectFrom(table as "facts").selectAll();
    return query.where("project_id", "=", this.project.id) as unknown as Rows<T>;
  }

  /** The rows as they stand. */
  open<T extends Table>(table: T): Rows<T> {
    return (this.versions(table) as unknown as Rows<"facts">).where("removed_in", "is", null) as unknown as Rows<T>;
  }

  /** The open rows whose column holds one of the values, in no particular order. */
  async find<T extends Table>(
    table: T,
    column: keyof Versioned[T] & string,
    values: readonly (string | number)[],
  ): Promise<Versioned[T][]> {
    if (values.length === 0) return [];
    const select = (some: readonly (string | number)[]): Promise<unknown[]> =>
      this.open(table as "facts")
        .where(column as "id", "in", some as number[])
        .execute();
    if (values.length <= ROWS_A_STATEMENT) return (await select(values)) as Versioned[T][];
    const found: unknown[] = [];
    // In order, so that each statement reads on where the last one stopped.
    const ordered = distinct(values).sort((a, b) => (a < b ? -1 : 1));
    for (const some of chunks(ordered, ROWS_A_STATEMENT)) for (const row of await select(some)) found.push(row);
    return found as Versioned[T][];
  }

  /** Likewise, where one value may have very many rows. */
  async findMany<T extends Table>(
    table: T,
    column: keyof Versioned[T] & string,
    values: number[],
  ): Promise<Versioned[T][]> {
    if (values.length === 0) return [];
    const query = this.open(table as "facts")
      .clearSelect()
      .select("id");
    return this.find(table, "id", idsOf(await query.where(column as "id", "in", values).execute()));
  }

  publicId(kind: IdKind, id: number): string {
    return `${ID_PREFIXES[kind]}${id}${this.project.tag}`;
  }

  /** The number in a public id, if the id is of this kind and this project. */
  parseId(kind: IdKind, text: string): number | undefined {
    const id = Number.parseInt(text.slice(1), 10);
    return Number.isSafeInteger(id) && this.publicId(kind, id) === text ? id : undefined;
  }
}
