import { posix } from "node:path";
import { filePrint } from "./base.ts";
import type { Head } from "./bases.ts";
import { Unreadable } from "./document.ts";
import { linkKey, stemOf } from "./file-names.ts";
import { attempt, readText } from "./folder.ts";
import { type Note, readNote } from "./note.ts";
import type { NoteFile } from "./survey.ts";

/** A link leads to a note whose entity is known, or else to a name. */
export type Target = { entity: number } | NamedTarget;
export type NamedTarget = { name: string; hasNote: boolean };
export type Links = (link: string, from: string) => Target;

/** The name that a note without a base gives its entity. */
export function newName({ path, copy }: NoteFile, note: Note): string {
  return (copy ? undefined : note.name) ?? stemOf(path);
}

/** Resolves links as Obsidian does: by path, or by file name anywhere in the vault, whatever the case. */
export function linksAmong(root: string, notes: readonly NoteFile[]): Links {
  const files = new Map<string, NoteFile>();
  /** For a link that was not updated when its note was renamed. */
  const moved = new Map<string, Head>();
  for (const file of notes) {
    files.set(linkKey(file.path), file);
    if (file.head && file.edited) moved.set(file.head.file, file.head);
  }
  for (const file of notes) {
    const stem = linkKey(stemOf(file.path));
    if (!files.has(stem)) files.set(stem, file);
  }
  return (link, from) => {
    const paths = [link, posix.join(posix.dirname(from), link), posix.basename(link)];
    const file = paths.map((path) => files.get(linkKey(path))).find(Boolean);
    const head = file ? file.head : moved.get(filePrint(`${link}.md`));
    if (head) return { entity: head.entity };
    if (!file) return { name: link.replace(/\.md$/i, ""), hasNote: false };
    const note = attempt(() => readNote(readText(root, file.path)));
    // Obsidian makes an empty note when a link to nothing is followed.
    if (note instanceof Unreadable) return { name: stemOf(file.path), hasNote: false };
    return { name: newName(file, note), hasNote: true };
  };
}
