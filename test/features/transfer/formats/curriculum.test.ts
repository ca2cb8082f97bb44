import { describe, expect, test } from "vitest";
import { ancestry, findTopic } from "../../../../src/features/learning/index.ts";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { factsOf, linesOf, range } from "../../../support/graph.ts";
import { followJob } from "../../../support/jobs.ts";
import { serve } from "../../../support/serve.ts";
import { readShared, sharedTest } from "../../../support/shared.ts";
import { teacherOn } from "../../../support/teacher.ts";

const RATIO = "Ratio, rates and proportion";
const MATHS = `Topic,Description,Subject,Difficulty,Tags,Prerequisites
Algebra,Letters for numbers,Maths,hard,,"${RATIO}, fractions"
Counting,Up to 100,Maths,10%,number,none
Fractions,Parts of a whole,Maths,0.4,number;core,Counting
"${RATIO}",,Maths,,,Fractions; Counting
`;
const OUTLINE = {
  Algebra: [RATIO, "Fractions"],
  Counting: [],
  Fractions: ["Counting"],
  [RATIO]: ["Fractions", "Counting"],
};
const chain = (size: number) =>
  ["topic,description,prerequisites", ...range(size).map((n) => `T${n},Lesson ${n},${n ? `T${n - 1}` : ""}`)].join(
    "\n",
  );

