import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readSkillsSettings } from "../../../src/profiles/skills/settings.ts";
import { connect, textOf } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { hasUv, pythonEnv } from "../../support/python.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { readTranscript, sharedPath } from "../../support/shared.ts";
import { deadNeo4j } from "../../support/skill-files.ts";
import { homeWith, openSkillsServer } from "../../support/skills-server.ts";

/** Some values need only be there. */
const loosened = (value: unknown) =>
  JSON.parse(JSON.stringify(value), (key, item) => (/_at$|^execution_time$|^message$/.test(key) ? "any" : item));

describe.each(databases)("the skills profile on $name", ({ createDatabase }) => {
  test.skipIf(!hasUv || !existsSync(sharedPath("transcripts")))("replays the original's transcript", async () => {
    const server = await connect({ db: await createDatabase(), profile: "skills", env: pythonEnv });
    expect(server.client.getServerVersion().name).toBe("mcp-kg-skills");
    expect(server.tools.map(({ name }) => name)).toEqual(["nodes", "relationships", "env", "execute", "query"]);
    const [nodes, links] = [new Map(), new Map()];
    const translated = (value: unknown) =>
      JSON.parse(JSON.stringify(value), function (key, item) {
        const ids = key === "rel_id" || (key === "id" && "source_id" in this) ? links : nodes;
        return /(^|_)id$/.test(key) ? (ids.get(item) ?? item) : item;
      });
    const corrected = {
      36: { structuredContent: { success: true, node: { description: "" } } },
      37: { isError: true },
      39: { structuredContent: { stdout: "<REDACTED>\n" } },
      40: { structuredContent: { stdout: "10\n" } },
    };

    for (const [index, { tool, arguments: args, result, compare }] of readTranscript("skills").entries()) {
      const reply = await server.result(tool, translated(args));
      const [got, line] = [reply.structuredContent, `line ${index + 1}: ${textOf(reply)}`];
      if (compare === "skip") {
        expect(reply, line).toMatchObject(corrected[index + 1]);
        continue;
      }
      expect(Boolean(reply.isError), line).toBe(Boolean(result.isError));
      if (result.isError) continue;
      expect(JSON.parse(textOf(reply))).toEqual(got);
      if (args.operation === "create" && result.node && result.node.id !== "note-rye")
        nodes.set(result.node.id, got.node.id);
      if (result.relationship) links.set(result.relationship.id, got.relationship.id);
      const expected = compare ? { success: false, error: expect.any(String) } : loosened(translated(result));
      expect(loosened(got), line).toEqual(expected);
    }
    const kept = await server.call("nodes", { operation: "read", node_type: "KNOWLEDGE", node_id: "note-rye" });
    expect(kept.node.name).toBe("Rye notes");
  });

  test("checks updates as it does creations, and keeps the id and unknown fields", async () => {
    const { call, add } = await openSkillsServer(await createDatabase());
    const node_id = await add("SCRIPT", "knead");
    await add("SCRIPT", "fold");
    const update = (data: object, node_type = "SCRIPT") =>
      call("nodes", { operation: "update", node_type, node_id, data });
    const { node } = await update({ id: "other", level: 2, tags: ["a"], name: " knead well " });
    expect(node).toMatchObject({ id: node_id, name: "knead well", level: 2, tags: ["a"] });

    const bad = [{ name: " " }, { name: "fold" }, { name: null }, { body: " " }, { body: "\0" }, { description: 4 }];
    for (const data of [...bad, { description: "x".repeat(1001) }])
      await expect(update({ ...data, level: 3 })).rejects.toThrow(/^Nothing was/);
    await expect(update({ level: 3 }, "SKILL")).rejects.toThrow("is SCRIPT, not SKILL");
    await expect(add("SKILL", "bake", { id: node_id })).rejects.toThrow("already exists");
    await expect(add("ENV", "oven", { variables: { HEAT: 230 } })).rejects.toThrow("is not text");
    expect((await call("nodes", { operation: "list", node_type: "ENV", filters: null })).count).toBe(0);
    expect((await update({ tags: null })).node).toEqual({ ...node, tags: undefined, updated_at: expect.any(String) });
  });

  test("filters by time, and refuses loops and properties that pose as a link's own", async () => {
    const { call, add, link } = await openSkillsServer(await createDatabase());
    const ids = [];
    for (const day of [1, 2, 3]) ids.push(await add("SKILL", `day ${day}`, { created_at: `2024-01-0${day}T12:00:00` }));
    const names = async (filters: object) =>
      (await call("nodes", { operation: "list", node_type: "SKILL", filters })).nodes.map(({ name }) => name);
    expect(await names({ created_after: "2024-01-02T12:00:00.000000", other: 1 })).toEqual(["day 3", "day 2"]);
    expect(await names({ created_before: "2024-01-02T13:00:00+01:00", offset: 1 })).toEqual(["day 1"]);
    await expect(names({ limit: 1001 })).rejects.toThrow("limit");
    await expect(names({ created_after: "soon" })).rejects.toThrow("ISO 8601");

    const [a, b] = ids;
    await expect(link(a, a)).rejects.toThrow("circular");
    await expect(link(a, b, "RELATE_TO", { target_id: "x" })).rejects.toThrow('"target_id"');
    const twice = JSON.stringify(JSON.stringify({ weight: 2 }));
    expect((await link(a, b, "RELATE_TO", twice)).relationship).toMatchObject({ weight: 2, target_id: b });
    await link(a, b, "RELATE_TO");
    const remove = (given: object) => call("relationships", { operation: "delete", ...given });
    await expect(remove({})).rejects.toThrow("needs rel_id");
    await expect(remove({ relationship_type: "X]-() DELETE" })).rejects.toThrow("relationship_type");
    expect((await remove({ source_id: "nobody", relationship_type: "RELATE_TO" })).count).toBe(0);
    expect((await remove({ target_id: b })).count).toBe(2);
  });

  test("answers Cypher in the original's shapes, with no secret", async () => {
    const { call, add, link, rows } = await openSkillsServer(await createDatabase());
    const [bread, cake, soup] = [await add("SKILL", "bread"), await add("SKILL", "cake"), await add("SKILL", "soup")];
    const [knead, bake] = [await add("SCRIPT", "knead"), await add("SCRIPT", "bake")];
    const oven = await add("ENV", "oven", { variables: { HEAT: "230", OVEN_TOKEN: "crumb-4471" } });
    for (const [from, to] of [
      [bread, knead],
      [bread, bake],
      [cake, bake],
      [bake, oven],
    ])
      await link(from, to);
    await link(soup, bread, "RELATE_TO", { why: "dataset" });

    const inSkill = "MATCH (:SKILL {name: $name})-[:CONTAINS]->(s:SCRIPT) RETURN s.name ORDER BY s.name";
    expect(await rows(inSkill, '{"name": "bread"}')).toEqual([{ "s.name": "bake" }, { "s.name": "knead" }]);
    const using = "MATCH (k:SKILL)-[:CONTAINS*]->(:ENV {name: 'oven'}) RETURN k.name AS name ORDER BY name";
    expect(await rows(using)).toEqual([{ name: "bread" }, { name: "cake" }]);

    const read = async (node_id: string) =>
      (await call("nodes", { operation: "read", node_type: "SKILL", node_id })).node;
    const [from, to, r] = [await read(bread), await read(soup), { why: "dataset", created_at: expect.any(String) }];
    const related = `MATCH p = (:SKILL {name: 'bread'})-[r:RELATE_TO]-(s) WHERE r.why = 'dataset'
      RETURN s, r, p, {all: [s]} AS nested, datetime(s.created_at) <= datetime() AS past, date('2024-01-02') AS day`;
    expect(await rows(related)).toEqual([
      { s: to, r, p: [from, r, to], nested: { all: [to] }, past: true, day: "2024-01-02" },
    ]);

    const [env] = await rows("MATCH (e:ENV) RETURN e, e.variables, e.secret_keys, [k IN keys(e) | e[k]] AS values");
    expect(env).toMatchObject({ "e.variables": '{"HEAT":"230"}', "e.secret_keys": '["OVEN_TOKEN"]' });
    expect([env.e.variables, env.e.secret_keys]).toEqual([{ HEAT: "230" }, ["OVEN_TOKEN"]]);
    expect(JSON.stringify(env)).not.toContain("crumb");

    const many = await call("query", { cypher: "UNWIND range(1, 2000) AS n RETURN n", limit: 5000 });
    expect(many).toMatchObject({ count: 1000, limit: 1000 });
    expect((await call("query", { cypher: "MATCH (n) RETURN n LIMIT 4", limit: 3 })).count).toBe(3);
    const writes = [
      "MATCH (n) SET n.a = 1",
      "MERGE (n)",
      "CALL db.labels()",
      "FOREACH (a IN [1] | CREATE ())",
      "DROP INDEX a",
    ];
    for (const cypher of writes) await expect(rows(cypher)).rejects.toThrow("is refused");
  });

  test("a query finds nodes by name or id and follows links, as it does by a scan", async () => {
    const { add, link, rows } = await openSkillsServer(await createDatabase());
    const [bread, script, cake] = [
      await add("SKILL", "bread"),
      await add("SCRIPT", "bread"),
      await add("SKILL", "cake"),
    ];
    await link(bread, script);
    await link(cake, bread, "RELATE_TO");
    const ids = async (match: string) => (await rows(`MATCH ${match} RETURN n.id AS id`)).map(({ id }) => id);
    expect(await ids("(n {name: 'bread'})")).toEqual([bread, script]);
    expect(await ids("(n:SCRIPT) WHERE n.name IN ['bread', 'cake', 7]")).toEqual([script]);
    expect(await ids(`({id: '${bread}'})--(n)`)).toEqual([script, cake]);
    expect(await ids("(:SKILL {name: 'cake'})-[*2]->(n)")).toEqual([script]);
    expect(await ids("(n)-[:RELATE_TO|OTHER]->()")).toEqual([cake]);
    expect(await ids("(n:SKILL:SCRIPT)")).toEqual([]);
    expect((await rows("EXPLAIN MATCH (n {name: 'cake'}) RETURN n"))[0].plan).toMatch(/\b1\b/);
  });

  test("writes what recall finds, undo takes back, and a policy stops", async () => {
    const db = await createDatabase();
    const [{ call, add, link, rows }, owner] = [await openSkillsServer(db), await actAs("owner", db)];
    const [bread, knead] = [await add("SKILL", "bread"), await add("SCRIPT", "knead", { description: "Works dough" })];
    await link(bread, knead);
    expect(JSON.stringify(await owner.call("recall", { query: "dough" }))).toContain("knead");
    const whole = () => rows("MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN n, r ORDER BY n.name");
    const before = await whole();
    await call("nodes", { operation: "delete", node_type: "SCRIPT", node_id: knead });
    expect(await whole()).toMatchObject([{ n: { name: "bread" }, r: null }]);
    await owner.call("undo", { changes: [(await owner.call("history")).changes[0].id] });
    for (const name of ["gated", "readonly"]) {
      await owner.call("policy", { name });
      await expect(add("SKILL", "cake")).rejects.toMatchObject({ kind: "forbidden" });
      await expect(link(knead, bread, "RELATE_TO")).rejects.toMatchObject({ kind: "forbidden" });
    }
    expect(await whole()).toEqual(before);
  });

  test.skipIf(!hasUv)("gives a run exact values and none of the server's credentials", async () => {
    const home = homeWith(`database:\n  uri: ${await deadNeo4j()}\n  password: $GRAPH_WORD\n`);
    const env = { GRAPH_WORD: "sesame-1182", NEO4J_PASSWORD: "older-7730", COLOUR: "red" };
    const { call, add } = await openSkillsServer(await createDatabase(), { home, env });
    const variables = { LINES: "a\nb=c\n", QUOTED: '"a"', SIGNS: " $HOME \\n # é ", EMPTY: "" };
    await add("ENV", "odd", { variables });
    const names = JSON.stringify([...Object.keys(variables), ...Object.keys(env)]);
    const code = `import json, os, sys
print(json.dumps([{n: os.environ[n] for n in ${names} if n in os.environ}, sys.stdin.read()]))`;
    const { stdout } = await call("execute", { code, envs: ["odd"] });
    expect(JSON.parse(stdout)).toEqual([{ ...variables, COLOUR: "red" }, ""]);
  });
});

