import { createHash, randomBytes } from "node:crypto";
import { get } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { version } from "../../../package.json";
import { App } from "../../../src/app.ts";
import { newSignInCode, startSession } from "../../../src/features/access/index.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { startHttp } from "../../../src/surfaces/http/server.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { headersOf, restClient } from "../../support/serve.ts";

/** Only ever a name in headers and parameters: requests go to the loopback server. */
const ISSUER = "https://memory.example";
const REDIRECT = "https://client.example/callback";
const WORK = { approve: true, role: "agent", projects: ["work"] };
const REFUSED = { status: 400, error: "invalid_grant" };

const settingsOf = (flags: object) => loadSettings({ home: scratchFolder(), embeddings: "none", ...flags }, {});
const formOf = (fields: object) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value));

async function start(db: string, publicUrl = ISSUER) {
  const app = await App.open(settingsOf({ db, publicUrl, log: "error" }));
  const server = await startHttp(app, 0);
  onTestFinished(() => server.close().then(() => app.close()));
  async function send(path: string, body?: object, token?: string) {
    const response = await fetch(server.url + path, {
      method: body ? "POST" : "GET",
      body: body instanceof URLSearchParams ? body : JSON.stringify(body),
      headers: headersOf({ token }),
      redirect: "manual",
    });
    return { status: response.status, headers: response.headers, ...JSON.parse((await response.text()) || "{}") };
  }
  return { app, url: server.url, send };
}

/** Two servers of one store, a member, and a registered client. */
async function connecting(db: string) {
  const owner = await actAs("owner", db);
  const mira = await owner.call("tokenCreate", { role: "agent", user: "mira", projects: ["work", "home"] });
  await owner.call("projectCreate", { name: "payroll" });
  const [first, second] = [await start(db), await start(db)];
  const { send } = first;
  const register = () =>
    send("/oauth/register", { client_name: "Notes", redirect_uris: [REDIRECT, "http://localhost/back"] });
  const { client_id } = await register();
  const code_verifier = randomBytes(32).toString("base64url");
  const query = (changes = {}) =>
    formOf({
      response_type: "code",
      client_id,
      redirect_uri: REDIRECT,
      code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
      code_challenge_method: "S256",
      state: "a b&c",
      resource: `${ISSUER}/mcp`,
      ...changes,
    });
  const decide = (choice: object = WORK, token = mira.token, changes = {}) =>
    send(`/oauth/consent?${query(changes)}`, choice, token);
  const approve = async (...given: Parameters<typeof decide>) =>
    new URL((await decide(...given)).redirect).searchParams.get("code");
  const trade = (fields: object, server = second) =>
    server.send("/oauth/token", formOf({ client_id, resource: `${ISSUER}/mcp`, ...fields }));
  const redeem = (code: string, changes = {}, server = second) =>
    trade({ grant_type: "authorization_code", code, code_verifier, redirect_uri: REDIRECT, ...changes }, server);
  return {
    ...{ owner, mira, first, second, send, register, client_id, query, decide, approve, redeem },
    connect: async (...given: Parameters<typeof decide>) => redeem(await approve(...given)),
    refresh: (refresh_token: string, changes = {}, server = second) =>
      trade({ grant_type: "refresh_token", refresh_token, ...changes }, server),
    works: async (token: string, server = first) => (await server.send("/session", undefined, token)).status === 200,
    grants: async () => (await owner.call("tokenList")).tokens.filter(({ client }) => client),
  };
}

test("a public URL is an origin, and is HTTPS unless it is on loopback", () => {
  expect(settingsOf({ publicUrl: "https://Memory.Example:443/" }).publicUrl).toBe(ISSUER);
  expect(settingsOf({ publicUrl: "http://localhost:7411" }).publicUrl).toBe("http://localhost:7411");
  expect(() => settingsOf({ publicUrl: "memory.example" })).toThrow("such as https://");
  expect(() => settingsOf({ publicUrl: "http://localhost.example" })).toThrow("must begin with https://");
  expect(() => settingsOf({ publicUrl: `${ISSUER}/mcp` })).toThrow("no path");
});

