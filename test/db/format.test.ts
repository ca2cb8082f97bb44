import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { schema } from "../../src/catalog.ts";
import { openBackup, openDatabase } from "../../src/db/open.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { cairn } from "../support/process.ts";
import { runOn, shapeOf } from "../support/stores.ts";

const notes = (more = "") => ({ ddl: `CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL${more});` });
const first = { parts: [notes()], migrations: [] };
const toSecond = {
  version: 2,
  ddl: "ALTER TABLE notes ADD COLUMN size INTEGER; UPDATE notes SET size = length(text);",
};
const second = { parts: [notes(", size INTEGER")], migrations: [toSecond] };

const touch = async (db: string, wanted) => (await openDatabase(db, wanted)).close();

async function firstStore(db: string) {
  await touch(db, first);
  await runOn(db, "insert into notes values (1, 'tea')");
  return db;
}

test("migrations are numbered from 2, with no gaps", () => {
  expect(schema.migrations.map(({ version }) => version)).toEqual(schema.migrations.map((_, at) => at + 2));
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

  test("a development build's store is refused, and stays as it was", async () => {
    const db = await firstStore(await createDatabase());
    await runOn(db, "alter table format rename to migrations");
    const before = await shapeOf(db);
    const { code, stderr } = await cairn(["remember", "Mira", "Prefers tea"], { db });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/development build.*Nothing was changed.*cairn export/s)]);
    expect(await shapeOf(db)).toEqual(before);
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
