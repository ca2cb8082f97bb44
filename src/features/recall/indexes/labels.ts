import { foldAccents, head } from "../../../base/text.ts";
import type { Moment } from "../../../base/time.ts";
import { tagsOf } from "../../../graph/entities.ts";
import { STOP_WORDS } from "../words/stop-words.ts";
import { withoutPossessive, wordsOf } from "../words/terms.ts";
import type { Document } from "./documents.ts";
import { keepingLast } from "./last.ts";

/** Under a name's term, a document that is about it counts this; one that only mentions it counts 1. */
export const ABOUT = 2;
const MOST_NAMES = 60;

/** Capitalised words in a row, with the small words and initials that names hold. */
const NAME =
  /(?<![\p{L}\p{N}'’])\p{Lu}(?:\.|[\p{L}\p{N}'’&-]{0,40})(?: (?:(?:of the|of|de|del|da|van|von|la|the) )?\p{Lu}(?:\.|[\p{L}\p{N}'’&-]{0,40})){0,6}/gu;

/** ASCII in which only a plain first word may have a capital, which any word there has. */
const NAMELESS = /^[A-Z]?[a-z]*(?: [ -@[-~]*)?$/;

/** Terms that no text yields: what a document is, rather than what it says. */
export function labelTerm(label: "type" | "tag" | "speaker" | "date", value: string): string {
  return `${label}:${head(foldAccents(value).replace(/\s+/g, "_"), 200)}`;
}

function nameTerm(words: string[]): string | undefined {
  const first = words.findIndex((word) => !STOP_WORDS.has(word));
  return first < 0 ? undefined : `@${head(withoutPossessive(words.slice(first).join("_")), 100)}`;
}

/** `Jaguar (company)` and `Stanley, North Dakota` are mentioned without what tells them from their namesakes. */
const termOfTitle = keepingLast((title) => nameTerm(wordsOf(title.replace(/(?: \(|, ).*$/s, ""))));

/** The names that link a document to others, each marked as its subject or a mention. */
export function namesOf(document: Document): Map<string, number> {
  const names = new Map<string, number>();
  const add = (term: string | undefined, weight: number): void => {
    if (term && !names.has(term) && names.size < MOST_NAMES) names.set(term, weight);
  };
  if (document.kind === "entity") return names;
  add(termOfTitle(document.kind === "fact" ? document.entity.name : (document.title ?? "")), ABOUT);
  if (document.kind === "fact" && document.object) add(termOfTitle(document.object.name), 1);

  const text = head(document.kind === "fact" ? document.text : document.shown, 5000);
  if (NAMELESS.test(text)) return names;
  for (const { 0: phrase, index } of text.matchAll(NAME)) {
    const words = wordsOf(phrase);
    // Any word has a capital at the start of a sentence.
    const opens = /(?:^|[.!?:\n]["')\]]?\s*["'([]?)$/.test(text.slice(Math.max(0, index - 5), index));
    if (words.length > 1 || !opens) add(nameTerm(words), 1);
    // "King Henry III of England" also mentions Henry III, and England.
    const parts = phrase.split(/ of (?:the )?|['’]s /).map(wordsOf);
    for (const part of parts) {
      if (parts.length > 1) add(nameTerm(part), 1);
      if (part.length > 2 || (opens && part.length > 1)) add(nameTerm(part.slice(1)), 1);
    }
  }
  return names;
}

/** When a fact began to hold, or a passage was written. */
export function dateOf(document: Document): Moment | undefined {
  if (document.kind === "entity") return undefined;
  const [text, ms] =
    document.kind === "fact"
      ? [document.fact.valid_from, document.fact.valid_from_ms]
      : [document.passage.date, document.passage.date_ms];
  return ms === null ? undefined : { text: text ?? "", ms };
}

export function labelsOf(document: Document): Map<string, number> {
  const labels = namesOf(document);
  const add = (term: string): unknown => labels.set(term, 1);
  if (document.kind === "entity") {
    add(labelTerm("type", document.entity.type));
    for (const tag of tagsOf(document.entity)) add(labelTerm("tag", tag));
  }
  if (document.kind === "passage") for (const word of wordsOf(document.names)) add(labelTerm("speaker", word));
  const date = dateOf(document);
  if (date) {
    const day = new Date(date.ms).toISOString().slice(0, 10);
    for (const part of [day, day.slice(0, 7), day.slice(0, 4), day.slice(4), day.slice(4, 7)])
      add(labelTerm("date", part));
  }
  return labels;
}
