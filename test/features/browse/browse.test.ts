import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { range, remember } from "../../support/graph.ts";
import { cairnJson } from "../../support/process.ts";
import { serve } from "../../support/serve.ts";

describe.each(databases)("browsing on $name", ({ createDatabase }) => {
  async function start() {
    const db = await createDatabase();
    const server = await serve({ db });
    const as = (name: string) => server.rest({ headers: { "cairn-client": name, "cairn-connection": name } });
    const client = as("editor");
    const all = async (name: string, field: string, input: object = {}) =>
      (await client.pages(name, { limit: 2, ...input })).flatMap((page) => page[field]);
    return { db, server, as, client, all };
  }

  test("the inbox lists new facts newest first, beside their quotes, and by connection", async () => {
    const { as, client, all } = await start();
    const text = `${"Preamble. ".repeat(40)}Mira said that she prefers tea.${" Aside.".repeat(60)}`;
    await client.call("ingest", { source: "chat", messages: [{ speaker: "Oskar", text }] });
    await client.call("remember", { source: "chat", facts: [{ about: "Mira", text: "Tea", quote: "prefers tea" }] });
    const { ids } = await remember(as("chat"), ...range(5).map((n) => ({ about: "Oskar", text: `Note ${n}` })));
    await remember(client, { about: "Mira", text: "Rows" });

    const items = await all("inbox", "items");
    expect(items.map((item) => item.text)).toEqual(["Rows", "Note 4", "Note 3", "Note 2", "Note 1", "Note 0", "Tea"]);
    const { passage, writer, connection } = items.at(-1);
    expect([writer, passage.speaker, passage.source]).toEqual(["editor", "Oskar", "chat"]);
    expect(passage.text.slice(passage.start, passage.end)).toBe("prefers tea");
    expect(passage.text.length).toBeLessThan(text.length);
    expect((await all("inbox", "items", { connection })).map((item) => item.text)).toEqual(["Rows", "Tea"]);
    expect(await all("inbox", "items", { connection: items[1].connection })).toEqual(items.slice(1, 6));

    await client.call("revise", { edits: [{ action: "correct", id: ids[0], text: "Corrected" }] });
    expect(await client.call("inbox", { limit: 1 })).toMatchObject({
      items: [{ id: ids[0], text: "Corrected" }],
      totals: { unreviewed: { count: 7, capped: false } },
    });
  });

  test("the inbox narrows to one change, and a source opens at a passage", async () => {
    const { client, all } = await start();
    const { change } = await remember(client, ...range(3).map((n) => ({ about: "Oskar", text: `Note ${n}` })));
    await remember(client, { about: "Mira", text: "Rows" });
    expect((await all("inbox", "items", { change })).map((item) => item.text)).toEqual(["Note 2", "Note 1", "Note 0"]);

    await client.call("ingest", { source: "chat", messages: range(6).map((n) => ({ speaker: "Mira", text: `${n}` })) });
    const passages = await all("source", "passages", { name: "chat" });
    expect(await all("source", "passages", { name: "chat", at: passages[1].id })).toEqual(passages);
    expect(await all("source", "passages", { name: "chat", at: passages[3].id })).toEqual(passages.slice(3));
  });

  test("proposals lead the owner's inbox, and others are told only how many there are", async () => {
    const { server, client } = await start();
    await client.call("ingest", { source: "chat", text: "Mira said that she sails." });
    await remember(client, { about: "Mira", text: "Rows" }, { about: "Mira", text: "Swims" });
    const [owner, agent] = [
      server.rest({ token: await server.token("owner") }),
      server.rest({ token: await server.token("agent") }),
    ];
    await owner.call("policy", { name: "gated" });
    const facts = ["Sails", "Dives"].map((text) => ({ about: "Mira", text, quote: "she sails" }));
    const { change } = await agent.call("remember", { source: "chat", facts });
    const pending = { standing: "pending", passage: { start: 15, end: 24 }, reason: expect.any(String) };
    const expected = [
      { text: "Dives", ...pending },
      { text: "Sails", ...pending },
      { text: "Swims" },
      { text: "Rows" },
    ];
    for (const limit of [1, 2, 3])
      expect((await owner.pages("inbox", { limit })).flatMap(({ items }) => items)).toMatchObject(expected);
    const { connection } = (await owner.call("inbox")).items[0];
    expect((await owner.call("inbox", { connection })).items).toMatchObject(expected.slice(0, 2));
    expect(await agent.call("inbox")).toMatchObject({ items: expected.slice(2), totals: { proposals: { count: 2 } } });
    expect((await owner.call("change", { id: change })).differences).toMatchObject([
      { kind: "proposal", after: { text: "Mira: Sails" } },
      { kind: "proposal" },
    ]);
  });

  test("an entity shows its aliases, and facts that have ended", async () => {
    const { client, all } = await start();
    await remember(
      client,
      { about: "Mira", type: "person", relation: "lives_in", to: "Porto", validFrom: "2020" },
      { about: "Mira", relation: "lives_in", to: "Graz", validFrom: "2024" },
      { about: "Oskar", relation: "mentors", to: "Mira" },
      { about: "Mira", relation: "trusts", to: "Mira" },
      { about: "M. Voss", text: "Prefers tea" },
    );
    await client.call("revise", { edits: [{ action: "merge", name: "M. Voss", into: "Mira" }] });
    expect(await client.call("entity", { name: "m. voss", only: "facts" })).toMatchObject({
      name: "Mira",
      aliases: ["M. Voss"],
      counts: { facts: 1, links: 4 },
      facts: [{ text: "Prefers tea" }],
    });
    expect(await all("entity", "facts", { name: "Mira", only: "links" })).toMatchObject([
      { relation: "trusts" },
      { about: "Oskar" },
      { to: "Graz" },
      { to: "Porto", validUntil: "2024" },
    ]);
    expect((await client.post("entity", { name: "Nobody" })).status).toBe(404);
  });

  test("entities come by age, name and label, and the labels in use follow edits, undo and erase", async () => {
    const { db, client, all } = await start();
    const people = ["Mira", "Émile", "Milo", "Emil", "Oskar"];
    await remember(client, ...people.map((about) => ({ about, type: "person", text: "Here" })));
    await remember(client, { about: "Mill", type: "place", tags: ["old"], text: "Grinds" });
    const names = async (input: object) => (await all("entities", "entities", input)).map(({ name }) => name);
    expect(await names({})).toEqual(["Mill", ...people.toReversed()]);
    expect(await names({ prefix: "" })).toEqual(["Emil", "Émile", "Mill", "Milo", "Mira", "Oskar"]);
    expect(await names({ prefix: "MI", types: ["person"], limit: 1 })).toEqual(["Milo", "Mira"]);
    expect(await names({ tags: ["old"] })).toEqual(["Mill"]);

    const before = await client.call("entities");
    expect(before.tags).toEqual([{ name: "old", entities: 1 }]);
    const { change } = await client.call("forget", { names: ["Mill", "Milo"] });
    expect(await client.call("entities")).toMatchObject({ types: [{ name: "person", entities: 4 }], tags: [] });
    await client.call("undo", { changes: [change] });
    expect(await client.call("entities")).toEqual(before);

    const { pulse } = await client.call("pulse");
    await cairnJson(["erase", "--names", "Mill", "--as-owner"], { db });
    expect(await client.call("entities")).toMatchObject({ types: [{ name: "person", entities: 5 }], tags: [] });
    expect((await client.call("pulse")).pulse).not.toBe(pulse);
    expect(JSON.stringify(await client.call("change", { id: change }))).not.toMatch(/Mill|Grinds/);
  });

  test("a much-linked entity gives its true degree and a page of links, and a filter reaches its oldest", async () => {
    const { client, all } = await start();
    await remember(
      client,
      { about: "Hub", relation: "led_by", to: "Mira", toType: "person", validUntil: "2024" },
      ...range(2100).map((n) => ({ about: `Crate ${n}`, relation: "under", to: "Hub" })),
    );
    const first = await client.call("neighbours", { name: "Hub", limit: 10 });
    expect(first).toMatchObject({ degree: 2101, centre: first.nodes[0].id });
    expect([first.nodes.length, first.links.length]).toEqual([11, 10]);
    expect(first.nodes.slice(0, 2)).toMatchObject([{ links: { capped: true } }, { links: { count: 1 } }]);
    const links = await all("neighbours", "links", { name: "Hub", limit: 500 });
    expect([links.length, new Set(links.map(({ id }) => id)).size]).toEqual([2101, 2101]);
    expect(await all("neighbours", "links", { name: "Hub", types: ["person"] })).toMatchObject([
      { relation: "led_by", validUntil: "2024" },
    ]);
    const opening = await client.call("neighbours", { limit: 2 });
    expect(opening.nodes.map(({ name }) => name)).toEqual(["Crate 2099", "Crate 2098", "Hub"]);
    expect(opening.links).toHaveLength(2);
    expect((await client.call("inbox")).totals.unreviewed).toEqual({ count: 1000, capped: true });
  });

  test("a change reads as before and after, in the names of its time, and a dry undo previews the reverse", async () => {
    const { client, all } = await start();
    const { ids, change: added } = await remember(
      client,
      { about: "Mira", text: "Prefers tea" },
      { about: "Mira", relation: "knows", to: "Oskar" },
    );
    const { change } = await client.call("revise", {
      edits: [
        { action: "correct", id: ids[0], text: "Prefers coffee" },
        { action: "rename", name: "Mira", newName: "Mira Voss" },
      ],
    });
    const pairs = (differences) => differences.map(({ before, after }) => [before?.text, after?.text]);
    expect(pairs(await all("change", "differences", { id: added, limit: 1 }))).toEqual(
      ["Mira", "Oskar", "Mira: Prefers tea", "Mira -knows-> Oskar"].map((text) => [undefined, text]),
    );
    const edits = [
      ["Mira", "Mira Voss"],
      [undefined, "Mira is another name for Mira Voss"],
      ["Mira: Prefers tea", "Mira Voss: Prefers coffee"],
    ];
    expect(pairs(await all("change", "differences", { id: change }))).toEqual(edits);
    const { preview } = await client.call("undo", { changes: [change], dryRun: true });
    expect(pairs(preview)).toEqual(edits.map((pair) => pair.toReversed()));
  });

  test("a source shows its passages with the facts drawn from each, and forgotten words only to the owner", async () => {
    const { db, client, all } = await start();
    const lines = ["I live in Porto.", "My locker is number nine.", "See you."];
    for (const text of lines) await client.call("ingest", { source: "chat", messages: [{ speaker: "Mira", text }] });
    for (const source of ["agenda", "diary"]) await client.call("ingest", { source, title: "T", text: `A ${source}` });
    const { facts } = await client.call("remember", {
      source: "chat",
      facts: [
        { about: "Mira", relation: "lives_in", to: "Porto", quote: "live in Porto" },
        { about: "Mira", text: "Has locker 9", quote: "number nine" },
        { about: "Mira", text: "Is polite" },
      ],
    });
    await client.call("forget", { ids: [facts[1].id] });

    expect(await all("sources", "sources")).toMatchObject([
      { name: "agenda", title: "T" },
      { name: "chat", writer: "editor", counts: { passages: { count: 3 }, facts: { count: 2 } } },
      { name: "diary" },
    ]);
    expect(await all("source", "passages", { name: "chat" })).toMatchObject([
      { text: lines[0], facts: [{ to: "Porto", start: 2, end: 15 }] },
      { text: "My locker is ░░░░░░ ░░░░.", facts: [], masked: [{ start: 13, end: 24 }] },
      { text: lines[2] },
    ]);
    expect(await all("source", "facts", { name: "chat", show: "facts", limit: 1 })).toMatchObject([
      { to: "Porto" },
      { text: "Is polite" },
    ]);
    const token = (await cairnJson(["token", "create", "--role", "owner", "--as-owner"], { db })).token;
    const { passages } = await client.call("source", { name: "chat" }, { authorization: `Bearer ${token}` });
    expect(passages[1].text).toBe(lines[1]);
  });

  test("the pulse changes when another process writes to the project, and only then", async () => {
    const { db, client } = await start();
    expect(await client.call("pulse")).toMatchObject({ empty: true, pulse: (await client.call("pulse")).pulse });
    await remember(client, { about: "Mira", text: "Rows" });
    const before = await client.call("pulse");
    await remember(client, { about: "Mira", text: "Rows" });
    await cairnJson(["remember", "Mira", "Sails"], { db, project: "other" });
    expect(await client.call("pulse")).toEqual(before);
    await cairnJson(["remember", "Mira", "Sails"], { db });
    expect((await client.call("pulse")).pulse).not.toBe(before.pulse);
  });
});
