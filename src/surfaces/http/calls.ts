import { Hono } from "hono";
import type { App } from "../../app.ts";
import { operations } from "../../catalog.ts";
import { brief, entityNames, forPrompt, projectMarks } from "../../features/context/index.ts";
import { callOf } from "../../http/caller.ts";
import { type Env, jsonBody } from "../../http/context.ts";
import type { Op } from "../../ops/define.ts";
import { findOp } from "../../ops/invoke.ts";
import { inLines } from "./lines.ts";

/** With those that only hooks and resources call. */
const own: readonly Op[] = [...operations, brief, forPrompt, entityNames, projectMarks];

/** The routes that `--server` calls. */
export function callRoutes(app: App): Hono<Env> {
  return new Hono<Env>().post("/call/:operation", async (c) => {
    const op = findOp(own, c.req.param("operation"));
    c.set("route", `/call/${op.name}`);
    const call = callOf(c);
    const args = await jsonBody(c);
    return inLines(c, (progress) => app.call(op, args, { ...call, progress }));
  });
}