describe.each(databases)("a curriculum on $name", ({ createDatabase }) => {
  test("is rehearsed, imported, repeated and undone", async () => {
    const teacher = await teacherOn(await createDatabase());
    const added = { entities: 4, observations: 3, relations: 5 };
    expect(await teacher.load(MATHS, { dryRun: true })).toMatchObject({ added, skipped: [] });
    expect(await teacher.outline()).toEqual({});

    const first = await teacher.load(MATHS);
    expect(first).toMatchObject({ added, skipped: [] });
    expect(await teacher.outline()).toEqual(OUTLINE);
    expect(await teacher.topic("Fractions")).toMatchObject({
      description: "Parts of a whole",
      tags: ["number", "core"],
      row: { domain: "Maths", difficulty: 0.4 },
    });
    const again = await teacher.load(MATHS);
    expect([again.change, again.known]).toEqual([undefined, first.added]);
    await teacher.call("undo", { changes: [first.change] });
    expect(await teacher.outline()).toEqual({});
  });

  test("takes corrections, and keeps progress and the links that a tutor made", async () => {
    const teacher = await teacherOn(await createDatabase());
    await teacher.load(MATHS);
    const { progress } = await teacher.review("Fractions", "2026-03-01T10:00Z", "Mira");
    await teacher.call("remember", { facts: [{ about: "Counting", relation: "prerequisite", to: "Algebra" }] });
    const before = await teacher.outline();
    const corrected = MATHS.replace("a whole,Maths,0.4,number;core,Counting", `one,Number,0.6,,"${RATIO}"`).replace(
      "Fractions; Counting",
      "Counting",
    );
    const result = await teacher.load(corrected);
    expect(result).toMatchObject({
      added: { entities: 0, observations: 1, relations: 1 },
      edited: { entities: 1 },
      removed: { observations: 1, relations: 2 },
    });
    expect(await teacher.outline()).toEqual({ ...before, Fractions: [RATIO], [RATIO]: ["Counting"] });
    expect(await teacher.topic("Fractions", "Mira")).toMatchObject({
      description: "Parts of one",
      row: { domain: "Number", difficulty: 0.6 },
      progress,
    });
    await teacher.call("undo", { changes: [result.change] });
    expect(await teacher.outline()).toEqual(before);
    expect(await teacher.topic("Fractions", "Mira")).toMatchObject({ description: "Parts of a whole", progress });
  });

  test("leaves what the owner pinned or rejected as it is", async () => {
    const teacher = await teacherOn(await createDatabase());
    await teacher.load(MATHS);
    const facts = await factsOf(teacher, "Counting");
    await teacher.call("reject", { ids: [facts.find(({ text }) => text).id] });
    await teacher.call("pin", { ids: [facts.find(({ to }) => to === "Fractions").id] });
    const { change, skipped } = await teacher.load(MATHS.replace("core,Counting", "core,"));
    expect([change, skipped.map(({ line }) => line)]).toEqual([undefined, [3, 4]]);
    expect(await teacher.outline()).toEqual(OUTLINE);
  });

  test("names a cycle that passes through the project, and writes nothing", async () => {
    const teacher = await teacherOn(await createDatabase());
    await teacher.load(MATHS);
    await expect(teacher.load("topic,prerequisite\nSets,Fractions\nCounting,Sets")).rejects.toThrow(
      '"Sets" needs "Fractions" (line 2), "Fractions" needs "Counting" (already in the project), "Counting" needs "Sets" (line 3).',
    );
    expect(await teacher.outline()).toEqual(OUTLINE);
  });

  test("of several batches is one change", async () => {
    const teacher = await teacherOn(await createDatabase());
    const size = 900;
    const added = { entities: size, observations: size, relations: size - 1 };
    expect(await teacher.load(chain(size), { dryRun: true })).toMatchObject({ added });
    const { change, ...result } = await teacher.load(chain(size));
    expect(result).toMatchObject({ added, known: { entities: 0 } });
    await teacher.call("undo", { changes: [change] });
    expect(await teacher.outline()).toEqual({});
  });

  test("comes over REST, where the caller hears names and the job keeps only lines", async () => {
    const rest = (await serve({ db: await createDatabase() })).rest();
    const refused = await rest.post("import", { text: MATHS.replace("none", "Algebra") });
    expect(refused.status).toBe(400);
    expect(JSON.stringify(refused.body)).toContain('\\"Counting\\" needs \\"Algebra\\" (line 3)');

    const { job, notices } = await rest.call("import", { text: `${MATHS}Sets,,,,,Fractoins` });
    expect(notices.join()).toContain('"Fractoins" is unknown; the nearest is "Fractions" on line 4');
    expect((await followJob(rest, job)).result).toMatchObject({
      added: { entities: 5, relations: 5 },
      skipped: [{ line: 6, reason: "a link, as its prerequisite is unknown; the nearest is on line 4" }],
    });
  });

  sharedTest("from Metacademy imports as it is", async () => {
    const teacher = await teacherOn(await createDatabase());
    const text = readShared("data/prerequisites/metacademy.json");
    const { concepts, edges } = JSON.parse(text);
    expect(await teacher.load(text)).toMatchObject({ added: { entities: 392, relations: 964 }, skipped: [] });
    const titles = new Map(concepts.map(({ id, title }) => [id, title.trim()]));
    const needs = (id) => edges.filter(({ concept }) => concept === id).map(({ requires }) => titles.get(requires));
    expect(await teacher.outline()).toEqual(Object.fromEntries([...titles].map(([id, title]) => [title, needs(id)])));
    const { concept, reason } = edges.find((edge) => edge.reason);
    const path = await teacher.graph.read(async (view) => ancestry(view, (await findTopic(view, concept)).entity.id));
    expect(JSON.stringify(path.links)).toContain(JSON.stringify(reason.trim()).slice(1, 20));
  });
});

