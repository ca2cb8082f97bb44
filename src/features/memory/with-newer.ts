import { byId, distinct } from "../../base/lists.ts";
import type { View } from "../../graph/view.ts";
import { type ShownFact, showFacts } from "../../knowledge/facts/present.ts";
import { chainsOf, newerFirst } from "../../knowledge/pairs/unsettled.ts";
import type { Page } from "../../ops/paging.ts";

/** An entity's facts, each below what may outdate it. If that is about something else it is added, as room allows. */
export async function withNewer(view: View, name: string, facts: ShownFact[], page: Page): Promise<ShownFact[]> {
  const ids = distinct(facts.map(({ id, outdatedBy }) => (outdatedBy ? view.parseId("fact", id) : undefined)));
  if (ids.length === 0) return facts;
  const chains = await chainsOf(view, await view.find("facts", "id", ids));
  const newer = await showFacts(view, [...byId([...chains.values()].flat()).values()]);
  const others = newer.filter(({ about, to }) => about !== name && to !== name);
  return newerFirst([...facts, ...others.flatMap((fact) => (page.lacks(fact) === 0 && page.take(fact)) || [])]);
}
