import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished } from "vitest";
import { App } from "../../src/app.ts";
import { findOp } from "../../src/ops/invoke.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { createPostgresDatabase, runSql } from "./postgres.ts";
import { scratchFolder } from "./scratch.ts";

export const statusOf = (text: string) => text.split("\n")[0];
export const payloadOf = (text: string) => JSON.parse(text.slice(text.indexOf("\n\n") + 2));

/** The profile in this process. `say` gives a tool's text, and `log` what went to stderr. It closes when the test ends. */
export async function openProfile({ env = {}, ...given }: Record<string, unknown>) {
  const lines: string[] = [];
  const keep = (_, message) => void lines.push(message);
  const settings = loadSettings({ home: scratchFolder(), embeddings: "none", profile: "knowledgegraph", ...given }, {});
  // Unless a test names a store, the one at the default path of whoever runs it must not be found.
  const variables = Object.keys(env).some((name) => /PATH|STRING/.test(name))
    ? {}
    : { KNOWLEDGEGRAPH_SQLITE_PATH: ":memory:" };
  const app = await App.open(settings, { ...variables, ...env }, { debug() {}, info: keep, warn: keep, error: keep });
  let closing: Promise<void>;
  const close = () => (closing ??= app.close());
  onTestFinished(close);

  const caller = { client: "test", connection: "test", role: "agent" } as const;
  const say = async (name: string, input: object = {}) =>
    (await app.call(findOp(app.mcp.tools, name), input, { caller })).text();
  const read = async (name: string, input?: object) => payloadOf(await say(name, input));
  return {
    app,
    say,
    read,
    close,
    status: async (name: string, input?: object) => statusOf(await say(name, input)),
    names: async (input: object) => (await read("search_knowledge", input)).entities.map(({ name }) => name),
    log: () => lines.join("\n"),
  };
}

const tables = (id: string, list: string) => `
  CREATE TABLE entities (
    id ${id}, project TEXT NOT NULL, name TEXT NOT NULL, entity_type TEXT NOT NULL,
    observations ${list} DEFAULT '[]', tags ${list} DEFAULT '[]', UNIQUE (project, name)
  );
  CREATE TABLE relations (
    id ${id}, project TEXT NOT NULL, from_entity TEXT NOT NULL, to_entity TEXT NOT NULL, relation_type TEXT NOT NULL,
    UNIQUE (project, from_entity, to_entity, relation_type)
  );`;

/** An empty store of the original's, kept open as by a running server, so that what `run` writes stays in its log. */
export async function oldSqliteStore() {
  const location = `${scratchFolder()}/knowledgegraph.db`;
  const db = new DatabaseSync(location);
  onTestFinished(() => db.close());
  db.exec(`PRAGMA journal_mode = WAL; ${tables("INTEGER PRIMARY KEY AUTOINCREMENT", "TEXT")}`);
  return { location, env: { KNOWLEDGEGRAPH_SQLITE_PATH: location }, run: async (sql: string) => db.exec(sql) };
}

/** The same in a PostgreSQL database of its own. */
export async function oldPostgresStore() {
  const url = await createPostgresDatabase();
  const run = (sql: string) => runSql(url.href, `set search_path = public; ${sql}`);
  await run(tables("SERIAL PRIMARY KEY", "JSONB"));
  const env = { KNOWLEDGEGRAPH_STORAGE_TYPE: "postgresql", KNOWLEDGEGRAPH_CONNECTION_STRING: url.href };
  return { location: url.href, env, run };
}
