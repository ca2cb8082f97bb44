import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { listen, pythonApp, typescriptApp } from "../support/connectors.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { cairn } from "../support/process.ts";
import { hasUv } from "../support/python.ts";

const openConsole = useConsole();
const facts = [{ about: "Mira", text: "Prefers tea" }];

/** A server that takes connectors, with the projects `billing` and `search`, and the owner's page. */
async function open(db = createSqliteFile(), env?: Record<string, string>) {
  const opened = await openConsole(db, env, { oauth: true });
  const { server, page, press, see, visit, dialog, toast } = opened;
  const owner = server.rest({ token: await server.token("owner") });
  for (const name of ["billing", "search"]) await owner.call("project_create", { name });
  const apps = page.getByRole("region", { name: "Connected apps" });
  return {
    ...opened,
    db,
    owner,
    apps,
    /** Ticks the choices, presses the button, and gives the address in the app at which the browser arrives. */
    async decide(button: string, ...choices: string[]) {
      for (const name of choices) await page.getByLabel(new RegExp(`^${name}`)).check();
      await press(button);
      await page.waitForURL(({ origin }) => origin !== server.url);
      return page.url();
    },
    async signIn(secret: string) {
      await page.getByLabel("Or paste a token").fill(secret);
      await press("Sign in");
    },
    async revoke(name: string) {
      await visit("settings");
      await apps.getByRole("button", { name: `Revoke the access of ${name}` }).click();
      await press("Revoke", dialog);
      await see("Access revoked", toast);
      await apps.getByText(name).waitFor({ state: "detached" });
    },
    writers: async (project: string) => (await owner.call("history", { project })).changes.map(({ writer }) => writer),
  };
}

describe.each(databases)("the official clients, on $name", { timeout: 180_000 }, ({ createDatabase }) => {
  browserTest("TypeScript registers, is approved by the owner, writes, refreshes and is revoked", async () => {
    const { server, page, see, decide, revoke, writers } = await open(await createDatabase());
    const app = await typescriptApp(server.url, "Notebook");
    await page.goto(await app.ask());
    await see("Notebook");
    await see(new URL(app.redirectUrl).host);
    await app.finish(await decide("Approve", "billing", "Agent"));

    const { call, refusal } = await app.connect();
    await call("remember", { facts });
    expect(await writers("billing")).toEqual(["owner via Notebook"]);
    expect(await refusal("recall", { query: "tea", project: "search" })).toContain("not for project");

    // The client refreshes when its access token is refused.
    const before = app.held.tokens;
    app.held.tokens = { ...before, access_token: `${before.access_token}0` };
    expect(JSON.stringify(await call("open", { names: ["Mira"] }))).toContain("Prefers tea");
    expect(app.held.tokens.refresh_token).not.toBe(before.refresh_token);

    await revoke("Notebook");
    await expect(call("open", { names: ["Mira"] })).rejects.toThrow();
    expect(await app.ask()).toContain("/oauth/authorize");
  });

  browserTest.skipIf(!hasUv)("Python is approved by a member, who alone sees and revokes it", async () => {
    const { server, page, owner, apps, press, see, visit, signIn, decide, revoke } = await open(await createDatabase());
    const member = (user: string) => server.token("agent", { user, projects: ["billing"] });
    const [ines, oskar] = [await member("ines"), await member("oskar")];
    const app = pythonApp(server.url, "Scripts");
    await page.goto((await app.send({ tool: "remember", input: { facts } })).open);
    await press("Sign out");
    await signIn(ines);
    await see("Signed in as ines");
    await decide("Approve", "Your private project", "Agent");
    expect((await app.next()).result).toHaveProperty("change");
    const { changes } = await server.rest({ token: ines }).call("history", { project: "me" });
    expect(changes).toMatchObject([{ writer: "ines via Scripts" }]);

    expect(await app.send({ refresh: true })).toEqual({ rotated: true });
    const read = { tool: "open", input: { names: ["Mira"] } };
    expect(JSON.stringify(await app.send(read))).toContain("Prefers tea");

    const { id } = (await owner.call("token_list")).tokens.find(({ client }) => client);
    const own = (token: string, method: string, path = "") =>
      fetch(`${server.url}/session/grants${path}`, { method, headers: { authorization: `Bearer ${token}` } });
    expect(await (await own(oskar, "GET")).json()).toEqual({ grants: [] });
    expect((await own(oskar, "DELETE", `/${id}`)).status).toBe(404);
    expect(await (await own(await member("ines"), "GET")).json()).toMatchObject({ grants: [{ id }] });

    await visit("inbox");
    await page.getByLabel("Project").selectOption({ label: "me (private)" });
    await see("Prefers tea");
    await visit("settings");
    await see("private project", apps);
    await revoke("Scripts");
    expect(await app.send(read)).toHaveProperty("open");
  });
});

