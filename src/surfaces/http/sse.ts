import { randomUUID } from "node:crypto";
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import type { App } from "../../app.ts";
import { CairnError, invalid } from "../../base/errors.ts";
import type { Principal } from "../../features/access/index.ts";
import { callerOf } from "../../http/caller.ts";
import { type Env, jsonBody } from "../../http/context.ts";
import { OwedReplies } from "../mcp/owed-replies.ts";
import { createMcpServer } from "../mcp/server.ts";
import { hostFor, watchFor } from "./mcp.ts";

const KEEP_ALIVE_MS = 15_000;
const MOST_STREAMS_A_TOKEN = 500;

/** The HTTP+SSE transport of revision 2024-11-05: messages come by POST, and replies go down one long stream. */
class SseTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly owed = new OwedReplies();
  /** As of the latest POST, so that a change to the token's projects applies to an open stream. */
  principal: Principal;
  readonly #stream: SSEStreamingApi;

  constructor(stream: SSEStreamingApi, principal: Principal) {
    this.#stream = stream;
    this.principal = principal;
  }

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage): Promise<void> {
    await this.#stream.writeSSE({ event: "message", data: JSON.stringify(message) });
    this.owed.sent(message);
  }

  async close(): Promise<void> {
    this.onclose?.();
  }
}

/** `base` is the path that these routes are put under. */
export function sseRoutes(app: App, closing: AbortSignal, base = ""): Hono<Env> {
  const open = new Map<string, SseTransport>();
  closing.addEventListener("abort", () => {
    for (const transport of open.values()) transport.owed.end();
  });

  return new Hono<Env>()
    .get("/sse", (c) => {
      // The router would run this for HEAD too, and drop a stream that then nobody closes.
      if (c.req.method === "HEAD") return c.body(null, 405, { Allow: "GET" });
      const { principal } = c.var;
      if ([...open.values()].filter((other) => other.principal.id === principal.id).length >= MOST_STREAMS_A_TOKEN) {
        const message = `This caller has ${MOST_STREAMS_A_TOKEN} streams open already.`;
        throw new CairnError("rate_limited", { kind: "rate_limited", message, fix: "Close some, or use /mcp." });
      }
      const host = hostFor(app, c);
      return streamSSE(c, async (stream) => {
        const session = randomUUID();
        const transport = new SseTransport(stream, principal);
        const watch = watchFor(app, c);
        const server = createMcpServer(
          host,
          (client) => callerOf(transport.principal, c.req.raw.headers, { client, session, unnamed: "mcp" }),
          { era: "legacy", watch },
        );
        const keepAlive = setInterval(() => void stream.write(": keep-alive\n\n"), KEEP_ALIVE_MS);
        open.set(session, transport);
        stream.onAbort(() => transport.owed.abandon());
        await server.connect(transport);
        await stream.writeSSE({ event: "endpoint", data: `${base}/messages?sessionId=${session}` });
        if (closing.aborted) transport.owed.end();
        await transport.owed.settled;
        clearInterval(keepAlive);
        open.delete(session);
        await watch.close();
        await server.close();
      });
    })
    .post("/messages", async (c) => {
      const transport = open.get(c.req.query("sessionId") ?? "");
      if (transport?.principal.id !== c.var.principal.id) {
        throw new CairnError("unknown_session", {
          kind: "not_found",
          message: "This server has no such SSE session for this caller.",
          fix: "Open /sse again. Behind a load balancer, use sticky sessions, or /mcp.",
        });
      }
      const message = asMessage(await jsonBody(c));
      transport.principal = c.var.principal;
      transport.owed.received(message);
      transport.onmessage?.(message);
      return c.text("Accepted", 202);
    });
}

function asMessage(body: unknown): JSONRPCMessage {
  try {
    return parseJSONRPCMessage(body);
  } catch {
    throw invalid("The body is not a JSON-RPC message.", "Send one MCP message a request.");
  }
}
