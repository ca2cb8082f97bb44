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

/** Why a result is there, in a few words. Empty if nothing justifies it. */
export function explain({ candidate, owedTo }: ScoredCandidate, repeats: number, model: Model): string {
  const { document, traits, link } = candidate;
  const reasons = [
    matchedWords(document, model.question),
    candidate.concept && `under the concept ${candidate.concept}`,
    model.means(candidate) && "meaning",
    traits.dated === 1 && "date",
    link && !link.inQuery && `linked through ${link.name}`,
    owedTo,
  ].filter(Boolean);
  if (reasons.length === 0) return "";
  const standing = document.kind === "fact" && document.fact.standing > 0 && STANDINGS[document.fact.standing];
  return [...reasons, standing, repeats > 0 && `${count(repeats, "repeat")} hidden`].filter(Boolean).join("; ");
}
