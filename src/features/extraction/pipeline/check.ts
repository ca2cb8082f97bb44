import { LIMITS } from "../../../base/limits.ts";
import { byId } from "../../../base/lists.ts";
import { foldCase, squeeze, toStorable } from "../../../base/text.ts";
import type { Moment } from "../../../base/time.ts";
import { predicateKey } from "../../../graph/facts.ts";
import { ERASED, type Span } from "../../../graph/schema.ts";
import type { Search } from "../../../knowledge/search.ts";
import { SourceText } from "../../../knowledge/sources/quotes.ts";
import type { KnownNames, Triple } from "../extractor.ts";
import type { TextPart } from "./chunks.ts";
import { checkDate } from "./dates.ts";
import { speakerAt } from "./readable.ts";
import { Words } from "./words.ts";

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

const RELAYS = /^\s*(?:assistant|ai|bot|model|tool|function|cairn|claude|chatgpt)\b/i;
const WRITER = /^(?:the )?(?:user|author|speaker|narrator|writer)$/i;
const PRONOUN = /^(?:i|me|you|he|him|she|her|it|we|us|they|them|this|that)$/;

const clean = (text: string): string => squeeze(toStorable(text)).trim();

type Checker = (triple: Triple) => Promise<CheckedTriple | undefined>;

/** Tells which of an extractor's triples a chunk really says. Nothing that the extractor wrote is trusted. */
export function checkerFor(part: TextPart, known: KnownNames, search: Search): Checker {
  const { title, passages: said } = part.chunk;
  const whole = new Words([title, ...said.flatMap(({ speaker, text }) => [speaker, text])].join("\n"), search);
  const source = new SourceText(part.passages);
  const passages = byId(part.passages);
  const knownNames = new Set(known.entities.map(({ name }) => name));

  async function check(triple: Triple): Promise<CheckedTriple | undefined> {
    const [subject, object] = [clean(triple.subject), clean(triple.object)];
    const predicate = predicateKey(clean(triple.predicate));
    if (![subject, predicate, object].every(isUsable) || PRONOUN.test(object)) return undefined;
    if (subject === "I" || PRONOUN.test(subject.replace(/^\p{Lu}(?=\p{Ll})/u, foldCase))) return undefined;
    const spans = locate(triple.quote);
    const passage = passages.get(spans[0]?.passage_id ?? 0);
    if (!passage) return undefined;
    const events = { subject: triple.type === "EVENT_EVENT", object: triple.type.endsWith("_EVENT") };
    const typeOf = (end: "subject" | "object"): string | undefined => {
      const type = foldCase(clean(triple[`${end}Type`] ?? ""));
      return events[end] ? "event" : isUsable(type) ? type : undefined;
    };
    const [subjectType, objectType] = [typeOf("subject"), typeOf("object")];

    const sentences = new Words(spans.map((span) => around(span)).join(" "), search);
    const occurs = (name: string, type?: string): boolean => knownNames.has(name) || whole.have(name, type);
    const stated = sentences.have(object, objectType) || sentences.haveSome(predicate.replaceAll("_", " "));
    if (!stated || !occurs(object, objectType) || !(occurs(subject, subjectType) || WRITER.test(subject)))
      return undefined;

    const reference = part.dateOf(passage);
    const from = await checkDate(triple.validFrom, whole.text, reference);
    const until = await checkDate(triple.validUntil, whole.text, reference);
    const { confidence } = triple;
    const { date, date_ms } = passage;
    return {
      type: triple.type,
      subject,
      subjectType,
      predicate,
      object,
      objectType,
      confidence: confidence !== undefined && confidence >= 0 && confidence <= 1 ? confidence : undefined,
      spans,
      from,
      // A period of no length would hide the fact at all times.
      until: until && from && until.ms <= from.ms ? undefined : until,
      written: date === null || date_ms === null ? undefined : { text: date, ms: date_ms },
      relayed: RELAYS.test(speakerAt(passage, spans[0]?.span_start ?? 0) ?? ""),
    };
  }

  function locate(quote: string): Span[] {
    if (quote.includes(ERASED) || Buffer.byteLength(quote) > LIMITS.quote.most) return [];
    const bare = quote.slice(0, LIMITS.quote.most).replace(/^[\s"'“‘«.…]{1,8}|[\s"'”’».…!?,;]{1,8}$/g, "");
    if (!/[\p{L}\p{N}]/u.test(bare)) return [];
    const exact = source.locate(quote);
    return exact.length > 0 ? exact : source.locate(bare);
  }

  /** The whole sentences that a span lies in. */
  function around({ passage_id, span_start, span_end }: Span): string {
    const text = passages.get(passage_id)?.text ?? "";
    const boundary = new RegExp(`[.!?]\\s|[。！？\\n${ERASED}]`);
    const [before, after] = [text.slice(0, span_start).split(boundary), text.slice(span_end - 1).split(boundary)];
    return `${before.at(-1)}${text.slice(span_start, span_end - 1)}${after[0]}`;
  }

  return check;
}

function isUsable(name: string): boolean {
  const fits = Buffer.byteLength(name) <= LIMITS.name.most - 100;
  return fits && /[\p{L}\p{N}]/u.test(name) && !name.includes(ERASED) && !/\[redacted\]/i.test(name);
}
