import { spawn } from "node:child_process";
import { lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { digest } from "./text.ts";

const DRAFT = "draft";
/** Of a draft's folder: the machine and the process that write it, if it says. */
const FOLDER = /\.partial-(?:([\w-]{6})-(\d+)-)?[a-zA-Z\d]{6}$/;
/** Another machine's processes cannot be seen, so its drafts must have lain still for this long. */
const ABANDONED_MS = 24 * 3600e3;

const machine = (): string => digest(hostname(), 6);

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

function removeIfAbandoned(folder: string): void {
  const [named, writtenOn, pid] = FOLDER.exec(folder) ?? [];
  if (!named || !lstatSync(folder).isDirectory()) return;
  const inside = readdirSync(folder);
  if (!inside.every((name) => name.startsWith(DRAFT))) return;
  const isStill = (name: string): boolean => lstatSync(join(folder, name)).mtimeMs < Date.now() - ABANDONED_MS;
  if (writtenOn === machine() ? hasEnded(Number(pid)) : [".", ...inside].every(isStill))
    rmSync(folder, { recursive: true, force: true });
}

function sweep(parent: string): void {
  try {
    for (const name of readdirSync(parent)) removeIfAbandoned(join(parent, name));
  } catch {
    // What this user may not list or remove is no reason to write nothing.
  }
}

/** Has a shell remove the folder once its input closes, which even a killed process does. Returns how to dismiss it. */
function removeAtDeath(folder: string): () => void {
  if (process.platform === "win32") return () => {};
  const shell = spawn("/bin/sh", ["-c", 'read line; exec rm -rf -- "$0"', folder], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without a shell there is still the sweep.
  shell.on("error", () => {});
  return () => void shell.kill();
}

export interface Draft {
  path: string;
  discard(): void;
}

/**
 * A free path, in a private folder whose name begins with `stem`. A draft is a copy of memories, so the folder goes
 * at `discard` or when the process ends. After a power cut it goes when the next draft is made beside it.
 */
export function newDraft(stem: string): Draft {
  const prefix = `${stem}.partial-${machine()}-${process.pid}-`;
  sweep(dirname(prefix));
  const folder = mkdtempSync(prefix);
  const dismiss = removeAtDeath(folder);
  const discard = (): void => {
    rmSync(folder, { recursive: true, force: true });
    dismiss();
  };
  return { path: join(folder, DRAFT), discard };
}

/** Lends `work` a new draft's path. */
export async function withDraft<T>(stem: string, work: (draft: string) => Promise<T>): Promise<T> {
  const { path, discard } = newDraft(stem);
  try {
    return await work(path);
  } finally {
    discard();
  }
}