describe.each(databases)("OAuth on $name", ({ createDatabase }) => {
  test("a public URL turns discovery on, admits its host, and leaves nobody anonymous", async () => {
    const db = await createDatabase();
    const [open, plain] = [await start(db), await start(db, "")];
    const { status, headers } = await open.send("/mcp", {});
    expect(status).toBe(401);
    const path = "/.well-known/oauth-protected-resource/mcp";
    expect(headers.get("www-authenticate")).toBe(`Bearer resource_metadata="${ISSUER}${path}"`);
    expect(await open.send(path)).toMatchObject({ resource: `${ISSUER}/mcp`, authorization_servers: [ISSUER] });
    expect(await open.send("/.well-known/oauth-authorization-server")).toMatchObject({
      issuer: ISSUER,
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: ["none"],
      client_id_metadata_document_supported: true,
    });
    const statusAs = (host: string) =>
      new Promise((done) => get(open.url + path, { headers: { host } }, (reply) => done(reply.resume().statusCode)));
    expect([await statusAs("memory.example"), await statusAs("other.example")]).toEqual([200, 403]);
    expect([(await plain.send(path)).status, (await plain.send("/session")).status]).toEqual([404, 200]);
  });

  test("a person approves, the client works under its own name, and only hashes are stored", async () => {
    const { send, query, mira, decide, redeem, refresh, works, first, owner, grants } = await connecting(
      await createDatabase(),
    );
    expect((await send(`/oauth/authorize?${query()}`)).headers.get("location")).toBe(`${ISSUER}/#/consent?${query()}`);
    expect((await send(`/oauth/consent?${query()}`)).status).toBe(401);
    expect(await send(`/oauth/consent?${query()}`, undefined, mira.token)).toMatchObject({
      ...{ client: { name: "Notes" }, redirectUri: REDIRECT, user: "mira" },
      ...{ roles: ["reader", "agent"], projects: ["home", "work"], allProjects: false, me: true },
    });
    const answerTo = async (choice: object) =>
      Object.fromEntries(new URL((await decide(choice)).redirect).searchParams);
    expect(await answerTo({ approve: false })).toEqual({ error: "access_denied", state: "a b&c", iss: ISSUER });
    expect(await grants()).toEqual([]);

    const { code, ...rest } = await answerTo(WORK);
    expect(rest).toEqual({ state: "a b&c", iss: ISSUER });
    expect(await works(code)).toBe(false);
    const tokens = await redeem(code);
    expect(tokens).toMatchObject({ status: 200, token_type: "Bearer" });
    expect(await works(tokens.refresh_token)).toBe(false);
    expect(await refresh(tokens.access_token)).toMatchObject(REFUSED);
    const renewed = await refresh(tokens.refresh_token, { scope: "anything" });
    expect(renewed.refresh_token).not.toBe(tokens.refresh_token);

    const client = restClient(first.url, { token: renewed.access_token, headers: { "cairn-client": "impostor" } });
    await client.call("remember", { facts: [{ about: "Mira", text: "Mira likes tea" }] });
    const own = await fetch(`${first.url}/call/remember`, {
      method: "POST",
      headers: headersOf({
        token: renewed.access_token,
        headers: { "cairn-client": "impostor", "cairn-version": version },
      }),
      body: JSON.stringify({ facts: [{ about: "Mira", text: "Mira keeps bees" }] }),
    });
    expect(await own.text()).toContain('"result"');
    const history = JSON.stringify(await owner.call("history", { project: "work" }));
    expect(history).toContain("Notes");
    expect(history).not.toContain("impostor");
    for (const project of ["home", "me", "members/mira"])
      expect((await client.post("history", { project })).status).toBe(403);
    expect(await grants()).toMatchObject([{ user: "mira", client: "Notes", approvedBy: mira.id, me: false }]);
    const stored = await first.app.runtime.db.read(({ sql }) => sql.selectFrom("grant_secrets").selectAll().execute());
    expect(stored).toHaveLength(5);
    expect(JSON.stringify(stored)).not.toContain("cairn.grant.");
  });

  test("a wrong redirect, challenge or audience gets no consent, and is sent nowhere", async () => {
    const { send, query, decide, mira, approve, redeem } = await connecting(await createDatabase());
    const redirects = [`${REDIRECT}/x`, `${REDIRECT}?x`, `${REDIRECT}#x`, "https://client.example:8/callback"];
    redirects.push("http://localhost:1@other.example/back", "http://localhost:5/other", "javascript:alert(1)", "");
    for (const changes of [
      ...redirects.map((redirect_uri) => ({ redirect_uri })),
      ...[{ code_challenge: "" }, { code_challenge_method: "plain" }, { code_challenge_method: "" }],
      ...[{ resource: "https://other.example/mcp" }, { response_type: "token" }, { client_id: "made-up" }],
    ]) {
      const { status, headers } = await send(`/oauth/authorize?${query(changes)}`);
      expect([changes, status, headers.get("location")]).toEqual([changes, 400, null]);
      expect((await decide(WORK, mira.token, changes)).status).toBe(400);
    }
    const anyPort = { redirect_uri: "http://localhost:49152/back" };
    expect((await redeem(await approve(WORK, mira.token, anyPort), anyPort)).status).toBe(200);
  });

  test("a wrong redirect, verifier, client or audience gets no token", async () => {
    const db = await createDatabase();
    const { approve, redeem, register, connect, refresh, works, grants } = await connecting(db);
    for (const [changes, error] of [
      [{ redirect_uri: "http://localhost/back" }, "invalid_request"],
      [{ code_verifier: "x".repeat(43) }, "invalid_grant"],
      [{ code_verifier: "" }, "invalid_grant"],
    ] as const) {
      const code = await approve();
      expect(await redeem(code, changes)).toMatchObject({ status: 400, error });
      expect(await redeem(code)).toMatchObject(REFUSED);
    }
    expect((await grants()).filter(({ revokedAt }) => !revokedAt)).toEqual([]);

    const [code, tokens] = [await approve(), await connect()];
    const stranger = { client_id: (await register()).client_id };
    const elsewhere = await start(db, "https://other.example");
    for (const [attempt, secret] of [
      [redeem, code],
      [refresh, tokens.refresh_token],
    ] as const) {
      expect(await attempt(secret, stranger)).toMatchObject(REFUSED);
      expect((await attempt(secret, { resource: "https://other.example/mcp" })).error).toBe("invalid_target");
      expect(await attempt(secret, { resource: "" }, elsewhere)).toMatchObject(REFUSED);
      expect((await attempt(secret)).status).toBe(200);
    }
    expect(await works(tokens.access_token)).toBe(true);
    expect(await works(tokens.access_token, elsewhere)).toBe(false);
    expect(await works(tokens.access_token, await start(db, ""))).toBe(false);
  });

  test.each(["in turn", "at once"])("a code or refresh token used twice %s ends the grant", async (when) => {
    const { approve, redeem, connect, refresh, works, first, second, grants } = await connecting(
      await createDatabase(),
    );
    const bystander = await connect();
    for (const [attempt, secret] of [
      [redeem, await approve()],
      [refresh, (await connect()).refresh_token],
    ] as const) {
      const one = attempt(secret, {}, first);
      if (when === "in turn") await one;
      const [won, lost] = (await Promise.all([one, attempt(secret, {}, second)])).sort((a, b) => a.status - b.status);
      expect([won, lost]).toMatchObject([{ status: 200 }, REFUSED]);
      expect(await works(won.access_token)).toBe(false);
      expect(await refresh(won.refresh_token)).toMatchObject(REFUSED);
    }
    expect((await grants()).filter(({ revokedAt }) => revokedAt)).toHaveLength(2);
    expect(await works(bystander.access_token)).toBe(true);
  });

  test("codes, access tokens and refresh tokens expire", async () => {
    const { approve, redeem, connect, refresh, works } = await connecting(await createDatabase());
    const [code, tokens] = [await approve(), await connect()];
    vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(Date.now() + 3_601_000);
    expect(await redeem(code)).toMatchObject(REFUSED);
    expect(await works(tokens.access_token)).toBe(false);
    const renewed = await refresh(tokens.refresh_token);
    expect(await works(renewed.access_token)).toBe(true);
    vi.setSystemTime(Date.now() + 91 * 86_400_000);
    expect(await refresh(renewed.refresh_token)).toMatchObject(REFUSED);
  });

  test("nobody gives more than they have, and a grant gives nothing", async () => {
    const { owner, mira, decide, connect, first, grants } = await connecting(await createDatabase());
    const reader = await owner.call("tokenCreate", { role: "reader", user: "ines" });
    const { db } = first.app.runtime;
    const session = await startSession(db, await newSignInCode(db));
    const own = await connect({ ...WORK, projects: [], me: true });
    await restClient(first.url, { token: own.access_token }).call("remember", {
      facts: [{ about: "Mira", text: "Mira likes tea" }],
    });
    expect((await owner.call("projectList")).projects).toContainEqual({ name: "members/mira" });
    for (const [changes, token, status] of [
      [{ projects: ["payroll"] }, mira.token, 403],
      [{ projects: "all" }, mira.token, 403],
      [{ projects: [] }, mira.token, 400],
      [{}, reader.token, 403],
      [{ role: "reader", projects: ["members/mira"] }, reader.token, 403],
      [{ projects: ["members/mira"] }, session, 403],
      [{ me: true }, session, 403],
      [{ role: "owner" }, session, 400],
      [{ projects: [], me: true }, own.access_token, 403],
    ] as const)
      expect([changes, (await decide({ ...WORK, ...changes }, token)).status]).toEqual([changes, status]);
    expect(await grants()).toHaveLength(1);

    const { access_token } = await connect({ ...WORK, role: "reader", projects: "all" }, session);
    const everywhere = restClient(first.url, { token: access_token });
    expect((await everywhere.post("history", { project: "payroll" })).status).toBe(200);
    expect((await everywhere.post("history", { project: "members/mira" })).status).toBe(403);
    expect((await everywhere.post("project_create", { name: "more" })).status).toBe(403);
  });

  test("a grant follows a rename, and ends by the owner, by its client, or with its approver", async () => {
    const { owner, mira, connect, approve, redeem, refresh, works, send, client_id, grants } = await connecting(
      await createDatabase(),
    );
    const listed = await connect();
    const [{ id }] = await grants();
    const [leaving, last, code] = [await connect(), await connect(), await approve()];
    await owner.call("projectRename", { name: "work", newName: "job" });
    expect((await send("/session", undefined, last.access_token)).projects).toEqual(["job"]);
    const standing = () => Promise.all([listed, leaving, last].map(({ access_token }) => works(access_token)));

    await owner.call("tokenRevoke", { id });
    expect(await standing()).toEqual([false, true, true]);
    for (const token of [leaving.refresh_token, "unknown", mira.token])
      expect((await send("/oauth/revoke", formOf({ client_id, token }))).status).toBe(200);
    expect([...(await standing()), await works(mira.token)]).toEqual([false, false, true, true]);
    await owner.call("tokenRevoke", { id: mira.id });
    expect(await standing()).toEqual([false, false, false]);
    expect([await refresh(last.refresh_token), await redeem(code)]).toMatchObject([REFUSED, REFUSED]);
  });

  test("an approval that races its approver's revocation leaves no grant standing", async () => {
    const { owner, mira, decide, grants } = await connecting(await createDatabase());
    const approvals = Array.from({ length: 6 }, () => decide());
    await Promise.race(approvals);
    await Promise.all([owner.call("tokenRevoke", { id: mira.id }), ...approvals]);
    expect(new Set((await grants()).map(({ revokedAt }) => typeof revokedAt))).toEqual(new Set(["string"]));
  });
});
