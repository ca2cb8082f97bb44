import { foldAccents } from "../../../base/text.ts";
import { ALSO_ENGLISH } from "../words/detect.ts";
import { coreOf, markedWords } from "../words/forms.ts";
import { LANGUAGES, type Language } from "../words/languages.ts";
import { STOP_WORDS, stopWordsOf } from "../words/stop-words.ts";
import { isIdeograph, isUnspaced, pairsOf, stemOf, wordsOf } from "../words/terms.ts";

const MOST_WORDS = 64;
/** Ways of asking, whose words mean something in other places. */
const FRAMING =
  /\b(?:(?:kinds?|types?|sorts?) of|how (?:many|much|long|often)|tell me|remind me|(?:say|said|tell|told|know|talk(?:ed)?) about)\b/gi;

export interface QueryWord {
  /** Folded. */
  word: string;
  /** A text has the word if it has all of these. */
  terms: string[];
  /** Or if it has any of these. See `inflect`. */
  forms?: string[];
  /** With its accents, if it has any. */
  written?: string;
  /** Has a capital letter inside the sentence. */
  capitalised?: boolean;
  /** Written with a capital letter inside the sentence, or alone: probably a name. */
  namelike: boolean;
  /** The mistyped word that this one stands in for. */
  typed?: string;
}

let segmenter: Intl.Segmenter | undefined;

/** A stop word of a language that its script gives away. */
function isScriptStopWord(word: string): boolean {
  if (word < "\u0370") return false;
  if (isUnspaced(word) && [...word].every((letter) => STOP_WORDS.has(letter))) return true;
  return LANGUAGES.some((language) => language.script?.test(word) && stopWordsOf(language).has(word));
}

/** A stop word that is no part of a name, as most single ideographs can be. */
function isParticle(part: string): boolean {
  return STOP_WORDS.has(part) || (!isIdeograph(part) && isScriptStopWord(part));
}

/** Dictionary words of an unspaced run. A name that the dictionary lacks falls into letters, so those are paired too. */
function segment(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  const parts = [...segmenter.segment(run)].map((part) => part.segment);
  if (parts.length === 1) return /^\p{sc=Hangul}{3,}$/u.test(run) ? [run, run.slice(0, 2)] : parts;
  const pairs = parts.slice(1).flatMap((part, index) => {
    const both = [parts[index] ?? "", part];
    return both.some(({ length }) => length === 1) && !both.some(isParticle) ? both.join("") : [];
  });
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
  const written = new Map(markedWords(query).map((word) => [foldAccents(word), word]));
  const isStopWord = (word: string): boolean => STOP_WORDS.has(written.get(word) ?? word) || isScriptStopWord(word);
  const telling = all.filter((word) => !isStopWord(word) || (capitalised.has(word) && !word.startsWith("i'")));
  const words = new Map<string, QueryWord>();
  // A query of stop words alone can still be a name, such as The Who.
  for (const word of telling.length > 0 ? telling : all) {
    const terms = isUnspaced(word) ? pairsOf(word) : [stemOf(word)];
    const namelike = capitalised.has(word) || telling.length === 1 || (/^\p{Lu}/u.test(query) && word === all[0]);
    if (words.has(terms.join(" "))) continue;
    words.set(terms.join(" "), {
      word,
      terms,
      namelike,
      written: written.get(word),
      capitalised: capitalised.has(word),
    });
  }
  return [...words.values()].slice(0, MOST_WORDS);
}

/** Whether a word is a stop word in one of these languages. With `english`, one that English has too is not. */
export function isStopWordIn(
  languages: readonly Language[],
  { word, capitalised }: QueryWord,
  english = false,
): boolean {
  if (capitalised || (english && ALSO_ENGLISH.has(word))) return false;
  return languages.some((language) => stopWordsOf(language).has(coreOf(word)));
}