describe("the consent page", { timeout: 180_000 }, () => {
  browserTest("names the site that published a client's metadata document", async () => {
    const client_id = "https://notebook.test/client.json";
    const document = { client_id, client_name: "Notebook", redirect_uris: ["http://127.0.0.1/callback"] };
    const port = await listen((_, response) => response.end(JSON.stringify(document)));
    const { server, page, see, decide, revoke, writers } = await open(undefined, {
      NODE_OPTIONS: `--import ${new URL("../support/publisher.mjs", import.meta.url)}`,
      PUBLISHER: `notebook.test ${port}`,
    });
    const app = await typescriptApp(server.url, "Never registered", client_id);
    await page.goto(await app.ask());
    await see("notebook.test");
    await app.finish(await decide("Approve", "personal", "Agent"));
    await (await app.connect()).call("remember", { facts });
    expect(await writers("personal")).toEqual(["owner via Notebook"]);
    await revoke("Notebook");
    expect(new URL(await app.ask()).searchParams.get("client_id")).toBe(client_id);
  });

  browserTest("starts from the least, offers no more than the person has, and grants nothing when denied", async () => {
    const { server, page, owner, press, see, signIn, decide, findings, problems } = await open();
    const name = `<img src=x onerror=alert(1)>${"W".repeat(70)}`;
    const app = await typescriptApp(server.url, name);
    const offered = () => page.locator(".choice strong").allTextContents();
    await page.goto(await app.ask());
    await see(name);
    expect(await offered()).toEqual(["personal", "billing", "search", "All projects", "Reader", "Agent"]);
    expect(await page.locator(".choice:has(:checked) strong").allTextContents()).toEqual(["Reader"]);
    expect(await page.getByRole("button", { name: "Approve" }).isDisabled()).toBe(true);
    for (const [colorScheme, width] of [
      ["light", 1280],
      ["dark", 320],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      expect(await findings()).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    }
    expect(problems()).toEqual([]);

    await page.getByLabel("All projects").check();
    await press("Sign out");
    await signIn(await server.token("reader", { user: "ines", projects: ["search"] }));
    await see("Signed in as ines");
    expect(await offered()).toEqual(["Your private project", "search", "Reader"]);
    expect(await page.getByRole("button", { name: "Approve" }).isDisabled()).toBe(true);

    const { searchParams } = new URL(await decide("Deny", "search"));
    expect([searchParams.get("error"), searchParams.get("code")]).toEqual(["access_denied", null]);
    expect((await owner.call("token_list")).tokens.filter(({ client }) => client)).toEqual([]);
  });

  browserTest("lets no app list the grants of the member that it acts for", async () => {
    const { server, page, press, signIn, decide } = await open();
    const app = await typescriptApp(server.url, "Notebook");
    await page.goto(await app.ask());
    await press("Sign out");
    await signIn(await server.token("agent", { user: "ines" }));
    await app.finish(await decide("Approve", "Your private project"));
    const headers = { authorization: `Bearer ${app.held.tokens.access_token}` };
    expect(await (await fetch(`${server.url}/session/grants`, { headers })).json()).toEqual({ grants: [] });
  });

  browserTest("keeps the request while the owner follows or pastes a sign-in link", async () => {
    const { db, server, page, press, see, signIn, decide } = await open();
    const link = async () => /http\S+/.exec((await cairn(["console", "--no-open", "--as-owner"], { db })).stdout)[0];
    const app = await typescriptApp(server.url, "Notebook");
    await page.goto(await app.ask());
    for (const use of [(address: string) => page.goto(address), signIn]) {
      await press("Sign out");
      await see("An app asks to use your memory");
      await use(await link());
      await see("Notebook");
    }
    await app.finish(await decide("Approve", "All projects"));
    const { call, tools } = await app.connect();
    expect((await call("recall", { query: "tea", project: "search" })).results).toEqual([]);
    expect(tools.map(({ name }) => name)).not.toContain("remember");
  });

  browserTest("says in plain words that a request cannot be used, before anyone has to sign in", async () => {
    const { server, page, press, see, visit } = await open();
    await visit("settings");
    await press("Sign out");
    await see("Sign in to Cairn");
    const asked = await (await typescriptApp(server.url, "Notebook")).ask();
    for (const [name, value, reason] of [
      ["client_id", "gone", "client_id is unknown"],
      ["redirect_uri", `${server.url}/elsewhere`, "not one of this client's"],
      ["code_challenge", "", "code_challenge"],
    ]) {
      const address = new URL(asked);
      address.searchParams.set(name, value);
      await page.goto(address.href);
      await see("This request cannot be used");
      await see(reason);
    }
  });
});
