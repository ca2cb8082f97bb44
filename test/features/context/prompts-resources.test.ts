import { describe, expect, test } from "vitest";
import { iso, localDay } from "../../../src/base/time.ts";
import { profiles } from "../../../src/catalog.ts";
import { createProgram } from "../../../src/surfaces/cli/program.ts";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { cairnJson } from "../../support/process.ts";
import { createToken, serve } from "../../support/serve.ts";

const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const BRIEFING = "cairn://briefing";
const ENTITY = "cairn://entity/{name}";
const entity = (name) => `cairn://entity/${encodeURIComponent(name)}`;
const promptText = async (client, name) => (await client.getPrompt({ name })).messages[0].content.text;
const read = async (client, uri) => (await client.readResource({ uri })).contents[0].text;
const note = (about, text) => ({ facts: [{ about, text }] });
const complete = async (client, uri, name, value, given) =>
  (
    await client.complete({
      ref: { type: "ref/resource", uri },
      argument: { name, value },
      context: { arguments: given },
    })
  ).completion;

describe("prompts", () => {
  test.each([
    { toolsets: "", off: ["skills", "learning", "extraction", "cypher"] },
    { toolsets: "skills,learning,extraction,cypher", off: [] },
  ])('with toolsets "$toolsets", show only calls that work, and say what is off', async ({ toolsets, off }) => {
    const { client, call } = await connect({ env: { CAIRN_TOOLSETS: toolsets } });
    const names = (await client.listPrompts()).prompts.map(({ name }) => name);
    expect(names).toEqual(["memory", "tasks", "code-quality", "tutor", "backlog", "upkeep", "all"]);
    const all = await promptText(client, "all");
    for (const name of names) expect(all).toContain((await promptText(client, name)).split("\n\n")[1]);
    expect([...all.matchAll(/`--toolsets (\w+)`/g)].map(([, name]) => name)).toEqual(off);

    await call("remember", note("Mira K.", "Sits upstairs"));
    const commands = createProgram().commands.map((command) => `cairn ${command.name()}`);
    const spans = [...all.matchAll(/`([^`]+)`/g)].map(([, span]) => span).filter((span) => !span.startsWith("--"));
    expect(spans.length).toBeGreaterThan(20);
    for (const [index, span] of spans.entries()) {
      if (commands.includes(span)) continue;
      const { change, facts } = await call("remember", note("Mira", `Note ${index}`));
      const [, tool, json] = /^(\w+) (.*)$/.exec(span.replace("FACT_ID", facts[0].id).replace("CHANGE_ID", change));
      await call(tool, JSON.parse(json));
    }
    await expect(client.getPrompt({ name: "poet" })).rejects.toMatchObject({
      code: -32602,
      message: /There are: memory/,
    });
  });

  test("are not served by a replaced server's profile", () => {
    for (const profile of Object.values(profiles)) expect(profile.prompts).toBeUndefined();
  });
});

describe.each(databases)("resources on $name", ({ createDatabase }) => {
  test("are listed in pages, completed and read, whatever their names", async () => {
    const { client, call } = await connect({ db: await createDatabase() });
    const odd = ["src/billing/retry.ts", "Mira K.", "東京 🗼", "100% a?b#c", "a%20b"];
    const names = [...Array.from({ length: 510 }, (_, n) => `Host ${n}`), ...odd];
    await call("remember", { facts: names.map((about) => ({ about, text: `About ${about}` })) });

    const page = (cursor) => client.request({ method: "resources/list", params: { cursor } });
    const first = await page();
    await call("remember", note("Latecomer", "Came between two pages"));
    const second = await page(first.nextCursor);
    expect(first.resources).toHaveLength(100);
    expect([...first.resources, ...second.resources].map(({ uri }) => uri)).toEqual([
      BRIEFING,
      ...names.toReversed().slice(0, 199).map(entity),
    ]);
    expect((await client.listResources()).resources).toHaveLength(501);
    await expect(page("nonsense")).rejects.toMatchObject({ code: -32602 });

    for (const name of [...odd, "Host 0"]) {
      expect(await read(client, entity(name))).toContain(
        `; by test-client ${localDay(iso(Date.now()))}] ${name}: About ${name}`,
      );
    }
    expect(await read(client, "cairn://entity/src/billing/retry.ts")).toContain("About src/billing");
    expect(await read(client, BRIEFING)).toMatch(/^<cairn-memory>\nStored data.*\n# Recent\n.*Came between two pages/);
    for (const uri of [entity("Nobody"), "cairn://project/none/briefing", "cairn://other", "cairn://entity/%00"])
      await expect(read(client, uri), uri).rejects.toMatchObject({ code: -32602 });

    expect(await complete(client, ENTITY, "name", "SRC/b")).toEqual({ values: [odd[0]], hasMore: false });
    expect(await complete(client, ENTITY, "name", "host")).toMatchObject({ values: { length: 100 }, hasMore: true });
  });
});

/** Subscribes in the client's own revision. `hears` waits for exactly these to be announced. */
async function subscribe(client, uris, modern) {
  const heard = [];
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => void heard.push(params.uri));
  if (modern) await client.listen({ resourceSubscriptions: uris });
  else for (const uri of uris) await client.subscribeResource({ uri });
  async function hears(expected) {
    await expect.poll(() => heard.toSorted(), { timeout: 30_000 }).toEqual(expected);
    heard.length = 0;
  }
  return { heard, hears };
}

test.each([{ way: "stdio" }, { way: "stdio", modern: true }, { way: "SSE" }, { way: "HTTP", modern: true }])(
  "over $way (modern: $modern), a subscriber hears of what another process changed, and no more",
  async ({ way, modern }) => {
    const db = createSqliteFile();
    const clientOptions = modern ? MODERN : undefined;
    const writer = await serve({ db });
    const { client } =
      way === "stdio" ? await connect({ db, clientOptions }) : await writer.mcp({ sse: way === "SSE", clientOptions });
    const { call } = writer.rest();
    await call("remember", note("Oskar", "Mentors"));
    const { hears } = await subscribe(client, [entity("Oskar"), BRIEFING, entity("Mira K.")], modern);
    let listChanges = 0;
    client.setNotificationHandler("notifications/resources/list_changed", () => void listChanges++);
    if (modern) await client.listen({ resourcesListChanged: true });
    else await client.listResources();

    await call("remember", note("Mira K.", "Leads billing"));
    await hears([BRIEFING, entity("Mira K.")]);
    expect(client.getServerCapabilities().resources.listChanged).toBe(way === "HTTP" ? undefined : true);
    if (way !== "HTTP") await expect.poll(() => listChanges, { timeout: 30_000 }).toBe(1);
  },
);

test("a token reads, completes and hears of its own projects only, until it is revoked", async () => {
  const db = createSqliteFile();
  const server = await serve({ db });
  const owner = server.rest({ token: await server.token("owner") });
  await owner.call("project_create", { name: "team/a" });
  await owner.call("remember", { ...note("Mira", "Shared"), project: "team/a" });
  await owner.call("remember", note("Minister", "Private"));
  const grant = { projects: ["team/a"] };
  const [{ token }, doomed] = await Promise.all([0, 1].map(() => createToken({ db }, "reader", grant)));
  const inProject = "cairn://project/{project}/entity/{name}";
  const hidden = "cairn://project/personal/briefing";

  for (const clientOptions of [undefined, MODERN]) {
    const { client } = await server.mcp({ token, clientOptions });
    expect(client.getServerCapabilities().resources.subscribe).toBe(clientOptions === MODERN);
    expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual([BRIEFING, entity("Mira")]);
    for (const uri of [BRIEFING, "cairn://project/team%2Fa/entity/Mira"])
      expect(await read(client, uri)).toContain("Shared");
    await expect(read(client, hidden)).rejects.toThrow("not for project");
    await expect(read(client, entity("Minister"))).rejects.toThrow("no resource");
    expect((await complete(client, ENTITY, "name", "mi")).values).toEqual(["Mira"]);
    expect((await complete(client, inProject, "project", "")).values).toEqual(["team/a"]);
    await expect(complete(client, inProject, "name", "mi", { project: "personal" })).rejects.toThrow("not for project");
    expect(await promptText(client, "memory")).toContain("may only read");
  }

  const listen = async (token) =>
    subscribe((await server.mcp({ token, clientOptions: MODERN })).client, [hidden, BRIEFING], true);
  const [revoked, allowed] = [await listen(doomed.token), await listen(token)];
  await cairnJson(["token", "revoke", doomed.id, "--as-owner"], { db });
  await owner.call("remember", note("Minister", "Also private"));
  await owner.call("remember", { ...note("Mira", "Newer"), project: "team/a" });
  await allowed.hears([BRIEFING]);
  expect(revoked.heard).toEqual([]);
});
