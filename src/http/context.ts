import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { asCairnError, type CairnError, type ErrorKind, invalid } from "../base/errors.ts";
import { utf8 } from "../base/utf8.ts";
import type { Principal } from "../features/access/index.ts";

export interface Env {
  /** A serverless platform has no socket to show, and gives the caller's `address` and a `deadline` for work. */
  Bindings: HttpBindings & { address?: string; deadline?: number };
  /** `route` names a route for logs and metrics, where its path does not. */
  Variables: {
    principal: Principal;
    /** Checks the same token again, for a stream that outlives its request. */
    principalNow(): Promise<Principal>;
    errorCode: string;
    route: string;
  };
}

export type Exchange = Context<Env>;

export const DEFAULT_HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
};

export const STATUS: Record<ErrorKind, ContentfulStatusCode> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  storage: 500,
  unavailable: 503,
};

/** Sets the headers that go with an error, and gives its status. */
export function failWith(error: CairnError, c: Exchange): ContentfulStatusCode {
  c.set("errorCode", error.code);
  if (error.kind === "unauthenticated") c.header("WWW-Authenticate", 'Bearer realm="cairn"');
  if (error.retryable) c.header("Retry-After", String(error.details?.retryAfter ?? 1));
  return STATUS[error.kind];
}

export function errorReply(cause: unknown, c: Exchange): Response {
  const error = asCairnError(cause);
  return c.json({ error: error.toJSON() }, failWith(error, c));
}

/** The body as JSON, whatever its content type says. An empty one is undefined. */
export async function jsonBody(c: Exchange): Promise<unknown> {
  try {
    const text = utf8.decode(await c.req.arrayBuffer());
    return text.trim() ? JSON.parse(text) : undefined;
  } catch {
    throw invalid(
      "Nothing was done: the request's body is not JSON in UTF-8.",
      "Send the operation's input as one JSON object.",
    );
  }
}
