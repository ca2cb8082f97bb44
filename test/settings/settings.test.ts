import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../support/connect.ts";
import { linesOf, remember } from "../support/graph.ts";
import { makeReadOnly } from "../support/install.ts";
import { cairn, cairnJson } from "../support/process.ts";
import { scratchFile, scratchFolder } from "../support/scratch.ts";
import { callLine, handshake } from "../support/wire.ts";

const rememberTea = ["remember", "Mira", "Prefers tea"];
const databasesIn = (folder: string) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".db"));

function homeWith(settings: object) {
  const home = scratchFolder();
  scratchFile("settings.json", JSON.stringify(settings), home);
  return home;
}

describe("where data lives", () => {
  test("with no path set, it is in the user's data folder, whatever the working folder", async () => {
    const [home, first, second] = [scratchFolder(), scratchFolder(), makeReadOnly(scratchFolder())];
    const env = { CAIRN_HOME: undefined };
    await cairnJson(rememberTea, { home, env, cwd: first });

    expect(await linesOf(await connect({ home, env, cwd: second }), "Mira")).toEqual(["Prefers tea"]);
    expect(databasesIn(home)).toHaveLength(1);
    expect([...readdirSync(first), ...readdirSync(second)]).toEqual([]);
  });

  test("CAIRN_HOME moves it", async () => {
    const [home, moved] = [scratchFolder(), join(scratchFolder(), "not/yet")];
    await cairnJson(rememberTea, { home, env: { CAIRN_HOME: moved } });

    expect(databasesIn(moved)).toEqual(["cairn.db"]);
    expect(readdirSync(home)).toEqual([]);
  });

  test("a relative path starts at the working folder, gets its parents, and is shown in full", async () => {
    const cwd = scratchFolder();
    const server = await connect({ cwd, db: "data/m.db" });
    await remember(server, { about: "Mira", text: "Prefers tea" });

    expect(existsSync(join(cwd, "data/m.db"))).toBe(true);
    await expect.poll(server.stderr).toContain(join(cwd, "data/m.db"));
  });

  test("the server reports a path that cannot be written, and uses no other", async () => {
    const home = scratchFolder();
    const db = join(scratchFile("a-file", ""), "m.db");
    const stdin = handshake + callLine(1, "remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });

    const { code, stdout, stderr } = await cairn([], { home, db, stdin });

    expect(code === 1 || stdout.includes('"isError":true')).toBe(true);
    expect(stderr).toContain(db);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(readdirSync(home)).toEqual([]);
  });

  test("~ is the home folder, and a folder may have spaces, accents and URL characters", async () => {
    const [home, cwd] = [scratchFolder(), scratchFolder()];
    await cairnJson(rememberTea, { home, cwd, db: "~/notes/m.db" });
    await cairnJson(rememberTea, { home, cwd, env: { CAIRN_DB: "~/Zoë Park/100% #1/m.db" } });

    expect(databasesIn(home).sort()).toEqual([join("Zoë Park", "100% #1", "m.db"), join("notes", "m.db")]);
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("settings", () => {
  test("a flag beats a variable, which beats the settings file, which beats the default", async () => {
    const home = homeWith({ project: "from-file" });
    const env = { CAIRN_PROJECT: "from-env" };
    const launches = [{ home, env, project: "from-flag" }, { home, env }, { home }, {}];

    const statuses = await Promise.all(launches.map((options) => cairnJson(["status"], options)));
    expect(statuses.map(({ project }) => project)).toEqual(["from-flag", "from-env", "from-file", "personal"]);
  });

  test("the settings file can choose the database and the profile", async () => {
    const home = homeWith({ db: "~/chosen.db", profile: "memory" });
    const server = await connect({ home });

    expect(await server.call("read_graph")).toEqual({ entities: [], relations: [] });
    expect(databasesIn(home)).toEqual(["chosen.db"]);
  });

  test("a broken settings file is reported by name, not passed over", async () => {
    const home = scratchFolder();
    const file = scratchFile("settings.json", '{"db": ', home);

    const { code, stderr } = await cairn(rememberTea, { home });

    expect(code).not.toBe(0);
    expect(stderr).toContain(file);
    expect(databasesIn(home)).toEqual([]);
  });
});
