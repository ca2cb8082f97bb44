import pg from "pg";
import type { PostgresAddress } from "./address.ts";
import { explainFailure } from "./failures.ts";
import { clearerOf, explainTls, refusesWay } from "./tls.ts";

const CONNECT_WAIT_MS = 10_000;
const QUEUE_WAIT_MS = 55_000;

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

/** Every connection that Cairn makes comes from one of these. */
export class Pool {
  readonly #address: PostgresAddress;
  /** One for each way to connect. The one that last worked is first. */
  #pools: pg.Pool[];

  constructor(address: PostgresAddress, config: pg.PoolConfig) {
    const { connectionString, ways } = address;
    this.#address = address;
    const shared = { Client, connectionTimeoutMillis: QUEUE_WAIT_MS, keepAlive: true, application_name: "cairn" };
    this.#pools = ways.map((ssl) =>
      new pg.Pool({ ...shared, ...config, connectionString, ssl })
        // A dropped connection fails its next query, and the pool replaces it. Unheard, the event would end the process.
        .on("error", () => {})
        .on("connect", (client) => client.on("error", () => {})),
    );
  }

  async connect(): Promise<pg.PoolClient> {
    const { url, location } = this.#address;
    const [first, second] = this.#pools as [pg.Pool, pg.Pool?];
    try {
      return await first.connect().catch(async (refusal: unknown) => {
        if (!second || !refusesWay(refusal)) throw refusal;
        const client = await second.connect().catch((cause: unknown) => Promise.reject(clearerOf(refusal, cause)));
        this.#pools = [second, first];
        return client;
      });
    } catch (cause) {
      throw explainTls(cause, url, location) ?? explainFailure(cause, location);
    }
  }

  async end(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }
}

export interface Statements {
  run(sql: string, parameters?: unknown[]): Promise<{ rows: unknown[] }>;
  close(): Promise<void>;
}

/** One connection, for a library that brings its own SQL and transactions. */
export function openStatements(address: PostgresAddress): Statements {
  const pool = new Pool(address, { max: 1 });
  return {
    async run(sql, parameters) {
      const client = await pool.connect();
      try {
        const result = await client.query(sql, parameters);
        client.release();
        return result;
      } catch (cause) {
        // It may be in a failed transaction.
        client.release(true);
        throw explainFailure(cause, address.location);
      }
    },
    close: () => pool.end(),
  };
}
