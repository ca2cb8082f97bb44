import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkClients } from "../../../src/surfaces/setup/check.ts";
import { CLIENTS, placeOf } from "../../../src/surfaces/setup/clients.ts";
import { recognise } from "../../../src/surfaces/setup/swap/replaced.ts";
import { storeVariables } from "../../../src/surfaces/setup/swap/store.ts";
import { splitWords } from "../../../src/surfaces/setup/words.ts";
import { textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { NEWER, oldStore, ROWS } from "../../support/kg-memory-tables.ts";
import { oldPostgresStore } from "../../support/knowledgegraph.ts";
import { machine, SCRIPT } from "../../support/setup.ts";

const DESKTOP = ".config/Claude/claude_desktop_config.json";
const NPX = { command: "npx", args: ["-y", "@modelcontextprotocol/server-memory"] };
const MIRA = { name: "Mira", entityType: "person", observations: ["Prefers tea", "Leads billing"] };
const STORE = `${JSON.stringify({ type: "entity", ...MIRA })}\n`;

function oldServer(line: string, env = {}, files = {}) {
  const { home, work } = machine(files);
  const entry = { name: "old", path: [], fields: {}, words: splitWords(line), env };
  return { home, old: recognise(entry, CLIENTS[0], placeOf({ HOME: home, PATH: join(home, "bin") }, work)) };
}

const CHECKOUTS = {
  "a/package.json": { name: "@modelcontextprotocol/server-memory" },
  "a/dist/index.js": "",
  "a/dist/memory.json": "",
  "fork/index.js": 'new Server({ name: "memory-server" }); entity.subdomain',
  "b/package.json": { name: "knowledge-graph-mcp" },
  "b/dist/index.js": "",
  "c/pyproject.toml": '[project]\nname = "mcp-kg-skills"\n',
  "bin/knowledge-graph-mcp": "#!/usr/bin/python3\n",
};

test.each([
  ["npx -y @modelcontextprotocol/server-memory@latest", "memory"],
  ["cmd /c npx.cmd -y @modelcontextprotocol/server-memory", "memory"],
  ["bash -c 'MEMORY_FILE_PATH=/m pnpm dlx @modelcontextprotocol/server-memory'", "memory"],
  ["docker run -i -v data:/app/dist --name x --rm mcp/memory:latest", "memory"],
  ["node C:\\npm\\node_modules\\@modelcontextprotocol\\server-memory\\dist\\index.js", "memory"],
  ["/usr/local/bin/mcp-server-memory", "memory"],
  ["node ~/a/dist/index.js", "memory"],
  ["node ~/fork/index.js", "domain"],
  ["bunx knowledgegraph-mcp", "knowledgegraph"],
  ["podman run -e A=1 knowledgegraph-mcp", "knowledgegraph"],
  ["node /src/kg-memory-mcp/dist/index.js", "extraction"],
  ["node ~/b/dist/index.js", "extraction"],
  ["pnpm --dir ~/b run start", "extraction"],
  ["uvx knowledge-graph-mcp==0.1.0", "learning"],
  ["/venv/bin/python3.12 -m knowledge_graph_mcp.server", "learning"],
  ["knowledge-graph-mcp", "learning"],
  ["uvx --from git+https://example.org/mcp-kg-skills.git mcp-kg-skills", "skills"],
  ["python -m mcp_kg_skills.server", "skills"],
  ["uv run --directory ~/c server.py", "skills"],
  ["npx -y @modelcontextprotocol/server-filesystem /code/knowledgegraph-mcp", undefined],
  ["npx -y @someone/knowledgegraph-mcp", undefined],
  ["npx -y @modelcontextprotocol/server-memory-plus", undefined],
  ["docker run -v /code/knowledgegraph-mcp:/data mcp/git", undefined],
  ["env NEO4J_URI=bolt://graph uv run -m knowledge_graph_mcp.server", undefined],
  ["node /code/mcp-kg-skills/cairn/dist/cairn.js", undefined],
])("%s is taken for %s", (line, profile) => {
  expect(oldServer(line, {}, CHECKOUTS).old?.profile).toBe(profile);
});

test.each([
  ["node ~/a/dist/index.js", {}, { MEMORY_FILE_PATH: "HOME/a/dist/memory.json" }],
  ["node ~/a/dist/index.js", { MEMORY_FILE_PATH: "../m.jsonl" }, { MEMORY_FILE_PATH: "HOME/a/m.jsonl" }],
  [
    "uv --directory /srv run knowledge-graph-mcp",
    { KNOWLEDGE_GRAPH_DB_PATH: "k.db" },
    { KNOWLEDGE_GRAPH_DB_PATH: "/srv/k.db" },
  ],
  ["docker run -v /srv:/d:rw -e MEMORY_FILE_PATH=/d/m.jsonl mcp/memory", {}, { MEMORY_FILE_PATH: "/srv/m.jsonl" }],
  [
    "docker run --mount type=bind,src=/srv,dst=/root/.knowledge-graph knowledgegraph-mcp",
    {},
    { KNOWLEDGEGRAPH_SQLITE_PATH: "/srv/knowledgegraph.db" },
  ],
  [
    "docker run -e DATABASE_URL=postgres://host.docker.internal/k kg-memory-mcp",
    {},
    { DATABASE_URL: "postgres://localhost/k" },
  ],
])("the store of %s with %j is %j", (line, env, expected) => {
  const { old, home } = oldServer(line, env, CHECKOUTS);
  const [[name, value]] = Object.entries(expected);
  expect(storeVariables(old)).toEqual({ [name]: value.replace("HOME", home) });
});

test.each(databases)(
  "a swap brings the file in npx's cache into $name, and removal puts the entry back",
  async ({ createDatabase }) => {
    const cached = ".npm/_npx/1a2b/node_modules/@modelcontextprotocol/server-memory/dist/memory.jsonl";
    const { setup, read, text, start, env, work, home } = machine({
      [DESKTOP]: `{\n  "mcpServers": {\n    "notes": {\n      "command": "npx",\n      "args": ["-y", "${NPX.args[1]}"] \n    }\n  }\n}\n`,
      [cached]: STORE,
    });
    const before = text(DESKTOP);
    const [unasked] = await setup(["claude-desktop"], { flags: { db: await createDatabase() } });
    expect([unasked.notes[0], read(DESKTOP).mcpServers.notes]).toEqual([expect.stringContaining("--swap"), NPX]);
    expect(await checkClients(env, work)).toMatchObject([
      { status: "note", fix: expect.stringContaining("--swap") },
      { status: "ok" },
    ]);

    const [{ replaced }] = await setup(["claude-desktop"], { swap: true });
    expect(replaced).toMatchObject([
      { name: "notes", profile: "memory", swapped: true, counts: { entities: 1, facts: 2 } },
    ]);
    expect(replaced[0].report).toContain(`cairn setup --project ${replaced[0].project}`);
    expect(text(cached)).toBe(STORE);
    rmSync(join(home, ".npm"), { recursive: true });
    const { notes, cairn } = read(DESKTOP).mcpServers;
    const [swapped, own] = await Promise.all([start(notes), start(cairn)]);
    expect(await swapped.call("read_graph")).toEqual({ entities: [MIRA], relations: [] });
    expect((await own.call("open", { names: ["Mira"], project: replaced[0].project })).missing).toEqual([]);

    await setup(["claude-desktop"], { remove: true });
    expect(text(DESKTOP)).toBe(before);
  },
);

test("an entry that Claude Code keeps for one project is swapped with its variables", async () => {
  const { setup, read, write, home, work } = machine({ "m.jsonl": STORE });
  const env = { MEMORY_FILE_PATH: `\${HOME}/m.jsonl`, TOKEN: "hunter2" };
  write(".claude.json", { projects: { [work]: { mcpServers: { memory: { ...NPX, env, timeout: 9000 } } } } });
  const [report] = await setup(["claude-code"], { swap: true });
  expect(report.replaced).toMatchObject([{ swapped: true, counts: { entities: 1 } }]);
  const args = [SCRIPT, "--profile", "memory", "--home", join(home, "data")];
  expect(read(".claude.json").projects[work].mcpServers.memory).toMatchObject({ args, env, timeout: 9000 });
});

test("a Docker volume is left alone, with the way to its data, and --store then swaps it", async () => {
  const entry =
    '[mcp_servers.memory]\ncommand = "docker"\nargs = ["run", "-e", "KEY=hunter2", "-v", "notes:/app/dist", "mcp/memory"]\n';
  const { setup, read, write, text } = machine({ ".codex/config.toml": entry });
  const [refused] = await setup(["codex"], { swap: true });
  expect(refused.errors[0].text).toMatch(/Docker volume "notes".*--store memory=old-store\/memory.jsonl/s);
  expect(read(".codex/config.toml").mcp_servers.memory.command).toBe("docker");

  const [report] = await setup(["codex"], { stores: { memory: write("copy.jsonl", STORE) } });
  expect(report.replaced).toMatchObject([{ swapped: true, counts: { entities: 1 } }]);
  expect(JSON.stringify(report)).not.toContain("hunter2");
  await setup(["codex"], { remove: true });
  expect(text(".codex/config.toml")).toBe(entry);
});

test.each([
  ["@modelcontextprotocol/server-memory", "MEMORY_FILE_PATH"],
  ["knowledgegraph-mcp", "KNOWLEDGEGRAPH_SQLITE_PATH"],
])("if the store of %s cannot be imported, the settings stay as they were", async (name, variable) => {
  const { setup, write, text } = machine();
  write(DESKTOP, {
    mcpServers: {
      old: { command: "npx", args: [name], env: { [variable]: write("store", "not a store\n".repeat(20)) } },
    },
  });
  const before = text(DESKTOP);
  expect(await setup(["claude-desktop"], { swap: true })).toMatchObject([
    { status: "failed", errors: [{ code: "cannot_swap" }], replaced: [{ swapped: false }] },
  ]);
  expect(text(DESKTOP)).toBe(before);
});

test("it says so when there is no store, or when only the client knows where it is", async () => {
  const servers = { none: NPX, each: { ...NPX, env: { MEMORY_FILE_PATH: `\${workspaceFolder}/m.jsonl` } } };
  const { setup } = machine({ ".config/Code/User/mcp.json": { servers } });
  expect((await setup(["vscode"], { swap: true }))[0].replaced).toMatchObject([
    { swapped: true, report: expect.stringContaining("nothing was imported") },
    { swapped: true, report: expect.stringContaining("when the client first starts it") },
  ]);
});

test("the file beside a Domain Knowledge server's script comes along, with its subdomains", async () => {
  const loan = { name: "Loan", entityType: "concept", observations: ["Lasts 21 days"], subdomain: "circulation" };
  const { setup, read, write, start } = machine({
    "fork/memory.json": `${JSON.stringify({ type: "entity", ...loan })}\n`,
  });
  const script = write("fork/index.js", CHECKOUTS["fork/index.js"]);
  write(DESKTOP, { mcpServers: { library: { command: "node", args: [script] } } });
  const [{ replaced }] = await setup(["claude-desktop"], { swap: true });
  expect(replaced).toMatchObject([{ profile: "domain", swapped: true, counts: { entities: 1, facts: 1 } }]);
  const { result } = await start(read(DESKTOP).mcpServers.library);
  expect(JSON.parse(textOf(await result("read_graph")))).toEqual({ entities: [loan], relations: [] });
});

test("every project in a PostgreSQL store comes along", async () => {
  const store = await oldPostgresStore();
  await store.run(
    "insert into entities (id, project, name, entity_type, observations, tags) values ('1', 'work', 'Mira', 'person', '[\"Prefers tea\"]', '[]')",
  );
  const { setup, read, start } = machine({
    [DESKTOP]: { mcpServers: { kg: { command: "npx", args: ["knowledgegraph-mcp"], env: store.env } } },
  });
  const [{ replaced }] = await setup(["claude-desktop"], { swap: true });
  expect(replaced).toMatchObject([{ swapped: true, report: expect.stringContaining("Added 1 entity, 1 observation") }]);
  const { result } = await start(read(DESKTOP).mcpServers.kg);
  expect(textOf(await result("read_graph", { project_id: "work" }))).toContain("Prefers tea");
});

test("the .env beside a checkout is still read, from wherever the client starts Cairn", async () => {
  const { setup, read, write, start, home } = machine({ "kg-memory-mcp/package.json": {} });
  write(DESKTOP, { mcpServers: { kg: { command: "node", args: [write("kg-memory-mcp/dist/index.js", "")] } } });
  const [unnamed] = await setup(["claude-desktop"], { swap: true });
  expect(unnamed.errors[0].fix).toContain("DATABASE_URL");

  const { url } = await oldStore(NEWER + ROWS, { own: true });
  write("kg-memory-mcp/.env", `DATABASE_URL="${url}"\n`);
  expect((await setup(["claude-desktop"], { swap: true }))[0].replaced).toMatchObject([
    { swapped: true, project: "kg-memory" },
  ]);
  const { result } = await start(read(DESKTOP).mcpServers.kg);
  expect(textOf(await result("search_knowledge_graph", { query: "brightloom" }))).toContain("works at");
  expect(read(DESKTOP).mcpServers.kg.args.slice(0, 2)).toEqual([
    `--env-file=${join(home, "kg-memory-mcp/.env")}`,
    SCRIPT,
  ]);
});

test("a Neo4j that hangs up stops the swap, though the profile would start without it", async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const env = { NEO4J_URI: `bolt://127.0.0.1:${server.address().port}`, NEO4J_PASSWORD: "hunter2" };
  const { setup, read } = machine({
    [DESKTOP]: { mcpServers: { skills: { command: "uvx", args: ["mcp-kg-skills"], env } } },
  });
  const [{ errors }] = await setup(["claude-desktop"], { swap: true });
  expect([errors[0].message, read(DESKTOP).mcpServers.skills.command]).toEqual([
    expect.stringContaining("not imported"),
    "uvx",
  ]);
});
