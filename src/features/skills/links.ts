import { CairnError } from "../../base/errors.ts";
import { checkSize } from "../../base/limits.ts";
import { byId, distinct } from "../../base/lists.ts";
import { quoted, some } from "../../base/text.ts";
import { tryParseTime } from "../../base/time.ts";
import { arrowOf, namesOnCycle } from "../../graph/cycles.ts";
import { addFact, factKey, factsWithPredicate, holdingAt, holdsAt, relation } from "../../graph/facts.ts";
import { changesById } from "../../graph/journal.ts";
import { removeFacts } from "../../graph/removal.ts";
import { type Fact, UNREVIEWED } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { LINK_TYPES, loadNodes, type SkillLinkType, type SkillNode } from "./node.ts";

export interface NewSkillLink {
  from: SkillNode;
  to: SkillNode;
  type: SkillLinkType;
  properties?: Record<string, unknown>;
  createdAt?: number;
}

export interface SkillLink extends Required<NewSkillLink> {
  /** Its fact's public id. */
  id: string;
  fact: Fact;
}

export interface LinkFilters {
  id?: string;
  type?: SkillLinkType;
  from?: SkillNode;
  to?: SkillNode;
  /** Without it, all. */
  limit?: number;
  offset?: number;
}

const factsOf = (links: readonly SkillLink[]): Fact[] => links.map(({ fact }) => fact);

/** Adds every link, even a repeat, and returns them in order. Throws `contains_cycle`, unless they are imported. */
export async function addLinks(
  tx: Writer,
  links: readonly NewSkillLink[],
  { imported = false } = {},
): Promise<SkillLink[]> {
  await tx.flush();
  const keyOf = ({ from, type, to }: NewSkillLink): string => factKey(relation(from.entity, type, to.entity));
  const held = new Set((await tx.find("facts", "key", distinct(links.map(keyOf)))).map((fact) => fact.key));
  const added = links.map((link): SkillLink => {
    const { from, to, type, createdAt = tx.now } = link;
    const { created_at: _, ...properties } = link.properties ?? {};
    const json = JSON.stringify({ ...properties, created_at: new Date(createdAt).toISOString() });
    checkSize("fact", json, "a link's properties");
    const [id, key] = [tx.nextId(), keyOf(link)];
    const fact = addFact(tx, relation(from.entity, type, to.entity), {
      id,
      // Under one key, undo would take a repeat for a rival of the link that it restores.
      key: held.has(key) ? `${key}:${id}` : key,
      properties: json,
      ...(imported && { standing: UNREVIEWED }),
    });
    held.add(key);
    return { id: tx.publicId("fact", id), fact, from, to, type, properties, createdAt };
  });
  await tx.flush();
  if (!imported) await refuseCycle(tx, factsOf(added));
  return added;
}

/** Refuses if one of these stored facts lies on a cycle of CONTAINS. */
async function refuseCycle(view: View, facts: readonly Fact[]): Promise<void> {
  const contains = (fact: Fact): boolean => fact.predicate === "CONTAINS" && holdsAt(fact, view.now);
  const members = await namesOnCycle(view, facts.filter(contains).map(arrowOf), contains);
  if (!members) return;
  throw new CairnError("contains_cycle", {
    kind: "conflict",
    message: `Nothing was changed: CONTAINS would form a circular dependency through ${some(members.map(quoted), 30)}.`,
    fix: "Remove one of those links, or use RELATE_TO.",
  });
}

/** The links between nodes that fit every filter, newest first. */
export async function listLinks(view: View, filters: LinkFilters = {}): Promise<SkillLink[]> {
  const { id, type, from, to, limit = Number.POSITIVE_INFINITY, offset = 0 } = filters;
  const facts = await linkFacts(view, type ? [type] : LINK_TYPES, {
    id: id === undefined ? undefined : [view.parseId("fact", id) ?? 0],
    subject_id: from && [from.entity.id],
    object_id: to && [to.entity.id],
  });
  return linksOf(view, facts.slice(offset, offset + limit));
}

/** The facts that link two nodes, and have one of the given values in each given column. Newest first. */
export async function linkFacts(
  view: View,
  types: readonly SkillLinkType[],
  among: Partial<Record<"id" | "subject_id" | "object_id", number[]>> = {},
): Promise<Fact[]> {
  const nodes = view.open("skill_nodes").clearSelect().select("entity_id");
  const given = (["id", "subject_id", "object_id"] as const).filter((column) => among[column]);
  const found: Fact[][] = [];
  for (const type of types) {
    let query = given.length > 0 ? view.open("facts") : factsWithPredicate(view, type);
    for (const column of given) query = query.where(column, "in", among[column] ?? []);
    // Adding 0 keeps the planner from probing for every pair of nodes.
    query = query
      .where((eb) => eb(eb("subject_id", "+", 0), "in", nodes))
      .where((eb) => eb(eb("object_id", "+", 0), "in", nodes));
    found.push(await query.where("predicate", "=", type).where(holdingAt(view.now)).execute());
  }
  return found.flat().sort((a, b) => b.id - a.id);
}

export async function linksOf(view: View, facts: readonly Fact[]): Promise<SkillLink[]> {
  const ends = await loadNodes(view, distinct(facts.flatMap((fact) => [fact.subject_id, fact.object_id])));
  const nodes = new Map(ends.map((node) => [node.entity.id, node]));
  const changes = byId(await changesById(view, distinct(facts.map((fact) => fact.learned_in))));
  return facts.map((fact) => {
    const { created_at, ...properties } = JSON.parse(fact.properties ?? "{}") as Record<string, unknown>;
    return {
      id: view.publicId("fact", fact.id),
      fact,
      type: fact.predicate as SkillLinkType,
      from: nodes.get(fact.subject_id) as SkillNode,
      to: nodes.get(fact.object_id ?? 0) as SkillNode,
      properties,
      // A link that remember made has no time of its own.
      createdAt: tryParseTime(String(created_at)) ?? changes.get(fact.learned_in)?.at ?? 0,
    };
  });
}

/** Removes the links that fit, and returns how many. */
export async function removeLinks(tx: Writer, filters: LinkFilters): Promise<number> {
  await tx.flush();
  const links = await listLinks(tx, filters);
  await removeFacts(tx, factsOf(links));
  return links.length;
}
