import { sum } from "../../../base/lists.ts";
import { foldAccents, head } from "../../../base/text.ts";
import { type Moment, writtenOnClock } from "../../../base/time.ts";
import type { Document } from "../indexes/documents.ts";
import { dateOf } from "../indexes/labels.ts";
import { STOP_WORDS } from "../words/stop-words.ts";
import { termsOf, wordsOf } from "../words/terms.ts";
import { nearness, TIME_WORDS } from "./dates.ts";
import type { Question } from "./question.ts";
import { voiceOf } from "./voices.ts";

/** Longer texts are judged by their beginning. */
const READ = 3000;
/** Words that share this many first letters are taken for kin: photo and photography. */
const KIN = 5;

/** Characters. */
const BRIEF = 300;

/** What reading a document shows of its fit to a question, beyond what the index knows. */
export interface DocumentTraits {
  /** For each word of the question but a speaker's name, whether the text has a word that begins alike. */
  kin: boolean[];
  /** It holds the whole query as a phrase. */
  phrase: boolean;
  /** The share of the question that its subject or title makes up, if the question holds all of that. */
  subject: number;
  /** How near its date is to a time that the question names, from 0 to 1. */
  dated: number;
  /** 1 for a sentence or two, and less the longer it is. */
  brevity: number;
  /** It has a number, and one is asked for. */
  saysAmount: boolean;
  turn?: TurnTraits;
}

export interface TurnTraits {
  /** Its speaker's place among those that the question names, or -1. */
  named: number;
  /** In a chat with an assistant. */
  voice?: "user" | "assistant";
  /** From 0 to 1: how much it speaks of its speaker, and not of the other. */
  ofOneself: number;
  /** For each word of the question, whether the turn asks about it. */
  asksAbout: boolean[];
  /** Its questions, if it has any. */
  asks: string;
  /** How many different things it speaks of. */
  variety: number;
  /** It has the kind of thing that is asked for. */
  saysWhen: boolean;
  saysName: boolean;
}

/** What a document shows whatever the question is. */
interface Reading {
  text: string;
  folded: string;
  subject: string[];
  date: Moment | undefined;
  turn: TurnReading | undefined;
}

interface TurnReading extends Pick<TurnTraits, "ofOneself" | "asks" | "variety"> {
  /** Its speaker's, folded, and the words of that. */
  name: string;
  speaker: string[];
  /** The terms of its questions. */
  asked: string[];
  /** These two are read once a question needs them. The names are folded. */
  saysWhen: boolean | undefined;
  names: string[] | undefined;
}

/** Each goes with its document. */
const readings = new WeakMap<Document, Reading>();

function readingOf(document: Document): Reading {
  let reading = readings.get(document);
  if (!reading) {
    const text = head(document.kind === "passage" ? document.shown : document.text, READ);
    const subject = document.kind === "passage" ? document.title : document.entity.name;
    const spoken = document.kind === "passage" && document.passage.speaker !== null;
    reading = {
      text,
      folded: foldAccents(text),
      subject: subject ? termsOf(subject.replace(/ \(.*/s, "")) : [],
      date: dateOf(document),
      turn: spoken ? readTurn(text, wordsOf(document.names)) : undefined,
    };
    readings.set(document, reading);
  }
  return reading;
}

function readTurn(text: string, speaker: string[]): TurnReading {
  const isQuestion = (sentence: string): boolean => /[?？]/.test(sentence);
  const asks = isQuestion(text)
    ? text
        .split(/(?<=[.!?])\s+|(?<=[。！？])/)
        .filter(isQuestion)
        .join(" ")
    : "";
  const mine = text.match(/\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b/g)?.length ?? 0;
  const yours = text.match(/\b[Yy]our?\b/g)?.length ?? 0;
  return {
    name: speaker.join(" "),
    speaker,
    ofOneself: (mine + 0.5) / (mine + yours + 1),
    asks,
    asked: asks ? termsOf(asks) : [],
    variety: new Set(wordsOf(text).filter((word) => !STOP_WORDS.has(word))).size,
    saysWhen: undefined,
    names: undefined,
  };
}

/** A name after a comma or a greeting is as a rule only the person spoken to. */
function namesIn(text: string): string[] {
  const names = text.match(/(?<=\p{Ll} "?)(?<!\b(?:[Hh]ey|[Hh]i|[Hh]ello|[Tt]hanks) )\p{Lu}\p{Ll}+/gu) ?? [];
  return names.map((name) => foldAccents(name));
}

/** Gives the traits of any document for one question. */
export function traitsReader(question: Question): (document: Document) => DocumentTraits {
  const { words, phrase, periods, asksAmount } = question;
  const starts = words.map(({ terms: [term = ""], speaker }) =>
    !speaker && /^\D{4,}$/.test(term) ? term.slice(0, KIN) : "",
  );
  const speakers = words.flatMap((word) => word.speaker ?? []);
  return (document) => {
    const { text, folded, subject, date, turn } = readingOf(document);
    let dated = 0;
    if (date) for (const period of periods) dated = Math.max(dated, nearness(period, writtenOnClock(date)));
    return {
      kin: starts.map((start) => start !== "" && beginsWord(folded, start)),
      phrase: phrase !== undefined && folded.includes(phrase),
      subject: subject.length > 0 ? subjectShare(subject, question) : 0,
      dated,
      brevity: Math.min(1, BRIEF / text.length),
      saysAmount: asksAmount && /\d/.test(text),
      turn: turn && turnTraits(text, turn, speakers, question),
    };
  };
}

function beginsWord(text: string, start: string): boolean {
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
    if (at === 0 || text[at - 1] === " " || !/[\p{L}\p{N}]/u.test(text[at - 1] ?? "")) return true;
  }
  return false;
}

function subjectShare(terms: string[], { words }: Question): number {
  const asked = words.filter((word) => word.terms.some((term) => terms.includes(term)));
  return terms.every((term) => asked.some((word) => word.terms.includes(term)))
    ? sum(asked.map(({ share }) => share))
    : 0;
}

function turnTraits(
  text: string,
  turn: TurnReading,
  speakers: string[],
  { words, asksWhen, asksName, hasUser }: Question,
): TurnTraits {
  const { name, speaker, ofOneself, asks, asked, variety } = turn;
  if (asksWhen) turn.saysWhen ??= TIME_WORDS.test(text);
  if (asksName) turn.names ??= namesIn(text);
  return {
    voice: voiceOf(name, hasUser),
    ofOneself,
    named: speakers.findIndex((name) => speaker.includes(name)),
    asksAbout: asks ? words.map(({ terms }) => terms.every((term) => asked.includes(term))) : [],
    asks,
    variety,
    saysWhen: asksWhen && turn.saysWhen === true,
    saysName: asksName && (turn.names ?? []).some((name) => !speakers.includes(name)),
  };
}
