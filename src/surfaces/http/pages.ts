import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { MiddlewareHandler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { digest } from "../../base/text.ts";
import type { Env } from "../../http/context.ts";

/** Only the console's own files and this server's API: nothing inline, and nothing from outside. */
const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** The console's files by their addresses. Only what is listed here can be served. */
async function listPages(): Promise<Map<string, string>> {
  const folder = join(dirname(createRequire(import.meta.url).resolve("#model-worker")), "web");
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const files = names.filter((name) => getMimeType(name) !== undefined);
  return new Map(files.map((name) => [`/${name.replaceAll("\\", "/")}`, join(folder, name)]));
}

/** The console holds no data, so it needs no token. */
export function pages(): MiddlewareHandler<Env> {
  let listed: Promise<Map<string, string>> | undefined;
  return async (c, next) => {
    if (c.req.method !== "GET" && c.req.method !== "HEAD") return next();
    listed ??= listPages();
    const file = (await listed).get(c.req.path === "/" ? "/index.html" : c.req.path);
    const content = file && (await readFile(file).catch(() => undefined));
    if (!content) return next();
    const headers = {
      "Content-Type": getMimeType(file) ?? "",
      "Content-Security-Policy": PAGE_POLICY,
      "Cache-Control": "no-cache",
      ETag: `"${digest(content.toString("latin1"))}"`,
    };
    if (c.req.header("if-none-match") === headers.ETag) return c.body(null, 304, headers);
    return c.body(new Uint8Array(content), 200, headers);
  };
}
