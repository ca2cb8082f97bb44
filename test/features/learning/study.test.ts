import { describe, expect, test } from "vitest";
import { ancestry, linksAt, queryTopics, statistics } from "../../../src/features/learning/index.ts";
import { connect, textOf } from "../../support/connect.ts";
import { openCurriculum } from "../../support/curriculum.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { range } from "../../support/graph.ts";
import { readShared, sharedTest } from "../../support/shared.ts";

const at = "2026-03-10T12:00:00Z";
const daysAgo = (days: number) => ({ at: Date.parse(at) - days * 86_400_000 });
const namesIn = ({ topics }) => topics.map(({ name }) => name);
const stepsOf = ({ steps }) => steps.map(({ kind, topic }) => `${kind} ${topic}`);
const chain = (names: string[]) => names.slice(1).map((name, index) => [names[index], name]);

/** Counting was mastered long ago, Shapes is due, Fractions is weak, and the rest is untouched. */
async function school(db: string) {
  const cairn = await openCurriculum(db);
  const maths = ["Counting", "Fractions", "Ratios", "Percentages", "Shapes"].map((name) => ({ name, domain: "maths" }));
  const { ids } = await cairn.define(
    [...maths, { name: "Poems", domain: "English", difficulty: 0.9, description: "Verse" }],
    [...chain(["Counting", "Fractions", "Ratios", "Percentages"]), ["Fractions", "Percentages"]],
  );
  await cairn.record("Counting", { quality: 4, mastery: 0.9 }, daysAgo(300));
  await cairn.record("Shapes", { quality: 4, mastery: 0.9 }, daysAgo(4));
  await cairn.record("Fractions", { mastery: 0.3, misconception: "Adds denominators" });
  return { ...cairn, ids };
}

describe.each(databases)("studying on $name", { timeout: 60_000 }, ({ createDatabase }) => {
  test("a due topic that has faded comes before a weak one that more topics need", async () => {
    const { call, define, record } = await openCurriculum(await createDatabase());
    const names = ["Division", "Ratios", "Nouns", "Cases", "Plurals"].map((name) => ({ name }));
    await define(names, [
      ["Division", "Ratios"],
      ["Nouns", "Cases"],
      ["Nouns", "Plurals"],
    ]);
    await record("Division", { quality: 4, mastery: 0.9 }, daysAgo(300));
    await record("Nouns", { mastery: 0.3 });
    expect(stepsOf(await call("study", { at, minutes: 10 }))).toEqual(["gap Division"]);
  });

  test("a plan has reviews, then gaps, then new topics, and nothing before its prerequisites", async () => {
    const { call, record } = await school(await createDatabase());
    const plan = await call("study", { at, minutes: 60 });
    // Fractions blocks more than Counting, but needs it.
    expect(stepsOf(plan)).toEqual(["review Shapes", "gap Counting", "gap Fractions", "new Poems"]);
    expect(plan.steps[1].reason).toMatch(/chance of recall is down to 47%. 1 topic needs it/);
    expect(plan.steps[2]).toMatchObject({
      reason: "Mastery is only 30%. 2 topics need it.",
      misconceptions: ["Adds denominators"],
    });
    expect(plan.minutes).toBe(33);

    expect(stepsOf(await call("study", { at, minutes: 12 }))).toEqual(["review Shapes", "gap Counting"]);
    expect(await call("study", { at, minutes: 1 })).toMatchObject({
      minutes: 1,
      note: expect.stringMatching(/More reviews/),
    });
    expect(stepsOf(await call("study", { at, domain: "English" }))).toEqual(["new Poems"]);
    const towards = await call("study", { at, goal: "percentages" });
    expect(stepsOf(towards)).toEqual(["gap Counting", "gap Fractions", "new Ratios"]);
    expect(towards.note).toMatch(/^1 more topic/);

    const fresh = new Date(daysAgo(300).at + 60_000).toISOString();
    expect(stepsOf(await call("study", { at: fresh, goal: "Fractions" }))).toEqual(["gap Fractions"]);
    expect(await call("study", { at: fresh, goal: "Counting" })).toMatchObject({
      steps: [],
      note: expect.stringMatching(/mastered/),
    });

    const newcomer = await call("study", { at, student: "Ines", minutes: 60 });
    expect(stepsOf(newcomer)).toEqual(["new Counting", "new Shapes", "new Poems"]);
    expect(newcomer.notices).toEqual(['Nothing is recorded for "Ines" yet.']);
    await record("Counting", { quality: 4 }, { student: "Ines", ...daysAgo(0) });
    expect(stepsOf(await call("study", { at, student: "Ines", minutes: 60 }))).toEqual([
      "new Shapes",
      "new Poems",
      "gap Counting",
    ]);
  });

  test("progress gives totals, lists, topics and paths, in which a faded prerequisite is a gap", async () => {
    const { call, pages, graph, ids, record } = await school(await createDatabase());
    const listed = async (kind: string) => namesIn(await call("progress", { kind, at }));
    expect(await listed("due")).toEqual(["Counting", "Shapes"]);
    expect(await listed("gaps")).toEqual(["Fractions", "Counting", "Ratios"]);
    expect(await listed("ready")).toEqual(["Poems"]);
    expect(await listed("struggling")).toEqual(["Poems"]);
    expect(await listed("misconceptions")).toEqual(["Fractions"]);
    for (const input of [{ kind: "all" }, { kind: "gaps" }, { goal: "Percentages" }, { topics: ["Poems", "Shapes"] }]) {
      const paged = await pages("progress", { ...input, at, maxTokens: 80 });
      expect(paged.length).toBeGreaterThan(1);
      expect(paged.flatMap(namesIn)).toEqual(namesIn(await call("progress", { ...input, at })));
    }
    expect((await pages("study", { at, maxTokens: 80 })).flatMap(stepsOf)).toEqual(
      stepsOf(await call("study", { at })),
    );
    expect((await call("progress", { at, domain: "maths" })).totals).toEqual({
      ...{ topics: 5, started: 3, mastered: 2, due: 2, misconceptions: 1, mastery: 0.42 },
      domains: [{ domain: "maths", topics: 5, mastery: 0.42 }],
    });
    expect(await call("progress", { at, topics: ["counting", "Ratios", "Latin"] })).toMatchObject({
      topics: [
        { status: "faded", chanceOfRecall: 0.47, reviews: 1 },
        { status: "new", requires: ["Fractions"] },
      ],
      missing: ["Latin"],
    });
    const path = await call("progress", { at, goal: "Percentages", format: "mermaid" });
    expect(path.path).toEqual({ goal: "Percentages", prerequisites: 3, gaps: 3, ready: false });
    expect(path.mermaid.match(/-->/g)).toHaveLength(4);
    await expect(call("study", { goal: "Latin" })).rejects.toMatchObject({ code: "unknown_topic" });
    await expect(call("progress", { goal: "Ratios", kind: "due" })).rejects.toThrow(/Only one/);

    for (const days of [3, 2, 1]) await record("Ratios", { quality: 1 }, daysAgo(days));
    await graph.read(async (view) => {
      expect(await queryTopics(view, { type: "stalled", at: 0 })).toMatchObject([{ name: "Ratios" }]);
      expect((await statistics(view, { at: 0 })).distribution).toMatchObject({
        not_started: 3,
        beginning: 1,
        mastered: 2,
      });
      expect(await linksAt(view, [ids.get("Counting"), ids.get("Fractions")])).toMatchObject(
        ["Fractions", "Ratios", "Percentages"].map((name) => ({ to: ids.get(name), strength: 1, reasoning: null })),
      );
    });
  });

  test("a cycle's members are all on the path, and can be planned", async () => {
    const { call, define } = await openCurriculum(await createDatabase());
    await define(["A", "B", "C", "D"], [...chain(["A", "B", "C", "A"]), ["C", "D"], ["D", "D"]]);
    expect(namesIn(await call("progress", { goal: "D" }))).toEqual(["A", "B", "C", "D"]);
    expect(stepsOf(await call("study", { goal: "D", minutes: 60 }))).toEqual(["new A", "new B", "new C", "new D"]);
  });
});

