import { Hono } from "hono";
import type { App } from "../../app.ts";
import { invalid } from "../../base/errors.ts";
import { operations } from "../../catalog.ts";
import { callerOf } from "../../http/caller.ts";
import { type Env, jsonBody } from "../../http/context.ts";
import { findOp } from "../../ops/invoke.ts";
import { openApiDocument } from "./openapi.ts";

/** Every operation but those that use the server's own files. */
const served = operations.filter((op) => !op.local);

export function restRoutes(app: App): Hono<Env> {
  let document: object | undefined;
  return new Hono<Env>()
    .get("/openapi.json", (c) => {
      document ??= openApiDocument(served);
      return c.json(document);
    })
    .all("/v1/:operation", async (c) => {
      const op = findOp(served, c.req.param("operation"));
      if (c.req.method !== "POST") {
        return c.json(
          { error: invalid(`${op.name} is called with POST.`, "Send its input as a JSON body.").toJSON() },
          405,
          { Allow: "POST" },
        );
      }
      const { principal } = c.var;
      const key = c.req.header("idempotency-key");
      const { result } = await app.call(op, await jsonBody(c), {
        caller: callerOf(principal, c.req.raw.headers, { unnamed: "rest" }),
        idempotencyKey: key ? `${principal.id} ${key}` : undefined,
        signal: c.req.raw.signal,
      });
      return c.json(result);
    });
}
