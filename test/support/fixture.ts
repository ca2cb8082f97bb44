// Copies of the stores under test/fixtures, which `npm run fixture` wrote.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { standIn } from "../../scripts/fixture/stand-in.mjs";
import { SECRET_KEY } from "../../scripts/fixture/story.mjs";
import { unpackVault } from "../../scripts/fixture/vault.mjs";
import { derived, schema } from "../../src/catalog.ts";
import { openDatabase } from "../../src/db/open.ts";
import { examine } from "../../src/features/health/index.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { createSqliteFile } from "./databases.ts";
import { createPostgresSchema, runSql } from "./postgres.ts";
import { packageRoot } from "./process.ts";
import { scratchFolder } from "./scratch.ts";
import { runOn } from "./stores.ts";

const fixtures = join(packageRoot, "test/fixtures");
export const formats = readdirSync(fixtures).filter((name) => name.startsWith("format-"));
export const fixtureFile = (format: string, name: string) => join(fixtures, format, name);
export const recordedIn = (format: string, kind: string) =>
  JSON.parse(readFileSync(fixtureFile(format, `${kind}.answers.json`), "utf8"));

export const keyEnv = { CAIRN_SECRET_KEY: SECRET_KEY };

export const copyVault = (format: string): string =>
  unpackVault(readFileSync(fixtureFile(format, "vault.json.gz")), scratchFolder());

/** It is also what `backup` writes, which is a SQLite store with no log. */
export async function copySqlite(format: string) {
  const db = createSqliteFile();
  writeFileSync(db, gunzipSync(readFileSync(fixtureFile(format, "sqlite.db.gz"))), { mode: 0o600 });
  return db;
}

async function copyPostgres(format: string) {
  const db = await createPostgresSchema();
  const dump = readFileSync(fixtureFile(format, "postgres.sql"), "utf8");
  await runSql(db, `CREATE SCHEMA ${new URL(db).searchParams.get("schema")}; ${dump}`);
  return db;
}

/** With no format, the first one's store as today's code upgrades it. */
const copying = (copy) => async (format?: string) => {
  const db = await copy(format ?? "format-1");
  if (!format) await (await openDatabase(db, schema)).close();
  return db;
};

export const fixtureStores = [
  { name: "SQLite", kind: "sqlite", copy: copying(copySqlite), createDatabase: async () => createSqliteFile() },
  { name: "PostgreSQL", kind: "postgres", copy: copying(copyPostgres), createDatabase: createPostgresSchema },
];

/** Options for `actAs` with the model that made a copy's vectors. A server's port is part of its model's name. */
export async function withFixtureModel(db: string) {
  const models = await standIn();
  onTestFinished(models.close);
  await runOn(db, `update vector_sets set model = '${models.model}'`);
  return { embeddings: undefined, env: { ...models.env, ...keyEnv } };
}

/** What `cairn doctor` finds, by name, in this process. No program is on its PATH unless one is given. */
export async function checksOf(db: string, variables: object = {}) {
  const env = { CAIRN_HOME: scratchFolder(), CAIRN_EMBEDDINGS: "none", ...keyEnv, ...variables };
  const checks = await examine({ settings: loadSettings({ db }, env), env, schema, derived, progress() {} });
  return Object.fromEntries(checks.map((check) => [check.name, check]));
}

/** The details of the problems in a store. The fixture's jobs are left out: by now they are long overdue. */
export async function problemsIn(db: string) {
  const { jobs: _, ...checks } = await checksOf(db, { CAIRN_RUN: "off" });
  return Object.values(checks).flatMap(({ name, status, detail }) =>
    status === "problem" ? `${name}: ${detail}` : [],
  );
}