describe("the skills profile", () => {
  test("answers bad JSON without an error, and without quoting it", async () => {
    const { call } = await openSkillsServer(createSqliteFile());
    const failed = { success: false, error: expect.not.stringContaining("crumb") };
    expect(await call("env", { operation: "create", name: "a", variables: '{"A_KEY": "crumb' })).toEqual(failed);
    expect(await call("query", { cypher: "RETURN 1", parameters: "{" })).toEqual({ ...failed, results: [], count: 0 });
    const unrun = { stdout: "", stderr: expect.stringContaining("imports"), return_code: 1, execution_time: 0 };
    expect(await call("execute", { code: "1", imports: "[" })).toEqual({ ...failed, ...unrun });
  });

  test.skipIf(!hasUv)("runs what broke the original's composition", async () => {
    const { call, add } = await openSkillsServer(createSqliteFile());
    const lookalike = "# /// script\n# dependencies = [\n# ///\n";
    const body = `from __future__ import annotations\r\ndef f(a: Later): return "f"\r\nif __name__ == '__main__':\r\n  mode = "main"\r\nelse:\r\n  mode = "library"\r\n`;
    await add("SCRIPT", "first", { body: `text = r'''\n${lookalike}'''` });
    await add("SCRIPT", "second", { body: `\uFEFF${body}` });
    const code = `    # /// script\n    # dependencies = ['absent; python_version < "3"']\n    # ///\n    print(f(1), mode)\n    print(text, end="")`;
    const result = await call("execute", { code, imports: ["first", "second"] });
    expect(result, result.stderr).toMatchObject({ success: true, stdout: `f library\n\n${lookalike}` });
  });

  test.skipIf(!hasUv)("honours the file's timeouts, cache folder and secret patterns", async () => {
    const cache = join(scratchFolder(), "cache");
    const home = homeWith(
      `execution:\n  default_timeout: 45\n  cache_dir: $CACHE\nsecurity:\n  secret_patterns: ["*_PIN", "^x{1,2}$"]`,
    );
    const env = { CACHE: cache, EXECUTION_MAX_TIMEOUT: "2000", EXECUTION_DEFAULT_TIMEOUT: "7" };
    const { call } = await openSkillsServer(createSqliteFile(), { home, env });
    const usual = await call("execute", { code: "print(__file__)" });
    expect(usual).toMatchObject({ timeout: 45, stdout: expect.stringContaining(cache) });
    expect(readdirSync(cache, { recursive: true }).filter((name) => String(name).endsWith(".py"))).toEqual([]);
    expect((await call("execute", { code: "1", timeout: 900 })).timeout).toBe(900);
    expect((await call("execute", { code: "1", timeout: 9000 })).timeout).toBe(2000);
    await expect(call("execute", { code: "1", timeout: 0 })).rejects.toThrow("timeout");
    const variables = { door_pin: "1", XX: "2", API_KEY: "3" };
    expect((await call("env", { operation: "create", name: "a", variables })).node.secret_keys).toEqual([
      "door_pin",
      "XX",
    ]);
  });

  test("reads settings from the file, then the variables, then the defaults", () => {
    const HOME = homeWith(
      `\uFEFFdatabase:\r\n  password: 0123\r\n  username: \${WHO}-$UNSET-$low\r\nlogging:\r\n  level: WARNING\r\nsecurity:\r\n`,
    );
    const env = {
      HOME,
      WHO: "mira",
      low: "x",
      NEO4J_PASSWORD: "no",
      NEO4J_DATABASE: "old",
      SECURITY_SECRET_PATTERNS: '["a"]',
    };
    expect(readSkillsSettings(env)).toMatchObject({
      neo4j: { uri: "bolt://localhost:7687", username: "mira-$UNSET-$low", password: "0123", database: "old" },
      envDir: join(HOME, ".mcp-kg-skills", "envs"),
      secretPatterns: { value: ["a"] },
      logLevel: { value: "warn" },
    });
  });

  test.each([
    ["execution:\n  max_timeout: 4000", /execution.max_timeout in .* from 1 to 3600/],
    ["database:\n  password: *sesame", /not valid YAML on line 2/],
    ["database:\n  password: !sesame", /not valid YAML/],
    ["databse:\n  password: sesame", /unknown section "databse"/],
    ["database: sesame", /is not a section/],
    [Buffer.from("\uFEFFdatabase:", "utf16le"), /Cannot read/],
  ])("names what is wrong with %j, and never the password", (yaml, problem) => {
    const read = () => readSkillsSettings({ HOME: homeWith(yaml) });
    expect(read).toThrow(problem);
    expect(read).not.toThrow("sesame");
  });
});
