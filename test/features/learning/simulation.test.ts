import { describe, expect, test } from "vitest";
import { simulate } from "../../../eval/study.mjs";
import { students } from "../../../eval/study-student.mjs";
import * as learning from "../../../src/features/learning/index.ts";

describe.each(Object.entries(students))("a simulated year of a student with %s", (_, student) => {
  const run = (scheduler: string, { seed = 1, retention = 0.9, using = learning } = {}) =>
    simulate(using, { rules: { scheduler, retention }, student, seed, topics: 40 });

  test.each(["fsrs", "sm2"])("repeats with its seed under %s, and beats never reviewing", async (scheduler) => {
    const result = await run(scheduler);
    expect(await run(scheduler)).toEqual(result);
    expect(await run(scheduler, { seed: 2 })).not.toEqual(result);
    expect(result.reviews / 40).toBeGreaterThan(3);
    expect(result.reviews / 40).toBeLessThan(40);
    expect(result.retention).toBeLessThan(1);

    const never = { ...learning, loadScheduler: () => ({ next: () => ({ due_at: Number.POSITIVE_INFINITY }) }) };
    const idle = await run(scheduler, { using: never });
    expect(idle.reviews).toBe(0);
    expect(result.retention).toBeGreaterThan(idle.retention + 0.15);
  });

  test("pays for a higher target with more reviews", async () => {
    const [low, high] = [await run("fsrs", { retention: 0.8 }), await run("fsrs", { retention: 0.95 })];
    expect(high.reviews).toBeGreaterThan(low.reviews);
    expect(high.retention).toBeGreaterThan(low.retention);
  });
});
