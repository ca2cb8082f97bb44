import { EventEmitter } from "node:events";
import type { Semaphore } from "async-mutex";

/** A write waits for a lock as long as its holder works. One that shows no sign of it for this long is stuck. */
export const STUCK_MS = 55_000;

/** A wait for another's lock is told of after this long. */
export const LONG_WAIT_MS = 1500;

/** What this process's writes are doing, for a command to tell its user. */
export const writeEvents: EventEmitter<{ waiting: []; committing: [] }> = new EventEmitter();

/** Runs `work` when the queue has room. `signal` ends the wait for that. */
export function inTurn<T>(queue: Semaphore, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", leave, { once: true });
    queue
      .runExclusive(() => {
        signal?.removeEventListener("abort", leave);
        signal?.throwIfAborted();
        return work();
      })
      .then(resolve, reject);
  });
}
