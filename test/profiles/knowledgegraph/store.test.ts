import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { createSqliteFile } from "../../support/databases.ts";
import { oldPostgresStore, oldSqliteStore, openProfile } from "../../support/knowledgegraph.ts";
import { actAs } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const INSERT = "insert into entities (project, name, entity_type, observations, tags)";
const ROWS = `
  ${INSERT} values
    ('knowledgegraph_default_project', 'Mira', 'person', '["Keeps bees"]', '["staff"]'),
    ('plot 2', 'Shed', 'building', NULL, NULL);
  insert into relations (project, from_entity, to_entity, relation_type) values ('plot 2', 'Shed', 'Shed', 'shades');`;
const mira = { name: "Mira", entityType: "person", observations: ["Keeps bees"], tags: ["staff"] };
const plot = {
  entities: [{ name: "Shed", entityType: "building", observations: [], tags: [] }],
  relations: [{ from: "Shed", to: "Shed", relationType: "shades" }],
};

describe.each([
  { name: "SQLite", createStore: oldSqliteStore },
  { name: "PostgreSQL", createStore: oldPostgresStore },
])("a knowledgegraph-mcp store on $name", ({ createStore }) => {
  test("is imported once, project by project, and warns only of a change in content", async () => {
    const { location, env, run } = await createStore();
    await run(ROWS);
    const home = scratchFolder();
    async function restart() {
      const server = await openProfile({ home, env });
      const graphs = [await server.read("read_graph"), await server.read("read_graph", { project_id: "plot 2" })];
      await server.close();
      expect(graphs).toEqual([{ entities: [mira], relations: [] }, plot]);
      expect(server.app.runtime.db.dialect).toBe(location.startsWith("postgres") ? "postgres" : "sqlite");
      return server;
    }
    expect((await restart()).log()).toContain('Imported Project "plot 2"');
    await run(`delete from entities; delete from relations; ${ROWS}`);
    expect((await restart()).log()).toBe("");
    await run(`update entities set tags = '["new"]' where name = 'Shed'`);
    const server = await restart();
    expect(server.log()).toMatch(
      /^Project "plot 2" .* has changed .* cairn import [^"]+ --project knowledgegraph_default_project$/,
    );

    const agent = await actAs("agent", server.app.settings.db, { project: server.app.runtime.defaultProject });
    await agent.call("import", { file: location });
    const caughtUp = await openProfile({ home, env });
    expect(await caughtUp.names({ project_id: "plot 2", exactTags: ["new"] })).toEqual(["Shed"]);
    expect(caughtUp.log()).toBe("");
  });

  test("imports by hand, after a dry run that writes nothing, and adds nothing when repeated", async () => {
    const { location: file, run } = await createStore();
    await run(`${ROWS} with recursive n (i) as (select 1 union all select i + 1 from n where i < 1100)
      ${INSERT} select 'many', 'e' || i, 'item', '[]', '[]' from n`);
    const agent = await actAs("agent", createSqliteFile());
    const all = { entities: 1102, observations: 1, relations: 1 };
    expect(await agent.call("import", { file, dryRun: true })).toMatchObject({ added: all });
    expect(await agent.failure("open", { project: "plot 2", names: ["Shed"] })).toBe("unknown_project");
    expect(await agent.call("import", { file })).toMatchObject({ added: all });
    expect(await agent.call("import", { file })).toMatchObject({ added: { entities: 0 }, known: all });
    await run("drop table relations");
    await expect(agent.call("import", { file })).rejects.toThrow("without the entities and relations tables");
  });
});

test("what is only in a store's log is seen, every entity is searched, and its files stay as they were", async () => {
  const { location, run } = await oldSqliteStore();
  await run(`with recursive n (i) as (select 1 union all select i + 1 from n where i < 10050)
    ${INSERT} select 'p', 'e' || i, 'item', '', '[]' from n`);
  const folder = dirname(location);
  const files = () => readdirSync(folder).map((name) => [name, readFileSync(`${folder}/${name}`, "base64")]);
  const before = files();
  const env = {
    KNOWLEDGEGRAPH_CONNECTION_STRING: `sqlite://${location}`,
    KNOWLEDGEGRAPH_SQLITE_PATH: "ignored.db",
    KNOWLEDGEGRAPH_PROJECT: "p",
    KNOWLEDGEGRAPH_SEARCH_MAX_RESULTS: "1",
    KNOWLEDGEGRAPH_STORAGE_OPTIONS: "{oops",
  };
  const server = await openProfile({ env });
  expect((await server.read("search_knowledge", { query: "item" })).pagination.totalCount).toBe(10_050);
  expect(server.log()).toContain("KNOWLEDGEGRAPH_STORAGE_OPTIONS is ignored");
  expect(files()).toEqual(before);
});

test("two stores keep their projects apart, even one in a folder that does not exist", async () => {
  const { env, run } = await oldSqliteStore();
  await run(ROWS);
  const db = createSqliteFile();
  const first = await openProfile({ db, env });
  const second = await openProfile({ db, env: { KNOWLEDGEGRAPH_SQLITE_PATH: "./no/such/folder.db" } });
  await second.say("create_entities", { project_id: "plot 2", entities: [mira] });
  expect(await first.read("read_graph", { project_id: "plot 2" })).toEqual(plot);
  expect((await second.read("read_graph", { project_id: "plot 2" })).entities).toEqual([mira]);
  expect((await second.read("read_graph")).entities).toEqual([]);
});

test("a Cairn backup and a damaged database are refused as what they are", async () => {
  const owner = await actAs("owner", createSqliteFile());
  const file = `${scratchFolder()}/backup.db`;
  await owner.call("backup", { file });
  await expect(owner.call("import", { file })).rejects.toThrow("a Cairn store or backup");
  const cut = scratchFile("cut.db", readFileSync(file).subarray(0, 200));
  await expect(owner.call("import", { file: cut })).rejects.toThrow(`Cannot read ${cut}`);
});

test.each([
  ["mysql", "STORAGE_TYPE"],
  ["postgresql", "CONNECTION_STRING"],
])("the storage type %s with no URL stops start-up, on stderr alone", async (type, named) => {
  const result = await cairn([], { profile: "knowledgegraph", env: { KNOWLEDGEGRAPH_STORAGE_TYPE: type } });
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(named) });
});
