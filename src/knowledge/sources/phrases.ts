import { level, levelText } from "./quotes.ts";

/** A phrase of this length counts in any case. */
const ANY_CASE = 8;
/** One of this length counts with more capitals too. A shorter one, such as "will" or "aids", is then another word. */
const MORE_CAPITALS = 6;
export const SENTENCE = /\S.*?(?:[.!?](?=\s|$)|[。！？]|$)/gmu;
const WORD_PAIR = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]{2}$/u;

export const isMidWord = (text: string, at: number): boolean => at > 0 && WORD_PAIR.test(text.slice(at - 1, at + 1));

/** For two spellings that are alike but for case, quotes or spacing. */
function isSameWord(given: string, found: string): boolean {
  if (given.length >= ANY_CASE || found === given) return true;
  return given.length >= MORE_CAPITALS && [...given].every((one, at) => !/\p{Lu}/u.test(one) || found[at] === one);
}

/** Finds some texts inside others, as whole words, whatever copying did to case, quotes and spacing. */
export class Phrases {
  readonly #phrases: { given: string; levelled: string }[];

  /** A text is also found without its closing stop, unless it is one of `exact`. */
  constructor(texts: Iterable<string>, exact: readonly string[] = []) {
    this.#phrases = [...new Set(texts)]
      .map((text) => (exact.includes(text) ? text.trim() : text.trim().replace(/[.!。]$/, "")))
      .filter((given) => Buffer.byteLength(given) > 2)
      .map((given) => ({ given: given.normalize(), levelled: levelText(given) }));
  }

  get longest(): number {
    return this.#phrases.reduce((most, { given }) => Math.max(most, given.normalize("NFD").length), 0);
  }

  /** The start and end of each occurrence. */
  in(text: string): [number, number][] {
    if (this.#phrases.length === 0) return [];
    const plain = levelText(text);
    const found: [number, number][] = [];
    let places: number[] | undefined;
    for (const { given, levelled } of this.#phrases) {
      for (let at = plain.indexOf(levelled); at >= 0; at = plain.indexOf(levelled, at + 1)) {
        if (isMidWord(plain, at) || isMidWord(plain, at + levelled.length)) continue;
        places ??= level(text).places;
        const [start = 0, end = text.length] = [places[at], places[at + levelled.length]];
        if (isSameWord(given, text.slice(start, end).normalize())) found.push([start, end]);
      }
    }
    return found;
  }

  occurIn(text: string | null): boolean {
    return text !== null && this.in(text).length > 0;
  }
}
