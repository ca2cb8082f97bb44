import { distinct, groupBy } from "../../../base/lists.ts";
import { foldAccents } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import { isStopWordIn, type QueryWord } from "../ranking/query.ts";
import { isEnglish, languageOf } from "../words/detect.ts";
import { AS_WRITTEN, coreOf } from "../words/forms.ts";
import { LANGUAGES, type Language } from "../words/languages.ts";
import { stemOf } from "../words/terms.ts";
import { languagesOf } from "./languages.ts";
import { offsetOf, type PostingBlock, termsBeginning } from "./postings.ts";

/** The least share of a project's texts in other languages at which a query that shows no language is read in them. */
const FOREIGN = 0.05;
const MOST_FORMS = 24;

/**
 * A query's words as its own language and the project's read them: without their stop words, and each with the other
 * `forms` of it that the index has. An English query stays as it is.
 */
export async function inflect(view: View, text: string, typed: QueryWord[]): Promise<QueryWord[]> {
  const own = languageOf(text);
  const project = !own && isEnglish(text) ? undefined : await languagesOf(view);
  const usual = project && project.foreign >= FOREIGN ? project.languages : [];
  const languages = distinct([own, ...usual]);
  // Where much is in English, "hat" and "war" may be meant as English.
  const english = !own && (project?.foreign ?? 0) < 0.5;
  const telling = typed.filter((word) => !isStopWordIn(languages, word, english));
  const inflected: QueryWord[] = [];
  for (const word of telling.length > 0 ? telling : typed) {
    const core = coreOf(word.written ?? word.word);
    const folded = foldAccents(core);
    const forms = folded === word.word ? [] : [stemOf(folded)];
    if (folded !== core) forms.push(folded + AS_WRITTEN + core);
    const readers = /^[a-z]/.test(folded)
      ? languages.filter(({ script }) => !script)
      : LANGUAGES.filter(({ script }) => script?.test(core));
    for (const language of /\d/.test(core) ? [] : readers) forms.push(...(await sameStem(view, core, language)));
    inflected.push(forms.length > 0 ? { ...word, forms: distinct(forms).slice(0, MOST_FORMS) } : word);
  }
  return inflected;
}

async function sameStem(view: View, word: string, { stemmer, ending, prefixes = [] }: Language): Promise<string[]> {
  if (!stemmer) return [];
  const library = await stemmer();
  const stem = (form: string): string => foldAccents(library.stemmer(form)).replace(ending ?? "", "");
  const wanted = stem(word);
  if (wanted.length < 2) return [];
  // A stem's last letters may differ from the word's, as in chevaux and cheval.
  const start = wanted.slice(0, Math.max(4, wanted.length - 2));
  const terms: string[] = [];
  for (const prefix of ["", ...prefixes]) terms.push(...(await termsBeginning(view, prefix + start)));
  return terms.filter((term) => {
    const [folded = "", written] = term.split(AS_WRITTEN);
    // The index has taken English endings off every word, and with them any last e.
    return written ? stem(written) === wanted : [folded, stem(folded), stem(`${folded}e`)].includes(wanted);
  });
}

/** Makes each word's term stand for all its forms. A document that has several is listed once, for the first. */
export function joinForms(postings: Map<string, PostingBlock[]>, words: readonly QueryWord[]): void {
  const stored = new Map(postings);
  for (const {
    terms: [term = ""],
    forms,
  } of words) {
    const blocks = forms ? [term, ...forms].flatMap((form) => stored.get(form) ?? []) : [];
    if (blocks.length === 0) continue;
    const joined = [...groupBy(blocks, ({ base }) => base)].map(([base, some]) => {
      const entries = new Map<number, number>();
      for (const block of some.toReversed()) for (const entry of block.entries) entries.set(offsetOf(entry), entry);
      return { base, entries: Uint32Array.from(entries.values()) };
    });
    postings.set(term, joined);
  }
}
