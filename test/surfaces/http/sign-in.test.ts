import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../../src/app.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { databases } from "../../support/databases.ts";
import { entity, memoryJsonl, remember } from "../../support/graph.ts";
import { installCopy } from "../../support/install.ts";
import { cairn, launch } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { headersOf, restClient, serve } from "../../support/serve.ts";

const LINK = /(http:\S+)\/#signin=([\w-]+)/;

async function linkIn(printed: () => string) {
  await expect.poll(printed, { timeout: 30_000 }).toMatch(LINK);
  const [, url, code] = LINK.exec(printed());
  return { url, code };
}

async function session(url: string, method: string, { token, code, headers }: Record<string, unknown> = {}) {
  const body = code === undefined ? undefined : JSON.stringify({ code });
  const response = await fetch(`${url}/session`, { method, body, headers: headersOf({ token, headers }) });
  return { status: response.status, cookie: response.headers.get("set-cookie"), ...(await response.json()) };
}

describe.each(databases)("signing in on $name", ({ createDatabase }) => {
  test("the link that serve prints makes one owner's session, on any server, and closes no door", async () => {
    const db = await createDatabase();
    const [first, second] = await Promise.all([serve({ db, env: { CAIRN_LOG: "debug" } }), serve({ db })]);
    const { code } = await linkIn(() => first.output.stdout);
    expect((await session(first.url, "GET", { token: code })).status).toBe(401);
    const foreign = { code, headers: { origin: "https://other.example" } };
    expect((await session(first.url, "POST", foreign)).status).toBe(403);
    for (const bad of [7, "x".repeat(2000)]) expect((await session(first.url, "POST", { code: bad })).status).toBe(400);

    const tries = await Promise.all([first, second, first].map(({ url }) => session(url, "POST", { code })));
    expect(tries.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
    const { token, cookie } = tries.find(({ status }) => status === 200);
    expect(cookie).toBeNull();
    expect((await session(first.url, "POST", { code: token })).status).toBe(401);
    for (const { url } of [first, second])
      expect(await session(url, "GET", { token })).toMatchObject({ user: "owner", role: "owner" });
    expect(await first.rest({ token }).call("token_list")).toEqual({ tokens: [] });
    expect(await session(first.url, "GET")).toMatchObject({ role: "agent" });

    expect(await session(second.url, "DELETE", { token })).toMatchObject({ ended: true });
    expect((await first.rest({ token }).post("status")).status).toBe(401);
    const { stderr } = await first.stop();
    expect(stderr).toContain('"route":"/session"');
    for (const secret of [code, token]) expect(stderr).not.toContain(secret);
  });

  test("codes and sessions are stored as hashes, and expire", async () => {
    const db = await createDatabase();
    const server = await serve({ db });
    const { token } = await session(server.url, "POST", await linkIn(() => server.output.stdout));
    const { stdout } = await cairn(["console", "--as-owner", "--no-open"], { db });
    const { code } = await linkIn(() => stdout);
    const app = await App.open(loadSettings({ home: scratchFolder(), db, embeddings: "none" }, {}), {});
    onTestFinished(() => app.close());
    const rows = await app.runtime.db.write(({ sql }) =>
      sql.updateTable("sign_ins").set({ expires_at: Date.now() }).returningAll().execute(),
    );
    expect(rows.map(({ kind }) => kind).sort()).toEqual(["code", "session"]);
    for (const secret of [code, token]) expect(JSON.stringify(rows)).not.toContain(secret);
    expect((await session(server.url, "POST", { code })).status).toBe(401);
    expect((await session(server.url, "GET", { token })).status).toBe(401);
  });

  test("once a token exists, serve prints no link into a pipe, and console opens one on that server", async () => {
    const db = await createDatabase();
    const reader = (await cairn(["token", "create", "--role", "reader", "--as-owner"], { db })).stdout.trim();
    const server = await serve({ db });
    await expect.poll(() => server.output.stdout).toContain("to sign in, run: cairn console");
    expect(await session(server.url, "DELETE", { token: reader })).toMatchObject({ ended: false });
    expect(await session(server.url, "GET", { token: reader })).toMatchObject({ role: "reader" });
    expect(await cairn(["console"], { db })).toMatchObject({ code: 1, stderr: expect.stringContaining("--as-owner") });

    const home = scratchFolder();
    const [browser, opened] = [join(home, "browser"), join(home, "opened")];
    writeFileSync(browser, `#!/bin/sh\necho "$1" > "${opened}"\n`);
    chmodSync(browser, 0o755);
    const { code, stdout } = await cairn(["console", "--as-owner"], { db, project: "a b", env: { BROWSER: browser } });
    expect(code).toBe(0);
    expect(stdout).toContain("&project=a+b");
    await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8")).toBe(stdout);
    const link = await linkIn(() => stdout);
    expect(link.url).toBe(server.url);

    const { token } = await session(server.url, "POST", link);
    expect((await cairn(["console", "--as-owner", "--sign-out"], { db })).stdout).toBe("Ended 1 session.\n");
    expect((await session(server.url, "GET", { token })).status).toBe(401);
  });

  test("console starts a server when another store's has taken the port of its own", async () => {
    const db = await createDatabase();
    const old = await serve({ db });
    await linkIn(() => old.output.stdout);
    await old.kill();
    await serve({ db: await createDatabase(), port: old.port });
    const started = launch(["console", "--as-owner", "--no-open", "--port", "0"], { db });
    const link = await linkIn(() => started.output.stdout);
    expect(link.url).not.toBe(old.url);
    const { token } = await session(link.url, "POST", link);
    expect(await restClient(link.url, { token }).call("token_list")).toEqual({ tokens: [] });
    started.child.kill("SIGINT");
    expect((await started.finished).code).toBe(0);
  });

  test("an export downloads as a file, for those who may read its project", async () => {
    const server = await serve({ db: await createDatabase() });
    const token = await server.token("agent", { projects: ["a/b"] });
    await remember(server.rest({ token }), { about: "Zoë", type: "note", text: "Rows" });
    const get = (query: string, secret?: string) =>
      fetch(`${server.url}/v1/export?${query}`, { headers: headersOf({ token: secret }) });
    await remember(server.rest({ token }), { about: "Zoë", text: "Swam", validUntil: "2020" });
    const file = await get("format=memory&project=a%2Fb", token);
    expect(decodeURIComponent(file.headers.get("cairn-notices"))).toMatch(/^Left out 1 ended or future fact\./);
    expect(file.headers.get("content-disposition")).toBe('attachment; filename="cairn-a_b-memory.jsonl"');
    expect(await file.text()).toBe(memoryJsonl([entity("Zoë", ["Rows"])]));
    expect((await get("format=memory&project=a%2Fb")).status).toBe(401);
    expect((await get("format=memory&project=personal", token)).status).toBe(403);
    expect((await get("project=a%2Fb", token)).status).toBe(403);
    const whole = await get("project=a%2Fb", await server.token("owner"));
    expect(await whole.text()).toMatch(/^\{"format":"cairn"/);
    expect((await get("format=pdf", token)).status).toBe(400);
  });
});

test("an install serves the console's files, and no others, without a token and under a strict policy", async () => {
  const { folder, bin } = installCopy();
  mkdirSync(join(folder, "dist/web"), { recursive: true });
  writeFileSync(join(folder, "dist/web/index.html"), "<h1>Cairn</h1>");
  writeFileSync(join(folder, "dist/web/part.js"), "export {};");
  const server = await serve({ bin });
  await server.token("agent");
  const page = await fetch(server.url);
  expect([page.status, await page.text()]).toEqual([200, "<h1>Cairn</h1>"]);
  const policy = page.headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';.* frame-ancestors 'none'$/);
  expect(policy).not.toMatch(/unsafe|https?:|\*/);
  expect((await fetch(server.url, { headers: { "if-none-match": page.headers.get("etag") } })).status).toBe(304);
  expect((await fetch(`${server.url}/part.js`)).headers.get("content-type")).toContain("text/javascript");
  for (const path of ["cairn.js", "..%2fcairn.js"]) expect((await fetch(`${server.url}/${path}`)).status).toBe(401);
});
