import type { TopicProgress } from "../topic.ts";
import { DAY } from "./days.ts";

// FSRS 6's forgetting curve, written out so that reads need not load the library.
const DECAY = -0.1542;
const FACTOR = 0.9 ** (1 / DECAY) - 1;

type RecallState = Pick<TopicProgress, "stability" | "interval_days" | "last_reviewed_at">;

/** From 0 to 1, under either scheduler. Null for a topic that was never reviewed. */
export function chanceOfRecall(progress: RecallState, at: number): number | null {
  const { stability, interval_days, last_reviewed_at } = progress;
  if (last_reviewed_at === null) return null;
  // An import may bring a schedule without the log that would give its stability.
  const days = stability ?? Math.max(1, interval_days);
  return (1 + (FACTOR * Math.max(0, at - last_reviewed_at)) / DAY / days) ** DECAY;
}
