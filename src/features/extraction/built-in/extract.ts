import type { Chunk, KnownNames, Triple } from "../extractor.ts";
import { Claims, type DraftTriple } from "./claims.ts";
import { readClauses } from "./clauses.ts";
import { Cursor } from "./cursor.ts";
import { hasRemark, isDoubted, looksAhead, RETRACTING, SUPPOSING, takesBack, unsettlesSection } from "./doubts.ts";
import { FIELD_OF_PREDICATE, SAME_PREDICATE } from "./lexicon.ts";
import { MentionedSoFar } from "./mentioned.ts";
import { type Phrase, phrases } from "./phrases.ts";
import { blocks, Outline, sentences } from "./sentences.ts";
import { Voices } from "./voices.ts";
import { isPlainPlural, tagged } from "./words.ts";

const CONFIDENCE = 0.7;
/** What opens or closes a quotation, struck-out text or a comment. */
const MARK = /["“”]|~~|<\/?(?:del|s|strike)>|<!--|-->/g;

/** Ways to say that someone left a job, which the grammar would stop at. */
const LEFT_JOB =
  /\b(?:no longer works? (?:at|for)|(?:has |have )?(?:stopped working (?:at|for)|(?:left|quit|lost) (?:my|his|her) job at)|(?:was|got) (?:laid off|let go|fired) (?:by|from))(?= \p{Lu})/u;

function withoutBrackets(all: Phrase[]): Phrase[] {
  let depth = 0;
  return all.filter(({ text }) => {
    if (text === "(") depth++;
    else if (text === ")" && depth > 0) depth--;
    else return depth === 0;
    return false;
  });
}

function readSentence(sentence: string, mentioned: MentionedSoFar, date: string | undefined): DraftTriple[] {
  mentioned.startSentence();
  const words = tagged(sentence);
  if (isDoubted(sentence, words) || hasRemark(sentence, tagged)) return [];
  const all = withoutBrackets(phrases(sentence, words, mentioned.has, date));
  if (looksAhead(all)) return [];
  const [first] = all;
  const doubtful =
    first?.kind === "name" && first.words.length === 1 && !mentioned.has(first.text) && isPlainPlural(first.text);
  const cursor = new Cursor(all);
  let stated = 0;
  const claims = new Claims(() => {
    stated = cursor.at;
  });
  readClauses({ cursor, mentioned, claims });
  const spoiled = takesBack(all.slice(stated));
  // Names that were not reached may still be what the next pronoun means.
  for (let rest = cursor.peek(); rest; cursor.at++, rest = cursor.peek()) {
    if (rest.kind === "name") mentioned.named(rest.text, true).placed ||= cursor.sees(/^(?:in|at)$/, -1);
  }
  // "Gates founded Microsoft", but not "Sales fell in Europe".
  return spoiled ? [] : claims.found.filter(({ predicate }) => !doubtful || FIELD_OF_PREDICATE.has(predicate));
}

/** A chunk's triples, with a step for each sentence so that the caller can pause between them. */
export function* triplesBySentence({ title = "", passages }: Chunk, known: KnownNames): Generator<Triple[]> {
  const mentioned = new MentionedSoFar(known.entities);
  const stored = new Map(known.predicates.map((predicate) => [SAME_PREDICATE.get(predicate) ?? predicate, predicate]));
  // A stored synonym stands in only if the usual form is not stored too. Only `lives_in` ends the home before it.
  for (const predicate of [...known.predicates, "lives_in"]) stored.set(predicate, predicate);
  const asTriple = ({ subject, predicate, object, ...rest }: DraftTriple, quote: string): Triple => ({
    ...rest,
    subject: subject.name,
    subjectType: subject.type,
    predicate: stored.get(predicate) ?? predicate,
    object: object.name,
    objectType: object.type,
    quote,
    confidence: CONFIDENCE,
  });
  const [outline, voices] = [new Outline(), new Voices(mentioned)];
  /** The triples of each sentence of this turn, which the next sentence or the reply may yet take back. */
  let held: Triple[][] = [];
  let turn = voices.turn;

  for (const { text, speaker, date, headings = [] } of passages) {
    if (speaker === undefined && [title, ...headings].some(unsettlesSection)) continue;
    voices.startPassage(speaker);
    for (const block of blocks(text, outline)) {
      voices.startBlock();
      const open = new Set<string>();
      let supposing = false;
      for (const quote of sentences(block)) {
        const sentence = voices.read(quote, block);
        const replies = voices.turn !== turn;
        if (RETRACTING.test(sentence) || RETRACTING.test(quote)) held.splice(replies && turn > 0 ? 0 : -1);
        if (replies) {
          yield held.flat();
          [held, turn] = [[], voices.turn];
        }
        // Inside quotation marks, "I" is someone else and nothing is vouched for.
        const skipped =
          !voices.vouched ||
          supposing ||
          open.size > 0 ||
          /~|<(?:del|s|strike)>|<!--|\u0336/.test(quote.replace(/~(?=\d)/g, ""));
        for (const [mark] of quote.matchAll(MARK)) {
          const kind = /["“”]/.test(mark) ? "quotation" : "deletion";
          if (/^(?:”|<\/|-->)/.test(mark) || (/^(?:"|~~)$/.test(mark) && open.has(kind))) open.delete(kind);
          else open.add(kind);
        }
        supposing ||= SUPPOSING.test(sentence);
        if (quote)
          held.push(
            skipped
              ? []
              : readSentence(sentence.replace(LEFT_JOB, "left"), mentioned, date).map((one) => asTriple(one, quote)),
          );
        yield [];
      }
    }
  }
  yield held.flat();
}
