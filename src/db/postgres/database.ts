import pg from "pg";
import { CairnError } from "../../base/errors.ts";
import type { Database, Schema, Session } from "../database.ts";
import { currentFormat, requireFormat } from "../format.ts";
import { longReads, type Turns } from "../long-reads.ts";
import { explainFailure } from "./failures.ts";
import { formatOf, migrate } from "./schema.ts";
import { postgresSession, type Query } from "./session.ts";

const DEFAULT_POOL = 10;
const CONNECT_WAIT_MS = 10_000;
const QUEUE_WAIT_MS = 55_000;

/**
 * Everything is set for one transaction only, and no statement is prepared by name, so a transaction pooler may hand
 * each one to any connection. Every query here is meant to seek; plans that ignore the values keep it so when a
 * project is too new for the statistics to know it.
 */
const SETTINGS = ["enable_seqscan = off", "plan_cache_mode = force_generic_plan", "jit = off"];
/** A process that hangs while it holds a project's lock loses it. */
const WRITE_SETTINGS = [
  "lock_timeout = '55s'",
  "idle_in_transaction_session_timeout = '120s'",
  "synchronous_commit = on",
  "gin_pending_list_limit = '128kB'",
];

const types: pg.CustomTypesConfig = {
  getTypeParser: ((oid: number, format: "text") =>
    oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid, format)) as typeof pg.types.getTypeParser,
};

/** libpq's `connect_timeout` is in seconds, and 0 means no limit. */
function connectWaitOf(url: string | undefined): number {
  const seconds = Number.parseFloat((url && new URL(url).searchParams.get("connect_timeout")) ?? "");
  return seconds >= 0 ? seconds * 1000 : CONNECT_WAIT_MS;
}

/** The pool has one limit for reaching the server and for waiting its turn. A busy server deserves the longer one. */
class Client extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super({ ...config, connectionTimeoutMillis: connectWaitOf(config?.connectionString) });
  }

  /** When the driver itself gives up, as for want of a password, it leaves the socket open and the process alive. */
  override connect(): Promise<pg.Client>;
  override connect(done: (error: Error) => void): void;
  override connect(done?: (error: Error) => void): Promise<pg.Client> | undefined {
    if (!done) return super.connect();
    super.connect((error: Error) => {
      if (error) this.connection.stream.destroy();
      done(error);
    });
    return undefined;
  }
}

export interface PostgresAddress {
  connectionString: string;
  schema: string;
  poolSize: number;
  /** Fit to print. */
  location: string;
}

/** `schema` and `pool` in the URL are Cairn's; the rest is the driver's. */
export function parseAddress(given: string): PostgresAddress {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  const schema = url?.searchParams.get("schema") ?? "cairn";
  const poolSize = Number(url?.searchParams.get("pool") ?? DEFAULT_POOL);
  if (!url || !/^[a-z_][a-z0-9_]{0,40}$/.test(schema) || !(Number.isInteger(poolSize) && poolSize >= 2)) {
    throw new CairnError("bad_setting", {
      kind: "invalid",
      message: "The PostgreSQL URL cannot be read.",
      fix: "Write it like postgres://user:password@host:5432/database?schema=cairn&pool=10, with signs in the password percent-encoded, a lower-case schema and a pool of 2 or more.",
    });
  }
  url.searchParams.delete("schema");
  url.searchParams.delete("pool");
  const user = url.username ? `${url.username}@` : "";
  return {
    connectionString: url.href,
    schema,
    poolSize,
    location: `postgres://${user}${url.host}${url.pathname}?schema=${schema}`,
  };
}

export function openPool(config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({
    Client,
    connectionTimeoutMillis: QUEUE_WAIT_MS,
    keepAlive: true,
    application_name: "cairn",
    ...config,
  });
  // A dropped connection fails its next query, and the pool replaces it. Unheard, the event would end the process.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

export interface Statements {
  run(sql: string, parameters?: unknown[]): Promise<{ rows: unknown[] }>;
  close(): Promise<void>;
}

/** One connection, for a library that brings its own SQL and transactions. */
export function openStatements({ connectionString, location }: PostgresAddress): Statements {
  const pool = openPool({ connectionString, max: 1 });
  return {
    run: (sql, parameters) =>
      pool.query(sql, parameters).catch((cause: unknown) => Promise.reject(explainFailure(cause, location))),
    close: () => pool.end(),
  };
}

/** An `upgrade` is a write to a store of any format, or to none. */
type Mode = "read" | "write" | "upgrade";

export class PostgresDatabase implements Database {
  readonly dialect = "postgres";
  readonly location: string;
  readonly #pool: pg.Pool;
  readonly #longReads: Turns;
  readonly #schema: Schema;
  readonly #begin: Record<Mode, string>;
  readonly #sessions = new WeakMap<pg.PoolClient, { query: Query; session: Session }>();

  constructor({ connectionString, schema, poolSize, location }: PostgresAddress, wanted: Schema) {
    this.location = location;
    this.#schema = wanted;
    this.#pool = openPool({ connectionString, max: poolSize, types });
    this.#longReads = longReads(Math.floor(poolSize / 2));
    const set = (settings: string[]): string =>
      [`search_path = "${schema}"`, ...settings].map((one) => `; set local ${one}`).join("");
    const write = `begin isolation level read committed${set([...SETTINGS, ...WRITE_SETTINGS])}`;
    this.#begin = {
      read: `begin isolation level repeatable read read only${set(SETTINGS)}`,
      write: `${write}; select version from format`,
      upgrade: write,
    };
  }

  read<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.transact("read", (_, session) => work(session));
  }

  readLong<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#longReads(() => this.read(work));
  }

  write<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.transact("write", (_, session) => work(session));
  }

  async check(): Promise<void> {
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

  close(): Promise<void> {
    return this.#pool.end();
  }

  async transact<T>(mode: Mode, work: (query: Query, session: Session) => Promise<T>): Promise<T> {
    const client = await this.#pool
      .connect()
      .catch((cause: unknown) => Promise.reject(explainFailure(cause, this.location)));
    const { query, session } = this.#bind(client);
    let broken = false;
    try {
      const [format] = await query<{ version: number }>(this.#begin[mode]);
      requireFormat(this.#schema, format?.version, this.location);
      const result = await work(query, session);
      const committing = mode !== "read";
      await client
        .query("commit")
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

export async function openPostgres(url: string, wanted: Schema): Promise<Database> {
  const address = parseAddress(url);
  const { schema, location } = address;
  const database = new PostgresDatabase(address, wanted);
  try {
    const found = await database.transact("read", (query) => formatOf(query, schema, wanted, location));
    if (found < currentFormat(wanted))
      await database.transact("upgrade", (query, session) => migrate(query, session, schema, location));
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
