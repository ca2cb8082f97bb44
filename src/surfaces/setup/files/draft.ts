import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { CairnError, unreadable } from "../../../base/errors.ts";
import { isRecord } from "../../../ops/arguments.ts";
import { json } from "./json.ts";
import { type KeyPath, Malformed, type Syntax, valueAt } from "./syntax.ts";
import { toml } from "./toml.ts";

const BOM = "\uFEFF";

interface SettingEdit {
  path: KeyPath;
  before: unknown;
  /** Undefined for a removal. */
  after: unknown;
  spelling?: string;
}

function bytesOf(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw unreadable(file, error);
  }
}

/** A client's settings file, with edits that are not yet saved. */
export class Draft {
  readonly file: string;
  /** As it was read. Undefined if there is no such file. */
  readonly original: Buffer | undefined;
  readonly edits: SettingEdit[] = [];
  readonly #syntax: Syntax;
  readonly #bom: string;
  #text: string;
  #value: unknown;

  /** `source` is read in the file's place, as a backup of it is. */
  constructor(file: string, source = file) {
    this.file = file;
    this.original = bytesOf(source);
    this.#syntax = file.endsWith(".toml") ? toml : json;
    const text = this.original?.toString() ?? "";
    if (this.original && (text.includes("\0") || !Buffer.from(text).equals(this.original)))
      throw this.#broken("is not UTF-8", "Save it as UTF-8");
    this.#bom = text.startsWith(BOM) ? BOM : "";
    this.#text = text.slice(this.#bom.length);
    try {
      this.#value = this.#syntax.parse(this.#text);
    } catch (error) {
      throw error instanceof Malformed ? this.#broken(error.message, "Correct that line or the one before") : error;
    }
    if (!isRecord(this.#value)) throw this.#broken("does not hold an object", "Put its settings between { and }");
  }

  get content(): string {
    return this.#bom + this.#text;
  }

  /** It has no setting and no comment. */
  get isBlank(): boolean {
    return /^\s*(\{\s*\}\s*)?$/.test(this.#text);
  }

  at(path: KeyPath): unknown {
    return valueAt(this.#value, path);
  }

  /** The object at a path, which is empty if there is none. */
  objectAt(path: KeyPath): Record<string, unknown> {
    const value = this.at(path) ?? {};
    if (isRecord(value)) return value;
    throw this.#broken(`has a "${path.join(".")}" that is not an object`, "Correct it or take it out");
  }

  listAt(path: KeyPath): unknown[] {
    const value = this.at(path) ?? [];
    if (Array.isArray(value)) return value;
    throw this.#broken(`has a "${path.join(".")}" that is not a list`, "Correct it or take it out");
  }

  spellingAt(path: KeyPath): string | undefined {
    return this.#syntax.spellingAt(this.#text, path);
  }

  /** Changes only the keys that differ, so that the comments among the others stay. Undefined removes. */
  set(path: KeyPath, after: unknown, earlier?: Draft): void {
    const before = this.at(path);
    if (isDeepStrictEqual(before, after)) return;
    if (isRecord(before) && isRecord(after)) {
      for (const key of Object.keys({ ...after, ...before })) this.set([...path, key], after[key], earlier);
      return;
    }
    const spelling = earlier && isDeepStrictEqual(earlier.at(path), after) ? earlier.spellingAt(path) : undefined;
    this.#apply({ path, before, after, spelling });
  }

  /** The same edits on the file as it is now. A running client rewrites its file at any time. */
  refreshed(): Draft {
    const fresh = new Draft(this.file);
    for (const edit of this.edits) {
      if (!isDeepStrictEqual(fresh.at(edit.path), edit.before)) {
        throw new CairnError("client_settings_changed", {
          kind: "conflict",
          message: `${this.file} was left as it is: "${edit.path.join(".")}" changed after it was shown.`,
          fix: "Run cairn setup again.",
        });
      }
      fresh.#apply(edit);
    }
    return fresh;
  }

  #apply(edit: SettingEdit): void {
    const { path, after, spelling } = edit;
    this.#text =
      after === undefined ? this.#syntax.remove(this.#text, path) : this.#syntax.set(this.#text, path, after, spelling);
    this.#value = this.#syntax.parse(this.#text);
    this.edits.push(edit);
  }

  #broken(problem: string, fix: string): CairnError {
    return new CairnError("bad_client_settings", {
      kind: "invalid",
      message: `${this.file} ${problem}.`,
      fix: `${fix}, then run cairn setup.`,
    });
  }
}
