import { existsSync } from "node:fs";
import { sep } from "node:path";
import { machineName } from "../../settings/machine.ts";

/** What a copy cannot show of the file or folder that it stands for. */
export interface Original {
  device?: string;
  /** `identityOf` a folder. */
  identity?: string;
  /** Why it could not be read. */
  problem?: string;
}

/** The disk that a file is from. Importers read any file by its path here, and ask this what to record of it. */
export interface Disk {
  machine: string;
  /** The connection that sent its files. None for this machine's own disk. */
  sentBy?: string;
  /** A text with each path here replaced by the path on that disk, with no link in it. */
  real(text: string): string;
  /** The same, with the path as the caller gave it. */
  given(text: string): string;
  /** Whether a source's place is known to be a file still, or must be left alone as if it were. */
  holds(place: string): boolean;
  original(path: string): Original | undefined;
}

const own: Disk = {
  get machine() {
    return machineName();
  },
  real: (text) => text,
  given: (text) => text,
  holds: (place) => place.startsWith(`${machineName()}:`) && existsSync(place.slice(machineName().length + 1)),
  original: () => undefined,
};

/** By the folder that holds the copies of a caller's files, for as long as its call runs. */
export const sentDisks = new Map<string, Disk>();

/** Of a path, or of a key that has one in it. */
export function diskOf(text: string): Disk {
  for (const [folder, disk] of sentDisks) if (text.includes(folder + sep) || text.endsWith(folder)) return disk;
  return own;
}

export const originalOf = (path: string): Original | undefined => diskOf(path).original(path);

/** Fails as reading the original did. Its empty stand-in must not be taken for an edit or a deletion. */
export function requireSent(path: string): void {
  const problem = originalOf(path)?.problem;
  if (problem) throw new Error(problem);
}
