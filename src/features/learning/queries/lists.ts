import { sql } from "kysely";
import { byText, distinct, idsOf } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import type { ProgressRow } from "../tables.ts";
import { LEARNER, loadTopics, type Topic, topicName } from "../topic.ts";
import { prerequisiteLinks } from "./links.ts";
import { outlines, struggling } from "./outlines.ts";
import type { KINDS } from "./shapes.ts";
import { blocksOf, ranked } from "./standings.ts";
import { hasFaded, type StudyTime } from "./study-time.ts";

export const LIST_TYPES = [
  "ready_to_learn",
  "due_for_review",
  "struggling",
  "stalled",
  "misconceptions",
  "knowledge_gaps",
  "all_nodes",
] as const;
export type ListType = (typeof LIST_TYPES)[number];

export interface TopicQuery {
  type: ListType;
  student?: string;
  domain?: string;
  /** All, if absent or negative. */
  limit?: number;
  at: number;
}

function ofTopic(table: "progress" | "misconceptions", domain?: string) {
  const inDomain = domain ? sql`and topics.domain = ${domain}` : sql``;
  return sql<boolean>`(select 1 from topics where topics.project_id = ${sql.table(table)}.project_id
    and topics.entity_id = ${sql.table(table)}.entity_id and topics.removed_in is null ${inDomain} limit 1) is not null`;
}

/** The topics with an open misconception, without reading the curriculum. */
export async function misconceivedIds(
  view: View,
  { student, domain, limit }: { student: string; domain?: string; limit?: number },
): Promise<number[]> {
  const held = view.open("misconceptions").where("student", "=", student).where("resolved_at", "is", null);
  const topics = held.where(ofTopic("misconceptions", domain)).clearSelect().select("entity_id").distinct();
  const first = topics.orderBy("entity_id");
  return (await (limit === undefined ? first : first.limit(limit)).execute()).map((row) => row.entity_id);
}

export function dueRows(view: View, { student = LEARNER, domain, limit, at }: TopicQuery): Promise<ProgressRow[]> {
  const query = view
    .open("progress")
    .where("student", "=", student)
    .where("due_at", "<=", at)
    .where(ofTopic("progress", domain))
    .orderBy("due_at")
    .orderBy("entity_id");
  return (limit === undefined ? query : query.limit(limit)).execute();
}

async function byName(view: View, ids: number[]): Promise<number[]> {
  const rows = new Map((await view.find("topics", "entity_id", ids)).map((row) => [row.entity_id, row]));
  const named = (await view.find("entities", "id", ids)).map((entity) => {
    const row = rows.get(entity.id);
    return { id: entity.id, name: row ? topicName(row, entity) : entity.name };
  });
  return idsOf(named.sort((a, b) => byText(a.name, b.name) || a.id - b.id));
}

/** The entity ids of one list. Ties go in creation order. What is ready, due or a gap is read from an index. */
export async function listIds(view: View, query: TopicQuery): Promise<number[]> {
  const { type, student = LEARNER, domain } = query;
  const limit = query.limit === undefined || query.limit < 0 ? undefined : Math.min(query.limit, 2 ** 31 - 1);
  if (type === "due_for_review") return (await dueRows(view, { ...query, limit })).map((row) => row.entity_id);
  if (type === "ready_to_learn") return ranked(view, "ready", { student, domain, limit });
  if (type === "knowledge_gaps") return ranked(view, "gaps", { student, domain, limit });
  const all = (await outlines(view, student)).filter((topic) => !domain || topic.domain === domain);
  if (type === "all_nodes") return (await byName(view, idsOf(all))).slice(0, limit);
  if (type === "struggling") return idsOf(struggling(all).slice(0, limit));
  if (type === "misconceptions") return idsOf(all.filter((topic) => topic.misconceived).slice(0, limit));
  const stalled = all.filter((topic) => topic.review_count >= 3 && topic.mastery < 0.5);
  return idsOf(stalled.sort((a, b) => b.review_count - a.review_count).slice(0, limit));
}

export async function queryTopics(view: View, query: TopicQuery): Promise<Topic[]> {
  return loadTopics(view, await listIds(view, query), query.student);
}

const TYPES = {
  due: "due_for_review",
  gaps: "knowledge_gaps",
  ready: "ready_to_learn",
  struggling: "struggling",
  misconceptions: "misconceptions",
  all: "all_nodes",
} as const;

/** The head of a list, where a prerequisite that has faded is a gap, and holds back the topics that need it. */
export async function idsOfKind(
  view: View,
  kind: (typeof KINDS)[number],
  { limit, ...whose }: { student: string; domain?: string; limit: number },
  studyTime: StudyTime,
): Promise<number[]> {
  const query = { ...whose, type: TYPES[kind], at: studyTime.at };
  if (kind !== "gaps" && kind !== "ready") return listIds(view, { ...query, limit });
  const due = await dueRows(view, kind === "gaps" ? query : { ...query, domain: undefined });
  const faded = due.filter((progress) => hasFaded({ progress }, studyTime)).map((row) => row.entity_id);
  if (kind === "ready") {
    const held = new Set((await prerequisiteLinks(view, "from", faded)).map(({ to }) => to));
    const ready = await listIds(view, { ...query, limit: limit + held.size });
    return ready.filter((id) => !held.has(id)).slice(0, limit);
  }
  const ids = distinct([...(await listIds(view, { ...query, limit })), ...faded]);
  return [...(await blocksOf(view, ids))]
    .filter(([, blocks]) => blocks > 0)
    .sort(([a, ofA], [b, ofB]) => ofB - ofA || a - b)
    .slice(0, limit)
    .map(([id]) => id);
}
