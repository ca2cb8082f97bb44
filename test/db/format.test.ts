import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { schema } from "../../src/catalog.ts";
import { openBackup, openDatabase } from "../../src/db/open.ts";
import { content, defineTable, integer } from "../../src/db/table.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { runOn, shapeOf } from "../support/stores.ts";

const notes = (more = {}) =>
  defineTable({ name: "notes", holds: "store", columns: { id: integer(), text: content(), ...more }, key: ["id"] });
const first = { tables: [notes()], migrations: [] };
const toSecond = {
  version: 2,
  ddl: "ALTER TABLE notes ADD COLUMN size INTEGER;",
  async run({ sql }) {
    for (const { id, text } of await sql.selectFrom("notes").selectAll().execute())
      await sql.updateTable("notes").set({ size: text.length }).where("id", "=", id).execute();
  },
};
const second = { tables: [notes({ size: integer().nullable() })], migrations: [toSecond] };

const touch = async (db: string, wanted) => (await openDatabase(db, wanted)).close();

async function firstStore(db: string) {
  await touch(db, first);
  await runOn(db, "insert into notes values (1, 'tea')");
  return db;
}

test("migrations are numbered from 2, with no gaps", () => {
  const versions = [...new Set(schema.migrations.map(({ version }) => version))];
  expect(versions).toEqual(versions.map((_, at) => at + 2));
});

describe.each(databases)("format versions on $name", ({ createDatabase }) => {
  test("an older store is migrated once, to the schema of a new one", async () => {
    const [old, fresh] = [await firstStore(await createDatabase()), await createDatabase()];
    await Promise.all([touch(old, second), touch(old, second), touch(fresh, second)]);

    expect(await runOn(old, "select * from notes")).toEqual([{ id: 1, text: "tea", size: 3 }]);
    expect(await shapeOf(old)).toEqual(await shapeOf(fresh));
    for (const db of [old, fresh]) expect(await runOn(db, "select * from format")).toEqual([{ version: 2 }]);
    await expect(touch(old, first)).rejects.toThrow(/newer Cairn: it has format version 2, and this one reads up to 1/);
  });

  test("a migration that fails takes the earlier ones back with it", async () => {
    const db = await firstStore(await createDatabase());
    const broken = { ...second, migrations: [toSecond, { version: 3, ddl: "DROP TABLE absent;" }] };
    await expect(touch(db, broken)).rejects.toThrow(/absent/);
    expect(await runOn(db, "select * from notes, format")).toEqual([{ id: 1, text: "tea", version: 1 }]);
  });

  test("a process whose store is upgraded under it stops writing and rehearsing, and says why", async () => {
    const db = await firstStore(await createDatabase());
    const running = await openDatabase(db, first);
    onTestFinished(() => running.close());
    const add = (id) => running.write((session) => session.insert("notes", [{ id, text: "cake" }]));
    const rehearse = () => running.rehearse((session) => session.insert("notes", [{ id: 4, text: "pie" }]));
    await add(2);
    await rehearse();
    await touch(db, second);

    await expect(add(3)).rejects.toMatchObject({ code: "store_upgraded", fix: expect.stringContaining("Restart") });
    await expect(rehearse()).rejects.toMatchObject({ code: "store_upgraded" });
    expect(await running.read(({ sql }) => sql.selectFrom("notes").select("id").execute())).toHaveLength(2);
  });
});

test("a backup from before a migration is read at the current format, and stays as it was", async () => {
  const file = await firstStore(createSqliteFile());
  await runOn(file, "pragma wal_checkpoint(truncate)");
  const bytes = readFileSync(file);
  const backup = await openBackup(file, second);
  expect(await backup.read(({ sql }) => sql.selectFrom("notes").selectAll().execute())).toMatchObject([{ size: 3 }]);
  await backup.close();
  expect(readFileSync(file).equals(bytes)).toBe(true);
});
