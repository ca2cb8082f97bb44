import { describe, expect, test } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { factsOf, linesOf, recall, remember } from "../../support/graph.ts";

describe.each(databases)("remember and open on $name", ({ createDatabase }) => {
  const start = async () => connect({ db: await createDatabase(), clientName: "editor" });

  test("creates missing entities, and gives every fact a source, a time and a writer", async () => {
    const server = await start();
    const before = Date.now();
    const { change, created, facts } = await server.call("remember", {
      source: "Standup, 3 May",
      facts: [
        { about: "Mira", type: "person", tags: ["billing"], text: "Prefers tea" },
        { about: "Mira", relation: "owns", to: "Ledger", toType: "service" },
        { about: "Kettle", text: "Leaks" },
      ],
    });
    expect(change).toEqual(expect.any(String));
    expect(created).toEqual(["Mira", "Ledger", "Kettle"]);
    expect(facts.map(({ status }) => status)).toEqual(["added", "added", "added"]);

    const trace = { source: "Standup, 3 May", writer: "editor", learnedAt: expect.any(String), standing: "unreviewed" };
    const tea = { id: facts[0].id, about: "Mira", text: "Prefers tea", ...trace };
    const owns = { id: facts[1].id, about: "Mira", relation: "owns", to: "Ledger", ...trace };
    const opened = await server.call("open", { names: ["Mira", "Ledger", "Kettle", "Nobody"] });
    expect(opened).toEqual({
      entities: [
        { name: "Mira", type: "person", tags: ["billing"], facts: [tea, owns] },
        { name: "Ledger", type: "service", tags: [], facts: [owns] },
        { name: "Kettle", type: "thing", tags: [], facts: [expect.objectContaining({ text: "Leaks" })] },
      ],
      missing: ["Nobody"],
    });
    expect(Date.parse(opened.entities[0].facts[0].learnedAt)).toBeGreaterThanOrEqual(before - 1000);

    expect(await server.call("status")).toMatchObject({
      project: "personal",
      projects: [{ name: "personal" }],
      counts: { entities: 3, facts: 3, sources: 0, passages: 0, unreviewed: 3 },
    });
  });

  test("the text form of a result holds what a model needs for its next call", async () => {
    const server = await start();
    const text = async (tool: string, input: object) => textOf(await server.result(tool, input));
    const written = await server.result("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    const { change, facts } = written.structuredContent;

    const expected = [
      [textOf(written), [change, facts[0].id, "Mira"]],
      [await text("open", { names: ["Mira", "Nobody"] }), [facts[0].id, "Prefers tea", "Nobody"]],
      [await text("recall", { query: "tea" }), [facts[0].id, "Mira", "Prefers tea"]],
      [await text("history", {}), [change, "editor"]],
      [await text("status", {}), ["personal"]],
    ];
    for (const [shown, parts] of expected) for (const part of parts) expect(shown).toContain(part);
  });

  test("an entity comes with its relations, incoming ones included", async () => {
    const server = await start();
    const { ids } = await remember(
      server,
      { about: "Mira", relation: "owns", to: "Ledger" },
      { about: "Oskar", relation: "mentors", to: "Mira" },
    );

    expect(await linesOf(server, "Mira")).toEqual(["Mira owns Ledger", "Oskar mentors Mira"]);
    expect((await recall(server, "Mira")).map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
  });

  test("a repeat is known, not stored again, and is no change", async () => {
    const server = await start();
    const tea = { about: "Mira", text: "Prefers tea" };
    const loop = { about: "Mira", relation: "reminds", to: "Mira" };

    const first = await remember(server, tea, loop, tea, loop);
    expect(first.created).toEqual(["Mira"]);
    expect(first.facts.map(({ status }) => status)).toEqual(["added", "added", "known", "known"]);
    expect(first.ids.slice(2)).toEqual(first.ids.slice(0, 2));

    expect(await server.call("remember", { facts: [tea] })).toEqual({
      created: [],
      facts: [{ id: first.ids[0], status: "known" }],
      hints: ["Nothing changed."],
    });

    await remember(server, { about: "Mira", text: "Cycles to work" });
    expect(await linesOf(server, "Mira")).toEqual(["Prefers tea", "Mira reminds Mira", "Cycles to work"]);
    expect((await server.call("history")).changes).toHaveLength(2);
  });

  test("facts that are alike are all kept", async () => {
    const server = await start();
    const texts = ["backups are encrypted", "backups are not encrypted", "invoice due 3 May", "invoice due 8 May"];
    for (const text of texts) await remember(server, { about: "Ops", text });

    expect((await linesOf(server, "Ops")).sort()).toEqual(texts);
  });

  test("tags given later join the entity's own", async () => {
    const server = await start();
    await remember(server, { about: "Mira", type: "person", tags: ["billing"], text: "Prefers tea" });
    await remember(server, { about: "Mira", tags: ["oncall", "billing"], text: "Cycles to work" });

    expect((await server.call("open", { names: ["Mira"] })).entities).toMatchObject([
      { type: "person", tags: ["billing", "oncall"] },
    ]);
  });

  test("an id is never used again, even after its fact is undone", async () => {
    const server = await start();
    const first = await remember(server, { about: "Mira", text: "Prefers tea" });
    await server.call("undo", { changes: [first.change] });
    await remember(server, { about: "Mira", text: "Prefers coffee" });

    expect((await factsOf(server, "Mira"))[0].id).not.toBe(first.ids[0]);
  });
});
