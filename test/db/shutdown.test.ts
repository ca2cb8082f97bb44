import { copyFileSync, existsSync, readdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test, vi } from "vitest";
import { searchFiles } from "../../src/db/sqlite/search.ts";
import { createSqliteFile } from "../support/databases.ts";
import { actAs } from "../support/owner.ts";
import { cairn, cairnJson, launch } from "../support/process.ts";

const textsIn = async (db: string) =>
  (await cairnJson(["open", "Mira"], { db })).entities[0].facts.map(({ text }) => text).sort();

/** A stdio server that has stored a fact. */
async function serverAfterWrite(db: string, text: string) {
  const server = launch([], { db });
  const send = (id: number, method: string, params: object) =>
    server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } });
  send(2, "tools/call", { name: "remember", arguments: { facts: [{ about: "Mira", text }] } });
  await vi.waitFor(() => expect(server.output.stdout).toContain("added"), 30_000);
  return server;
}

test.each(["SIGTERM", "SIGINT", "SIGHUP"] as const)("%s leaves a stdio server's store as one file", async (signal) => {
  const db = createSqliteFile();
  const server = await serverAfterWrite(db, "Prefers tea");
  server.child.kill(signal);
  expect((await server.finished).code).toBe(0);
  expect(readdirSync(dirname(db))).toEqual(["cairn.db"]);
  expect(await textsIn(db)).toEqual(["Prefers tea"]);
});

test("a command that a signal ends leaves nothing in the log", async () => {
  const db = createSqliteFile();
  const { child, finished } = launch(["import", "-"], { db });
  await vi.waitFor(() => expect(statSync(`${db}-wal`).size).toBeGreaterThan(100_000), 30_000);
  child.kill("SIGTERM");
  expect((await finished).signal).toBe("SIGTERM");
  expect(statSync(`${db}-wal`, { throwIfNoEntry: false })?.size ?? 0).toBe(0);
});

test.each([
  ["a backup that is moved", false, renameSync],
  ["a restored store that is moved", true, renameSync],
  ["a restored store that is copied", true, copyFileSync],
])("the log that a kill left is not applied to %s into place", async (_, restore, put) => {
  const [db, backup, restored] = [createSqliteFile(), createSqliteFile(), createSqliteFile()];
  await cairnJson(["remember", "Mira", "Prefers tea"], { db });
  await cairnJson(["backup", backup], { db });
  if (restore) await cairnJson(["restore", backup], { db: restored });
  await (await serverAfterWrite(db, "Owns a yacht")).kill();
  put(restore ? restored : backup, db);

  expect((await cairn(["doctor"], { db })).stdout).toContain("was left by another file");
  const starts = await Promise.all([1, 2].map((n) => cairn(["remember", "Mira", `Has ${n} cats`], { db })));
  expect(starts.map(({ stderr }) => stderr).join("")).toContain("was not applied");
  expect(await textsIn(db)).toEqual(["Has 1 cats", "Has 2 cats", "Prefers tea"]);
  expect(readdirSync(dirname(db)).filter((name) => /stale|lock/.test(name))).toEqual([expect.stringMatching(/stale/)]);
  expect((await cairn(["doctor"], { db })).code).toBe(0);
});

test("a store's own log is applied after a kill, also where both were copied", async () => {
  const [db, copy] = [createSqliteFile(), createSqliteFile()];
  await (await serverAfterWrite(db, "Prefers tea")).kill();
  await (await serverAfterWrite(db, "Owns a yacht")).kill();
  for (const suffix of ["", "-wal"]) copyFileSync(db + suffix, copy + suffix);
  for (const store of [db, copy]) expect(await textsIn(store)).toEqual(["Owns a yacht", "Prefers tea"]);
});

test("a log that another program has in use stays, whatever that wrote to the header", async () => {
  const db = createSqliteFile();
  await cairnJson(["remember", "Mira", "Prefers tea"], { db });
  const other = new DatabaseSync(db);
  other.exec("pragma user_version = 7; update projects set name = 'renamed'");
  const owner = await actAs("owner", db, { project: "renamed" });
  expect((await owner.call("open", { names: ["Mira"] })).entities).toHaveLength(1);
  expect(existsSync(`${db}-wal`)).toBe(true);
  other.close();
});

test("the log of a store behind a link is looked for beside the real file", async () => {
  const [real, db, backup] = [createSqliteFile(), createSqliteFile(), createSqliteFile()];
  symlinkSync(real, db);
  await cairnJson(["remember", "Mira", "Prefers tea"], { db });
  await cairnJson(["backup", backup], { db });
  await (await serverAfterWrite(db, "Owns a yacht")).kill();
  expect(await searchFiles(db, (text) => text.includes("yacht"), 10)).toBe(true);
  renameSync(backup, real);
  expect((await cairn(["doctor"], { db })).stdout).toContain("was left by another file");
  expect(await textsIn(db)).toEqual(["Prefers tea"]);
  const erased = await (await actAs("owner", db)).call("erase", { words: ["yacht"] });
  expect(erased).toMatchObject({ clean: false, copies: [expect.stringContaining(".stale-")] });
});
