import { foldAccents, head } from "../../../base/text.ts";
import { stemOf } from "./terms.ts";

/** French and Italian put small words before an apostrophe: l'hôpital, all'università. */
const ELIDED =
  /^(?:[cdjlmnst]|\p{L}*qu|(?:a|co|da|de|ne|su|que)ll|un|quest|dov|com|cos|anch|senz|tutt)'(?=[aeiouhyàâéèêîôûœ])/u;
/** Turkish puts a name's ending after one: İstanbul'da. English contractions are not endings. */
const ENDING = /(?<=[^']{3})'(?!(?:s|t|d|m|n|ll|re|ve|em)$).+$/;
/** An accented Latin or Cyrillic letter, or an apostrophe that is no English contraction. */
const MARKED = /[À-ɏйёїЙЁЇ]|[\u0300-\u036f]|[A-Za-z]['’](?!(?:s|t|d|m|ll|re|ve)\b)[A-Za-z]/;
const WRITTEN = /[\p{sc=Latin}\p{sc=Cyrillic}\p{M}]{1,64}(?:'\p{sc=Latin}{1,64})?/gu;
/** Parts a word without its accents from the word with them. No text yields a term that has it. */
export const AS_WRITTEN = "~";

/** The words that lose something when they are folded, in lower case. Plain English has none. */
export function markedWords(text: string): string[] {
  if (!MARKED.test(text)) return [];
  const lower = text.replaceAll("’", "'").replaceAll("İ", "i").toLowerCase().normalize("NFC");
  return (lower.match(WRITTEN) ?? []).filter((word) => MARKED.test(word));
}

/** A word without what an apostrophe joins to it. */
export function coreOf(word: string): string {
  return ELIDED.test(word) ? word.replace(ELIDED, "") : word.replace(ENDING, "");
}

/**
 * Further terms for a text, which do not count towards its length: words that an apostrophe hides, and accented words as
 * they were written, since a stemmer needs the accents. None depends on the text's language, which a short one does not show.
 */
export function formsOf(text: string): string[] {
  return markedWords(text).flatMap((word) => {
    const core = coreOf(word);
    const folded = foldAccents(core);
    const hidden = core === word ? [] : [stemOf(folded)];
    return folded === core ? hidden : [...hidden, head(folded, 64) + AS_WRITTEN + core];
  });
}
