import { stem } from "porter2";
import { foldAccents, head } from "../../../base/text.ts";
import { BASE_FORMS } from "./irregular.ts";
import { STOP_WORDS } from "./stop-words.ts";

/** Scripts written without spaces, and Korean, whose endings attach to the word. */
const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTER = `[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]`;
/** A word may hold an apostrophe, and end in the signs that tell C++ and C# from C. */
const SIGNS = "(?:(?:\\+\\+|#)(?![\\p{L}\\p{N}]))?";
const ASCII_WORD = /[a-z0-9]+(?:'[a-z]+)?(?:(?:\+\+|#)(?![a-z0-9]))?/g;
/** Dashes, quotes, bullets and the like only part words. Without them most English is ASCII, which is far quicker to read. */
const TYPOGRAPHY = /[\u00a0\u2010-\u2015‘“”•…→]/g;
const LONGEST_TERM = 64;
const LAST_DIGIT = "9".charCodeAt(0);

/** Compiling Unicode classes takes several milliseconds, which plain English never has to pay. */
let unicode: { word: RegExp; unspaced: RegExp } | undefined;
function patterns(): NonNullable<typeof unicode> {
  unicode ??= {
    word: new RegExp(
      `[${UNSPACED}]{1,2000}|(?!\\p{M})${LETTER}{1,2000}(?:'[a-z]+)?${SIGNS}|\\p{Extended_Pictographic}`,
      "gv",
    ),
    unspaced: new RegExp(`^[${UNSPACED}]`, "v"),
  };
  return unicode;
}

/** Emptied when full, which costs far less than keeping it in order of use. */
const stems = new Map<string, string>();
const MOST_STEMS = 60_000;

/** Folded words; a run of an unspaced script comes whole. */
export function wordsOf(text: string): string[] {
  const folded = foldAccents(text.replaceAll("’", "'").replace(TYPOGRAPHY, " "));
  return folded.match(/[^\t-~]/.test(folded) ? patterns().word : ASCII_WORD) ?? [];
}

export function withoutPossessive(word: string): string {
  return word.replace(/'s$/, "");
}

export function isUnspaced(word: string): boolean {
  return word.charCodeAt(0) >= 0xe00 && patterns().unspaced.test(word);
}

export function stemOf(word: string): string {
  // Numbers and ids have no ending to lose, and would crowd words out of the cache.
  if (word.length <= LONGEST_TERM && word.charCodeAt(word.length - 1) <= LAST_DIGIT) return word;
  let term = stems.get(word);
  if (term === undefined) {
    // A matched word of 13 characters is a view into its whole text; a copy lets the cache keep it without keeping that.
    const copy = word.length < 13 ? word : Buffer.from(head(word, LONGEST_TERM)).toString();
    term = stem(BASE_FORMS.get(copy) ?? copy);
    if (stems.size >= MOST_STEMS) stems.clear();
    if (copy === word) stems.set(copy, term);
  }
  return term;
}

/** Every two neighbouring letters, which finds words without knowing where they begin. A lone letter stands for itself. */
export function pairsOf(run: string): string[] {
  const letters = run.match(/\P{M}\p{M}{0,4}/gu) ?? [];
  return letters.length < 2 ? letters : letters.slice(1).map((letter, index) => letters[index] + letter);
}

export function isIdeograph(word: string): boolean {
  return /^[\p{sc=Han}\p{sc=Hangul}]$/u.test(word);
}

/** What a text is indexed under, repeats included. */
export function termsOf(text: string, { stopWords = false } = {}): string[] {
  // getUserName is found whole, and by its parts.
  const parts = /[a-z][A-Z]/.test(text) ? text.match(/\b[A-Za-z]{1,40}[a-z][A-Z][A-Za-z]{0,40}\b/g) : null;
  const split = parts?.join(" ").replace(/([a-z])([A-Z])/g, "$1 $2") ?? "";
  const terms: string[] = [];
  for (const word of wordsOf(split ? `${text} ${split}` : text)) {
    if (isUnspaced(word)) terms.push(...pairsOf(word), ...(word.length > 1 ? [...word].filter(isIdeograph) : []));
    else if (stopWords || !STOP_WORDS.has(word)) terms.push(stemOf(word));
  }
  return terms;
}
