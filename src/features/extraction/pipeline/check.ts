import { LIMITS } from "../../../base/limits.ts";
import { byId } from "../../../base/lists.ts";
import { redactSecrets } from "../../../base/secrets.ts";
import { foldCase, squeeze, toStorable } from "../../../base/text.ts";
import type { Moment } from "../../../base/time.ts";
import { predicateKey } from "../../../graph/facts.ts";
import { ERASED, type Passage, type Span } from "../../../graph/schema.ts";
import type { Search } from "../../../knowledge/search.ts";
import { SourceText } from "../../../knowledge/sources/quotes.ts";
import { TASK } from "../../../knowledge/tasks.ts";
import { type Ending, type Finding, isRelay, isTriple, type Known, type Statement, type Triple } from "../extractor.ts";
import type { CheckedEnding, CheckedFinding, CheckedStatement } from "./checked.ts";
import type { TextPart } from "./chunks.ts";
import { checkDate, endWithin } from "./dates.ts";
import { type Drop, dropOf, type Reason } from "./drops.ts";
import { speakerAt } from "./readable.ts";
import { inventsNumber, Words } from "./words.ts";

/** A triple whose quote is in the text, and bears it out. */
export interface CheckedTriple extends Omit<Triple, "quote" | "validFrom" | "validUntil"> {
  spans: Span[];
  from?: Moment;
  until?: Moment;
  /** When it was written, if the source says. */
  written?: Moment;
  /** An assistant or a tool said it, which may have had it from Cairn. */
  relayed: boolean;
}

const WRITER = /^(?:the )?(?:user|author|speaker|narrator|writer)$/i;
const PRONOUN = /^(?:i|me|you|he|him|she|her|it|we|us|they|them|this|that)$/;
const NAMING = /^name is /i;
const SENTENCE_END = new RegExp(`(?<=[.!?؟।]\\s|[。！？\\n${ERASED}])`);
/** How many sentences back "the firm" or "back then" may point. */
const REACH = 3;
const LONGEST_STATEMENT = 2000;

const clean = (text: string): string => squeeze(redactSecrets(toStorable(text)).text).trim();

/** What a finding says, apart from where and when. */
type Claim<Checked> = Omit<Checked, "spans" | "relayed">;
type Checker = (finding: Finding) => Promise<CheckedFinding | Drop>;

/** Where a quote stands. */
interface Setting {
  /** The whole sentences that it lies in. */
  sentences: Words;
  /** Those, and what they may point back to: the few before, the title, the headings and the chunk's first line. */
  nearby: Words;
  /** Those, and the few before in the same passage, which the same speaker said. */
  own: Words;
  speaker?: string;
}

