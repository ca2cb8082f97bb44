import { unescape as percentDecoded } from "node:querystring";
import { Hono } from "hono";
import manifest from "../../../package.json" with { type: "json" };
import type { App } from "../../app.ts";
import { inZone } from "../../base/time.ts";
import { operations, profiles } from "../../catalog.ts";
import { brief, entityNames, forPrompt, projectMarks } from "../../features/context/index.ts";
import { callOf } from "../../http/caller.ts";
import { type Env, jsonBody } from "../../http/context.ts";
import type { Greeting } from "../../http/protocol.ts";
import type { Op } from "../../ops/define.ts";
import { findOp } from "../../ops/invoke.ts";
import { inLines } from "./lines.ts";

/** With those that only hooks and resources call. */
const own: readonly Op[] = [...operations, brief, forPrompt, entityNames, projectMarks];

/** A profile's names come first, since some are Cairn's too. */
const underProfile = new Map(
  Object.entries(profiles).map(([name, { tools, resources }]) => [
    name,
    [...tools, ...resources.map(({ op }) => op), ...own],
  ]),
);

/** The routes that `--server` calls. */
export function callRoutes(app: App): Hono<Env> {
  return new Hono<Env>()
    .post("/call", (c) => {
      c.set("route", "/call");
      const { user, role, connection } = callOf(c).caller;
      const abilities = { runsJobs: app.settings.jobs === "on", hasModel: Boolean(app.runtime.models.language) };
      const result: Greeting = { version: manifest.version, user, role, connection, ...abilities };
      return inLines(c, async () => ({ result }));
    })
    .post("/call/:operation", async (c) => {
      const call = callOf(c);
      const op = findOp(underProfile.get(c.req.query("profile") ?? "") ?? own, c.req.param("operation"));
      c.set("route", `/call/${op.name}`);
      const args = await jsonBody(c);
      const zone = percentDecoded(c.req.header("cairn-time-zone") ?? "");
      return inLines(c, (progress) => inZone(zone, () => app.call(op, args, { ...call, progress })));
    });
}
