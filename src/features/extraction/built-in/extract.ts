import type { Chunk, KnownNames, Triple } from "../extractor.ts";
import { Claims, type DraftTriple } from "./claims.ts";
import { readClauses } from "./clauses.ts";
import { Cursor } from "./cursor.ts";
import { DOUBT, FIELD_OF_PREDICATE, NEGATION, SAME_PREDICATE } from "./lexicon.ts";
import { MentionedSoFar } from "./mentioned.ts";
import { type Phrase, phrases } from "./phrases.ts";
import { sentences, UNSETTLED } from "./sentences.ts";
import { isCapitalised, isPlainPlural, tagged, type Word } from "./words.ts";

const CONFIDENCE = 0.7;
const UNSURE =
  /\?|\((?:not|no)\b|\bas long as\b|\b(?:sources|some|people|they|reports) (?:say|said|suggest)\b|\bI(?:'ve)? heard?\b/i;
/** A transcript's "Ann Lee: ", before the words that she spoke. */
const SPEAKER = /^\*{0,2}(\p{Lu}[\p{L}'-]{1,20}(?: \p{Lu}[\p{L}'-]{1,20})?)\*{0,2}:\*{0,2} /u;
const FACTUAL_LABEL = /^(?:update|note|news|fyi|decision|decided|background|context|summary|status|fact)$/i;

const casts = (word: Word, index: number): boolean =>
  (index === 0 || !isCapitalised(word)) && (DOUBT.has(word.lower) || DOUBT.has(word.lemma));

function withoutBrackets(all: Phrase[]): Phrase[] {
  let depth = 0;
  return all.filter(({ text }) => {
    if (text === "(") depth++;
    else if (text === ")" && depth > 0) depth--;
    else return depth === 0;
    return false;
  });
}

/** Whether the words where reading stopped take back what came before: "Bob works at Acme no more". */
function takenBack(cursor: Cursor): boolean {
  const next = cursor.peek()?.lower ?? "";
  const contrast = next === "not" && (cursor.sees("name", 1) || cursor.sees("name", 2));
  return (NEGATION.has(next) && !contrast) || /^(?:or|whenever|provided|only)$/.test(next);
}

function readSentence(sentence: string, mentioned: MentionedSoFar, date: string | undefined): DraftTriple[] {
  mentioned.startSentence();
  if (UNSURE.test(sentence)) return [];
  const words = tagged(sentence);
  if (words.some(casts)) return [];
  const all = withoutBrackets(phrases(sentence, words, mentioned.has, date));
  if (all.some((phrase) => phrase.when?.future)) return [];
  const [first] = all;
  const doubtful =
    first?.kind === "name" && first.words.length === 1 && !mentioned.has(first.text) && isPlainPlural(first.text);
  const cursor = new Cursor(all);
  const claims = new Claims();
  readClauses({ cursor, mentioned, claims });
  const spoiled = takenBack(cursor);
  // Names that were not reached may still be what the next pronoun means.
  for (let rest = cursor.peek(); rest; cursor.at++, rest = cursor.peek()) {
    if (rest.kind === "name") mentioned.named(rest.text, true).placed ||= cursor.sees(/^(?:in|at)$/, -1);
  }
  // "Gates founded Microsoft", but not "Sales fell in Europe".
  return spoiled ? [] : claims.found.filter(({ predicate }) => !doubtful || FIELD_OF_PREDICATE.has(predicate));
}

/** The triples of each sentence in turn, so that the caller can pause between them. */
export function* triplesBySentence({ passages }: Chunk, known: KnownNames): Generator<Triple[]> {
  const mentioned = new MentionedSoFar(known.entities);
  const stored = new Map(known.predicates.map((predicate) => [SAME_PREDICATE.get(predicate) ?? predicate, predicate]));
  // A stored synonym stands in only if the usual form is not stored too. Only `lives_in` ends the home before it.
  for (const predicate of [...known.predicates, "lives_in"]) stored.set(predicate, predicate);
  for (const { text, speaker, date } of passages) {
    mentioned.startPassage(speaker);
    let quoting = false;
    for (const quote of sentences(text)) {
      const [prefix = "", label] = SPEAKER.exec(quote) ?? [];
      const spoken = label !== undefined && !FACTUAL_LABEL.test(label);
      if (spoken) mentioned.startPassage(UNSETTLED.test(label) ? undefined : label);
      // Inside quotation marks, "I" is someone else and nothing is vouched for.
      const skipped = !quote || quoting || (spoken && UNSETTLED.test(label));
      for (const [mark] of quote.matchAll(/["“”]/g)) quoting = mark === '"' ? !quoting : mark === "“";
      if (!quote) quoting = false;
      yield (skipped ? [] : readSentence(quote.slice(prefix.length), mentioned, date)).map(
        ({ subject, predicate, object, ...rest }) => ({
          ...rest,
          subject: subject.name,
          subjectType: subject.type,
          predicate: stored.get(predicate) ?? predicate,
          object: object.name,
          objectType: object.type,
          quote,
          confidence: CONFIDENCE,
        }),
      );
    }
  }
}
