import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport as OldSse } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect, toolsOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { entity, linesOf, remember } from "../../support/graph.ts";
import { addressIn, restClient, serve } from "../../support/serve.ts";

const modern = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

async function oldClient(name: string, transport) {
  const client = new OldClient({ name, version: "1.0.0" });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return toolsOf(client);
}

/** Every way in, each under its own client name. */
async function everyClient({ url, mcp }) {
  return {
    "old-http": await oldClient("old-http", new OldHttp(new URL("/mcp", url))),
    "old-sse": await oldClient("old-sse", new OldSse(new URL("/sse", url))),
    "new-legacy": await mcp({ clientName: "new-legacy" }),
    "new-modern": await mcp({ clientName: "new-modern", clientOptions: modern }),
    "new-sse": await mcp({ clientName: "new-sse", sse: true }),
  };
}

function post(url: string, body: string) {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return fetch(url, { method: "POST", headers, body });
}

describe.each(databases)("MCP over HTTP on $name", ({ createDatabase }) => {
  test("old and new clients share one graph, and the journal names each", async () => {
    const clients = await everyClient(await serve({ db: await createDatabase() }));
    const names = Object.keys(clients);
    expect(clients["new-modern"].client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
    expect(clients["new-legacy"].client.getNegotiatedProtocolVersion()).toBe("2025-11-25");
    for (const name of names) await remember(clients[name], { about: "Mira", text: name });

    for (const client of Object.values(clients)) {
      expect(client.tools).toHaveLength(10);
      expect((await linesOf(client, "Mira")).sort()).toEqual(names.toSorted());
      expect(await client.refusal("open", { nmes: ["Mira"] })).toContain("names");
    }
    const { changes } = await clients["old-http"].call("history");
    expect(changes.map(({ writer }) => writer).reverse()).toEqual(names);
  });

  test("undo by connection takes back one session, though another has the same client name", async () => {
    const server = await serve({ db: await createDatabase() });
    for (const [about, choices] of Object.entries({ Http: {}, Sse: { sse: true } })) {
      const [mine, theirs] = [await server.mcp(choices), await server.mcp(choices)];
      await remember(theirs, { about, text: "Kept" });
      await remember(mine, { about, text: "First" });
      await remember(mine, { about, text: "Second" });
      const [{ connection }] = (await theirs.call("history")).changes;
      await theirs.call("undo", { connection });
      expect(await linesOf(mine, about)).toEqual(["Kept"]);
    }
  });

  test("clients carry on across a restart without reconnecting", async () => {
    const db = await createDatabase();
    const first = await serve({ db });
    const clients = [await oldClient("old", new OldHttp(new URL("/mcp", first.url))), await first.mcp()];
    const write = (when: string) =>
      Promise.all(clients.map((client, index) => remember(client, { about: "Mira", text: `${when} ${index}` })));
    await write("before");
    expect(clients[1].transport.sessionId).toBeTruthy();
    await first.kill();

    const second = await serve({ db, port: first.port });
    await write("after");
    const fresh = await second.mcp();
    expect((await linesOf(fresh, "Mira")).sort()).toEqual(["after 0", "after 1", "before 0", "before 1"]);
    const { changes } = await fresh.call("history");
    expect(new Set(changes.map(({ connection }) => connection)).size).toBe(2);
  });

  test("serves stdio and HTTP together, and stops when the stdio client goes", async () => {
    const editor = await connect({ db: await createDatabase(), args: ["serve", "--stdio", "--port", "0"] });
    const url = await addressIn(editor.stderr);
    await remember(editor, { about: "Mira", text: "By stdio" });
    await remember(restClient(url), { about: "Mira", text: "By HTTP" });
    expect(await linesOf(editor, "Mira")).toEqual(["By stdio", "By HTTP"]);
    await editor.close();
    await expect(fetch(`${url}/healthz`)).rejects.toThrow();
  });

  test("a profile changes the MCP tools, while REST stays Cairn's own", async () => {
    const server = await serve({ db: await createDatabase(), profile: "memory" });
    for (const [name, client] of Object.entries(await everyClient(server))) {
      expect(client.tools).toHaveLength(9);
      const entities = [entity(name, ["Prefers tea"])];
      await client.call("create_entities", { entities });
      expect(await client.call("open_nodes", { names: [name] })).toEqual({ entities, relations: [] });
      const [{ uri }] = (await client.client.listResources()).resources;
      expect((await client.client.readResource({ uri })).contents[0].text).toContain(name);
      expect(await linesOf(server.rest(), name)).toEqual(["Prefers tea"]);
    }
  });

  test("an address's project is the argument of calls that have none, so it makes no project", async () => {
    const server = await serve({ db: await createDatabase() });
    const rest = await server.rest();
    await rest.call("project_create", { name: "shop" });
    const at = (project: string) => oldClient("old", new OldHttp(new URL(`/mcp?project=${project}`, server.url)));
    const facts = [{ about: "Mira", text: "Rows" }];
    for (const unknown of ["shpo", "%20%20", "auto"])
      expect(await (await at(unknown)).refusal("remember", { facts })).toContain("There is no project");
    const shop = await at("shop");
    await shop.call("remember", { facts });
    await shop.call("remember", { project: "personal", facts: [{ about: "Mira", text: "Sings" }] });
    expect([await linesOf(shop, "Mira"), await linesOf(rest, "Mira")]).toEqual([["Rows"], ["Sings"]]);
  });
});

test("answers each older revision in its own terms", async () => {
  const { url } = await serve();
  for (const protocolVersion of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]) {
    const params = { protocolVersion, capabilities: {}, clientInfo: { name: "wire", version: "1" } };
    const reply = await post(`${url}/mcp`, JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }));
    expect(await reply.text()).toContain(`"protocolVersion":"${protocolVersion}"`);
  }
});

test("refuses what is not MCP as the caller's mistake", async () => {
  const { url } = await serve();
  for (const body of ["", "{", "null", "[]", "7", '{"jsonrpc":"2.0"}']) {
    expect((await post(`${url}/mcp`, body)).status, body).toBe(400);
  }
  expect((await fetch(`${url}/mcp`)).status).toBe(405);
  expect((await post(`${url}/messages?sessionId=gone`, "{}")).status).toBe(404);
});

test("takes a request larger than the SDK's own limit of 4 MB", async () => {
  const server = await serve();
  for (const sse of [false, true]) {
    const facts = [..."abcdef"].map((letter) => ({ about: `Big ${sse}`, text: `${letter} `.repeat(450_000) }));
    expect((await remember(await server.mcp({ sse }), ...facts)).ids).toHaveLength(6);
  }
});
