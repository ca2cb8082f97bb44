import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { contentsOf, exportOf } from "../../support/exports.ts";
import { actAs } from "../../support/owner.ts";
import { cairnJson } from "../../support/process.ts";
import { scratchFile } from "../../support/scratch.ts";

const add = (name: string, more = {}) => ({ action: "add", name, ...more });
const day = (n: number) => new Date(Date.UTC(2026, 0, n, 9)).toISOString();

async function tutorOn(db: string, options = {}) {
  const owner = await actAs("owner", db, options);
  const edit = (...edits) => owner.call("curriculum", { edits });
  const practise = (...results) => owner.call("practice", { results });
  /** A table's open rows, without what depends on the order of writing. */
  async function rows(table: string) {
    const open = (contentsOf(await exportOf(owner)).tables[table] ?? []).filter((row) => row.removed_in === null);
    return open.map(({ id, added_in, removed_in, origin, entity_id, ...content }) => content);
  }
  const summary = async () => (await owner.call("history", { limit: 1 })).changes[0].summary;
  return { ...owner, db, edit, practise, rows, summary, undo: (change) => owner.call("undo", { changes: [change] }) };
}

describe.each(databases)("the learning tools on $name", ({ createDatabase }) => {
  async function start() {
    const tutor = await tutorOn(await createDatabase());
    await tutor.call("scheduler", { timeZone: "UTC" });
    await tutor.edit(
      add("Fractions", { requires: ["division"], description: "Parts of a whole" }),
      add("Division"),
      add("Ratios", { requires: ["Fractions"] }),
    );
    return tutor;
  }

  test("edit a curriculum, all or nothing", async () => {
    const { edit, call, rows, practise } = await start();
    await expect(edit(add("Decimals"), { action: "link", from: "Ratios", to: "Division" })).rejects.toThrow(
      '"Ratios" → "Division" → "Fractions" → "Ratios"',
    );
    await expect(edit({ action: "merge", name: "Ratios", into: "Division" })).rejects.toThrow("cycle");
    await expect(edit(add("Decimals", { requires: ["Fractoins"] }))).rejects.toThrow('no topic named "Fractoins"');
    await expect(edit({ action: "link", from: "Ratios" })).rejects.toThrow("needs to");
    expect(await edit(add("FRACTIONS", { requires: ["Division"] }))).toEqual({});
    expect(await edit(add("fractions", { description: "Numerators over denominators" }))).toMatchObject({ updated: 1 });
    expect(await edit({ action: "unlink", from: "Fractions", to: "Ratios" })).toMatchObject({ unlinked: 1 });
    const { entities } = await call("open", { names: ["Fractions"] });
    expect(entities[0].facts.map((fact) => fact.text ?? fact.about).sort()).toEqual([
      "Division",
      "Numerators over denominators",
    ]);

    await call("remember", { facts: [{ about: "C", type: "language", text: "Compiled" }] });
    await edit(add("C"), add("C++"), add("C#"), add("物理"), add("数学"), add("Ratios!"));
    expect((await rows("topics")).slice(3).map((row) => row.slug)).toEqual([
      "c",
      "c_2",
      "c_3",
      "node",
      "node_2",
      "ratios_2",
    ]);
    await practise({ topic: "C", rating: "good" }, { topic: "Ratios", rating: "good" });
    await edit(
      { action: "remove", name: "C" },
      { action: "remove", name: "Ratios" },
      { action: "rename", name: "C#", newName: "C sharp" },
    );
    expect((await call("open", { names: ["C", "Ratios", "C sharp"] })).missing).toEqual(["Ratios"]);
    expect(await rows("progress")).toEqual([]);
  });

  test("keep each student's progress and misconceptions apart", async () => {
    const { call, practise, summary } = await start();
    const misconception = "Adds the denominators";
    const mira = (result) =>
      call("practice", { student: "Mira", at: day(1), results: [{ topic: "fractions", ...result }] });
    expect((await mira({ rating: "good", misconception })).topics).toEqual([
      {
        topic: "Fractions",
        mastery: 0.4,
        intervalDays: 2,
        due: "2026-01-03",
        dueAt: "2026-01-03T00:00:00.000Z",
        misconceptions: [misconception],
      },
    ]);
    expect(await summary()).toBe(
      'practice added 1 study record, 1 misconception: "Mira on Fractions: good", "Mira on Fractions: Adds the denominators"',
    );
    expect((await practise({ topic: "Fractions", recall: 1, application: 0.5 })).topics).toEqual([
      { topic: "Fractions", mastery: 0.5 },
    ]);
    await expect(practise({ topic: "Fractions", resolved: "denominators" })).rejects.toThrow("0 open misconceptions");
    expect((await mira({ resolved: "denominators" })).topics[0].misconceptions).toBeUndefined();
    expect(await summary()).toContain("(resolved)");
    expect((await mira({ misconception })).topics[0].misconceptions).toEqual([misconception]);
    expect((await call("history", { about: "Fractions" })).changes).toHaveLength(5);
    await mira({ mastery: 0.9 });
    expect((await mira({ rating: "good" })).topics[0].mastery).toBe(0.9);
  });

  test("undo a review or a switch of scheduler exactly", async () => {
    const { call, practise, rows, undo, summary, failure } = await start();
    await practise(...[1, 3, 12].map((n) => ({ topic: "Division", rating: "good", at: day(n) })));
    const before = await rows("progress");
    await undo((await practise({ topic: "Division", rating: "again", at: day(40) })).change);
    expect(await rows("progress")).toEqual(before);

    const { change } = await call("scheduler", { name: "sm2" });
    expect(await summary()).toBe('scheduler edited 1 study setting, 1 schedule: "sm2, retention 0.9, UTC"');
    expect(await rows("progress")).toMatchObject([
      { interval_days: 10, mastery: 0.75, stability: before[0].stability },
    ]);
    await undo(change);
    expect(await rows("progress")).toEqual(before);
    expect(await call("scheduler")).toEqual({ scheduler: "fsrs", retention: 0.9, timeZone: "UTC" });
    await call("scheduler", { name: "sm2" });
    await call("scheduler", { name: "fsrs" });
    expect(await rows("progress")).toEqual(before);
    expect(await failure("scheduler", { timeZone: "Mars/Olympus" })).toBe("invalid_input");

    const undone = await undo((await practise({ topic: "Ratios", rating: "good" })).change);
    await practise({ topic: "Ratios", rating: "hard" });
    await expect(undo(undone.change)).rejects.toThrow("Nothing was undone");
  });

  test.each(["curriculum", "revise"])("replay a late entry, and a merge by %s", async (tool) => {
    const { call, practise, rows, undo } = await start();
    const on = (topic: string, n: number) => ({ topic, rating: n === 5 ? "again" : "good", at: day(n) });
    await practise(on("Division", 1), on("Division", 20), on("Fractions", 1), on("Fractions", 20), on("Ratios", 5));
    const late = await practise(on("Division", 5));
    const before = await rows("progress");
    const { change } = await call(tool, { edits: [{ action: "merge", name: "Ratios", into: "Fractions" }] });
    const [division, fractions] = await rows("progress");
    expect(fractions).toEqual(division);
    expect(fractions).toMatchObject({ review_count: 3, lapses: 1, interval_days: late.topics[0].intervalDays });
    expect((await rows("facts")).filter((fact) => fact.predicate)).toHaveLength(1);
    await undo(change);
    expect(await rows("progress")).toEqual(before);
  });

  test("erase words from notes, misconceptions and ids, and erase a student", async () => {
    const tutor = await start();
    const { call, edit, practise, rows } = tutor;
    await call("remember", { facts: [{ about: "Zebra Finch", text: "A classmate" }] });
    const result = {
      topic: "Fractions",
      rating: "good",
      notes: "Copied from Zebra Finch",
      misconception: "Zebra Finch is always right",
    };
    await practise(result);
    for (const student of ["Zebra Finch", "Quillon"]) await call("practice", { student, results: [result] });
    await edit(add("Zebra Finch's method", { domain: "zebra finch" }));
    await edit({ action: "rename", name: "Zebra Finch's method", newName: "Long division" });
    expect((await call("erase", { names: ["Zebra Finch", "Quillon"] })).erased).toMatchObject({
      entities: 1,
      studied: 2,
    });
    const { tables } = contentsOf(await exportOf(tutor));
    expect(JSON.stringify([tables.topics, tables.progress, tables.reviews, tables.misconceptions])).not.toMatch(
      /zebra|quillon/i,
    );
    expect(await rows("reviews")).toMatchObject([{ student: "", notes: expect.stringMatching(/^Copied from █+$/) }]);
    await call("erase", { names: ["Fractions"] });
    expect(await exportOf(tutor)).not.toMatch(/fractions|copied from|always right/i);
  });

  test("obey pins, rejections and the policy", async () => {
    const { call, db } = await start();
    const agent = await actAs("agent", db);
    const { facts } = (await call("open", { names: ["Fractions"] })).entities[0];
    const linkTo = (name: string) => facts.find((fact) => fact.to === name).id;
    await call("pin", { ids: [linkTo("Fractions")] });
    await call("reject", { ids: [linkTo("Ratios")] });
    const refusal = (one) => agent.failure("curriculum", { edits: [one] });
    expect(await refusal({ action: "remove", name: "Division" })).toBe("pinned");
    expect(await refusal({ action: "link", from: "Fractions", to: "Ratios" })).toBe("rejected");
    await call("policy", { name: "readonly" });
    expect(await agent.failure("practice", { results: [{ topic: "Ratios", rating: "good" }] })).toBe("policy_readonly");
  });

  test("travel in an export, to a new project and to one in use", async () => {
    const tutor = await start();
    await tutor.edit(add("C"));
    await tutor.practise({
      topic: "Fractions",
      rating: "good",
      at: day(1),
      notes: "Slow",
      misconception: "Bigger is more",
    });
    const file = scratchFile("export.jsonl", await exportOf(tutor));
    const fresh = await tutorOn(await createDatabase());
    await fresh.call("import", { file });
    expect(contentsOf(await exportOf(fresh)).tables.progress).toEqual(
      contentsOf(await exportOf(tutor)).tables.progress,
    );
    expect(await fresh.rows("study_settings")).toEqual(await tutor.rows("study_settings"));

    const used = await tutorOn(await createDatabase());
    await used.edit(add("C++"), add("Ratios"));
    await used.call("import", { file });
    await used.call("import", { file });
    expect(new Set((await used.rows("topics")).map((row) => row.slug)).size).toBe(5);
    expect(await used.rows("reviews")).toEqual(await tutor.rows("reviews"));
    expect(await used.edit(add("Fractions", { description: "Parts of a whole" }))).toEqual({});

    const later = { topic: "Fractions", rating: "good", at: day(4) };
    const { topics } = await tutor.practise(later);
    await used.call("import", { file: scratchFile("later.jsonl", await exportOf(tutor)) });
    expect(await used.rows("progress")).toMatchObject([{ review_count: 2, interval_days: topics[0].intervalDays }]);
  });
});

