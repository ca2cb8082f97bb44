import { sum } from "../../../base/lists.ts";
import { foldAccents, squeeze } from "../../../base/text.ts";
import { onClock } from "../../../base/time.ts";
import type { View } from "../../../graph/view.ts";
import { CONCEPT_TYPE } from "../../concepts/index.ts";
import { inflect, joinForms } from "../indexes/inflections.ts";
import { labelTerm } from "../indexes/labels.ts";
import { type PostingBlock, readPostings } from "../indexes/postings.ts";
import { respell } from "../indexes/spelling.ts";
import { withoutPossessive, wordsOf } from "../words/terms.ts";
import { Bm25, type WeighedTerm } from "./bm25.ts";
import type { NamedPeriod } from "./dates.ts";
import { parseQuery, type QueryWord } from "./query.ts";
import { type Timing, timingOf } from "./tense.ts";
import { ASKS_ASSISTANT, isRole, USERS } from "./voices.ts";

const CONCEPTS = labelTerm("type", CONCEPT_TYPE);
const USER_TERMS = USERS.map((name) => labelTerm("speaker", name));
const RESPELLED = 0.7;
const ASKS_WHEN = /^\W*(?:when|since when|how long|(?:in |on )?(?:what|which) (?:year|month|day|date|time))\b/i;

export interface QuestionWord extends QueryWord {
  /** Its terms, whose weights sum to its share of the query. */
  weighed: WeighedTerm[];
  share: number;
  /** Someone of this name speaks in a conversation. */
  speaker?: string;
}

/** A query, looked up in one project's index. */
export interface Question {
  /** The whole of it, folded, if it is more than one word. */
  phrase?: string;
  bm25: Bm25;
  words: QuestionWord[];
  periods: NamedPeriod[];
  /** The documents dated in those periods. */
  dated: WeighedTerm[];
  /** The project's entities of type concept, as the index lists them. */
  concepts: PostingBlock[];
  /** It asks about what no longer holds. */
  past: boolean;
  asksWhen: boolean;
  /** It asks who, where or which, so the answer is likely a name. */
  asksName: boolean;
  asksAmount: boolean;
  /** It asks what an assistant said, and not the user. */
  asksAssistant: boolean;
  hasSpeaker: boolean;
  /** The project has chats between a user and an assistant. */
  hasUser: boolean;
}

/** What can be worked out before a transaction begins. */
export interface ParsedQuestion extends Timing {
  text: string;
  words: QueryWord[];
}

export async function parse(text: string, now: number): Promise<ParsedQuestion> {
  const [all, timing] = [parseQuery(text), await timingOf(text, now)];
  // Beside a topic, the "up" of "coming up" is no word to look for. A time that stands alone is left to `chronicle`.
  const timeWords = timing.periods
    .filter(({ relative, alone, from }) => relative && !alone && from > onClock(now))
    .map((period) => wordsOf(period.text))
    .flatMap((phrase) => (phrase.length > 1 ? phrase : []));
  const topic = all.filter(({ word }) => !timeWords.includes(word));
  return { text, words: topic.length > 0 ? topic : all, ...timing };
}

/** "User" and "model" are ordinary words too, so only names count. */
function speakerTerms(words: readonly QueryWord[]): string[] {
  return words
    .map(({ word }) => withoutPossessive(word))
    .flatMap((name) => (isRole(name) ? [] : labelTerm("speaker", name)));
}

/**
 * The query without the names of speakers. Every turn of theirs carries the name, so to a model it would make them all
 * look alike.
 */
export async function topicOf(view: View, { text, words }: ParsedQuestion): Promise<string> {
  const speakers = await readPostings(view, speakerTerms(words));
  const isSpeaker = (typed: string): boolean =>
    wordsOf(typed).some((word) => speakers.has(labelTerm("speaker", withoutPossessive(word))));
  if (speakers.size === 0 || speakers.size === words.length) return text;
  return text.replace(/[\p{L}\p{M}'’]+ ?/gu, (typed) => (isSpeaker(typed) ? "" : typed));
}

export async function lookUp(view: View, { text, words: parsed, periods, past }: ParsedQuestion): Promise<Question> {
  const bm25 = await Bm25.of(view);
  const typed = await inflect(view, text, parsed);
  const termsFor = (words: QueryWord[]): string[] => [
    ...words.flatMap(({ terms, forms = [] }) => [...terms, ...forms]),
    ...(bm25.hasPassages ? speakerTerms(words) : []),
  ];
  const postings = await readPostings(view, [
    ...termsFor(typed),
    CONCEPTS,
    ...(bm25.hasPassages ? USER_TERMS : []),
    ...periods.flatMap((period) => period.terms),
  ]);
  joinForms(postings, typed);
  const respelled = await respell(
    view,
    typed.filter(({ terms }) => !terms.some((term) => postings.has(term))),
  );
  for (const [term, blocks] of await readPostings(view, termsFor(respelled))) postings.set(term, blocks);

  const dateWords = new Set(periods.flatMap((period) => wordsOf(period.text)));
  const rarities = [...typed, ...respelled].map((word) => ({
    word,
    // A word that nothing has tells nothing apart, so it counts no more than a common one.
    weights: word.terms.map((term) => {
      const having = bm25.having(postings.get(term));
      const rarity = having === 0 ? Math.min(2, bm25.rarity(0)) : bm25.rarity(having);
      return having === 0 && dateWords.has(word.word)
        ? 0
        : (rarity * (word.typed ? RESPELLED : 1)) / Math.sqrt(word.terms.length);
    }),
  }));
  const whole = sum(rarities.flatMap(({ weights }) => weights)) || 1;
  const words = rarities.map(({ word, weights }) => ({
    ...word,
    weighed: word.terms.map((term, index) => ({
      blocks: postings.get(term) ?? [],
      weight: (weights[index] ?? 0) / whole,
    })),
    share: sum(weights) / whole,
    speaker: postings.has(labelTerm("speaker", withoutPossessive(word.word)))
      ? withoutPossessive(word.word)
      : undefined,
  }));
  const folded = squeeze(foldAccents(text));
  const dated = periods.flatMap(({ terms }) => {
    const blocks = terms.flatMap((term) => postings.get(term) ?? []);
    return blocks.length > 0
      ? { blocks, weight: bm25.rarity(Math.min(bm25.documents, bm25.having(blocks))) / whole }
      : [];
  });
  return {
    phrase: /[^\p{L}\p{N}]/u.test(folded) ? folded : undefined,
    bm25,
    words,
    periods,
    dated,
    concepts: postings.get(CONCEPTS) ?? [],
    asksAmount: /\bhow (?:many|much|long|old|often)\b/i.test(text),
    asksAssistant: ASKS_ASSISTANT.test(text),
    hasSpeaker: words.some(({ speaker }) => speaker),
    hasUser: USER_TERMS.some((term) => postings.has(term)),
    past,
    asksWhen: ASKS_WHEN.test(text),
    asksName: /\b(?:who|where|which)\b/i.test(text),
  };
}
