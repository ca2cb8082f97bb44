import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { factsOf, range, remember } from "../../support/graph.ts";
import { cairn, cairnJson, launch } from "../../support/process.ts";
import { AT_TERMINAL, hasScript } from "../../support/terminal.ts";

function reviewAtTerminal(db: string) {
  const { child, output, finished } = launch(["review"], {
    wrapper: AT_TERMINAL,
    env: { CAIRN_DB: db, NO_COLOR: "1" },
  });
  let seen = 0;
  /** Types, then waits for some text that has not been printed before. */
  async function press(keys: string, expected: string) {
    child.stdin.write(keys);
    await expect.poll(() => output.stdout.slice(seen), { timeout: 20_000 }).toContain(expected);
    seen = output.stdout.indexOf(expected, seen) + expected.length;
  }
  return { press, output, finished };
}

describe.each(databases)("review on $name", ({ createDatabase }) => {
  test.skipIf(!hasScript)("keeps, rejects, edits, pins, skips and undoes by keyboard", async () => {
    const db = await createDatabase();
    const agent = await connect({ db, clientName: "editor" });
    await agent.call("ingest", {
      source: "chat",
      messages: [{ speaker: "Oskar", text: "I hear Mira likes tea a lot." }],
    });
    const loud = "Loud \x1b]0;title\x07\nsecond line";
    const texts = [loud, "Is a pirate", "Rwos", "Sails", "Swims"];
    await agent.call("remember", {
      source: "chat",
      facts: [
        ...texts.map((text) => ({ about: "Mira", text })),
        { about: "Mira", text: "Tea", quote: "likes tea" },
      ].reverse(),
    });

    const { press, output, finished } = reviewAtTerminal(db);
    await press("", "1 of 6");
    await press("s", "Is a pirate");
    await press("r", "Reason");
    await press("\x1b", "Is a pirate");
    await press("rA joke\r", "Rwos");
    await press("e", "Esc cancels");
    await press("\x7f\x7f\x7fows\r", "Sails");
    await press("p", "Swims");
    await press("r", "Reason");
    await press("\r", "I hear Mira «likes tea» a lot.");
    await press("u", "Swims");
    await press("kk", "That was the last");
    await press("q", "Kept 3, pinned 1, rejected 1, skipped 1.");
    expect((await finished).code).toBe(0);
    expect(output.stdout).toContain("by editor");
    expect(output.stdout).toContain("Loud \\x1b]0;title\\x07 ⏎ second line");

    expect((await factsOf(agent, "Mira")).map(({ text, standing }) => [text, standing])).toEqual([
      ["Tea", "kept"],
      ["Swims", "kept"],
      ["Sails", "pinned"],
      ["Rows", "kept"],
      [loud, "unreviewed"],
    ]);
    expect((await remember(agent, { about: "Mira", text: "Is a pirate" })).facts).toMatchObject([
      { status: "rejected", reason: expect.stringContaining("A joke") },
    ]);
  });

  test.skipIf(!hasScript)("says what a fact ends, and shows it again if it changed under its card", async () => {
    const db = await createDatabase();
    const agent = await connect({ db });
    const { ids } = await remember(agent, { about: "Mira", text: "Allergic to nuts" });
    const [id] = (await remember(agent, { about: "Mira", text: "Likes hiking", replaces: ids[0] })).ids;

    const { press, finished } = reviewAtTerminal(db);
    await press("", "It has ended “Mira: Allergic to nuts”, which is unreviewed. Reject brings that back.");
    await agent.call("revise", { edits: [{ action: "correct", id, text: "Likes gin" }] });
    await press("k", "Likes gin");
    await press("q", "Kept 0,");
    expect((await finished).code).toBe(0);
  });

  test.skipIf(!hasScript)("keeps one connection's group across pages, and carries on after a refusal", async () => {
    const db = await createDatabase();
    const [editor, bot] = await Promise.all([connect({ db }), connect({ db, clientName: "bot" })]);
    const { ids } = await remember(editor, { about: "Oskar", text: "Stays" }, { about: "Oskar", text: "Goes" });
    await remember(bot, ...range(60).map((n) => ({ about: "Mira", text: `Note ${n}` })));

    const { press, finished } = reviewAtTerminal(db);
    await press("", "Note 59");
    await press("sa", "Keep 59 facts?");
    await press("n", "Note 58");
    await press("ay", "Oskar: Goes");
    await editor.call("forget", { ids: [ids[1]] });
    await press("k", "Nothing was changed");
    await press("\x03", "Kept 59, pinned 0, rejected 0, skipped 1.");
    expect((await finished).code).toBe(0);
    expect((await cairnJson(["inbox"], { db })).items.map(({ text }) => text)).toEqual(["Note 59", "Stays"]);
  });

  test.skipIf(!hasScript)("shows rules first, makes and unmakes them, and keeps none with a group", async () => {
    const db = await createDatabase();
    const agent = await connect({ db });
    const rules = ["Third", "Second", "First"].map((text) => ({ about: "api", text, rule: true }));
    await remember(agent, ...rules, { about: "api", text: "Older" }, { about: "api", text: "Newer" });

    const { press, finished } = reviewAtTerminal(db);
    await press("", "A rule:");
    await press("n", "Second");
    await press("a", "Keep 3 facts?");
    await press("n", "Second");
    await press("k", "Third");
    await press("s", "Newer");
    await press("m", "Older");
    await press("q", "Kept 3,");
    await finished;
    expect((await factsOf(agent, "api")).map(({ text, rule, standing }) => [text, rule, standing])).toEqual([
      ["Third", true, "unreviewed"],
      ["Second", true, "kept"],
      ["First", undefined, "kept"],
      ["Older", undefined, "unreviewed"],
      ["Newer", true, "kept"],
    ]);
  });

  test("without a terminal it needs --as-owner, and lists", async () => {
    const db = await createDatabase();
    await cairnJson(["remember", "Mira", "Rows\x1b[2J"], { db });
    expect(await cairn(["review"], { db })).toMatchObject({ code: 1, stderr: expect.stringContaining("--as-owner") });
    expect((await cairn(["review", "--as-owner"], { db })).stdout).toContain("Mira: Rows\\x1b[2J (by cli");
  });
});
