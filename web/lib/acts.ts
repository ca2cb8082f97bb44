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
  /** The act that `undo` takes back. */
  about?: Done;
}

export const toast = signal<Toast | undefined>();

interface Written {
  change?: string;
  /** For an act of several writes, oldest first. */
  changes?: string[];
  notices?: string[];
}

/** An act, as undo knows it. One with no way back is kept too, so that undo does not reach past it unawares. */
interface Done {
  project?: string;
  message: string;
  reverse?(): Promise<unknown>;
}

interface Undoing {
  /** Where the act writes, if not to the open project. */
  project?: string;
  afterUndo?(): void;
  /** The way back from an act that the journal does not record. It may be taken with another project open. */
  reverse?(project?: string): Promise<unknown>;
}

type Describe<T> = string | ((result: T) => string);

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

/** Some may have been undone elsewhere, or by a try whose answer was lost. */
async function undoChanges(changes: string[], project?: string): Promise<void> {
  await call("undo", { changes, project }).catch(async (error) => {
    if (asFailure(error).code !== "already_undone") throw error;
    if (changes.length > 1) for (const change of changes.toReversed()) await undoChanges([change], project);
  });
}

/** An undo that is asked for meanwhile means this act, and not the one before. */
function aheadOfUndo<T>(acting: Promise<T>): Promise<T> {
  queue = Promise.allSettled([queue, acting]);
  // After the caller has carried on: a rename, for one, first moves to the new name.
  return acting.finally(() => setTimeout(wrote));
}

async function announce<T extends object>(describe: Describe<T>, write: Promise<T>, undoing: Undoing): Promise<T> {
  const { project: scope = project.peek(), afterUndo, reverse } = undoing;
  const result = await write;
  const { change, changes = change ? [change] : [], notices }: Written = result;
  const message = typeof describe === "string" ? describe : describe(result);
  const back = changes.length > 0 ? () => undoChanges(changes, scope).then(afterUndo) : reverse?.bind(null, scope);
  const about = { project: scope, message, reverse: back };
  done.push(about);
  const undo = (): Promise<void> => inTurn(() => takeBack(about));
  toast.value = { message, detail: notices?.join(" "), ...(back && { undo, about }) };
  return result;
}

/** Makes a change and says how it went, with an offer to undo it. Gives nothing if it failed. */
export function act<T extends object>(
  describe: Describe<T>,
  write: Promise<T>,
  undoing: Undoing = {},
): Promise<T | undefined> {
  const scope = project.peek();
  return aheadOfUndo(
    announce(describe, write, undoing).catch((error) => {
      done.push({ project: scope, message: worded(asFailure(error)).message });
      report(error);
      return undefined;
    }),
  );
}

/** As `act`, for a dialog, which shows a failure itself and keeps what was typed. */
export function actOrThrow<T extends object>(
  describe: Describe<T>,
  write: Promise<T>,
  undoing: Undoing = {},
): Promise<T> {
  return aheadOfUndo(announce(describe, write, undoing));
}

/** Takes back the act that the toast offers to, and then this page's acts in the open project, newest first. */
export const undoLast = (): Promise<void> =>
  inTurn(async () => {
    const last = done.findLast((one) => one === toast.peek()?.about || one.project === project.peek());
    if (last) await takeBack(last);
    else toast.value = { message: "Nothing here to undo", detail: "Earlier changes are under History." };
  });

async function takeBack(one: Done): Promise<void> {
  if (!done.includes(one)) return;
  try {
    await one.reverse?.();
    // Only now: after a failure, the next undo tries this act again.
    done = done.filter((other) => other !== one);
    toast.value = one.reverse
      ? { message: `Undone: ${one.message}` }
      : { message: `Your last act has no undo: ${one.message}`, detail: "Press U again to undo the one before." };
  } catch (error) {
    const { message, fix = "", remedy } = worded(asFailure(error));
    toast.value = { message: `Could not undo: ${one.message}`, detail: `${message} ${fix}`, remedy, failed: true };
  }
  wrote();
}

/** For after an act that cannot be undone, so that the undo key does not reach past it unawares. */
export function forgetActs(): void {
  done = [];
}
