import type { Document } from "../indexes/documents.ts";
import { stemOf, wordsOf } from "../words/terms.ts";

/** Words whose coming or going leaves a statement the same. Negations, numbers and tenses never do. */
const FILLERS = new Set(["a", "an", "the", "is", "are", "also", "just", "really", "very", "that", "currently"]);

/** Each goes with its document. */
const keys = new WeakMap<Document, string>();

/** Equal for documents that say the same of the same subject, in the same words but for case, endings and fillers. */
export function repeatKey(document: Document): string {
  const key = keys.get(document) ?? keyOf(document);
  keys.set(document, key);
  return key;
}

function keyOf(document: Document): string {
  if (document.kind === "entity") return `${document.id}`;
  const subject = wordsOf(document.names);
  const words = wordsOf(document.text);
  const start = subject.every((word, index) => words[index] === word) ? subject.length : 0;
  const said = words.slice(start).filter((word) => !FILLERS.has(word));
  // The same words on another day, or between symbols such as < and >, are other news.
  const context =
    document.kind === "fact"
      ? [document.fact.subject_id, document.fact.object_id, document.fact.valid_from_ms, document.fact.valid_until_ms]
      : [document.names, document.passage.date_ms];
  const symbols = document.text.match(/[\p{Sm}\p{Sc}%]|-(?=\d)/gu);
  return JSON.stringify([document.kind, context, symbols, said.length > 0 ? said.map(stemOf) : document.id]);
}