test("a chain 5,000 deep is walked and planned", { timeout: 60_000 }, async () => {
  const { call, define, graph } = await openCurriculum(createSqliteFile());
  const names = range(5000).map((n) => `Step ${n}`);
  const { ids } = await define([...names].reverse(), chain(names));
  const path = await graph.read((view) => ancestry(view, ids.get("Step 4999")));
  expect(namesIn(path)).toEqual(names);
  expect(path.links).toHaveLength(4999);
  expect(stepsOf(await call("study", { goal: "Step 4999" }))).toEqual(["new Step 0", "new Step 1", "new Step 2"]);
});

sharedTest(
  "the path to each of Metacademy's concepts is its prerequisites, each once and in order",
  { timeout: 60_000 },
  async () => {
    const { concepts, edges } = JSON.parse(readShared("data/prerequisites/metacademy.json"));
    const { pages, define } = await openCurriculum(createSqliteFile());
    await define(
      concepts.map(({ id }) => id),
      edges.map(({ concept, requires }) => [requires, concept]),
    );
    const needs = new Map(
      concepts.map(({ id }) => [id, edges.filter((edge) => edge.concept === id).map((edge) => edge.requires)]),
    );
    expect(concepts).toHaveLength(392);
    for (const { id } of concepts) {
      const expected = new Set([id]);
      for (const member of expected) for (const need of needs.get(member)) expected.add(need);
      const path = (await pages("progress", { goal: id })).flatMap(namesIn);
      expect([...path].sort(), id).toEqual([...expected].sort());
      const early = path.filter((name, place) => needs.get(name).some((need) => path.indexOf(need) > place));
      expect(early, id).toEqual([]);
    }
  },
);

test("an MCP client reads the plan as text", async () => {
  const db = createSqliteFile();
  await school(db);
  const client = await connect({ db, args: ["--toolsets", "learning"] });
  expect(textOf(await client.result("study", { at, goal: "Ratios" }))).toMatch(
    /^A plan for 26 minutes, towards Ratios:\n- Strengthen Counting \(8 min\)\. .*\n.*\n +Misconception: Adds denominators\n- Learn Ratios/,
  );
  expect((await client.call("progress", { at })).totals.due).toBe(2);
});
