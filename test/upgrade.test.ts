import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { schema } from "../src/catalog.ts";
import { currentFormat } from "../src/db/format.ts";
import { openDatabase } from "../src/db/open.ts";
import { createSqliteFile } from "./support/databases.ts";
import {
  checksOf,
  copySqlite,
  copyVault,
  fixtureFile,
  fixtureStores,
  formats,
  keyEnv,
  problemsIn,
  recordedIn,
  withFixtureModel,
} from "./support/fixture.ts";
import { actAs } from "./support/owner.ts";
import { runSql } from "./support/postgres.ts";
import { cairn, cairnJson, packageRoot } from "./support/process.ts";
import { scratchFolder } from "./support/scratch.ts";
import { serve } from "./support/serve.ts";
import { runOn, shapeOf } from "./support/stores.ts";

/** A later Cairn may add to an answer, but not take from it or change it. */
async function expectAnswers(client, { answers, searches }) {
  for (const { operation, input, result } of answers)
    expect(await client.call(operation, input), operation).toMatchObject(result);
  for (const { query, best } of searches) expect((await client.call("recall", { query })).results[0].id).toBe(best);
}

async function expectUndoAndWrite(client, { undoable }) {
  await client.call("undo", { changes: [undoable] });
  await client.call("remember", { facts: [{ about: "Lighthouse", text: "Was repainted" }] });
  const [{ facts }] = (await client.call("open", { names: ["Lighthouse"] })).entities;
  expect(facts.map(({ text }) => text)).toEqual(["Opens at dusk", "Was repainted"]);
}

async function expectWhole(db, recorded) {
  await expectAnswers(await actAs("owner", db, { env: keyEnv }), recorded);
  expect(await problemsIn(db)).toEqual([]);
}

/** What a vault shows of the default project. */
async function factsIn(db) {
  const rows = await runOn(
    db,
    `select s.name, f.text, f.predicate, o.name as target, f.valid_from, f.valid_until from facts f
     join projects p on p.id = f.project_id and p.name = 'personal'
     join entities s on s.project_id = p.id and s.id = f.subject_id and s.removed_in is null
     left join entities o on o.project_id = p.id and o.id = f.object_id and o.removed_in is null
     where f.removed_in is null`,
  );
  return rows.map((row) => Object.values(row).join(" | ")).sort();
}

/** Runs statements as 0.1.0 did: on a plain SQLite connection, or with the settings of its large PostgreSQL writes. */
async function connectAsFirstRelease(db) {
  const settings = [
    "lock_timeout = '55s'",
    "idle_in_transaction_session_timeout = '120s'",
    "gin_pending_list_limit = '4MB'",
  ];
  if (db.startsWith("postgres"))
    return (sql) => runSql(db, `${settings.map((one) => `set local ${one};`).join("")} ${sql}`);
  const file = new DatabaseSync(db);
  onTestFinished(() => file.close());
  return async (sql) => file.exec(sql);
}

test("there is a fixture of the current format", () => {
  expect(formats).toContain(`format-${currentFormat(schema)}`);
});

describe.each(formats)("a store of %s", (format) => {
  describe.each(fixtureStores)("on $name", ({ kind, copy, createDatabase }) => {
    test("gets the schema of a new store. If not, the change needs a migration: see docs/upgrading.md", async () => {
      const [old, fresh] = [await copy(format), await createDatabase()];
      const tables = (await shapeOf(old)).flatMap(
        (line) => /^(?!substrings_|hnsw_|pending_scrubs)\w+(?=\.)/.exec(line) ?? [],
      );
      const empty = [...new Set(tables)].map((name) => `select '${name}' where not exists (select 1 from ${name})`);
      expect(await runOn(old, empty.join(" union all ")), "tables that the fixture leaves empty").toEqual([]);

      for (const db of [old, fresh]) await (await openDatabase(db, schema)).close();
      expect(await shapeOf(old)).toEqual(await shapeOf(fresh));
    });

    test("answers as it did, undoes an old change, takes a write, and is sound", async () => {
      const [db, recorded] = [await copy(format), recordedIn(format, kind)];
      const owner = await actAs("owner", db, { env: keyEnv });
      await expectAnswers(owner, recorded);
      expect(await problemsIn(db)).toEqual([]);
      await expectUndoAndWrite(owner, recorded);

      const agent = await actAs("agent", db, await withFixtureModel(db));
      const { facts } = await agent.call("remember", { facts: [{ about: "Mira Voss", text: "Owns a yacht" }] });
      expect(facts).toMatchObject([{ status: "rejected", reason: expect.stringContaining("She does not") }]);
      const [{ stored }] = await runOn(db, "select count(*) as stored from vectors");
      expect((await agent.call("index")).embedded).toBeLessThan(stored / 3);
      expect(await problemsIn(db)).toEqual([]);
      expect((await checksOf(db))["secrets key"].detail).toMatch(/opens every/);
    });

    test("runs its queued job, and accepts its token", async () => {
      const db = await copy(format);
      // Whatever this machine's clock says.
      await runOn(db, "update jobs set due_at = 1 where state = 'queued'");
      expect((await cairn(["worker", "--once"], { db })).code).toBe(0);
      const team = await actAs("reader", db, { project: "team" });
      expect((await team.call("open", { names: ["Quentin"] })).entities).toHaveLength(1);

      const { url } = await serve({ db });
      const status = (headers = {}) =>
        fetch(`${url}/v1/status`, {
          method: "POST",
          body: "{}",
          headers: { "content-type": "application/json", ...headers },
        });
      expect((await status()).status).toBe(401);
      expect((await status({ authorization: `Bearer ${recordedIn(format, kind).token}` })).status).toBe(200);
    });

    test("can be made again from its export", async () => {
      const [db, recorded] = [await createDatabase(), recordedIn(format, "sqlite")];
      const owner = await actAs("owner", db, { env: keyEnv });
      await owner.call("import", { file: fixtureFile(format, "export.jsonl") });
      await owner.call("index");
      await expectAnswers(owner, recorded);
      await expectUndoAndWrite(owner, recorded);
      expect(await problemsIn(db)).toEqual([]);
    });

    test("can be restored from its backup", async () => {
      const db = await createDatabase();
      await cairnJson(["restore", await copySqlite(format), "--as-owner"], { db });
      await expectWhole(db, recordedIn(format, "sqlite"));
    });

    test("takes an edit from its vault, and nothing else", async () => {
      const [db, vault] = [await createDatabase(), copyVault(format)];
      await cairnJson(["restore", await copySqlite(format), "--as-owner"], { db });
      const note = join(
        vault,
        readdirSync(vault, { recursive: true }).find((name) => name.endsWith("Mira Voss.md")),
      );
      writeFileSync(note, readFileSync(note, "utf8").replace("Cycles to work", "Cycles to school"));
      const before = await factsIn(db);
      await cairnJson(["import", vault, "--as-owner"], { db });
      expect(await factsIn(db)).toEqual(before.map((fact) => fact.replace("Cycles to work", "Cycles to school")));
    });

    test("can be made again from its vault", async () => {
      const db = await createDatabase();
      await cairnJson(["import", copyVault(format), "--as-owner"], { db });
      expect(await factsIn(db)).toEqual(await factsIn(await copySqlite(format)));
    });
  });
});

