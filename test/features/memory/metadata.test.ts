import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";

const tea = (metadata?: object, about = "Mira") => ({ facts: [{ about, text: "Prefers tea", metadata }] });

describe.each(databases)("metadata on $name", ({ createDatabase }) => {
  async function start(options = {}) {
    const db = await createDatabase();
    const [owner, agent] = [await actAs("owner", db, options), await actAs("agent", db, options)];
    const found = async (metadata: object, query?: string) => (await agent.call("recall", { query, metadata })).results;
    const texts = async (metadata: object, query?: string) => (await found(metadata, query)).map(({ text }) => text);
    const held = async (name = "Mira") => (await owner.call("open", { names: [name] })).entities[0].facts[0].metadata;
    return { owner, agent, found, texts, held };
  }

  test("a filter compares values as JSON, whatever their characters", async () => {
    const { agent, texts, held } = await start();
    const odd = `a'b"; -- %_\\ $1 ? \u0000 é😀`;
    const metadata = { n: 42, labels: ["a", "b"], order: { id: 7, paid: true }, none: null, [odd]: odd };
    await agent.call("remember", tea(metadata));
    await agent.call("remember", { facts: [{ about: "Oskar", text: "Plain" }] });
    expect(await held()).toEqual(metadata);
    for (const filter of [
      metadata,
      { n: 42 },
      { labels: "b" },
      { labels: ["b", "a"] },
      { order: { id: 7 } },
      { none: null },
    ])
      expect(await texts(filter)).toEqual(["Prefers tea"]);
    for (const filter of [
      { n: "42" },
      { n: 4 },
      { labels: "A" },
      { labels: ["a", "c"] },
      { id: 7 },
      { other: null },
      { [odd]: "%" },
      { constructor: {} },
    ])
      expect(await texts(filter)).toEqual([]);
    expect(await texts({}, "plain")).toEqual(["Plain"]);
  });

  test("a match far down the ranking is found, by words and by meaning", async () => {
    const vectorOf = (text: string) =>
      text.includes("kettle") ? [1, 0.5] : /tea|drink/.test(text) ? [1, 0] : [0, 0, 1];
    const { env } = await embeddingsServer({ vector: vectorOf });
    const { owner, texts } = await start({ embeddings: undefined, env });
    const facts = Array.from({ length: 300 }, (_, n) => ({ about: `P${n}`, text: "Green tea", metadata: { n } }));
    const text = "Once spilled some tea beside the old kettle in the hall";
    await owner.call("remember", { facts: [{ about: "Mira", text, metadata: { n: -1 } }, ...facts] });
    await owner.call("index");
    expect(await texts({}, "drink")).not.toContain(text);
    expect(await texts({ n: -1 }, "green tea")).toEqual([text]);
    expect(await texts({ n: -1 }, "drink")).toEqual([text]);
  });

  test("a repeat updates it, undo takes that back, and a pin holds it", async () => {
    const { owner, agent, held } = await start();
    const [{ id }] = (await agent.call("remember", tea({ a: 1, b: 1 }))).facts;
    expect((await agent.call("remember", tea({ b: 1, a: 1 }))).change).toBeUndefined();
    const again = await agent.call("remember", tea({ b: 2 }));
    expect(again.facts).toMatchObject([{ id, status: "known", reason: "Its metadata was updated." }]);
    expect(await held()).toEqual({ a: 1, b: 2 });
    await agent.call("undo", { changes: [again.change] });
    await owner.call("pin", { ids: [id] });
    expect((await agent.call("remember", tea({ b: 3 }))).facts[0].reason).toMatch(/Only the owner/);
    expect(await held()).toEqual({ a: 1, b: 1 });
  });

  test("it survives a proposal, a correction, a merge, an export and an import", async () => {
    const { owner, agent, held, found } = await start();
    await owner.call("policy", { name: "gated" });
    const [{ id }] = (await agent.call("remember", tea({ a: 1 }))).facts;
    await owner.call("keep", { ids: [id] });
    await owner.call("remember", tea({ b: 2 }, "Voss"));
    await owner.call("revise", { edits: [{ action: "merge", name: "Voss", into: "Mira" }] });
    await owner.call("revise", { edits: [{ action: "correct", id, text: "Prefers coffee" }] });
    await owner.call("ingest", { source: "note", text: "Coffee at ten.", metadata: { a: 1 } });
    expect(await held()).toEqual({ a: 1, b: 2 });
    const file = `${scratchFolder()}/all.jsonl`;
    await owner.call("export", { file });
    const other = await start();
    await other.owner.call("import", { file });
    const shown = (results) => results.map(({ text, metadata }) => [text, metadata]);
    expect(shown(await other.found({ a: 1 }))).toEqual(shown(await found({ a: 1 })));
    expect(await other.texts({ a: 1 })).toEqual(["Prefers coffee", "Coffee at ten."]);
  });

  test("passages have their delivery's, and so do the facts drawn from them", async () => {
    const { agent, texts, found } = await start();
    const say = (text: string, more = {}) =>
      agent.call("ingest", { source: "chat", messages: [{ speaker: "user", text }], ...more });
    await say("I live in Graz.", { metadata: { turn: 1 }, extract: true });
    await agent.runJobs({ once: true });
    await say("It rains.");
    await say("The boat is red.", { metadata: { turn: 2 } });
    const boat = { about: "Boat", text: "Is red", quote: "boat is red", metadata: { own: true } };
    await agent.call("remember", { source: "chat", facts: [boat] });
    expect(await texts({ turn: 1 })).toEqual(["User lives_in Graz", "It rains.", "I live in Graz."]);
    expect((await found({ turn: 2 })).map(({ metadata }) => metadata)).toEqual([{ turn: 2, own: true }, { turn: 2 }]);
    await say("It rains.", { metadata: { turn: 3 } });
    const { passages } = await agent.call("open", { source: "chat" });
    expect(passages.map(({ metadata }) => metadata.turn)).toEqual([1, 3, 2]);
  });

  test("a source with another's text keeps its own, and an earlier version is filtered too", async () => {
    const { agent, texts } = await start();
    const text = "The gate code is blue.";
    for (const source of ["a", "b"]) await agent.call("ingest", { source, text, metadata: { source } });
    expect(await texts({ source: "b" })).toEqual([text]);
    await agent.call("ingest", { source: "a", text: "Nothing now.", replace: true });
    expect(await texts({ source: "a" })).toEqual(["Nothing now."]);
    expect(await texts({ source: "a" }, "what was the gate code previously")).toContain(text);
    expect(await texts({ source: "c" }, "what was the gate code previously")).toEqual([]);
  });

  test("secrets are redacted, erased words go, and what cannot be stored is refused", async () => {
    const { owner, agent, held, texts } = await start();
    const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    const { notices } = await agent.call(
      "remember",
      tea({ password: "tulip-Harbor-91", list: [key], [key]: 1, mail: "zqwill" }),
    );
    expect(notices[0]).toMatch(/^3 secrets redacted/);
    await agent.call("ingest", { source: "note", text: "Hello.", metadata: { zqwill: "zqwill" } });
    expect((await owner.call("erase", { words: ["zqwill"] })).left).toEqual([]);
    expect(await held()).toEqual({ password: "[redacted]", list: ["[redacted]"], "[redacted]": 1, mail: "██████" });
    expect(await texts({ zqwill: "zqwill" })).toEqual([]);
    expect(await agent.failure("remember", tea({ long: "x".repeat(2 ** 14) }))).toBe("limit_exceeded");
    for (const bad of [[1], "text", JSON.parse('{"__proto__":1}')]) {
      expect(await agent.failure("remember", tea(bad))).toBe("invalid_input");
      expect(await agent.failure("recall", { metadata: bad })).toBe("invalid_input");
    }
  });
});
