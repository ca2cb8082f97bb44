import { appendFileSync, lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { CairnError } from "../../../base/errors.ts";
import { publish } from "../../../base/new-file.ts";
import { STATE } from "../formats/markdown/folder.ts";
import { stampOf } from "../notes/ledger.ts";
import { badFrames, type Entry } from "./frames.ts";
import type { Selection } from "./selection.ts";

/** What a server wrote, gathered in drafts. It reaches the target only once all has come, and nowhere else. */
export class Delivery {
  readonly #target: string;
  readonly #sent: Selection;
  readonly #stem: string;
  /** By path: its draft, or none if it is to be removed. */
  readonly #drafts = new Map<string, string | undefined>();

  constructor(target: string, sent: Selection, stem: string) {
    this.#target = target;
    this.#sent = sent;
    this.#stem = stem;
  }

  /** Gives what takes the file's content. */
  add({ kind, path: name, mode }: Entry): (chunk: Buffer) => void {
    const path = join(this.#sent.base, name);
    const parts = relative(this.#target, path).split(sep);
    if (parts.some((part) => part.startsWith(".") && !part.startsWith(STATE)))
      throw badFrames(`${name} is not a place that this command writes to`);
    const draft = `${this.#stem}-${this.#drafts.size}`;
    this.#drafts.set(path, kind === "file" ? draft : undefined);
    writeFileSync(draft, "", { flag: "wx", mode: path === this.#target ? 0o600 : mode });
    return (chunk) => appendFileSync(draft, chunk);
  }

  finish(): void {
    for (const path of this.#drafts.keys()) this.#requireUntouched(path);
    // A vault's manifest comes last, so that it never lists what is not there.
    const rank = (path: string): number => Number(basename(dirname(path)) === STATE);
    for (const [path, draft] of [...this.#drafts].sort(([a], [b]) => rank(a) - rank(b))) {
      if (!draft) rmSync(path, { force: true });
      else if (path === this.#target) publish(draft, path);
      else {
        mkdirSync(this.#target, { recursive: true, mode: 0o700 });
        mkdirSync(dirname(path), { recursive: true, mode: rank(path) ? 0o700 : 0o777 });
        renameSync(draft, path);
      }
    }
  }

  /** Only a file that the server has seen as it now is may be replaced. */
  #requireUntouched(path: string): void {
    for (let folder = dirname(path); folder.length > this.#target.length; folder = dirname(folder))
      if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) throw badFrames(`${folder} is a link`);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if ((stats && stampOf(stats)) === this.#sent.stamps.get(path)) return;
    throw new CairnError("file_exists", {
      kind: "conflict",
      message: `Nothing was written: ${path} was made or changed while the server worked.`,
      fix: "Run the command again.",
    });
  }
}
