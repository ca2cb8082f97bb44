import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import type { App } from "../../app.ts";
import { CairnError } from "../../base/errors.ts";
import { LIMITS, overLimit } from "../../base/limits.ts";
import { DEFAULT_HEADERS, type Env, errorReply } from "../../http/context.ts";
import { admission, checkHost, checkOrigin } from "../../http/guards.ts";
import type { ProfileRoutes } from "../../http/host.ts";
import { callRoutes } from "./calls.ts";
import { download } from "./download.ts";
import { exchangeFiles, listPlaces } from "./files.ts";
import { health } from "./health.ts";
import { mcpRoutes } from "./mcp.ts";
import { oauthRoutes } from "./oauth.ts";
import { observe } from "./observe.ts";
import { pages } from "./pages.ts";
import { restRoutes } from "./rest.ts";
import { sessionRoutes, signInRoute } from "./session.ts";
import { sseRoutes } from "./sse.ts";

const measureBody = bodyLimit({
  maxSize: LIMITS.request.most,
  onError: (c) => errorReply(overLimit("request", "the body"), c),
});

/** `bodyLimit` makes a web stream of every body, which is slow, and needless where the header gives a length that fits. */
const limitBody: MiddlewareHandler<Env> = (c, next) => {
  const fits = Number(c.req.header("content-length")) <= LIMITS.request.most && !c.req.header("transfer-encoding");
  return fits ? next() : measureBody(c, next);
};

/** None of Cairn's own routes sends a CORS header, so browsers keep other sites' pages out. */
export async function createRoutes(
  app: App,
  id: string,
  closing: AbortSignal,
  profile?: ProfileRoutes,
): Promise<Hono<Env>> {
  const observed = observe(app);
  const guards = admission(app.runtime);
  const { admit, asStranger } = guards;
  const sse = (base?: string): Hono<Env> => sseRoutes(app, closing, base);
  const replaced = profile?.routes(app, { guards, closing, sse }) ?? new Hono<Env>();
  const { publicUrl } = app.settings;
  const oauth = publicUrl ? await oauthRoutes(app, publicUrl, guards) : new Hono<Env>();
  const notFound = new CairnError("unknown_route", {
    kind: "not_found",
    message: "There is nothing at this address.",
    fix: "MCP is at /mcp, and REST is described at /openapi.json.",
  });
  return (
    new Hono<Env>()
      .onError(errorReply)
      .notFound((c) => errorReply(notFound, c))
      .use(observed.middleware)
      .route("/", replaced)
      .use(
        secureHeaders({
          xFrameOptions: "DENY",
          // Whether a whole domain is HTTPS only is for the proxy that serves TLS to say.
          strictTransportSecurity: false,
        }),
      )
      .use(async (c, next) => {
        await next();
        for (const [name, value] of Object.entries(DEFAULT_HEADERS))
          if (!c.res.headers.has(name)) c.res.headers.set(name, value);
      })
      .get("/healthz", health(app, id, closing))
      .use(checkHost(app.settings), checkOrigin(app.settings))
      .use(pages())
      .route("/", signInRoute(app, asStranger))
      .route("/", oauth)
      .use(admit)
      // Files are streamed to disk, under a limit of their own.
      .post("/files/:operation", exchangeFiles(app))
      .use(limitBody)
      .post("/places", listPlaces(app))
      .route("/", observed.routes)
      .route("/", sessionRoutes(app))
      .get("/v1/export", download(app))
      .route("/", restRoutes(app))
      .route("/", callRoutes(app))
      .route("/", mcpRoutes(app, closing))
      .route("/", sse())
  );
}
