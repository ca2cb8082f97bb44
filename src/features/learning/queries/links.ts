import { sql } from "kysely";
import type { Arrow } from "../../../base/cycles.ts";
import { byId, byPosition, distinct } from "../../../base/lists.ts";
import { tryParseTime } from "../../../base/time.ts";
import { predicateKey } from "../../../graph/facts.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { LINKS, type TopicLinkType } from "../topic.ts";

/** Its ends are entity ids. `from` is the prerequisite. */
export interface TopicLink extends Arrow {
  type: TopicLinkType;
  strength: number;
  reasoning: string | null;
  createdAt: number;
}

export type LinkFact = Arrow & { type: TopicLinkType; fact: Fact };

/** What kind of link a fact is, if its ends are topics. One that has been given an end is none. */
export function linkTypeOf({ predicate, valid_until_ms }: Fact): TopicLinkType | undefined {
  if (predicate === null || valid_until_ms !== null) return undefined;
  const key = predicateKey(predicate);
  return LINKS.find((type) => type === key);
}

export const isPrerequisite = (fact: Fact): boolean => linkTypeOf(fact) === "prerequisite";

/** The facts that arrive at these entities, or leave them. Only the far end is known to be a topic. */
async function factsAt(view: View, end: keyof Arrow, ids: readonly number[]): Promise<Fact[]> {
  if (ids.length === 0) return [];
  const [near, far] = end === "to" ? (["object_id", "subject_id"] as const) : (["subject_id", "object_id"] as const);
  return view
    .open("facts")
    .where(near, "in", ids)
    .where(sql<boolean>`exists (select 1 from topics where topics.project_id = facts.project_id
      and topics.entity_id = ${sql.ref(`facts.${far}`)} and topics.removed_in is null)`)
    .execute();
}

/** Oldest first. A merge or an import may leave a link stated twice, and the first stands for both. */
function asLinks(facts: Fact[]): LinkFact[] {
  const links = new Map<string, LinkFact>();
  for (const fact of facts.sort(byPosition)) {
    const [from, to, type] = [fact.subject_id, fact.object_id ?? 0, linkTypeOf(fact)];
    const key = `${from} ${to} ${type}`;
    if (type && !links.has(key)) links.set(key, { from, to, type, fact });
  }
  return [...links.values()];
}

/** The prerequisite links whose `end` is one of these topics. */
export async function prerequisiteLinks(view: View, end: keyof Arrow, ids: readonly number[]): Promise<LinkFact[]> {
  return asLinks(await factsAt(view, end, ids)).filter(({ type }) => type === "prerequisite");
}

export async function describeLinks(view: View, links: readonly LinkFact[]): Promise<TopicLink[]> {
  const written = byId(await changesById(view, distinct(links.map(({ fact }) => fact.learned_in))));
  return links.map(({ from, to, type, fact }) => {
    const { strength, reasoning, createdAt } = JSON.parse(fact.properties ?? "{}") as Record<string, unknown>;
    return {
      from,
      to,
      type,
      strength: typeof strength === "number" ? strength : 1,
      reasoning: typeof reasoning === "string" ? reasoning : null,
      createdAt: tryParseTime(String(createdAt)) ?? written.get(fact.learned_in)?.at ?? view.now,
    };
  });
}

/** The links of every type with one of these topics at either end, each once, oldest first. */
export async function linksAt(view: View, entityIds: readonly number[]): Promise<TopicLink[]> {
  const facts = [...(await factsAt(view, "to", entityIds)), ...(await factsAt(view, "from", entityIds))];
  return describeLinks(view, asLinks(facts));
}
