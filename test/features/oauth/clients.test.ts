import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { Agent } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { clientFinder, register } from "../../../src/features/oauth/clients.ts";
import { fetchDocument } from "../../../src/features/oauth/fetch-document.ts";

const REDIRECT = "https://client.example/callback";

/** A loopback server, and an agent that reaches nothing else, without TLS. */
async function site(answer: RequestListener) {
  const server = createServer(answer);
  const seen = { connections: 0 };
  server.on("connection", () => seen.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const agent = Object.assign(new Agent(), { createConnection: () => connect(port, "127.0.0.1") });
  return { seen, port, agent, id: `https://127.0.0.1:${port}/client.json` };
}

test("no connection is made to loopback, by address or by name", async () => {
  const { seen, port } = await site((_, response) => response.end("{}"));
  for (const host of ["127.0.0.1", "localhost", "[::ffff:7f00:1]"])
    await expect(clientFinder()(`https://${host}:${port}/client.json`)).rejects.toThrow("from a public address");
  expect(seen.connections).toBe(0);
});

test.each<[string, RequestListener, string]>([
  ["redirects", (_, response) => response.writeHead(302, { location: "/other" }).end(), "status 302"],
  ["is too long", (_, response) => response.write(" ".repeat(20_000)), "over 16384 bytes"],
  ["is not JSON", (_, response) => response.end("<html>"), "as JSON"],
  ["never begins", () => {}, "in time"],
  ["never ends", (_, response) => response.write("{"), "in time"],
])("a document that %s is refused", async (_, answer, message) => {
  const { id, agent, seen } = await site(answer);
  await expect(fetchDocument(new URL(id), agent, message === "in time" ? 300 : undefined)).rejects.toThrow(message);
  expect(seen.connections).toBeLessThan(2);
});

test("a document must be its own client's, and offer a public client", async () => {
  let changes = {};
  const { id, agent, seen, port } = await site((_, response) =>
    response.end(JSON.stringify({ client_id: id, client_name: "Notes", redirect_uris: [REDIRECT], ...changes })),
  );
  const find = clientFinder((url) => fetchDocument(url, agent));
  changes = { client_id: `${id}x` };
  await expect(find(id)).rejects.toThrow("another client's");
  changes = { token_endpoint_auth_method: "private_key_jwt" };
  await expect(find(id)).rejects.toThrow("method none");
  changes = { ...changes, token_endpoint_auth_methods_supported: ["private_key_jwt", "none"] };
  expect(await find(id)).toEqual({ name: "Notes", site: `127.0.0.1:${port}`, redirectUris: [REDIRECT] });
  await find(id);
  for (const odd of [`${id}#x`, `${id}/../x`, `https://127.0.0.1:${port}/`])
    await expect(find(odd)).rejects.toThrow("plain https://");
  expect(seen.connections).toBe(3);
});

test("registration needs no store, and keeps only safe redirects and a printable name", async () => {
  const { client_id } = register({ client_name: " No\ntes\u202e", redirect_uris: ["app://back", REDIRECT] });
  expect(await clientFinder()(client_id)).toEqual({ name: "No tes", redirectUris: [REDIRECT] });
  for (const uri of ["javascript:alert(1)", "http://client.example/", "http://localhost.example/", `${REDIRECT}#x`])
    expect(() => register({ redirect_uris: [uri] })).toThrow("no redirect address");
  expect(() => register({ redirect_uris: [REDIRECT + "x".repeat(2000)] })).toThrow("too long");
  expect(() => register(undefined)).toThrow("body");
  const forged = Buffer.from(JSON.stringify({ redirect_uris: ["javascript:alert(1)"] })).toString("base64url");
  await expect(clientFinder()(`0.${forged}`)).rejects.toThrow("unknown");
});
