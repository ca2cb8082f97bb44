import { checkSize } from "../../base/limits.ts";
import { distinct, idsOf } from "../../base/lists.ts";
import { Names, tagsOf } from "../../graph/entities.ts";
import { observation } from "../../graph/facts.ts";
import type { Entity } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { addExactly, findExactly } from "../../knowledge/facts/exact.ts";
import { assignSlugs } from "./slugs.ts";
import { LEARNER, qualified, TOPIC_TYPE, type Topic, UNSTUDIED } from "./topic.ts";

export interface NewTopic {
  name: string;
  slug?: string | null;
  description?: string | null;
  domain?: string | null;
  difficulty?: number;
  tags?: string[];
  createdAt?: number;
  updatedAt?: number;
}

interface AddTopicOptions {
  /** Put a number on a slug that is taken, instead of refusing with `id_taken`. */
  renumber?: boolean;
  /** Its facts start unreviewed, whoever brings them. */
  imported?: boolean;
  /** Keep text that is over the limits, as another server's store may hold. */
  unlimited?: boolean;
}

/** Adds a topic for each item, in order. An entity of that exact name becomes the topic, unless it is one already. */
export async function addTopics(
  tx: Writer,
  items: readonly NewTopic[],
  { renumber = false, imported, unlimited }: AddTopicOptions = {},
): Promise<Topic[]> {
  for (const { name, slug, domain, description, tags = [] } of unlimited ? [] : items) {
    for (const text of [name, slug, domain, ...tags])
      checkSize("name", text ?? "", "a topic's name, id, domain or tag");
    checkSize("fact", description ?? "", "a topic's description");
  }
  await tx.flush();
  const slugs = await assignSlugs(tx, items, renumber);
  const entities = await entitiesFor(tx, items, slugs);
  const texts = entities.map((entity, index) => ({ entity, text: items[index]?.description }));
  const descriptions = await describe(tx, texts, imported);
  const topics = items.map((item, index): Topic => {
    const { name, description = null, createdAt = tx.now } = item;
    const entity = entities[index] as Entity;
    const row = tx.add("topics", {
      entity_id: entity.id,
      slug: slugs[index] ?? "",
      label: entity.name === name ? null : name,
      description_id: descriptions.get(entity.id) ?? null,
      domain: item.domain ?? null,
      difficulty: item.difficulty ?? 0.5,
      created_at: createdAt,
      updated_at: item.updatedAt ?? createdAt,
    });
    const unstudied = { student: LEARNER, progress: UNSTUDIED, misconceptions: [] };
    return { name, entity, row, description, tags: tagsOf(entity), ...unstudied };
  });
  await tx.flush();
  return topics;
}

/** Stores each text as an observation, unless it is one already. Returns the facts' ids, by entity. */
export async function describe(
  tx: Writer,
  texts: readonly { entity: Entity; text?: string | null }[],
  imported = false,
): Promise<Map<number, number>> {
  const claims = texts.flatMap(({ entity, text }) => (typeof text === "string" ? observation(entity, text) : []));
  await addExactly(tx, claims, { imported });
  await tx.flush();
  return new Map((await findExactly(tx, claims)).map((fact) => [fact.subject_id, fact.id]));
}

async function entitiesFor(tx: Writer, items: readonly NewTopic[], slugs: string[]): Promise<Entity[]> {
  const choices = items.map(({ name }, index) => {
    const second = qualified(name, slugs[index] ?? "");
    return name.trim() ? [name, second] : [second];
  });
  const names = await Names.exactly(tx, choices.flat());
  const existing = distinct(choices.flat().map((name) => names.exact(name)));
  const topics = new Set((await tx.find("topics", "entity_id", idsOf(existing))).map((row) => row.entity_id));
  return items.map(({ tags = [] }, index) => {
    const wanted = choices[index] ?? [];
    const name =
      wanted.find((choice) => !topics.has(names.exact(choice)?.id ?? 0)) ?? `${wanted.at(-1)} ${tx.nextId()}`;
    const held = names.exact(name);
    const entity = held
      ? names.edit(tx, held, { tags: JSON.stringify([...tagsOf(held).filter((tag) => !tags.includes(tag)), ...tags]) })
      : names.create(tx, name, { type: TOPIC_TYPE, tags, repeats: true });
    topics.add(entity.id);
    return entity;
  });
}
