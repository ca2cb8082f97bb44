import { badSetting } from "../../../base/errors.ts";
import { isPostgresUrl } from "../../../base/paths.ts";
import { quoted } from "../../../base/text.ts";
import { claimSuffix } from "../../../features/transfer/store-projects.ts";
import type { Profile } from "../../profile.ts";
import { adoptKgMemory, kgMemoryKey } from "./import.ts";

const PROJECT = "kg-memory";

function namedStore({ DATABASE_URL: url }: NodeJS.ProcessEnv): string | undefined {
  if (url === undefined || (isPostgresUrl(url) && URL.canParse(url))) return url;
  throw badSetting(
    "DATABASE_URL is not a PostgreSQL URL.",
    "Write it like postgresql://user:password@host:5432/database, with signs in the password percent-encoded, or leave it out to use a local file.",
  );
}

function whole(env: NodeJS.ProcessEnv, name: string, usual: number): number {
  const text = env[name] ?? String(usual);
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw badSetting(`${name} cannot be ${quoted(text)}. It must be a whole number.`, "Correct it, or leave it out.");
}

const timeoutOf = (env: NodeJS.ProcessEnv): number => whole(env, "DB_CONNECTION_TIMEOUT", 10_000);

/** The URL's `schema` is where the original's tables are, and Cairn's stay out of it. */
export const defaultDatabase: Profile["defaultDatabase"] = (env) => {
  const location = namedStore(env);
  if (!location) return undefined;
  const url = new URL(location);
  url.searchParams.delete("schema");
  url.searchParams.set("pool", String(Math.max(2, whole(env, "DB_MAX_CONNECTIONS", 20))));
  if (env.DB_CONNECTION_TIMEOUT) url.searchParams.set("connect_timeout", String(timeoutOf(env) / 1000));
  return url.href;
};

export const findStore: Profile["findStore"] = async (db, env) => {
  const location = namedStore(env);
  if (!location) return undefined;
  return {
    project: PROJECT + (await claimSuffix(db, PROJECT, kgMemoryKey(location, db), PROJECT)),
    adopt: adoptKgMemory(location, { connectionTimeoutMillis: timeoutOf(env) }),
  };
};
