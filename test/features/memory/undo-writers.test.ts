import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const say = (writer, text: string, more = {}, source?: string) =>
  writer.call("remember", { facts: [{ about: "Mira", text, ...more }], source });
const move = (writer, to: string, validFrom?: string) =>
  writer.call("remember", { facts: [{ about: "Mira", relation: "lives_in", to, validFrom }] });
const mira = async (reader) => (await reader.call("open", { names: ["Mira"] })).entities[0];
const lines = async (reader) => (await mira(reader))?.facts.map(({ text, to }) => text ?? to);

describe.each(databases)("undo among several writers on $name", ({ createDatabase }) => {
  async function team() {
    const db = await createDatabase();
    const [owner, chat] = [await actAs("owner", db), await actAs("agent", db, { client: "chat" })];
    const editor = await actAs("agent", db, { client: "editor" });
    const undo = ({ connection }, more = {}) => owner.call("undo", { connection, ...more });
    return { db, owner, chat, editor, undo };
  }

  test("an entity stays for another writer's facts and tags, and goes with the last of them", async () => {
    const { owner, chat, editor, undo } = await team();
    const first = await say(chat, "Junk");
    const second = await say(chat, "More junk", { tags: ["junk"] });
    await say(editor, "Prefers tea", { type: "person", tags: ["team"] });

    expect((await undo(chat, { cascade: true })).undone).toEqual([second.change, first.change]);
    expect(await mira(owner)).toMatchObject({ type: "person", tags: ["team"], facts: [{ text: "Prefers tea" }] });
    await undo(editor);
    expect(await mira(owner)).toBeUndefined();
  });

  test("a forgotten entity joins the one that has since taken its name", async () => {
    const { owner, chat, editor, undo } = await team();
    await say(owner, "Prefers tea", { type: "person" });
    await say(owner, "Keeps bees");
    await chat.call("forget", { names: ["Mira"] });
    await say(editor, "Cycles");
    await say(editor, "Keeps bees");

    await undo(chat);
    expect(await mira(owner)).toMatchObject({ type: "person" });
    expect(await lines(owner)).toEqual(["Prefers tea", "Cycles", "Keeps bees"]);
    await undo(editor);
    expect(await lines(owner)).toEqual(["Prefers tea", "Keeps bees"]);
  });

  test("what was undone while another had forgotten it does not return", async () => {
    const { owner, chat, editor, undo } = await team();
    await say(owner, "Prefers tea");
    await say(chat, "Junk");
    await editor.call("forget", { names: ["Mira"] });

    await undo(chat);
    await undo(editor);
    expect(await lines(owner)).toEqual(["Prefers tea"]);
  });

  test("what the owner rejected stays rejected, and what they kept stays", async () => {
    const { owner, chat, undo } = await team();
    await chat.call("ingest", { source: "chat", text: "Mira is leaving. Mira keeps bees." });
    const wrong = await say(chat, "Is leaving", { quote: "Mira is leaving" }, "chat");
    const right = await say(chat, "Keeps bees", { quote: "Mira keeps bees" }, "chat");
    await say(chat, "Junk");
    await owner.call("reject", { ids: [wrong.facts[0].id] });
    await owner.call("keep", { ids: [right.facts[0].id] });

    expect((await undo(chat)).removed).toEqual({ entities: 0, facts: 1, passages: 1 });
    expect(await lines(owner)).toEqual(["Keeps bees"]);
    expect((await say(chat, "Is leaving")).facts).toMatchObject([{ status: "rejected" }]);
  });

  test("a rejection that took an entity's last fact does not keep an earlier one from returning", async () => {
    const { owner, chat, editor, undo } = await team();
    const tea = await say(editor, "Prefers tea");
    const junk = await say(chat, "Junk");
    await chat.call("forget", { ids: [tea.facts[0].id] });
    await owner.call("reject", { ids: [junk.facts[0].id] });

    await undo(chat);
    expect(await lines(owner)).toEqual(["Prefers tea"]);
  });

  test("a wrong value goes from between two others", async () => {
    const { db, owner, chat, editor, undo } = await team();
    await move(await actAs("agent", db), "Graz", "2010");
    await move(chat, "Paris", "2015");
    await move(editor, "Linz", "2020");

    await undo(chat);
    expect(await lines(owner)).toEqual(["Linz"]);
    const then = await owner.call("open", { names: ["Mira"], asOf: "2017" });
    expect(then.entities[0].facts).toMatchObject([{ to: "Graz", validUntil: "2020" }]);
    await undo(editor);
    expect(await lines(owner)).toEqual(["Graz"]);
  });

  test("a value that two writers stated ends the old one until both are undone", async () => {
    const { db, owner, chat, editor, undo } = await team();
    await move(await actAs("agent", db), "Graz");
    await move(chat, "Linz");
    await move(editor, "Linz");

    await undo(chat);
    expect(await lines(owner)).toEqual(["Linz"]);
    await undo(editor);
    expect(await lines(owner)).toEqual(["Graz"]);
  });

  test("a fact that two writers stated stands until both are undone", async () => {
    const { owner, chat, editor, undo } = await team();
    const { id } = (await say(chat, "Prefers tea")).facts[0];
    expect((await say(chat, "Prefers tea")).change).toBeUndefined();
    expect(await say(editor, "prefers tea")).toMatchObject({
      change: expect.any(String),
      facts: [{ status: "known" }],
    });
    expect((await say(editor, "Prefers tea")).change).toBeUndefined();

    await undo(chat);
    expect((await mira(owner)).facts).toMatchObject([{ id, writer: "editor" }]);
    await undo(editor);
    expect(await mira(owner)).toBeUndefined();
  });

  test("a profile's or an import's repeat holds a fact up too", async () => {
    const { db, owner, chat, editor, undo } = await team();
    for (const text of ["Prefers tea", "Keeps bees", "Junk"]) await say(chat, text);
    const profile = await connect({ db, profile: "memory" });
    await profile.call("add_observations", { observations: [{ entityName: "Mira", contents: ["Prefers tea"] }] });
    const text = JSON.stringify({ type: "entity", name: "Mira", entityType: "thing", observations: ["Keeps bees"] });
    await editor.call("import", { text });
    await editor.runJobs();

    await undo(chat);
    expect(await lines(owner)).toEqual(["Prefers tea", "Keeps bees"]);
  });

  test.each(["forget", "erase"])("a fact outlives %s of its source while another's word stands", async (remove) => {
    const { owner, chat, editor } = await team();
    for (const text of ["Prefers tea", "Keeps bees", "Cycles"]) await say(chat, text, {}, "gossip");
    await say(editor, "Prefers tea", {}, "diary");
    await say(editor, "Keeps bees", {}, "gossip");

    await owner.call(remove, { source: "gossip" });
    expect((await mira(owner)).facts).toMatchObject([{ text: "Prefers tea" }]);
    if (remove === "erase") return;
    await owner.call("forget", { source: "diary" });
    expect((await lines(owner)) ?? []).toEqual([]);
  });

  test("an agent's since takes only its own work, unless told otherwise", async () => {
    const { owner, chat, editor } = await team();
    await say(chat, "Junk");
    await say(editor, "Prefers tea");

    expect((await chat.call("undo", { since: "1h", everyone: true, dryRun: true })).writers).toEqual([
      `chat (connection ${chat.connection})`,
      `editor (connection ${editor.connection})`,
    ]);
    expect((await chat.call("undo", { since: "1h" })).notices).toEqual([expect.stringContaining("1 change by editor")]);
    expect(await lines(owner)).toEqual(["Prefers tea"]);
  });

  test("commands are one writer", async () => {
    const { db, owner, editor } = await team();
    const run = (...args: string[]) => cairnJson(args, { db });
    await run("remember", "Mira", "Junk");
    expect((await run("remember", "Mira", "Junk")).change).toBeUndefined();
    await say(editor, "Prefers tea");

    await run("undo", "--since", "1h");
    expect(await lines(owner)).toEqual(["Prefers tea"]);
  });

  test("an export that comes back brings nothing forgotten to life", async () => {
    const [a, b] = [await actAs("owner", await createDatabase()), await actAs("owner", await createDatabase())];
    async function carry(from, to, options = {}) {
      const file = join(scratchFolder(), "memory.jsonl");
      await from.call("export", { file });
      return to.call("import", { file, ...options });
    }
    const tea = await say(a, "Prefers tea");
    await say(a, "Cycles");
    const facts = ["Oskar", "Ines"].map((about) => ({ about, relation: "knows", to: "Mira" }));
    await a.call("remember", { facts });
    await a.call("ingest", { source: "gossip", text: "The kettle leaks." });
    await say(b, "Keeps bees");
    await carry(a, b);
    await b.call("remember", { facts: [{ about: "Ines", text: "Sails" }] });
    await a.call("forget", { ids: [tea.facts[0].id], names: ["Oskar", "Ines"], source: "gossip" });

    const dry = await carry(b, a, { dryRun: true });
    const { added, skipped } = await carry(b, a);
    expect(added).toEqual({ entities: 1, observations: 2, relations: 0, sources: 0, passages: 0 });
    expect(skipped).toHaveLength(4);
    expect(dry).toMatchObject({ added, skipped });
    expect(await lines(a)).toEqual(["Cycles", "Keeps bees"]);
    expect((await a.call("open", { names: ["Oskar", "Ines"] })).missing).toEqual(["Oskar"]);
    expect((await carry(b, a)).change).toBeUndefined();
  });

  test.each(["an agent", "the owner"])("a replaced fact stays ended while %s repeats its successor", async (who) => {
    const { owner, chat, editor } = await team();
    const [van] = (await say(chat, "Drives a van")).facts;
    const { change } = await say(chat, "Has no car", { replaces: van.id });
    const repeat = await say(who === "an agent" ? editor : owner, "Has no car");
    await owner.call("undo", { changes: [change] });
    expect(await lines(owner)).toEqual(["Has no car"]);
    await owner.call("undo", { changes: [repeat.change] });
    expect(await lines(owner)).toEqual(["Drives a van"]);
  });

  test("a forgotten source hands its fact to the writer who repeated it", async () => {
    const { owner, chat, editor, undo } = await team();
    await say(owner, "Cycles");
    await say(chat, "Keeps bees", {}, "s1");
    await say(editor, "Keeps bees", {}, "s2");
    const { change } = await owner.call("forget", { source: "s1" });
    await undo(editor);
    expect(await lines(owner)).toEqual(["Cycles"]);
    await owner.call("undo", { changes: [change] });
    expect(await lines(owner)).toEqual(["Cycles", "Keeps bees"]);
  });

  test("standing goes with a forgotten source, unless the owner gave it apart", async () => {
    const { owner, chat, editor } = await team();
    await say(owner, "Keeps bees", {}, "s1");
    const [kept] = (await say(chat, "Cycles", {}, "s1")).facts;
    await owner.call("keep", { ids: [kept.id] });
    for (const text of ["Keeps bees", "Cycles"]) await say(editor, text, {}, "s2");
    await owner.call("forget", { source: "s1" });
    const { facts } = await mira(owner);
    expect(facts.filter(({ standing }) => standing === "kept").map(({ text }) => text)).toEqual(["Cycles"]);
    expect(facts).toHaveLength(2);
  });

  test.each(["cairn", "markdown"])("a fact that a %s import knew outlives its first writer", async (format) => {
    const { db, owner, chat, undo } = await team();
    const [other, path] = [await createDatabase(), join(scratchFolder(), "out")];
    await cairnJson(["remember", "Mira", "Keeps bees"], { db: other });
    expect((await cairn(["export", path, "--format", format], { db: other })).code).toBe(0);
    await say(chat, "Keeps bees");
    const { change } = await cairnJson(["import", path], { db });
    expect((await cairnJson(["import", path], { db })).change).toBeUndefined();
    await undo(chat);
    expect(await lines(owner)).toEqual(["Keeps bees"]);
    await owner.call("undo", { changes: [change] });
    expect((await lines(owner)) ?? []).toEqual([]);
  });

  test("an undo says which facts stay for another writer, and does not count them as restored", async () => {
    const { db, chat, editor, undo } = await team();
    const { change, facts } = await say(chat, "Keeps bees");
    await say(editor, "Keeps bees");
    expect(await undo(chat, { dryRun: true })).toMatchObject({ stayed: [facts[0].id], restored: { facts: 0 } });
    const { stdout } = await cairn(["undo", change], { db });
    expect(stdout).toContain(`Staying, as another writer or source said so too: ${facts[0].id}.`);
    expect(stdout).not.toContain("restored");
  });
});
