import { closeSync, fsyncSync, linkSync, lstatSync, mkdirSync, openSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { withDraft } from "./drafts.ts";
import { CairnError, unwritable } from "./errors.ts";

/** SQLite would replay a log that an earlier file of the same name left behind. */
const SUFFIXES = ["", "-wal", "-journal"];

function requireFree(path: string): void {
  const taken = SUFFIXES.map((suffix) => path + suffix).find((name) => lstatSync(name, { throwIfNoEntry: false }));
  if (!taken) return;
  throw new CairnError("file_exists", {
    kind: "conflict",
    message: `Nothing was written: ${taken} exists, and Cairn never overwrites a file.`,
    fix: "Choose a new file's name, such as one with the date in it.",
  });
}

function flush(path: string, flags: string): void {
  const descriptor = openSync(path, flags);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Gives a draft a name that is free, once it is on disk. */
export function publish(draft: string, path: string): void {
  flush(draft, "r+");
  try {
    // Unlike a rename, a link fails if the name was taken meanwhile.
    linkSync(draft, path);
  } catch {
    // Some file systems have no links.
    requireFree(path);
    renameSync(draft, path);
  }
  if (process.platform !== "win32") flush(dirname(path), "r");
}

/** Has `fill` write a private, empty draft, which takes the name `path` only once it is whole and on disk. */
export async function writeNewFile<T>(path: string, fill: (draft: string) => Promise<T>): Promise<T> {
  try {
    requireFree(path);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return await withDraft(path, async (draft) => {
      closeSync(openSync(draft, "wx", 0o600));
      const result = await fill(draft);
      publish(draft, path);
      return result;
    });
  } catch (cause) {
    throw unwritable(path, cause);
  }
}
