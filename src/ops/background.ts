import { setTimeout as sleep } from "node:timers/promises";
import { asCairnError, type CairnError } from "../base/errors.ts";
import { listProjects } from "../graph/projects.ts";
import { cacheKeyOf } from "../graph/rebuild.ts";
import type { Runtime } from "./invoke.ts";

const POLL_MS = 1000;
const LONGEST_BACK_OFF_MS = 30_000;
/** Background work waits for a lull in this process's writes, but not for ever. */
const LULL = { ms: 150, longestWaitMs: 10_000 };

/** Work that follows the journal outside the writers' transactions, in a server or worker. */
export interface BackgroundWork {
  /** As the log calls it, such as "Embedding". */
  name: string;
  /** Undefined if this process leaves it to others. */
  start(runtime: Runtime): BackgroundTask | undefined;
  /**
   * Makes up for the time in which no Cairn ran, before the first call is answered. A process that `stays` goes on with
   * the work, and any other needs only its own `projects`. With nothing to do, it must cost next to nothing.
   */
  catchUp?(runtime: Runtime, run: { stays?: boolean; projects?: string[]; signal: AbortSignal }): Promise<void>;
  /** Does all that waits in a project, for `cairn index`. */
  finish?(runtime: Runtime, project: string, signal: AbortSignal): Promise<void>;
}

/** It must keep its place in the store: other processes do the same work, and any may be killed. */
export interface BackgroundTask {
  /** The projects that need a step. By default, those written to since their last step found nothing to do. */
  due?(): Promise<string[]>;
  /** One short step. False if there was nothing to do, and "later" if it waits for something other than a write. */
  step(project: string, closing: AbortSignal): Promise<boolean | "later">;
  /** Told of a failure, after which it is tried again, ever more slowly. */
  paused?(error: CairnError): void;
}

/** Runs a process's background work. */
export class Background {
  #lastWrite = 0;

  /** Says that a caller is writing. */
  giveWay(): void {
    this.#lastWrite = Date.now();
  }

  /** Ends, by throwing, at `closing`. It keeps no process alive. */
  async run(runtime: Runtime, work: BackgroundWork, closing: AbortSignal): Promise<void> {
    const task = work.start(runtime);
    if (!task) return;
    const round = roundsOf(runtime, task, closing);
    const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal: closing, ref: false });
    for (let wait = POLL_MS / 4, failures = 0; ; ) {
      await pause(wait);
      const deadline = Date.now() + LULL.longestWaitMs;
      while (Date.now() < Math.min(deadline, this.#lastWrite + LULL.ms)) await pause(LULL.ms);
      try {
        wait = (await round()) ? 1 : POLL_MS;
        failures = 0;
      } catch (cause) {
        closing.throwIfAborted();
        const error = asCairnError(cause);
        if (failures === 0)
          runtime.log.warn({ code: error.code }, `${work.name} has paused, and will be tried again. ${error.text}`);
        task.paused?.(error);
        wait = Math.min(LONGEST_BACK_OFF_MS, POLL_MS * 2 ** failures++);
      }
    }
  }
}

/** A round is one step for each project that needs one. It gives false if none did anything. */
function roundsOf({ db }: Runtime, task: BackgroundTask, closing: AbortSignal): () => Promise<boolean> {
  const settled = new Map<string, string>();
  async function written(): Promise<{ name: string; state?: string }[]> {
    const all = (await db.read(listProjects)).map((project) => ({
      name: project.name,
      state: `${cacheKeyOf(project)} ${project.counter}`,
    }));
    return all.filter(({ name, state }) => settled.get(name) !== state);
  }
  return async () => {
    let worked = false;
    for (const { name, state } of (await task.due?.())?.map((name) => ({ name, state: undefined })) ??
      (await written())) {
      closing.throwIfAborted();
      const outcome = await task.step(name, closing);
      if (outcome === true) worked = true;
      else if (state && !outcome) settled.set(name, state);
    }
    return worked;
  };
}
