import { describe, expect, test } from "vitest";
import { openCurriculum } from "../../support/curriculum.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { readShared, sharedTest } from "../../support/shared.ts";

const add = (name: string, requires: string[] = [], domain = "maths") => ({ action: "add", name, requires, domain });
const COURSE = [
  add("Ratios", ["Fractions", "Counting"]),
  add("Counting"),
  add("Fractions", ["Counting"]),
  add("Rhythm", ["Fractions"], "music"),
];
const laidOut = ({ topics }) =>
  topics.map(({ step, name, requires }) => `${step} ${name} < ${requires.map((at) => topics[at].name).sort()}`);

describe.each(databases)("the learning page's operations on $name", ({ createDatabase }) => {
  async function start(edits: object[] = COURSE) {
    const owner = await actAs("owner", await createDatabase());
    await owner.call("scheduler", { timeZone: "America/New_York" });
    await owner.call("curriculum", { edits });
    return owner;
  }

  test("the map is in prerequisite order, narrows to a domain or a goal, and says what it left out", async () => {
    const { call, failure } = await start();
    await call("practice", { results: [{ topic: "Counting", mastery: 0.9 }] });
    const whole = await call("topicMap");
    expect(laidOut(whole)).toEqual([
      "1 Counting < ",
      "2 Fractions < Counting",
      "3 Ratios < Counting,Fractions",
      "3 Rhythm < Fractions",
    ]);
    expect(whole.topics.map(({ status }) => status)).toEqual(["mastered", "new", "new", "new"]);
    expect((await call("topicMap", { student: "Ada" })).topics[0].status).toBe("new");
    expect(laidOut(await call("topicMap", { domain: "music" }))).toEqual(["1 Rhythm < "]);
    expect(await call("topicMap", { goal: "rhythm" })).toMatchObject({ goal: "Rhythm", total: 3, left: 2 });
    expect(await call("topicMap", { limit: 1 })).toMatchObject({
      total: 4,
      notices: [expect.stringMatching("1 of 4")],
    });
    expect(laidOut(await call("topicMap", { goal: "Rhythm", limit: 2 }))).toEqual([
      "1 Fractions < ",
      "2 Rhythm < Fractions",
    ]);
    const unstarted = await call("topicMap", { goal: "Rhythm", limit: 2, student: "Ada" });
    expect(laidOut(unstarted)).toEqual(["1 Counting < ", "2 Rhythm < "]);
    expect(await failure("topicMap", { goal: "Topology" })).toBe("unknown_topic");
  });

  test("the map shows the members of a cycle that an old store brought", async () => {
    const db = await createDatabase();
    const [{ define }, { call }] = [await openCurriculum(db), await actAs("owner", db)];
    await define(
      ["A", "B"],
      [
        ["A", "B"],
        ["B", "A"],
      ],
    );
    expect((await call("topicMap")).topics).toHaveLength(2);
  });

  test("reviews are counted on the student's calendar, and mastery as it stood each week", async () => {
    const { call } = await start();
    const results = [
      { topic: "Counting", mastery: 0.9, at: "2026-02-20" },
      { topic: "Counting", rating: "again", mastery: 0.3, misconception: "Skips 13", at: "2026-02-28T23:30" },
      { topic: "Fractions", rating: "good", mastery: 0.85, notes: "Used a pizza", at: "2026-03-07T23:30" },
    ];
    const { topics } = await call("practice", { results });
    await call("practice", { student: "Ada", results: [{ topic: "Ratios", rating: "good", at: "2026-03-06" }] });
    // The clocks go forward in the coming night, and in UTC it is tomorrow already.
    const at = "2026-03-07T23:45";
    const overview = await call("studyOverview", { at });
    expect(overview).toMatchObject({ topics: 4, students: ["Ada"], domains: ["maths", "music"], scheduler: "fsrs" });
    expect(overview.statuses).toEqual({ new: 2, learning: 0, mastered: 1, faded: 1 });
    expect(overview.days.filter(({ due }) => due > 0)).toEqual([
      { day: "2026-03-07", due: 1 },
      { day: topics[1].due, due: 1 },
    ]);
    expect(overview.weeks.slice(-4)).toEqual([
      { from: "2026-02-08", reviews: 0, passed: 0, mastered: 0 },
      { from: "2026-02-15", reviews: 0, passed: 0, mastered: 1 },
      { from: "2026-02-22", reviews: 1, passed: 0, mastered: 0 },
      { from: "2026-03-01", reviews: 1, passed: 1, mastered: 1 },
    ]);

    await call("practice", {
      results: [{ topic: "Counting", resolved: "Skips 13", misconception: "Starts at 0", at }],
    });
    expect(await call("topic", { name: "counting", at })).toMatchObject({
      status: "faded",
      isDue: true,
      misunderstood: [
        { text: "Starts at 0", resolved: false },
        { text: "Skips 13", resolved: true },
      ],
      log: [{ quality: 1, masteryBefore: 0.9, masteryAfter: 0.3 }, { masteryAfter: 0.9 }],
      requires: [],
    });
    const fractions = await call("topic", { name: "Fractions", at });
    expect(fractions).toMatchObject({ log: [{ notes: "Used a pizza" }], requires: [{ name: "Counting" }] });
    expect(fractions.chanceOfRecall).toBeCloseTo(1, 1);
    expect(fractions.leadsTo.map(({ name }) => name).sort()).toEqual(["Ratios", "Rhythm"]);
    expect(await call("topic", { name: "Fractions", student: "Ada" })).toMatchObject({ status: "new", log: [] });
  });

  sharedTest("a real curriculum is drawn whole, each topic one step below its deepest prerequisite", async () => {
    const { concepts, edges } = JSON.parse(readShared("data/prerequisites/metacademy.json"));
    const needsOf = (id: string) => edges.filter(({ concept }) => concept === id).map(({ requires }) => requires);
    const { call } = await start(concepts.map(({ id }) => add(id, needsOf(id))));
    const { topics } = await call("topicMap");
    expect(topics).toHaveLength(concepts.length);
    for (const { name, step, requires } of topics) {
      expect(new Set(requires.map((at) => topics[at].name))).toEqual(new Set(needsOf(name)));
      expect(step).toBe(1 + Math.max(0, ...requires.map((at) => topics[at].step)));
    }
  });
});
