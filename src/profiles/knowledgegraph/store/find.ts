import { existsSync } from "node:fs";
import { z } from "zod";
import { CairnError } from "../../../base/errors.ts";
import { absolutePath, databaseLocation, isPostgresUrl } from "../../../base/paths.ts";
import { quoted } from "../../../base/text.ts";
import { claimSuffix, suffixOfStore } from "../../../features/transfer/store-projects.ts";
import { unwrap } from "../../../ops/arguments.ts";
import { PERSONAL } from "../../../settings/settings.ts";
import type { Profile } from "../../profile.ts";
import { adoptKnowledgeGraph, KNOWLEDGEGRAPH_DEFAULT, knowledgeGraphKey } from "./import.ts";

const DEFAULT_PATH = "~/.knowledge-graph/knowledgegraph.db";
const IN_MEMORY = ":memory:";

/** `idleTimeout` and `verbose` are accepted, and change nothing. */
const optionsSchema = z.object({ maxConnections: z.int().min(1), connectionTimeout: z.int().min(0) }).partial();

/** The original exits with 1, which a setting of Cairn's own does not. */
function badVariable(name: string, problem: string, fix: string): CairnError {
  return new CairnError("bad_store", { kind: "invalid", message: `KNOWLEDGEGRAPH_${name} ${problem}.`, fix });
}

function optionsIn(env: NodeJS.ProcessEnv): z.output<typeof optionsSchema> | undefined {
  return optionsSchema.safeParse(unwrap(env.KNOWLEDGEGRAPH_STORAGE_OPTIONS || "{}")).data;
}

/** The URL or absolute path that the variables name, or `IN_MEMORY`. */
function namedStore(env: NodeJS.ProcessEnv): string | undefined {
  const address = env.KNOWLEDGEGRAPH_CONNECTION_STRING?.trim() ?? "";
  const type = env.KNOWLEDGEGRAPH_STORAGE_TYPE?.trim() || (isPostgresUrl(address) ? "postgresql" : "sqlite");
  if (type === "postgresql") {
    if (isPostgresUrl(address) && URL.canParse(address)) return address;
    throw badVariable(
      "CONNECTION_STRING",
      "must be a PostgreSQL URL when the storage type is postgresql",
      "Write it like postgresql://user:password@host:5432/database, with signs in the password percent-encoded.",
    );
  }
  if (type !== "sqlite") throw badVariable("STORAGE_TYPE", `cannot be ${quoted(type)}`, "Use sqlite or postgresql.");
  if (isPostgresUrl(address)) {
    const fix = "Set KNOWLEDGEGRAPH_STORAGE_TYPE to postgresql, or name a file.";
    throw badVariable("CONNECTION_STRING", "is a PostgreSQL URL, but the storage type is sqlite", fix);
  }
  const path = address.replace(/^sqlite:\/\//, "") || env.KNOWLEDGEGRAPH_SQLITE_PATH || undefined;
  return path === undefined || path === IN_MEMORY ? path : databaseLocation(path);
}

export const defaultDatabase: Profile["defaultDatabase"] = (env) => {
  const location = namedStore(env);
  if (!location || !isPostgresUrl(location)) return undefined;
  const url = new URL(location);
  url.searchParams.delete("schema");
  const { maxConnections } = optionsIn(env) ?? {};
  if (maxConnections) url.searchParams.set("pool", String(Math.max(2, maxConnections)));
  return url.href;
};

export const findStore: Profile["findStore"] = async (db, env, log) => {
  const options = optionsIn(env);
  if (!options)
    log.warn({}, 'KNOWLEDGEGRAPH_STORAGE_OPTIONS is ignored. Write it as JSON, like {"maxConnections": 10}.');
  const usual = env.KNOWLEDGEGRAPH_PROJECT || KNOWLEDGEGRAPH_DEFAULT;
  const named = namedStore(env);
  const location = named ?? absolutePath(DEFAULT_PATH);
  const key = knowledgeGraphKey(location, db);
  const isStore = named ? named !== IN_MEMORY : existsSync(location) || (await suffixOfStore(db, key)) !== undefined;

  const suffix = isStore ? await claimSuffix(db, "knowledgegraph", key, KNOWLEDGEGRAPH_DEFAULT) : "";
  const naturally = (name: string): string => (isStore || name !== KNOWLEDGEGRAPH_DEFAULT ? name + suffix : PERSONAL);
  const reading = { connectionTimeoutMillis: options?.connectionTimeout ?? 10_000 };
  return {
    project: naturally(usual),
    projectFor: (name, home) => (name === usual ? home : naturally(name)),
    adopt: isStore ? adoptKnowledgeGraph(location, { usual, suffix }, reading) : undefined,
  };
};
