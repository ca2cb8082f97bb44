import { execFileSync, execSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkClients } from "../../../src/surfaces/setup/check.ts";
import { CLIENTS, placeOf } from "../../../src/surfaces/setup/clients.ts";
import { cairn } from "../../support/process.ts";
import { machine, SCRIPT } from "../../support/setup.ts";

const ALL = CLIENTS.map(({ name }) => name);
const OTHER = { command: "other", env: { TOKEN: "hunter2" } };
const USERS_FILES = {
  ".claude.json": { numStartups: 3, mcpServers: {}, projects: { "/a": { mcpServers: { other: OTHER } } } },
  ".claude/settings.json": { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo hunter2" }] }] } },
  ".config/Claude/claude_desktop_config.json": JSON.stringify({ mcpServers: { other: OTHER } }),
  ".cursor/mcp.json": "{}",
  ".config/Code/User/mcp.json":
    '\uFEFF{\r\n\t// mine\r\n\t"servers": {\r\n\t\t"other": { "url": "hunter2" },\r\n\t},\r\n}\r\n',
  ".codex/config.toml": '# mine\n[mcp_servers.other]\ncommand = "other"\nenv = { TOKEN = "hunter2" }\n',
  ".gemini/settings.json": { theme: "dark" },
};

test("finds every installed client, changes nothing the second time, and removal gives every byte back", async () => {
  const { setup, files, read } = machine(USERS_FILES);
  const before = files();
  const reports = await setup([], { ingest: true });
  expect(reports.map(({ client, status }) => [client, status])).toEqual(ALL.map((name) => [name, "changed"]));
  expect(JSON.stringify(reports)).not.toContain("hunter2");
  expect(read(".claude.json").mcpServers.cairn.args.slice(0, 3)).toEqual([SCRIPT, "--project", "auto"]);
  expect(read(".config/Claude/claude_desktop_config.json").mcpServers.cairn.args).not.toContain("--project");
  expect(read(".claude/settings.json").hooks.SessionStart).toHaveLength(2);

  const after = files();
  expect((await setup([])).map(({ status }) => status)).toEqual(ALL.map(() => "unchanged"));
  expect(files()).toEqual(after);
  await setup([], { remove: true });
  expect(files()).toEqual(before);
});

test("the entry and hooks that it writes work, on the chosen store and in the workspace's project", async () => {
  const { setup, read, start, home, work, env } = machine();
  const db = join(home, "my $db.db");
  await setup(["cursor", "claude-code"], { flags: { db, toolsets: "cypher", embeddings: "none" } });
  const entry = read(".cursor/mcp.json").mcpServers.cairn;
  expect(entry.env).toEqual({ CAIRN_WORKSPACE: `\${workspaceFolder}` });
  const { call, tools } = await start({ ...entry, env: { CAIRN_WORKSPACE: work } });
  expect(tools.map(({ name }) => name)).toContain("cypher");
  await call("remember", { facts: [{ about: "Mira", text: "Leads the billing team" }] });
  expect((await call("status")).project).toBe("~/work");
  expect(existsSync(db)).toBe(true);

  const { command } = read(".claude/settings.json").hooks.SessionStart[0].hooks[0];
  const input = JSON.stringify({ session_id: "s", cwd: work, hook_event_name: "SessionStart", source: "startup" });
  expect(execSync(command, { env, cwd: work, input, encoding: "utf8" })).toContain("Leads the billing team");
});

test("without a terminal it shows the change, and makes it only with --yes", async () => {
  const { home, files, read } = machine({ ".cursor/mcp.json": { mcpServers: { other: OTHER } } });
  const before = files();
  const launch = { home, env: { PATH: "", CAIRN_DB: "team.db" } };
  const [unasked, dry] = await Promise.all([
    cairn(["setup"], launch),
    cairn(["setup", "--yes", "--dry-run", "--json"], launch),
  ]);
  expect(unasked).toMatchObject({ code: 1, stdout: expect.stringMatching(/\+ command: .*with --yes/s) });
  expect([dry.code, JSON.parse(dry.stdout).clients]).toMatchObject([0, [{ client: "cursor", status: "pending" }]]);
  expect(files()).toEqual(before);

  expect(await cairn(["setup", "--yes", "--no-hooks"], launch)).toMatchObject({ code: 0 });
  expect(Object.keys(files())).toEqual([".cursor/mcp.json"]);
  expect(read(".cursor/mcp.json").mcpServers.cairn.args.join(" ")).toContain(
    `--home ${home} --db ${join(home, "team.db")}`,
  );
});

test("a second run mends the paths, and keeps what the user added and the first backup", async () => {
  const mine = { type: "command", command: "echo mine" };
  const stale = {
    type: "command",
    command: "'/gone/my node' /gone/cairn.js hook start --client gemini --log debug",
    timeout: 5,
  };
  const entry = {
    command: "/gone/node",
    args: ["--no-warnings", "/gone/cairn.js", "--db=/a.db", "--project", "work"],
    env: { A: "1" },
    trust: true,
  };
  const { setup, read, text, env, work } = machine({
    ".gemini/settings.json": { mcpServers: { cairn: entry }, hooks: { SessionStart: [{ hooks: [stale, mine] }] } },
  });
  const first = text(".gemini/settings.json");
  expect(await checkClients(env, work)).toMatchObject([
    {
      name: "Gemini CLI",
      status: "problem",
      detail: expect.stringContaining("/gone/node,"),
      fix: "Run: cairn setup gemini",
    },
    { status: "problem", detail: expect.stringContaining("/gone/my node,") },
  ]);

  await setup(["gemini"]);
  await setup(["gemini"], { flags: { db: "/b.db" }, ingest: true });
  const { mcpServers, hooks } = read(".gemini/settings.json");
  expect(mcpServers.cairn).toMatchObject({ env: { A: "1" }, trust: true });
  expect(mcpServers.cairn.args.slice(0, 6)).toEqual(["--no-warnings", SCRIPT, "--db", "/b.db", "--project", "work"]);
  const command = expect.stringMatching(/--db \/b.db --project work hook start --client gemini --log debug$/);
  expect(hooks.SessionStart).toEqual([{ hooks: [{ ...stale, command }, mine] }]);
  expect(text(".gemini/settings.json.cairn-backup")).toBe(first);
  expect(await checkClients(env, work)).toMatchObject([{ status: "ok", detail: expect.stringContaining("3 hooks") }]);

  await setup(["gemini"], { ingest: false });
  expect(read(".gemini/settings.json").hooks.SessionEnd ?? []).toEqual([]);
  await setup(["gemini"], { remove: true });
  expect(read(".gemini/settings.json").hooks.SessionStart).toEqual([{ hooks: [mine] }]);
});

test("on Windows, Claude Code's hooks need no shell, and those that were lines are converted", async () => {
  const line = (rest: string) => `'C:\\Program Files\\node.exe' 'C:\\npm\\cairn.js' --project auto hook ${rest}`;
  const group = (command: string) => [{ hooks: [{ type: "command", command, timeout: 7 }] }];
  const hooks = {
    SessionStart: group(line("start --client claude-code --log debug")),
    SessionEnd: group(line("end --client claude-code 2>>~/cairn.log")),
  };
  const { setup, read, env, work, files, write } = machine({ ".claude/settings.json": { hooks } });
  const windows = { platform: "win32", variables: { USERPROFILE: env.HOME }, flags: { embeddings: "none" } };
  await setup(["claude-code"], windows);
  const handler = (event: string) => read(".claude/settings.json").hooks[event].flatMap((one) => one.hooks);
  const [start] = handler("SessionStart");
  expect(handler("SessionStart")).toMatchObject([{ timeout: 7 }]);
  expect([start.args[0], ...start.args.slice(-6)]).toEqual([
    SCRIPT,
    ..."hook start --client claude-code --log debug".split(" "),
  ]);
  expect(handler("SessionEnd")).toEqual([
    { type: "command", timeout: 7, command: expect.stringMatching(/ hook end --client claude-code 2>>~\/cairn.log$/) },
  ]);

  const [{ command, args }] = handler("UserPromptSubmit");
  const options = { env, cwd: work, encoding: "utf8" };
  execFileSync(command, [...args.slice(0, -4), "remember", "Mira", "Leads the billing team"], options);
  const input = JSON.stringify({ cwd: work, prompt: "Is Mira in the billing team?" });
  expect(execFileSync(command, args, { ...options, input })).toContain("Leads the billing team");

  expect(await setup(["claude-code"], windows)).toMatchObject([{ status: "unchanged" }]);
  expect(await checkClients(env, work)).toMatchObject([{ status: "ok", detail: expect.stringContaining("3 hooks") }]);
  await setup(["claude-code"], { ...windows, remove: true });
  expect(files()[".claude/settings.json"] ?? "").not.toContain("cairn");
  write(".claude/settings.json", { hooks });
  await setup(["claude-code"], { ...windows, remove: true });
  expect(files()[".claude/settings.json"] ?? "").not.toContain("cairn");
});

test.each(["user", "project"])("keys are passed on by name for a %s, and never written", async (scope) => {
  const { setup, read, files } = machine({ "data/settings.json": { embeddings: "openai:text-embedding-3-small" } });
  const before = files();
  const variables = { ANTHROPIC_API_KEY: "hunter4", CAIRN_SECRET_KEY: "hunter4" };
  const choices = { scope, variables, flags: { llm: "anthropic:claude-haiku-4-5" } };
  const clients = ["codex", "gemini", "claude-code"];
  const reports = await setup(clients, choices);
  expect(JSON.stringify([reports, files()])).not.toContain("hunter4");
  for (const { notes } of reports)
    expect(notes.filter((note) => note.includes("_KEY"))).toEqual([expect.stringContaining("needs OPENAI_API_KEY")]);
  const folder = scope === "user" ? "" : "work/";
  expect(read(`${folder}.codex/config.toml`).mcp_servers.cairn.env_vars).toEqual([
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "CAIRN_SECRET_KEY",
  ]);
  expect(read(`${folder}.gemini/settings.json`).mcpServers.cairn.env).toEqual(
    Object.fromEntries(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CAIRN_SECRET_KEY"].map((key) => [key, `\${${key}}`])),
  );
  expect((await setup(clients, { scope })).map(({ status }) => status)).toEqual(clients.map(() => "unchanged"));
  await setup(clients, { scope, remove: true });
  expect(files()).toEqual(before);
});

test("an existing entry gets the keys that it lacks, and a client that passes none is named", async () => {
  const args = [SCRIPT, "--llm", "openai:gpt-4o-mini"];
  const { setup, read } = machine({
    ".codex/config.toml": `[mcp_servers.cairn]\ncommand = "node"\nargs = ${JSON.stringify(args)}\nenv_vars = ["MINE"]\n`,
    ".gemini/settings.json": { mcpServers: { cairn: { command: "node", args, env: { OPENAI_API_KEY: "$WORK_KEY" } } } },
    ".config/Claude/claude_desktop_config.json": { mcpServers: { cairn: { command: "node", args } } },
  });
  const [desktop, , , cursor] = await setup(["claude-desktop", "codex", "gemini", "cursor"]);
  expect(desktop.notes).toEqual([expect.stringContaining("will not pass on OPENAI_API_KEY")]);
  expect(read(".codex/config.toml").mcp_servers.cairn.env_vars).toEqual(["MINE", "OPENAI_API_KEY", "OPENAI_BASE_URL"]);
  expect(read(".gemini/settings.json").mcpServers.cairn.env).toEqual({ OPENAI_API_KEY: "$WORK_KEY" });
  expect(cursor.notes).toEqual([]);
});

test("a linked file stays a link and keeps its mode", async () => {
  const { setup, home, write, read } = machine({ ".cursor/other": "" });
  const [real, link] = [write("dotfiles/mcp.json", ""), join(home, ".cursor/mcp.json")];
  chmodSync(real, 0o640);
  symlinkSync("../dotfiles/mcp.json", link);
  await setup(["cursor"]);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect(read("dotfiles/mcp.json").mcpServers).toHaveProperty("cairn");
});

test("what a client writes while the question waits is kept", async () => {
  const { setup, write, read } = machine({ ".claude.json": { numStartups: 1 } });
  await setup(["claude-code"], { confirms: async () => !!write(".claude.json", { numStartups: 2 }) });
  expect(read(".claude.json")).toMatchObject({ numStartups: 2, mcpServers: { cairn: {} } });
});

test.each([
  ["cursor", ".cursor/mcp.json", '{\n  "a": "hunter2"\n  "b": 2\n}', "not valid JSON on line 3: comma expected"],
  ["cursor", ".cursor/mcp.json", Buffer.from("\uFEFF{}", "utf16le"), "is not UTF-8"],
  ["cursor", ".cursor/mcp.json", "[]", "does not hold an object"],
  ["cursor", ".cursor/mcp.json", '{"mcpServers": []}', '"mcpServers" that is not an object'],
  ["cursor", ".cursor/hooks.json", '{"hooks": {"sessionStart": {}}}', '"hooks.sessionStart" that is not a list'],
  ["codex", ".codex/config.toml", 'a = 1\nb = "hunter2\n', "not valid TOML on line 2"],
])(
  "%s with a broken %s is refused with the cause, and the next client is set up",
  async (client, file, content, cause) => {
    const { setup, files, env, work } = machine({ [file]: content });
    const before = files();
    expect(await checkClients(env, work)).toMatchObject([
      { status: "problem", detail: expect.stringContaining(cause) },
    ]);
    const [broken, next] = await setup([client, "gemini"]);
    expect([broken.status, broken.errors[0].message, next.status]).toEqual([
      "failed",
      expect.stringContaining(cause),
      "changed",
    ]);
    expect(JSON.stringify(broken)).not.toContain("hunter2");
    expect(files()).toEqual({ ...before, ".gemini/settings.json": expect.any(String) });
  },
);

test("another server named cairn is neither replaced nor removed", async () => {
  const { setup, files } = machine({
    ".cursor/mcp.json": { mcpServers: { cairn: { url: "https://memory.example.org/mcp" } } },
  });
  const before = files();
  expect((await setup(["cursor"]))[0].errors).toMatchObject([{ code: "name_taken" }]);
  await setup(["cursor"], { remove: true });
  expect(files()).toEqual(before);
});

test("a project's files get no backup beside them and no password", async () => {
  const { setup, files, home } = machine({ "work/.mcp.json": { mcpServers: { other: OTHER } } });
  const flags = { db: "postgres://me:hunter3@db.example.org/team" };
  expect((await setup(["claude-code"], { scope: "project", flags }))[0].errors[0].message).toContain(
    "no database password",
  );
  const [report] = await setup(["claude-code", "vscode", "codex"], { scope: "project", hooks: false });
  expect(Object.keys(files()).sort()).toEqual(["work/.codex/config.toml", "work/.mcp.json", "work/.vscode/mcp.json"]);
  expect(report.files[0].backup).toContain(join(home, "data/setup"));
  expect(readFileSync(report.files[0].backup, "utf8")).not.toContain("cairn");
  await expect(setup(["claude-desktop"], { scope: "project" })).rejects.toThrow("no settings for a project");
});

test("a database's password is neither shown nor put in the server's arguments", async () => {
  const { setup, read } = machine();
  const db = "postgres://me:hunter3@db.example.org/team";
  expect(JSON.stringify(await setup(["codex"], { flags: { db } }))).not.toContain("hunter3");
  const { args, env } = read(".codex/config.toml").mcp_servers.cairn;
  expect([args.includes(db), env]).toEqual([false, { CAIRN_DB: db }]);
});

test("with no client installed, or a mistyped one, it says what to do", async () => {
  const { setup, write, env, work } = machine();
  await expect(setup([])).rejects.toMatchObject({ code: "no_client" });
  await expect(setup(["curser"])).rejects.toMatchObject({ fix: expect.stringContaining("Did you mean cursor?") });
  write(".codex/auth.json", "");
  expect(await checkClients(env, work)).toMatchObject([
    { name: "Codex", status: "note", fix: "Run: cairn setup codex" },
  ]);
});

test.each([
  ["claude-code", "linux", { CLAUDE_CONFIG_DIR: "/c" }, "/c/.claude.json"],
  ["claude-desktop", "darwin", {}, "/h/Library/Application Support/Claude/claude_desktop_config.json"],
  ["claude-desktop", "win32", { APPDATA: "/a" }, "/a/Claude/claude_desktop_config.json"],
  ["vscode", "linux", { XDG_CONFIG_HOME: "/x" }, "/x/Code/User/mcp.json"],
  ["vscode", "win32", {}, "/h/AppData/Roaming/Code/User/mcp.json"],
  ["vscode", "darwin", { VSCODE_PORTABLE: "/p" }, "/p/user-data/User/mcp.json"],
  ["codex", "linux", { CODEX_HOME: "/c" }, "/c/config.toml"],
  ["gemini", "linux", { GEMINI_CLI_HOME: "/g" }, "/g/.gemini/settings.json"],
])("%s on %s with %j uses %s", (name, platform, env, file) => {
  const place = placeOf({ HOME: "/h", USERPROFILE: "/h", ...env }, "/", platform);
  expect(CLIENTS.find((client) => client.name === name).userFile(place)).toBe(file);
});

test("what it keeps but the client cannot read is pointed out", async () => {
  const { setup, env, work } = machine({
    ".gemini/settings.json": '\uFEFF{ /* fine */ "theme": "a,}" }',
    "work/.mcp.json": '{ "a": 1, }',
  });
  expect((await setup(["gemini"]))[0].notes).toEqual([
    expect.stringContaining("has a byte order mark, which Gemini CLI"),
  ]);
  expect(await checkClients(env, work)).toMatchObject([
    { name: "Claude Code", status: "problem", detail: expect.stringContaining("has a trailing comma,") },
    { name: "Gemini CLI", status: "problem" },
  ]);
});

test("a profile's entry follows this installation, and one for another copy does not", async () => {
  const { setup, read, write } = machine();
  const dev = { command: "node", args: [write("dev/cairn.js", "")] };
  const old = { command: "node", args: [...dev.args, "--profile", "memory"] };
  write(".cursor/mcp.json", { mcpServers: { cairn: { command: "cairn" }, dev, old } });
  await setup(["cursor"]);
  expect(read(".cursor/mcp.json").mcpServers).toMatchObject({ dev, old: { args: [SCRIPT, "--profile", "memory"] } });
  const [{ notes }] = await setup(["cursor"], { remove: true });
  expect(notes).toEqual([expect.stringContaining("did not add it"), expect.stringContaining("To go back")]);
  expect(Object.keys(read(".cursor/mcp.json").mcpServers)).toEqual(["dev", "old"]);
});

test("a hook that only looks like Cairn's, or that the user has built on, is neither changed nor removed", async () => {
  const sessionStart = ["othertool", "audit && cairn"].map((start) => ({
    command: `${start} hook start --client cursor`,
  }));
  const { setup, read } = machine({ ".cursor/hooks.json": { version: 1, hooks: { sessionStart } } });
  await setup(["cursor"]);
  expect(read(".cursor/hooks.json").hooks.sessionStart).toEqual([...sessionStart, expect.anything()]);
  await setup(["cursor"], { remove: true });
  expect(read(".cursor/hooks.json").hooks).toEqual({ sessionStart });
});

test("hooks are not pointed at a store that only the client can name", async () => {
  const cairn = { command: "cairn", env: { CAIRN_DB: `\${env:TEAM_DB}` } };
  const { setup, files } = machine({ ".cursor/mcp.json": { mcpServers: { cairn } } });
  const [{ notes }] = await setup(["cursor"]);
  expect(notes).toEqual([expect.stringContaining("db holds a variable")]);
  expect(Object.keys(files())).toEqual([".cursor/mcp.json"]);
});

test("a backup is newer than all that remain, though the first was deleted", async () => {
  const { setup, home } = machine({ ".cursor/mcp.json": { mcpServers: {} }, ".cursor/mcp.json.cairn-backup-2": {} });
  const [{ files }] = await setup(["cursor"], { hooks: false });
  expect(files[0].backup).toBe(join(home, ".cursor/mcp.json.cairn-backup-3"));
});

test("a database's password is not shown, even if it was typed with a space", async () => {
  const [{ files }] = await machine().setup(["cursor"], { flags: { db: "postgres://mira:hunter two@db/team" } });
  expect(files.map(({ diff }) => /postgres:[^"']*/.exec(diff)?.[0])).toEqual(Array(2).fill("postgres://…@db/team"));
});
