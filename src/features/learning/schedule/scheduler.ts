import type { ReviewRow } from "../tables.ts";
import { type TopicProgress, UNSTUDIED } from "../topic.ts";
import { DAY, dayOf, startOfDay } from "./days.ts";
import { earlySm2, MAX_INTERVAL, PASS, type Sm2State, sm2 } from "./sm2.ts";

export interface Rules {
  /** Under `plain-sm2`, the learning profile's, every review counts in full and a day is 24 hours from it. */
  scheduler: "fsrs" | "sm2" | "plain-sm2";
  retention: number;
  timeZone: string;
}

export type LogEntry = Pick<ReviewRow, "reviewed_at" | "quality" | "difficulty">;
export type Review = LogEntry & { quality: number };

/** Pure. Neither function changes mastery. */
export interface Scheduler {
  /** Advances both schedulers' state by a review that is no earlier than the last. */
  next(progress: TopicProgress, review: Review): TopicProgress;
  /** `progress` with the schedule that a log gives from the start. As it is, if the log holds no review. */
  replay(progress: TopicProgress, log: readonly LogEntry[]): TopicProgress;
}

/** Reviews this close are one sitting, even with midnight between them. */
const SITTING = 3_600_000;

export async function loadScheduler({ scheduler, retention, timeZone }: Rules): Promise<Scheduler> {
  const { fsrs } = await import("ts-fsrs");
  // Without the short-term model, stability grows only as time passes, so that cramming earns nothing.
  const model = fsrs({
    request_retention: retention,
    maximum_interval: MAX_INTERVAL,
    enable_fuzz: false,
    enable_short_term: false,
  });

  function counted(progress: TopicProgress, { reviewed_at: at, quality, difficulty }: Review): Sm2State {
    const { last_reviewed_at: last, interval_days } = progress;
    if (scheduler === "plain-sm2" || last === null || quality < PASS) return sm2(progress, quality, difficulty);
    const days = dayOf(at, timeZone) - dayOf(last, timeZone);
    if (days <= 0 || at - last < SITTING) return progress;
    return days < interval_days ? earlySm2(progress, quality, difficulty, days) : sm2(progress, quality, difficulty);
  }

  function next(progress: TopicProgress, review: Review): TopicProgress {
    const { reviewed_at: at, quality } = review;
    const { stability, fsrs_difficulty: difficulty, last_reviewed_at: last } = progress;
    const elapsed = Math.max(0, at - (last ?? at)) / DAY;
    const before = stability === null || difficulty === null ? null : { stability, difficulty };
    const memory = model.next_state(before, elapsed, Math.max(1, quality - 1));
    const { ease_factor, repetitions, interval_days } = counted(progress, review);
    const days = scheduler === "fsrs" ? model.next_interval(memory.stability, elapsed) : interval_days;
    return {
      ...progress,
      review_count: progress.review_count + 1,
      last_reviewed_at: at,
      interval_days: days,
      due_at: scheduler === "plain-sm2" ? at + days * DAY : startOfDay(dayOf(at, timeZone) + days, timeZone),
      ease_factor,
      repetitions,
      stability: memory.stability,
      fsrs_difficulty: memory.difficulty,
      lapses: progress.lapses + (quality < PASS && progress.repetitions > 0 ? 1 : 0),
    };
  }

  function replay(progress: TopicProgress, log: readonly LogEntry[]): TopicProgress {
    const reviews = log.filter((entry): entry is Review => entry.quality !== null);
    if (reviews.length === 0) return progress;
    const replayed = reviews.sort((a, b) => a.reviewed_at - b.reviewed_at).reduce(next, UNSTUDIED);
    const { mastery, recall, application, explanation } = progress;
    const review_count = Math.max(progress.review_count, reviews.length);
    return { ...replayed, mastery, recall, application, explanation, review_count };
  }

  return { next, replay };
}

/** For an import: keeps the schedule that came with `progress`, and adds the FSRS state that its log gives. */
export function withFsrsState(scheduler: Scheduler, progress: TopicProgress, log: readonly LogEntry[]): TopicProgress {
  const { stability, fsrs_difficulty, lapses } = scheduler.replay(progress, log);
  return { ...progress, stability, fsrs_difficulty, lapses };
}
