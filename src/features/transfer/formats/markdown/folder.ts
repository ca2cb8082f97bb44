import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../../base/errors.ts";
import { LIMITS } from "../../../../base/limits.ts";
import { toStorable } from "../../../../base/text.ts";
import { utf8 } from "../../../../base/utf8.ts";
import { Unreadable } from "./document.ts";

/** Where a vault keeps what is not a note. */
export const STATE = ".cairn";

export const isMarkdown = (path: string): boolean => /\.(md|markdown)$/i.test(path);
export const isText = (path: string): boolean => isMarkdown(path) || /\.(txt|text)$/i.test(path);

export interface FolderEntry {
  /** From the folder, with forward slashes. */
  path: string;
  /** Why it is not read. */
  problem?: string;
}

/** What a folder holds, in a fixed order. Hidden files and folders are passed over, and no link is followed. */
export function* entriesOf(root: string, folder = "", wanted = isText): Generator<FolderEntry> {
  let entries: Dirent[];
  try {
    entries = readdirSync(join(root, folder), { withFileTypes: true });
  } catch (error) {
    if (folder === "") throw error;
    yield { path: folder, problem: messageOf(error) };
    return;
  }
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith(".")) continue;
    const path = folder + entry.name;
    if (entry.isSymbolicLink()) yield { path, problem: "it is a symbolic link, and links are not followed" };
    else if (entry.isDirectory()) yield* entriesOf(root, `${path}/`, wanted);
    else yield entry.isFile() && wanted(path) ? { path } : { path, problem: "it is not a Markdown or text file" };
  }
}

/** A file's text with LF line ends. */
export function readText(root: string, path: string): string {
  let bytes: Buffer | undefined;
  try {
    if (statSync(join(root, path)).size <= LIMITS.file.most) bytes = readFileSync(join(root, path));
  } catch (error) {
    throw new Unreadable(messageOf(error));
  }
  if (!bytes) throw new Unreadable(`it is over the limit of ${LIMITS.file.label}; split it`);
  try {
    return toStorable(utf8.decode(bytes).replace(/\r\n?/g, "\n"));
  } catch {
    throw new Unreadable("it is not UTF-8 text; save it as UTF-8");
  }
}

/** The result of reading a file, or why there is none. */
export function attempt<T>(read: () => T): T | Unreadable {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}
