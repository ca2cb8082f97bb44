import { chunks } from "../base/lists.ts";
import type { Session } from "../db/database.ts";
import { detach } from "./attached/detach.ts";
import type { Author } from "./graph.ts";
import { guard } from "./guard.ts";
import type { Content, Project, Table, Version, Versioned } from "./schema.ts";
import { cell, isCounted, onlyMoved, type VersionedTable, versionedTables } from "./table.ts";
import { ROWS_A_STATEMENT, View } from "./view.ts";

export interface RowChange<Row> {
  before?: Row;
  after?: Row;
}

export type Delta = { [T in Table]: RowChange<Versioned[T]>[] };

/** Keeps something derived from the graph, such as a search index, in step inside the same transaction. It never refuses a write. */
export type Follower = (view: View, delta: Delta) => Promise<void>;

/** How many rows of each table a change added, edited and removed. */
export type Tally = Partial<Record<Table, { added: number; edited: number; removed: number }>>;

/** A row before this change and now, and whether it is counted for users. */
interface Net {
  was?: Version;
  is?: Version;
  wasShown: boolean;
  isShown: boolean;
}

export const perTable = <V>(tables: readonly VersionedTable[], make: () => V): Record<Table, V> =>
  Object.fromEntries(tables.map(({ name }) => [name, make()])) as Record<Table, V>;

const loosens = (before: Version, after: Version | undefined): boolean =>
  !after || ("predicate" in before && "predicate" in after && before.predicate !== after.predicate);

/**
 * One change to one project, under that project's lock. Edits are staged, so that a call with thousands of items costs
 * a handful of statements; queries see them after `flush`, which also runs at the end.
 */
export class Writer extends View {
  readonly changeId: number;
  readonly connection: string;
  /** Set to record the change even if it alters no row. */
  mustRecord = false;
  readonly tables: readonly VersionedTable[] = versionedTables(this.session);
  readonly #followers: readonly Follower[];
  #staged = perTable(this.tables, () => new Map<number, RowChange<Version>>());
  readonly #net = perTable(this.tables, () => new Map<number, Net>());
  /** Versions that were removed or replaced, until what is attached to them has been seen to. */
  #closed = perTable(this.tables, (): Version[] => []);

  constructor(
    session: Session,
    project: Project,
    followers: readonly Follower[],
    { role, connection, user }: Author,
    now: number,
  ) {
    super(session, { ...project }, role === "owner", now, user);
    this.#followers = followers;
    this.connection = connection;
    this.changeId = this.nextId();
  }

  /** Ids and positions both come from the project's counter. */
  nextId(): number {
    return ++this.project.counter;
  }

  add<T extends Table>(table: T, content: Content<T>, id: number = this.nextId()): Versioned[T] {
    return this.#open(table, undefined, content, id, this.changeId);
  }

  edit<T extends Table>(table: T, row: Versioned[T], patch: Partial<Content<T>>): Versioned[T] {
    const same = Object.entries(patch).every(([column, value]) => row[column as keyof Version] === value);
    return same ? row : this.put(table, row, { ...row, ...patch, origin: this.changeId });
  }

  remove<T extends Table>(table: T, rows: Iterable<Versioned[T]>): void {
    for (const row of rows) this.#stage(table, row.id, row, undefined);
  }

  /** Makes `version` the open version of its row, in place of `current`. */
  put<T extends Table>(table: T, current: Versioned[T] | undefined, version: Versioned[T]): Versioned[T] {
    return this.#open(table, current, version, version.id, version.origin);
  }

