import { type Dirent, existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import ignore, { type Ignore } from "ignore";
import { decodeText } from "../../../base/decode.ts";
import { messageOf, unreadable } from "../../../base/errors.ts";
import { requireSent } from "../disk.ts";
import { isDocument } from "../documents/kinds.ts";

export const IGNORE_FILE = ".gitignore";
const LINK = "it is a symbolic link, and links are not followed";
export const OTHER_KIND = "it is not a Markdown, text, PDF, Word or HTML file";

export type LeaveOut = (path: string, root: string) => boolean;

/** One file of patterns, which sees a path from the walk's root as `lead` and then all of it after `from` characters. */
interface Patterns {
  matcher: Ignore;
  lead: string;
  from: number;
}

function patternsIn(file: string, lead: string, from = 0): Patterns[] {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  const matcher = ignore({ ignorecase: process.platform !== "linux", allowRelativePaths: true });
  return [{ matcher: matcher.add(decodeText(readFileSync(file))), lead, from }];
}

/** The innermost file that has a word on the path decides. A folder's path ends in a slash. */
function isIgnored(all: Patterns[], path: string): boolean {
  for (const { matcher, lead, from } of all) {
    const { ignored, unignored } = matcher.test(lead + path.slice(from));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Those of the repository around a folder, but for any that ignore the folder itself, which was asked for by name. */
function patternsAbove(root: string): Patterns[] {
  const found: Patterns[] = [];
  for (let folder = root; ; folder = dirname(folder)) {
    const lead = folder === root ? "" : `${relative(folder, root).replaceAll(sep, "/")}/`;
    if (lead) found.push(...patternsIn(join(folder, IGNORE_FILE), lead));
    if (existsSync(join(folder, ".git"))) {
      const exclude = join(folder, ".git", "info", "exclude");
      if (existsSync(exclude)) found.push(...patternsIn(exclude, lead));
      return found.filter((one) => !one.lead || !one.matcher.ignores(one.lead));
    }
    if (dirname(folder) === folder) return [];
  }
}

/** What a folder holds. Paths are from its root, with forward slashes. */
export class Walk {
  readonly files: string[] = [];
  /** Links and files of other kinds, with the reason. */
  readonly others = new Map<string, string>();
  /** For another importer. */
  readonly leftOut: string[] = [];
  /** Hidden or ignored. */
  readonly passedOver: string[] = [];
  /** Folders that could not be listed, with the reason. */
  readonly closed = new Map<string, string>();
  /** Folders with nothing at all in them. */
  readonly empty: string[] = [];
  readonly #patterns = new Map<string, Patterns[]>();
  readonly #leaveOut?: LeaveOut;

  private constructor(leaveOut: LeaveOut | undefined) {
    this.#leaveOut = leaveOut;
  }

  /** `entering` is told of each folder before it is listed. */
  static async of(root: string, leaveOut?: LeaveOut, entering?: (folder: string) => void): Promise<Walk> {
    const walk = new Walk(leaveOut);
    await walk.#enter(root, "", undefined, entering);
    return walk;
  }

  /** Whether a walk would pass over a file here. Its folder must be one that was walked. */
  passesOver(path: string, isFolder = false): boolean {
    const start = path.lastIndexOf("/") + 1;
    const patterns = this.#patterns.get(path.slice(0, start));
    if (!patterns || path[start] === ".") return true;
    // Word keeps such a file beside each one that it has open.
    return path.startsWith("~$", start) || isIgnored(patterns, isFolder ? `${path}/` : path);
  }

  async #enter(root: string, folder: string, outer?: Patterns[], entering?: (folder: string) => void): Promise<void> {
    let [entries, patterns]: [Dirent[], Patterns[]] = [[], []];
    try {
      entering?.(folder);
      requireSent(join(root, folder));
      entries = readdirSync(join(root, folder), { withFileTypes: true });
      patterns = [...patternsIn(join(root, folder, IGNORE_FILE), "", folder.length), ...(outer ?? patternsAbove(root))];
    } catch (error) {
      if (folder === "") throw unreadable(root, error);
      this.closed.set(folder, messageOf(error));
      return;
    }
    this.#patterns.set(folder, patterns);
    if (entries.length === 0) this.empty.push(folder);
    await nextTurn();
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = folder + entry.name;
      if (this.passesOver(path, entry.isDirectory())) this.passedOver.push(path);
      else if (this.#leaveOut?.(path, root)) this.leftOut.push(path);
      else if (entry.isSymbolicLink()) this.others.set(path, LINK);
      else if (entry.isDirectory()) await this.#enter(root, `${path}/`, patterns, entering);
      else if (entry.isFile() && isDocument(path)) this.files.push(path);
      else this.others.set(path, OTHER_KIND);
    }
  }
}
