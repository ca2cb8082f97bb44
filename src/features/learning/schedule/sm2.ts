import type { TopicProgress } from "../topic.ts";
import { roundHundredths, roundWhole } from "./round.ts";

export const MAX_INTERVAL = 36_500;
/** The least quality that is a pass. */
export const PASS = 3;

export type Sm2State = Pick<TopicProgress, "ease_factor" | "repetitions" | "interval_days">;

/** SM-2, with intervals shortened by the topic's difficulty. The order of the arithmetic is the learning profile's. */
export function sm2(state: Sm2State, quality: number, difficulty: number): Sm2State {
  const { ease_factor, repetitions, interval_days } = state;
  const ease = Math.max(1.3, ease_factor + (0.1 - (5 - quality) * (0.08 + (5 - quality) * 0.02)));
  const passed = quality >= PASS;
  const base = !passed || repetitions === 0 ? 1 : repetitions === 1 ? 6 : roundWhole(interval_days * ease);
  return {
    ease_factor: roundHundredths(ease),
    repetitions: passed ? repetitions + 1 : 0,
    interval_days: Math.min(MAX_INTERVAL, Math.max(1, roundWhole(base * (1 - difficulty * 0.3)))),
  };
}

/** A pass before it was due is credited only with the days that went by, and never shortens the interval. */
export function earlySm2(state: Sm2State, quality: number, difficulty: number, elapsedDays: number): Sm2State {
  const full = sm2(state, quality, difficulty);
  const earned = sm2({ ...state, interval_days: elapsedDays }, quality, difficulty).interval_days;
  return { ...full, interval_days: Math.max(state.interval_days, earned) };
}
