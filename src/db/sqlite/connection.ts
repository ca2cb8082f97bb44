import { createRequire } from "node:module";
import type { DatabaseSync } from "@photostructure/sqlite";
import { LRUCache } from "lru-cache";
import { chunks } from "../../base/lists.ts";
import { Pace } from "../../base/pace.ts";
import { FENCE } from "../fence.ts";
import { explainFailure } from "./failures.ts";

const ITEMS_A_STEP = 100;

/** On first use, which spares a client of a server or of PostgreSQL the time. */
const loadDriver = (): typeof DatabaseSync => createRequire(import.meta.url)("@photostructure/sqlite").DatabaseSync;

type Driver = InstanceType<typeof DatabaseSync>;

interface Prepared {
  statement: ReturnType<Driver["prepare"]>;
  columns: string[];
  /** What `bulk` runs in its place. */
  packed?: string;
}

/** The driver takes half as long again to make an object of a row as to make an array, and its objects are slow to read. */
function toRow(columns: readonly string[], values: readonly unknown[]): Record<string, unknown> {
  const row: Record<string, unknown> = {};
  for (let at = 0; at < columns.length; at++) row[columns[at] as string] = values[at];
  return row;
}

/** A blob comes as [hex]. A value so long that a thousand might not fit in one string comes as false. */
function packing({ name, type }: { name: string; type: string | null }): string {
  const column = `"${name}"`;
  const checked = `case when octet_length(${column}) > 65536 then json('false')
    when ${column} >= x'' then json_array(hex(${column})) else ${column} end`;
  return `json_group_array(${type === "INTEGER" ? column : checked}) as ${column}`;
}

/** Those that write through a log. */
const logging = new Set<Connection>();

/** For a process that is about to end. */
export function closeConnections(): void {
  for (const connection of logging) connection.close();
}

/** The only code that knows the SQLite driver. It has the API of `node:sqlite`. */
export class Connection {
  readonly path: string;
  /** The driver never waits, so a long transaction has to pause between statements. */
  readonly pace = new Pace();
  readonly #driver: Driver;
  readonly #statements = new LRUCache<string, Prepared>({ max: 500 });

  constructor(path: string, { readOnly = false } = {}) {
    this.path = path;
    this.#driver = this.#guard(() => new (loadDriver())(path, { readOnly }));
    if (!readOnly) this.#driver.function(FENCE, () => null);
  }

  get inTransaction(): boolean {
    return this.#driver.isTransaction;
  }

  begin(statement = "begin"): void {
    this.all(statement);
    this.pace.restart();
  }

  script(sql: string): void {
    this.#guard(() => this.#driver.exec(sql));
  }

  all<Row>(sql: string, parameters: readonly unknown[] = []): Row[] {
    return this.#guard(() => {
      const { statement, columns } = this.#prepare(sql);
      return statement.all(...parameters).map((values: unknown[]) => toRow(columns, values) as Row);
    });
  }

  /**
   * The same for a read of hundreds of rows, in about half the time: each column crosses from the driver as one JSON text.
   * An order holds only if the query has a limit.
   */
  bulk<Row>(sql: string, parameters: readonly unknown[] = []): Row[] {
    const plain = this.#guard(() => this.#prepare(sql));
    const { columns, statement } = plain;
    plain.packed ??= `select ${statement.columns().map(packing)} from (${sql}) as packed`;
    const [packed] = this.all<Record<string, string>>(plain.packed, parameters);
    const blank = toRow(columns, []);
    const rows: Record<string, unknown>[] = [];
    for (const column of columns) {
      const values = JSON.parse(packed?.[column] ?? "[]") as unknown[];
      while (rows.length < values.length) rows.push({ ...blank });
      for (let at = 0; at < values.length; at++) {
        const value = values[at];
        if (value === false) return this.all(sql, parameters);
        (rows[at] as typeof blank)[column] = Array.isArray(value) ? Buffer.from(value[0], "hex") : value;
      }
    }
    return rows as Row[];
  }

  /** Runs one statement once for each item. */
  async each<T>(sql: string, items: readonly T[], parametersOf: (item: T) => unknown[]): Promise<void> {
    for (const some of chunks(items, ITEMS_A_STEP)) {
      this.#guard(() => {
        const { statement } = this.#prepare(sql);
        for (const item of some) statement.all(...parametersOf(item));
      });
      await this.pace.step();
    }
  }

  /** From now on, closing moves what is in the log into the file. */
  emptyLogAtClose(): void {
    logging.add(this);
  }

  /**
   * The driver cannot finalise a statement, so after `all` or `each` the file stays open, and SQLite leaves its log as it
   * is, until the next garbage collection. A process that is ending may never reach one.
   */
  close(): void {
    if (logging.delete(this)) {
      try {
        this.script(`${this.inTransaction ? "ROLLBACK;" : ""} PRAGMA wal_checkpoint(TRUNCATE)`);
      } catch {
        // What was committed is safe in the log, for whoever opens the file next.
      }
    }
    this.#statements.clear();
    if (this.#driver.isOpen) this.#driver.close();
  }

  #prepare(sql: string): Prepared {
    let prepared = this.#statements.get(sql);
    if (!prepared) {
      const statement = this.#driver.prepare(sql);
      statement.setReturnArrays(true);
      prepared = { statement, columns: statement.columns().map(({ name }) => name) };
      this.#statements.set(sql, prepared);
    }
    return prepared;
  }

  #guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw explainFailure(error, this.path);
    }
  }
}
