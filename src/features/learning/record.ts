import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { leastMastery, reviewedMastery, weighedMastery } from "./schedule/mastery.ts";
import { loadScheduler, type Review, type Rules } from "./schedule/scheduler.ts";
import { studySettings } from "./settings.ts";
import type { MisconceptionRow, ProgressRow, ReviewRow } from "./tables.ts";
import type { Topic, TopicProgress } from "./topic.ts";

/** What a tutor saw. `quality` is from 0 to 5, and the other numbers from 0 to 1; callers check that. */
export interface Assessment {
  quality?: number;
  mastery?: number;
  recall?: number;
  application?: number;
  explanation?: number;
  difficulty?: number;
  misconception?: string;
  notes?: string;
}

interface RecordOptions {
  /** Now, unless given. */
  at?: number;
  /** The project's, unless given. */
  scheduler?: Rules["scheduler"];
}

/** Stores and logs an outcome for the student whom `topic` was loaded for. Returns the topic as it then stands. */
export async function record(
  tx: Writer,
  topic: Topic,
  outcome: Assessment,
  options: RecordOptions = {},
): Promise<Topic> {
  const { at = tx.now } = options;
  const { quality, misconception, notes } = outcome;
  const { progress: before, student } = topic;
  const { entity_id, difficulty } = topic.row;
  const { recall = before.recall, application = before.application, explanation = before.explanation } = outcome;
  let progress: TopicProgress = { ...before, recall, application, explanation };
  if (quality !== undefined) {
    progress = await reviewed(tx, topic, progress, { reviewed_at: at, quality, difficulty }, options);
  }
  const measured = (outcome.recall ?? outcome.application ?? outcome.explanation) !== undefined;
  progress.mastery = outcome.mastery ?? (measured ? weighedMastery(progress) : progress.mastery);

  if (quality !== undefined || notes || progress.mastery !== before.mastery) {
    tx.add("reviews", {
      entity_id,
      student,
      reviewed_at: at,
      quality: quality ?? null,
      difficulty,
      mastery_before: before.mastery,
      mastery_after: progress.mastery,
      notes: notes ?? null,
      misconception: misconception || null,
    });
  }
  const updated_at = Math.max(at, topic.stored?.updated_at ?? at);
  const stored = topic.stored
    ? setProgress(tx, topic.stored, progress, updated_at)
    : tx.add("progress", { ...progress, entity_id, student, updated_at });
  const regraded = outcome.difficulty !== undefined && outcome.difficulty !== difficulty;
  const row = regraded ? tx.edit("topics", topic.row, { difficulty: outcome.difficulty, updated_at: at }) : topic.row;
  const misconceptions = misconception ? await noted(tx, topic, misconception, at) : topic.misconceptions;
  await tx.flush();
  return { ...topic, row, progress: stored, stored, misconceptions };
}

/** `progress` may be a whole row, even another's, of which only the progress is taken. */
export function setProgress(
  tx: Writer,
  row: ProgressRow,
  progress: TopicProgress,
  updated_at = row.updated_at,
): ProgressRow {
  const { project_id, id, added_in, removed_in, origin, entity_id, student, ...own } = progress as ProgressRow;
  return tx.edit("progress", row, { ...own, updated_at });
}

/** The log of some topics, for every student, in the order it was written. */
export async function logOf(view: View, entityIds: readonly number[]): Promise<ReviewRow[]> {
  return (await view.find("reviews", "entity_id", entityIds)).sort((a, b) => a.id - b.id);
}

async function reviewed(
  tx: Writer,
  topic: Topic,
  progress: TopicProgress,
  review: Review,
  options: RecordOptions,
): Promise<TopicProgress> {
  const settings = await studySettings(tx);
  const scheduler = await loadScheduler({ ...settings, scheduler: options.scheduler ?? settings.scheduler });
  if (review.reviewed_at >= (progress.last_reviewed_at ?? review.reviewed_at)) {
    const next = scheduler.next(progress, review);
    const mastery = reviewedMastery(progress.mastery, review.quality, next.repetitions);
    // Only in the profile may a pass cost more mastery than a failure would.
    const least = options.scheduler === "plain-sm2" ? 0 : leastMastery(progress.mastery, review.quality);
    return { ...next, mastery: Math.max(mastery, least) };
  }
  // Later reviews say more of what the student knows now, so mastery stays.
  const log = (await logOf(tx, [topic.entity.id])).filter(({ student }) => student === topic.student);
  return { ...scheduler.replay(progress, [...log, review]), review_count: progress.review_count + 1 };
}

/** One that was resolved and shows again is reopened. */
async function noted(
  tx: Writer,
  { entity, student, misconceptions }: Topic,
  text: string,
  at: number,
): Promise<MisconceptionRow[]> {
  if (misconceptions.some((row) => row.text === text)) return misconceptions;
  const all = await tx.find("misconceptions", "entity_id", [entity.id]);
  const resolved = all.find((row) => row.student === student && row.text === text);
  const row = resolved
    ? tx.edit("misconceptions", resolved, { noted_at: at, resolved_at: null })
    : tx.add("misconceptions", { entity_id: entity.id, student, text, noted_at: at, resolved_at: null });
  return [...misconceptions, row].sort((a, b) => a.id - b.id);
}
