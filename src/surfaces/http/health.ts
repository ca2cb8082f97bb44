import type { Handler } from "hono";
import type { App } from "../../app.ts";
import type { Env } from "../../http/context.ts";
import { databaseCheck } from "../../http/database-check.ts";

/** Holds a random id, by which `cairn console` knows the server that it is looking for. */
export const SERVER_HEADER = "Cairn-Server";

/** Open to anyone, as load balancers need. So it says no more than yes or no. */
export function health(app: App, id: string, closing: AbortSignal): Handler<Env> {
  const failure = databaseCheck(app);
  return async (c) => {
    c.header(SERVER_HEADER, id);
    if (!closing.aborted && !(await failure())) return c.json({ status: "ok" });
    return c.json({ status: "unavailable" }, 503, { "Retry-After": "1" });
  };
}
