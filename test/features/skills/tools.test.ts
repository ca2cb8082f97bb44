import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { exportOf } from "../../support/exports.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";
import { hasUv, pythonEnv } from "../../support/python.ts";
import { scratchFile } from "../../support/scratch.ts";

const BODY = `def slugify(title):\r\n\treturn "-".join(title.lower().split())  \n\n${"# padding\n".repeat(400)}`;
const SCRIPT = {
  name: "slugify",
  kind: "script",
  description: "Turns a title into a web address",
  body: BODY,
  signature: "slugify(title)",
};

describe.each(databases)("the skill tools on $name", ({ createDatabase }) => {
  async function start() {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const save = (input) => agent.call("skillSave", input);
    const get = async (name, more = {}) => (await agent.call("skillGet", { name, ...more })).node;
    await save({ name: "blog", kind: "env", variables: ["SITE=https://example.org/?a=b", "API_KEY=hunter2"] });
    await save({ ...SCRIPT, contains: ["blog"] });
    await save({ name: "publishing", kind: "skill", description: "How a post goes out", contains: ["slugify"] });
    return { owner, agent, save, get, undo: (change) => agent.call("undo", { changes: [change] }) };
  }

  test("keep a body exactly, with its versions, and undo restores it", async () => {
    const { agent, save, get, undo } = await start();
    const before = await get("slugify");
    expect(before).toMatchObject({ text: BODY, version: 1, contains: ["blog"], within: ["publishing"] });
    expect((await get("blog")).variables).toEqual(["SITE=https://example.org/?a=b", "API_KEY=<SECRET>"]);
    expect(await save({ ...SCRIPT, contains: ["blog"] })).toEqual({
      name: "slugify",
      kind: "script",
      status: "unchanged",
    });
    await undo((await agent.call("forget", { names: ["slugify"] })).change);
    await undo((await save({ name: "slugify", remove: true })).change);
    expect(await get("slugify")).toEqual(before);

    // Code that differs only in case or spacing is other code.
    const { change } = await save({ name: "slugify", body: BODY.toUpperCase() });
    expect(await get("slugify")).toMatchObject({ text: BODY.toUpperCase(), version: 2 });
    expect((await get("slugify", { revision: 1 })).text).toBe(BODY);
    await undo(change);
    expect(await get("slugify")).toMatchObject({ text: BODY, version: 3 });

    const varied = await save({ name: "blog", variables: ["SITE", "API_KEY=hunter3"] });
    const shown = await agent.call("change", { id: varied.change });
    expect(JSON.stringify(shown)).toContain("removed 1 variable");
    expect(JSON.stringify(shown)).toContain("blog: SITE=https://example.org");
    expect(JSON.stringify(shown)).not.toContain("hunter");
  });

  test("keep names unique within a kind, and refuse cycles and bad fields", async () => {
    const { agent, save, get } = await start();
    await agent.call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    await save({ ...SCRIPT, name: "Mira" });
    expect(await get("Mira")).toMatchObject({ name: "Mira", kind: "script" });
    expect(await agent.failure("skillSave", { name: "slugify", newName: "Mira" })).toBe("name_taken");
    const { change } = await save({ name: "Mira", remove: true });
    expect((await agent.call("open", { names: ["Mira"] })).entities[0].facts).toHaveLength(1);
    await agent.call("forget", { names: ["Mira"] });
    await save({ name: "slugify", newName: "Mira" });
    for (const dryRun of [true, false])
      expect(await agent.failure("undo", { changes: [change], dryRun })).toBe("name_taken");
    await agent.call("revise", { edits: [{ action: "rename", name: "Mira", newName: "slugify" }] });

    for (const contains of [["blog"], ["publishing"]])
      expect(await agent.failure("skillSave", { name: "blog", contains })).toBe("contains_cycle");
    for (const bad of [{ body: " " }, { description: "" }, { variables: ["A=b"] }, { newName: "x".repeat(256) }])
      expect(await agent.failure("skillSave", { name: "slugify", ...bad })).toBe("invalid_input");
    const merge = { action: "merge", name: "slugify", into: "publishing" };
    expect(await agent.failure("revise", { edits: [merge] })).toBe("nodes_not_merged");
    const listed = (await agent.call("skillGet")).nodes.map(({ name }) => name);
    expect(listed).toEqual(["publishing", "slugify", "blog"]);
  });

  test("are found by recall and by Cypher", async () => {
    const { agent, save } = await start();
    const { results } = await agent.call("recall", { query: "title to web address" });
    expect(results[0]).toMatchObject({ about: "slugify", text: SCRIPT.description });
    const byCode = (await agent.call("recall", { query: "padding" })).results;
    expect(byCode[0].text).toMatch(/^def slugify.{200,400}$/);
    expect(JSON.stringify(await agent.call("recall"))).not.toContain("padding");

    await save({ name: "editing", kind: "skill", description: "How a post is checked", related: ["publishing"] });
    const ask = async (query) => JSON.stringify((await agent.call("cypher", { query })).rows);
    const scripts = await ask("MATCH (:skill {name: 'publishing'})-[:CONTAINS]->(s:script) RETURN s.name");
    expect(scripts).toContain("slugify");
    const users = await ask("MATCH (k:skill)-[:CONTAINS*]->(:env {name: 'blog'}) RETURN DISTINCT k.name");
    expect([users.includes("publishing"), users.includes("editing")]).toEqual([true, false]);
    expect(await ask("MATCH (:skill {name: 'publishing'})-[:RELATE_TO]-(k:skill) RETURN k.name")).toContain("editing");
  });

  test("let no agent change a pinned script, or its environments, by any tool", async () => {
    const { owner, agent, save, get } = await start();
    await save({ name: "other", kind: "env", variables: ["PYTHONPATH=/elsewhere"] });
    await agent.call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    const earlier = await save({ name: "blog", variables: ["MODE=live"] });
    await owner.call("skillPin", { name: "slugify" });
    const before = [await get("slugify"), await get("blog")];
    expect(before[0]).toMatchObject({ pinned: true, version: 1 });
    const { facts } = (await agent.call("open", { names: ["slugify"] })).entities[0];
    const own = facts.filter(({ about }) => about === "slugify");
    expect(own).toHaveLength(3);
    const attempts = [
      ...[
        { body: "pass" },
        { description: "Other" },
        { signature: "f()" },
        { newName: "slug" },
        { remove: true },
        { contains: ["other"] },
        { unlink: ["blog"] },
        { name: "blog", variables: ["SITE=https://example.com"] },
        { name: "blog", variables: ["API_KEY"] },
        { name: "blog", remove: true },
      ].map((edit) => ["skillSave", { name: "slugify", ...edit }]),
      ...own.map(({ id }) => ["forget", { ids: [id] }]),
      ...own.map(({ id }) => ["revise", { edits: [{ action: "correct", id, text: "pass" }] }]),
      ...[
        { action: "rename", name: "slugify", newName: "slug" },
        { action: "retype", name: "slugify", type: "note" },
        { action: "merge", name: "slugify", into: "Mira" },
        { action: "merge", name: "Mira", into: "slugify" },
        { action: "merge", name: "blog", into: "Mira" },
      ].map((edit) => ["revise", { edits: [edit] }]),
      ["forget", { names: ["slugify"] }],
      ["forget", { names: ["blog"] }],
      ["remember", { facts: [{ about: "slugify", relation: "CONTAINS", to: "other" }] }],
      ["undo", { changes: [earlier.change] }],
    ];
    for (const [tool, input] of attempts)
      expect(await agent.failure(tool, input), JSON.stringify(input)).toBe("pinned");
    expect([await get("slugify"), await get("blog")]).toEqual(before);

    await save({ name: "editing", kind: "skill", description: "How a post is checked", contains: ["slugify"] });
    await owner.call("skillSave", { name: "slugify", body: "pass" });
    expect(await get("slugify")).toMatchObject({ text: "pass", pinned: true });
    await owner.call("skillUnpin", { name: "slugify" });
    expect((await save({ name: "slugify", body: BODY })).status).toBe("updated");
  });

  test("keep parallel links apart, so that undo restores either", async () => {
    const db = await createDatabase();
    const [profile, agent] = [await connect({ db, profile: "skills" }), await actAs("agent", db)];
    const data = { name: "notes", description: "Notes", body: "" };
    const create = async () =>
      (await profile.call("nodes", { operation: "create", node_type: "KNOWLEDGE", data })).node.id;
    const link = { relationship_type: "RELATE_TO", source_id: await create(), target_id: await create() };
    for (const n of [1, 2]) await profile.call("relationships", { operation: "create", ...link, properties: { n } });
    const list = async () => (await profile.call("relationships", { operation: "list" })).relationships;
    const before = await list();
    expect(before.map(({ n }) => n)).toEqual([2, 1]);
    for (const { id } of before) {
      const { change } = await agent.call("forget", { ids: [id] });
      expect(await list()).toHaveLength(1);
      await agent.call("undo", { changes: [change] });
    }
    expect(await list()).toEqual(before);
    expect((await agent.call("skillGet")).nodes.map(({ name }) => name)).toEqual(["notes (knowledge)", "notes"]);
  });

  test("survive an export, and lose what is erased", async () => {
    const { owner, agent, save, get } = await start();
    const text = await exportOf(owner);
    const { versions, ...script } = await get("slugify");
    for (const inUse of [false, true]) {
      const other = await actAs("owner", createSqliteFile());
      if (inUse) await other.call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
      await other.call("import", { file: scratchFile("skills.jsonl", text) });
      expect((await other.call("skillGet", { name: "slugify" })).node).toMatchObject(
        JSON.parse(JSON.stringify(script)),
      );
    }

    await agent.call("remember", { facts: [{ about: "Quillon", text: "A customer" }] });
    await save({ name: "slugify", signature: "slugify(title) for Quillon" });
    await save({ name: "blog", variables: ["CUSTOMER=Quillon"] });
    await owner.call("erase", { names: ["Quillon"] });
    expect(await exportOf(owner)).not.toContain("Quillon");
    await owner.call("erase", { names: ["slugify"] });
    expect(await exportOf(owner)).not.toMatch(/slugify|padding/);
  });
});

