import type { Schema, Session } from "../database.ts";
import { overlaid } from "../overlay.ts";
import { Connection } from "./connection.ts";
import { sqliteSession } from "./session.ts";
import { sqliteTemporaries } from "./temporaries.ts";

interface Reader {
  connection: Connection;
  session: Session;
}

/** Read-only connections beside the main one, opened when first needed and kept for the next read. */
export class Readers {
  readonly #path: string;
  readonly #schema: Schema;
  readonly #idle: Reader[] = [];
  #closed = false;

  constructor(path: string, schema: Schema) {
    this.#path = path;
    this.#schema = schema;
  }

  rehearse<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.read((session, connection) => work(overlaid(session, sqliteTemporaries(connection))));
  }

  async read<T>(work: (session: Session, connection: Connection) => Promise<T>): Promise<T> {
    const reader = this.#idle.pop() ?? this.#open();
    const { connection, session } = reader;
    try {
      connection.begin();
      return await work(session, connection);
    } finally {
      if (connection.inTransaction) connection.all("rollback");
      if (this.#closed) connection.close();
      else this.#idle.push(reader);
    }
  }

  /** One that is in use closes when its read ends. */
  close(): void {
    this.#closed = true;
    for (const { connection } of this.#idle.splice(0)) connection.close();
  }

  #open(): Reader {
    const connection = new Connection(this.#path, { readOnly: true });
    connection.script("PRAGMA cache_size = -8000");
    return { connection, session: sqliteSession(connection, this.#schema) };
  }
}