describe.each(fixtureStores)("format 1 on $name", ({ kind, copy, createDatabase }) => {
  /** Kills a command early, halfway and late, each time on a new store, and then has it run again. */
  async function afterKills(args: string[], create: () => Promise<string>, check: (db: string) => Promise<void>) {
    const preload = `--require ${JSON.stringify(join(packageRoot, "test/support/die-midway.cjs"))}`;
    const TMPDIR = scratchFolder();
    const run = (db, at = 0) =>
      cairn([...args, "--as-owner"], { db, env: { ...keyEnv, TMPDIR, NODE_OPTIONS: preload, DIE_AT: String(at) } });
    const statements = Number(/statements: (\d+)/.exec((await run(await create())).stderr)[1]);
    for (const share of [0.1, 0.5, 0.8]) {
      const db = await create();
      expect(await run(db, Math.ceil(statements * share))).toMatchObject({ signal: "SIGKILL" });
      const copies = () => readdirSync(TMPDIR).filter((name) => name.startsWith("cairn-restore"));
      await expect.poll(copies, { timeout: 20_000 }).toEqual([]);
      // A restore that had already committed is refused the second time.
      expect((await run(db)).code).toBeOneOf(args[0] === "restore" ? [0, 1] : [0]);
      await check(db);
    }
  }

  test("a store opens whole after a kill during its upgrade", () =>
    afterKills(
      ["policy"],
      () => copy("format-1"),
      (db) => expectWhole(db, recordedIn("format-1", kind)),
    ));

  test("a backup is restored whole after a kill", async () =>
    afterKills(["restore", await copySqlite("format-1")], createDatabase, (db) =>
      expectWhole(db, recordedIn("format-1", "sqlite")),
    ));

  test("an export is imported whole after a kill", () =>
    afterKills(["import", fixtureFile("format-1", "export.jsonl")], createDatabase, (db) =>
      expectWhole(db, recordedIn("format-1", "sqlite")),
    ));

  test("a vault is imported whole after a kill", async () => {
    const facts = await factsIn(await copySqlite("format-1"));
    await afterKills(["import", copyVault("format-1")], createDatabase, async (db) =>
      expect(await factsIn(db)).toEqual(facts),
    );
  });

  test("the database refuses the writes of a 0.1.0 that was running before the upgrade", async () => {
    const db = await copy("format-1");
    const write = await connectAsFirstRelease(db);
    await write("update projects set name = name");
    await (await openDatabase(db, schema)).close();

    for (const table of ["changes", "projects", "tokens", "sign_ins", "jobs", "vectors", "variables", "script_runs"])
      for (const sql of [`delete from ${table}`, `insert into ${table} select * from ${table}`])
        await expect(write(sql), sql).rejects.toThrow("a newer Cairn has upgraded this store");
    await expect(write("update projects set name = name")).rejects.toThrow("restart");
    await expectWhole(db, recordedIn("format-1", kind));
  });
});

test("backup leaves an older SQLite store and its copy at their format, and the next command says that it upgrades", async () => {
  const [db, file] = [await fixtureStores[0].copy("format-1"), createSqliteFile()];
  expect((await cairn(["backup", file], { db })).code).toBe(0);
  for (const store of [db, file]) expect(await runOn(store, "select version from format")).toEqual([{ version: 1 }]);
  expect((await cairn(["status"], { db })).stderr).toContain("Upgraded");
});
