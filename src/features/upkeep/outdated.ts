import { distinct } from "../../base/lists.ts";
import { endsOf } from "../../graph/facts.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { answersTo } from "../../knowledge/pairs/settle.ts";
import { coexisting, pairsOf } from "../../knowledge/pairs/unsettled.ts";
import { droppingLater, type Finding, revising } from "./finding.ts";
import { examinePairs } from "./pairs.ts";

const pairKey = ({ facts = [] }: Finding): string => String(facts.map(({ id }) => id).sort());

/**
 * Adds the unsettled pairs of these facts to what their words showed, unless that names the same two. A contradiction
 * can be settled as a pair can, by saying that both are true.
 */
export async function withOutdated(view: View, facts: readonly Fact[], byWords: Finding[]): Promise<Finding[]> {
  const coexist = await coexisting(view, distinct(byWords.map((finding) => finding.facts?.[0]?.id)));
  const pairs = await pairsOf(view, facts);
  // Words report two facts at the later, which may be on another page.
  const later = pairs.map(({ newer }) => newer);
  const known = new Set([...byWords, ...(await examinePairs(view, later, await endsOf(view, later)))].map(pairKey));
  const unsettled = byWords.flatMap((finding): Finding | [] => {
    const [older, newer] = finding.facts ?? [];
    if (finding.kind !== "contradiction" || !older || !newer) return finding;
    const alternative = revising("Both are true", answersTo(view, { older, newer }).bothTrue);
    return coexist(older.id, newer.id) ? [] : { ...finding, alternative };
  });
  const outdated = pairs.map((pair): Finding => {
    const { replaced, bothTrue } = answersTo(view, pair);
    return {
      kind: "outdated",
      at: pair.older.id,
      reason: "The later one may have replaced the earlier, and both hold now.",
      facts: [pair.older, pair.newer],
      fix: revising("End the earlier one", replaced, pair.older),
      swapped: droppingLater(view, pair.newer),
      alternative: revising("Both are true", bothTrue),
    };
  });
  return [...unsettled, ...outdated.filter((finding) => !known.has(pairKey(finding)))];
}
