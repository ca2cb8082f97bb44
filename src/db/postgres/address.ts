import { CairnError } from "../../base/errors.ts";
import { TLS_OPTIONS, type Way, waysOf } from "./tls.ts";

const DEFAULT_POOL = 10;

export interface PostgresAddress {
  /** As it was given, password included. */
  url: URL;
  connectionString: string;
  ways: Way[];
  schema: string;
  poolSize: number;
  /** Fit to print. */
  location: string;
}

/** `schema` and `pool` in the URL are Cairn's, and it reads the options of TLS; the rest is the driver's. */
export function parseAddress(given: string, { anySchema = false } = {}): PostgresAddress {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  const schema = url?.searchParams.get("schema") ?? "cairn";
  const poolSize = Number(url?.searchParams.get("pool") ?? DEFAULT_POOL);
  if (
    !url ||
    !(anySchema || /^[a-z_][a-z0-9_]{0,40}$/.test(schema)) ||
    !(Number.isInteger(poolSize) && poolSize >= 2)
  ) {
    throw new CairnError("bad_setting", {
      kind: "invalid",
      message: "The PostgreSQL URL cannot be read.",
      fix: "Write it like postgres://user:password@host:5432/database?schema=cairn&pool=10, with signs in the password percent-encoded, a lower-case schema and a pool of 2 or more.",
    });
  }
  const forDriver = new URL(url);
  for (const name of ["schema", "pool", ...TLS_OPTIONS]) forDriver.searchParams.delete(name);
  const user = url.username ? `${url.username}@` : "";
  return {
    url,
    connectionString: forDriver.href,
    ways: waysOf(url, process.env),
    schema,
    poolSize,
    location: `postgres://${user}${url.host}${url.pathname}?schema=${schema}`,
  };
}