test("an MCP client that rates a topic 20 times in a minute gains nothing by it", async () => {
  const { call } = await connect({ db: createSqliteFile(), args: ["--toolsets", "learning"] });
  await call("curriculum", { edits: [add("Fractions")] });
  const states = [];
  for (let second = 10; second < 30; second++) {
    const { topics } = await call("practice", {
      at: `2026-01-05T09:00:${second}`,
      results: [{ topic: "Fractions", rating: "good" }],
    });
    states.push(topics[0]);
  }
  expect(states.at(-1)).toEqual(states[0]);
  expect(states[0]).toMatchObject({ mastery: 0.4, due: "2026-01-07" });
});

test("the learning profile shows a topic's new name under its old id, whichever tool renamed it", async () => {
  const { db, edit, call } = await tutorOn(createSqliteFile());
  const profile = await connect({ db, args: ["--profile", "learning"] });
  for (const node_id of ["a", "b", "c"]) await profile.call("add_node", { concept: "Limits", node_id });
  await edit({ action: "rename", name: "b", newName: "Limits of series" });
  await call("revise", { edits: [{ action: "rename", name: "Limits (c)", newName: "Continuity" }] });
  const { nodes } = await profile.call("query_graph", { query_type: "all_nodes" });
  expect(nodes.map(({ id, concept }) => `${id} ${concept}`)).toEqual([
    "c Continuity",
    "a Limits",
    "b Limits of series",
  ]);
});

test("a review is recorded from the command line, on the day given", async () => {
  const { db, edit } = await tutorOn(createSqliteFile());
  await edit(add("Fractions"));
  const { topics } = await cairnJson(["practice", "Fractions", "good", "--at", "2026-03-10"], { db });
  expect(topics).toMatchObject([{ topic: "Fractions", due: "2026-03-12" }]);
});