  /** Drops the rows that were added since the last flush, and returns them. */
  withdraw<T extends Table>(table: T): Versioned[T][] {
    const added = [...this.#staged[table].values()].flatMap(({ after }) => after ?? []);
    for (const id of this.#staged[table].keys()) this.#net[table].delete(id);
    this.#staged[table].clear();
    return added as Versioned[T][];
  }

  async flush(): Promise<void> {
    const staged = this.#staged;
    this.#staged = perTable(this.tables, () => new Map());
    const delta = perTable(this.tables, (): RowChange<Version>[] => []);
    for (const { name: table } of this.tables) {
      delta[table] = [...staged[table].values()].filter(({ before, after }) => before ?? after);
      if (delta[table].length > 0) await this.#store(table, delta[table]);
    }
    if (this.tables.every(({ name }) => delta[name].length === 0)) return;
    if (!this.byOwner) await guard(this, delta as Delta);
    for (const table of this.tables) await table.check?.(this, delta as Delta);
    for (const follow of this.#followers) await follow(this, delta as Delta);
  }

  /** Flushes, and counts the net effect. There is none if nothing changed. */
  async finish(): Promise<Tally | undefined> {
    await this.flush();
    // Only now, since an undo or a merge passes through states in which a row is missing for a moment.
    while (this.tables.some(({ name }) => this.#closed[name].length > 0)) {
      const closed = this.#closed;
      this.#closed = perTable(this.tables, () => []);
      await detach(this, closed);
      await this.flush();
    }
    let tally: Tally | undefined = this.mustRecord ? {} : undefined;
    for (const declared of this.tables) {
      const { name: table, references } = declared;
      const counts = { added: 0, edited: 0, removed: 0 };
      const unchanged: number[] = [];
      for (const [id, { was, is, wasShown, isShown }] of this.#net[table]) {
        // An undo may bring the same content back under another entity.
        const isMoved = was && is && references.some(([column]) => cell(was, column) !== cell(is, column));
        if (was?.origin === is?.origin && !isMoved) {
          if (was) unchanged.push(id);
          this.#net[table].delete(id);
          continue;
        }
        tally ??= {};
        tally[table] = counts;
        if (onlyMoved(declared, was, is)) continue;
        if (isShown) counts[wasShown ? "edited" : "added"]++;
        else if (wasShown) counts.removed++;
      }
      if (unchanged.length > 0) await this.#reopen(table, unchanged);
    }
    return tally;
  }

  #open<T extends Table>(
    table: T,
    current: Version | undefined,
    content: object,
    id: number,
    origin: number,
  ): Versioned[T] {
    const version = { id, origin, project_id: this.project.id, added_in: this.changeId, removed_in: null };
    // A spread that more properties follow takes V8 several times as long, and gives each row a shape of its own.
    const row = Object.assign({}, content, version);
    this.#stage(table, id, current, row);
    return row as Versioned[T];
  }

  #stage(table: Table, id: number, current: Version | undefined, after: Version | undefined): void {
    const shown = (row: Version | undefined): boolean => row !== undefined && isCounted(this.tables, table, row);
    const earlier = this.#staged[table].get(id);
    this.#staged[table].set(id, { before: earlier ? earlier.before : current, after });
    const { was, wasShown } = this.#net[table].get(id) ?? { was: current, wasShown: shown(current) };
    this.#net[table].set(id, { was, wasShown, is: after, isShown: shown(after) });
  }

  async #store(table: Table, rows: RowChange<Version>[]): Promise<void> {
    const replaced = rows.map(({ before }) => before).filter((row) => row !== undefined);
    for (const { before, after } of rows) if (before && loosens(before, after)) this.#closed[table].push(before);
    const own = replaced.filter((row) => row.added_in === this.changeId).map((row) => row.id);
    const older = replaced.filter((row) => row.added_in !== this.changeId).map((row) => row.id);
    for (const ids of chunks(own, ROWS_A_STATEMENT)) await this.#dropOwn(table, ids);
    for (const ids of chunks(older, ROWS_A_STATEMENT)) await this.#setRemovedIn(table, ids, null, this.changeId);
    await this.session.insert(table, rows.map(({ after }) => after).filter(Boolean) as Versioned[Table][]);
  }

  /** For rows that this change altered and then put back, as undoing a change together with its undo does. */
  async #reopen(table: Table, ids: number[]): Promise<void> {
    await this.#dropOwn(table, ids);
    await this.#setRemovedIn(table, ids, this.changeId, null);
  }

  /** A version that this change both added and replaced was never visible, and is no part of history. */
  async #dropOwn(table: Table, ids: number[]): Promise<void> {
    await this.session.sql
      .deleteFrom(table)
      .where("project_id", "=", this.project.id)
      .where("id", "in", ids)
      .where("added_in", "=", this.changeId)
      .execute();
  }

  async #setRemovedIn(table: Table, ids: number[], from: number | null, to: number | null): Promise<void> {
    await this.session.sql
      .updateTable(table)
      .set({ removed_in: to })
      .where("project_id", "=", this.project.id)
      .where("id", "in", ids)
      .where("removed_in", from === null ? "is" : "=", from)
      .execute();
  }
}
