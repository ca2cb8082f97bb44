import { head } from "../../../base/text.ts";
import { saysChange } from "../../../knowledge/pairs/cues.ts";
// Rules for the turns of a conversation, once they are scored.
import type { ScoredCandidate } from "./model.ts";
import type { Candidate } from "./pool.ts";

/** Only so many of the best are looked at, so that nothing leaves the first page. */
const COMPARED = 10;
/** A later turn is on the same matter if it has this share of the other's matched words, and of its score. One that tells of a change needs less. */
const SAME = { words: 0.55, score: 0.65, scoreOfChange: 0.3 };

/** A long message is several passages. The best stands for it. */
export function onePerMessage(ranked: ScoredCandidate[]): ScoredCandidate[] {
  const seen = new Set<string>();
  return ranked.filter(({ candidate: { document } }) => {
    if (document.kind !== "passage" || document.passage.speaker === null) return true;
    return !seen.has(document.passage.key) && seen.add(document.passage.key);
  });
}

function restates(later: Candidate, earlier: Candidate): boolean {
  const [a, b] = [later.document, earlier.document];
  if (a.kind !== "passage" || b.kind !== "passage" || a.passage.speaker === null) return false;
  if (
    a.passage.speaker !== b.passage.speaker ||
    ((a.passage.date_ms ?? 0) - (b.passage.date_ms ?? 0) || a.id - b.id) <= 0
  )
    return false;
  const matched = earlier.topicWords.flatMap((score, word) => (score > 0 ? word : []));
  return matched.length > 0 && matched.filter((word) => later.topicWords[word]).length >= SAME.words * matched.length;
}

/** Where one speaker has spoken twice of the matter asked about, what they said later goes just before the other. */
export function laterFirst(ranked: ScoredCandidate[]): ScoredCandidate[] {
  const ordered: ScoredCandidate[] = [];
  for (const item of ranked.slice(0, COMPARED)) {
    const least = saysChange(head(item.candidate.document.text, 300)) ? SAME.scoreOfChange : SAME.score;
    const at = ordered.findIndex(
      (other) => item.score >= least * other.score && restates(item.candidate, other.candidate),
    );
    ordered.splice(at < 0 ? ordered.length : at, 0, item);
  }
  // Each takes the score of its new place, by which lists of several projects are merged.
  return [
    ...ordered.map((item, rank) => ({ ...item, score: ranked[rank]?.score ?? item.score })),
    ...ranked.slice(COMPARED),
  ];
}
