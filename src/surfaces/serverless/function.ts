import { tmpdir } from "node:os";
import { join } from "node:path";
import { Hono } from "hono";
import { App, settingsFor } from "../../app.ts";
import { asCairnError, badSetting } from "../../base/errors.ts";
import { plainLog } from "../../base/log.ts";
import { isPostgresUrl } from "../../base/paths.ts";
import type { Env } from "../../http/context.ts";
import { admission, forStrangers } from "../../http/guards.ts";
import { failure } from "../../profiles/extraction/http/envelope.ts";
import { replyHeaders } from "../../profiles/extraction/http/headers.ts";
import { extractionRoutes } from "../../profiles/extraction/http/routes.ts";
import { httpSettings } from "../../profiles/extraction/http/settings.ts";
import { extractionProfile as profile } from "../../profiles/extraction/index.ts";

/** What a platform says of one request. */
interface Invocation {
  address: string;
  /** When work must stop, in UTC milliseconds, so that there is time left to reply. */
  deadline: number;
  /** The route's own path, where the platform has changed it. */
  path(base: string): string | undefined;
}

interface Opened {
  base: string;
  routes: Hono<Env>;
}

/** No worker and no indexer are started: a function is frozen as soon as it has replied. */
async function open(): Promise<Opened> {
  // The home folder is read-only there, and no caller is local. Nothing listens on this address.
  const flags = { profile: "extraction", home: process.env.CAIRN_HOME || join(tmpdir(), "cairn"), host: "0.0.0.0" };
  const settings = await settingsFor(flags, process.env);
  const env = settings.env();
  const { base } = httpSettings(env);
  if (!isPostgresUrl(settings.chosen.includes("db") ? settings.db : (profile.defaultDatabase?.(env) ?? ""))) {
    throw badSetting(
      "A serverless function keeps no files, so it needs PostgreSQL.",
      "Set DATABASE_URL to a postgresql:// URL.",
    );
  }
  // The default model would be downloaded again at each cold start.
  const embeddings = settings.chosen.includes("embeddings") ? settings.embeddings : "none";
  const app = await App.open({ ...settings, embeddings });
  app.waitForIndexes(1000);
  return { base, routes: extractionRoutes(app, { guards: admission(app.runtime), serverless: true }) };
}

/** Callers are not known yet, so the cause goes to the log alone, unless it is a setting. */
function unavailable(cause: unknown): Opened {
  const error = asCairnError(cause);
  const log = plainLog("error");
  if (error.code === "bad_setting") log.error({}, error.text);
  const { message, fix } = error.code === "bad_setting" ? error : forStrangers(error, log);
  const routes = new Hono<Env>().use(replyHeaders(profile.serverName, [])).all("*", (c) => {
    const probe = c.req.path.endsWith("/health");
    c.set("route", probe ? "health" : "start");
    return failure(c, probe || error.retryable ? 503 : 500, `${message} ${fix}`, probe ? { status: "degraded" } : {});
  });
  return { base: "", routes };
}

let opening: Promise<Opened> | undefined;

/** Answers one request. The store is opened once for as long as the function stays warm, or again if that failed. */
export async function answer(request: Request, { path, ...bindings }: Invocation): Promise<Response> {
  opening ??= open().catch((cause: unknown) => {
    opening = undefined;
    return unavailable(cause);
  });
  const { base, routes } = await opening;
  const url = new URL(request.url);
  url.pathname = path(base) ?? url.pathname;
  return routes.fetch(new Request(url, request), bindings);
}
