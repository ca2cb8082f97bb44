import { join } from "node:path";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import type { App } from "../../app.ts";
import { invalid } from "../../base/errors.ts";
import { endSession, listOwnGrants, revokeOwnGrant, startSession } from "../../features/access/index.ts";
import { type Env, errorReply, jsonBody } from "../../http/context.ts";
import { secretOf } from "../../http/guards.ts";
import { usableOwnProject } from "../../ops/project-access.ts";

const signIn = z.object({ code: z.string() });
const noCode = (): Error => invalid("Signing in needs the code of a sign-in link.", 'Send it as {"code": "…"}.');

/** For callers who are not yet known. */
export function signInRoute({ runtime }: App, asStranger: MiddlewareHandler<Env>): Hono<Env> {
  const small = bodyLimit({ maxSize: 1024, onError: (c) => errorReply(noCode(), c) });
  return new Hono<Env>().post("/session", asStranger, small, async (c) => {
    const { data } = signIn.safeParse(await jsonBody(c));
    if (!data) throw noCode();
    return c.json({ token: await startSession(runtime.db, data.code) });
  });
}

export function sessionRoutes({ runtime, settings }: App): Hono<Env> {
  // A URL may hold a password, so only its kind is told.
  const db = /^postgres(ql)?:/i.test(settings.db) ? "postgres" : settings.db;
  const otherDb = db === join(settings.home, "cairn.db") ? undefined : db;
  return new Hono<Env>()
    .get("/session", async (c) => {
      const { principal } = c.var;
      const { id, user = id, role, projects, member } = principal;
      const privateProject = member === undefined ? undefined : await usableOwnProject(runtime.db, principal);
      return c.json({ id, user, role, projects, privateProject });
    })
    .get("/session/store", (c) => c.json({ db: c.var.principal.credential === "store" ? otherDb : undefined }))
    .get("/session/grants", async (c) => c.json({ grants: await listOwnGrants(runtime.db, c.var.principal) }))
    .delete("/session/grants/:id", async (c) => {
      await revokeOwnGrant(runtime.db, c.var.principal, c.req.param("id"));
      return c.json({ revoked: true });
    })
    .delete("/session", async (c) => c.json({ ended: await endSession(runtime.db, secretOf(c) ?? "") }));
}
