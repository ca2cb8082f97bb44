import { describe, expect, test } from "vitest";
import { connect } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { entity, linesOf, range, recall, remember, subjects } from "../support/graph.ts";
import { ownerAndAgent } from "../support/owner.ts";

const awkward = ["a\u0000b", "a\ud800b"];

describe.each(databases)("arguments on $name", ({ createDatabase }) => {
  const start = async (profile?: string) => connect({ db: await createDatabase(), profile });

  test("native tools take a list or a number in a string, null for absent, and no arguments", async () => {
    const server = await start();
    const facts = range(7).map((n) => ({ about: "Mira", text: `Tea number ${n}`, type: null, validFrom: null }));
    await server.call("remember", { facts: JSON.stringify(facts), source: null, project: null });

    expect(await recall(server, "tea", { limit: "5", asOf: null, tags: null })).toHaveLength(5);
    await server.call("forget", { names: '["Mira"]', dryRun: "true" });
    expect((await server.result("status")).structuredContent.counts).toMatchObject({ entities: 1, facts: 7 });
  });

  test("broken JSON in a string is refused with the parser's reason, and is not quoted", async () => {
    const { agent } = await ownerAndAgent(await createDatabase());
    for (const parameters of ["{name: hunter2}", "name=hunter2", "{“name”: “hunter2”}"]) {
      const { text } = await agent.call("cypher", { query: "RETURN $name", parameters }).catch((error) => error);
      expect(text).toMatch(/parameters must be a JSON object, .* not valid JSON: \w.*\n.*double quotes/);
      expect(text).not.toContain("hunter2");
    }
    await expect(agent.call("open", { names: "['Mira']" })).rejects.toThrow(/names must be a JSON array/);
  });

  test("text that looks like JSON stays text", async () => {
    const server = await start();
    const texts = ["[1, 2]", "null", "5", '{"a": true}'];
    await remember(server, ...texts.map((text) => ({ about: "42", text })));

    expect(await linesOf(server, "42")).toEqual(texts);
  });

  test("the memory profile takes the same shapes, and names a missing field", async () => {
    const { call, result, refusal } = await start("memory");
    await call("create_entities", { entities: JSON.stringify([entity("Mira")]) });
    await call("add_observations", { observations: [{ entityName: "Mira", contents: ["Tea"], observations: null }] });

    const observations = [{ entityName: "Mira", contents: ["Coffee"] }, { contents: ["Cocoa"] }];
    expect(await refusal("add_observations", { observations })).toContain("entityName");
    expect(await refusal("add_observations", { observations: [{ entityName: "Mira" }] })).toContain("contents");
    expect(await refusal("create_entities", { entities: [{ ...entity("Oskar"), name: 7 }] })).toContain("name");
    expect((await result("read_graph")).structuredContent.entities).toEqual([entity("Mira", ["Tea"])]);
  });

  test("a bad call is refused by field, with a fix on its own line, and stores nothing", async () => {
    const { call, refusal } = await start();
    const good = { about: "Mira", text: "Prefers tea" };
    const bad = [
      ["remember", { facts: [good, { text: "No subject" }] }, /about/],
      ["remember", { facts: [good, { about: "Mira", relation: "knows" }] }, /\bto\b/],
      ["remember", { facts: [{ ...good, relation: "knows", to: "Oskar" }] }, /text.*relation|relation.*text/s],
      ["remember", { facts: [{ ...good, validFrom: "last spring" }] }, /validFrom/],
      ["remember", { facts: [{ ...good, validFrom: "2024-02-30" }] }, /validFrom/],
      ["remember", { facts: [{ ...good, validFrom: "2024-05-01", validUntil: "2023-05-01" }] }, /validUntil/],
      ["ingest", { source: "notes" }, /text.*messages/s],
      ["recall", { query: "tea", limit: "many" }, /limit/],
      ["recall", { query: "tea", limit: -1 }, /limit/],
      ["recall", { query: "tea", kinds: ["rumour"] }, /kinds/],
      ["recall", { query: "tea", cursor: "made up" }, /cursor/],
      ["revise", { edits: [{ action: "polish", name: "Mira" }] }, /action/],
      ["revise", { edits: [{ action: "rename", name: "Mira" }] }, /newName/],
      ["forget", {}, /names/],
      ["status", { job: "no-such-job" }, /no-such-job/],
      ["no_such_tool", {}, /no_such_tool/],
    ];

    for (const [tool, input, naming] of bad) {
      const message = await refusal(tool, input);
      expect.soft(message, JSON.stringify(input)).toMatch(naming);
      expect.soft(message, JSON.stringify(input)).toMatch(/.\n./);
    }
    expect((await call("history")).changes).toEqual([]);
  });

  test("an unknown field is refused, with the nearest known one suggested", async () => {
    const { refusal } = await start();

    expect(await refusal("recall", { qeury: "tea" })).toMatch(/qeury.*query/s);
    expect(await refusal("open", { name: ["Mira"] })).toMatch(/\bname\b.*\bnames\b/s);
    const facts = [{ about: "Mira", text: "Prefers tea", valid_from: "2024-01-01" }];
    expect(await refusal("remember", { facts })).toMatch(/valid_from.*validFrom/s);
  });

  test("a long text comes back whole and is found by its last word", async () => {
    const server = await start();
    const words = range(3000).map((n) => (((n + 1) * 2654435761) % 2 ** 32).toString(36));
    const text = `${words.join(" ")} marzipan`;
    expect(text.length).toBeGreaterThan(20_000);
    await remember(server, { about: "Log", text });

    expect(await linesOf(server, "Log")).toEqual([text]);
    expect(await subjects(server, "marzipan")).toEqual(["Log"]);
  });

  test("a NUL or a lone surrogate is refused by field name", async () => {
    const db = await createDatabase();
    const [native, profile] = await Promise.all([connect({ db }), connect({ db, profile: "memory" })]);

    for (const text of awkward) {
      expect(await native.refusal("remember", { facts: [{ about: "Mira", text }] })).toMatch(/facts.*text/);
      expect(await native.refusal("remember", { facts: [{ about: text, text: "Fine" }] })).toMatch(/facts.*about/);
      expect(await native.refusal("ingest", { source: "chat", messages: [{ speaker: "Mira", text }] })).toMatch(
        /messages.*text/,
      );
      expect(await profile.refusal("create_entities", { entities: [entity("Mira", [text])] })).toContain(
        "observations",
      );
    }
    expect((await native.call("status")).counts).toMatchObject({ entities: 0, facts: 0, passages: 0 });
  });
});
