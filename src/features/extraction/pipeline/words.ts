import { distinct } from "../../../base/lists.ts";
import { foldCase } from "../../../base/text.ts";
import type { Search } from "../../../knowledge/search.ts";

/** The share of a name's words that the text must have. An event is named by a sentence of the extractor's own. */
const SHARE = { name: 1 / 2, event: 1 / 3 };
/** Words that begin alike for this long are taken for forms of one, in any language. */
const ROOT = 5;
const SHORTEST_STEM = 3;
const LONGEST_ENDING = 4;
const MOST_DAYS = 31;
const VOWEL = /[aeiouyаеиоуыэюяіьαεηιουω]/u;
const IDEOGRAPH = /^\p{sc=Han}$/u;
/** A word with a capital, or with a letter that English lacks. Plain English words are left to the stemmer. */
const MAY_INFLECT = /\p{Lu}|[^\0-\x7f]/u;
/** These scripts join articles and prepositions to the front of a word. */
const PREFIXING = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;

const hasDigit = (term: string): boolean => /\d/.test(term);
const rootOf = (term: string): string => (hasDigit(term) ? term : term.slice(0, ROOT));

/** A text, for asking whether it has a name in it, however that is inflected or shortened. */
export class Words {
  readonly text: string;
  readonly #search: Search;
  readonly #roots: Set<string>;
  #inflected: string[] | undefined;

  constructor(text: string, search: Search) {
    this.text = text;
    this.#search = search;
    this.#roots = new Set(search.termsOf(text).map(rootOf));
  }

  have(name: string, type?: string): boolean {
    const terms = this.#termsOf(name.replace(/ \([^()]*\)$/, ""));
    if (terms.length === 0) return foldCase(this.text).includes(foldCase(name));
    const missing = terms.filter((term) => !this.#has(term));
    // Sprint 15 is not Sprint 14, and 南京大学 is not 北京大学.
    const first = terms.find((term) => IDEOGRAPH.test(term));
    if (type !== "event" && missing.some((term) => hasDigit(term) || term === first)) return false;
    return terms.length - missing.length >= terms.length * SHARE[type === "event" ? "event" : "name"];
  }

  haveSome(words: string): boolean {
    return this.#termsOf(words).some((term) => this.#has(term));
  }

  /** How much of a sentence's wording it has, from 0 to 1. A number that it lacks may be a date, and is not counted. */
  shareOf(sentence: string): number {
    const terms = this.#termsOf(sentence).filter((term) => !hasDigit(term) || this.#has(term));
    return terms.length === 0
      ? Number(this.have(sentence))
      : terms.filter((term) => this.#has(term)).length / terms.length;
  }

  #termsOf(text: string): string[] {
    return distinct(this.#search.termsOf(text));
  }

  #has(term: string): boolean {
    if (this.#roots.has(rootOf(term))) return true;
    if (term.length < SHORTEST_STEM || hasDigit(term)) return false;
    const words = (): string[] => this.text.match(/[\p{L}\p{M}]+/gu) ?? [];
    this.#inflected ??= this.#termsOf(
      words()
        .filter((word) => MAY_INFLECT.test(word))
        .join(" "),
    );
    return this.#inflected.some((word) => isFormOf(term, word));
  }
}

function isFormOf(term: string, word: string): boolean {
  // The last part of a compound, as Brot is of Roggenbrot.
  if (word.endsWith(term) && (term.length > SHORTEST_STEM || PREFIXING.test(term))) return true;
  const after = (stem: string): string | undefined =>
    stem.length >= SHORTEST_STEM && word.startsWith(stem) && word.length - stem.length <= LONGEST_ENDING
      ? word.slice(stem.length)
      : undefined;
  // An ending is added (Oulussa), replaces the last vowel (Риге), or also changes the letter before that (Praze).
  if (after(term) !== undefined) return true;
  if (!VOWEL.test(term.at(-1) ?? "")) return false;
  return VOWEL.test(after(term.slice(0, -1))?.[0] ?? "") || VOWEL.test(after(term.slice(0, -2))?.at(-1) ?? "");
}

/** Without the signs that group digits, which differ by language, and without ISO dates. */
function numbersIn(text: string): string[] {
  const plain = text.normalize("NFKC").replace(/\d{4}-\d\d(?:-\d\d)?/g, " ");
  return (plain.match(/\d+(?:[.,']\d+| \d{3}(?!\d))*/g) ?? []).map((number) => number.replace(/\D/g, ""));
}

/**
 * Whether a sentence has a number that its quote and what surrounds that do not. A year or a day may have been counted
 * from "next Friday", and a small number may have been spelt out, unless it stands in place of one that the quote has.
 */
export function inventsNumber(sentence: string, quoted: string, around: string): boolean {
  const claimed = numbersIn(sentence);
  const given = new Set([...numbersIn(around), ...(around.match(/\d+/g) ?? [])]);
  const isYear = (number: string): boolean => /^(?:19|20)\d\d$/.test(number);
  const passedOver = numbersIn(quoted).filter((number) => !claimed.includes(number));
  return claimed.some((number) => {
    if (given.has(number)) return false;
    if (isYear(number)) return passedOver.some(isYear);
    return Number(number) > MOST_DAYS || (passedOver.length > 0 && !claimed.some(isYear));
  });
}
