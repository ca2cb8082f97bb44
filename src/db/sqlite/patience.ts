import { statSync } from "node:fs";
import { utimes } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { LONG_WAIT_MS, STUCK_MS, writeEvents } from "../waiting.ts";
import { isBusy } from "./failures.ts";

const SIGN_EVERY_MS = 5000;

/** Any program's write moves the log's time as it goes. Cairn's also does while it only reads or computes. */
const lastSignOf = (path: string): number | undefined => statSync(`${path}-wal`, { throwIfNoEntry: false })?.mtimeMs;

/** For work under a file's write lock: tells the processes that wait for it that it goes on. */
export async function showingLife<T>(path: string, work: () => Promise<T>): Promise<T> {
  // A file that is not shared has no log.
  const sign = (): Promise<void> => utimes(`${path}-wal`, new Date(), new Date()).catch(() => {});
  const timer = setInterval(sign, SIGN_EVERY_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/**
 * Tries again while another process has the lock: for as long as that shows life in the file at `path`, if one is given.
 * SQLite's own busy_timeout would block the event loop, and does not cover the switch to WAL.
 */
export async function patiently<T>(
  attempt: () => T | Promise<T>,
  { path, signal }: { path?: string; signal?: AbortSignal } = {},
): Promise<T> {
  let seen: { sign?: number; at: number } | undefined;
  let since: number | undefined;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isBusy(error)) throw error;
      since ??= Date.now();
      if (Date.now() - since > LONG_WAIT_MS) writeEvents.emit("waiting");
      const sign = path === undefined ? undefined : lastSignOf(path);
      if (!seen || seen.sign !== sign) seen = { sign, at: Date.now() };
      else if (Date.now() - seen.at > STUCK_MS) throw error;
      await sleep(1 + Math.random() * 3);
      signal?.throwIfAborted();
    }
  }
}
