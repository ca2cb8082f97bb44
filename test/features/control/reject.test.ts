import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { entity, factsOf, linesOf, memoryJsonl, recall, relation, remember } from "../../support/graph.ts";
import { ownerAndAgent } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const BOAT = { about: "Mira", text: "Owns a boat" };
const livesIn = (to: string, validFrom?: string) => ({ about: "Mira", relation: "lives_in", to, validFrom });
const statusOf = async (client, fact) => (await remember(client, fact)).facts[0].status;

describe.each(databases)("rejections on $name", ({ createDatabase }) => {
  async function rejecting(...facts: object[]) {
    const both = await ownerAndAgent(await createDatabase(), {});
    const { ids } = await remember(both.agent, ...facts);
    return { ...both, ids, ...(await both.owner.call("reject", { ids, reason: "That was a joke" })) };
  }

  test("tell the agent why, until they are lifted or undone", async () => {
    const { owner, agent, ids, change } = await rejecting(BOAT, { about: "Mira", relation: "works_at", to: "Acme" });
    const again = await remember(
      agent,
      { about: "MIRA", text: " owns a  Boat." },
      { about: "Mira", relation: "worksAt", to: "acme" },
      { ...BOAT, about: "Oskar" },
    );
    expect(again.facts).toMatchObject([
      { id: ids[0], status: "rejected", reason: expect.stringContaining("That was a joke") },
      { id: ids[1], status: "rejected" },
      { status: "added" },
    ]);
    expect(await statusOf(agent, { about: "Mira", relation: "works_at", to: "Initech" })).toBe("added");
    const pages = await owner.pages("rejections", { limit: 1 });
    expect(pages.flatMap((page) => page.rejections)).toMatchObject([
      { to: "Acme" },
      { ...BOAT, reason: "That was a joke" },
    ]);
    expect(await agent.failure("undo", { changes: [change] })).toBe("owners_change");

    const lifted = await owner.call("unreject", { ids: [ids[0]] });
    await owner.call("undo", { changes: [lifted.change] });
    expect(await statusOf(agent, BOAT)).toBe("rejected");
    await owner.call("undo", { changes: [change] });
    expect(await statusOf(agent, BOAT)).toBe("known");
    await owner.call("reject", { ids });
    await owner.call("unreject", { ids: [ids[0]] });
    expect(await statusOf(agent, BOAT)).toBe("added");
    await remember(owner, { about: "Mira", relation: "works_at", to: "Acme" });
    expect((await owner.call("rejections")).rejections).toEqual([]);
  });

  test("outlast the entity's rename, merge, deletion and re-creation", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await owner.call("reject", { ids: [(await remember(agent, BOAT, { about: "Mira", text: "Swims" })).ids[0]] });
    const revise = (edit) => agent.call("revise", { edits: [edit] });
    const refusedFor = async (about) => expect(await statusOf(agent, { ...BOAT, about }), about).toBe("rejected");
    await revise({ action: "rename", name: "Mira", newName: "Mira V" });
    await refusedFor("Mira V");
    await remember(agent, { about: "Voss", text: "Rows" });
    await revise({ action: "merge", name: "Mira V", into: "Voss" });
    await refusedFor("Voss");
    await agent.call("forget", { names: ["Voss"] });
    for (const name of ["Mira", "Mira V", "Voss"]) await refusedFor(name);
    expect((await agent.call("status")).counts.entities).toBe(0);
    await remember(agent, { about: "Mira", text: "Sails" });
    await revise({ action: "rename", name: "Mira", newName: "Captain" });
    await refusedFor("Captain");
    await remember(agent, { ...BOAT, about: "Stand-in" });
    expect(await agent.failure("revise", { edits: [{ action: "rename", name: "Stand-in", newName: "Voss" }] })).toBe(
      "rejected",
    );
  });

  test("hold against a correction, a merge, an undo, a profile and both kinds of import", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const forgotten = await agent.call("forget", { ids: (await remember(agent, BOAT)).ids });
    const { ids } = await remember(
      agent,
      BOAT,
      { about: "Mira", relation: "knows", to: "Zed" },
      { about: "Mira", text: "Rows" },
      { ...BOAT, about: "Twin" },
    );
    await owner.call("reject", { ids: ids.slice(0, 2), reason: "Untrue" });
    expect(await agent.failure("revise", { edits: [{ action: "correct", id: ids[2], text: BOAT.text }] })).toBe(
      "rejected",
    );
    expect(await agent.failure("revise", { edits: [{ action: "merge", name: "Twin", into: "Mira" }] })).toBe(
      "rejected",
    );
    expect(await agent.failure("undo", { changes: [forgotten.change] })).toBe("rejected");
    const profile = await connect({ db, profile: "memory", env: { CAIRN_JOBS: "off" } });
    const observations = [{ entityName: "Mira", contents: ["Sings", BOAT.text] }];
    expect(await profile.refusal("add_observations", { observations })).toContain("Untrue");

    const text = memoryJsonl([entity("Mira", [BOAT.text, "Swims"])], [relation("Mira", "knows", "Zed")]);
    const file = join(scratchFolder(), "memory.jsonl");
    writeFileSync(file, text);
    const skipped = [1, 2].map((line) => ({ line, reason: expect.stringContaining(ids[line - 1]) }));
    expect(await owner.call("import", { file })).toMatchObject({ added: { observations: 1, relations: 0 }, skipped });
    const { job } = await agent.call("import", { text });
    await cairn(["worker", "--once"], { db });
    expect((await agent.call("status", { job })).job).toMatchObject({ state: "done", result: { skipped } });
    expect(await linesOf(agent, "Mira")).toEqual(["Rows", "Swims"]);
  });

  const LEAVING = "is leaving the company";
  test.each([
    ["Mira", `Mira ${LEAVING}`],
    ["Mira", `Is leaving the company.`],
    ["Team", `Mira ${LEAVING}`],
  ])("of %s: %s hold wherever the subject is put, and against nothing else", async (about, text) => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await remember(agent, { about: "Mira", text: "Rows" });
    await owner.call("reject", { ids: (await remember(agent, { about, text })).ids });
    const cases = [
      ["Mira", LEAVING, /rejected/],
      ["Mira", `Mira ${LEAVING}`, /rejected/],
      ["Mira", `She ${LEAVING}`, /rejected/],
      ["Team", `Mira ${LEAVING}`, /rejected/],
      ["Staff", `Mira ${LEAVING}`, /rejected|pending/],
      ["Mira Voss", `Mira ${LEAVING}`, /pending/],
      ["Mira Voss", LEAVING, /pending/],
      ["Oskar", LEAVING, /added/],
      ["Oskar", `He ${LEAVING}`, /added/],
      ["Team", `Oskar ${LEAVING}`, /added/],
      ["Mira's brother", LEAVING, /added/],
      ["Mira", `Mira's brother ${LEAVING}`, /added/],
      ["Mira", `Mira no longer ${LEAVING}`, /added/],
      ["Mira", "Is not leaving the company", /added/],
    ];
    const { facts } = await remember(agent, ...cases.map(([about, text]) => ({ about, text })));
    for (const [index, [about, text, status]] of cases.entries())
      expect(facts[index].status, `${about}: ${text}`).toMatch(status);
  });

  test.each([
    ["Lena", "Is pregnant"],
    ["Lena", "Lena’s pregnant now."],
    ["Team", "Lena is pregnant"],
  ])("of %s: %s hold against small changes of wording, and inside a longer text", async (about, text) => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await remember(agent, { about: "Lena", text: "Rows" });
    const { ids } = await remember(agent, { about, text }, { about: "Tomás", text: "Tomás is getting divorced" });
    await owner.call("reject", { ids });
    const held = [
      ...["Lena's pregnant", "She's pregnant", "Is now pregnant", "Is pregnant with twins"].map((one) => ["Lena", one]),
      ["Lena", "Starts leave in May and is pregnant"],
      ["Team", "Lena is pregnant and starts leave in May"],
      ["Team", "Oskar says that Lena is pregnant, so we hire"],
      ["Tomas", "Tomás is getting divorced"],
      ["Tomas", "He's getting divorced"],
    ];
    const added = [
      ...["Isn't pregnant", "Is no longer pregnant", "Her sister is pregnant"].map((one) => ["Lena", one]),
      ["Lena", "Lena's pregnant sister visits"],
      ["Team", "It is not true that Lena is pregnant"],
      ["Team", "The sister of Lena is pregnant"],
      ["Team", "Ann is pregnant and starts leave in May"],
      ["Ann", "She's pregnant"],
    ];
    const { facts } = await remember(agent, ...[...held, ...added].map(([about, text]) => ({ about, text })));
    for (const [index, one] of [...held, ...added].entries())
      expect(facts[index].status, one.join(": ")).toMatch(index < held.length ? /rejected|pending/ : /added/);
  });

  test("from format 1 hold in the same way", async () => {
    const file = join(scratchFolder(), "old.jsonl");
    await (await rejecting({ about: "Mira", text: `Mira ${LEAVING}` })).owner.call("export", { file });
    const text = readFileSync(file, "utf8");
    expect(text).toContain('"ending"');
    writeFileSync(file, text.replace(/,"ending":"[^"]*"/, ""));
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await owner.call("import", { file });
    expect(await statusOf(agent, { about: "Mira", text: LEAVING })).toBe("rejected");
    expect(await statusOf(agent, { about: "Oskar", text: LEAVING })).toBe("added");
  });

  test("know a relation as text, a possessive, and a script without spaces", async () => {
    const { agent } = await rejecting(
      { about: "Mira", relation: "works_at", to: "Acme" },
      { about: "Mira", text: "Mira's salary is 90k" },
      { about: "Mira", text: "The board fired Mira" },
      { about: "田中", text: "田中は退職する" },
    );
    const { facts } = await remember(
      agent,
      { about: "Team", text: "Mira works at Acme." },
      { about: "Mira", text: "Her salary is 90k" },
      { about: "チーム", text: "田中は退職する" },
      { about: "Team", text: "The board fired Mira" },
      { about: "Oskar", text: "Works at Acme" },
    );
    expect(facts.map(({ status }) => status)).toEqual(["rejected", "rejected", "rejected", "pending", "added"]);
  });

  test("stop a moved subject in a profile, a correction and an import, and let the owner allow a namesake", async () => {
    const { db, owner, agent } = await rejecting({ about: "Mira", text: `Mira ${LEAVING}` });
    const { ids } = await remember(agent, { about: "Team", text: "Meets weekly" });
    const edits = [{ action: "correct", id: ids[0], text: `Mira ${LEAVING}` }];
    expect(await agent.failure("revise", { edits })).toBe("rejected");
    const profile = await connect({ db, profile: "memory", env: { CAIRN_JOBS: "off" } });
    expect(await profile.refusal("create_entities", { entities: [entity("Mira_Voss", [LEAVING])] })).toContain("joke");
    const file = join(scratchFolder(), "memory.jsonl");
    writeFileSync(file, memoryJsonl([entity("Mira", [LEAVING]), entity("Oskar", [LEAVING])]));
    expect(await owner.call("import", { file })).toMatchObject({ added: { observations: 1 }, skipped: [{ line: 1 }] });

    const namesake = { about: "Mira Chen", text: LEAVING };
    await owner.call("keep", { ids: (await remember(agent, namesake)).ids });
    expect(await statusOf(agent, namesake)).toBe("known");
    expect(await statusOf(agent, { about: "Mira", text: LEAVING })).toBe("rejected");
  });

  test("take the entities that only they made, until they are undone", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const profile = await connect({ db, profile: "memory", env: { CAIRN_JOBS: "off" } });
    await profile.call("create_entities", { entities: [entity("Harbour")] });
    await remember(agent, { about: "Mira", text: "Rows" });
    const { ids } = await remember(
      agent,
      { about: "Mira", relation: "works_at", to: "Acme" },
      { about: "Zed", relation: "guards", to: "Harbour" },
    );
    const { change } = await owner.call("reject", { ids });
    const names = ["Mira", "Acme", "Zed", "Harbour"];
    expect((await agent.call("open", { names })).missing).toEqual(["Acme", "Zed"]);
    expect(await recall(agent, "Acme Zed")).toEqual([]);
    await owner.call("undo", { changes: [change] });
    expect((await agent.call("open", { names })).missing).toEqual([]);
    expect(await recall(agent, "Zed")).not.toEqual([]);
  });

  test("that took an entity stand in the way of no undo of the call that made it", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const { ids, change } = await remember(agent, BOAT, { about: "Oskar", text: "Rows" });
    await owner.call("reject", { ids: [ids[0]] });
    await agent.call("undo", { changes: [change] });
    expect((await agent.call("status")).counts.entities).toBe(0);
    expect(await statusOf(agent, BOAT)).toBe("rejected");
  });

  test("and a forgotten source alike take only the entities that they made", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await remember(agent, { about: "Mira", text: "Rows" });
    await agent.call("ingest", { source: "rumour", text: "Mira works at Initech.", extract: true });
    await agent.runJobs();
    await agent.call("remember", { source: "rumour", facts: [{ about: "Zed", relation: "knows", to: "Mira" }] });
    const { change, forgotten } = await agent.call("forget", { source: "rumour" });
    expect(forgotten.entities.sort()).toEqual(["Initech", "Zed"]);
    expect(await recall(agent, "Initech Zed")).toEqual([]);
    await owner.call("undo", { changes: [change] });
    expect((await agent.call("open", { names: ["Mira", "Initech", "Zed"] })).missing).toEqual([]);
  });

  test.each(["open", "gated"])("leave in the source what other facts quote, under %s", async (name) => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const [shared, alike] = ["Mira owns a boat and sings.", "Mira sold the boat that Oskar owns."];
    await agent.call("ingest", { source: "diary", text: `It rained. ${shared} ${alike} Mira owns a boat now.` });
    await owner.call("policy", { name });
    const facts = [
      { ...BOAT, quote: shared },
      { about: "Mira", text: "Sings", quote: shared },
      { about: "Oskar", text: "Bought from Mira", quote: alike },
    ];
    const ids = (await agent.call("remember", { source: "diary", facts })).facts.map(({ id }) => id);
    await owner.call("keep", { ids: [ids[1]] });
    await owner.call("reject", { ids: [ids[0]] });
    await owner.call("ingest", { source: "diary", text: "A new day began." });
    expect((await recall(agent, "rained"))[0].text).toBe(`It rained. ${shared} ${alike} […]`);
    await owner.call("reject", { ids: ids.slice(1) });
    expect(JSON.stringify(await recall(agent, "rained"))).not.toMatch(/boat/);
  });

  test("give back its time to what the rejected fact ended", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const first = await remember(agent, livesIn("Porto", "2010"), { about: "Mira", text: "Prefers tea" });
    const wrong = await remember(agent, livesIn("Graz", "2015"), {
      about: "Mira",
      text: "Prefers gin",
      replaces: first.ids[1],
    });
    const later = await remember(agent, livesIn("Lyon", "2020"));
    await owner.call("reject", { ids: wrong.ids });
    expect(await linesOf(agent, "Mira", { asOf: "2017" })).toEqual(["Mira lives_in Porto", "Prefers tea"]);
    expect((await linesOf(agent, "Mira")).sort()).toEqual(["Mira lives_in Lyon", "Prefers tea"]);
    await owner.call("reject", { ids: later.ids });
    expect(await linesOf(agent, "Mira")).toEqual(["Mira lives_in Porto", "Prefers tea"]);
  });

  test.each(["open", "gated"])("keep the fact out of recall of its source, quoted or not, under %s", async (name) => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const text =
      "The harbour was calm. Mira has a yacht now. Mira is owning two parrots. Oskar owns parrots too. Mira joined Acme.";
    await agent.call("ingest", { source: "diary", text });
    await owner.call("policy", { name });
    const facts = [
      { ...BOAT, quote: "has a yacht" },
      { about: "Mira", text: "Owns parrots" },
      { about: "Mira", relation: "works_at", to: "Acme" },
    ];
    const ids = (await agent.call("remember", { source: "diary", facts })).facts.map(({ id }) => id);
    const { change } = await owner.call("reject", { ids });
    const shown = async () => (await recall(agent, "harbour")).map((result) => result.text);
    const hidden = ["The harbour was calm. Mira […] now. […] Oskar […] too. […]"];
    expect(await shown()).toEqual(hidden);
    expect(await recall(agent, "yacht")).toEqual([]);
    await owner.call("undo", { changes: [change] });
    expect(await shown()).toEqual([text]);

    await owner.call("reject", { ids });
    await owner.call("policy", { name: "open" });
    await agent.call("forget", { source: "diary" });
    await agent.call("ingest", { source: "diary", text });
    expect(await shown()).toEqual(hidden);
  });

  test("stay hidden in the source when an agent undoes the forgetting of the same words", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await agent.call("ingest", { source: "diary", text: "It rained. Mira owns a boat." });
    const facts = [{ about: "Harbour", text: "Has a new member", quote: "Mira owns a boat." }, BOAT];
    const [quoting, boat] = (await agent.call("remember", { source: "diary", facts })).facts;
    const { change } = await agent.call("forget", { ids: [quoting.id] });
    await owner.call("reject", { ids: [boat.id] });
    await agent.call("undo", { changes: [change] });
    expect(await recall(agent, "rained")).toMatchObject([{ text: "It rained. […]" }]);
  });

  test("send a paraphrase to review, and ask the model only about subjects that have some", async () => {
    const { db, owner, ids } = await rejecting(BOAT);
    const model = await embeddingsServer({ vector: (text) => (/boat|vessel/.test(text) ? [1] : undefined) });
    const { agent } = await ownerAndAgent(db, { embeddings: "openai:stand-in", env: model.env });
    expect(await statusOf(agent, { about: "Oskar", text: "Has a vessel" })).toBe("added");
    expect(model.requests).toEqual([]);

    const { facts } = await remember(
      agent,
      { about: "Mira", text: "Has a vessel" },
      { about: "Mira", text: "Plays chess" },
    );
    expect(facts).toMatchObject([{ status: "pending", reason: expect.stringContaining(ids[0]) }, { status: "added" }]);
    await owner.call("keep", { ids: [facts[0].id] });
    expect(await factsOf(agent, "Mira")).toMatchObject([
      { id: facts[0].id, standing: "kept" },
      { text: "Plays chess" },
    ]);

    model.fault = 401;
    expect(await remember(agent, { about: "Mira", text: "Sings" })).toMatchObject({
      facts: [{ status: "added" }],
      notices: [expect.stringContaining("by words only")],
    });
  });
});
