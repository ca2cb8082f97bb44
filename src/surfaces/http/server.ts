import { randomUUID } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { App } from "../../app.ts";
import { asCairnError, CairnError, messageOf } from "../../base/errors.ts";
import { profiles } from "../../catalog.ts";
import { announceServer, tokensExist } from "../../features/access/index.ts";
import { isLoopback } from "../../http/guards.ts";
import { limitArrival, UPLOAD_MS } from "./arrival.ts";
import { createRoutes } from "./routes.ts";

const GRACE_MS = 25_000;
/** Longer than the minute for which load balancers keep an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 65_000;
const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export interface HttpServer {
  url: string;
  /** The same, as a browser on this machine reaches it. */
  localUrl: string;
  /** Where the profile's own routes are, if it has any. */
  apiUrl?: string;
  /** Takes no new connections, and waits for the requests under way. */
  close(): Promise<void>;
}

export async function startHttp(app: App, port: number = app.settings.port): Promise<HttpServer> {
  const { host, profile } = app.settings;
  const routes = profile && (await profiles[profile].http?.());
  const api = routes?.settings(app.runtime.env);
  const id = randomUUID();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: UPLOAD_MS },
    getRequestListener((await createRoutes(app, id, closing.signal, routes)).fetch),
  );
  server.prependListener("request", limitArrival);
  server.on("request", (_, response) => {
    if (closing.signal.aborted) response.setHeader("Connection", "close");
  });
  if (!isLoopback(host) && api?.open && !app.settings.publicUrl) {
    app.runtime.log.warn({}, `CAIRN_AUTH is none, so whoever can reach this port on ${host} can read and write.`);
  } else if (!isLoopback(host) && !(await tokensExist(app.runtime.db).catch(() => true))) {
    app.runtime.log.warn(
      {},
      `On ${host} every caller needs a token, and none exists. Run: cairn token create --role agent`,
    );
  }
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    throw new CairnError("cannot_listen", {
      kind: "conflict",
      message: `Cannot listen on ${host} port ${port}: ${messageOf(cause)}.`,
      fix: "Choose another with --port or --host, or stop the program that is using it.",
      cause,
    });
  });

  const urlAt = (name: string): string =>
    `http://${name.includes(":") ? `[${name}]` : name}:${(server.address() as AddressInfo).port}`;
  const localUrl = urlAt(LOOPBACK_OF[host] ?? host);
  // Serving does not wait for the write lock, nor need it.
  const announced = announceServer(app.runtime.db, { id, url: localUrl }).catch((cause: unknown) =>
    app.runtime.log.warn({}, `cairn console will not find this server: ${asCairnError(cause).message}`),
  );

  return {
    url: urlAt(host),
    localUrl,
    apiUrl: api && urlAt(host) + api.base,
    async close() {
      closing.abort();
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await new Promise((closed) => server.close(closed));
      clearInterval(sweep);
      clearTimeout(deadline);
      await announced;
    },
  };
}
