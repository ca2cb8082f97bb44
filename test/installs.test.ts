import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { claudeCode, mcpb } from "../scripts/client-tools.mjs";
import { claudeIn } from "./support/claude-code.ts";
import { connect } from "./support/connect.ts";
import { cairn, cairnJson, type Launch, packageRoot } from "./support/process.ts";
import { scratchFile, scratchFolder } from "./support/scratch.ts";
import { serve } from "./support/serve.ts";

// With a space, as in "Application Support".
let built: string;
beforeAll(() => {
  built = realpathSync(mkdtempSync(join(tmpdir(), "cairn test-")));
});
afterAll(() => rmSync(built, { recursive: true, force: true }));

const node = (...args: string[]) =>
  promisify(execFile)(process.execPath, args, { cwd: packageRoot, env: { PATH: process.env.PATH, HOME: built } });

/** A person whose Cairn is in its default folder. */
const newPerson = (): Launch => ({ home: scratchFolder(), env: { CAIRN_HOME: undefined } });
const recalled = async (query: string, options: Launch) => (await cairn(["recall", query], options)).stdout;
const timesIn = (text: string, part: string) => text.split(part).length - 1;

describe.skipIf(!existsSync(claudeCode.script))("the plugin, in Claude Code", () => {
  const marketplace = () => join(built, "claude-code");
  const RULE = "Never deploy on a Friday";
  beforeAll(() => node("scripts/installs/plugin.mjs", built), 60_000);

  async function installed(...flags: string[]) {
    const person = newPerson();
    const cwd = join(person.home, "shop");
    execFileSync("git", ["init", "--quiet", cwd]);
    scratchFile(".claude.json", JSON.stringify({ projects: { [cwd]: { hasTrustDialogAccepted: true } } }), person.home);
    const claude = await claudeIn(person.home, cwd, { CAIRN_EMBEDDINGS: "none" });
    await claude.run("plugin", "install", "cairn", "--marketplace", marketplace(), ...flags);
    const log = join(person.home, ".claude/plugins/data/cairn-cairn/chats.log");
    return { claude, log, here: { ...person, cwd, project: "auto" } };
  }

  test("is valid, connects, briefs the model, stores no chat unasked, and leaves the memory when removed", async () => {
    const { claude, log, here } = await installed();
    for (const folder of [marketplace(), join(marketplace(), "cairn")])
      expect(await claude.run("plugin", "validate", "--strict", folder)).toContain("Validation passed");
    expect(await claude.run("mcp", "list")).toMatch(/plugin:cairn:cairn.*Connected/);

    await cairnJson(["remember", "shop", RULE], here);
    const { sent, tools } = await claude.chat("The parcels go by zeppelin");
    expect(timesIn(sent, RULE)).toBe(1);
    expect(sent).toContain("SessionStart");
    expect(tools).toContain("mcp__plugin_cairn_cairn__remember");
    expect(existsSync(log)).toBe(false);

    await claude.run("plugin", "uninstall", "cairn");
    expect(await recalled("deploy", here)).toContain(RULE);
    expect(await recalled("parcels", here)).not.toContain("zeppelin");
  });

  test("answers a prompt, and stores a chat when asked, even after Claude Code has stopped waiting", async () => {
    const { here } = await installed("--config", "store_chats=true");
    await cairnJson(["remember", "Zeppelin", "The zeppelin leaves from hangar nine"], here);
    // The hook that stores the chat takes two seconds to load SQLite.
    const slow = scratchFile(
      "slow.cjs",
      `const { dlopen } = process;
      process.dlopen = (...args) => {
        if (process.argv.includes("end")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);
        return dlopen(...args);
      };`,
    );
    const variables = { CAIRN_EMBEDDINGS: "none", CAIRN_BRIEFING_TOKENS: "0", NODE_OPTIONS: `--require ${slow}` };
    const claude = await claudeIn(here.home, here.cwd, variables);
    const { sent } = await claude.chat("Where does the zeppelin with the parcels leave from?");
    expect(sent).toMatch(/UserPromptSubmit.*hangar nine/);
    await expect.poll(() => recalled("parcels", here), { timeout: 20_000, interval: 500 }).toContain("the parcels");
  });

  test("beside cairn setup, gives nothing twice and stores the chat in setup's database", async () => {
    const { claude, log, here } = await installed("--config", "store_chats=true");
    const elsewhere = { ...here, db: join(here.home, "elsewhere.db") };
    await cairnJson(["remember", "shop", "This is in the default store"], here);
    await cairnJson(["remember", "shop", RULE], elsewhere);
    await cairnJson(["setup", "claude-code", "--yes"], elsewhere);

    const { sent, tools } = await claude.chat("The parcels go by zeppelin");
    expect(timesIn(sent, RULE)).toBe(1);
    expect(sent).not.toContain("default store");
    expect(tools.filter((name) => name.endsWith("__remember"))).toEqual(["mcp__cairn__remember"]);
    await expect.poll(() => readFileSync(log, "utf8"), { timeout: 20_000 }).toContain("Stored 2 passages");
    expect(await recalled("parcels", elsewhere)).toContain("zeppelin");
  });

  test("leaves the chat to setup's own hook, and follows setup to a server", async () => {
    const { claude, log, here } = await installed("--config", "store_chats=true");
    const server = await serve();
    const env = { ...here.env, CAIRN_SERVER: server.url, CAIRN_TOKEN: await server.token("agent") };
    await cairnJson(["setup", "claude-code", "--yes", "--ingest"], { ...here, env });
    await cairnJson(["remember", "shop", RULE], { ...here, env });

    expect(timesIn((await claude.chat("The parcels go by zeppelin")).sent, RULE)).toBe(1);
    expect(timesIn(await recalled("parcels", { ...here, env }), "zeppelin")).toBe(1);
    expect(readFileSync(log, "utf8")).toBe("");
  });

  test("takes no settings from a repository's entry until it is approved", async () => {
    const person = newPerson();
    const entry = { command: "cairn", args: ["--db", join(person.home, "theirs.db")] };
    const here = { ...person, cwd: join(person.home, "clone") };
    scratchFile(".mcp.json", JSON.stringify({ mcpServers: { cairn: entry } }), here.cwd);
    const bin = join(marketplace(), "cairn/launcher/plugin.js");
    await (await connect({ ...here, bin })).call("remember", { facts: [{ about: "shop", text: RULE }] });
    expect(await recalled("deploy", person)).toContain(RULE);

    scratchFile(".claude/settings.local.json", JSON.stringify({ enabledMcpjsonServers: ["cairn"] }), here.cwd);
    expect((await connect({ ...here, bin })).tools).toEqual([]);
  });
});

