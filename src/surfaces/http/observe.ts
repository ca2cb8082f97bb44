import { Hono, type MiddlewareHandler } from "hono";
import { Counter, collectDefaultMetrics, Histogram, Registry } from "prom-client";
import type { App } from "../../app.ts";
import { operations } from "../../catalog.ts";
import type { Env } from "../../http/context.ts";
import { forbidden } from "../../ops/access.ts";

const FIXED_PATHS = [
  "/",
  "/session",
  "/session/grants",
  "/healthz",
  "/metrics",
  "/openapi.json",
  "/mcp",
  "/sse",
  "/messages",
];
const POLLED = ["/healthz", "/metrics", "/v1/pulse", "/call/project_marks", "health"];
const PATHS = new Set([...FIXED_PATHS, ...operations.map(({ name }) => `/v1/${name}`)]);

/** Logs and metrics. Both name routes, operations and error codes, and never what was sent or stored. */
export function observe({ runtime }: App): { middleware: MiddlewareHandler<Env>; routes: Hono<Env> } {
  const register = new Registry();
  const registers = [register];
  collectDefaultMetrics({ register });
  const requests = new Counter({
    name: "cairn_http_requests_total",
    help: "HTTP requests",
    labelNames: ["route", "status"],
    registers,
  });
  const calls = new Counter({
    name: "cairn_operations_total",
    help: "Calls, by outcome",
    labelNames: ["operation", "code"],
    registers,
  });
  const durations = new Histogram({
    name: "cairn_operation_duration_seconds",
    help: "The time that calls take",
    labelNames: ["operation"],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    registers,
  });
  runtime.observe = (operation, code, ms) => {
    calls.inc({ operation, code });
    durations.observe({ operation }, ms / 1000);
  };

  return {
    async middleware(c, next) {
      const started = performance.now();
      await next();
      const { status } = c.res;
      const route = c.var.route ?? (PATHS.has(c.req.path) ? c.req.path : "other");
      requests.inc({ route, status });
      const ms = Math.round((performance.now() - started) * 10) / 10;
      const level = status >= 500 ? "error" : POLLED.includes(route) ? "debug" : "info";
      runtime.log[level](
        { method: c.req.method, route, status, ms, token: c.var.principal?.id, code: c.var.errorCode },
        "request",
      );
    },
    routes: new Hono<Env>().get("/metrics", async (c) => {
      if (c.var.principal.projects) {
        throw forbidden(
          "Metrics concern every project, and this token is for some only.",
          "Use a token that was made without --projects.",
        );
      }
      return c.body(await register.metrics(), 200, { "Content-Type": register.contentType });
    }),
  };
}
