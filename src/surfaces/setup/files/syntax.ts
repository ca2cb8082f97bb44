import { isRecord } from "../../../ops/arguments.ts";

export type KeyPath = readonly (string | number)[];

/** Reads and edits one kind of settings file. An edit leaves every byte outside its value as it was. */
export interface Syntax {
  /** Throws `Malformed`. */
  parse(text: string): unknown;
  /** An index one past a list's end appends. `spelling` is the value as an earlier version of the file wrote it. */
  set(text: string, path: KeyPath, value: unknown, spelling?: string): string;
  remove(text: string, path: KeyPath): string;
  spellingAt(text: string, path: KeyPath): string | undefined;
}

/** Its message never quotes the file, whose lines may hold secrets. */
export class Malformed extends Error {
  constructor(language: string, cause: string, text: string, offset: number) {
    super(`is not valid ${language} on line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${cause}`);
  }
}

export function valueAt(value: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (inner, key) =>
      (isRecord(inner) || Array.isArray(inner)) && Object.hasOwn(inner, key) ? Reflect.get(inner, key) : undefined,
    value,
  );
}

export const newlineOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

export const splice = (text: string, start: number, end: number, inserted = ""): string =>
  text.slice(0, start) + inserted + text.slice(end);

/** The blanks before an offset, if nothing else is before it on its line. */
export function indentAt(text: string, offset: number): string | undefined {
  let start = offset;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return start === 0 || /[\r\n]/.test(text.charAt(start - 1)) ? text.slice(start, offset) : undefined;
}
