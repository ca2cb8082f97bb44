import { signal } from "@preact/signals";
import { asFailure, call } from "./api.ts";
import { type Remedy, worded } from "./failures.ts";
import { wrote } from "./live.ts";
import { project } from "./route.ts";

interface Toast {
  message: string;
  detail?: string;
  failed?: boolean;
  remedy?: Remedy;
  undo?: () => void;
}

export const toast = signal<Toast | undefined>();

interface Outcome {
  change?: string;
  notices?: string[];
}

interface Done {
  project?: string;
  message: string;
  reverse(): Promise<unknown>;
}

interface Undoing {
  afterUndo?(): void;
  /** The way back from an act that the journal does not record. */
  reverse?(): Promise<unknown>;
}

let done: Done[] = [];

let queue: Promise<unknown> = Promise.resolve();

/** Runs after those asked for earlier, so that quick keys, undo among them, apply in the order they were pressed. */
export function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const turn = queue.then(work);
  queue = turn.catch(() => {});
  return turn;
}

export function report(error: unknown): void {
  const { message, fix, remedy } = worded(asFailure(error));
  toast.value = { message, detail: fix, remedy, failed: true };
}

/** It may have been undone elsewhere, or by a try whose answer was lost. */
async function undoChange(change: string): Promise<void> {
  await call("undo", { changes: [change] }).catch((error) => {
    if (asFailure(error).code !== "already_undone") throw error;
  });
}

/** Makes a change and says how it went, with an offer to undo it. Gives nothing if it failed. */
export async function act<T extends object>(
  describe: string | ((result: T) => string),
  write: Promise<T>,
  { afterUndo, reverse }: Undoing = {},
): Promise<T | undefined> {
  const scope = project.peek();
  // An undo that is asked for meanwhile means this act, and not the one before.
  queue = Promise.allSettled([queue, write]);
  try {
    const result = await write;
    const { change, notices }: Outcome = result;
    const message = typeof describe === "string" ? describe : describe(result);
    const back = change ? () => undoChange(change).then(afterUndo) : reverse;
    if (back) done.push({ project: scope, message, reverse: back });
    toast.value = { message, detail: notices?.join(" "), undo: back && undoLast };
    return result;
  } catch (error) {
    report(error);
    return undefined;
  } finally {
    // After the caller has carried on: a rename, for one, first moves to the new name.
    setTimeout(wrote);
  }
}

/** Takes back this page's acts in the open project, newest first. */
export const undoLast = (): Promise<void> => inTurn(takeBack);

async function takeBack(): Promise<void> {
  const last = done.findLast((one) => one.project === project.peek());
  if (!last) {
    toast.value = { message: "Nothing here to undo", detail: "Earlier changes are under History." };
    return;
  }
  try {
    await last.reverse();
    // Only now: after a failure, the next undo tries this act again.
    done = done.filter((one) => one !== last);
    toast.value = { message: `Undone: ${last.message}` };
  } catch (error) {
    report(error);
  }
  wrote();
}

/** For after an act that cannot be undone, so that the undo key does not reach past it unawares. */
export function forgetActs(): void {
  done = [];
}
