import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { draftName } from "../../../src/features/transfer/formats/cairn/draft-name.ts";
import { databases } from "../../support/databases.ts";
import { fixtureStores } from "../../support/fixture.ts";
import { actAs } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";
import { runOn } from "../../support/stores.ts";

const write = (client, text: string, project: string | undefined = "me") =>
  client.call("remember", { project, facts: [{ about: "Habits", text }] });
const read = async (client, project = "me") =>
  (await client.call("open", { project, names: ["Habits"] })).entities.flatMap(({ facts }) =>
    facts.map(({ text }) => text),
  );
const names = async (client) => (await client.call("project_list")).projects.map(({ name }) => name).sort();
const statusOf = async (client, name: string, input: object) => (await client.post(name, input)).status;

function repository(): string {
  const folder = scratchFolder();
  execFileSync("git", ["init", "-q", folder]);
  return folder;
}

/** A server, and the store's owner, signed in to the console. */
async function team(db: string, options = {}) {
  const server = await serve({ db, ...options });
  const { stdout } = await cairn(["console", "--no-open", "--as-owner"], { db });
  const body = JSON.stringify({ code: /signin=([\w-]+)/.exec(stdout)[1] });
  const keeper = server.rest(await (await fetch(`${server.url}/session`, { method: "POST", body })).json());
  async function join(user?: string, { role = "agent", projects = undefined, by = keeper } = {}) {
    const made = await by.call("token_create", { role, user, projects });
    return { ...server.rest({ token: made.token }), ...made };
  }
  return { server, keeper, join };
}

