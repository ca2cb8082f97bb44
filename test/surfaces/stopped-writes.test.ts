import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { features, schemaOf } from "../../src/catalog.ts";
import { openDatabase } from "../../src/db/open.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { cairn, cairnJson, launch } from "../support/process.ts";

test.each(databases)("a command says that it waits, and that it was stopped, on $name", async ({ createDatabase }) => {
  const db = await createDatabase();
  await cairnJson(["remember", "Mira", "Prefers tea"], { db });
  const holder = await openDatabase(db, schemaOf(features));
  onTestFinished(() => holder.close());
  await holder.write(async (session) => {
    await session.locked(session.sql.selectFrom("projects").selectAll()).execute();
    const { child, output, finished } = launch(["remember", "Mira", "Keeps bees"], { db });
    await vi.waitFor(() => expect(output.stderr).toContain("Waiting for another process"), 30_000);
    child.kill("SIGINT");
    expect((await finished).signal).toBe("SIGINT");
    expect(output.stderr).toMatch(/^cairn: Waiting.*\ncairn: Stopped. Nothing was saved in the store.\n$/);
  });
  const waiter = await holder.write(async (session) => {
    await session.lockStore();
    const started = launch(["remember", "Oskar", "Keeps bees"], { db });
    await vi.waitFor(() => expect(started.output.stderr).toContain("Waiting for another process"), 30_000);
    return started;
  });
  expect((await waiter.finished).code).toBe(0);
  expect((await cairnJson(["open", "Mira"], { db })).entities[0].facts).toHaveLength(1);
});

test("an erase that is stopped before the files are clean says what to run", async () => {
  const db = createSqliteFile();
  await cairnJson(["remember", "Mira", "Keeps a quokka"], { db });
  const [reader, watcher] = [new DatabaseSync(db), new DatabaseSync(db)];
  onTestFinished(() => watcher.close());
  // An open read keeps the log from being emptied.
  reader.exec("begin; select * from facts");
  const { child, output, finished } = launch(["erase", "--words", "quokka", "--as-owner"], { db });
  await vi.waitFor(() => expect(watcher.prepare("select id from pending_scrubs").all()).toHaveLength(1), 30_000);
  child.kill("SIGINT");
  await finished;
  reader.close();
  expect(output.stderr).toMatch(/Stopped. The erase was saved.*\n.*still be in the database's files.*erase --finish/);
  expect((await cairn(["erase", "--finish", "--as-owner"], { db })).code).toBe(0);
});
