import { beforeSignalEnds, END_SIGNALS } from "../../base/signals.ts";
import { closeConnections } from "../../db/sqlite/connection.ts";

/** However the process ends, short of a kill, a write under way is rolled back and each store's file stands alone. */
export function closeAtEnd(): void {
  process.on("exit", closeConnections);
  beforeSignalEnds(() => {
    closeConnections();
    if (process.stdin.isRaw) process.stdin.setRawMode(false);
  });
}

/** For a process that winds down by itself. Aborts on the first signal; a second of the same kind ends it at once. */
export function shutdownSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of END_SIGNALS) process.once(signal, () => controller.abort());
  return controller.signal;
}
