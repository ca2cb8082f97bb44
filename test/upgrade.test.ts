import { describe, expect, test } from "vitest";
import { schema } from "../src/catalog.ts";
import { currentFormat } from "../src/db/format.ts";
import { openDatabase } from "../src/db/open.ts";
import { createSqliteFile } from "./support/databases.ts";
import {
  checksOf,
  fixtureFile,
  fixtureStores,
  formats,
  keyEnv,
  problemsIn,
  recordedIn,
  withFixtureModel,
} from "./support/fixture.ts";
import { actAs } from "./support/owner.ts";
import { cairn } from "./support/process.ts";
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
  });
});

test("backup leaves an older SQLite store and its copy at their format, and the next command says that it upgrades", async () => {
  const [db, file] = [await fixtureStores[0].copy("format-1"), createSqliteFile()];
  expect((await cairn(["backup", file], { db })).code).toBe(0);
  for (const store of [db, file]) expect(await runOn(store, "select version from format")).toEqual([{ version: 1 }]);
  expect((await cairn(["status"], { db })).stderr).toContain("Upgraded");
});
