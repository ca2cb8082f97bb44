import type { MiddlewareHandler } from "hono";
import { DEFAULT_HEADERS, type Env } from "../../../http/context.ts";

export const PROTOCOL_VERSION = "2024-11-05";

const PREFLIGHT = {
  "Access-Control-Allow-Methods": "GET, POST, OPTIONS",
  "Access-Control-Allow-Headers":
    "Content-Type, Authorization, X-MCP-Version, X-MCP-Client-Name, X-MCP-Client-Version, MCP-Protocol-Version",
};

export function welcomes(origins: readonly string[], origin: string): boolean {
  return origins.includes("*") || origins.includes(origin);
}

/** What every reply carries, failures too. It answers `OPTIONS` itself, since a browser sends no token with that. */
export function replyHeaders(serverName: string, origins: readonly string[]): MiddlewareHandler<Env> {
  const fixed = {
    ...DEFAULT_HEADERS,
    "X-MCP-Version": PROTOCOL_VERSION,
    "X-MCP-Server-Name": serverName,
    "X-MCP-Capabilities": "tools,resources",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-XSS-Protection": "1; mode=block",
    Vary: "Origin",
  };
  return async (c, next) => {
    const origin = c.req.header("origin") ?? "";
    const secure = c.req.url.startsWith("https:") || c.req.header("x-forwarded-proto")?.startsWith("https");
    const headers = {
      ...fixed,
      ...(secure && { "Strict-Transport-Security": "max-age=31536000" }),
      ...(welcomes(origins, origin) && {
        "Access-Control-Allow-Origin": origins.includes("*") ? "*" : origin,
        "Access-Control-Expose-Headers": "Retry-After, X-MCP-Version, X-MCP-Server-Name, X-MCP-Capabilities",
      }),
    };
    if (c.req.method === "OPTIONS") return c.body(null, 200, { ...headers, ...PREFLIGHT });
    await next();
    for (const [name, value] of Object.entries(headers)) c.res.headers.set(name, value);
    return undefined;
  };
}
