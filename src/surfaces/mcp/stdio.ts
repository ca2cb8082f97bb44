import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { newConnection } from "../../app.ts";
import type { McpHost } from "./host.ts";
import { LineTransport } from "./line-transport.ts";
import { createMcpServer, type Identity } from "./server.ts";
import { followListens, Watch } from "./watch.ts";

/** Serves MCP on stdin and stdout until the client goes. */
export async function runStdio(app: McpHost, signal?: AbortSignal, role: "reader" | "agent" = "agent"): Promise<void> {
  const { log } = app.runtime;
  const connection = newConnection();
  const identity: Identity = (client = "mcp") => ({ client, connection, role });
  const watch = new Watch(app, async () => identity(undefined));
  const transport = new LineTransport(process.stdin, process.stdout, app.mcp.templates && followListens(watch));
  const served = serveStdio(({ era }) => createMcpServer(app, identity, { era, watch }), {
    transport,
    onerror: (error) => log.debug({ error: error.name }, "An MCP message could not be handled."),
  });
  if (process.stdin.isTTY) log.info({}, "Waiting for an MCP client on stdin. For the commands, run: cairn --help");
  signal?.addEventListener("abort", () => transport.stopReading());
  if (signal?.aborted) transport.stopReading();
  await transport.finished;
  await watch.close();
  await served.close();
}
