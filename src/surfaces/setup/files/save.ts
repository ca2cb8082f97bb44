import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { CairnError, messageOf } from "../../../base/errors.ts";
import { targetOf } from "../../../base/links.ts";
import { writeNewFile } from "../../../base/new-file.ts";
import type { Draft } from "./draft.ts";

const numbered = (stem: string, number: number): string => (number === 1 ? stem : `${stem}-${number}`);

/** In rising order. The user may have deleted any. */
function numbersOf(stem: string): number[] {
  const names = existsSync(dirname(stem)) ? readdirSync(dirname(stem)) : [];
  return names
    .flatMap((name) => {
      const number = Number(/-(\d+)$/.exec(name)?.[1] ?? 1);
      return name === numbered(basename(stem), number) ? [number] : [];
    })
    .sort((a, b) => a - b);
}

/** Oldest first. */
export const backupsOf = (stem: string): string[] => numbersOf(stem).map((number) => numbered(stem, number));

async function backUp(stem: string, content: Buffer): Promise<string> {
  const newest = numbersOf(stem).at(-1) ?? 0;
  if (newest > 0 && readFileSync(numbered(stem, newest)).equals(content)) return numbered(stem, newest);
  const path = numbered(stem, newest + 1);
  await writeNewFile(path, async (draft) => writeFileSync(draft, content));
  return path;
}

/** In one step. Unless a `mode` is given, a file keeps its own, and a new one is private. */
export function replace(target: string, content: string, mode?: number): void {
  const old = statSync(target, { throwIfNoEntry: false });
  const partial = `${target}.partial-${process.pid}`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(partial, content, { mode: 0o600, flush: true });
    if (old && process.getuid?.() === 0) chownSync(partial, old.uid, old.gid);
    if (old) chmodSync(partial, mode ?? old.mode);
    renameSync(partial, target);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** Saves a draft whole or not at all, and returns the path of its backup. */
export async function save(planned: Draft, stem: string, { dropIfBlank = false } = {}): Promise<string | undefined> {
  const draft = planned.refreshed();
  try {
    const target = targetOf(draft.file);
    // A rename would replace even a file that its owner has made read-only.
    if (draft.original) accessSync(target, constants.W_OK);
    const backup = draft.original && (await backUp(stem, draft.original));
    if (dropIfBlank && draft.isBlank && target === draft.file) rmSync(target);
    else replace(target, draft.content);
    return backup;
  } catch (cause) {
    if (cause instanceof CairnError) throw cause;
    throw new CairnError("unwritable_file", {
      kind: "storage",
      message: `Cannot write ${draft.file}: ${messageOf(cause)}.`,
      fix: "Let this user write to it and its folder, or make the change that --dry-run shows by hand.",
      cause,
    });
  }
}