test.skipIf(!hasUv)("a script's runs are listed with the version that each used", async () => {
  const agent = await actAs("agent", createSqliteFile(), { env: { ...pythonEnv, CAIRN_RUN: "host" } });
  for (const code of [0, 3]) {
    await agent.call("skillSave", { ...SCRIPT, body: `CODE = ${code}` });
    const run = await agent.call("skillRun", { code: "print(CODE)\nraise SystemExit(CODE)", imports: ["slugify"] });
    expect(run).toMatchObject({ exitCode: code, stdout: `${code}\n`, mode: "host" });
  }
  expect((await agent.call("skillGet", { name: "slugify" })).node.runs).toMatchObject([
    { version: 2, ended: "exit 3" },
    { version: 1, ended: "exit 0" },
  ]);
});

test("an MCP client gets three skill tools, and is told that a run may do anything", async () => {
  const client = await connect({ args: ["--toolsets", "skills", "--run", "off"] });
  const tools = client.tools.filter(({ name }) => name.startsWith("skill"));
  expect(tools.map(({ name }) => name)).toEqual(["skill_save", "skill_get", "skill_run"]);
  expect(tools[2].annotations).toMatchObject({ destructiveHint: true, openWorldHint: true, idempotentHint: false });
  await client.call("skill_save", SCRIPT);
  expect((await client.call("skill_get", { name: "slugify" })).node.text).toBe(BODY);
  expect(await client.refusal("skill_run", { code: "print(1)" })).toContain("--run sandbox");
});
