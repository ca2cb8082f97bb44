import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { LINES, worksWith } from "../../../src/http/protocol.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { openCairn } from "../../../src/surfaces/library/index.ts";
import { ServerClient } from "../../../src/surfaces/remote/client.ts";
import { isPrivate } from "../../../src/surfaces/remote/private-network.ts";
import { scratchFolder } from "../../support/scratch.ts";

const TOKEN = "cairn_not-to-be-shown";
const caller = { client: "test", connection: "one", role: "agent" } as const;

async function standIn(answer: RequestListener) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

async function failureAt(server: string) {
  const error = await openCairn({ server, token: TOKEN, home: scratchFolder(), env: {} })
    .then((cairn) => cairn.status().finally(cairn.close))
    .catch((thrown) => thrown);
  expect(error.text).not.toContain(TOKEN);
  return error;
}

const OLDER = JSON.stringify({ error: { code: "unknown_route", message: "Nothing here.", fix: "MCP is at /mcp." } });

test.each([
  { what: "a proxy's error page", status: 502, type: "text/html", code: "server_unavailable", says: "HTTP 502" },
  { what: "a sign-in page", status: 401, type: "text/html", code: "not_a_server", says: "is not Cairn" },
  { what: "a web site", status: 200, type: "text/html", code: "not_a_server", says: "is not Cairn" },
  {
    what: "another API",
    status: 404,
    type: "application/json",
    body: '{"error":"no"}',
    code: "not_a_server",
    says: "404",
  },
  { what: "an older Cairn", status: 404, type: "application/json", body: OLDER, code: "other_version", says: "older" },
  { what: "half a reply", status: 200, type: LINES, body: '{"result":', code: "server_unavailable", says: "history" },
])("$what is named for what it is", async ({ status, type, body, code, says }) => {
  const { url } = await standIn(({ headers }, response) =>
    response.writeHead(status, { "content-type": type }).end(body ?? `<html>${headers.authorization}</html>`),
  );
  expect(await failureAt(url)).toMatchObject({ code, text: expect.stringContaining(says) });
});

test("a redirect is reported, and not followed", async () => {
  let visits = 0;
  const other = await standIn((_, response) => response.end(String(++visits)));
  const { url } = await standIn((_, response) =>
    response.writeHead(307, { location: `${other.url}/?t=${TOKEN}` }).end(),
  );
  expect(await failureAt(url)).toMatchObject({ code: "redirected", message: expect.stringContaining(other.url) });
  expect(visits).toBe(0);
});

test("it says whether a call that got no answer may have been made", async () => {
  const { url, close } = await standIn((request) => request.socket.destroy());
  expect(await failureAt(url)).toMatchObject({ retryable: true, fix: expect.stringContaining("may have been made") });
  expect((await failureAt(url.replace("http", "https"))).message).toContain(url.slice(4));
  close();
  expect(await failureAt(url)).toMatchObject({ retryable: true, message: expect.stringContaining("Nothing was done") });
});

test("a signal closes the request that is under way", async () => {
  const stop = new AbortController();
  let closed = false;
  const { url } = await standIn((_, response) => {
    response.on("close", () => (closed = true));
    response.writeHead(200, { "content-type": LINES }).write('{"progress":{"message":"Reading","done":1,"total":9}}\n');
  });
  const call = { caller, signal: stop.signal, progress: () => stop.abort() };
  await expect(new ServerClient(url, TOKEN).send("/call/import", {}, call)).rejects.toMatchObject({
    code: "cancelled",
  });
  await expect.poll(() => closed).toBe(true);
});

test("plain HTTP is for private addresses only", async () => {
  const inside = [
    "127.0.0.1",
    "::1",
    "10.1.2.3",
    "172.31.0.1",
    "192.168.1.9",
    "100.100.1.1",
    "fd7a::1",
    "::ffff:10.0.0.1",
  ];
  expect(inside.filter(isPrivate)).toEqual(inside);
  expect(["203.0.113.7", "172.32.0.1", "2001:db8::1", "::ffff:203.0.113.7"].filter(isPrivate)).toEqual([]);
  // Making a client sends nothing.
  expect(() => new ServerClient("http://203.0.113.7:7411", TOKEN)).toThrow("Nothing was sent");
  const { url } = await standIn((_, response) =>
    response.writeHead(200, { "content-type": LINES }).end('{"result":{}}\n'),
  );
  expect(await new ServerClient(url.replace("127.0.0.1", "localhost"), TOKEN).greet({ caller })).toEqual({});
});

test("the settings name one place for the memory", () => {
  const load = (flags: object, env = {}) => loadSettings({ home: scratchFolder(), ...flags }, env);
  const server = "https://memory.example.org";
  for (const typed of [`${server}/`, " HTTPS://Memory.Example.org:443/mcp/ ", `${server}/#project=work`])
    expect(load({ server: typed }).server).toBe(server);
  expect(load({ server }, { CAIRN_DB: "a.db" }).server).toBe(server);
  expect(load({ db: "a.db" }, { CAIRN_SERVER: server }).server).toBeUndefined();
  expect(() => load({ server, db: "a.db" })).toThrow("--db and --server are both set");
  expect(() => load({}, { CAIRN_SERVER: server, CAIRN_DB: "a.db" })).toThrow("CAIRN_DB and CAIRN_SERVER are both set");
  expect(() => load({ server, spendingCap: "5" })).toThrow("--spending-cap would have no effect");
  expect(() => load({ server: "memory.example.org:7411" })).toThrow("starts with https://");
  expect(() => load({ server: `https://me:${TOKEN}@memory.example.org` })).toThrow(/^--server must not hold a user/);
  expect(load({ server }, { CAIRN_TOKEN: `Bearer ${TOKEN}\r\n` }).token()).toBe(TOKEN);
  expect(() => load({ server }, { CAIRN_TOKEN: `“${TOKEN}”` }).token()).toThrow("that no token has");
  expect(JSON.stringify(load({ server, token: TOKEN }))).not.toContain(TOKEN);
});

test("versions work together within a series", () => {
  expect([worksWith("0.2.0", "0.2.7"), worksWith("1.0.0", "1.4.2")]).toEqual([true, true]);
  expect([worksWith("0.2.0", "0.3.0"), worksWith("1.9.0", "2.0.0"), worksWith("unknown", "0.2.0")]).not.toContain(true);
});

test("the library opens while the server is away, and works once that is back", async () => {
  let away = true;
  const { url } = await standIn((request, response) => {
    if (away) return void response.writeHead(502).end();
    const result = request.url === "/call" ? { connection: "named" } : { projects: [{ name: "work" }] };
    response.writeHead(200, { "Content-Type": LINES }).end(`${JSON.stringify({ result })}\n`);
  });
  const cairn = await openCairn({ server: url, token: TOKEN, home: scratchFolder(), env: {} });
  onTestFinished(() => cairn.close());
  await expect(cairn.projectList()).rejects.toMatchObject({ code: "server_unavailable" });
  away = false;
  expect(await cairn.projectList()).toEqual({ projects: [{ name: "work" }] });
  expect(cairn.connection).toBe("named");
});