describe("a curriculum file", () => {
  const teach = () => teacherOn(createSqliteFile());

  test.each([
    ["one row a link", "Concept,Depends on\nC,A\nC,B\nB,A"],
    ["a saved spreadsheet", "\ufeffYear 7;;\r\n\r\nName;Pre-requisites;Room\r\nA;-;1\r\nB;a;2\r\n;;\r\nC;A|B;3\r\n"],
    [
      "a JSON list of links",
      '[{"topic":"C","requires":"A"},{"topic":"C","requires":"B"},{"topic":"B","requires":"A"}]',
    ],
    ["row numbers", 'No.,Lesson,Prerequisites\n1,A,\n2,B,1\n3,C,"1, 2"'],
    ["a cell of several lines", 'topic,prerequisites\nA,\nB,A\nC,"A\nB"'],
    ["a JSON list", '[{"name":"A"},{"name":"B","requires":"A"},{"name":"C","prerequisites":["A",{"name":"B"}]}]'],
    [
      "JSON with edges",
      '{"concepts":["A",{"id":0,"title":"B"},"C"],"links":[{"from":"A","to":0},{"from":"A","to":"C"},{"source":0,"target":"C"},{"from":"C","to":"A","type":"related to"}]}',
    ],
  ])("is recognised as %s", async (_, content) => {
    const teacher = await teach();
    expect((await teacher.load(content)).skipped).toEqual([]);
    expect(await teacher.outline()).toEqual({ A: [], B: ["A"], C: ["A", "B"] });
  });

  test.each([
    "name,description,tags\nMira,Prefers tea,staff",
    "about,topic,text\nMira,drinks,Prefers tea",
    "about,relation,to\nTopic,requires,Title\nMira,likes,tea",
    '{"type":"entity","name":"Mira","entityType":"person","observations":["Prefers tea"],"topic":"drinks"}',
  ])("is not what %j is taken for", async (content) => {
    const teacher = await teach();
    await teacher.load(content);
    expect(await linesOf(teacher, "Mira")).toHaveLength(1);
    expect(await teacher.outline()).toEqual({});
  });

  test("has each of its cycles named, however long", async () => {
    const teacher = await teach();
    const json =
      '[\n{"topic":"A","requires":["B"]},\n{"topic":"B",\n"requires":["A"]},\n{"topic":"C","requires":["C"]}]';
    await expect(teacher.load(json)).rejects.toThrow(
      '2 cycles.\n  "A" needs "B" (line 2), "B" needs "A" (line 3).\n  "C" needs "C" (line 5).',
    );
    const long = await teacher.load(`${chain(12_000)}\nT0,,T11999`).catch((error) => error);
    expect(long.details.cycles[0]).toHaveLength(12_000);
    expect(await teacher.outline()).toEqual({});
  });

  test("has what cannot be read reported by line, and the rest imported", async () => {
    const teacher = await teach();
    const { skipped } = await teacher.load("topic,difficulty,prerequisites\nSets,0.2,\n,0.1,\nMaps,7,Setz\nSets,0.3,");
    expect(skipped).toEqual([
      { line: 3, reason: "it names no topic" },
      { line: 4, reason: expect.stringContaining('its difficulty "7"') },
      { line: 4, reason: 'a link, as its prerequisite "Setz" is unknown; the nearest is "Sets" on line 2' },
      { line: 5, reason: "its difficulty, as line 2 gives this topic another" },
    ]);
    expect(await teacher.outline()).toEqual({ Sets: [], Maps: [] });
    await expect(teacher.load('{"topics": [\n"A",\n"B" "C"]}')).rejects.toThrow("at line 3");
    await expect(teacher.load(`topic,difficulty\nA,1\n${"x".repeat(2000)},1`)).rejects.toThrow("line 3");
  });

  test("of links adds the topics that it only mentions, says so, and leaves out a total", async () => {
    const teacher = await teach();
    const file = `topic,prerequisite,strength\nFractions,"${RATIO}",1\nAlgebra,Fractoins,1\nTotal,,2`;
    const { notices, skipped } = await teacher.load(file);
    expect(notices.join()).toContain(`"${RATIO}", "Fractoins" (like "Fractions").`);
    expect(skipped).toEqual([{ line: 4, reason: expect.stringContaining("totals") }]);
    expect(await teacher.outline()).toMatchObject({ Fractions: [RATIO], Algebra: ["Fractoins"] });
  });

  test("may grade from 1 to 5, and tell like names apart", async () => {
    const teacher = await teach();
    const file = "id,topic,difficulty\nc1,C,1\nc2,C++,4\nm,Intro,2\np,Intro,2\n,物理,3\n,数学,3";
    expect((await teacher.load(file)).notices.join()).toContain("out of 5");
    expect(Object.keys(await teacher.outline())).toEqual(["C", "C++", "Intro", "Intro (p)", "物理", "数学"]);
    expect((await teacher.topic("c2")).row.difficulty).toBe(0.8);
    expect((await teacher.load(file)).change).toBeUndefined();
  });
});
