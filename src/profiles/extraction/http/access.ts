import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { every } from "hono/combine";
import type { CairnError } from "../../../base/errors.ts";
import { LIMITS, overLimit } from "../../../base/limits.ts";
import { unauthenticated } from "../../../features/access/index.ts";
import type { Env, Exchange } from "../../../http/context.ts";
import { type Admission, addressOf, allowance, checkHost, checkOrigin } from "../../../http/guards.ts";
import type { Host } from "../../../http/host.ts";
import { isSigned } from "../../../jobs/qstash.ts";
import { failureOf } from "./envelope.ts";
import { welcomes } from "./headers.ts";
import type { HttpSettings } from "./settings.ts";

/** A delivery is one id. Its body is read before its sender is known, so a long one is not read at all. */
const DELIVERY_BYTES = 4096;

export function badSignature({ callback }: HttpSettings): CairnError {
  return unauthenticated(
    "Nothing was done: running a job needs a valid Upstash-Signature.",
    callback
      ? "Check the signing keys, this server's clock, and that HTTP_SERVER_URL is the address that QStash calls."
      : "Set HTTP_SERVER_URL to the address that QStash calls.",
  );
}

/** Cairn's Host and Origin rules, widened by the sites and the address that the replaced server's variables name. */
export function checkSite({ settings }: Host, http: HttpSettings, serverless: boolean): MiddlewareHandler<Env> {
  const origin = checkOrigin(settings, (site) => welcomes(http.origins, site));
  // A platform sends a function only the requests for its own names, and makes up new ones at each deployment.
  if (serverless && settings.allowedHosts.length === 0) return origin;
  const allowedHosts = [...settings.allowedHosts, ...(http.callback ? [http.callback] : [])];
  return every(checkHost({ ...settings, allowedHosts }), origin);
}

export function limitAddress({ rateLimit }: HttpSettings): MiddlewareHandler<Env> {
  const { most = 0, minutes = 1 } = rateLimit ?? {};
  const seconds = Math.ceil(minutes * 60);
  const spend = allowance({ most, seconds, period: `in ${minutes} min`, setting: "HTTP_RATE_LIMIT_MAX" });
  return (c, next) => spend(addressOf(c)).then(next);
}

export function admitCaller({ admit, admitAnyone }: Admission, { open }: HttpSettings): MiddlewareHandler<Env> {
  return every(
    open ? admitAnyone : admit,
    bodyLimit({ maxSize: LIMITS.request.most, onError: (c) => failureOf(overLimit("request", "the body"), c) }),
  );
}

/** Gives what QStash signed to `deliver`, with no token and no limit. A wrong signature is counted, and refused. */
export function admitDelivery(
  http: HttpSettings,
  count: MiddlewareHandler<Env>,
  deliver: (c: Exchange) => Promise<Response>,
): MiddlewareHandler<Env> {
  const { callback, signingKeys } = http;
  const short = bodyLimit({ maxSize: DELIVERY_BYTES, onError: (c) => c.body(null) });
  return async (c, next) => {
    const signature = c.req.header("upstash-signature");
    if (signature === undefined || signingKeys.length === 0) return next();
    let signed = false;
    await short(c, async () => {
      const body = new Uint8Array(await c.req.arrayBuffer());
      signed = callback !== undefined && (await isSigned({ signature, body }, callback, signingKeys));
    });
    return signed ? deliver(c) : count(c, () => Promise.reject(badSignature(http)));
  };
}
