import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { App } from "../../src/app.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { range } from "../support/graph.ts";
import { actAs } from "../support/owner.ts";
import { createPostgresSchema } from "../support/postgres.ts";
import { scratchFolder } from "../support/scratch.ts";

const fact = (text: string) => ({ facts: [{ about: "Mira", text }] });

async function open(db: string) {
  const app = await App.open(loadSettings({ db, home: scratchFolder(), embeddings: "none" }, {}), {});
  onTestFinished(() => app.close());
  return app.runtime.db;
}

/** Another Cairn's write, which holds every project until it is released. */
async function hold(db: string): Promise<() => Promise<void>> {
  const store = await open(db);
  return new Promise((held) => {
    const writing = store.write(async (session) => {
      await session.locked(session.sql.selectFrom("projects").selectAll()).execute();
      await new Promise<void>((end) => {
        const release = () => {
          end();
          return writing;
        };
        onTestFinished(release);
        held(release);
      });
    });
  });
}

function fakeClock() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
}

describe.each(databases)("beside a write that holds the lock on $name", ({ createDatabase }) => {
  test("dry runs answer, with what the real calls then do", async () => {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    await owner.call("remember", fact("Prefers tea"));
    const { change } = await owner.call("remember", fact("Plays chess"));
    await owner.call("ingest", { source: "notes", text: "The harbour opens at six.\n\nIt closes at ten." });
    const text = JSON.stringify({ type: "entity", name: "Oskar", entityType: "person", observations: ["Rows"] });
    const file = join(scratchFolder(), "memory.jsonl");
    writeFileSync(file, text);
    const calls = [
      ["undo", { changes: [change] }, "removed"],
      ["forget", { source: "notes" }, "forgotten"],
      ["import", { file }, "added"],
      ["erase", { words: ["tea"] }, "erased"],
    ] as const;
    for (const [name, input, field] of calls) {
      const release = await hold(db);
      const planned = await owner.call(name, { ...input, dryRun: true });
      await release();
      expect(Object.values(planned[field])).toContainEqual(1);
      expect((await owner.call(name, input))[field]).toEqual(planned[field]);
    }
  });

  test("waiting writes leave room for reads, can be cancelled, and otherwise land", async () => {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    await owner.call("remember", fact("Prefers tea"));
    const release = await hold(db);
    const stop = new AbortController();
    const cancelled = (text: string) => owner.failure("remember", fact(text), { signal: stop.signal });
    const first = cancelled("Never first");
    const writes = range(12).map((n) => owner.call("remember", fact(`Owns boat ${n}`)));
    const last = cancelled("Never last");
    await sleep(100);
    stop.abort();
    expect(await Promise.all([first, last])).toEqual(["cancelled", "cancelled"]);
    const texts = async () => (await owner.call("open", { names: ["Mira"] })).entities[0].facts;
    expect(await texts()).toHaveLength(1);
    await release();
    await Promise.all(writes);
    expect(await texts()).toHaveLength(13);
  });

  test("a rehearsal sees its own updates, deletions and sums over the stored rows, and keeps none", async () => {
    const store = await open(await createDatabase());
    const receipt = (key: string, at: number) => ({ key, at, project: null, request: "", reply: "" });
    const rows = ({ sql }) => sql.selectFrom("receipts").select(["key", "at"]).orderBy("key").execute();
    const stored = ["a", "b", "c", "d"].map((key) => receipt(key, 1));
    await store.write((session) => session.insert("receipts", stored));
    const before = await store.read(rows);
    async function work(session) {
      await session.sql.updateTable("receipts").set({ key: "z" }).where("key", "=", "a").execute();
      await session.sql.deleteFrom("receipts").where("key", "in", ["b"]).execute();
      await session.insert("receipts", [receipt("b", 5), receipt("c", 5)], ["key"], ["at"]);
      return rows(session);
    }
    const rehearsed = await store.rehearse(work);
    expect(rehearsed.map(({ key, at }) => key + at)).toEqual(["b5", "c6", "d1", "z1"]);
    expect(await store.read(rows)).toEqual(before);
    expect(await store.write(work)).toEqual(rehearsed);
  });
});

test("on SQLite a write waits while the holder shows life, and fails once it shows none", async () => {
  const db = createSqliteFile();
  const store = await open(db);
  await hold(db);
  fakeClock();
  let outcome: string | undefined;
  const waiting = store.write(async () => {}).catch((error) => (outcome = error.code));
  for (const minute of range(3)) {
    utimesSync(`${db}-wal`, minute, minute);
    vi.setSystemTime(Date.now() + 60_000);
    await sleep(20);
  }
  expect(outcome).toBeUndefined();
  await vi.waitUntil(() => vi.setSystemTime(Date.now() + 60_000) && outcome);
  expect(await waiting).toBe("database_busy");
});

test("on PostgreSQL a long wait behind another program ends well if that lets go", async () => {
  const db = await createPostgresSchema();
  const store = await open(db);
  const other = new pg.Client(db);
  await other.connect();
  onTestFinished(() => other.end());
  await other.query(`begin; lock table ${new URL(db).searchParams.get("schema")}.format`);
  fakeClock();
  const waiting = store.write(async () => "written");
  await sleep(50);
  vi.setSystemTime(Date.now() + 60_000);
  await sleep(700);
  await other.query("rollback");
  expect(await waiting).toBe("written");
});
