import { BlockList, isIP } from "node:net";
import { hostname } from "node:os";
import type { MiddlewareHandler } from "hono";
import { RateLimiterMemory, RateLimiterRes } from "rate-limiter-flexible";
import { asCairnError, CairnError } from "../base/errors.ts";
import type { Log } from "../base/log.ts";
import { quoted } from "../base/text.ts";
import { ANONYMOUS, authenticate, type Principal } from "../features/access/index.ts";
import { forbidden } from "../ops/access.ts";
import type { Runtime } from "../ops/invoke.ts";
import type { Settings } from "../settings/settings.ts";
import { type Env, type Exchange, errorReply } from "./context.ts";

const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  const family = isIP(host);
  return family === 0 ? host === "localhost" : loopback.check(host, family === 4 ? "ipv4" : "ipv6");
}

/** The name or address in `host`, `host:port` or a URL. */
function nameIn(authority: string): string {
  const url = authority.includes("://") ? authority : `http://${authority}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$/g, "") : "";
}

const namesOf = ({ allowedHosts, publicUrl }: Settings): string[] =>
  [...allowedHosts, ...(publicUrl ? [publicUrl] : [])].map(nameIn);

/** A web page can point a name of its own at this server, so the name that a request uses must be known. */
export function checkHost(settings: Settings): MiddlewareHandler<Env> {
  const { host } = settings;
  const exposed = !isLoopback(host);
  const own = exposed ? [nameIn(host), hostname().toLowerCase()] : [];
  const names = new Set([...namesOf(settings), ...own].filter(Boolean));
  return (c, next) => {
    const name = nameIn(c.req.header("host") ?? "");
    // An address, unlike a name, cannot be made to point somewhere else.
    if (isLoopback(name) || names.has(name) || (exposed && isIP(name))) return next();
    throw forbidden(
      `This server does not answer to the host name ${quoted(name)}.`,
      "If it should, add the name to --allowed-hosts.",
    );
  };
}

/** A browser's request must come from this server's own pages, or from a site that it `welcomes`. */
export function checkOrigin(settings: Settings, welcomes?: (origin: string) => boolean): MiddlewareHandler<Env> {
  const listed = namesOf(settings).filter((name) => !isLoopback(name));
  return (c, next) => {
    const origin = c.req.header("origin");
    if (origin === undefined || welcomes?.(origin)) return next();
    const site = URL.canParse(origin) ? new URL(origin).host : undefined;
    if (site && (site === c.req.header("host")?.toLowerCase() || listed.includes(nameIn(site)))) return next();
    throw forbidden(
      "Pages of other sites may not call this server.",
      welcomes ? "If this one should, add it to HTTP_CORS_ORIGINS." : "Call it from a program, or from its own pages.",
    );
  };
}

export const addressOf = (c: Exchange): string => c.env.address ?? c.env.incoming.socket.remoteAddress ?? "";

/** A proxy on this machine makes every caller look local, so a request that shows signs of one is not. */
function isLocal(c: Exchange, { host }: Settings): boolean {
  const proxied = PROXY_HEADERS.some((header) => c.req.header(header) !== undefined);
  return !proxied && isLoopback(host) && isLoopback(addressOf(c)) && isLoopback(nameIn(c.req.header("host") ?? ""));
}

/** A database's failure names its address and user, which are for the log while the caller is still unknown. */
export function forStrangers(error: CairnError, log: Log): CairnError {
  const { code, kind, retryable } = error;
  if (kind === "unauthenticated") return error;
  log.error({ code }, error.text);
  return new CairnError(code, {
    kind,
    message: "Nothing was done: the server's database is unavailable.",
    fix: retryable ? "Try again shortly." : "The server's log gives the cause.",
  });
}

export const secretOf = (c: Exchange): string | undefined => c.req.header("authorization")?.replace(/^Bearer\s+/i, "");

interface Allowance {
  /** Requests in each period, or 0 for no limit. */
  most: number;
  seconds: number;
  /** The period in words, and the setting that raises the limit. */
  period: string;
  setting: string;
}

/** Counts a request against a key, and throws once that is over its allowance. */
export function allowance({ most, seconds, period, setting }: Allowance): (key: string) => Promise<void> {
  const limiter = new RateLimiterMemory({ points: most, duration: seconds });
  return async (key) => {
    if (most === 0) return;
    await limiter.consume(key).catch((refusal: unknown) => {
      const retryAfter = refusal instanceof RateLimiterRes ? Math.max(1, Math.ceil(refusal.msBeforeNext / 1000)) : 1;
      throw new CairnError("rate_limited", {
        kind: "rate_limited",
        message: `Nothing was done: this caller is over the limit of ${most} requests ${period}.`,
        fix: `Try again in ${retryAfter} s, or send more items in each call. The owner can raise ${setting}.`,
        details: { retryAfter },
      });
    });
  };
}

export interface Admission {
  /** Finds who is calling, and counts the request against their allowance. Failures count against their address. */
  admit: MiddlewareHandler<Env>;
  /** Likewise, but a caller with no valid token is an agent. For use behind a gateway that has checked them, and not with a public URL. */
  admitAnyone: MiddlewareHandler<Env>;
  /** Counts the request against its address, and tells it nothing of the database. */
  asStranger: MiddlewareHandler<Env>;
}

export function admission(runtime: Runtime): Admission {
  const { settings } = runtime;
  const { publicUrl } = settings;
  const spend = allowance({ most: settings.rateLimit, seconds: 60, period: "a minute", setting: "--rate-limit" });
  const asStranger: MiddlewareHandler<Env> = async (c, next) => {
    await spend(addressOf(c));
    await next();
    if (c.error && c.res.status >= 500) c.res = errorReply(forStrangers(asCairnError(c.error), runtime.log), c);
  };
  const admitting =
    (unknown?: Principal): MiddlewareHandler<Env> =>
    async (c, next) => {
      const [secret, local] = [secretOf(c), isLocal(c, settings)];
      const principalNow = (): Promise<Principal> => authenticate(runtime.db, secret, { local, publicUrl });
      const principal = await principalNow().catch(async (cause: unknown) => {
        const error = asCairnError(cause);
        if (unknown && error.kind === "unauthenticated") return unknown;
        await spend(addressOf(c));
        throw forStrangers(error, runtime.log);
      });
      c.set("principal", principal);
      c.set("principalNow", principalNow);
      await spend(principal.id);
      return next();
    };
  return { admit: admitting(), admitAnyone: admitting(publicUrl ? undefined : ANONYMOUS), asStranger };
}
