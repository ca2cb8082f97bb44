import { join, posix } from "node:path";
import { CairnError } from "../../../../base/errors.ts";
import { append } from "../../../../base/lists.ts";
import { inputAt } from "../../import-file.ts";
import type { Skipped } from "../../import-summary.ts";
import { Walk } from "../../notes/walk.ts";
import type { ImportFormat } from "../format.ts";
import { entriesOf, type FolderEntry } from "../markdown/folder.ts";
import { kindOfFolder } from "./kind.ts";

/** Only these are opened to see what they are. */
export const DATA_FILE = /\.(?:jsonl?|ndjson|[ct]sv|txt|zip|db|sqlite3?)$/i;
/** A .txt is a note unless it begins as JSON or as a row with tabs. */
const DATA_START = /^\W*\{|^[^\n]*\t/;

/** What a folder holds besides notes and documents. Paths are from the folder, and a folder's ends in a slash. */
export interface FolderParts {
  /** All its files, notes included. */
  files: string[];
  /** Files by the name of their format, and the folders of `skills` and of each `vault`. */
  paths: Map<string, string[]>;
  /** Everything in the skills' folders. */
  skillFiles: FolderEntry[];
  /** Files that are not read, for a better reason than the notes' importer has. */
  unread: Skipped[];
  /** The files that the notes' importer is to leave out. */
  taken: Set<string>;
}

export async function partsOf(root: string, formats: readonly ImportFormat[]): Promise<FolderParts> {
  const ignored = new Set((await Walk.of(root)).passedOver);
  // A skill is read whole, as when it is imported by itself.
  const passesOver = (path: string): boolean => ignored.has(path) && !isInSkill(root, folderOf(path));
  const entries = [...entriesOf(root, "", () => true, passesOver)];
  const files = new Set(entries.flatMap(({ path, problem }) => (problem ? [] : path)));
  const parts: FolderParts = { files: [...files], paths: new Map(), skillFiles: [], unread: [], taken: new Set() };
  const kinds = new Map<string, string | undefined>();
  /** A skill or a vault has all that is under it. */
  function kindOf(folder: string): string | undefined {
    if (kinds.has(folder)) return kinds.get(folder);
    const outer = folder === "" ? undefined : kindOf(folderOf(folder));
    const kind = outer ?? kindOfFolder(join(root, folder));
    if (kind && !outer) append(parts.paths, kind, folder);
    kinds.set(folder, kind);
    return kind;
  }
  const leave = (file: string, reason: string): void => {
    parts.unread.push({ file, line: 1, reason });
    parts.taken.add(file);
  };

  for (const entry of entries) {
    const { path, problem } = entry;
    const kind = kindOf(folderOf(path));
    if (kind === "skills") parts.skillFiles.push(entry);
    const found = kind || problem || !DATA_FILE.test(path) ? undefined : await formatOf(join(root, path), formats);
    if (kind || found) parts.taken.add(path);
    if (found?.sure) append(parts.paths, found.name, path);
    else if (found)
      leave(path, `it may be in the ${found.name} format, or be other data; to read it so, import it by itself`);
  }
  for (const page of new Set(parts.paths.get("chats")?.map((path) => `${folderOf(path)}chat.html`)))
    if (files.has(page)) leave(page, "it repeats the conversations beside it");
  return parts;
}

const folderOf = (path: string): string => `${posix.dirname(path)}/`.replace(/^\.\/$/, "");

const isInSkill = (root: string, folder: string): boolean =>
  kindOfFolder(join(root, folder)) === "skills" || (folder !== "" && isInSkill(root, folderOf(folder)));

/** The format that claims a file, or else one that would take it if it were named. */
async function formatOf(
  path: string,
  formats: readonly ImportFormat[],
): Promise<{ name: string; sure: boolean } | undefined> {
  try {
    const input = await inputAt(path);
    if (/\.txt$/i.test(path) && !DATA_START.test(input.head.toString("latin1"))) return undefined;
    for (const { name, load } of formats) {
      const importer = await load();
      if (await importer.claims?.(input)) return { name, sure: true };
      // A whole project's export, or another server's store, is too much to take just for lying there.
      if (!importer.claims && name !== "markdown" && (await importer.recognises(input))) return { name, sure: false };
    }
    return /\.[ct]sv$/i.test(path) ? { name: "csv", sure: false } : undefined;
  } catch (error) {
    // It is left to the notes' importer, which names what cannot be read.
    if (error instanceof CairnError) return undefined;
    throw error;
  }
}
