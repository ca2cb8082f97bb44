import { Semaphore } from "async-mutex";
import pg from "pg";
import type { Log } from "../../base/log.ts";
import { untilDone } from "../../base/until-done.ts";
import type { Database, Schema, Session } from "../database.ts";
import { currentFormat, noteUpgrade, requireFormat } from "../format.ts";
import { longReads, type Turns } from "../long-reads.ts";
import { overlaid, type Temporaries } from "../overlay.ts";
import { inTurn, LONG_WAIT_MS, writeEvents } from "../waiting.ts";
import { type PostgresAddress, parseAddress } from "./address.ts";
import { explainFailure } from "./failures.ts";
import { LockWatch } from "./lock-watch.ts";
import { Pool } from "./pool.ts";
import { formatOf, migrate, translate } from "./schema.ts";
import { postgresSession, type Query } from "./session.ts";

/**
 * Everything is set for one transaction only, and no statement is prepared by name, so a transaction pooler may hand
 * each one to any connection. Every query here is meant to seek; plans that ignore the values keep it so when a
 * project is too new for the statistics to know it.
 */
const SETTINGS = ["enable_seqscan = off", "plan_cache_mode = force_generic_plan", "jit = off"];
/** A process that hangs while it holds a project's lock loses it. */
const WRITE_SETTINGS = [
  "lock_timeout = 0",
  "idle_in_transaction_session_timeout = '120s'",
  "synchronous_commit = on",
  "gin_pending_list_limit = '128kB'",
];

const types: pg.CustomTypesConfig = {
  getTypeParser: ((oid: number, format: "text") =>
    oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid, format)) as typeof pg.types.getTypeParser,
};

/** An `upgrade` is a write to a store of any format, or to none. */
type Mode = "read" | "rehearsal" | "write" | "upgrade";

export class PostgresDatabase implements Database {
  readonly dialect = "postgres";
  readonly location: string;
  readonly #pool: Pool;
  readonly #prepare: () => Promise<void>;
  readonly #longReads: Turns;
  readonly #schema: Schema;
  readonly #begin: Record<Mode, (name: string) => string>;
  readonly #store: string;
  /** Writes that wait for a lock hold a connection each, and must leave some for reads. */
  readonly #writers: Semaphore;
  readonly #watch: LockWatch;
  readonly #sessions = new WeakMap<pg.PoolClient, { query: Query; session: Session }>();

