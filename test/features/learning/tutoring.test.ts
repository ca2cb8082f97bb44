import { describe, expect, test } from "vitest";
import { openCurriculum } from "../../support/curriculum.ts";
import { databases } from "../../support/databases.ts";
import { scratchFile } from "../../support/scratch.ts";

const at = "2020-03-10T12:00:00Z";
const stepsOf = ({ steps }) => steps.map(({ kind, topic }) => `${kind} ${topic}`);

describe.each(databases)("a tutor's slips and first sittings on $name", ({ createDatabase }) => {
  async function start() {
    const cairn = await openCurriculum(await createDatabase());
    await cairn.call("scheduler", { timeZone: "UTC" });
    await cairn.define(["Division", "Fractions"], [["Division", "Fractions"]]);
    const practise = (topic: string, result: object, more = {}) =>
      cairn.call("practice", { results: [{ topic, ...result }], at, ...more });
    return { ...cairn, practise };
  }

  test("a review in the future is kept, with a notice", async () => {
    const { practise } = await start();
    expect((await practise("Division", { rating: "good" })).notices).toBeUndefined();
    expect((await practise("Division", { rating: "good" }, { at: undefined })).notices).toBeUndefined();
    const notices = [expect.stringMatching(/^Recorded for 2206-01-05, which is in the future/)];
    expect(await practise("Division", { rating: "good", at: "2206-01-05" })).toMatchObject({ notices });
    expect(await practise("Fractions", { mastery: 0.5 }, { at: "2206-01-05" })).toMatchObject({ notices });
  });

  test("a student is found in any case, and a misspelt one gets the nearest", async () => {
    const { call, practise } = await start();
    await practise("Division", { mastery: 0.9 }, { student: "Ada Byron" });
    expect((await practise("Fractions", { rating: "good" }, { student: "ada  byron" })).notices).toBeUndefined();
    const student = "ADA BYRON";
    expect((await call("progress", { student })).totals.started).toBe(2);
    expect(stepsOf(await call("study", { student, at }))).toEqual(["gap Fractions"]);
    const hint = [expect.stringContaining('Did you mean "Ada Byron"?')];
    for (const tool of ["study", "progress"])
      expect((await call(tool, { student: "Ada Bryon" })).notices).toEqual(hint);
    const slip = await practise("Division", { rating: "good" }, { student: "Ada Bryon" });
    expect(slip.notices).toEqual(hint);
    await call("undo", { changes: [slip.change] });
    expect((await call("study", { student: "Ada Bryon" })).notices).toEqual(hint);
    expect((await call("study", { student: "Aaron" })).notices).toEqual(['Nothing is recorded for "Aaron" yet.']);
    await call("erase", { names: ["ada byron"] });
    expect((await call("progress", { student: "Ada Byron" })).totals.started).toBe(0);
  });

  test("a misspelt topic gets the nearest, and a read says nothing of changes", async () => {
    const { call, practise } = await start();
    const fix = 'Did you mean "Fractions"?';
    await expect(practise("Fractoins", { rating: "good" })).rejects.toMatchObject({ fix });
    await expect(call("curriculum", { edits: [{ action: "remove", name: "fractoins" }] })).rejects.toMatchObject({
      fix,
    });
    for (const tool of ["study", "progress"]) {
      const message = 'There is no topic named "Fractoins".';
      await expect(call(tool, { goal: "Fractoins" })).rejects.toMatchObject({ message, fix });
      await expect(call(tool, { goal: "Latin" })).rejects.toMatchObject({
        fix: expect.stringMatching(/list the topics/),
      });
    }
    expect(await call("progress", { topics: ["Fractoins"] })).toMatchObject({ missing: ["Fractoins"], notices: [fix] });
  });

  test("a curriculum's import is told in topics", async () => {
    const { reply } = await start();
    const file = scratchFile("maths.csv", "topic,description,prerequisites\nRatios,Comparing,Fractions\n");
    expect((await reply("import", { file })).text()).toMatch(/^Added 1 topic, 1 description and 1 link\./);
  });

  test("an empty project's plan says how to begin", async () => {
    const { call } = await openCurriculum(await createDatabase());
    expect((await call("study")).note).toMatch(/no topics yet.*cairn curriculum add.*cairn import/);
  });

  test("a plan takes up what went wrong, and accounts for its time", async () => {
    const { call, practise, define } = await start();
    const plan = (more = {}) => call("study", { at, ...more });
    await practise("Division", { rating: "easy" });
    expect((await plan()).note).toMatch(/^That leaves 22 minutes: .*waits until its prerequisites/);
    await practise("Fractions", { rating: "again" });
    expect((await plan()).steps[1]).toMatchObject({
      topic: "Fractions",
      reason: expect.stringMatching(/^Not recalled/),
    });
    await practise("Fractions", { misconception: "Adds denominators" });
    expect(await plan()).toMatchObject({
      steps: [{ topic: "Division" }, { topic: "Fractions", misconceptions: ["Adds denominators"] }],
      note: expect.stringMatching(/^That leaves 14 minutes/),
    });
    await define(["Poems", "Plays", "Novels"]);
    expect(stepsOf(await plan())).toEqual(["gap Fractions", "new Poems", "new Plays"]);

    await practise("Fractions", { mastery: 0.9 });
    expect((await plan()).steps[0].reason).toBe("Mastery is 90%, but a misconception is open.");
    await practise("Division", { misconception: "Divides the wrong way" });
    expect((await plan({ minutes: 8 })).note).toBe('There was no time for the misconceptions about "Fractions".');
    await practise("Fractions", { resolved: "denominators" });
    expect(stepsOf(await plan())).not.toContain("gap Fractions");
  });
});
