import { createHash } from "node:crypto";
import { closest, distance } from "fastest-levenshtein";
import { masked } from "./secrets.ts";

const ASCII = /^[\t-~]*$/;
const UNACCENTED: Record<string, string> = { ø: "o", ł: "l", đ: "d", ð: "d", æ: "ae", œ: "oe", þ: "th" };

/** Ignores case, Unicode form and the curl of an apostrophe. Accents and symbols still count: `Peña` is not `Pena`, nor `C` `C++`. */
export function foldCase(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  // The trip through upper case turns ß into ss.
  return text.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ").replace(/[‘’]/g, "'");
}

/** Also ignores accents, and the optional vowel points of Hebrew and Arabic. Marks that make a letter stay. */
export function foldAccents(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  return foldCase(text)
    .normalize("NFD")
    .replace(/[\u0300-\u036f]|[\u05b0-\u05bd]|[\u064b-\u0652]/g, "")
    .replace(/[øłđðæœþ]/g, (letter) => UNACCENTED[letter] ?? letter)
    .normalize("NFC");
}

export function squeeze(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, " ").trim();
}

/** Drops the spaces that take no room. The joiners that some scripts and emoji need stay. */
export function withoutZeroWidth(text: string): string {
  return text.replace(/[\u200b\u2060\ufeff]/g, "") || text;
}

/** As it would have been typed: with plain spaces for no-break, thin and wide ones, and none of those at its ends. */
export function evenSpaces(text: string): string {
  const even = withoutZeroWidth(text).replace(/(?! )\p{Zs}/gu, " ");
  return even === text ? text : squeeze(even) || text;
}

/** Databases cut text at NUL and cannot hold half a surrogate pair. */
export function isStorable(text: string): boolean {
  return !text.includes("\0") && text.isWellFormed();
}

export function toStorable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\ufffd");
}

export function digest(text: string, length = 22): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, length);
}

/** The first `length` units of the text, never ending in half a character. */
export function head(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${head(text, length - 1)}…`;
}

/** Enough of what follows a cut to recognise a secret that the cut would divide. */
const PAST_THE_CUT = 4096;

/** The start of a stored text, for showing. It is masked first, since half a key no longer looks like one. */
export function excerpt(text: string, length: number): string {
  const start = masked(head(text, length + PAST_THE_CUT));
  return clip(text.length > length + PAST_THE_CUT ? `${start}…` : start, length);
}

export function quoted(text: string): string {
  return JSON.stringify(excerpt(text, 80));
}

/** For a command that a person may paste. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function count(n: number, noun: string, plural = noun.replace(/(?<![aeiou])y$/, "ie").concat("s")): string {
  // Some counts are made at start-up, which loading the number formats of `Intl` would slow.
  const digits = Number.isInteger(n) ? String(n).replace(/\B(?=(?:\d{3})+$)/g, ",") : n.toLocaleString("en-US");
  return `${digits} ${n === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more" */
export function some(items: readonly string[], most = 10): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Keeps stored text from passing as further lines of a list. */
export function indent(text: string): string {
  return text.replace(/\r\n?|\n/g, "\n    ");
}

export function nearest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const best = closest(head(word, 100), known);
  return distance(head(word, 100), best) < Math.max(word.length, best.length) ? best : undefined;
}

/** The place between two sentences, or two lines. */
export const SENTENCE_END = /(?<=[.!?]\s|[。！？\n])/;
