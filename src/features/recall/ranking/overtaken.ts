// A passage stays as it was written, so only the facts that quote it can show that what it says has since ended.
import { byId, distinct } from "../../../base/lists.ts";
import { endOf } from "../../../graph/facts.ts";
import type { View } from "../../../graph/view.ts";
import { termsOf } from "../words/terms.ts";
import { bestFirst, type ScoredCandidate } from "./model.ts";
import type { Question } from "./question.ts";

const LOOKED_AT = 20;
const SHARE_LEFT = 0.5;

/** For a question about now: lowers the passages whose words on its matter are the quote of a fact that ended later. */
export async function overtakenLast(
  view: View,
  { words }: Question,
  rated: ScoredCandidate[],
): Promise<ScoredCandidate[]> {
  const passages = byId(
    rated
      .slice(0, LOOKED_AT)
      .flatMap(({ candidate: { document } }) => (document.kind === "passage" ? document.passage : [])),
  );
  const evidence = await view.find("evidence", "passage_id", [...passages.keys()]);
  if (evidence.length === 0) return rated;
  const facts = byId(await view.find("facts", "id", distinct(evidence.map(({ fact_id }) => fact_id))));
  const asked = new Set(words.flatMap(({ terms }) => terms));
  const overtaken = new Set<number>();
  for (const { fact_id, passage_id, span_start, span_end } of evidence) {
    const [fact, passage] = [facts.get(fact_id), passages.get(passage_id)];
    if (!fact || !passage || endOf(fact) > view.now) continue;
    // "From 1990 to 2003" was over when it was written, and the passage says so.
    const endedLater = passage.date_ms === null ? fact.added_in !== fact.learned_in : endOf(fact) > passage.date_ms;
    if (endedLater && termsOf(passage.text.slice(span_start, span_end)).some((term) => asked.has(term)))
      overtaken.add(passage_id);
  }
  return rated
    .map((one) => (overtaken.has(one.candidate.document.id) ? { ...one, score: one.score * SHARE_LEFT } : one))
    .sort(bestFirst);
}
