import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { linesOf, recall, remember } from "../../support/graph.ts";

const note = async (server, about: string, text: string) => (await remember(server, { about, text })).change;
const changeIds = async (server, input = {}) => (await server.call("history", input)).changes.map(({ id }) => id);

/** A time after every change so far, and before the next. */
async function checkpoint() {
  await sleep(5);
  const time = new Date().toISOString();
  await sleep(5);
  return time;
}

describe.each(databases)("history and undo on $name", ({ createDatabase }) => {
  const start = async () => connect({ db: await createDatabase() });
  async function twoWindows() {
    const db = await createDatabase();
    return Promise.all(["editor", "chat"].map((clientName) => connect({ db, clientName })));
  }

  test("history lists changes newest first, by entity, time, writer or connection", async () => {
    const [editor, chat] = await twoWindows();
    const first = await note(editor, "Mira", "Prefers tea");
    const second = await note(chat, "Oskar", "Likes the harbour");
    const since = await checkpoint();
    const third = (await remember(chat, { about: "Oskar", relation: "mentors", to: "Mira" })).change;
    const fourth = (await editor.call("forget", { names: ["Mira"] })).change;
    const { connection } = await editor.call("status");

    const { changes } = await chat.call("history");
    expect(changes.map(({ id }) => id)).toEqual([fourth, third, second, first]);
    expect(changes[0]).toMatchObject({
      writer: "editor",
      connection,
      operation: "forget",
      summary: expect.stringMatching(/\w/),
    });
    expect(Date.parse(changes[0].at)).toBeGreaterThan(Date.parse(since));

    expect(await changeIds(chat, { since })).toEqual([fourth, third]);
    expect(await changeIds(chat, { writer: "chat" })).toEqual([third, second]);
    expect(await changeIds(chat, { connection })).toEqual([fourth, first]);
    // What became of a forgotten entity is the question that history is most often asked.
    expect(await changeIds(chat, { about: "Mira" })).toEqual([fourth, third, first]);
  });

  test("brings back an entity that another window forgot, with its links", async () => {
    const [editor, chat] = await twoWindows();
    await remember(editor, { about: "Mira", text: "Prefers tea" }, { about: "Oskar", relation: "mentors", to: "Mira" });
    const names = ["Mira", "Oskar"];
    const before = await editor.call("open", { names });

    const { change } = await chat.call("forget", { names: ["Mira"] });
    expect((await editor.call("open", { names })).missing).toEqual(["Mira"]);
    expect(await recall(editor, "tea")).toEqual([]);

    expect(await editor.call("undo", { changes: [change] })).toEqual({
      change: expect.any(String),
      undone: [change],
      restored: { entities: 1, facts: 2, passages: 0 },
      removed: { entities: 0, facts: 0, passages: 0 },
      hints: [expect.stringContaining("undo takes it back")],
    });
    expect(await chat.call("open", { names })).toEqual(before);
    expect(await recall(chat, "tea")).toMatchObject([{ about: "Mira" }]);
  });

  test("an undo is a change of its own, which can be undone", async () => {
    const server = await start();
    const { change } = await server.call("ingest", { source: "note", text: "The kettle leaks." });
    const before = await recall(server, "kettle");

    const undo = await server.call("undo", { changes: [change] });
    expect(undo.removed.passages).toBe(1);
    expect(await recall(server, "kettle")).toEqual([]);
    expect((await server.call("history")).changes).toMatchObject([
      { id: undo.change, operation: "undo" },
      { id: change, undoneBy: undo.change },
    ]);

    await server.result("undo", { changes: [change] });
    expect(await changeIds(server), "undoing it twice does nothing").toEqual([undo.change, change]);

    await server.call("undo", { changes: [undo.change] });
    expect(await recall(server, "kettle")).toEqual(before);
  });

  test("later work that builds on a change blocks its undo, unless cascade is set", async () => {
    const server = await start();
    const created = await note(server, "Mira", "Prefers tea");
    const later = await note(server, "Mira", "Cycles to work");
    await note(server, "Oskar", "Likes the harbour");

    const message = await server.refusal("undo", { changes: [created] });
    expect(message).toContain(later);
    expect(message).toContain("cascade");

    const dry = await server.call("undo", { changes: [created], cascade: true, dryRun: true });
    expect(dry.change).toBeUndefined();
    expect(dry.undone.toSorted()).toEqual([created, later].sort());
    expect(dry.removed).toEqual({ entities: 1, facts: 2, passages: 0 });
    expect(await linesOf(server, "Mira")).toEqual(["Prefers tea", "Cycles to work"]);

    expect(await server.call("undo", { changes: [created], cascade: true })).toMatchObject({
      undone: dry.undone,
      removed: dry.removed,
    });
    expect((await server.call("open", { names: ["Mira", "Oskar"] })).missing).toEqual(["Mira"]);
  });

  test("a refusal counts a chain of edits, and its cascade lists only some", async () => {
    const server = await start();
    const { change, facts } = await server.call("remember", { facts: [{ about: "Mira", text: "Has 0 cats" }] });
    for (let cats = 1; cats <= 20; cats++)
      await server.call("revise", { edits: [{ action: "correct", id: facts[0].id, text: `Has ${cats} cats` }] });

    expect(await server.refusal("undo", { changes: [change] })).toContain("In all, 20 later changes are in the way.");
    expect(await linesOf(server, "Mira")).toEqual(["Has 20 cats"]);
    const reply = await server.result("undo", { changes: [change], cascade: true });
    expect(reply.structuredContent.undone).toHaveLength(21);
    expect(reply.content[0].text).toMatch(/^Undid [^:]* and \d+ more:/);
  });

  test("a change in the middle goes alone when nothing builds on it", async () => {
    const server = await start();
    const changes = [];
    for (const text of ["One", "Two", "Three"]) changes.push(await note(server, "Mira", text));

    expect(await server.refusal("undo", { changes: [changes[1], "no-such-change"] })).toContain("no-such-change");
    const undo = await server.call("undo", { changes: [changes[1]] });
    expect(await linesOf(server, "Mira")).toEqual(["One", "Three"]);

    await server.call("undo", { changes: [undo.change] });
    expect(await linesOf(server, "Mira")).toEqual(["One", "Two", "Three"]);
  });

  test("a forgotten entity does not come back over a new one of its name", async () => {
    const server = await start();
    await note(server, "Mira", "The first");
    const { change } = await server.call("forget", { names: ["Mira"] });
    const newcomer = await note(server, "Mira", "The second");

    expect(await server.refusal("undo", { changes: [change] })).toContain(newcomer);
    await server.call("undo", { changes: [change], cascade: true });
    expect(await linesOf(server, "Mira")).toEqual(["The first"]);
  });

  test("takes back all that one connection did, or all since a time", async () => {
    const [editor, chat] = await twoWindows();
    await note(editor, "Mira", "Prefers tea");
    await note(chat, "Mira", "Junk");
    await note(editor, "Mira", "Cycles to work");
    await chat.call("revise", { edits: [{ action: "tag", name: "Mira", addTags: ["junk"] }] });

    expect((await editor.call("undo", { connection: "idle" })).notices).toEqual([
      expect.stringContaining('No change in project "personal" matches'),
    ]);
    const { connection } = await chat.call("status");
    expect((await editor.call("undo", { connection })).undone).toHaveLength(2);
    const kept = await editor.call("open", { names: ["Mira"] });
    expect(kept.entities).toMatchObject([{ tags: [], facts: [{ text: "Prefers tea" }, { text: "Cycles to work" }] }]);

    const since = await checkpoint();
    await note(editor, "Mira", "More junk");
    await chat.call("forget", { names: ["Mira"] });
    expect((await editor.call("undo", { since, everyone: true })).undone).toHaveLength(2);
    expect(await editor.call("open", { names: ["Mira"] })).toEqual(kept);
  });
});
