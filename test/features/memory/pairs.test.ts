import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { exportOf } from "../../support/exports.ts";
import { itemsIn } from "../../support/frame.ts";
import { entity, factsOf, memoryJsonl, range, recall, remember } from "../../support/graph.ts";
import { localModelEnv, modelTest } from "../../support/models.ts";
import { ownerAndAgent } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const port = (number: number) => ({ about: "Ledger", text: `The metrics exporter listens on port ${number}` });
const BACKGROUND = [
  { about: "Ledger", text: "Invoices are numbered by year" },
  { about: "Ledger", text: "Written in Go" },
  { about: "Mira", text: "Prefers green tea" },
  { about: "Mira", text: "Plays the cello" },
  { about: "Oskar", text: "Keeps bees on the roof" },
];
const marks = (facts) => facts.map(({ id, outdatedBy }) => [id, outdatedBy]);

function fileOf(text: string) {
  const path = join(scratchFolder(), "graph.jsonl");
  writeFileSync(path, text);
  return path;
}

/** Each in a call of its own. */
async function tell(client, ...facts: object[]) {
  const outcomes = [];
  for (const fact of facts) outcomes.push(...(await remember(client, fact)).facts);
  return outcomes;
}

describe.each(databases)("facts that may be outdated, on $name", ({ createDatabase }) => {
  async function start() {
    const both = await ownerAndAgent(await createDatabase());
    await remember(both.agent, ...BACKGROUND);
    return both;
  }

  test("remember names the older fact, ends nothing, and gives edits that settle it", async () => {
    const server = await connect({ db: await createDatabase() });
    await remember(server, ...BACKGROUND);
    const [old] = await tell(server, port(9100));
    const reply = await server.result("remember", { facts: [port(9200)] });
    const [fresh] = reply.structuredContent.facts;
    expect(fresh.conflicts).toEqual([{ id: old.id, text: port(9100).text, learnedAt: expect.any(String) }]);
    expect(textOf(await server.result("recall", { query: "exporter" }))).toContain(`may be outdated by ${fresh.id}`);

    const [end, coexist] = textOf(reply).match(/\{.*?\}/g);
    const { change } = await server.call("revise", { edits: [JSON.parse(coexist)] });
    expect(marks(await recall(server, "exporter")).sort()).toEqual(
      [
        [old.id, undefined],
        [fresh.id, undefined],
      ].sort(),
    );
    await server.call("undo", { changes: [change] });
    expect(marks(await recall(server, "exporter"))).toEqual([
      [fresh.id, undefined],
      [old.id, fresh.id],
    ]);
    await server.call("revise", { edits: [JSON.parse(end)] });
    expect(marks(await recall(server, "exporter"))).toEqual([[fresh.id, undefined]]);
  });

  test("every read gives the newer first, through a chain, and the past reverses it", async () => {
    const { agent } = await start();
    const [a, b, c] = (await tell(agent, port(9100), port(9200), port(9300))).map(({ id }) => id);
    const found = await recall(agent, "9100");
    expect(found[0]).toMatchObject({ id: c, why: `newer than ${a}` });
    expect(found.at(-1)).toMatchObject({ id: a, outdatedBy: expect.any(String) });
    const paged = (await agent.pages("recall", { query: "9100", limit: 1 })).flatMap(({ results }) => results);
    expect(paged).toEqual(found);
    const opened = (await factsOf(agent, "Ledger")).map(({ id }) => id);
    expect(opened.indexOf(c)).toBeLessThan(Math.min(opened.indexOf(a), opened.indexOf(b)));
    expect([a, b]).toContain((await recall(agent, "which port did the exporter use previously"))[0].id);

    await agent.call("revise", { edits: [{ action: "end", id: b }] });
    expect(marks(await recall(agent, "9100"))).toEqual([
      [c, undefined],
      [a, c],
    ]);
  });

  test("a briefing puts the newer above a pinned older one, and gives each once", async () => {
    const { owner, agent } = await start();
    const [old] = await tell(owner, port(9100));
    await owner.call("pin", { ids: [old.id] });
    const [fresh] = await tell(agent, port(9200));
    const all = (await agent.pages("recall", { limit: 1 })).flatMap(({ results }) => results);
    expect(marks(all.slice(0, 2))).toEqual([
      [fresh.id, undefined],
      [old.id, fresh.id],
    ]);
    expect(all).toHaveLength(BACKGROUND.length + 2);
  });

  test("the prompt hook brings the newer, though only the older has the prompt's words", async () => {
    const { db, agent } = await start();
    const [old, fresh] = await tell(agent, port(9100), port(9200));
    const stdin = JSON.stringify({ session_id: "chat", hook_event_name: "UserPromptSubmit", prompt: "9100?" });
    const { stdout } = await cairn(["hook", "prompt", "--client", "claude-code"], { db, stdin });
    expect(marks(itemsIn(JSON.parse(stdout).hookSpecificOutput.additionalContext))).toEqual([
      [fresh.id, undefined],
      [old.id, fresh.id],
    ]);
  });

  test("explore marks a relation, and late news of the past is the older", async () => {
    const { agent } = await start();
    const job = (to: string, validFrom: string) => ({ about: "Mira", relation: "works_at", to, validFrom });
    const [now, then] = await tell(agent, job("Brightloom", "2024"), job("Oldmill", "2019"));
    expect(then.conflicts).toBeUndefined();
    expect(marks((await agent.call("explore", { from: "Mira" })).relations)).toEqual([
      [now.id, undefined],
      [then.id, now.id],
    ]);
    expect((await agent.call("inbox")).pairs[0].replaced).toEqual({ action: "end", id: then.id, validUntil: "2024" });
  });

  test("the inbox and tidy offer both answers, and both true is exported", async () => {
    const { owner, agent } = await start();
    await tell(agent, { about: "Mira", text: "Cycles to the office" });
    const [old] = await tell(agent, { about: "Mira", text: "Rents a desk at the harbour office" });
    const [fresh] = await tell(agent, {
      about: "Mira",
      text: "No longer has the desk at the harbour, and works from home now",
    });
    const pair = (await owner.call("inbox")).pairs.find(({ older }) => older.id === old.id);
    expect(pair).toMatchObject({ newer: { id: fresh.id }, replaced: { action: "end", id: old.id } });
    const outdated = async (client) =>
      (await client.call("tidy", { kinds: ["outdated"] })).findings.filter(({ facts }) =>
        facts[0].text.startsWith("Rents"),
      );
    expect(await outdated(owner)).toMatchObject([
      { fix: { input: { edits: [pair.replaced] } }, alternative: { input: { edits: [pair.bothTrue] } } },
    ]);

    await owner.call("revise", { edits: [pair.bothTrue] });
    expect(await outdated(owner)).toEqual([]);
    expect(
      (await owner.call("revise", { edits: [{ action: "coexist", id: fresh.id, with: old.id }] })).change,
    ).toBeUndefined();
    expect(await owner.failure("revise", { edits: [{ action: "coexist", id: old.id, with: old.id }] })).toBe(
      "invalid_input",
    );
    const copy = (await ownerAndAgent(await createDatabase())).owner;
    await copy.call("import", { file: fileOf(await exportOf(owner)) });
    await copy.call("index");
    expect(await factsOf(copy, "Mira")).toHaveLength(5);
    expect(await outdated(copy)).toEqual([]);
  });

  test("a pair goes when either fact is forgotten or corrected, and undo brings it back", async () => {
    const { agent } = await start();
    const [old, fresh] = await tell(agent, port(9100), port(9200));
    const mark = async () => (await factsOf(agent, "Ledger")).find(({ id }) => id === old.id).outdatedBy;
    const correct = (id: string) => ["revise", { edits: [{ action: "correct", id, text: "Has a mascot" }] }];
    for (const [name, input] of [["forget", { ids: [fresh.id] }], correct(old.id), correct(fresh.id)]) {
      const { change } = await agent.call(name, input);
      await agent.call("index");
      expect(await mark()).toBeUndefined();
      await agent.call("undo", { changes: [change] });
      expect(await mark()).toBe(fresh.id);
    }
  });

  test("what is said in one call, or imported as a list, makes no pair, but an imported change does", async () => {
    const { owner, agent } = await start();
    await remember(agent, port(9100), port(9200));
    const steps = range(8).map((at) => `Checklist item ${at} needs a signature`);
    await owner.call("import", { file: fileOf(memoryJsonl([entity("Audit", steps)])) });
    await owner.call("index");
    expect((await owner.call("inbox")).pairs).toBeUndefined();

    const lease = ["The rent is 900 euros a month", "The rent is 950 euros a month"];
    await owner.call("import", { file: fileOf(memoryJsonl([entity("Flat", lease)])) });
    await owner.call("index");
    expect((await owner.call("inbox")).pairs).toMatchObject([{ older: { text: lease[0] }, newer: { text: lease[1] } }]);
  });

  const home = (city: string, validFrom?: string) => ({ about: "Mira", text: `Lives in ${city}`, validFrom });

  test("the suggested end is the day the newer began, and the older is given with its start", async () => {
    const server = await connect({ db: await createDatabase() });
    const boss = (about: string, validFrom: string) => ({ about, relation: "manages", to: "Mira", validFrom });
    const [old] = await tell(server, boss("Priya", "2019"));
    const reply = textOf(await server.result("remember", { facts: [boss("Oskar", "2025-03")] }));
    expect(reply).toContain(`may outdate [${old.id}] "Priya -manages-> Mira" from 2019`);
    expect(JSON.parse(reply.match(/\{.*?\}/)[0])).toEqual({ action: "end", id: old.id, validUntil: "2025-03" });
  });

  test("a fact is outdated by its negation, but not by its repetition or by other work done", async () => {
    const { agent } = await start();
    const leads = (text: string) => ({ about: "Oskar", text });
    const [old, again, , fixed, not] = await tell(
      agent,
      leads("Leads the platform team"),
      leads("Oskar leads the platform team."),
      { about: "Priya", relation: "works_at", to: "Acme", toType: "company" },
      { about: "Priya", relation: "resolved", to: "Late invoices", toType: "incident", validFrom: "2025-03" },
      leads("No longer leads the platform team"),
    );
    expect([again.conflicts, fixed.conflicts]).toEqual([undefined, undefined]);
    expect(not.conflicts.map(({ id }) => id)).toContain(old.id);
  });

  test("one teammate's own fact does not outdate another's", async () => {
    const { agent } = await start();
    const moved = (about: string) => ({ about, text: "Moved from Dublin to Berlin" });
    const [old, other, own] = await tell(
      agent,
      { about: "User (alice)", text: "Lives in Dublin" },
      moved("User (bob)"),
      moved("User (alice)"),
    );
    expect(other.conflicts).toBeUndefined();
    expect(own.conflicts).toMatchObject([{ id: old.id }]);
  });

  test("a pair goes when the correction that made it is undone", async () => {
    const { agent } = await start();
    const [old, tea] = await tell(agent, home("Dublin"), { about: "Mira", text: "Likes oolong" });
    const mark = async () => (await factsOf(agent, "Mira")).find(({ id }) => id === old.id).outdatedBy;
    const { change } = await agent.call("revise", {
      edits: [{ action: "correct", id: tea.id, text: "Now lives in Berlin" }],
    });
    await agent.call("index");
    expect(await mark()).toBe(tea.id);
    await agent.call("undo", { changes: [change] });
    expect(await mark()).toBeUndefined();
  });

  test("an import of how things were does not outdate the news of a change", async () => {
    const { owner } = await start();
    const [current] = await tell(owner, { about: "Ledger", text: "Now runs on port 9090" });
    await owner.call("import", { file: fileOf(memoryJsonl([entity("Ledger", ["Runs on port 8080"])])) });
    await owner.call("index");
    const ports = (await factsOf(owner, "Ledger")).filter(({ text }) => text.includes("port"));
    expect(ports.map(({ outdatedBy }) => outdatedBy)).toEqual([undefined, current.id]);
  });

  test.each(["", "today"])("late news of the past comes after the present, for the query '%s'", async (query) => {
    const { agent } = await start();
    const [now, then] = await tell(agent, home("Berlin", "2025"), home("Dublin", "2019"));
    const all = (await agent.pages("recall", { query, limit: 1 })).flatMap(({ results }) => results);
    expect(marks(all.filter(({ id }) => [now.id, then.id].includes(id)))).toEqual([
      [now.id, undefined],
      [then.id, now.id],
    ]);
    expect(all).toHaveLength(BACKGROUND.length + 2);
  });

  test("far down a search, the newer is still brought along, once", async () => {
    const { agent } = await start();
    await remember(agent, ...range(70).map((at) => ({ about: `Crate ${at}`, text: "Marked 9100" })));
    const [old, fresh] = await tell(agent, port(9100), port(9200));
    const all = (await agent.pages("recall", { query: "9100", limit: 71 })).flatMap(({ results }) => results);
    expect(marks(all.slice(70))).toEqual([
      [fresh.id, undefined],
      [old.id, fresh.id],
    ]);
  });

  test("a server finds the pairs in what a profile wrote", async () => {
    const { db, agent } = await start();
    const profile = await connect({ db, args: ["--profile", "memory", "--project", "personal"] });
    for (const { about, text } of [port(9100), port(9200)])
      await profile.call("add_observations", { observations: [{ entityName: about, contents: [text] }] });
    await expect
      .poll(async () => (await agent.call("inbox")).pairs, { timeout: 20_000 })
      .toMatchObject([{ older: port(9100), newer: port(9200) }]);
  });

  modelTest("with a model, two changes of unrelated things make no pair", async () => {
    const server = await connect({ db: await createDatabase(), env: localModelEnv });
    const mine = (text: string) => ({ about: "me", text });
    await tell(server, mine("Has a cat called Miso"), mine("Prefers green tea"));
    const [bike] = await tell(server, mine("Sold the Honda and now gets around by e-bike"));
    await recall(server, "bike");
    const [editor, car] = await tell(server, mine("Switched to Zed"), mine("Now drives a Tesla"));
    expect((editor.conflicts ?? []).map(({ id }) => id)).not.toContain(bike.id);
    expect(car.conflicts[0].id).toBe(bike.id);
  });

  modelTest("with a model, a change in other words and under another entity is noticed", async () => {
    const server = await connect({ db: await createDatabase(), env: localModelEnv });
    await remember(server, ...BACKGROUND, { about: "Mira", text: "Drives an old diesel car to work" });
    await recall(server, "car");
    const [fresh] = await tell(server, { about: "Oskar", text: "Sold Mira's vehicle, so she now commutes by train" });
    expect(fresh.conflicts).toMatchObject([{ about: "Mira", text: "Drives an old diesel car to work" }]);
    const ids = (await factsOf(server, "Mira")).map(({ id }) => id);
    expect(ids[ids.indexOf(fresh.conflicts[0].id) - 1]).toBe(fresh.id);
  });
});
