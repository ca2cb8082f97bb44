import { accessSync, constants, existsSync, lstatSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { messageOf } from "../../../base/errors.ts";
import { isDocument, isMarkdown } from "../documents/kinds.ts";
import { listedIn } from "../formats/chats/files.ts";
import { isManifest } from "../formats/chats/layout.ts";
import { isSqlite } from "../formats/databases.ts";
import { kindOfFolder } from "../formats/folder/kind.ts";
import { DATA_FILE } from "../formats/folder/parts.ts";
import { STATE } from "../formats/markdown/folder.ts";
import { isVault } from "../formats/markdown/index.ts";
import { SKILL_FILE } from "../formats/skills/layout.ts";
import { inputAt } from "../import-file.ts";
import { stampOf } from "../notes/ledger.ts";
import { identityOf } from "../notes/survey.ts";
import { IGNORE_FILE, Walk } from "../notes/walk.ts";
import { contentFrames, type Entry, frame } from "./frames.ts";

/** Of hidden files, only Cairn's own and those that say what to ignore are ever read. */
const isHidden = (name: string): boolean => name.startsWith(".") && !name.startsWith(STATE) && name !== IGNORE_FILE;

interface Rules {
  /** Whether a file's content is sent. The others go by name alone, so that the report can list them. */
  reads(path: string): boolean;
  ignored?: Set<string>;
}

const EVERYTHING: Rules = { reads: () => true };

/** The part of this disk that an operation would look at. */
export class Selection {
  /** By path: whether its content is sent. */
  readonly #paths = new Map<string, boolean>();
  readonly #problems = new Map<string, string>();
  /** Of each file whose content was sent. */
  readonly stamps = new Map<string, string>();
  /** The folder that holds it all. */
  base: string;

  /** `target` has no link in it. */
  private constructor(target: string) {
    this.base = dirname(target);
  }

  static async toRead(target: string, format: unknown): Promise<Selection> {
    const selection = new Selection(target);
    const { isFolder, head } = await inputAt(target);
    const folder = isFolder ? target : dirname(target);
    if (format === "skills" || (!isFolder && basename(target) === SKILL_FILE)) {
      selection.base = dirname(folder);
      selection.#add(folder, EVERYTHING);
    } else if (isFolder) {
      const isWhole = format === "chats" || (await isVault(target));
      const ignored = isWhole ? [] : (await Walk.of(target)).passedOver.map((path) => join(target, path));
      selection.#add(target, { reads: (path) => isDocument(path) || DATA_FILE.test(path), ignored: new Set(ignored) });
      selection.#addIgnoreFilesAbove(target);
    } else {
      const listed = isManifest(head) ? await listedIn(folder, basename(target)) : undefined;
      const logs = isSqlite(head) ? [`${target}-wal`, `${target}-journal`] : [];
      for (const path of [target, ...logs, ...(listed?.paths ?? []).map((name) => join(folder, name))])
        selection.#add(path, EVERYTHING);
      for (const { name = "" } of listed?.absent ?? [])
        if (!selection.#paths.has(join(folder, name))) selection.#add(join(folder, name), { reads: () => false });
    }
    return selection;
  }

  /** A vault is written with regard to the notes that it has. For all else it is enough to know what is in the way. */
  static toWrite(target: string, format: unknown): Selection {
    const selection = new Selection(target);
    const reads = (path: string): boolean => isMarkdown(path) || dirname(path) === join(target, STATE);
    if (format === "markdown") selection.#add(target, { reads });
    else {
      const inside = format === "skills" && statSync(target, { throwIfNoEntry: false })?.isDirectory();
      const names = inside ? readdirSync(target).map((name) => join(target, name)) : [];
      for (const path of [target, `${target}-wal`, `${target}-journal`, ...names])
        if (lstatSync(path, { throwIfNoEntry: false })) selection.#paths.set(path, false);
    }
    return selection;
  }

  /** As a frame has it. */
  nameOf(path: string): string {
    return relative(this.base, path).replaceAll(sep, "/");
  }

  async *frames(): AsyncGenerator<Buffer> {
    for (const [path, isRead] of this.#paths) {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (!stats) continue;
      const kind = stats.isSymbolicLink() ? "link" : stats.isDirectory() ? "folder" : "file";
      const problem =
        this.#problems.get(path) ?? (stats.isFile() || kind !== "file" ? undefined : "it is no plain file");
      const entry: Entry = { kind, path: this.nameOf(path), device: String(stats.dev), problem };
      // The middle of its millisecond, which no rounding moves to another.
      if (kind === "file") entry.modified = Math.max(0, Math.floor(stats.mtimeMs)) + 0.5;
      if (kind === "folder") entry.identity = identityOf(path);
      yield frame(entry);
      if (kind !== "file" || !isRead || problem) continue;
      this.stamps.set(path, stampOf(stats));
      yield* contentFrames(path);
    }
  }

  #add(path: string, rules: Rules, isNamed = true): void {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    const name = basename(path);
    const isPassedOver = !isNamed && (name.startsWith(".") ? isHidden(name) : rules.ignored?.has(path) === true);
    const isRead = !isPassedOver && (name === IGNORE_FILE || rules.reads(path));
    this.#paths.set(path, isRead);
    try {
      if (stats.isFile() && isRead) accessSync(path, constants.R_OK);
      if (!stats.isDirectory() || isPassedOver) return;
      const names = readdirSync(path);
      // A skill or a vault is read whole, whatever is ignored around it.
      const kind = rules.ignored && kindOfFolder(path);
      const inner = kind === "skills" ? EVERYTHING : kind ? { reads: rules.reads } : rules;
      for (const child of names) this.#add(join(path, child), child === STATE && kind ? EVERYTHING : inner, false);
    } catch (error) {
      this.#problems.set(path, messageOf(error));
    }
  }

  /** Those of the repository around a folder. */
  #addIgnoreFilesAbove(target: string): void {
    const found: string[] = [];
    for (let folder = target; dirname(folder) !== folder; folder = dirname(folder)) {
      if (folder !== target) found.push(join(folder, IGNORE_FILE));
      if (!existsSync(join(folder, ".git"))) continue;
      this.base = dirname(folder);
      this.#paths.set(join(folder, ".git"), false);
      for (const path of [...found, join(folder, ".git", "info", "exclude")])
        if (existsSync(path) && !lstatSync(join(folder, ".git")).isSymbolicLink()) this.#add(path, EVERYTHING);
      return;
    }
  }
}
