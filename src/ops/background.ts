import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { asCairnError, type CairnError } from "../base/errors.ts";
import { distinct } from "../base/lists.ts";
import { projectsBy } from "../graph/project-lists.ts";
import { viewOf } from "../graph/rebuild.ts";
import type { Project } from "../graph/schema.ts";
import type { View } from "../graph/view.ts";
import type { Runtime } from "./invoke.ts";

const POLL_MS = 1000;
const LONGEST_BACK_OFF_MS = 30_000;
/** Background work waits for a lull in this process's calls, but not for ever. */
const LULL = { afterWriteMs: 150, afterReadMs: 25, longestWaitMs: 10_000 };

/** Work that follows the journal outside the writers' transactions, in a server or worker. */
export interface BackgroundWork {
  /** As the log calls it, such as "Embedding". */
  name: string;
  /** It waits for a lull in reads too, and not only in writes. */
  yieldsToReads?: boolean;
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
export type BackgroundTask = ProjectTask | { tend(): Promise<unknown> };

/** Work in each project that has changed since the task, in any process, was last done with it. */
export interface ProjectTask {
  /** Names what it brings about, in one line. Under a new one, as for another model, every project is due. */
  goal(): string;
  /** One short step. False if there was nothing to do, and "later" if it waits for something other than a write. */
  step(project: string, closing: AbortSignal): Promise<boolean | "later">;
  /** Whether nothing is left to do until the project changes. It is asked under the project's lock. */
  isDone(view: View): Promise<boolean>;
  /** Told of a failure, after which it is tried again, ever more slowly. */
  paused?(error: CairnError): void;
}

/** Runs a process's background work. */
export class Background {
  readonly #last = { read: 0, write: 0 };

  /** Says that a caller is reading or writing. */
  giveWay(to: "read" | "write"): void {
    this.#last[to] = Date.now();
  }

  /** Ends, by throwing, at `closing`. It keeps no process alive. */
  async run(runtime: Runtime, work: BackgroundWork, closing: AbortSignal): Promise<void> {
    const task = work.start(runtime);
    if (!task) return;
    const round = "tend" in task ? () => task.tend().then(() => false) : roundsOf(runtime, task, closing);
    const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal: closing, ref: false });
    const lullBegins = (): number =>
      Math.max(this.#last.write + LULL.afterWriteMs, work.yieldsToReads ? this.#last.read + LULL.afterReadMs : 0);
    for (let wait = POLL_MS / 4, failures = 0; ; ) {
      await pause(wait);
      const deadline = Date.now() + LULL.longestWaitMs;
      while (Date.now() < Math.min(deadline, lullBegins())) await pause(LULL.afterReadMs);
      try {
        wait = (await round()) ? 1 : POLL_MS;
        failures = 0;
      } catch (cause) {
        closing.throwIfAborted();
        const error = asCairnError(cause);
        if (failures === 0)
          runtime.log.warn({ code: error.code }, `${work.name} has paused, and will be tried again. ${error.text}`);
        if ("paused" in task) task.paused?.(error);
        wait = Math.min(LONGEST_BACK_OFF_MS, POLL_MS * 2 ** failures++);
      }
    }
  }
}

const goalsOf = ({ settled }: Project): string[] => settled.split("\n").filter(Boolean);

/** A round is one step for each project that needs one. It gives false if none did anything. */
function roundsOf({ db }: Runtime, task: ProjectTask, closing: AbortSignal): () => Promise<boolean> {
  /** Where a round failed. The next begins after it, so that one project's failure holds up no other. */
  let reached: Project | undefined;

  /** No write can come between the look and the record, and the next write takes the record away. */
  const settle = (project: Project, goal: string): Promise<void> =>
    db.write(async (session) => {
      const view = await viewOf(session, project, { lock: true });
      if (!view || !(await task.isDone(view))) return;
      const settled = distinct([...goalsOf(view.project), goal])
        .sort()
        .join("\n");
      await session.sql.updateTable("projects").set({ settled }).where("id", "=", project.id).execute();
    }, closing);

  async function sweep(after?: Project): Promise<boolean> {
    const goal = task.goal();
    let worked = false;
    for await (const project of projectsBy(db, "settled", (one) => !goalsOf(one).includes(goal), after)) {
      closing.throwIfAborted();
      reached = project;
      const outcome = await task.step(project.name, closing);
      if (outcome === true) worked = true;
      else if (!outcome) await settle(project, goal);
      // SQLite never waits, so a long round would otherwise hold up every call.
      await nextTurn();
    }
    reached = undefined;
    return worked;
  }

  return async () => {
    const worked = reached !== undefined && (await sweep(reached));
    return (await sweep()) || worked;
  };
}
