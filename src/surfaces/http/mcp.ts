import { finished } from "node:stream";
import { createMcpHandler, isInitializeRequest, PARSE_ERROR, type RequestId } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import type { App } from "../../app.ts";
import { CairnError, invalid } from "../../base/errors.ts";
import type { Principal } from "../../features/access/index.ts";
import { callerOf, newSessionId } from "../../http/caller.ts";
import { type Env, type Exchange, jsonBody } from "../../http/context.ts";
import { placeSchema } from "../../settings/place-schema.ts";
import type { McpHost } from "../mcp/host.ts";
import { createMcpServer, type Identity } from "../mcp/server.ts";
import { LIST, subjectsOf, Watch, type Watched } from "../mcp/watch.ts";
import { Cancellations } from "./cancellations.ts";

type Handler = ReturnType<typeof createMcpHandler>;

/** What a request's server is told of the request. */
type Extra = { host: McpHost; identity: Identity; cancelledBy(id: RequestId): AbortSignal | undefined };

const MOST_LISTENERS = 1000;

/** The app as a request's address has it: `?project=NAME` is the `project` argument of the calls that have none. */
export function hostFor(app: App, c: Exchange): McpHost {
  const project = c.req.query("project");
  if (project === undefined) return app;
  if (!placeSchema.safeParse({ project }).success)
    throw invalid("The project in this address is no name.", "Correct ?project=, or leave it out.");
  return { mcp: app.mcp, runtime: app.runtime, call: (op, args, call) => app.call(op, args, { ...call, project }) };
}

/** For a stream that this request opens. */
export function watchFor(app: App, c: Exchange): Watch {
  return new Watch(hostFor(app, c), async () =>
    callerOf(await c.var.principalNow(), c.req.raw.headers, { unnamed: "mcp" }),
  );
}

/** Streamable HTTP, for every protocol revision. Each request gets a server of its own, and nothing is kept. */
export function mcpRoutes(app: App, closing: AbortSignal): Hono<Env> {
  const { log } = app.runtime;
  const quiet = (): void => {};
  const newHandler = (): Handler =>
    createMcpHandler(
      ({ era, authInfo }) => {
        const extra = authInfo?.extra as Extra;
        return createMcpServer(extra.host, extra.identity, { era, cancelledBy: extra.cancelledBy });
      },
      // The SDK's messages may quote a request.
      {
        logger: { debug: quiet, warn: quiet },
        onerror: (error) => log.debug({ error: error.name }, "mcp"),
      },
    );
  const shared = newHandler();
  const cancellations = new Cancellations();
  let listeners = 0;

  /** One address means a different project to different tokens, so each subscriber is notified by a handler of its own. */
  async function handlerFor(c: Exchange, subjects: Watched[]): Promise<Handler> {
    if (subjects.length === 0 || !app.mcp.templates) return shared;
    if (listeners >= MOST_LISTENERS) {
      const message = `This server has ${MOST_LISTENERS} subscribers already.`;
      throw new CairnError("rate_limited", { kind: "rate_limited", message, fix: "Try again later." });
    }
    const handler = newHandler();
    const watch = watchFor(app, c);
    watch.onchange = (uri): void => handler.notify.resourceUpdated(String(uri));
    listeners++;
    finished(c.env.outgoing, () => {
      listeners--;
      void watch.close();
    });
    await watch.add(subjects.filter((subject) => subject !== LIST));
    return handler;
  }

  return new Hono<Env>().all("/mcp", async (c) => {
    const parsedBody = c.req.method === "POST" ? await jsonBody(c).catch(() => undefined) : undefined;
    if (c.req.method === "POST" && parsedBody === undefined) {
      return c.json({ jsonrpc: "2.0", id: null, error: { code: PARSE_ERROR, message: "The body is not JSON." } }, 400);
    }
    const principal: Principal = c.var.principal;
    const identity: Identity = (client) => callerOf(principal, c.req.raw.headers, { client, unnamed: "mcp" });
    const extra: Extra = { host: hostFor(app, c), identity, cancelledBy: (id) => cancellations.signalFor(c, id) };
    const authInfo = { token: "", clientId: principal.id, scopes: [], extra };
    cancellations.heed(c, parsedBody);
    if (c.req.header("mcp-method") === "subscriptions/listen") endOnAbort(c.env.outgoing, closing);
    const handler = await handlerFor(c, subjectsOf(parsedBody));
    const response = await handler.fetch(c.req.raw, { authInfo, parsedBody });
    if (isInitializeRequest(parsedBody))
      response.headers.set("Mcp-Session-Id", newSessionId(parsedBody.params.clientInfo.name));
    return withFirstEvent(response);
  });
}

/**
 * Holds a stream's headers back until it has something to say. If the server dies before that, the client's request
 * fails at once; given the headers, the TypeScript SDK would wait out its timeout.
 */
async function withFirstEvent(response: Response): Promise<Response> {
  if (!response.headers.get("content-type")?.startsWith("text/event-stream") || !response.body) return response;
  const [probe, body] = response.body.tee();
  const reader = probe.getReader();
  await reader.read();
  reader.cancel().catch(() => {});
  return new Response(body, response);
}

/** A stream that never ends by itself must not hold up a shutdown. */
function endOnAbort(response: Env["Bindings"]["outgoing"], closing: AbortSignal): void {
  const end = (): void => void response.destroy();
  if (closing.aborted) end();
  closing.addEventListener("abort", end);
  response.on("close", () => closing.removeEventListener("abort", end));
}
