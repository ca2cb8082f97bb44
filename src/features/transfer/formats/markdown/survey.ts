import { filePrint, hashOf } from "./base.ts";
import type { Bases, Head } from "./bases.ts";
import { Unreadable } from "./document.ts";
import { attempt, entriesOf, type FolderEntry, isMarkdown, readText } from "./folder.ts";
import type { ManifestHeader } from "./manifest.ts";
import { idIn } from "./note.ts";

/** More missing notes than this look like an incomplete copy. */
const MOST_DELETED = 20;

/** What `edited` holds for a note that cannot be read. */
export const UNREAD = "unread";

export interface NoteFile {
  path: string;
  key: string;
  head: Head | undefined;
  /** Of its text, if that or its path differs from its base. */
  edited: string | undefined;
  /** It has another note's `cairn-id`, and so perhaps that note's `name` too. */
  copy: boolean;
}

interface VaultSurvey {
  notes: NoteFile[];
  /** Text files, and whatever cannot be read. */
  others: FolderEntry[];
  /** The paths of files that are not Cairn's. */
  strangers: string[];
  missing: Head[];
  /** So many are missing that they were more likely lost than deleted. */
  partial: boolean;
}

/** Finds each base's file: where it was, or else by its `cairn-id`, or else by its text. */
export function survey(root: string, { heads }: Bases, header: ManifestHeader | undefined): VaultSurvey {
  const unmatched = new Map<string, Head>();
  for (const head of heads.values()) unmatched.set(head.file, head);
  const notes: NoteFile[] = [];
  const others: FolderEntry[] = [];
  const ignored = new Set(header?.strangers);
  const strangers: string[] = [];
  const strays: { path: string; hash: string; id?: string }[] = [];

  for (const entry of entriesOf(root)) {
    const { path, problem } = entry;
    const head = unmatched.get(filePrint(path));
    if (!head && ignored.has(filePrint(path))) {
      strangers.push(path);
      continue;
    }
    const text = problem === undefined && isMarkdown(path) ? attempt(() => readText(root, path)) : undefined;
    if (typeof text !== "string") {
      others.push(text instanceof Unreadable ? { path, problem: text.message } : entry);
      if (head) notes.push({ path, key: head.key, head, edited: UNREAD, copy: false });
      if (head) unmatched.delete(head.file);
      continue;
    }
    const hash = hashOf(text);
    // A substring would keep the whole text in memory.
    const id = hash === head?.hash ? undefined : structuredClone(idIn(text));
    if (head && (id === undefined || id === head.key || isHandMade(head.key))) {
      notes.push({ path, key: head.key, head, edited: hash === head.hash ? undefined : hash, copy: false });
      unmatched.delete(head.file);
    } else strays.push({ path, hash, id });
  }

  const byHash = new Map([...unmatched.values()].map((head) => [head.hash, head]));
  const used = new Set<string>();
  for (const { path, hash, id } of strays) {
    const head = [heads.get(id ?? ""), byHash.get(hash)].find((one) => one && unmatched.get(one.file) === one);
    if (head) unmatched.delete(head.file);
    const copy = !head && id !== undefined && (heads.has(id) || used.has(id));
    const key = head?.key ?? (copy || id === undefined ? `n${hashOf(path + hash)}` : id);
    used.add(key);
    notes.push({ path, key, head, edited: hash, copy });
  }

  const missing = [...unmatched.values()];
  const present = heads.size - missing.length;
  const unlisted = others.some(({ path }) => path.endsWith("/"));
  const partial = missing.length > (unlisted ? 0 : Math.min(MOST_DELETED, present));
  return { notes, others, strangers, missing, partial };
}

export const isHandMade = (key: string): boolean => key.startsWith("n");