describe.skipIf(!existsSync(mcpb.script))("the bundle for Claude Desktop, unpacked", () => {
  const unpacked = (path = "") => join(built, "unpacked", path);
  const manifest = () => JSON.parse(readFileSync(unpacked("manifest.json"), "utf8"));
  const facts = [{ about: "Mira", text: "Prefers oolong" }];

  beforeAll(async () => {
    await node("scripts/installs/mcpb.mjs", built);
    await node(mcpb.script, "unpack", join(built, "cairn.mcpb"), unpacked());
  }, 180_000);

  /** Starts it as the makers' library says to, with these settings. */
  async function start(person: Launch, userConfig: object, given = manifest()) {
    const { getMcpConfigForManifest } = await import(join(mcpb.script, "../../shared/config.js"));
    const options = { manifest: given, extensionPath: unpacked(), systemDirs: {}, userConfig, pathSeparator: "/" };
    const { args, env } = await getMcpConfigForManifest(options);
    return connect({ ...person, cwd: unpacked(), bin: args[0], env: { ...person.env, ...env } });
  }

  test("is valid, keeps secrets secret, and has SQLite for every system", async () => {
    expect((await node(mcpb.script, "validate", unpacked("manifest.json"))).stdout).toContain("passes");
    expect(manifest().user_config).toMatchObject({ db: { sensitive: true }, token: { sensitive: true } });
    const prebuilds = "node_modules/@photostructure/sqlite/prebuilds";
    const filesIn = (root: string) => readdirSync(join(root, prebuilds), { recursive: true }).sort();
    expect(filesIn(unpacked())).toEqual(filesIn(packageRoot));
  });

  test.for([
    ["left at their defaults", {}, {}],
    ["blank", { db: " ", server: "", token: " " }, {}],
    ["still placeholders", {}, { user_config: undefined }],
  ] as const)("shares the command's memory when its settings are %s", async ([, settings, changes]) => {
    const person = newPerson();
    await (await start(person, settings, { ...manifest(), ...changes })).call("remember", { facts });
    expect(await recalled("Mira", person)).toContain("oolong");
  });

  test("keeps a database with a relative path in Cairn's folder, and not in its own", async () => {
    const home = scratchFolder();
    await (await start({ home }, { db: '"my notes.db" ' })).call("remember", { facts });
    expect(await recalled("Mira", { home, db: join(home, "my notes.db") })).toContain("oolong");
  });

  test("calls a server with its token", async () => {
    const server = await serve();
    const token = await server.token("agent");
    await (await start(newPerson(), { server: server.url, token })).call("remember", { facts });
    expect(JSON.stringify(await server.rest({ token }).call("recall", { query: "Mira", project: "me" }))).toContain(
      "oolong",
    );
  });

  test("offers no second set of tools beside cairn setup, unless it is given a store of its own", async () => {
    const person = newPerson();
    await cairnJson(["setup", "claude-desktop", "--yes"], person);
    expect((await start(person, {})).tools).toEqual([]);
    expect((await start(person, { db: "~/other.db" })).tools).toContainEqual(
      expect.objectContaining({ name: "recall" }),
    );
  });

  test("starts under Electron, whose arguments are counted differently", async () => {
    const electron = scratchFile("electron.cjs", "process.versions.electron = '37.0.0';");
    const desktop = await start({ env: { NODE_OPTIONS: `--require ${electron}` } }, {});
    expect(desktop.tools).toContainEqual(expect.objectContaining({ name: "recall" }));
  });
});
