import { append, byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { phraseOf } from "../../graph/readings.ts";
import { isCorrected } from "../../graph/rejections.ts";
import { KEPT, type Passage, type Rejection, type Span, type Statement, type Version } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import type { Search } from "../search.ts";
import { formerRowsOf, hideFormer, passagesBehind } from "../sources/former.ts";
import { Phrases, SENTENCE } from "../sources/phrases.ts";
import { passagesOf } from "../sources/quotes.ts";
import { spansOf } from "./proposals.ts";

/** The share of a statement's words that a sentence must have to be taken as saying it. */
const LEAST_SHARE = 2 / 3;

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
    const own = distinct(termsOf(phraseOf({ text, predicate, object }))).filter((term) => !subject.includes(term));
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
  const rejections = (await tx.find("rejections", "source", sources)).filter(
    (row) => !isCorrected(row) && (wanted?.has(row.id) ?? true),
  );
  for (const [source, own] of groupBy(rejections, (row) => row.source ?? "")) {
    await hideSpans(tx, spansStating(await passagesOf(tx, source), own, search), own);
    const former = await passagesBehind(tx, await formerRowsOf(tx, source));
    await hideFormer(tx, spansStating([...former.values()], own, search));
  }
}

/** Masks what these rejections rested on, but for the words that other facts and proposals quote. */
export async function hideSpans(tx: Writer, spans: readonly Span[], rejections: readonly Rejection[]): Promise<void> {
  await tx.flush();
  const passages = byId(await tx.find("passages", "id", distinct(spans.map((span) => span.passage_id))));
  if (passages.size === 0) return;
  const ids = [...passages.keys()];
  const byPassage = (rows: Span[]): Map<number, Span[]> => groupBy(rows, (row) => row.passage_id);
  const masks = byPassage(await tx.find("masks", "passage_id", ids));
  const quotes = byPassage(await quotesToSpare(tx, ids, rejections));
  for (const span of spans) {
    const { passage_id } = span;
    for (const part of without(span, quotes.get(passage_id) ?? [])) {
      const words = passages.get(passage_id)?.text.slice(part.span_start, part.span_end) ?? "";
      const covered = masks.get(passage_id)?.some((mask) => without(part, [mask]).length === 0);
      if (!covered && /[^\p{P}\s]/u.test(words)) append(masks, passage_id, tx.add("masks", part));
    }
  }
}

/** Those of kept facts, and any that stood when the owner rejected: an agent cannot bare the words by quoting them later. */
async function quotesToSpare(tx: Writer, passages: number[], rejections: readonly Rejection[]): Promise<Span[]> {
  const moments = distinct(rejections.map(({ origin }) => origin));
  const stood = ({ added_in, removed_in }: Version): boolean =>
    moments.some((at) => added_in <= at && at < (removed_in ?? Number.POSITIVE_INFINITY));
  const evidence = await tx.find("evidence", "passage_id", passages);
  const facts = byId(await tx.find("facts", "id", distinct(evidence.map((row) => row.fact_id))));
  const versions =
    evidence.length === 0 ? [] : await tx.versions("evidence").where("id", "in", idsOf(evidence)).execute();
  const earlier = new Set(idsOf(versions.filter(stood)));
  return [
    ...evidence.filter((row) => earlier.has(row.id) || (facts.get(row.fact_id)?.standing ?? 0) >= KEPT),
    ...(await tx.find("proposals", "source", distinct(rejections.map(({ source }) => source))))
      .filter(stood)
      .flatMap(spansOf),
  ];
}

/** The parts of a span that lie outside all of `others`. */
function without({ passage_id, span_start, span_end }: Span, others: readonly Span[]): Span[] {
  const parts: Span[] = [];
  let from = span_start;
  for (const other of others.toSorted((a, b) => a.span_start - b.span_start)) {
    parts.push({ passage_id, span_start: from, span_end: Math.min(other.span_start, span_end) });
    from = Math.max(from, other.span_end);
  }
  return [...parts, { passage_id, span_start: from, span_end }].filter((part) => part.span_start < part.span_end);
}
