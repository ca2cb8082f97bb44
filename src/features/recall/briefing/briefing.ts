import { tagsOf } from "../../../graph/entities.ts";
import { type Fact, PINNED } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { type ShownFact, showFacts } from "../../../knowledge/facts/present.ts";
import { briefing } from "../ranking/briefing.ts";
import { makeFilter } from "../ranking/filter.ts";

export async function briefingFacts(view: View): Promise<ShownFact[]> {
  const facts: Fact[] = [];
  for await (const { document } of briefing(view, {}, await makeFilter(view, { kinds: ["fact"] }), [0, 0])) {
    if (document.kind !== "fact") continue;
    const isFinished = document.entity.type === "task" && tagsOf(document.entity).includes("done");
    if ((!isFinished || document.fact.standing === PINNED) && facts.push(document.fact) === 100) break;
  }
  return showFacts(view, facts);
}
