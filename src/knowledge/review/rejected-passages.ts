import { append, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { predicateKey } from "../../graph/facts.ts";
import type { Passage, Span, Statement } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import type { Search } from "../search.ts";
import { Phrases } from "../sources/phrases.ts";
import { passagesOf } from "../sources/quotes.ts";

/** The share of a statement's words that a sentence must have to be taken as saying it. */
const LEAST_SHARE = 2 / 3;
const SENTENCE = /\S.*?(?:[.!?](?=\s|$)|[。！？]|$)/gmu;

export type QuotedStatement = Pick<Statement, "about" | "text" | "predicate" | "object"> & { quote?: string | null };

interface Sentence {
  span: Span;
  terms: Set<string>;
  speaker: string;
}

/** Where passages say one of the statements: in its very words, in those that it quoted, or in most of its words. */
export function spansStating(
  passages: readonly Passage[],
  statements: readonly QuotedStatement[],
  { termsOf }: Search,
): Span[] {
  const phrases = new Phrases(statements.flatMap(({ text, quote }) => distinct([text, ...(quote?.split("\n") ?? [])])));
  const exact: Span[] = [];
  const having = new Map<string, Sentence[]>();
  for (const { id: passage_id, text, speaker } of passages) {
    for (const [span_start, span_end] of phrases.in(text)) exact.push({ passage_id, span_start, span_end });
    for (const { 0: words, index } of text.matchAll(SENTENCE)) {
      const span = { passage_id, span_start: index, span_end: index + words.length };
      const sentence = { span, terms: new Set(termsOf(words)), speaker: speaker ?? "" };
      for (const term of sentence.terms) append(having, term, sentence);
    }
  }

  const alike = statements.flatMap(({ about, text, predicate, object }) => {
    const subject = termsOf(about);
    const said = text ?? `${predicateKey(predicate ?? "").replaceAll("_", " ")} ${object}`;
    const own = distinct(termsOf(said)).filter((term) => !subject.includes(term));
    const end = termsOf(object ?? "");
    const names = ({ terms, speaker }: Sentence): boolean =>
      subject.some((term) => terms.has(term) || termsOf(speaker).includes(term));
    const says = (sentence: Sentence): boolean => {
      const has = (term: string): boolean => sentence.terms.has(term);
      if (!end.every(has)) return false;
      return own.filter(has).length >= own.length * LEAST_SHARE || (end.length > 0 && names(sentence));
    };
    const sentences = distinct(own.flatMap((term) => having.get(term) ?? [])).filter(says);
    // "She prefers tea" will do only if no sentence says who.
    return (sentences.some(names) ? sentences.filter(names) : sentences).map(({ span }) => span);
  });
  return [...alike, ...exact];
}

/** Masks the words in which these sources say what was rejected: all of it, or `only` some rejections. */
export async function hideRejected(
  tx: Writer,
  sources: readonly string[],
  search: Search,
  only?: readonly number[],
): Promise<void> {
  if (!tx.project.has_rejections) return;
  await tx.flush();
  const wanted = only && new Set(only);
  const rejections = (await tx.find("rejections", "source", sources)).filter(({ id }) => wanted?.has(id) ?? true);
  for (const [source, own] of groupBy(rejections, (row) => row.source ?? "")) {
    const passages = await passagesOf(tx, source);
    const masks: Map<number, Span[]> = groupBy(
      await tx.find("masks", "passage_id", idsOf(passages)),
      (row) => row.passage_id,
    );
    for (const span of spansStating(passages, own, search)) {
      const covered = masks
        .get(span.passage_id)
        ?.some((mask) => mask.span_start <= span.span_start && span.span_end <= mask.span_end);
      if (!covered) append(masks, span.passage_id, tx.add("masks", span));
    }
  }
}
