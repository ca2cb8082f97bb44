import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { Mutex, Semaphore, withTimeout } from "async-mutex";
import { sql } from "kysely";
import { targetOf } from "../../base/links.ts";
import type { Log } from "../../base/log.ts";
import type { Database, Schema, Session } from "../database.ts";
import { currentFormat, noteUpgrade, requireFormat } from "../format.ts";
import { longReads } from "../long-reads.ts";
import { letOthersWrite } from "../pacing.ts";
import { inTurn, writeEvents } from "../waiting.ts";
import { runAside } from "./aside.ts";
import { Connection } from "./connection.ts";
import { unwritable } from "./failures.ts";
import { type FileCheck, fileCheck } from "./health.ts";
import { patiently, showingLife } from "./patience.ts";
import { Readers } from "./readers.ts";
import { formatOf, migrate } from "./schema.ts";
import { sqliteSession } from "./session.ts";
import { advanceStamp, setStaleLogAside, startLog } from "./stale-log.ts";

const READERS_WAIT_MS = 5000;
/** How long a transaction may have the main connection before reads go round it. */
const SHORT_MS = 40;
const MOST_READS_BESIDE = 4;
const MERGE_PAGES = 2000;
/** On macOS, a sync without `fullfsync` leaves the data in the drive's cache. */
const SETTINGS = ["synchronous = FULL", "fullfsync = ON", "cache_size = -8000", "journal_size_limit = 33554432"]
  .map((one) => `PRAGMA ${one};`)
  .join("");

export class SqliteDatabase implements Database {
  readonly dialect = "sqlite";
  readonly location: string;
  readonly #connection: Connection;
  readonly #session: Session;
  readonly #file: FileCheck;
  readonly #readers: Readers;
  readonly #longReads = longReads();
  /** One transaction at a time on the connection. Not held while waiting for another process, so reads go on. */
  readonly #turn = new Mutex();
  #turnTakenAt = 0;
  readonly #readsBeside = new Semaphore(MOST_READS_BESIDE);
  /** Keeps this process's writes in the order they were asked for. */
  readonly #writers = new Semaphore(1);

  constructor(connection: Connection, schema: Schema) {
    this.location = connection.path;
    this.#connection = connection;
    this.#session = sqliteSession(connection, schema);
    this.#readers = new Readers(connection.path, schema);
    this.#file = fileCheck(connection.path);
  }

  /** The main connection has the warm cache. Beside a long transaction, another gives the last committed state. */
  read<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return patiently(async () => {
      const patience = Math.max(0, this.#turnTakenAt + SHORT_MS - performance.now());
      const turn = this.#turn.isLocked() ? withTimeout(this.#turn, patience) : this.#turn;
      const release = await turn.acquire().catch(() => undefined);
      if (!release) return this.#readsBeside.runExclusive(() => this.#readers.read(work));
      return this.#transact("begin", work).finally(release);
    });
  }

  async readLong<T>(work: (session: Session) => Promise<T>): Promise<T> {
    // The driver never waits, so a run of these would keep a signal from being heard.
    await nextTurn();
    return this.#longReads(() => patiently(() => this.#readers.read(work)));
  }

  rehearse<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return patiently(() => this.#readers.rehearse(this.#inKnownFormat(work)));
  }

  write<T>(work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#write(this.#inKnownFormat(work), signal);
  }

