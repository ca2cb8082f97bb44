import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { findTopic, type Topic, type TopicLink } from "../../features/learning/index.ts";
import type { View } from "../../graph/view.ts";

export const conceptField = z.string().describe("A concept's id or name");
export const domainField = z.string().optional().describe("Only concepts of this domain");

export async function requireTopic(view: View, text: string): Promise<Topic> {
  const topic = await findTopic(view, text);
  if (topic) return topic;
  throw new CairnError("unknown_topic", {
    kind: "not_found",
    message: `Concept ${quoted(text)} not found.`,
    fix: "Add it with add_node, or look for its id with query_graph.",
  });
}

/** In UTC, with no offset. */
export function timeOf(ms: number | null): string | null {
  return ms === null ? null : new Date(ms).toISOString().replace(/(?:\.000)?Z$/, "");
}

export function nodeOf({ name, row, description, tags, progress, stored, misconceptions }: Topic): object {
  return {
    id: row.slug,
    concept: name,
    description,
    domain: row.domain,
    mastery_level: progress.mastery,
    mastery_recall: progress.recall,
    mastery_application: progress.application,
    mastery_explanation: progress.explanation,
    difficulty: row.difficulty,
    ease_factor: progress.ease_factor,
    interval_days: progress.interval_days,
    repetitions: progress.repetitions,
    last_reviewed_at: timeOf(progress.last_reviewed_at),
    next_review_at: timeOf(progress.due_at),
    review_count: progress.review_count,
    tags,
    misconceptions: misconceptions.map(({ text }) => text),
    created_at: timeOf(row.created_at),
    updated_at: timeOf(Math.max(row.updated_at, stored?.updated_at ?? row.updated_at)),
  };
}

/** A link whose ends are concepts' ids. */
type NamedLink = Omit<TopicLink, "from" | "to"> & { from: string; to: string };

export function namedLinks(links: readonly TopicLink[], topics: readonly Topic[]): NamedLink[] {
  const slugs = new Map(topics.map(({ row }) => [row.entity_id, row.slug]));
  return links.map((link) => ({ ...link, from: slugs.get(link.from) ?? "", to: slugs.get(link.to) ?? "" }));
}

export function edgeOf({ from, to, type, strength, reasoning, createdAt }: NamedLink): object {
  return { source_id: from, target_id: to, relation_type: type, strength, reasoning, created_at: timeOf(createdAt) };
}
