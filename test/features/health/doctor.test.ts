import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSqliteFile } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { checksOf, fixtureStores, keyEnv, problemsIn } from "../../support/fixture.ts";
import { makeReadOnly, unprivileged } from "../../support/install.ts";
import { embedderFolder, localModelEnv, modelTest } from "../../support/models.ts";
import { actAs } from "../../support/owner.ts";
import { cairn, launch } from "../../support/process.ts";
import { hasSandbox, pythonEnv } from "../../support/python.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { runOn, shapeOf } from "../../support/stores.ts";
import { AT_TERMINAL, hasScript } from "../../support/terminal.ts";

const problem = (detail: RegExp, fix = /./) => ({
  status: "problem",
  detail: expect.stringMatching(detail),
  fix: expect.stringMatching(fix),
});

describe.each(fixtureStores)("doctor on $name", ({ kind, copy, createDatabase }) => {
  test("a first run finds no problem, and makes neither a store nor any file", async () => {
    const [db, home] = [await createDatabase(), scratchFolder()];
    const { code, stdout } = await cairn(["doctor"], { db, home, env: { CAIRN_EMBEDDINGS: undefined, PATH: "" } });
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/note +database .*no store yet.*note +uv .*no problems/s),
    ]);
    expect(readdirSync(home)).toEqual([]);
    expect(kind === "sqlite" ? readdirSync(dirname(db)) : await shapeOf(db)).toEqual([]);
  });

  test("under --project auto, an agent hears of no other project", async () => {
    const db = await createDatabase();
    const owner = await actAs("owner", db, { project: "merger" });
    await owner.call("remember", { facts: [{ about: "Kim", text: "Rows" }] });
    await owner.call("secretSet", { env: "prod", name: "TOKEN", value: "x" });
    await runOn(db, "delete from entities where name = 'Kim'");
    const report = async (...more: string[]) => (await cairn(["doctor", "--project", "auto", ...more], { db })).stdout;
    expect(await report()).toMatch(/Only .*"personal".* checked/);
    expect(await report()).not.toContain("merger");
    expect(await report("--as-owner")).toMatch(/In "merger".*project merger/s);
  });

  test.each([
    [
      "delete from entities where name = 'Porto'",
      /references: In "personal": in 1 of facts .* object_id names a missing/,
    ],
    ["delete from changes where operation = 'pin'", /journal: .*added_in names a change that the journal lacks/],
    ["update projects set counter = 5", /journal: .*beyond the project's counter/],
    ["update facts set removed_in = null where text = 'Prefers tea'", /journal: .*two versions overlap/],
    ["drop index facts_by_key", /^integrity: .*missing: facts_by_key/],
    ["update format set version = 99", /^database: .*newer Cairn/],
  ])("finds: %s", async (damage, expected) => {
    const db = await copy();
    await runOn(db, damage);
    expect((await problemsIn(db)).join("\n")).toMatch(expected);
  });

  test("tells a killed worker's job from one that is stuck or has failed", async () => {
    const db = await copy();
    const after = async (change: string) => {
      await runOn(db, `update jobs set ${change} where finished_at is null`);
      return (await checksOf(db)).jobs;
    };
    expect(await after(`due_at = ${Date.now() - 60_000}`)).toMatchObject({ status: "ok" });
    expect(await after("due_at = 1")).toMatchObject({
      status: kind === "sqlite" ? "note" : "problem",
      fix: expect.stringContaining("cairn worker"),
    });
    expect(await after("due_at = null")).toMatchObject(problem(/ever take up 2 jobs/));
    expect(await after("state = 'failed'")).toMatchObject({ status: "note", detail: expect.stringMatching(/failure/) });
  });

  test("a stored script needs uv, and a stored secret its key", async () => {
    const checks = await checksOf(await copy(), { CAIRN_SECRET_KEY: undefined });
    expect(checks.uv).toMatchObject(problem(/not on this server's PATH/, /Install uv/));
    expect(checks["secrets key"]).toMatchObject(problem(/API_TOKEN in staging/));
  });

  test("a project that takes a deleted one's name does not take its ids", async () => {
    const owner = await actAs("owner", await createDatabase());
    const write = async (text: string) =>
      (await owner.call("remember", { facts: [{ about: "Mira", text }] })).facts[0].id;
    const old = await write("Prefers tea");
    await owner.call("projectDelete", { name: "personal", confirm: true });
    expect(await write("Prefers coffee")).not.toBe(old);
    expect((await owner.call("forget", { ids: [old] })).missing).toEqual([old]);
  });
});

describe("what cannot be opened", () => {
  test("a broken settings file is reported, with exit code 1", async () => {
    const home = dirname(scratchFile("settings.json", '{"db": '));
    const { code, stdout } = await cairn(["doctor", "--json"], { home });
    expect([code, JSON.parse(stdout).problems]).toEqual([1, 1]);
    expect(JSON.parse(stdout).checks[0]).toMatchObject({ name: "settings", ...problem(/not valid JSON/) });
  });

  test("the other checks go on without the database", async () => {
    const checks = await checksOf(scratchFile("notes.txt", "words ".repeat(100)));
    expect(checks.database).toMatchObject(problem(/not a database/));
    expect(checks.embeddings.status).toBe("ok");
  });

  test("a damaged page is found, and the file stays as it was", async () => {
    const db = await fixtureStores[0].copy();
    const [{ rootpage }] = await runOn(db, "select rootpage from sqlite_schema where name = 'facts_by_key'");
    const bytes = readFileSync(db).fill(7, rootpage * 4096 - 200, rootpage * 4096);
    writeFileSync(db, bytes);
    expect((await checksOf(db)).integrity).toMatchObject(problem(/damaged/));
    expect(readFileSync(db).equals(bytes)).toBe(true);
  });

  test("a folder that cannot be written to is a problem", async () => {
    const db = createSqliteFile();
    makeReadOnly(dirname(db));
    const { code, stdout } = await cairn(["doctor"], { db, ...(await unprivileged()) });
    expect([code, stdout]).toEqual([1, expect.stringMatching(/PROBLEM +database .*may not write/)]);
  });
});

describe("models and tools", () => {
  test("a model's key is looked for, and neither tried nor shown", async () => {
    const server = await embeddingsServer();
    const env = { ...server.env, OPENAI_API_KEY: "sk-unseen", CAIRN_LLM: "anthropic:claude-haiku-4-5" };
    const checks = await checksOf(createSqliteFile(), env);
    expect(checks.embeddings.status).toBe("ok");
    expect(checks["language model"]).toMatchObject(problem(/ANTHROPIC_API_KEY is not set/));
    expect(server.requests).toEqual([]);
    expect(JSON.stringify(checks)).not.toContain("sk-unseen");
  });

  test("a chosen model that cannot be had is a problem", async () => {
    const env = { HF_HUB_OFFLINE: "1", CAIRN_EMBEDDINGS: "local", CAIRN_RERANKER: `local:${scratchFolder()}` };
    const checks = await checksOf(createSqliteFile(), env);
    expect(checks).toMatchObject({ embeddings: problem(/HF_HUB_OFFLINE/), reranker: problem(/no config.json/) });
  });

  modelTest("a local model is loaded, and a damaged one is named but left in place", async () => {
    const cache = scratchFolder();
    const folder = join(cache, embedderFolder.split("/").at(-1));
    cpSync(embedderFolder, folder, { recursive: true, dereference: true });
    const look = async () =>
      (await checksOf(createSqliteFile(), { ...localModelEnv, CAIRN_MODEL_CACHE: cache })).embeddings;
    expect(await look()).toMatchObject({ status: "ok", detail: expect.stringContaining("loads and answers") });
    writeFileSync(join(folder, "model.onnx"), "cut");
    expect(await look()).toMatchObject(problem(/model.onnx is damaged/, /Delete/));
    expect(existsSync(folder)).toBe(true);
  });

  test.skipIf(!hasSandbox)("uv and the sandbox are really started", async () => {
    const { stdout } = await cairn(["doctor"], { env: pythonEnv });
    expect(stdout).toMatch(/^ok +uv +uv \d.*\nok +sandbox +A command runs/m);
  });

  test("a key file must be whole, and its owner's alone", async () => {
    const file = scratchFile("secret.key", keyEnv.CAIRN_SECRET_KEY);
    const look = async () =>
      (await checksOf(createSqliteFile(), { CAIRN_HOME: dirname(file), CAIRN_SECRET_KEY: undefined }))["secrets key"];
    chmodSync(file, 0o644);
    expect(await look()).toMatchObject(problem(/Other users/, /chmod 600/));
    chmodSync(file, 0o600);
    expect((await look()).status).toBe("ok");
    writeFileSync(file, "half");
    expect(await look()).toMatchObject(problem(/does not hold a key/));
  });
});

test.skipIf(!hasScript)("at a terminal, doctor says which check it has reached", async () => {
  const db = createSqliteFile();
  await (await actAs("agent", db)).call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
  const { stdout } = await launch(["doctor"], { wrapper: AT_TERMINAL, env: { CAIRN_DB: db } }).finished;
  expect(stdout).toMatch(/integrity….*references in "personal"… [1-9].*journal in.*words in.*models.*Found/s);
});