  /** Refuses the work if a newer Cairn has upgraded the store, as the work's own transaction sees it. */
  #inKnownFormat<T>(work: (session: Session) => Promise<T>): typeof work {
    return async (session) => {
      const format = await session.sql.selectFrom("format").select("version").executeTakeFirst();
      requireFormat(session.schema, format?.version, this.location);
      return work(session);
    };
  }

  upgrade(): Promise<void> {
    return this.#write((session) => migrate(this.#connection, session));
  }

  #write<T>(work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#asWriter(
      () =>
        this.#turn.runExclusive(() =>
          this.#transact("begin immediate", async (session) => {
            const before = this.#changes();
            const result = await showingLife(this.location, () => work(session));
            if (this.#changes() !== before) advanceStamp(this.#connection);
            writeEvents.emit("committing");
            return result;
          }),
        ),
      signal,
    );
  }

  /** Waits for this process's earlier writes, and then for the file's lock. */
  #asWriter<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return inTurn(this.#writers, signal, () => {
      // A write to a deleted file would be acknowledged, and lost when this process ends.
      this.#file.present();
      return patiently(attempt, { path: this.location, signal });
    });
  }

  #changes(): number {
    return this.#connection.all<{ n: number }>("select total_changes() as n")[0]?.n ?? 0;
  }

  check(): Promise<void> {
    return patiently(this.#file.readable);
  }

  size(): Promise<number> {
    const query = sql<{
      bytes: number;
    }>`select page_count * page_size as bytes from pragma_page_count, pragma_page_size`;
    return this.read(async (session) => (await query.execute(session.sql)).rows[0]?.bytes ?? 0);
  }

  async optimize(): Promise<void> {
    // A negative amount starts merging every segment into one; positive ones carry that merge on.
    for (let pages = -MERGE_PAGES; ; pages = MERGE_PAGES) {
      const merged = await this.write(async () => {
        const before = this.#changes();
        this.#connection.all("insert into substrings (substrings, rank) values ('merge', ?)", [pages]);
        return this.#changes() - before > 1;
      });
      if (!merged) return;
      await letOthersWrite();
    }
  }

  /**
   * `secure_delete` would not do: it misses the copies that earlier edits and page splits left behind. So the substring
   * index is merged, which drops its deleted words, the file is rewritten from the live rows, and the log is emptied.
   */
  async scrub(): Promise<boolean> {
    const alone = <T>(statement: string): Promise<T[]> =>
      this.#asWriter(() => this.#turn.runExclusive(() => this.#connection.all<T>(statement)));
    // Those that other processes ask for from here on stay pending.
    const pending = (await alone<{ id: string }>("select id from pending_scrubs")).map(({ id }) => id);
    const rewrite = `${SETTINGS} insert into substrings (substrings) values ('optimize'); vacuum`;
    await this.#asWriter(async () => {
      // A thread is slow to start, so none is while another process has the lock.
      await this.#turn.runExclusive(() => this.#transact("begin immediate", async () => {}));
      await showingLife(this.location, () => runAside(this.location, rewrite));
    });
    for (const deadline = Date.now() + READERS_WAIT_MS; Date.now() < deadline; await sleep(20)) {
      const [checkpoint] = await alone<{ busy: number }>("pragma wal_checkpoint(truncate)");
      if (checkpoint?.busy !== 0) continue;
      await this.write(({ sql }) => sql.deleteFrom("pending_scrubs").where("id", "in", pending).execute());
      return true;
    }
    return false;
  }

  close(): Promise<void> {
    this.#readers.close();
    return this.#writers.runExclusive(() => this.#turn.runExclusive(() => this.#connection.close()));
  }

  /** The caller holds the turn. */
  async #transact<T>(begin: string, work: (session: Session) => Promise<T>): Promise<T> {
    this.#turnTakenAt = performance.now();
    this.#connection.begin(begin);
    try {
      const result = await work(this.#session);
      this.#connection.all("commit");
      return result;
    } finally {
      if (this.#connection.inTransaction) this.#connection.all("rollback");
    }
  }
}

/** SQLite would let every user read a new file. Its log takes the same mode. */
function createPrivately(path: string): void {
  try {
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch {
    // It is there already, or opening it will say what is wrong.
  }
}

/** A file that is not `shared` keeps no write-ahead log, so it stands alone after each commit. */
export async function openSqlite(
  store: string,
  schema: Schema,
  { shared = true, log }: { shared?: boolean; log?: Log } = {},
): Promise<Database> {
  const path = targetOf(store);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw unwritable(path, error);
  }
  createPrivately(path);
  const aside = await setStaleLogAside(path);
  if (aside)
    log?.warn({}, `${path}-wal was left by an earlier file of that name, so it was not applied. It is now ${aside}.`);
  const connection = new Connection(path);
  try {
    const found = await patiently(() => formatOf(connection, schema));
    await patiently(() => connection.script(SETTINGS));
    if (shared) {
      await patiently(() => startLog(connection));
      connection.emptyLogAtClose();
    }
    const database = new SqliteDatabase(connection, schema);
    if (found < currentFormat(schema)) await database.upgrade();
    noteUpgrade(log, found, schema, path);
    return database;
  } catch (error) {
    connection.close();
    throw error;
  }
}
