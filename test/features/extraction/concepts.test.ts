import { describe, expect, test } from "vitest";
import { addConcepts, countConcepts, findConcepts } from "../../../src/features/extraction/index.ts";
import { databases } from "../../support/databases.ts";
import { extracting } from "../../support/extracting.ts";
import { linesOf, recall, remember } from "../../support/graph.ts";
import { rowsOf } from "../../support/jobs.ts";
import { elementsIn } from "../../support/llm-server.ts";
import { scratchFile } from "../../support/scratch.ts";

const LABELS = {
  person: [["humans", "HIGH"]],
  firm: [
    ["company", "LOW"],
    ["Commerce", "HIGH"],
  ],
  works_at: [["employment", "MEDIUM"]],
  bird: [["wildlife", "HIGH"]],
};
const concepts = (elements) =>
  elements.flatMap(({ name, type }, element) =>
    (LABELS[type ?? name] ?? []).map(([concept, level]) => ({ element, concept, level })),
  );
const MIRA = "Mira/person works_at Brightloom/firm";
const OSKAR = "Oskar/person works_at Tidewater/firm";

describe.each(databases)("concepts on $name", ({ createDatabase }) => {
  async function start() {
    const db = await createDatabase();
    const cairn = await extracting(db, { concepts });
    const names = async () =>
      (await recall(cairn.agent, "", { kinds: ["entity"], types: ["concept"] })).map(({ about }) => about).sort();
    const under = async (query: string) =>
      (await recall(cairn.agent, query, { kinds: ["fact"] })).map(({ text }) => text).sort();
    return { ...cairn, db, names, under };
  }

  test("each document's new elements are filed, found by recall, and clutter nothing", async () => {
    const { agent, model, graph, learn, names } = await start();
    await remember(agent, { about: "Commerce", type: "magazine", text: "Comes out monthly" });
    expect((await learn("a", [MIRA])).concepts).toEqual({ concepts: 4, links: 4 });
    await learn("b", ["Mira/person works_at Tidewater/firm", "Kea/bird nests_in Fiordland"]);
    const asked = model.requests.findLast(({ kind }) => kind === "concepts").text;
    expect(elementsIn(asked).map(({ name }) => name)).toEqual(["Tidewater", "Kea", "Fiordland", "nests_in"]);
    expect(await names()).toEqual(["Commerce (concept)", "company", "employment", "humans", "wildlife"]);

    for (const [query, concept] of [
      ["companies", "company"],
      ["employment", "employment"],
      ["anything on commerce", "Commerce"],
    ]) {
      const found = (await recall(agent, query)).filter(({ why }) => why.includes(`under the concept ${concept}`));
      expect(found.map(({ to, source }) => `${to} ${source}`).sort()).toEqual(["Brightloom a", "Tidewater b"]);
    }
    const find = (containing: string, level?) =>
      graph.read((view) => findConcepts(view, { containing, level, limit: 50 }));
    expect(await find("COMM", "HIGH")).toMatchObject(
      ["b", "a"].map((source) => ({ concept: "Commerce", abstraction_level: "HIGH", confidence: "0.8", source })),
    );
    expect([await find("comm", "LOW"), await find("%")]).toEqual([[], []]);
    expect(await graph.read(countConcepts)).toEqual({ HIGH: 4, MEDIUM: 1, LOW: 2 });

    expect((await recall(agent, "")).map(({ kind }) => kind)).toEqual([...Array(4).fill("fact"), "passage", "passage"]);
    expect((await agent.call("inbox")).items).toHaveLength(4);
    expect(await linesOf(agent, "Brightloom")).toEqual(["Mira works_at Brightloom"]);
    expect((await agent.call("tidy")).findings).toMatchObject([
      { kind: "outdated", facts: [{ to: "Brightloom" }, { to: "Tidewater" }] },
    ]);
  });

  test("a concept follows the people that its name also matches", async () => {
    const filing = (elements) => elements.map((_, element) => ({ element, concept: "person", level: "LOW" }));
    const { agent, learn } = await extracting(await createDatabase(), { concepts: filing });
    await learn("a", ["Mira/person mentors Oskar/person"]);
    const found = (await recall(agent, "person")).map(({ text }) => text);
    expect(found).toEqual(expect.arrayContaining(["Mira (person)", "Oskar (person)"]));
    expect(found.at(-1)).toBe("person (concept)");
  });

  test("a model is shown the concepts in use, and its plurals and capitals join them", async () => {
    const { agent, model, graph, learn, names } = await start();
    const answer = (...concepts) => {
      model.fault = ({ kind }) => (kind === "concepts" ? { reply: JSON.stringify({ concepts }) } : undefined);
    };
    answer({ path: "work > logistics > decisions", of: [1] }, { path: "work > education > decision", of: [2, 3] });
    await learn("a", [MIRA]);
    answer({ path: "Works -> Logistics -> Decisions", of: ["1", 9, "x"] }, { path: "companies", of: 2 });
    await learn("b", [OSKAR]);
    expect(model.requests.findLast(({ kind }) => kind === "concepts").prompt).toContain(
      "theme: work\nfield: logistics, education\nkind: decision\n",
    );
    expect(await names()).toEqual(["companies", "decision", "education", "logistics", "work"]);

    const find = async (containing: string) =>
      (await graph.read((view) => findConcepts(view, { containing, limit: 50 }))).map(
        ({ concept, abstraction_level, source }) => `${concept} ${abstraction_level} ${source}`,
      );
    expect(await find("DECISIONS")).toEqual(["decision LOW b", "decision LOW a"]);
    expect(await find("company")).toEqual(["companies LOW b"]);
    expect([await find("cats"), await find("s")]).toEqual([[], expect.arrayContaining(["logistics MEDIUM a"])]);
    expect((await recall(agent, "decisions", { kinds: ["fact"] })).length).toBe(2);
  });

  test("concepts are not counted as entities", async () => {
    const { agent, learn } = await start();
    const { change } = await learn("a", [MIRA]);
    expect((await agent.call("status")).counts.entities).toBe(2);
    expect((await agent.call("history")).changes[0].summary).toContain(
      "added 2 entities, 1 fact, 1 passage, 4 concepts",
    );
    expect((await agent.call("undo", { changes: [change] })).removed.entities).toBe(2);
  });

  test("documents that share only concepts are undone in any order", async () => {
    const { agent, learn, names, under } = await start();
    const [first, second] = [await learn("a", [MIRA]), await learn("b", [OSKAR])];
    await agent.call("undo", { changes: [first.change] });
    expect(await under("companies")).toEqual(["Oskar works_at Tidewater"]);
    const { change } = await agent.call("undo", { changes: [second.change] });
    expect(await names()).toEqual([]);
    await agent.call("undo", { changes: [change] });
    expect(await under("companies")).toEqual(["Oskar works_at Tidewater"]);
  });

  test("links follow a merge, and a concept goes with its last link until that is undone", async () => {
    const { agent, learn, names, under } = await start();
    await learn("a", [MIRA, "Kea/bird nests_in Fiordland"]);
    await remember(agent, { about: "Nestor", text: "Steals wipers" });
    await agent.call("revise", { edits: [{ action: "merge", name: "Kea", into: "Nestor" }] });
    expect(await under("wildlife")).toEqual(["Nestor nests_in Fiordland", "Steals wipers"]);

    const all = await names();
    for (const [input, left] of [
      [{ names: ["Brightloom"] }, ["humans", "wildlife"]],
      [{ names: ["company"] }, ["Commerce", "employment", "humans", "wildlife"]],
      [{ source: "a" }, []],
    ]) {
      const { change } = await agent.call("forget", input);
      expect(await names()).toEqual(left);
      await agent.call("undo", { changes: [change] });
      expect(await names()).toEqual(all);
    }
    expect(await under("employment")).toEqual(["Mira works_at Brightloom"]);
  });

  test("erasing takes the concepts that rested on what is erased", async () => {
    const { db, owner, learn, under } = await start();
    await learn("a", [MIRA]);
    await learn("b", ["Kea/bird nests_in Fiordland"]);
    const stored = async () =>
      JSON.stringify(
        await Promise.all(["entities", "concepts", "concept_links"].map((t) => rowsOf(db, `select * from ${t}`))),
      );
    await owner.call("erase", { names: ["Brightloom"] });
    expect(await stored()).not.toMatch(/company|Commerce|employment|works_at/);
    expect(await under("wildlife")).toEqual(["Kea nests_in Fiordland"]);
    await owner.call("erase", { source: "b" });
    expect(await stored()).not.toMatch(/wildlife/);
    expect(await stored()).toMatch(/humans/);
  });

  test("an import into a project in use joins its concepts, once", async () => {
    const [from, to] = [await start(), await start()];
    await from.learn("a", [MIRA]);
    await to.learn("b", [OSKAR]);
    let text = "";
    await from.owner.call("export", {}, { onOutput: (chunk) => (text += chunk) });
    const file = scratchFile("export.jsonl", text);
    await to.owner.call("import", { file });
    expect((await to.owner.call("import", { file })).change).toBeUndefined();
    expect(await to.names()).toEqual(["Commerce", "company", "employment", "humans"]);
    expect(await to.under("companies")).toEqual(["Mira works_at Brightloom", "Oskar works_at Tidewater"]);

    const given = { concept: "Company", level: "LOW" as const, source: "old", sourceType: "thread", id: "c-1" };
    const add = (confidence: number) =>
      to.graph.write((tx) => addConcepts(tx, [{ ...given, confidence, elements: [{ predicate: "works_at" }] }]));
    expect([await add(0.5), await add(0.6)]).toMatchObject([
      { concepts: 1, links: 1 },
      { concepts: 0, links: 0 },
    ]);
    const [found] = await to.graph.read((view) => findConcepts(view, { containing: "company", limit: 1 }));
    expect(found).toMatchObject({ id: "c-1", concept: "Company", confidence: "0.6" });
    expect(await to.names()).toHaveLength(4);
  });
});
