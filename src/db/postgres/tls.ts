import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { CairnError, messageOf } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";

/** One way to connect: false is without TLS. */
export type Way = ConnectionOptions | false;

const MODES = ["disable", "allow", "prefer", "no-verify", "require", "verify-ca", "verify-full"];
const FILES = ["sslrootcert", "sslcert", "sslkey"];
/** node-postgres's `ssl=`, as modes. */
const SHORTHANDS: Record<string, string> = { "0": "disable", false: "disable", "no-verify": "no-verify" };
const SYSTEM_ROOTS = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
export const TLS_OPTIONS = ["sslmode", "ssl", "uselibpqcompat", "sslpassword", ...FILES];

const badOption = (message: string, fix: string): CairnError =>
  new CairnError("bad_setting", { kind: "invalid", message, fix });

function read(option: string, path: string | undefined): string | undefined {
  try {
    return path ? readFileSync(absolutePath(path), "utf8") : undefined;
  } catch (cause) {
    throw badOption(`PostgreSQL's ${option} cannot be read (${messageOf(cause)}).`, "Give the path of a PEM file.");
  }
}

/** The ways to try, in order, as psql reads the URL and its variables, except that `require` verifies the server. */
export function waysOf({ searchParams: given, hostname }: URL, env: NodeJS.ProcessEnv): Way[] {
  const option = (name: string): string | undefined => given.get(name) || env[`PG${name.toUpperCase()}`] || undefined;
  const file = (name: string, usual: string): string | undefined =>
    option(name) ?? [join(homedir(), ".postgresql", usual)].find(existsSync);
  const root = file("sslrootcert", "root.crt");
  const shorthand = given.get("ssl");
  const asksForTls = root === "system" || option("sslnegotiation") === "direct" || FILES.some((one) => given.get(one));
  const mode =
    given.get("sslmode") ||
    (shorthand ? (SHORTHANDS[shorthand] ?? "require") : asksForTls ? "require" : env.PGSSLMODE || "prefer");
  if (!MODES.includes(mode)) throw badOption("PostgreSQL's sslmode is not a known one.", `Use ${MODES.join(", ")}.`);
  const overSocket = /^(\/|%2f)/i.test(given.get("host") || hostname || env.PGHOST || "");
  if (mode === "disable" || overSocket) return [false];

  const own: ConnectionOptions = {
    cert: read("sslcert", file("sslcert", "postgresql.crt")),
    key: read("sslkey", file("sslkey", "postgresql.key")),
    passphrase: given.get("sslpassword") ?? undefined,
  };
  if (root === "system" && mode !== "no-verify")
    return [{ ...own, ca: read("sslrootcert", env.SSL_CERT_FILE || SYSTEM_ROOTS.find(existsSync)) }];
  const unverified = { ...own, rejectUnauthorized: false };
  const asLibpq = mode === "require" && given.get("uselibpqcompat") === "true";
  if (mode === "allow") return [false, unverified];
  if (mode === "prefer") return [unverified, false];
  if (mode === "no-verify" || (asLibpq && !root)) return [unverified];
  // Anyone can get a certificate from a public authority, so without one's own the name is always checked.
  const anyName = root && (mode === "verify-ca" || asLibpq);
  return [{ ...own, ca: read("sslrootcert", root), ...(anyName && { checkServerIdentity: () => undefined }) }];
}

const codeOf = (cause: unknown): string => (cause instanceof Error && "code" in cause ? String(cause.code) : "");
/** The driver gives this no code. */
const lacksTls = (cause: unknown): boolean => messageOf(cause) === "The server does not support SSL connections";

/** Whether the server was reached and would not be connected to in this way, so that another may work. */
export function refusesWay(cause: unknown): boolean {
  return lacksTls(cause) || /^(28000|ERR_SSL_)/.test(codeOf(cause));
}

/** Of the failures of two ways, the one that says more. */
export function clearerOf(first: unknown, second: unknown): unknown {
  return lacksTls(first) || !refusesWay(second) ? second : first;
}

/** Explains a failure of TLS, with the URL that avoids it. Undefined for any other failure. */
export function explainTls(cause: unknown, given: URL, location: string): CairnError | undefined {
  const withMode = (mode: string): string => {
    const url = new URL(given);
    url.password = "";
    for (const name of ["password", "sslpassword", "ssl"]) url.searchParams.delete(name);
    if (mode !== "verify-ca") url.searchParams.delete("sslrootcert");
    url.searchParams.set("sslmode", mode);
    return `${url.href}${given.password || given.searchParams.has("password") ? " (with your password)" : ""}`;
  };
  const failure = (what: string, fix: string): CairnError =>
    new CairnError("database_tls", {
      kind: "storage",
      message: `PostgreSQL at ${location} ${what} (${messageOf(cause)}). Nothing was written.`,
      fix,
      cause,
    });
  const code = codeOf(cause);
  const unchecked = `To encrypt without checking who the server is, as psql's sslmode=require does, use ${withMode("no-verify")}`;
  if (lacksTls(cause))
    return failure("offers no TLS", `Turn it on there or, to connect unencrypted, use ${withMode("disable")}`);
  if (
    code === "28000" &&
    /no encryption|SSL off/.test(messageOf(cause)) &&
    given.searchParams.get("sslmode") === "disable"
  )
    return failure("refuses this user without TLS", `Use ${withMode("prefer")}`);
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    const ownAuthority = ![null, "system"].includes(given.searchParams.get("sslrootcert"));
    const other = ownAuthority ? `To check only who signed it, use ${withMode("verify-ca")}` : unchecked;
    return failure("has a certificate for another name", `Connect by a name that it lists. ${other}`);
  }
  if (/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/.test(code))
    return failure("has a certificate that is out of date", `Renew it, or check this machine's clock. ${unchecked}`);
  if (/^(CERT_|UNABLE_TO_|INVALID_(CA|PURPOSE))|SELF_SIGNED/.test(code))
    return failure(
      "has a certificate that Cairn cannot verify",
      `Give its authority as sslrootcert=FILE. ${unchecked}`,
    );
  if (/^ERR_(SSL|OSSL)_/.test(code))
    return failure("could not agree on TLS with Cairn", "Check sslcert and sslkey, and the server's TLS settings.");
  return undefined;
}
