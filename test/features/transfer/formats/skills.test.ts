import { existsSync, readdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { addLinks, addNodes, Keyring, nodeById, setVariables } from "../../../../src/features/skills/index.ts";
import { parseEnvFile, readEnvFile } from "../../../../src/profiles/skills/store/env-file.ts";
import { sourceAt } from "../../../../src/profiles/skills/store/neo4j-source.ts";
import { partOf } from "../../../../src/profiles/skills/store/part.ts";
import { connect } from "../../../support/connect.ts";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { range } from "../../../support/graph.ts";
import { scratchFolder } from "../../../support/scratch.ts";
import { deadNeo4j, folderWith, skillStore } from "../../../support/skill-files.ts";
import { filesIn } from "../../../support/vault.ts";

const NOTHING = { entities: 0, observations: 0, relations: 0, sources: 0, passages: 0 };
const EMPTY = { nodes: {}, links: [] };
const SETTINGS = { username: "neo4j", database: "neo4j", envDir: "" };
const skillFile = (name: string, more = "") => `---\nname: ${name}\ndescription: Does ${name}\n${more}---\n\n# Steps\n`;

describe("an env file of mcp-kg-skills", () => {
  test.each([
    ["# A=1\n\nno sign\n B = x=y \n", { B: "x=y" }],
    ["A='one two'\nB=$HOME # kept\nC=\"\"\nD=", { A: "one two", B: "$HOME # kept", C: "", D: "" }],
    ['A="one\n# two\nB=\\"3\\"\n"\nC="C:\\new\\\\x"\n', { A: 'one\n# two\nB="3"\n', C: "C:\\new\\x" }],
    ['A="open\nB="x y"\n#C="z"\n', { A: '"open', B: "x y" }],
    ['A="one\r\ntwo"\r\nB=2\r\n', { A: "one\ntwo", B: "2" }],
  ])("%j", (text, variables) => {
    expect(Object.fromEntries(parseEnvFile(text))).toEqual(variables);
  });

  test("gives back any value that was written in quotes", () => {
    const value = fc.string({ unit: fc.constantFrom(..."a \t\r\n#$\\\"'=é") });
    const lossless = fc.property(fc.array(value), (values) => {
      const text = values.map((one, n) => `V${n}="${one.replace(/[\\"]/g, "\\$&")}"\n`).join("");
      expect([...parseEnvFile(text).values()]).toEqual(values);
    });
    fc.assert(lossless, { seed: 10 });
  });

  test("may have a BOM, must be UTF-8, and lies in the folder", () => {
    const folder = folderWith({
      "in/a.env": "\uFEFFA=1",
      "in/b.env": Buffer.from("\uFEFFA=1", "utf16le"),
      "c.env": "A=1",
    });
    expect(readEnvFile(join(folder, "in"), "a")).toEqual(new Map([["A", "1"]]));
    expect(() => readEnvFile(join(folder, "in"), "b")).toThrow(/b\.env.*utf-8/i);
    expect(readEnvFile(join(folder, "in"), "../c")).toBeUndefined();
  });
});

test("a Bolt address gives up its credentials, and a mistyped one is not repeated", () => {
  expect(sourceAt("bolt://ana:p%40ss@127.0.0.1/old", SETTINGS)).toMatchObject({
    uri: "bolt://127.0.0.1:7687",
    username: "ana",
    password: "p@ss",
    database: "old",
  });
  for (const url of ["bolt:/ana:hunter2@127.0.0.1", "bolt://ana:12/hunter2@127.0.0.1", "bolt://ana:hunter2%@127.0.0.1"])
    expect(() => sourceAt(url, SETTINGS)).toThrow(/^Nothing was imported: that Neo4j address cannot be read\.$/);
});

describe.each(databases)("skills brought into $name", ({ createDatabase }) => {
  test("the records of Neo4j keep their ids, whatever updates did to their fields", async () => {
    const store = await skillStore(await createDatabase());
    const created_at = "2025-01-02T03:04:05.678901";
    const nodes = [
      ["SKILL", { id: "s", name: "Weather", description: "Forecasts", body: "", created_at, properties: '{"a":1}' }],
      ["SCRIPT", { id: "p", name: 7, body: ["x"], created_at: 5, updated_at: "2025-03-01T12:00:00+02:00" }],
      ["SCRIPT", { id: "q", name: "7", description: "Again", body: "pass", function_signature: "f()" }],
      ["ENV", { id: "e", name: "prod", variables: '{"HOST":"stale"}', secret_keys: '["DSN","OLD_KEY"]' }],
      ["ENV", { id: "f", name: "bare", variables: '{"HOST":"stale"}', secret_keys: 3 }],
      ["KNOWLEDGE", { name: "Huge", body: "x".repeat(2 ** 20 + 1) }],
    ].map(([label, properties], place) => ({ place, labels: [label], properties }));
    const links = [
      [0, "CONTAINS", 1, { why: "first" }],
      [0, "CONTAINS", 1, { created_at: "2025-01-01T00:00:00Z" }],
      [0, "CONTAINS", 0],
      [0, "LIKES", 1],
      [0, "RELATE_TO", 5],
    ].map(([source, type, target, properties = {}], place) => ({ place, source, type, target, properties }));
    const envDir = folderWith({ "e.env": 'DSN="two\nlines"\nHOST=edited\nNEW_TOKEN=t0k3n\nOLD_KEY=<SECRET>\n' });
    const source = sourceAt("bolt://127.0.0.1", { ...SETTINGS, envDir });
    const part = await partOf({ nodes: () => nodes, links: () => links }, source, store.runtime, "personal");
    const run = (dryRun = false) => part.import(store.graph, { store: "old", dryRun, notice() {}, progress() {} });

    const rehearsed = await run(true);
    expect(await store.contents()).toEqual(EMPTY);
    expect(existsSync(join(store.home, "secret.key"))).toBe(false);
    const { change, ...summary } = await run();
    expect(rehearsed).toEqual({ ...summary, dryRun: true });
    expect(summary.skipped.map(({ reason }) => reason).join("\n")).toMatch(
      /OLD_KEY.*\n.*no f\.env.*\n.*1 MB.*\n.*itself\n.*type.*\n.*ends was not imported$/,
    );
    const stored = await store.contents();
    expect(stored.nodes).toMatchObject({
      Weather: { id: "s", createdAt: "2025-01-02T03:04:05.678Z", extras: { properties: { a: 1 } } },
      7: { id: "p", description: "7", body: '["x"]', createdAt: "2025-03-01T10:00:00.000Z" },
      "7 (q)": { id: "q", signature: "f()" },
      prod: { secrets: ["two\nlines", "t0k3n"] },
    });
    expect(stored.nodes.prod.variables).toEqual({ DSN: "two\nlines", HOST: "edited", NEW_TOKEN: "t0k3n" });
    expect(stored.nodes.bare.variables).toEqual({});
    expect(stored.links).toEqual(["Weather CONTAINS 7", "Weather CONTAINS 7 why first"]);

    expect(await run()).toMatchObject({ change: undefined, added: NOTHING, known: summary.added });
    await store.call("undo", { changes: [change] });
    expect(await store.contents()).toEqual(EMPTY);
  });

  test("a folder of skills is read as it was saved, and what cannot be stored is named", async () => {
    const { call, contents } = await skillStore(await createDatabase());
    const file = folderWith({
      "pdf/SKILL.md": `\uFEFF${skillFile("pdf", "license: MIT\nmetadata:\n  version: 1.0\n")}`.replaceAll("\n", "\r\n"),
      "pdf/scripts/util.py":
        '#!/usr/bin/env python\n"""Fills\nforms.\n\nMore."""\n@cache\ndef fill(a: int) -> str:\n  pass\n',
      "pdf/references/forms.md": "# About forms\n",
      "pdf/assets/logo.png": Buffer.from([0x89, 0x50, 0, 0xff]),
      "pdf/assets/blank.bin": Buffer.from("a\0b"),
      "zip/SKILL.md": skillFile("zip"),
      "zip/scripts/util.py": "print(2)\n",
      "bad/SKILL.md": "---\nname: bad\ndescription: Use when: never\n---\n",
    });
    symlinkSync(join(file, "zip/SKILL.md"), join(file, "pdf/link.md"));
    const before = filesIn(file);
    const rehearsed = await call("import", { file, dryRun: true });
    expect(await contents()).toEqual(EMPTY);
    const { change, added, skipped } = await call("import", { file });
    expect(rehearsed).toMatchObject({ added, skipped });
    expect(skipped.map((skip) => `${skip.file}:${skip.line}`)).toEqual([
      "bad/SKILL.md:3",
      "pdf/assets/blank.bin:1",
      "pdf/assets/logo.png:1",
      "pdf/link.md:1",
    ]);
    expect(await contents()).toMatchObject({
      nodes: {
        pdf: { description: "Does pdf", body: "# Steps\n", extras: { license: "MIT", metadata: { version: "1.0" } } },
        util: { kind: "SCRIPT", description: "Fills forms.", signature: "fill(a: int) -> str" },
        "zip/util": { body: "print(2)\n" },
        "pdf/references/forms.md": { kind: "KNOWLEDGE", description: "About forms" },
      },
      links: ["pdf CONTAINS pdf/references/forms.md", "pdf CONTAINS util", "zip CONTAINS zip/util"],
    });
    const again = await call("import", { file });
    expect([again.change, again.known]).toEqual([undefined, added]);
    expect((await call("import", { file: join(file, "zip") })).added).toEqual(NOTHING);
    expect(filesIn(file)).toEqual(before);

    const out = scratchFolder();
    await call("export", { format: "skills", file: out });
    expect(filesIn(out)["pdf/scripts/util.py"]).toBe(before["pdf/scripts/util.py"]);
    expect(filesIn(out)["pdf/references/forms.md"]).toBe("# About forms\n");
    await call("undo", { changes: [change] });
    expect(await contents()).toEqual(EMPTY);
  });

  test("an export is valid, stays in its folder, holds no secret and comes back equal", async () => {
    const from = await skillStore(await createDatabase());
    const key = new Keyring(from.runtime);
    await from.graph.write(async (tx) => {
      const [one, two, script, twin, note, env] = await addNodes(tx, [
        { kind: "SKILL", name: "../Météo: 1", description: " a: b\n---\nc", body: "\n---\nx", extras: { n: 1 } },
        { kind: "SKILL", name: "meteo 1", description: "no", extras: { license: "MIT", metadata: { v: 2 } } },
        { kind: "SCRIPT", name: "../../Get", description: "Gets", body: "pass", signature: "get()" },
        { kind: "SCRIPT", name: "../../get", description: "Too", body: "x = 1", extras: { file: "../../out.py" } },
        { kind: "KNOWLEDGE", name: "SKILL", description: "Empty", extras: { file: "docs/SKILL.md" } },
        { kind: "ENV", name: "prod" },
      ]);
      await setVariables(tx, env, { API_KEY: "s3cr3t-value" }, { key });
      const pairs = [
        [one, script],
        [one, twin],
        [two, script],
        [script, note],
        [script, env],
      ];
      await addLinks(tx, [
        ...pairs.map(([from, to]) => ({ from, to, type: "CONTAINS" })),
        { from: one, to: two, type: "RELATE_TO", properties: { why: "alike" } },
      ]);
      return {};
    });
    const parent = scratchFolder();
    const path = join(parent, "out");
    expect((await from.call("export", { format: "skills", file: path })).notices).toEqual([
      expect.stringMatching(/"prod"/),
    ]);
    expect([readdirSync(parent), readdirSync(path)]).toEqual([["out"], ["meteo-1", "meteo-1-2"]]);
    const files = filesIn(path);
    expect(JSON.stringify(files)).not.toMatch(/s3cr3t|API_KEY/);
    expect(load(files["meteo-1-2/SKILL.md"].split("---\n")[1])).toEqual({
      name: "meteo-1-2",
      description: "no",
      license: "MIT",
    });
    expect(await from.failure("export", { format: "skills", file: path })).toBe("file_exists");
    expect((await from.call("import", { file: path })).change).toBeUndefined();

    const into = await skillStore(await createDatabase());
    expect((await into.call("import", { file: path })).skipped).toEqual([]);
    const { nodes, links } = await from.contents();
    const { prod: _, ...exported } = nodes;
    expect(await into.contents()).toEqual({ nodes: exported, links: links.filter((link) => !link.endsWith("prod")) });
  });
});

test("of a file and the stored script, the later wins, unless that is pinned", async () => {
  const { call, contents, graph } = await skillStore(createSqliteFile());
  const file = folderWith({ "SKILL.md": skillFile("one") });
  const save = (body: string, year: number) => {
    folderWith({ "scripts/run.py": body }, file);
    utimesSync(join(file, "scripts/run.py"), new Date(year, 0), new Date(year, 0));
    return call("import", { file });
  };
  await save("a = 1", 2020);
  expect((await save("a = 2", 2022)).edited.entities).toBe(1);
  expect((await save("a = 3", 2021)).skipped[0].reason).toMatch(/is newer/);
  const { id } = (await contents()).nodes.run;
  const fact = await graph.read(async (view) => view.publicId("fact", (await nodeById(view, id)).bodyFact.id));
  await call("pin", { ids: [fact] });
  expect((await save("a = 4", 2023)).skipped[0].reason).toMatch(/is pinned/);
  expect((await contents()).nodes.run.body).toBe("a = 2");
});

test("an import of several batches is foretold by its dry run, and is one change", async () => {
  const { call, contents } = await skillStore(createSqliteFile());
  const notes = range(110).map((n) => [`references/${n}.md`, `Note ${n}`]);
  const file = folderWith({ "SKILL.md": skillFile("many"), ...Object.fromEntries(notes) });
  const added = { entities: 111, relations: 110 };
  expect(await call("import", { file, dryRun: true })).toMatchObject({ added, skipped: [] });
  const done = await call("import", { file });
  expect(done).toMatchObject({ added, skipped: [] });
  await call("undo", { changes: [done.change] });
  expect(await contents()).toEqual(EMPTY);
});

test("a Neo4j out of reach fails an import without its password, and the profile serves on", async () => {
  const [db, uri] = [createSqliteFile(), await deadNeo4j()];
  const { call } = await skillStore(db);
  const error = await call("import", { file: uri.replace("//", "//ana:hunter2@") }).catch((thrown) => thrown);
  expect(error.code).toBe("unreadable_store");
  expect(error.text).toContain(`the Neo4j at ${uri}: `);
  expect(error.text).not.toContain("hunter2");
  const server = await connect({ db, profile: "skills", env: { NEO4J_URI: uri, NEO4J_PASSWORD: "hunter2" } });
  expect((await server.call("nodes", { operation: "list", node_type: "SKILL" })).count).toBe(0);
  await expect.poll(server.stderr).toMatch(/not imported yet/);
  expect(server.stderr()).not.toContain("hunter2");
});
