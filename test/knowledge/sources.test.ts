import { describe, expect, test } from "vitest";
import { connect } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { factsOf, linesOf, range, recall } from "../support/graph.ts";

const standup = {
  source: "Standup #12",
  date: "2024-05-03",
  messages: [
    { ref: "m:1", speaker: "Mira", text: "I am allergic to walnuts. The invoices go out on Friday." },
    { ref: "m:2", speaker: "Oskar", text: "The harbour office is closed.", date: "2024-05-03T09:15:00+02:00" },
  ],
};
const allergy = { about: "Mira", text: "Has a nut allergy", quote: "I am allergic to walnuts" };

describe.each(databases)("sources and quotes on $name", ({ createDatabase }) => {
  async function start() {
    const server = await connect({ db: await createDatabase() });
    return { ...server, ingested: await server.call("ingest", standup) };
  }

  test("a conversation is searchable on return, one turn a result, with source, ref and date as given", async () => {
    const server = await start();
    expect(server.ingested).toEqual({
      change: expect.any(String),
      passages: 2,
      hints: [expect.stringContaining("undo"), expect.stringContaining("No facts were drawn")],
    });

    expect(await recall(server, "when do invoices go out?")).toMatchObject([
      {
        kind: "passage",
        text: expect.stringContaining(standup.messages[0].text),
        source: "Standup #12",
        ref: "m:1",
        date: "2024-05-03",
      },
    ]);
    expect(await recall(server, "what did Oskar say?")).toMatchObject([
      { ref: "m:2", date: "2024-05-03T09:15:00+02:00" },
    ]);
  });

  test("a long document is split into passages, and none of it is lost", async () => {
    const server = await start();
    const paragraphs = range(40).map((n) => `${"The tide comes in and goes out. ".repeat(12)}Marker${n}x ends it.`);
    const { passages } = await server.call("ingest", {
      source: "tides.md",
      title: "Tides",
      text: paragraphs.join("\n\n"),
    });
    expect(passages).toBeGreaterThan(1);

    for (const n of range(40)) {
      const [best] = await recall(server, `marker${n}x`);
      expect(best).toMatchObject({ kind: "passage", source: "tides.md", text: expect.stringContaining(`Marker${n}x`) });
    }
  });

  test("ingesting the same ref or the same text again adds nothing", async () => {
    const server = await start();
    const note = { source: "note", text: "The kettle leaks." };
    const chat = { source: "chat", messages: [{ speaker: "Mira", text: "No ref on this one." }] };
    await server.call("ingest", note);
    await server.call("ingest", chat);

    for (const input of [standup, note, chat]) {
      const again = await server.call("ingest", input);
      expect(again.passages, input.source).toBe(0);
      expect(again.change, input.source).toBeUndefined();
    }
    const longer = [...standup.messages, { ref: "m:3", speaker: "Mira", text: "See you on Monday." }];
    expect((await server.call("ingest", { ...standup, messages: longer })).passages).toBe(1);
    expect((await server.call("status")).counts).toMatchObject({ sources: 3, passages: 5 });
  });

  test("a quote found in its source becomes evidence; one that is not there is flagged", async () => {
    const server = await start();
    const invented = { about: "Mira", text: "Is a pilot", quote: "I fly for a living" };
    const { facts } = await server.call("remember", { source: standup.source, facts: [allergy, invented] });
    expect(facts[0].reason).toBeUndefined();
    expect(facts[1]).toMatchObject({ status: "added", reason: expect.stringMatching(/quote/i) });

    const [checked, flagged] = await factsOf(server, "Mira");
    expect(checked).toMatchObject({ source: standup.source, quote: allergy.quote });
    expect(checked.unverifiedQuote).toBeUndefined();
    expect(flagged.unverifiedQuote).toBe(true);
    expect(flagged.quote).toBeUndefined();
  });

  test("a quote is checked against its own source, not against another", async () => {
    const server = await start();
    await server.call("ingest", { source: "menu", text: "Soup of the day." });
    await server.call("remember", { source: "menu", facts: [allergy] });

    expect(await factsOf(server, "Mira")).toMatchObject([{ unverifiedQuote: true }]);
  });

  test.each(["fact", "entity"])("forgetting a quoted %s hides the span from recall, until undone", async (what) => {
    const server = await start();
    const { facts } = await server.call("remember", { source: standup.source, facts: [allergy] });

    const { change } = await server.call("forget", what === "fact" ? { ids: [facts[0].id] } : { names: ["Mira"] });
    expect(await recall(server, "walnuts")).toEqual([]);
    const [rest] = await recall(server, "invoices");
    expect(rest.text).toContain("The invoices go out on Friday.");
    expect(rest.text).not.toContain("walnuts");

    await server.call("undo", { changes: [change] });
    expect(await recall(server, "walnuts", { kinds: ["passage"] })).toMatchObject([
      { text: expect.stringContaining(standup.messages[0].text) },
    ]);
  });

  test("forgetting a source takes its passages and facts, but keeps a fact with other evidence", async () => {
    const server = await start();
    const invoices = { about: "Mira", text: "Sends invoices weekly", quote: "The invoices go out on Friday" };
    await server.call("remember", { source: standup.source, facts: [allergy, invoices] });
    await server.call("ingest", { source: "menu", text: "No nuts for Mira, please." });
    await server.call("remember", { source: "menu", facts: [{ ...allergy, quote: "No nuts for Mira" }] });
    const before = await factsOf(server, "Mira");

    const { change, forgotten } = await server.call("forget", { source: standup.source });
    expect(forgotten).toEqual({ entities: [], facts: 1, passages: 2 });
    expect(await factsOf(server, "Mira")).toMatchObject([
      { text: allergy.text, source: "menu", quote: "No nuts for Mira" },
    ]);
    expect(await recall(server, "harbour invoices walnuts")).toEqual([]);

    await server.call("undo", { changes: [change] });
    expect(await factsOf(server, "Mira")).toEqual(before);
    expect(await recall(server, "harbour")).toMatchObject([{ ref: "m:2" }]);
  });

  test("a forgotten source takes the facts that only named it, and can be ingested afresh", async () => {
    const server = await start();
    await server.call("remember", { source: standup.source, facts: [{ about: "Mira", text: "Came early" }] });
    await server.call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });

    await server.call("forget", { source: standup.source });
    expect(await linesOf(server, "Mira")).toEqual(["Prefers tea"]);
    expect((await server.call("ingest", standup)).passages).toBe(2);
  });
});
