// For a longer search: MODEL_RUNS=1000 MODEL_SEED=7 npm test -- undo-model

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { actAs } from "../support/owner.ts";
import { serve } from "../support/serve.ts";
import { SINGLE_VALUED } from "./model/graph.ts";
import { nativeWrites } from "./model/native.ts";
import { profileWrites } from "./model/profile.ts";
import { DATES, steps } from "./model/steps.ts";
import { Trial } from "./model/trial.ts";
import { TeamTrial, teamSteps, WRITERS } from "./model/writers.ts";

const numRuns = Number(process.env.MODEL_RUNS ?? 30);
const seed = Number(process.env.MODEL_SEED ?? 1);

const WRITES = [...Object.keys(nativeWrites), ...Object.keys(profileWrites)];
const UNDOS = ["undo", "undone undo", "cascade", "undo since", "blocked undo", "repeated undo"];

// Found by a longer search: which of two repeats a merge kept depended on the database's row order.
const MERGE_OF_REPEATS = [
  { tool: "remember", input: { facts: [{ about: "Bo", relation: "knows", to: "Ada", validUntil: DATES[0] }] } },
  { tool: "remember", input: { facts: [{ about: "Ada", relation: "knows", to: "Ada" }] } },
  { tool: "revise", input: { edits: [{ action: "merge", name: "Ada", into: "Bo" }] } },
].map((call) => [call, "1990"]);

describe.each(databases)("against a model, on $name", ({ createDatabase }) => {
  test("any writes, undos and undone undos give the same graph", { timeout: numRuns * 5000 }, async () => {
    const db = await createDatabase();
    await (await actAs("owner", db)).call("predicates", { single: [SINGLE_VALUED] });
    const doors = [await serve({ db }), await serve({ db, profile: "memory" })];
    const outcomes = new Set();
    let trials = 0;

    const property = fc.asyncProperty(steps, async (sequence) => {
      // One writer through two doors, for whom every undo is exact.
      const [native, profile] = await Promise.all(
        doors.map(({ mcp }) => mcp({ headers: { "Cairn-Connection": "one" } })),
      );
      const trial = await Trial.start({ native, profile }, ++trials);
      for (const [call, asOf] of sequence) {
        outcomes.add(await trial.step(call));
        await Promise.all([trial.compareProfile(), trial.compareNative(), trial.compareNative(asOf)]);
      }
      for (const asOf of ["1990", ...DATES]) await trial.compareNative(asOf);
      await trial.undoEverything();
      await trial.compareProfile();
      await Promise.all([native.close(), profile.close()]);
    });
    // The limit cuts shrinking short, so that a failure is reported before the test times out.
    await fc.assert(property, {
      seed,
      numRuns,
      examples: [[MERGE_OF_REPEATS]],
      interruptAfterTimeLimit: numRuns * 4000,
    });

    // Agreement would mean little if some kind of call never took effect.
    expect([...outcomes]).toEqual(expect.arrayContaining([...WRITES, ...UNDOS]));
  });

  test("with several writers, an undo takes one's work, all of it and no more", {
    timeout: numRuns * 5000,
  }, async () => {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    const outcomes = new Set();
    let trials = 0;

    const property = fc.asyncProperty(teamSteps, async (sequence) => {
      const writers = [];
      for (let n = 0; n < WRITERS; n++) writers.push(await actAs("agent", db));
      const trial = new TeamTrial(owner, writers, ++trials);
      for (const step of sequence) {
        outcomes.add(await trial.step(step));
        await trial.compare();
      }
      for (const writer of writers) await writer.close();
    });
    await fc.assert(property, { seed, numRuns, interruptAfterTimeLimit: numRuns * 4000 });
    expect([...outcomes]).toEqual(
      expect.arrayContaining(["say", "restate", "forget", "reject", "undo", "undo chat", "redo"]),
    );
  });
});
