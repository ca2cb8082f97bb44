import { distinct } from "../../../base/lists.ts";
import { count, some } from "../../../base/text.ts";
import { STANDINGS } from "../../../graph/schema.ts";
import type { Document } from "../indexes/documents.ts";
import { wordsIn } from "../indexes/word-index.ts";
import type { Model, ScoredCandidate } from "../ranking/model.ts";
import type { Question } from "../ranking/question.ts";

/** The words that a document really has. In an unspaced script the index knows only of pairs of letters. */
export function matchedWords(document: Document, { words }: Question): string | undefined {
  const matched = wordsIn(document, words).map(({ word, typed }) => (typed ? `${word} (for ${typed})` : word));
  return matched.length > 0 ? `words: ${some(distinct(matched), 6)}` : undefined;
}

function reasonsBeyondWords({ candidate, owedTo }: ScoredCandidate, model: Model): unknown[] {
  const { concept, traits, link } = candidate;
  return [
    concept && `under the concept ${concept}`,
    model.means(candidate) && "meaning",
    traits.dated === 1 && "date",
    link && !link.inQuery && `linked through ${link.name}`,
    owedTo,
  ];
}

/** Whether anything justifies a result. Its text is read only where the index cannot tell. */
export function isJustified(scored: ScoredCandidate, model: Model): boolean {
  const { document, words } = scored.candidate;
  return (
    model.question.words.some(({ terms }, word) => terms.length === 1 && words[word]) ||
    reasonsBeyondWords(scored, model).some(Boolean) ||
    matchedWords(document, model.question) !== undefined
  );
}

/** Why a justified result is there, in a few words. */
export function explain(scored: ScoredCandidate, repeats: number, model: Model): string {
  const { document } = scored.candidate;
  const reasons = [matchedWords(document, model.question), ...reasonsBeyondWords(scored, model)];
  const standing = document.kind === "fact" && document.fact.standing > 0 && STANDINGS[document.fact.standing];
  return [...reasons, standing, repeats > 0 && `${count(repeats, "repeat")} hidden`].filter(Boolean).join("; ");
}
