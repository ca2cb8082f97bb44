import { once } from "node:events";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createServer, connect as dial } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { linesOf, range, remember } from "../../support/graph.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { serve } from "../../support/serve.ts";

const tea = { about: "Mira", text: "Prefers tea" };
const health = async ({ url }) => (await fetch(`${url}/healthz`)).status;

/** A request with headers that `fetch` would not send. The caller ends it. */
function begin({ url }, path: string, headers = {}, method = "POST") {
  const outgoing = request(url + path, { method, headers, agent: false }).on("error", () => {});
  const reply = once(outgoing, "response").then(async ([incoming]) => ({
    status: incoming.statusCode,
    headers: incoming.headers,
    body: await text(incoming),
  }));
  return { outgoing, reply };
}

function send(server, path: string, headers = {}, { method = "POST", body = "" } = {}) {
  const { outgoing, reply } = begin(server, path, headers, method);
  outgoing.end(body);
  return reply;
}

/** Stands between Cairn and the test database, so that the line can be cut without stopping a shared server. */
async function relayTo(db: string) {
  const url = new URL(db);
  const target = { host: url.hostname, port: Number(url.port || 5432) };
  const sockets = [];
  let up = true;
  const relay = createServer((near) => {
    if (!up) return near.destroy();
    const far = dial(target);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  const setUp = (value: boolean) => {
    up = value;
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    setUp(false);
    relay.close();
  });
  url.host = `127.0.0.1:${relay.address().port}`;
  return { db: url.href, host: url.host, setUp };
}

describe.each(databases)("serving on $name", ({ name, createDatabase }) => {
  test("a shutdown finishes the request in flight, and does not wait for idle streams", async () => {
    const db = await createDatabase();
    const server = await serve({ db, profile: "memory" });
    await server.mcp({ sse: true });
    const modern = await server.mcp({ clientOptions: { versionNegotiation: { mode: { pin: "2026-07-28" } } } });
    await modern.client.listen({ toolsListChanged: true });
    expect((await send(server, "/sse", {}, { method: "HEAD" })).status).toBe(405);
    const { outgoing, reply } = begin(server, "/v1/remember", { expect: "100-continue" });
    await once(outgoing, "continue");

    const stopped = server.stop();
    await expect.poll(() => health(server).catch(() => "refused")).toBe("refused");
    outgoing.end(JSON.stringify({ facts: [tea] }));
    expect((await reply).status).toBe(200);
    await expect.poll(() => server.child.exitCode).toBe(0);
    expect((await stopped).stdout).toContain(`listening on ${server.url}`);
    expect((await cairnJson(["status"], { db })).counts.facts).toBe(1);
  });

  test("logs and metrics count calls, and hold no content or secrets", async () => {
    const server = await serve({ db: await createDatabase(), args: ["--log", "debug"] });
    const token = await server.token("agent");
    const rest = server.rest({ token });
    for (const client of [rest, await server.mcp({ token }), await server.mcp({ token, sse: true })]) {
      await remember(client, { about: "Zebrafinch", text: "zebrafinch" });
      await client.call("recall", { query: "zebrafinch" });
      await expect(client.call("undo", { changes: ["zebrafinch"] })).rejects.toThrow("zebrafinch");
    }
    const authorization = `Bearer ${token}`;
    for (const path of ["/mcp", "/v1/open", "/v1/zebrafinch", "/zebrafinch?zebrafinch"]) {
      for (const body of ["{zebrafinch", '{"zebrafinch":1}']) await send(server, path, { authorization }, { body });
    }
    await server.rest({ token: "zebrafinch" }).post("status");

    const scrape = (secret) => fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${secret}` } });
    const metrics = await (await scrape(token)).text();
    expect(metrics).toContain('cairn_operations_total{operation="remember",code="ok"} 3');
    expect(metrics).toContain('cairn_operations_total{operation="undo",code="unknown_change"} 3');
    expect(metrics).toContain('cairn_operation_duration_seconds_count{operation="recall"} 3');
    expect(metrics).toContain('cairn_http_requests_total{route="/v1/status",status="401"} 1');
    expect((await fetch(`${server.url}/metrics`)).status).toBe(401);
    expect((await scrape(await server.token("reader", { projects: ["one"] }))).status).toBe(403);
    expect(await health(server)).toBe(200);

    const { stdout, stderr } = await server.stop();
    const lines = stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(expect.objectContaining({ route: "/v1/undo", status: 404, code: "unknown_change" }));
    expect(metrics + stdout + stderr).not.toMatch(new RegExp(`zebrafinch|${token}`, "i"));
  });

  if (name === "SQLite") return;

  test("while the database is out of reach, health fails and callers are told to retry; then both recover", async () => {
    const relay = await relayTo(await createDatabase());
    const server = await serve({ db: relay.db });
    await remember(server.rest(), tea);
    expect(await health(server)).toBe(200);

    relay.setUp(false);
    expect(await health(server)).toBe(503);
    const { status, headers, body } = await server.rest().post("status");
    expect([status, headers.get("retry-after"), body.error.retryable]).toEqual([503, "1", true]);
    expect(JSON.stringify(body)).not.toContain(relay.host);

    relay.setUp(true);
    await expect.poll(() => health(server)).toBe(200);
    expect(await linesOf(server.rest(), "Mira")).toEqual([tea.text]);
  });
});

test.each([
  ["deleted", (db) => rmSync(db)],
  ["overwritten", (db) => writeFileSync(db, Buffer.alloc(statSync(db).size, "x"))],
  ["emptied", (db) => writeFileSync(db, "")],
])("health fails when the SQLite file is %s", async (_, damage) => {
  const db = createSqliteFile();
  await cairnJson(["remember", "Mira", "Prefers tea"], { db });
  const server = await serve({ db });
  expect(await health(server)).toBe(200);
  damage(db);
  expect(await health(server)).toBe(503);
});

test("answers only to its own names and pages, and opens nothing to other sites", async () => {
  const server = await serve({ args: ["--allowed-hosts", "memory.example"] });
  const status = async (headers, path = "/v1/status") => (await send(server, path, headers)).status;
  for (const headers of [{}, { host: `localhost:${server.port}` }, { origin: server.url }]) {
    expect(await status(headers), JSON.stringify(headers)).toBe(200);
  }
  const strangers = [
    { host: "other.example" },
    { host: "localhost.other.example" },
    { origin: "https://other.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ];
  for (const path of ["/v1/status", "/mcp", "/sse", "/messages", "/metrics"]) {
    for (const headers of strangers) expect(await status(headers, path), JSON.stringify(headers)).toBe(403);
  }

  // What comes through a proxy is not local, though its socket is.
  const proxied = { host: "memory.example", origin: "https://memory.example" };
  for (const headers of [proxied, { "x-forwarded-for": "192.0.2.1" }]) expect(await status(headers)).toBe(401);
  expect(await status({ ...proxied, authorization: `Bearer ${await server.token("reader")}` })).toBe(200);

  const preflight = { origin: "https://other.example", "access-control-request-method": "POST" };
  const replies = [
    await send(server, "/v1/status", preflight, { method: "OPTIONS" }),
    await send(server, "/healthz", preflight, { method: "GET" }),
  ];
  for (const { headers } of replies) {
    expect(Object.keys(headers).filter((header) => header.startsWith("access-control"))).toEqual([]);
    expect(headers).toMatchObject({
      "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
      "x-content-type-options": "nosniff",
      "x-frame-options": "DENY",
      "cache-control": "no-store",
    });
  }
});

test("a caller over the rate limit is told when to return, and holds up nobody else", async () => {
  const server = await serve({ args: ["--rate-limit", "3"] });
  const [busy, calm] = [await server.token("agent"), await server.token("agent")];
  for (const [token, usual] of [
    [busy, 200],
    ["wrong", 401],
  ]) {
    const client = server.rest({ token });
    for (const _ of range(3)) expect((await client.post("status")).status).toBe(usual);
    const { status, headers, body } = await client.post("remember", { facts: [tea] });
    expect([status, body.error.retryable]).toEqual([429, true]);
    expect(Number(headers.get("retry-after"))).toBeOneOf(range(60).map((n) => n + 1));
  }
  expect((await server.rest({ token: calm }).call("status")).counts.facts).toBe(0);
  expect(await health(server)).toBe(200);
});

test("a body over 32 MB is refused, whether or not its length is declared", async () => {
  const server = await serve();
  const size = 32 * 2 ** 20 + 1;
  for (const path of ["/v1/remember", "/mcp"]) {
    const declared = begin(server, path, { "content-length": size });
    declared.outgoing.flushHeaders();
    const chunked = begin(server, path);
    chunked.outgoing.write(Buffer.alloc(size, " "));
    for (const { reply } of [declared, chunked]) {
      expect(await reply).toMatchObject({ status: 413, body: expect.stringContaining("32 MB") });
    }
  }
  expect(await health(server)).toBe(200);
});

test("a wrong request gets a JSON error with its fix", async () => {
  const server = await serve();
  const cases = [
    ["/v1/open", { body: "{" }, 400, "JSON"],
    ["/v1/open", { body: Buffer.from([0x22, 0xff, 0x22]) }, 400, "UTF-8"],
    ["/v1/open", { body: "[]" }, 400, "object"],
    ["/v1/open", { body: '{"nmes":[]}' }, 400, "names"],
    ["/v1/open", { body: "[".repeat(100_000) + "]".repeat(100_000) }, 413, "64"],
    ["/v1/opne", {}, 404, "open"],
    ["/v1/open", { method: "GET" }, 405, "POST"],
    ["/nothing", { method: "GET" }, 404, "/openapi.json"],
  ];
  for (const [path, options, status, hint] of cases) {
    const reply = await send(server, path, {}, options);
    const { message, fix } = JSON.parse(reply.body).error;
    expect([reply.status, message + fix]).toEqual([status, expect.stringContaining(hint)]);
  }
});

test("a port that is taken is a clear failure", async () => {
  const { port } = await serve();
  const second = await cairn(["serve", "--port", String(port)]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("--port") });
});
