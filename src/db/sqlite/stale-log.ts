// SQLite replays whatever log has a file's name, even one that a killed process left for the file that had the name
// before. So a file's header holds a stamp, which starts at random and grows by one with each write. Each write thereby
// puts the header in the log, and the log is the file's own only if its stamps carry on from the file's.

import { randomBytes, randomInt } from "node:crypto";
import { closeSync, linkSync, openSync, readSync, renameSync, rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CairnError } from "../../base/errors.ts";
import { targetOf } from "../../base/links.ts";
import { Connection } from "./connection.ts";
import { isBusy } from "./failures.ts";

// https://sqlite.org/fileformat2.html. The stamp is the `user_version`.
const FILE = { header: 100, writeVersion: 18, withoutLog: 1, stamp: 60 };
const LOG = { header: 32, pageSize: 8, salt: [16, 24] } as const;
const FRAME = { header: 24, salt: [8, 16] } as const;
const LOCK_TRIES = 100;

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Call in each write that changed something. */
export function advanceStamp(connection: Connection): void {
  const [{ user_version = 0 } = {}] = connection.all<{ user_version?: number }>("pragma user_version");
  connection.script(`PRAGMA user_version = ${(user_version + 1) | 0}`);
}

/** Turns the log on. A file that had none, being new or a backup, first takes a stamp of its own. */
export function startLog(connection: Connection): void {
  const logs = (): boolean =>
    connection.all<{ journal_mode: string }>("pragma journal_mode")[0]?.journal_mode === "wal";
  if (logs()) return;
  connection.script("BEGIN IMMEDIATE");
  try {
    if (!logs()) connection.script(`PRAGMA user_version = ${randomInt(2 ** 31)}`);
    connection.script("COMMIT");
  } finally {
    if (connection.inTransaction) connection.script("ROLLBACK");
  }
  connection.script("PRAGMA journal_mode = WAL");
}

function bytesAt(descriptor: number, position: number, length: number): Buffer | undefined {
  const bytes = Buffer.alloc(length);
  return readSync(descriptor, bytes, 0, length, position) === length ? bytes : undefined;
}

/** These stay open: closing any descriptor of a file drops every lock that this process has on it. */
const descriptors = new Map<string, number>();

function headerOf(path: string): Buffer | undefined {
  if (sizeOf(path) === 0) return undefined;
  const { dev, ino } = statSync(path, { bigint: true });
  const descriptor = descriptors.get(`${dev} ${ino}`) ?? openSync(path, "r");
  descriptors.set(`${dev} ${ino}`, descriptor);
  return bytesAt(descriptor, 0, FILE.header);
}

/** The stamp of each copy of the first page in a log, oldest first. */
function* stampsIn(log: number, header: Buffer): Generator<number> {
  for (let at: number = LOG.header; ; at += FRAME.header + header.readUInt32BE(LOG.pageSize)) {
    const frame = bytesAt(log, at, FRAME.header + FILE.header);
    if (!frame?.subarray(...FRAME.salt).equals(header.subarray(...LOG.salt))) return;
    if (frame.readUInt32BE(0) === 1) yield frame.readInt32BE(FRAME.header + FILE.stamp);
  }
}

function withLog<T>(path: string, read: (log: number, header: Buffer) => T): T | undefined {
  let log: number;
  try {
    log = openSync(`${path}-wal`, "r");
  } catch {
    // There is none, or SQLite will say why it cannot be read.
    return undefined;
  }
  try {
    const header = bytesAt(log, 0, LOG.header);
    return header && read(log, header);
  } finally {
    closeSync(log);
  }
}

function hasStaleLog(path: string): boolean {
  const suspect = withLog(path, (log, header) => {
    const file = headerOf(path);
    if (!file || file[FILE.writeVersion] === FILE.withoutLog) return header;
    const own = file.readInt32BE(FILE.stamp);
    let seen = 0;
    for (const stamp of stampsIn(log, header)) {
      if (stamp === own || (seen++ === 0 && stamp === ((own + 1) | 0))) return undefined;
    }
    return seen > 0 ? header : undefined;
  });
  // A running process may have begun its log anew while the two were read.
  return suspect !== undefined && withLog(path, (_, header) => header.equals(suspect)) === true;
}

function staleLog(path: string, cause?: unknown): CairnError {
  return new CairnError("stale_log", {
    kind: "storage",
    message: `${path}-wal was left by another file that had the name ${path}. Nothing was changed.`,
    fix: `Move ${path}-wal and ${path}-shm away, then try again.`,
    cause,
  });
}

/** Runs `work` while no other connection has the file. It is locked under a second name, which has no log to replay. */
function alone(path: string, work: () => void): void {
  const alias = `${path}.lock-${randomBytes(4).toString("hex")}`;
  linkSync(path, alias);
  let lock: Connection | undefined;
  try {
    lock = new Connection(alias);
    lock.script("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
    work();
  } finally {
    lock?.close();
    for (const suffix of ["", "-wal", "-journal"]) rmSync(alias + suffix, { force: true });
  }
}

/** Gives the log's new name, if it was another file's. It may hold the only copy of that file's last writes. */
export async function setStaleLogAside(path: string): Promise<string | undefined> {
  let aside: string | undefined;
  // Another process that is starting lets go in a moment. One that keeps the file is using the log, which must stay.
  for (let tries = 0; tries < LOCK_TRIES && hasStaleLog(path); tries++) {
    try {
      alone(path, () => {
        if (!hasStaleLog(path)) return;
        aside = `${path}.stale-${randomBytes(4).toString("hex")}-wal`;
        rmSync(`${path}-shm`, { force: true });
        renameSync(`${path}-wal`, aside);
      });
    } catch (cause) {
      if (!isBusy(cause)) throw staleLog(path, cause);
      await sleep(randomInt(5, 35));
    }
  }
  return aside;
}

/** For whoever only reads, and so moves nothing. */
export function refuseStaleLog(store: string): void {
  const path = targetOf(store);
  if (hasStaleLog(path)) throw staleLog(path);
}
