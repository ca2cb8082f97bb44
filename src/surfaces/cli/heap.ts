// These affect the whole process, and so are not for the library.
import { setFlagsFromString } from "node:v8";
import { setEnvironmentData } from "node:worker_threads";
import { MAY_TUNE_V8 } from "../../base/process.ts";

function growYoungSpaceBy(factor: number): void {
  const set = (): void => setFlagsFromString(`--semi-space-growth-factor=${factor}`);
  set();
  // V8 raises the factor to 2 whenever it makes a thread's heap. The latest call's listener runs last.
  process.on("worker", (worker) => worker.once("online", set));
}

/** How much bytecode a function runs before V8 optimises it. Later versions have other measures, and refuse the flag. */
function optimiseAfter(bytes: number): void {
  if (process.versions.v8.startsWith("11.3.")) setFlagsFromString(`--interrupt-budget=${bytes}`);
}
const V8_BUDGET = 66 * 1024;

/**
 * Whether V8 may guess that what some code makes will last, and put it among the old objects at once. It guesses so of a
 * search's candidates, which then keep all that they refer to alive until the next full collection.
 */
function guessAtLifetimes(may: boolean): void {
  setFlagsFromString(`--${may ? "" : "no-"}allocation-site-pretenuring`);
}

/**
 * Has V8 collect once the heap is half again as large as what is live, not four times, and stops the space for new objects
 * from growing to 32 MB. Every editor window pays for a server, and its calls are no slower so. It also optimises
 * only the hottest code: a call passes through so much that compiling the rest takes more time and memory than it saves.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=50");
  growYoungSpaceBy(1);
  optimiseAfter(16 * V8_BUDGET);
  guessAtLifetimes(false);
  setEnvironmentData(MAY_TUNE_V8, true);
}

/** Lets the space for new objects grow after all, which saves bulk work such as an import a tenth of its time. */
export function allowMoreGarbage(): void {
  growYoungSpaceBy(2);
}

/** For a process that does little but bulk work, whose code is soon all hot. */
export function allowBulkWork(): void {
  allowMoreGarbage();
  optimiseAfter(V8_BUDGET);
  guessAtLifetimes(true);
}