/** Tells which of an extractor's findings a chunk really says. Nothing that the extractor wrote is trusted. */
export function checkerFor(part: TextPart, known: Known, search: Search): Checker {
  const { title, passages: said } = part.chunk;
  const wordsOf = (...texts: (string | undefined)[]): Words => new Words(texts.join("\n"), search);
  const whole = wordsOf(title, ...said.flatMap(({ speaker, text, headings = [] }) => [speaker, ...headings, text]));
  const source = new SourceText(part.passages);
  const passages = byId(part.passages);
  const knownNames = new Set([...known.entities.map(({ name }) => name), ...(known.user ?? [])]);
  const occurs = (name: string, type?: string): boolean => knownNames.has(name) || whole.have(name, type);

  async function check(finding: Finding): Promise<CheckedFinding | Drop> {
    const spans = locate(finding.quote);
    const passage = passages.get(spans[0]?.passage_id ?? 0);
    if (!passage) return dropOf(finding, "quote_not_found");
    const setting = settingOf(passage, spans);
    const dated = (date?: string): Promise<Moment | undefined> => checkDate(date, whole.text, part.dateOf(passage));
    const claim = isTriple(finding)
      ? checkTriple(finding, setting)
      : finding.type === "ENDED"
        ? checkEnding(finding, setting)
        : checkStatement(finding, setting, await dated(finding.due));
    if (typeof claim === "string") return dropOf(finding, claim, passage.id);

    const [from, until] = [await dated(finding.validFrom), await dated(finding.validUntil)];
    const { confidence } = finding;
    const { date, date_ms } = passage;
    return {
      ...claim,
      confidence: confidence !== undefined && confidence >= 0 && confidence <= 1 ? confidence : undefined,
      spans,
      from,
      until: until && from && until.ms <= from.ms ? endWithin(from, until, finding.type) : until,
      written: date === null || date_ms === null ? undefined : { text: date, ms: date_ms },
      relayed: isRelay(setting.speaker),
    };
  }

  function checkTriple(triple: Triple, { sentences, nearby, own, speaker }: Setting): Claim<CheckedTriple> | Reason {
    const [subject, object] = [clean(triple.subject), clean(triple.object)];
    const predicate = predicateKey(clean(triple.predicate));
    if (![subject, predicate, object].every((name) => isUsable(name))) return "malformed";
    if (isPronoun(subject) || PRONOUN.test(object)) return "pronoun";
    const subjectType = triple.type === "EVENT_EVENT" ? "event" : typeOf(triple.subjectType);
    const objectType = triple.type.endsWith("_EVENT") ? "event" : typeOf(triple.objectType);
    if (!occurs(subject, subjectType) && !WRITER.test(subject)) return "subject_not_in_text";
    if (!occurs(object, objectType)) return "object_not_in_text";

    const speaks = WRITER.test(subject) || subject === speaker;
    const stated =
      sentences.have(object, objectType) ||
      sentences.haveSome(predicate.replaceAll("_", " ")) ||
      (sentences.have(subject, subjectType) && nearby.have(object, objectType)) ||
      (speaks && own.have(object, objectType));
    return stated ? { type: triple.type, subject, subjectType, predicate, object, objectType } : "not_in_quote";
  }

  function checkStatement(statement: Statement, setting: Setting, due?: Moment): Claim<CheckedStatement> | Reason {
    const { sentences, nearby, speaker } = setting;
    const [subject, text] = [clean(statement.subject), clean(statement.text)];
    if (!isUsable(subject) || !isUsable(text, LONGEST_STATEMENT)) return "malformed";
    if (isPronoun(subject)) return "pronoun";
    const subjectType = typeOf(statement.subjectType);
    if (!occurs(subject, subjectType === TASK ? "event" : subjectType) && !WRITER.test(subject))
      return "subject_not_in_text";
    // These two words are the prompt's, whatever the text's language.
    const wording = text.replace(NAMING, "");
    if (inventsNumber(wording, sentences.text, nearby.text)) return "number_not_in_quote";
    if (wordsOf(whole.text, subject, speaker).shareOf(wording) <= 1 / 2) return "words_not_in_text";
    if (sentences.shareOf(wording) === 0 || nearby.shareOf(wording) < 1 / 3) return "not_in_quote";
    return { type: statement.type, subject, subjectType, text, due };
  }

  /** "I work from home now" ends a commute, so no shared word is asked for. */
  function checkEnding({ type, id }: Ending, { sentences }: Setting): Claim<CheckedEnding> | Reason {
    if (!known.facts?.some((fact) => fact.id === id)) return "fact_not_shown";
    const asks = sentences.text.split(SENTENCE_END).every((one) => /(?:^|[?？؟])\s*$/.test(one));
    return asks ? "question" : { type, id };
  }

  function locate(quote: string): Span[] {
    if (quote.includes(ERASED) || Buffer.byteLength(quote) > LIMITS.quote.most) return [];
    const bare = quote.slice(0, LIMITS.quote.most).replace(/^[\s"'“‘«.…]{1,8}|[\s"'”’».…!?,;]{1,8}$/g, "");
    if (!/[\p{L}\p{N}]/u.test(bare)) return [];
    const exact = source.locate(quote);
    return exact.length > 0 ? exact : source.locate(bare);
  }

  function settingOf(passage: Passage, spans: Span[]): Setting {
    const parts = spans.map(({ passage_id, span_start, span_end }) => {
      const text = passages.get(passage_id)?.text ?? "";
      // A mark stands for the quote, so that a sentence which ends just before it is left whole.
      const earlier = `${text.slice(0, span_start)}x`.split(SENTENCE_END);
      const [rest] = text.slice(span_end - 1).split(SENTENCE_END);
      return { sentences: `${earlier.pop()?.slice(0, -1)}${text.slice(span_start, span_end - 1)}${rest}`, earlier };
    });
    const sentences = parts.map((one) => one.sentences).join(" ");
    const last = (list: string[]): string[] => list.filter((one) => /[\p{L}\p{N}]/u.test(one)).slice(-REACH);
    const own = parts[0]?.earlier ?? [];
    const before = part.passages[part.passages.indexOf(passage) - 1]?.text.split(SENTENCE_END) ?? [];
    const headings = said[part.passages.indexOf(passage)]?.headings ?? [];
    const opening = said[0]?.speaker === undefined ? said[0]?.text.split(SENTENCE_END, 1)[0] : undefined;
    return {
      sentences: wordsOf(sentences),
      nearby: wordsOf(title, ...headings, opening, ...last([...before, ...own]), sentences),
      own: wordsOf(...last(own), sentences),
      speaker: speakerAt(passage, spans[0]?.span_start ?? 0),
    };
  }

  return check;
}

function isPronoun(subject: string): boolean {
  return subject === "I" || PRONOUN.test(subject.replace(/^\p{Lu}(?=\p{Ll})/u, foldCase));
}

function typeOf(given = ""): string | undefined {
  const type = foldCase(clean(given));
  return isUsable(type) ? type : undefined;
}

function isUsable(name: string, longest = LIMITS.name.most - 100): boolean {
  const fits = Buffer.byteLength(name) <= longest;
  return fits && /[\p{L}\p{N}]/u.test(name) && !name.includes(ERASED) && !/\[redacted\]/i.test(name);
}
