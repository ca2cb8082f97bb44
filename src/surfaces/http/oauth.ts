/**
 * OAuth for remote connectors. `GET /oauth/authorize?QUERY` sends the browser to the console, at `/#/consent?QUERY`.
 * Nothing is stored until a person approves. The console asks `GET /oauth/request?QUERY` whether the request is sound,
 * then calls these, with the person's session or token, and failures are Cairn's usual `{error}`:
 *
 * - `GET /oauth/consent?QUERY` gives `{client: {name, site?}, redirectUri, user, roles, projects, allProjects, me}`. The
 *   name is the client's own claim. `site` is the host that published it, and is absent if the client registered itself.
 *   `roles` and `projects` are what this person may give, and `allProjects` and `me` say whether they may give those.
 * - `POST /oauth/consent?QUERY` takes `{approve: false}` or `{approve: true, role, projects, me}`, where `projects` is a
 *   list of names or "all", and `me` says whether the person's private project goes with them. It gives `{redirect}`,
 *   where the browser must go next.
 *
 * A grant is a token with a `client`, so `token_list` shows it and `token_revoke` ends it.
 */
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { App } from "../../app.ts";
import { invalid } from "../../base/errors.ts";
import { loadAuthority } from "../../features/oauth/index.ts";
import { type Env, type Exchange, errorReply, jsonBody } from "../../http/context.ts";
import type { Admission } from "../../http/guards.ts";

const BODY_BYTES = 65_536;
const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";

const queryOf = (c: Exchange): URLSearchParams => new URL(c.req.url).searchParams;
const formOf = async (c: Exchange): Promise<URLSearchParams> => new URLSearchParams(await c.req.text());

export async function oauthRoutes({ runtime }: App, issuer: string, guards: Admission): Promise<Hono<Env>> {
  const { Authority, RESOURCE_PATHS, refusalOf } = await loadAuthority();
  const authority = new Authority(runtime, issuer);
  const { admit, asStranger } = guards;
  const small = bodyLimit({
    maxSize: BODY_BYTES,
    onError: (c) => errorReply(invalid(`Nothing was done: the body is over ${BODY_BYTES} bytes.`, "Send less."), c),
  });
  const named: MiddlewareHandler<Env> = (c, next) => {
    c.set("route", c.req.path);
    return next();
  };
  /** Clients expect OAuth's own form of error. */
  const forClient =
    (answer: (c: Exchange) => Promise<Response>) =>
    (c: Exchange): Promise<Response> =>
      answer(c).catch((cause: unknown) => {
        const refusal = refusalOf(cause);
        if (!refusal) throw cause;
        c.set("errorCode", refusal.error);
        return c.json(refusal, 400);
      });

  const routes = new Hono<Env>().use(async (c, next) => {
    await next();
    if (c.res.status !== 401) return;
    const path = RESOURCE_PATHS.includes(c.req.path) ? c.req.path : "";
    const error = c.req.header("authorization") ? ', error="invalid_token"' : "";
    c.res.headers.set("WWW-Authenticate", `Bearer resource_metadata="${issuer}${RESOURCE_METADATA}${path}"${error}`);
  });
  for (const path of RESOURCE_PATHS)
    routes.get(RESOURCE_METADATA + path, named, (c) => c.json(authority.resourceMetadata(path)));
  return routes
    .get("/.well-known/oauth-authorization-server", named, (c) => c.json(authority.metadata()))
    .post(
      "/oauth/register",
      named,
      asStranger,
      small,
      forClient(async (c) => c.json(authority.register(await jsonBody(c).catch(() => undefined)), 201)),
    )
    .get(
      "/oauth/authorize",
      named,
      asStranger,
      forClient(async (c) => {
        // A person is told of a fault by the console, in plain words.
        if (!c.req.header("accept")?.includes("text/html")) await authority.check(queryOf(c));
        return c.redirect(`${issuer}/#/consent?${queryOf(c)}`);
      }),
    )
    .post(
      "/oauth/token",
      named,
      asStranger,
      small,
      forClient(async (c) => c.json(await authority.exchange(await formOf(c)))),
    )
    .post(
      "/oauth/revoke",
      named,
      asStranger,
      small,
      forClient(async (c) => {
        await authority.revoke(await formOf(c));
        return c.json({});
      }),
    )
    .get("/oauth/request", named, asStranger, async (c) => {
      await authority.check(queryOf(c));
      return c.json({});
    })
    .get("/oauth/consent", named, admit, async (c) => c.json(await authority.offer(queryOf(c), c.var.principal)))
    .post("/oauth/consent", named, admit, small, async (c) =>
      c.json({ redirect: await authority.decide(queryOf(c), c.var.principal, await jsonBody(c)) }),
    );
}
