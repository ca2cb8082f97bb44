import { STOP_WORDS } from "../words/stop-words.ts";
import { isIdeograph, isUnspaced, pairsOf, stemOf, wordsOf } from "../words/terms.ts";

const MOST_WORDS = 64;
/** Ways of asking, whose words mean something in other places. */
const FRAMING = /\b(?:(?:kinds?|types?|sorts?) of|how (?:many|much|long|often)|tell me|remind me)\b/gi;

export interface QueryWord {
  /** Folded. */
  word: string;
  /** A text has the word if it has all of these. */
  terms: string[];
  /** Written with a capital letter inside the sentence, or alone: probably a name. */
  namelike: boolean;
  /** The mistyped word that this one stands in for. */
  typed?: string;
}

let segmenter: Intl.Segmenter | undefined;

/** Dictionary words of an unspaced run. A name that the dictionary lacks falls into letters, so those are paired too. */
function segment(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  const parts = [...segmenter.segment(run)].map((part) => part.segment);
  if (parts.length === 1) return /^\p{sc=Hangul}{3,}$/u.test(run) ? [run, run.slice(0, 2)] : parts;
  const pairs = parts
    .slice(1)
    .flatMap((part, index) => (part.length === 1 || parts[index]?.length === 1 ? parts[index] + part : []));
  return [...parts.filter((part) => part.length > 1 || isIdeograph(part)), ...pairs];
}

/** The words worth searching for. Query syntax does not exist: quotes, brackets and AND are just text. */
export function parseQuery(query: string): QueryWord[] {
  const all = wordsOf(query.replace(FRAMING, " "))
    .slice(0, MOST_WORDS * 20)
    .flatMap((word) => (isUnspaced(word) ? segment(word) : word));
  const shouted = query === query.toUpperCase();
  const capitalised = new Set(
    shouted ? [] : wordsOf(query.match(/(?<=[^.?!\s]\s{1,3})\p{Lu}[\p{L}']+/gu)?.join(" ") ?? ""),
  );
  const telling = all.filter((word) => !STOP_WORDS.has(word) || (capitalised.has(word) && !word.startsWith("i'")));
  const words = new Map<string, QueryWord>();
  // A query of stop words alone can still be a name, such as The Who.
  for (const word of telling.length > 0 ? telling : all) {
    const terms = isUnspaced(word) ? pairsOf(word) : [stemOf(word)];
    const namelike = capitalised.has(word) || telling.length === 1 || (/^\p{Lu}/u.test(query) && word === all[0]);
    if (!words.has(terms.join(" "))) words.set(terms.join(" "), { word, terms, namelike });
  }
  return [...words.values()].slice(0, MOST_WORDS);
}
