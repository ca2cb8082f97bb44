import type { Hono } from "hono";
import type { JobKey } from "../jobs/tables.ts";
import type { Attempt } from "../jobs/worker.ts";
import type { Op } from "../ops/define.ts";
import type { McpInterface } from "../ops/feature.ts";
import type { Call, CallResult, Runtime } from "../ops/invoke.ts";
import type { Settings } from "../settings/settings.ts";
import type { Env } from "./context.ts";
import type { Admission } from "./guards.ts";

/** What routes need of an open Cairn. */
export interface Host {
  settings: Settings;
  runtime: Runtime;
  mcp: McpInterface;
  call(op: Op, args: unknown, call: Call): Promise<CallResult>;
  runJob(key: JobKey, options: { stop?: AbortSignal; early?: boolean }): Promise<Attempt>;
}

/** What the server, or the serverless function, lends to a profile's routes. */
export interface Hosting {
  guards: Admission;
  closing?: AbortSignal;
  /** MCP over HTTP+SSE, to be served under `base`. */
  sse?(base: string): Hono<Env>;
  /** One request at a time, with nothing running in between and no other routes beside these. */
  serverless?: boolean;
}

/** A replaced server's HTTP interface, which is served beside Cairn's own. */
export interface ProfileRoutes {
  /** The path that they lie under, and whether callers need no token there. */
  settings(env: NodeJS.ProcessEnv): { base: string; open: boolean };
  routes(host: Host, hosting: Hosting): Hono<Env>;
}
