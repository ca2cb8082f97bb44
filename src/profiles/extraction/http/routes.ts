import { Hono } from "hono";
import { every } from "hono/combine";
import { callerOf } from "../../../http/caller.ts";
import type { Env, Exchange } from "../../../http/context.ts";
import { databaseCheck } from "../../../http/database-check.ts";
import type { Host, Hosting, ProfileRoutes } from "../../../http/host.ts";
import { forbidden } from "../../../ops/access.ts";
import type { Op } from "../../../ops/define.ts";
import { getStats, searchConcepts, searchKnowledgeGraph } from "../tools.ts";
import { capabilities, healthOf, index, metrics, TOOL_ROUTES, versionOf } from "./about.ts";
import { admitCaller, admitDelivery, badSignature, checkSite, limitAddress } from "./access.ts";
import { bodyOf, failure, failureOf, success, successAndBare } from "./envelope.ts";
import { replyHeaders } from "./headers.ts";
import * as jobs from "./jobs.ts";
import { type HttpSettings, httpSettings } from "./settings.ts";
import { RequestWork } from "./work.ts";

/** `operation` is what its replies and log lines are named. */
interface RouteEntry {
  method: "GET" | "POST";
  path: string;
  operation: string;
  route?: jobs.Route;
}

function entriesOf(app: Host, http: HttpSettings): RouteEntry[] {
  const at = (method: RouteEntry["method"], path: string, route?: jobs.Route): RouteEntry => {
    const operation = path.replace(/^\/|\/:.*/g, "").replace(/[/-]/g, "_") || "root";
    return { method, path, operation, route };
  };
  const tool = (operation: keyof typeof TOOL_ROUTES, route: jobs.Route): RouteEntry => ({
    ...TOOL_ROUTES[operation],
    operation,
    route,
  });
  const calling =
    (op: Op): jobs.Route =>
    async (c, work) =>
      success(c, await work.call(op, c.req.method === "POST" ? await bodyOf(c) : {}));
  return [
    at("GET", "", (c) => successAndBare(c, index(http))),
    at("GET", "/version", (c) => successAndBare(c, versionOf(app))),
    at("GET", "/capabilities", (c) => successAndBare(c, capabilities(app, http))),
    at("GET", "/metrics", (c) => {
      if (!c.var.principal.projects) return successAndBare(c, metrics(app, http));
      throw forbidden("Metrics concern the whole server.", "Use a token that was made without --projects.");
    }),
    tool("process_knowledge", jobs.processText),
    tool("get_pipeline_status", jobs.pipelineStatus),
    tool("search_knowledge_graph", calling(searchKnowledgeGraph)),
    tool("search_concepts", calling(searchConcepts)),
    tool("get_knowledge_graph_stats", calling(getStats)),
    at("GET", "/job-status", jobs.showJob),
    at("GET", "/job-status/:jobId", jobs.showJob),
    at("POST", "/process-job", jobs.processJob(http.signingKeys.length > 0 ? () => badSignature(http) : undefined)),
    at("POST", "/jobs/extraction", jobs.queueExtraction),
    at("POST", "/jobs/concepts", jobs.queueStage("CONCEPTS")),
    at("POST", "/jobs/deduplication", jobs.queueStage("DEDUPLICATION")),
    // These are served apart from the table, and only named by it.
    at("GET", "/health"),
    at("GET", "/sse"),
    at("POST", "/messages"),
  ];
}

/** The routes of `kg-memory-mcp`. They answer every request under their base path. */
export function extractionRoutes(app: Host, { guards, closing, sse, serverless = false }: Hosting): Hono<Env> {
  const http = httpSettings(app.runtime.env);
  const entries = entriesOf(app, http);
  const everywhere = serverless ? "*" : `${http.base}/*`;
  const paths = (path: string): string[] => [`${http.base}${path}`, `${http.base}${path}/`].filter(Boolean);
  const databaseFailure = databaseCheck(app);
  function workFor(c: Exchange): RequestWork {
    const { headers } = c.req.raw;
    const caller = callerOf(c.var.principal, headers, { client: c.req.header("x-mcp-client-name"), unnamed: "api" });
    return new RequestWork(app, caller, { serverless, closing, deadline: c.env.deadline });
  }
  async function deliver(c: Exchange): Promise<Response> {
    const { jobId } = await bodyOf(c);
    c.set("principal", await jobs.deliverer(app, jobId));
    return jobs.runJob(c, workFor(c), jobId);
  }
  const limit = limitAddress(http);
  const named = (operation: string) => (c: Exchange, next: () => Promise<void>) => {
    c.set("route", operation);
    return next();
  };

  const routes = new Hono<Env>().onError(failureOf).use(everywhere, named("unknown_route"));
  for (const { method, path, operation } of entries) routes.on(method, paths(path), named(operation));
  routes
    .use(everywhere, replyHeaders(app.mcp.serverName, http.origins), checkSite(app, http, serverless))
    .on("GET", paths("/health"), async (c) => {
      const report = await healthOf(app, databaseFailure);
      return successAndBare(c, report, report.status === "healthy" ? 200 : 503);
    })
    .on("POST", paths("/process-job"), admitDelivery(http, every(limit, guards.asStranger), deliver));
  if (serverless) {
    const refusal = "A serverless function cannot hold a stream open. Use the other routes, or run cairn serve.";
    routes.on(["GET", "POST"], [...paths("/sse"), ...paths("/messages")], (c) => failure(c, 501, refusal));
  }
  routes.use(everywhere, limit, admitCaller(guards, http));
  for (const { method, path, route } of entries) if (route) routes.on(method, paths(path), (c) => route(c, workFor(c)));
  if (sse && http.sse) routes.route(http.base || "/", sse(http.base));
  return routes.all(everywhere, (c) =>
    failure(
      c,
      404,
      `There is no such ${c.req.method} route. The tools' routes are listed at ${http.base}/capabilities.`,
    ),
  );
}

export const extractionHttp: ProfileRoutes = { settings: httpSettings, routes: extractionRoutes };
