import { byId, distinct, groupBy } from "../../base/lists.ts";
import { tagsOf } from "../../graph/entities.ts";
import type { Content, Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { MisconceptionRow, ProgressRow, TopicRow } from "./tables.ts";

export const TOPIC_TYPE = "topic";
/** The student, unless a call names one. */
export const LEARNER = "";
export const MASTERED = 0.8;

/** Each is a relation between two topics, whose properties may hold `strength` and `reasoning`. */
export const LINKS = ["prerequisite", "builds_on", "related_to", "contradicts", "applies_to", "parent_of"] as const;
export type TopicLinkType = (typeof LINKS)[number];

export type TopicProgress = Omit<Content<"progress">, "entity_id" | "student" | "updated_at">;

export const UNSTUDIED: TopicProgress = {
  mastery: 0,
  recall: 0,
  application: 0,
  explanation: 0,
  review_count: 0,
  last_reviewed_at: null,
  interval_days: 0,
  due_at: null,
  ease_factor: 2.5,
  repetitions: 0,
  stability: null,
  fsrs_difficulty: null,
  lapses: 0,
};

/** A topic as one student stands with it. */
export interface Topic {
  /** What to call it: `topicName`. */
  name: string;
  entity: Entity;
  row: TopicRow;
  student: string;
  description: string | null;
  tags: string[];
  progress: TopicProgress;
  /** Absent until something is recorded. */
  stored?: ProgressRow;
  /** Those not resolved, oldest first. */
  misconceptions: MisconceptionRow[];
}

/** The entity's name for a topic whose own name another topic has. */
export function qualified(name: string, slug: string): string {
  return `${name} (${slug})`;
}

/** Its label, until the entity is renamed by whatever means. */
export function topicName({ label, slug }: Pick<TopicRow, "label" | "slug">, { name }: Pick<Entity, "name">): string {
  return label !== null && name.startsWith(qualified(label, slug)) ? label : name;
}

/** The topics among these entities, in the order given. */
export async function loadTopics(view: View, entityIds: readonly number[], student = LEARNER): Promise<Topic[]> {
  const ids = distinct(entityIds);
  const rows = new Map((await view.find("topics", "entity_id", ids)).map((row) => [row.entity_id, row]));
  if (rows.size === 0) return [];
  const entities = byId(await view.find("entities", "id", ids));
  const facts = byId(await view.find("facts", "id", distinct([...rows.values()].map((row) => row.description_id))));
  const progress = await view.open("progress").where("entity_id", "in", ids).where("student", "=", student).execute();
  const states = new Map(progress.map((row) => [row.entity_id, row]));
  const held = await view.open("misconceptions").where("entity_id", "in", ids).where("student", "=", student).execute();
  const open = held.filter((row) => row.resolved_at === null).sort((a, b) => a.id - b.id);
  const unresolved = groupBy(open, (row) => row.entity_id);
  return ids.flatMap((id) => {
    const [row, entity, stored] = [rows.get(id), entities.get(id), states.get(id)];
    if (!row || !entity) return [];

    return {
      name: topicName(row, entity),
      entity,
      row,
      student,
      description: facts.get(row.description_id ?? 0)?.text ?? null,
      tags: tagsOf(entity),
      progress: stored ?? UNSTUDIED,
      stored,
      misconceptions: unresolved.get(id) ?? [],
    };
  });
}

export const byEntity = (topics: readonly Topic[]): Map<number, Topic> =>
  new Map(topics.map((topic) => [topic.entity.id, topic]));
