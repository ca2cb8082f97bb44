import type { Semaphore } from "async-mutex";

/** A write waits for a lock as long as its holder works. One that shows no sign of it for this long is stuck. */
export const STUCK_MS = 55_000;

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
