import { describe, expect, test } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { linesOf, recall, remember, subjects } from "../../support/graph.ts";

const names = ["Mira", "Oskar", "Ledger"];

describe.each(databases)("revise and forget on $name", ({ createDatabase }) => {
  async function start() {
    const server = await connect({ db: await createDatabase() });
    const { ids } = await remember(
      server,
      { about: "Mira", type: "person", tags: ["billing", "new"], text: "Prefers tea" },
      { about: "Mira", relation: "owns", to: "Ledger" },
      { about: "Oskar", relation: "mentors", to: "Mira" },
      { about: "Oskar", text: "Likes the harbour" },
    );
    const snapshot = () => server.call("open", { names });
    const revise = (...edits) => server.call("revise", { edits });
    return { ...server, ids, snapshot, revise, before: await snapshot() };
  }

  test("a correction takes the fact's place, and search follows it", async () => {
    const server = await start();
    await server.revise(
      { action: "correct", id: server.ids[0], text: "Prefers cocoa" },
      { action: "correct", id: server.ids[2], relation: "audits", to: "Ledger" },
    );

    expect(await linesOf(server, "Mira")).toEqual(["Prefers cocoa", "Mira owns Ledger"]);
    expect(await linesOf(server, "Ledger")).toEqual(["Mira owns Ledger", "Oskar audits Ledger"]);
    expect(await recall(server, "tea")).toEqual([]);
    expect(await subjects(server, "cocoa")).toEqual(["Mira"]);
  });

  test("an end with no date ends the fact now", async () => {
    const server = await start();
    await server.revise({ action: "end", id: server.ids[1] });

    expect(await linesOf(server, "Ledger")).toEqual([]);
    expect((await server.call("explore", { from: "Ledger" })).relations).toEqual([]);
  });

  test("rename, retype and tag apply in order, as one change that undo takes back", async () => {
    const server = await start();
    const { change } = await server.revise(
      { action: "rename", name: "Mira", newName: "Bernadette" },
      { action: "retype", name: "Bernadette", type: "engineer" },
      { action: "tag", name: "Bernadette", addTags: ["oncall"], removeTags: ["new"] },
    );

    expect((await server.call("open", { names: ["Bernadette"] })).entities).toMatchObject([
      { name: "Bernadette", type: "engineer", tags: ["billing", "oncall"] },
    ]);
    expect(await linesOf(server, "Oskar")).toEqual(["Oskar mentors Bernadette", "Likes the harbour"]);
    expect((await recall(server, "Bernadette")).map(({ id }) => id)).toEqual(
      expect.arrayContaining(server.ids.slice(0, 3)),
    );

    await server.call("undo", { changes: [change] });
    expect(await server.snapshot()).toEqual(server.before);
    expect(await recall(server, "Bernadette")).toEqual([]);
  });

  test("an edit that alters nothing is no change", async () => {
    const server = await start();
    const { change } = await server.revise(
      { action: "retype", name: "Mira", type: "person" },
      { action: "merge", name: "Mira", into: "Mira" },
      { action: "tag", name: "Mira", addTags: ["billing"], removeTags: ["absent"] },
      { action: "correct", id: server.ids[0], text: "Prefers tea" },
    );

    expect(change).toBeUndefined();
  });

  test("an edit with an unknown or taken target fails by name, and so does the rest of its call", async () => {
    const server = await start();
    const good = { action: "retype", name: "Ledger", type: "service" };
    const bad = [
      [{ action: "correct", id: server.ids[1], to: "Nobody" }, "Nobody"],
      [{ action: "retype", name: "Nobody", type: "ghost" }, "Nobody"],
      [{ action: "merge", name: "Mira", into: "Nobody" }, "Nobody"],
      [{ action: "rename", name: "Mira", newName: "Oskar" }, "Oskar"],
      [{ action: "end", id: "no-such-fact" }, "no-such-fact"],
    ];

    for (const [edit, named] of bad) expect(await server.refusal("revise", { edits: [good, edit] })).toContain(named);
    expect(await server.snapshot()).toEqual(server.before);
  });

  test("forget says what went and what it could not find, and leaves no trace in any read", async () => {
    const server = await start();
    const result = await server.result("forget", { names: ["Mira", "Mirra"] });

    expect(result.structuredContent).toMatchObject({
      change: expect.any(String),
      forgotten: { entities: ["Mira"], facts: 3, passages: 0 },
      missing: ["Mirra"],
    });
    expect(textOf(result)).toContain("Mirra");
    expect(await linesOf(server, "Oskar")).toEqual(["Likes the harbour"]);
    expect(await recall(server, "Mira tea owns mentors")).toEqual([]);
    expect((await server.call("explore", { from: "Oskar", depth: 3 })).relations).toEqual([]);
    expect((await server.call("status")).counts).toMatchObject({ entities: 2, facts: 1 });
  });

  test("forgetting a fact keeps its entity; a dry run, or nothing found, is no change", async () => {
    const server = await start();
    const input = { ids: [server.ids[0], "no-such-fact"] };
    const outcome = { forgotten: { entities: [], facts: 1, passages: 0 }, missing: ["no-such-fact"] };

    const dry = await server.call("forget", { ...input, dryRun: true });
    expect(dry).toMatchObject(outcome);
    expect(dry.change).toBeUndefined();
    expect(await server.snapshot()).toEqual(server.before);

    expect(await server.call("forget", input)).toMatchObject(outcome);
    expect(await linesOf(server, "Mira")).toEqual(["Mira owns Ledger", "Oskar mentors Mira"]);

    const again = await server.call("forget", { ...input, source: "no-such-source" });
    expect(again.missing).toEqual([...input.ids, "no-such-source"]);
    expect(again.change).toBeUndefined();
  });
});
