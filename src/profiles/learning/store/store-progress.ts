import { distinct, groupBy } from "../../../base/lists.ts";
import {
  LEARNER,
  loadScheduler,
  logOf,
  type ReviewRow,
  setProgress,
  studySettings,
  type Topic,
  type TopicProgress,
  withFsrsState,
} from "../../../features/learning/index.ts";
import type { Writer } from "../../../graph/writer.ts";
import type { OldConceptRecord } from "./rows.ts";

/** A concept of the old file, and the topic that it is here. */
export type Arrival = OldConceptRecord & { topic: Topic };

/** Adds the reviews and misconceptions that the topics lack, and takes progress that is newer than theirs. */
export async function storeProgress(
  tx: Writer,
  arrivals: readonly Arrival[],
): Promise<{ added: number; known: number }> {
  const ids = arrivals.map(({ topic }) => topic.entity.id);
  const byTopic = <Row extends { student: string; entity_id: number }>(rows: Row[]): Map<number, Row[]> =>
    groupBy(
      rows.filter(({ student }) => student === LEARNER),
      (row) => row.entity_id,
    );
  const logs = byTopic(await logOf(tx, ids));
  const noted = byTopic(await tx.find("misconceptions", "entity_id", ids));
  const scheduler = await loadScheduler({ ...(await studySettings(tx)), scheduler: "plain-sm2" });
  const counts = { added: 0, known: 0 };

  for (const arrival of arrivals) {
    const { topic, node, reviews } = arrival;
    const owner = { entity_id: topic.entity.id, student: LEARNER };
    const at = node.updated_at ?? topic.row.created_at;
    const log = logs.get(owner.entity_id) ?? [];
    const added = addReviews(tx, arrival, log);
    counts.added += added.length;
    counts.known += reviews.length - added.length;

    const held = new Set(noted.get(owner.entity_id)?.map(({ text }) => text));
    for (const text of distinct(node.misconceptions).filter((text) => !held.has(text))) {
      const noted_at = reviews.find((review) => review.misconception_detected === text)?.reviewed_at ?? at;
      tx.add("misconceptions", { ...owner, text, noted_at, resolved_at: null });
    }

    const newer = newerProgress(arrival, at);
    if (!newer && added.length === 0) continue;
    const progress = withFsrsState(scheduler, newer ?? topic.progress, [...log, ...added]);
    if (topic.stored) setProgress(tx, topic.stored, progress, Math.max(at, topic.stored.updated_at));
    else tx.add("progress", { ...progress, ...owner, updated_at: at });
  }
  return counts;
}

function newerProgress({ topic, node }: Arrival, at: number): TopicProgress | undefined {
  const { progress, stored } = topic;
  const { ease_factor, interval_days, repetitions, review_count } = node;
  const figures = {
    mastery: node.mastery_level,
    recall: node.mastery_recall,
    application: node.mastery_application,
    explanation: node.mastery_explanation,
    ease_factor,
    interval_days,
    repetitions,
    review_count,
  };
  const times = { last_reviewed_at: node.last_reviewed_at, due_at: node.next_review_at };
  // Stored times are not compared, since the same file gives others in another time zone.
  const differs = Object.entries({ ...figures, ...(!stored && times) }).some(
    ([field, value]) => progress[field as keyof TopicProgress] !== value,
  );
  return differs && (!stored || at > stored.updated_at) ? { ...progress, ...figures, ...times } : undefined;
}

/** Two reviews in one second may be alike in every way, so each stored one stands for only one of the file's. */
function addReviews(tx: Writer, { topic, node, reviews }: Arrival, log: readonly ReviewRow[]): ReviewRow[] {
  const keyOf = (review: Pick<ReviewRow, "reviewed_at" | "quality" | "mastery_after">): string =>
    `${review.reviewed_at} ${review.quality} ${review.mastery_after}`;
  const held = groupBy(log, keyOf);
  return reviews.flatMap(({ reviewed_at, quality, mastery_before, mastery_after, notes, misconception_detected }) => {
    const review = { reviewed_at: reviewed_at ?? topic.row.created_at, quality, mastery_before, mastery_after, notes };
    if (held.get(keyOf(review))?.pop()) return [];
    return tx.add("reviews", {
      ...review,
      entity_id: topic.entity.id,
      student: LEARNER,
      difficulty: node.difficulty,
      misconception: misconception_detected,
    });
  });
}
