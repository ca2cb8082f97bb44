import { setImmediate as nextTurn } from "node:timers/promises";
import type { KyselyPlugin } from "kysely";
import { CairnError } from "../base/errors.ts";
import { type Database, type Session, withWrite } from "../db/database.ts";

/** SQLite answers without a pause, so a cancellation would never be heard unless the call made one this often. */
const TURN_MS = 50;
const WRITES = ["InsertQueryNode", "UpdateQueryNode", "DeleteQueryNode"];

/**
 * What stops one call. Until it has stored something, any query stops it, and the transaction is rolled back.
 * After that it stops only where it reports progress, from which long work can be resumed. All else goes to its end.
 */
export class Cancellation {
  readonly signal: AbortSignal;
  readonly #possible: boolean;
  #stored = false;
  #turnEnds = performance.now() + TURN_MS;

  constructor(signal: AbortSignal | undefined) {
    this.signal = signal ?? new AbortController().signal;
    this.#possible = signal !== undefined;
  }

  /** The database as the call sees it. */
  watch(db: Database): Database {
    if (!this.#possible) return db;
    return {
      ...withWrite(db, (work) =>
        this.#transact((heeding) => db.write(heeding, this.#stored ? undefined : this.signal), work),
      ),
      rehearse: (work) => this.#transact((heeding) => db.rehearse(heeding), work, { keeps: false }),
      read: (work) => this.#transact((heeding) => db.read(heeding), work),
      readLong: (work) => this.#transact((heeding) => db.readLong(heeding), work),
    };
  }

  /** Whatever a cancelled call fails with, its caller is told the same. */
  explain(cause: unknown): unknown {
    if (!this.signal.aborted || (cause instanceof CairnError && cause.code === "cancelled")) return cause;
    if (!this.#stored) return cancelled("The call was cancelled.", "Call again if you want it after all.");
    return cancelled(
      "The call was cancelled between two batches, and those that it had finished are stored.",
      "Call again to go on from there. If history lists a change for it, undo takes that back.",
    );
  }

  async #transact<T>(
    begin: (work: (session: Session) => Promise<T>) => Promise<T>,
    work: (session: Session) => Promise<T>,
    { keeps = true } = {},
  ): Promise<T> {
    if (this.#stored) return begin(work);
    this.signal.throwIfAborted();
    let writes = false;
    const plugin: KyselyPlugin = {
      transformQuery({ node }) {
        writes ||= WRITES.includes(node.kind);
        return node;
      },
      transformResult: ({ result }) => this.#heed().then(() => result),
    };
    const result = await begin(async (session) => {
      const insert: Session["insert"] = (table, rows, ...rest) => {
        writes ||= rows.length > 0;
        return session.insert(table, rows, ...rest);
      };
      const original = session.original ?? session;
      const done = await work({ ...session, original, sql: session.sql.withPlugin(plugin), insert });
      await this.#heed(writes);
      return done;
    });
    this.#stored ||= writes && keeps;
    return result;
  }

  async #heed(now = false): Promise<void> {
    if (now || performance.now() > this.#turnEnds) {
      await nextTurn();
      this.#turnEnds = performance.now() + TURN_MS;
    }
    this.signal.throwIfAborted();
  }
}

export function cancelled(message: string, fix: string): CairnError {
  return new CairnError("cancelled", { kind: "conflict", message, fix });
}