describe.each(databases)("the project me on $name", { timeout: 120_000 }, ({ createDatabase }) => {
  test("is one for each user, made by its first write, and personal with no token", async () => {
    const db = await createDatabase();
    const { server, keeper, join } = await team(db);
    await write(server.rest(), "Has no token");
    expect(await read(keeper, "personal")).toEqual(["Has no token"]);

    const mira = await join("mira");
    expect(await read(mira)).toEqual([]);
    expect(await names(keeper)).toEqual(["personal"]);
    await write(mira, "Likes tabs");
    const laptop = await join("mira", { role: "reader", projects: ["billing"] });
    expect(await read(laptop)).toEqual(["Likes tabs"]);
    expect(await read(laptop, "members/mira")).toEqual(["Likes tabs"]);
    expect(await names(laptop)).toEqual(["billing", "members/mira"]);
    const only = await join("mira", { projects: ["me"] });
    expect(await only.call("status")).toMatchObject({ project: "members/mira", projects: [{ name: "members/mira" }] });

    const alike = await join("Mira");
    expect(alike.notices.join()).toContain('There is a user "mira" too');
    for (const other of [alike, await join("mira/x"), await join("owner"), await join(), await join()]) {
      expect(await read(other)).toEqual([]);
      await write(other, `Is ${other.user}`);
      expect(await read(other)).toEqual([`Is ${other.user}`]);
      expect(await names(other)).toEqual(["billing", `members/${other.user}`, "personal"]);
    }
    expect(await read(mira)).toEqual(["Likes tabs"]);

    for (const owner of [keeper, await actAs("owner", db)]) {
      expect(await read(owner, "members/mira")).toEqual(["Likes tabs"]);
      expect(await read(owner)).toEqual(["Has no token"]);
    }
  });

  test("is what a repository falls back to", async () => {
    const { server, keeper, join } = await team(await createDatabase(), { project: "auto", cwd: repository() });
    const [mira, oskar] = [await join("mira"), await join("oskar", { projects: ["billing"] })];
    expect((await server.mcp({ token: mira.token })).client.getInstructions()).toContain('"project": "me"');
    await write(keeper, "Indents with nothing", "personal");
    await write(mira, "Indents with tabs");
    await write(oskar, "Indents with spaces");
    for (const input of [{}, { query: "indents" }]) {
      const found = async (client) => (await client.call("recall", input)).results.map(({ text }) => text);
      expect(await found(oskar)).toEqual(["Indents with spaces"]);
      expect(await found(mira)).toEqual(["Indents with tabs"]);
    }
  });

  test("as a default is never swapped for a token's first project", async () => {
    const db = await createDatabase();
    const [{ server, keeper, join }, own] = [await team(db), await serve({ db, project: "me" })];
    const { token } = await join("mira", { projects: ["billing"] });
    await own.rest({ token }).call("remember", { facts: [{ about: "Habits", text: "Says me" }] });
    for (const project of ["me", "members/mira"]) {
      const args = ["remember", "Habits", `Gives ${project}`, "--server", server.url, "--project", project];
      expect(await cairn(args, { env: { CAIRN_TOKEN: token } })).toMatchObject({ code: 0 });
    }
    expect((await read(keeper, "members/mira")).sort()).toEqual(["Gives me", "Gives members/mira", "Says me"]);
    expect(await read(keeper, "billing")).toEqual([]);
  });

  test("has no side door for another member, even an owner", async () => {
    const { server, keeper, join } = await team(await createDatabase());
    const [mira, boss] = [await join("mira"), await join("boss", { role: "owner" })];
    const { change, facts } = await write(mira, "Keeps zebrafinches");
    await boss.call("project_create", { name: "billing" });
    const project = "members/mira";

    for (const name of [project, "members/nobody", "me"]) {
      expect(await statusOf(boss, "project_create", { name }), name).toBe(400);
      expect(await statusOf(boss, "demo", { name }), name).toBe(400);
      expect(await statusOf(boss, "project_rename", { name: "billing", newName: name }), name).toBe(400);
      expect(await statusOf(boss, "project_rename", { name, newName: "loot" }), name).toBe(404);
      expect(await statusOf(boss, "project_delete", { name, confirm: true }), name).toBe(404);
    }
    expect(await statusOf(boss, "token_create", { role: "agent", projects: [project] })).toBe(400);
    expect(await statusOf(boss, "status", { project: "members/nobody" })).toBe(403);
    const download = (token, name) =>
      fetch(`${server.url}/v1/export?format=memory&project=${name}`, { headers: { authorization: `Bearer ${token}` } });
    expect((await download(boss.token, project)).status).toBe(403);
    expect(await (await download(mira.token, "me")).text()).toContain("zebrafinches");

    const { client } = await server.mcp({ token: boss.token });
    await expect(client.readResource({ uri: "cairn://project/members%2Fmira/briefing" })).rejects.toThrow("private");
    const ref = { type: "ref/resource", uri: "cairn://project/{project}/briefing" };
    const heard = [
      await client.complete({ ref, argument: { name: "project", value: "" } }),
      await boss.post("status", { project: "nowhere" }),
      await boss.post("undo", { changes: [change] }),
      await boss.post("forget", { ids: [facts[0].id] }),
      await boss.call("inbox"),
      await boss.call("erase", { words: ["zebrafinches", "mira"], allProjects: true }),
      await (await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${boss.token}` } })).text(),
    ];
    expect(JSON.stringify(heard)).not.toContain("members/");
    expect(await read(mira)).toEqual(["Keeps zebrafinches"]);

    await write(boss, "Leads");
    expect(await statusOf(boss, "project_rename", { name: "members/boss", newName: "members/ines" })).toBe(400);
    expect((await keeper.call("erase", { words: ["mira"] })).notices.join()).toContain("members/NEW_NAME");
    const newName = `members/${(await keeper.call("token_list")).tokens.find(({ id }) => id === mira.id).user}`;
    await keeper.call("project_rename", { name: project, newName });
    expect(await read(mira)).toEqual(["Keeps zebrafinches"]);

    const { notices } = await keeper.call("project_rename", { name: newName, newName: "birds" });
    expect(notices.join()).toContain("private no more");
    expect(await read(boss, "birds")).toEqual(["Keeps zebrafinches"]);
    expect(await read(mira)).toEqual([]);
  });

  test("takes a whole export, and an interrupted import shows other members nothing", async () => {
    const db = await createDatabase();
    const { server, keeper, join } = await team(db);
    await write(keeper, "Likes tabs", "personal");
    const [mira, oskar] = [await join("mira", { role: "owner" }), await join("oskar")];
    const headers = { authorization: `Bearer ${mira.token}` };
    const text = await (await fetch(`${server.url}/v1/export`, { headers })).text();
    const file = `${scratchFolder()}/laptop.jsonl`;
    writeFileSync(file, text);
    await (await actAs("owner", db, { project: "members/mira" })).call("import", { file });
    expect(await read(mira)).toEqual(["Likes tabs"]);

    const draft = draftName("sha", "members/mira");
    await write(await actAs("owner", db, { project: draft }), "Is half imported", draft);
    expect(await names(oskar)).toEqual(["personal"]);
  });

  test("is not opened by a token that another member makes", async () => {
    const { join } = await team(await createDatabase());
    const [mira, by] = [await join("mira"), await join("boss", { role: "owner" })];
    const early = await join("mira", { by });
    await write(mira, "Likes tabs");
    const unnamed = await join(undefined, { role: "owner", by });
    const posing = await join("mira", { role: "owner", by });
    for (const forged of [early, posing, await join("mira", { by: unnamed }), await join("mira", { by: posing })]) {
      expect(forged.notices.join()).toContain("does not open");
      for (const project of ["me", "members/mira"]) expect(await statusOf(forged, "status", { project })).toBe(403);
      expect((await forged.call("status")).project).toBe("personal");
    }

    const [first, second] = [await join("ines", { by }), await join("ines", { by })];
    await write(first, "Is new");
    expect(await read(second)).toEqual(["Is new"]);
    expect(await statusOf(await join("ines", { by }), "status", { project: "me" })).toBe(403);
    await write(by, "Leads");
    expect(await read(await join("boss", { by }))).toEqual(["Leads"]);

    const deputy = await join(undefined, { role: "owner" });
    expect(await statusOf(deputy, "status", { project: "members/mira" })).toBe(403);
    expect(await read(await join("mira", { by: deputy }))).toEqual(["Likes tabs"]);
  });

  test("is reached by the knowledgegraph profile's project_id, and only by its member", async () => {
    const { server, keeper, join } = await team(await createDatabase(), { profile: "knowledgegraph" });
    const create = (client, name) =>
      client.call("create_entities", {
        project_id: "me",
        entities: [{ name, entityType: "note", observations: ["x"] }],
      });
    await create(await server.mcp(), "Tokenless");
    const [mira, oskar] = [await join("mira"), await join("oskar")];
    await create(await server.mcp({ token: mira.token }), "Zebrafinch");
    expect(await names(keeper)).toEqual(["me", "members/mira", "personal"]);
    const other = await server.mcp({ token: oskar.token });
    expect(JSON.stringify(await other.result("read_graph", { project_id: "me" }))).not.toMatch(/Zebrafinch|Tokenless/);
    expect(await other.refusal("read_graph", { project_id: "members/mira" })).toContain("private");
  });
});

describe.each(fixtureStores)("a project of format 1 on $name", { timeout: 120_000 }, ({ copy }) => {
  async function named(name: string) {
    const db = await copy("format-1");
    await runOn(db, `update projects set name = '${name}' where name = 'personal'`);
    return team(db);
  }
  const facts = async (client, project) => (await client.call("status", { project })).counts.facts;

  test("that is called me keeps its data and its access", async () => {
    const { keeper, join } = await named("me");
    const [mira, outsider] = [await join("mira"), await join("oskar", { projects: ["other"] })];
    const stored = await facts(keeper, "me");
    expect(stored).toBeGreaterThan(0);
    expect(await facts(mira, "me")).toBe(stored);
    expect((await mira.call("status", { project: "me" })).notices.join()).toContain('"members/mira"');
    expect(await facts(await join("ines", { projects: ["me"] }), "me")).toBe(stored);
    expect(await facts(outsider, "me")).toBe(0);
    await write(mira, "Likes tabs", "members/mira");
    await keeper.call("project_rename", { name: "me", newName: "old" });
    expect(await read(mira)).toEqual(["Likes tabs"]);
  });

  test("that is called members/mira stays shared, and is never taken for her private one", async () => {
    const project = "members/mira";
    const { keeper, join } = await named(project);
    const [mira, oskar] = [await join("mira"), await join("oskar", { projects: [project] })];
    expect(await facts(oskar, project)).toBeGreaterThan(0);
    expect(await statusOf(await join("mira", { projects: ["other"] }), "status", { project })).toBe(403);
    expect((await mira.post("status", { project: "me" })).body.error.fix).toContain("project rename");
    await keeper.call("project_rename", { name: project, newName: "old" });
    await write(mira, "Likes tabs");
    expect(await statusOf(oskar, "status", { project })).toBe(403);
    expect(await facts(oskar, "old")).toBeGreaterThan(0);
  });
});
