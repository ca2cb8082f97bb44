import type { Arrow } from "../../../base/cycles.ts";
import { distinct, groupBy } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { LEARNER, loadTopics, type Topic } from "../topic.ts";
import { describeLinks, type LinkFact, prerequisiteLinks, type TopicLink } from "./links.ts";

/** The starts in the order given, each after all that it needs. A cycle is broken where it closes. */
export function prerequisitesFirst(starts: readonly number[], links: readonly Arrow[]): number[] {
  const needs = groupBy(links, ({ to }) => to);
  const met = new Set<number>();
  const ordered: number[] = [];
  const stack = [...starts].reverse().map((id) => ({ id, expanded: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.expanded) ordered.push(top.id);
    if (met.has(top.id)) continue;
    met.add(top.id);
    stack.push({ id: top.id, expanded: true });
    for (const { from } of [...(needs.get(top.id) ?? [])].reverse()) stack.push({ id: from, expanded: false });
  }
  return ordered;
}

/** The entity ids of a goal's ancestry, the goal last, and its links as a breadth-first walk meets them. */
export async function walkUp(view: View, goal: number): Promise<{ ids: number[]; links: LinkFact[] }> {
  const links: LinkFact[] = [];
  const met = new Set([goal]);
  for (let level = [goal]; level.length > 0; ) {
    const arriving = groupBy(await prerequisiteLinks(view, "to", level), ({ to }) => to);
    const found = level.flatMap((id) => arriving.get(id) ?? []);
    for (const link of found) links.push(link);
    level = distinct(found.map(({ from }) => from)).filter((id) => !met.has(id));
    for (const id of level) met.add(id);
  }
  return { ids: prerequisitesFirst([goal], links), links };
}

/** A topic and its direct and indirect prerequisites, each after its own, and the prerequisite links between them. */
export async function ancestry(
  view: View,
  entityId: number,
  student = LEARNER,
): Promise<{ topics: Topic[]; links: TopicLink[] }> {
  const { ids, links } = await walkUp(view, entityId);
  return { topics: await loadTopics(view, ids, student), links: await describeLinks(view, links) };
}
