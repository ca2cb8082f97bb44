import { appendFileSync, lstatSync, mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join, posix, resolve, sep, win32 } from "node:path";
import type { z } from "zod";
import { unwritable } from "../../../base/errors.ts";
import { LIMITS, overLimit } from "../../../base/limits.ts";
import type { Disk } from "../disk.ts";
import { stampOf } from "../notes/ledger.ts";
import type { requestFrame } from "./frames.ts";
import { badFrames, contentFrames, type Entry, entryFrame, type Frame, frame, parseFrame } from "./frames.ts";

/** What an entry counts for, besides its content, so that empty ones have a limit too. */
const ENTRY_BYTES = 4096;

/** Copies of a caller's files in a private folder, where an operation reads and writes them as it would any others. */
export class Mirror implements Disk {
  readonly machine: string;
  readonly sentBy: string;
  /** It stands for the request's `base`. */
  readonly folder: string;
  readonly target: string | undefined;
  readonly #request: z.output<typeof requestFrame>;
  readonly #gone: Set<string>;
  readonly #entries = new Map<string, Entry>();
  /** Of each file as it arrived. */
  #stamps = new Map<string, string>();

  constructor(root: string, request: z.output<typeof requestFrame>, sentBy: string) {
    // The search for a repository's ignore files ends here, short of this machine's own folders.
    mkdirSync(join(root, ".git"), { recursive: true });
    this.folder = join(root, "base");
    mkdirSync(this.folder);
    this.target = request.target && join(this.folder, request.target);
    this.machine = request.machine;
    this.sentBy = sentBy;
    this.#request = request;
    this.#gone = new Set(request.gone);
  }

  real(text: string): string {
    const { base } = this.#request;
    const paths = base.startsWith("/") ? posix : win32;
    const [before = "", ...rest] = text.split(this.folder);
    const lead = (after: string): string => (after.startsWith(sep) ? base.replace(/[/\\]$/, "") : base);
    return before + rest.map((after) => lead(after) + after.replaceAll(sep, paths.sep)).join("");
  }

  given(text: string): string {
    const { given } = this.#request;
    return this.real(given && this.target ? text.replaceAll(this.target, () => given) : text);
  }

  /** Another machine's file cannot be seen to have gone, so its source is never taken over. */
  holds(place: string): boolean {
    return !this.#gone.has(place);
  }

  original(path: string): Entry | undefined {
    return this.#entries.get(resolve(path));
  }

  async fill(frames: AsyncIterable<Frame>): Promise<void> {
    let file: string | undefined;
    let size = 0;
    const count = (bytes: number): void => {
      size += bytes;
      if (size > LIMITS.upload.most) throw overLimit("upload", "what was sent");
    };
    try {
      for await (const { head, content } of frames) {
        count(ENTRY_BYTES);
        if (head.kind !== "more") file = this.#make(parseFrame(entryFrame, head));
        for await (const chunk of content) {
          if (!file) throw badFrames("content came with no file");
          count(chunk.length);
          appendFileSync(file, chunk);
        }
      }
      for (const [path, { kind, modified }] of this.#entries)
        if (kind === "file" && modified !== undefined) utimesSync(path, modified / 1000, modified / 1000);
    } catch (cause) {
      throw unwritable("the server's copy of the files", cause);
    }
    this.#stamps = new Map(Array.from(this.#files(), ({ path, stamp }) => [path, stamp]));
  }

  /** What has been written or removed since `fill`. */
  async *changes(): AsyncGenerator<Buffer> {
    const left = new Map(this.#stamps);
    for (const { path, stamp, mode } of this.#files()) {
      left.delete(path);
      if (this.#stamps.get(path) === stamp) continue;
      yield frame({ kind: "file", path, mode });
      yield* contentFrames(join(this.folder, path));
    }
    for (const path of left.keys()) yield frame({ kind: "removed", path });
  }

  /** Gives the path if it is a file's. */
  #make(entry: Entry): string | undefined {
    const path = join(this.folder, entry.path);
    if (this.#entries.has(path)) throw badFrames(`${entry.path} came twice`);
    this.#entries.set(path, entry);
    mkdirSync(entry.kind === "folder" ? path : dirname(path), { recursive: true });
    // No importer follows a link, and one that points at itself could lead nowhere.
    if (entry.kind === "link") symlinkSync(basename(path), path);
    if (entry.kind !== "file") return undefined;
    writeFileSync(path, "", { flag: "wx" });
    return path;
  }

  *#files(under = ""): Generator<{ path: string; stamp: string; mode: number }> {
    for (const name of readdirSync(join(this.folder, under))) {
      const stats = lstatSync(join(this.folder, under, name));
      if (stats.isDirectory()) yield* this.#files(`${under}${name}/`);
      else if (stats.isFile()) yield { path: under + name, stamp: stampOf(stats), mode: stats.mode & 0o777 };
    }
  }
}
