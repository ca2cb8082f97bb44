import { groupBy } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { isImplied } from "../../concepts/index.ts";
import type { Document } from "../indexes/documents.ts";
import { isByModel, isExtracted } from "../indexes/documents.ts";
import { bestFirst, type ScoredCandidate } from "./model.ts";
import type { Candidate, Pool } from "./pool.ts";

/** What is left of a score when a better result has said the same already. */
const REDUNDANT_SHARE = 0.26;

/** Facts that take one place stand in the order of their own scores. */
const TIE_BREAK = 1e-6;

const isConcept = (document: Document): boolean => document.kind === "entity" && isImplied(document.entity);

const coversAllOf = (fact: Candidate, passage: Candidate): boolean =>
  passage.words.every((score, index) => score === 0 || (fact.words[index] ?? 0) > 0);

/**
 * A passage and the facts that were extracted from it take one place among the best: the passage's. A fact takes it if
 * it matches all that the passage does. The others fall back, as do the entities that only stand for such facts. Each
 * of a model's facts may take that place, or keep a better one of its own.
 */
export async function foldExtracted(view: View, pool: Pool, rated: ScoredCandidate[]): Promise<ScoredCandidate[]> {
  const documents = [...pool.candidates.values()].map(({ document }) => document);
  const extracted = documents.filter(isExtracted);
  if (extracted.length === 0 && !documents.some(isConcept)) return rated;
  const evidence = groupBy(
    await view.find(
      "evidence",
      "fact_id",
      extracted.map(({ id }) => id),
    ),
    (row) => row.fact_id,
  );
  const byDocument = new Map(rated.map((item) => [item.candidate.document.id, item]));
  const ends = extracted.flatMap((one) => (one.kind === "fact" ? [one.fact.subject_id, one.fact.object_id] : []));
  // An entity that has every word of the query, in its name or type, is an answer in its own right.
  const redundant = new Set(ends.filter((id) => !pool.candidates.get(id ?? 0)?.words.every(Boolean)));
  const hasPassages = documents.some(({ kind }) => kind === "passage");
  const scores = new Map<ScoredCandidate, number>();

  for (const item of rated.filter(({ candidate }) => isExtracted(candidate.document))) {
    const { id } = item.candidate.document;
    const quoted = (evidence.get(id) ?? []).map((row) => row.passage_id);
    const [passage] = quoted.flatMap((passage) => byDocument.get(passage) ?? []).sort(bestFirst);
    // A model's fact has the names and the sense that its passage only implies, so it may be the better answer.
    const covers = passage && coversAllOf(item.candidate, passage.candidate);
    if (isByModel(item.candidate.document) && (covers || item.score > (passage?.score ?? 0))) {
      scores.set(item, Math.max(item.score, passage?.score ?? 0) + item.score * TIE_BREAK);
      if (covers) redundant.add(passage.candidate.document.id);
    } else if (!passage) {
      // Its passage matches too little to be here, unless passages were not asked for.
      if (hasPassages && quoted.length > 0 && !item.candidate.concept) redundant.add(id);
    } else if (redundant.has(passage.candidate.document.id) || !covers) redundant.add(id);
    else {
      scores.set(item, passage.score);
      redundant.add(passage.candidate.document.id);
    }
  }
  const folded = rated.map((item) => ({
    ...item,
    score: scores.get(item) ?? item.score * (redundant.has(item.candidate.document.id) ? REDUNDANT_SHARE : 1),
  }));
  return conceptsLast(folded).sort(bestFirst);
}

/** A concept is only a heading, so it follows everything else that has a word of the query. */
function conceptsLast(rated: ScoredCandidate[]): ScoredCandidate[] {
  const others = rated.filter(({ candidate }) => !isConcept(candidate.document) && candidate.words.some(Boolean));
  const best = Math.max(0, ...rated.map(({ score }) => score));
  const least = Math.min(best, ...others.map(({ score }) => score));
  const scale = best > 0 ? (REDUNDANT_SHARE * least) / best : 1;
  return rated.map((item) => (isConcept(item.candidate.document) ? { ...item, score: item.score * scale } : item));
}
