import { sum } from "../../../base/lists.ts";
import { foldAccents, head } from "../../../base/text.ts";
import { writtenOnClock } from "../../../base/time.ts";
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
  /** For each word of the question, whether the text has a word that begins alike. */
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

export function traitsOf(document: Document, question: Question): DocumentTraits {
  const text = head(document.kind === "passage" ? document.shown : document.text, READ);
  const folded = foldAccents(text);
  const { phrase } = question;
  const date = dateOf(document);
  const spoken = document.kind === "passage" && document.passage.speaker !== null;
  return {
    kin: question.words.map(
      ({ terms: [term = ""] }) => /^\D{4,}$/.test(term) && beginsWord(folded, term.slice(0, KIN)),
    ),
    phrase: phrase !== undefined && folded.includes(phrase),
    subject: subjectShare(document.kind === "passage" ? (document.title ?? "") : document.entity.name, question),
    dated: !date ? 0 : Math.max(0, ...question.periods.map((period) => nearness(period, writtenOnClock(date)))),
    brevity: Math.min(1, BRIEF / text.length),
    saysAmount: question.asksAmount && /\d/.test(text),
    turn: spoken ? turnTraits(text, wordsOf(document.names), question) : undefined,
  };
}

function beginsWord(text: string, start: string): boolean {
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
    if (!/[\p{L}\p{N}]/u.test(text[at - 1] ?? "")) return true;
  }
  return false;
}

function subjectShare(subject: string, { words }: Question): number {
  const terms = termsOf(subject.replace(/ \(.*/s, ""));
  const asked = words.filter((word) => word.terms.some((term) => terms.includes(term)));
  return terms.every((term) => asked.some((word) => word.terms.includes(term)))
    ? sum(asked.map(({ share }) => share))
    : 0;
}

function turnTraits(text: string, speaker: string[], { words, asksWhen, asksName, hasUser }: Question): TurnTraits {
  const questions = text.split(/(?<=[.!?])\s+|(?<=[。！？])/).filter((sentence) => /[?？]/.test(sentence));
  const asked = termsOf(questions.join(" "));
  const speakers = words.flatMap((word) => word.speaker ?? []);
  // A name after a comma or a greeting is as a rule only the person spoken to.
  const names = asksName
    ? (text.match(/(?<=\p{Ll} "?)(?<!\b(?:[Hh]ey|[Hh]i|[Hh]ello|[Tt]hanks) )\p{Lu}\p{Ll}+/gu) ?? [])
    : [];
  const [mine = 0, yours = 0] = [/\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b/g, /\b[Yy]our?\b/g].map(
    (words) => text.match(words)?.length,
  );
  return {
    voice: voiceOf(speaker.join(" "), hasUser),
    ofOneself: (mine + 0.5) / (mine + yours + 1),
    named: speakers.findIndex((name) => speaker.includes(name)),
    asksAbout: words.map(({ terms }) => terms.every((term) => asked.includes(term))),
    asks: questions.join(" "),
    variety: new Set(wordsOf(text).filter((word) => !STOP_WORDS.has(word))).size,
    saysWhen: asksWhen && TIME_WORDS.test(text),
    saysName: names.some((name) => !speakers.includes(foldAccents(name))),
  };
}
