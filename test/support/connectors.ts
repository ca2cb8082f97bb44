// The official MCP clients, as apps that sign in by OAuth.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { newClient, toolsOf } from "./connect.ts";
import { pythonEnv } from "./python.ts";

/** Serves on loopback until the test ends, and gives the port. */
export async function listen(listener: RequestListener): Promise<number> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return server.address().port;
}

export async function typescriptApp(url: string, name: string, clientMetadataUrl?: string) {
  const port = await listen((_, response) => response.end("Back in the app"));
  const redirectUrl = `http://127.0.0.1:${port}/callback`;
  const held: Record<string, unknown> = {};
  const keep = (key: string) => (value: unknown) => void Object.assign(held, { [key]: value });
  const authProvider = {
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl] },
    state: () => "a b&c=d#é",
    clientInformation: () => held.client,
    saveClientInformation: keep("client"),
    tokens: () => held.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => held.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => held.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("authorizationUrl"),
    invalidateCredentials: (scope: string) => void delete held[scope],
  };
  const transport = () => new StreamableHTTPClientTransport(new URL("/mcp", url), { authProvider });

  async function connect() {
    const client = newClient();
    await client.connect(transport());
    return toolsOf(client);
  }

  return {
    held,
    redirectUrl,
    connect,
    /** Is refused, and gives the address to which it would send the person. */
    async ask() {
      delete held.authorizationUrl;
      await expect(connect()).rejects.toThrow(UnauthorizedError);
      return String(held.authorizationUrl);
    },
    /** Takes the address at which the browser came back. */
    async finish(address: string) {
      const { searchParams } = new URL(address);
      expect(searchParams.get("state")).toBe(authProvider.state());
      await transport().finishAuth(searchParams);
    },
  };
}

/** Runs oauth_client.py, which says what it takes and gives. */
export function pythonApp(url: string, name: string) {
  const script = fileURLToPath(new URL("oauth_client.py", import.meta.url));
  const child = spawn("uv", ["run", "--quiet", script, `${url}/mcp`, name], { env: pythonEnv });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.stdin.end();
    child.kill();
    await closed;
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (chunk) => {
    stderr += chunk;
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function next() {
    const { value } = await lines.next();
    return value ? JSON.parse(value) : expect.fail(`The Python client ended: ${await closed} ${stderr}`);
  }

  function send(message: object) {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    return next();
  }

  return { send, next };
}
