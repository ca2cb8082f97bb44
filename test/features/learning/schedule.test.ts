import fc from "fast-check";
import { createEmptyCard, default_w, forgetting_curve, fsrs } from "ts-fsrs";
import { describe, expect, test } from "vitest";
import { cycleThrough } from "../../../src/base/cycles.ts";
import {
  chanceOfRecall,
  DAY,
  loadScheduler,
  localDate,
  MAX_INTERVAL,
  QUALITIES,
  roundHundredths,
  roundWhole,
  studyTime,
  UNSTUDIED,
} from "../../../src/features/learning/index.ts";

const START = Date.parse("2026-01-05T09:00:00Z");
const load = (scheduler, timeZone = "UTC") => loadScheduler({ scheduler, retention: 0.9, timeZone });
const review = (reviewed_at: number, quality: number, difficulty = 0.5) => ({ reviewed_at, quality, difficulty });

test("rounds as Python does", () => {
  expect([0.5, 1.5, 12.5, 13.5, 12.51].map(roundWhole)).toEqual([0, 2, 12, 14, 13]);
  expect([0.125, 0.375, 0.015, 0.025, 2.675, 0.25, 0.5].map(roundHundredths)).toEqual([
    0.12, 0.38, 0.01, 0.03, 2.67, 0.25, 0.5,
  ]);
});

test("FSRS keeps the state and the forgetting curve of a ts-fsrs card", async () => {
  const { next } = await load("fsrs");
  const library = fsrs({ enable_short_term: false });
  let [progress, card] = [UNSTUDIED, createEmptyCard(START)];
  for (const [day, rating, grade] of [
    [0, "good", 3],
    [3, "easy", 4],
    [30, "again", 1],
    [32, "hard", 2],
    [40, "good", 3],
  ]) {
    progress = next(progress, review(START + day * DAY, QUALITIES[rating]));
    card = library.next(card, START + day * DAY, grade).card;
    expect([progress.stability, progress.fsrs_difficulty, progress.lapses]).toEqual([
      card.stability,
      card.difficulty,
      card.lapses,
    ]);
  }
  expect(chanceOfRecall(progress, START + 140 * DAY)).toBeCloseTo(forgetting_curve(default_w, 100, card.stability), 6);
  expect(chanceOfRecall(UNSTUDIED, START)).toBeNull();
});

describe.each(["fsrs", "sm2"])("under %s", (name) => {
  test.each(["2026-01-05T09:00:00Z", "2026-01-05T23:59:30Z"])("cramming from %s earns nothing", async (from) => {
    const { next } = await load(name);
    for (const quality of [3, 4, 5]) {
      const log = Array.from({ length: 20 }, (_, index) => review(Date.parse(from) + index * 3000, quality));
      expect(log.reduce(next, UNSTUDIED).interval_days).toBe(next(UNSTUDIED, log[0]).interval_days);
    }
  });

  test("a better rating never gives a shorter interval, and none passes the maximum", async () => {
    const { next } = await load(name);
    const gap = fc.oneof(fc.nat(DAY), fc.nat(30 * DAY), fc.constant("due"));
    const histories = fc.array(fc.tuple(gap, fc.constantFrom(1, 3, 4, 5, 5, 5)), { maxLength: 25, size: "max" });
    fc.assert(
      fc.property(histories, fc.constantFrom(0, 0.5, 1), (history, difficulty) => {
        let [progress, at] = [UNSTUDIED, START];
        for (const [wait, quality] of history) {
          at = wait === "due" ? (progress.due_at ?? at) : at + wait;
          const days = Object.values(QUALITIES).map((one) => next(progress, review(at, one, difficulty)).interval_days);
          const bounded = [1, ...days, MAX_INTERVAL];
          expect(bounded).toEqual(bounded.toSorted((a, b) => a - b));
          progress = next(progress, review(at, quality, difficulty));
        }
      }),
      { seed: 32, numRuns: 150 },
    );
  });

  test.each([
    [1000, 4],
    [DAY, 4],
    [1000, 3],
    [DAY, 3],
  ])("five failures %i ms apart are overcome by quality %i", async (gap, quality) => {
    const { next } = await load(name);
    let progress = [0, 1, 2, 3, 4].map((index) => review(START + index * gap, 1, 1)).reduce(next, UNSTUDIED);
    for (let pass = 0; pass < 10; pass++) progress = next(progress, review(progress.due_at, quality, 1));
    expect(progress.interval_days).toBeGreaterThan(1);
  });
});

test.each([
  ["America/New_York", "2026-03-07T23:30", "2026-03-08T05:00"],
  ["America/New_York", "2026-03-08T00:30", "2026-03-09T04:00"],
  ["America/New_York", "2026-11-01T00:10", "2026-11-02T05:00"],
  // Midnight is skipped, repeated, and moved by half an hour.
  ["America/Santiago", "2026-09-05T12:00", "2026-09-06T04:00"],
  ["America/Havana", "2026-10-31T12:00", "2026-11-01T04:00"],
  ["Australia/Lord_Howe", "2026-10-04T01:00", "2026-10-04T13:00"],
  ["Asia/Kathmandu", "2026-06-01", "2026-06-01T18:15"],
  ["Pacific/Kiritimati", "2026-06-01T09:59:00Z", "2026-06-01T10:00"],
  ["America/Los_Angeles", "2026-06-01T08:00+02:00", "2026-06-01T07:00"],
])("in %s, a day after %s begins at %s UTC", async (zone, text, expected) => {
  const at = studyTime(text, zone, 0);
  const { due_at } = (await load("sm2", zone)).next(UNSTUDIED, review(at, 4));
  expect(new Date(due_at).toISOString()).toBe(`${expected}:00.000Z`);
  expect(localDate(due_at - 1, zone)).toBe(localDate(at, zone));
});

test("finds a cycle through a new link in a chain 50,000 deep, and passes over an old one", () => {
  const chain = Array.from({ length: 50_000 }, (_, from) => ({ from, to: from + 1 }));
  expect(cycleThrough(chain)).toBeUndefined();
  expect(cycleThrough([{ from: 50_000, to: 0 }], chain)).toHaveLength(50_001);
  expect(cycleThrough([{ from: 0, to: 9 }], [...chain, { from: 5, to: 3 }])).toBeUndefined();
  expect(cycleThrough([{ from: 7, to: 7 }])).toEqual([7]);
});