  constructor(address: PostgresAddress, wanted: Schema, prepare = async (): Promise<void> => {}) {
    const { schema, poolSize, location } = address;
    this.#prepare = prepare;
    this.location = location;
    this.#schema = wanted;
    this.#pool = new Pool(address, { max: poolSize, types });
    this.#longReads = longReads(Math.floor(poolSize / 2));
    this.#store = `"${schema}"`;
    this.#writers = new Semaphore(poolSize - Math.ceil(poolSize / 3));
    this.#watch = new LockWatch(address);
    const set = (settings: string[]): string =>
      [`search_path = "${schema}"`, ...settings].map((one) => `; set local ${one}`).join("");
    const write = (name: string): string =>
      `begin isolation level read committed${set([...SETTINGS, ...WRITE_SETTINGS, `application_name = '${name}'`])}`;
    this.#begin = {
      read: () => `begin isolation level repeatable read read only${set(SETTINGS)}`,
      rehearsal: () => `begin isolation level repeatable read${set(SETTINGS)}; select version from format`,
      write: (name) => `${write(name)}; select version from format`,
      upgrade: write,
    };
  }

  async read<T>(work: (session: Session) => Promise<T>): Promise<T> {
    await this.#prepare();
    return this.transact("read", (_, session) => work(session));
  }

  readLong<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#longReads(() => this.read(work));
  }

  async write<T>(work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T> {
    await this.#prepare();
    return this.transact("write", (_, session) => work(session), signal);
  }

  async rehearse<T>(work: (session: Session) => Promise<T>): Promise<T> {
    await this.#prepare();
    const rehearsed = await this.transact("rehearsal", async (query, session) => {
      const allowed = await query("select where has_database_privilege(current_database(), 'temporary')");
      if (allowed.length === 0) return undefined;
      const temporaries: Temporaries = {
        store: this.#store,
        create: async (ddl) => void (await query(translate(ddl))),
        columnsOf: ({ columns }) => Object.keys(columns),
      };
      return { result: await work(overlaid(session, temporaries)) };
    });
    if (rehearsed) return rehearsed.result;
    // A user who may not have temporary tables can only write, and take it back.
    return this.transact("write", async (query, session) => {
      await query("savepoint rehearsal");
      const result = await work(session);
      await query("rollback to rehearsal");
      return result;
    });
  }

  async check(): Promise<void> {
    await this.#prepare();
    await this.transact("read", (query) => query("select version from format"));
  }

  async size(): Promise<number> {
    const sql = `select sum(pg_total_relation_size(oid))::bigint as bytes from pg_class
      where relnamespace = current_schema()::regnamespace and relkind = 'r'`;
    return (await this.transact("read", (query) => query<{ bytes: number }>(sql)))[0]?.bytes ?? 0;
  }

  optimize(): Promise<void> {
    return this.transact("write", async (query, session) => {
      await query("select gin_clean_pending_list('substrings_by_gram')");
      await query(`ANALYZE (SKIP_LOCKED) ${session.schema.tables.map(({ name }) => name).join(", ")}`);
    });
  }

  /** Dead rows and the write-ahead log are the server's to clear. */
  async scrub(): Promise<boolean> {
    return true;
  }

  async close(): Promise<void> {
    await this.#pool.end();
    await this.#watch.close();
  }

  transact<T>(mode: Mode, work: (query: Query, session: Session) => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (mode === "read" || mode === "rehearsal") return this.#transact(mode, work);
    return inTurn(this.#writers, signal, () => this.#watch.over(signal, (name) => this.#transact(mode, work, name)));
  }

  async #transact<T>(mode: Mode, work: (query: Query, session: Session) => Promise<T>, name = ""): Promise<T> {
    const client = await this.#pool.connect();
    const { query, session } = this.#bind(client);
    let broken = false;
    try {
      const [format] = await query<{ version: number }>(this.#begin[mode](name));
      requireFormat(this.#schema, format?.version, this.location);
      const result = await work(query, session);
      const committing = mode === "write" || mode === "upgrade";
      if (committing) writeEvents.emit("committing");
      await client
        .query(mode === "rehearsal" ? "rollback" : "commit")
        .catch((cause: unknown) => Promise.reject(explainFailure(cause, this.location, { committing })));
      return result;
    } catch (error) {
      broken = await client.query("rollback").then(
        () => false,
        () => true,
      );
      throw error;
    } finally {
      client.release(broken);
    }
  }

  #bind(client: pg.PoolClient): { query: Query; session: Session } {
    const known = this.#sessions.get(client);
    if (known) return known;
    const query: Query = async <Row>(sql: string, parameters?: readonly unknown[]): Promise<Row[]> => {
      try {
        // Several statements give a result each.
        return [await client.query(sql, parameters as unknown[])].flat().at(-1)?.rows as Row[];
      } catch (cause) {
        throw explainFailure(cause, this.location);
      }
    };
    const bound = { query, session: postgresSession(query, this.#schema) };
    this.#sessions.set(client, bound);
    return bound;
  }
}

/** With `lazily`, the server is first reached, and the store made or upgraded, when it is first used. */
export async function openPostgres(
  url: string,
  wanted: Schema,
  { lazily, log }: { lazily?: boolean; log?: Log } = {},
): Promise<Database> {
  const address = parseAddress(url);
  const { schema, location } = address;
  const prepare = untilDone(async () => {
    const found = await database.transact("read", (query) => {
      // Whoever has locked the whole store, as a restore does, holds up even this.
      const timer = setTimeout(() => writeEvents.emit("waiting"), LONG_WAIT_MS);
      return formatOf(query, schema, wanted, location).finally(() => clearTimeout(timer));
    });
    if (found < currentFormat(wanted))
      await database.transact("upgrade", (query, session) => migrate(query, session, schema, location));
    noteUpgrade(log, found, wanted, location);
  });
  const database: PostgresDatabase = new PostgresDatabase(address, wanted, prepare);
  try {
    if (!lazily) await prepare();
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
