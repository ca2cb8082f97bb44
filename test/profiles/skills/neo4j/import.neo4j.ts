import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import neo4j from "neo4j-driver-lite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fetchNeo4j } from "../../../../scripts/neo4j.mjs";
import { connect } from "../../../support/connect.ts";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { cairn, packageRoot } from "../../../support/process.ts";
import { machine } from "../../../support/setup.ts";
import { folderWith, skillStore } from "../../../support/skill-files.ts";
import { filesIn } from "../../../support/vault.ts";

const PASSWORD = "old-p@ssword";
const ENV_FILE = 'API_KEY="first line\nsecond \\"line\\""\nHOST=example.test\n';
/** As the original leaves it, with more notes than a page holds, and another program's node. */
const GRAPH = `
  CREATE (s:SKILL {id: 's', name: 'Weather', description: 'Forecasts', body: '# Use', priority: 3, tags: ['a'],
      created_at: '2025-01-02T03:04:05.678901', updated_at: datetime('2025-03-01T12:00:00[Europe/Lisbon]')}),
    (p:SCRIPT {id: 'p', name: 'fetch', description: 42, body: 'print(1)', created_at: datetime('2025-02-01T12:00:00+02:00')}),
    (e:ENV {id: 'e', name: 'prod', variables: '{"HOST": "stale"}', secret_keys: '["API_KEY"]'}),
    (s)-[:CONTAINS {order: 1, created_at: datetime()}]->(p), (s)-[:CONTAINS {created_at: datetime()}]->(p),
    (p)-[:CONTAINS {created_at: datetime()}]->(e), (:Person {name: 'Mira'})-[:RELATE_TO]->(s)
  WITH s UNWIND range(1, 250) AS n
  CREATE (s)-[:RELATE_TO]->(:KNOWLEDGE {id: 'k' + n, name: 'Note ' + n, description: 'A note', body: ''})`;

const folder = mkdtempSync(join(tmpdir(), "cairn-neo4j-"));
let [server, driver, uri] = [];
const lastWrite = async () =>
  (await driver.executeQuery("RETURN 1")) && driver.executeQueryBookmarkManager.getBookmarks();

async function stop() {
  await driver?.close();
  if (server?.exitCode === null && server.kill("SIGKILL")) await once(server, "exit");
  server = undefined;
}

beforeAll(async () => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const small = ["-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
  const program = [join(packageRoot, "test/profiles/skills/neo4j/Server.java"), folder, String(port), PASSWORD];
  server = spawn("java", [...small, "-cp", fetchNeo4j(), ...program], { stdio: ["pipe", "pipe", "inherit"] });
  await new Promise((resolve, reject) => {
    server.stdout.on("data", (text) => String(text).includes("ready") && resolve(undefined));
    server.on("error", reject).on("exit", () => reject(new Error("Neo4j did not start")));
  });
  uri = `bolt://127.0.0.1:${port}`;
  driver = neo4j.driver(uri, neo4j.auth.basic("neo4j", PASSWORD));
  await driver.executeQuery(GRAPH);
});

afterAll(async () => {
  await stop();
  rmSync(folder, { recursive: true, force: true });
});

describe.each(databases)("Neo4j imported into $name", ({ createDatabase }) => {
  test("keeps ids, times and variables, writes nothing there, and is one change", async () => {
    const { call, contents } = await skillStore(await createDatabase(), { env: { NEO4J_PASSWORD: PASSWORD } });
    const input = { file: uri, envDir: folderWith({ "e.env": ENV_FILE, "exec_1.env": "LEFT=over" }) };
    const before = [await lastWrite(), filesIn(input.envDir)];
    const added = { entities: 253, relations: 253 };
    expect(await call("import", { ...input, dryRun: true })).toMatchObject({ added, skipped: [] });
    const done = await call("import", input);
    expect(done).toMatchObject({ added, skipped: [] });
    const { nodes, links } = await contents();
    expect(nodes).toMatchObject({
      Weather: { id: "s", createdAt: "2025-01-02T03:04:05.678Z", extras: { priority: 3, tags: ["a"] } },
      fetch: { id: "p", description: "42", createdAt: "2025-02-01T10:00:00.000Z" },
      prod: { id: "e", variables: { HOST: "example.test" }, secrets: ['first line\nsecond "line"'] },
    });
    expect(links.filter((link) => link.includes("CONTAINS"))).toEqual([
      "Weather CONTAINS fetch",
      "Weather CONTAINS fetch order 1",
      "fetch CONTAINS prod",
    ]);
    const again = await call("import", input);
    expect([again.change, again.known]).toEqual([undefined, done.added]);
    expect([await lastWrite(), filesIn(input.envDir)]).toEqual(before);
    await call("undo", { changes: [done.change] });
    expect(await contents()).toEqual({ nodes: {}, links: [] });
  });
});

test("the command takes a password in the URL, and never shows or stores one", async () => {
  const db = createSqliteFile();
  const at = (password: string, path = "") => uri.replace("//", `//neo4j:${encodeURIComponent(password)}@`) + path;
  const [done, refused, lost] = [
    await cairn(["import", at(PASSWORD)], { db }),
    await cairn(["import", at("wrong-ssword")], { db }),
    await cairn(["import", at(PASSWORD, "/other")], { db }),
  ];
  expect(done.stdout).toMatch(/Added 253 entities.*\n.*no e\.env.*--env-dir/);
  expect(refused.stderr).toMatch(/refused the user name or password/);
  expect(lost.stderr).toMatch(/no database "other"/);
  expect(JSON.stringify([done, refused, lost]) + readFileSync(db, "latin1")).not.toContain("ssword@");
});

test("setup swaps the original for the profile, with its nodes and variables", async () => {
  const env = { NEO4J_URI: uri, NEO4J_PASSWORD: PASSWORD };
  const { setup, read, start } = machine({
    ".cursor/mcp.json": { mcpServers: { skills: { command: "uvx", args: ["mcp-kg-skills"], env } } },
    ".mcp-kg-skills/envs/e.env": ENV_FILE,
  });
  const [{ replaced }] = await setup(["cursor"], { swap: true });
  expect(replaced).toMatchObject([{ swapped: true, counts: { entities: 253 } }]);
  const { call } = await start(read(".cursor/mcp.json").mcpServers.skills);
  const { node } = await call("env", { operation: "read", env_id: "e" });
  expect(node.variables).toEqual({ API_KEY: "<SECRET>", HOST: "example.test" });
});

test("the profile adopts the store once, warns of changes, and works when Neo4j is gone", async () => {
  const home = folderWith({ ".mcp-kg-skills/envs/e.env": ENV_FILE });
  const options = {
    home,
    db: createSqliteFile(),
    profile: "skills",
    env: { NEO4J_URI: uri, NEO4J_PASSWORD: PASSWORD },
  };
  async function start() {
    const client = await connect(options);
    const { nodes } = await client.call("nodes", { operation: "list", node_type: "SKILL" });
    expect(nodes).toMatchObject([{ id: "s", priority: 3 }]);
    return client;
  }
  const first = await start();
  const { node } = await first.call("env", { operation: "read", env_id: "e" });
  expect(node.variables).toEqual({ API_KEY: "<SECRET>", HOST: "example.test" });
  expect((await start()).stderr()).not.toMatch(/has changed|Imported/);
  await driver.executeQuery("CREATE (:SKILL {id: 't', name: 'Later'})");
  await expect.poll((await start()).stderr).toMatch(/has changed since it was imported.*cairn import 'bolt:/);
  await stop();
  await expect.poll((await start()).stderr).toMatch(/not checked for changes/);
});
