import type { TopicProgress } from "../topic.ts";
import { roundHundredths } from "./round.ts";
import { PASS } from "./sm2.ts";

export function weighedMastery({ recall, application, explanation }: TopicProgress): number {
  return roundHundredths(0.3 * recall + 0.4 * application + 0.3 * explanation);
}

/** Mastery after a review that left the topic with this many passes in a row. */
export function reviewedMastery(mastery: number, quality: number, repetitions: number): number {
  const target = targetOf(mastery, quality, repetitions);
  const holds = Math.abs(target - mastery) < 0.05 || (quality < PASS && target > mastery);
  return holds ? mastery : roundHundredths(target);
}

/** The lowest that a review may leave mastery: a hard pass costs half of what a failure does, and a good one nothing. */
export function leastMastery(mastery: number, quality: number): number {
  if (quality < PASS) return 0;
  return quality === PASS ? roundHundredths(mastery - 0.05) : mastery;
}

function targetOf(mastery: number, quality: number, repetitions: number): number {
  if (quality < PASS) return quality === 2 ? 0.25 : Math.max(0.1, mastery - 0.1);
  if (repetitions < 2) return 0.4;
  if (quality === PASS) return 0.6;
  return (repetitions < 4 ? 0.75 : 0.9) + (quality - 4) * 0.05;
}
