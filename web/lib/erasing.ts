import { signal } from "@preact/signals";
import type { Input } from "./api.ts";

export interface ErasingRecord {
  /** Such as "this fact". */
  what: string;
  shown: string;
  /** The part of `shown` that is stored as one text, and so may be looked for in other records. */
  text?: string;
  /** Earlier wordings and other names, which go with it. */
  also?: string[];
  target: Input<"erase">;
}

/** What the owner is about to erase: some words wherever they stand, or a record. */
export type Erasing = { words: string; target?: Input<"erase"> } | ErasingRecord;

/** Setting it opens the dialog, which the shell holds, so that it outlasts the row that it erases. */
export const erasing = signal<Erasing | undefined>();

/** How reads show a stored key or password. */
export const MASK = "[redacted]";

/** Offers "Erase these words everywhere" for a text, which the owner can trim. */
export function eraseWords(words = "", { project, shownIn }: Pick<Input<"erase">, "project" | "shownIn"> = {}): void {
  erasing.value = { words, target: { ...(project && { project }), shownIn } };
}

export function eraseRecord(record: ErasingRecord): void {
  erasing.value = record;
}

const LIKE_A_CODE = /\p{L}.*\d|\d.*\p{L}|^\d+$|\p{L}[!#$%&*+_]|\p{L}-.+-\p{L}/u;

/** The word after "the password is" and the like, whatever it looks like. */
const CALLED_A_CODE =
  /\b(?:pass(?:word|phrase|code)|pin|code|key|token|secret)\b[^.:=]{0,40}?(?: is |: | ?= ?)(\S+)(?=[.,;] |$)/gi;

/** The words of a text that look like a password or a code, or are called one. A guess, good only for making an offer. */
export function codesIn(text = ""): string[] {
  const bare = (word = ""): string => word.replace(/^[("'“‘`]+|[)"'”’`.,;:?]+$/g, "");
  const called = [...text.matchAll(CALLED_A_CODE)].map(([, word]) => bare(word));
  const alike = text
    .split(/\s+/)
    .map(bare)
    .filter((word) => LIKE_A_CODE.test(word));
  return [...new Set([...called, ...alike])]
    .filter((word) => word !== MASK && /^[!-~À-ɏ]{6,80}$/.test(word))
    .slice(0, 3);
}
