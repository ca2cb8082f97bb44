import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../../base/errors.ts";
import { requireSent } from "../../disk.ts";
import { isMarkdown, isText } from "../../documents/kinds.ts";
import { readTextFile } from "../../documents/read.ts";
import { Unreadable } from "./document.ts";

/** Where a vault keeps what is not a note. */
export const STATE = ".cairn";

export { isMarkdown, isText };

export interface FolderEntry {
  /** From the folder, with forward slashes. */
  path: string;
  /** Why it is not read. */
  problem?: string;
}

/** What a folder holds, in a fixed order. Hidden files and folders are passed over, and no link is followed. */
export function* entriesOf(
  root: string,
  folder = "",
  wanted = isText,
  passesOver?: (path: string) => boolean,
): Generator<FolderEntry> {
  let entries: Dirent[];
  try {
    requireSent(join(root, folder));
    entries = readdirSync(join(root, folder), { withFileTypes: true });
  } catch (error) {
    if (folder === "") throw error;
    yield { path: folder, problem: messageOf(error) };
    return;
  }
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = folder + entry.name;
    if (entry.name.startsWith(".") || passesOver?.(path)) continue;
    if (entry.isSymbolicLink()) yield { path, problem: "it is a symbolic link, and links are not followed" };
    else if (entry.isDirectory()) yield* entriesOf(root, `${path}/`, wanted, passesOver);
    else yield entry.isFile() && wanted(path) ? { path } : { path, problem: "it is not a Markdown or text file" };
  }
}

/** A file's text with LF line ends. */
export const readText = (root: string, path: string): string => readTextFile(join(root, path));

/** The result of reading a file, or why there is none. */
export function attempt<T>(read: () => T): T | Unreadable {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}
