// A process that exits while one of its workers is in the native runtime aborts. So it waits for that one call.

/** Memory that a process shares with its model threads. */
export type ExitGuard = Int32Array;

const [CALLS, EXITING] = [0, 1];
/** A thread that died in a call never reports its end. */
const LONGEST_WAIT_MS = 10_000;

let own: ExitGuard | undefined;

/** For the main thread. */
export function exitGuard(): ExitGuard {
  if (own) return own;
  const guard = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  process.once("exit", () => {
    Atomics.store(guard, EXITING, 1);
    for (let calls = Atomics.load(guard, CALLS); calls > 0; calls = Atomics.load(guard, CALLS)) {
      if (Atomics.wait(guard, CALLS, calls, LONGEST_WAIT_MS) === "timed-out") return;
    }
  });
  own = guard;
  return guard;
}

/** For a model thread: makes a call into native code, unless the process is exiting. */
export async function guarded<T>(guard: ExitGuard, call: () => Promise<T>): Promise<T> {
  Atomics.add(guard, CALLS, 1);
  try {
    if (Atomics.load(guard, EXITING)) throw new Error("the process is exiting");
    return await call();
  } finally {
    Atomics.sub(guard, CALLS, 1);
    Atomics.notify(guard, CALLS);
  }
}
