import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { entity, linesOf, memoryJsonl, range, remember, subjects } from "../../support/graph.ts";
import { cairn, cairnJson, launch } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const pairs = databases.flatMap((source) =>
  databases.map((target) => ({ name: `${source.name} to ${target.name}`, source, target })),
);

function inFile(path: string, sql: string) {
  const file = new DatabaseSync(path);
  try {
    return file.prepare(sql).all();
  } finally {
    file.close();
  }
}

async function smallStore(db = createSqliteFile()) {
  await cairnJson(["remember", "Mira", "Prefers tea"], { db });
  return db;
}

/** Several pages of rows in the larger tables. */
async function largeStore(db: string) {
  const entities = range(2500).map((n) => entity(`Item ${n}`, [`Kept on shelf ${n}x`]));
  await cairnJson(["import", scratchFile("memory.jsonl", memoryJsonl(entities))], { db });
  return db;
}

async function search(db: string, query: string, project?: string) {
  const server = await connect({ db, project, profile: "memory" });
  return (await server.call("search_nodes", { query })).entities.map(({ name }) => name);
}

describe.each(pairs)("from $name", ({ source, target }) => {
  test("a copy reads, searches and undoes as the original does, in every project", async () => {
    const [from, to] = [await source.createDatabase(), await target.createDatabase()];
    const original = await connect({ db: from });
    await remember(
      original,
      { about: "Mira", text: 'Likes "Ærø" 🫖 \\x00 预算', validFrom: "1969" },
      { about: "Oskar", text: "Plays the harpsichord" },
      { about: "Oskar", relation: "mentors", to: "Mira" },
      ...range(5).map((n) => ({ about: "Archive", text: `${n} ${"long text ".repeat(70_000)}` })),
    );
    await original.call("ingest", { source: "chat", text: "The lighthouse keeper moved to Graz." });
    const { change } = await original.call("forget", { names: ["Oskar"] });
    await cairnJson(["remember", "Billing", "Invoices go out monthly"], { db: from, project: "work" });
    await cairnJson(["token", "create", "--role", "reader", "--as-owner"], { db: from });

    const copied = await cairnJson(["copy", "--to", to], { db: from });
    expect(copied.projects).toBe(2);
    expect(copied.tables).toContainEqual({ name: "tokens", rows: 1 });

    const copy = await connect({ db: to });
    const reads = { open: { names: ["Mira", "Oskar"] }, history: {}, recall: { query: "lighthouse" } };
    for (const [tool, input] of Object.entries(reads)) {
      expect(await copy.call(tool, input)).toEqual(await original.call(tool, input));
    }
    const tokens = (db) => cairnJson(["token", "list", "--as-owner"], { db });
    expect(await tokens(to)).toEqual(await tokens(from));
    expect(await search(to, "NVOICE", "work")).toEqual(["Billing"]);

    await copy.call("undo", { changes: [change] });
    expect(await linesOf(copy, "Oskar")).toEqual(["Plays the harpsichord", "Oskar mentors Mira"]);
    expect(await subjects(copy, "harpsichord")).toEqual(["Oskar"]);
    expect(await search(to, "rpsicho")).toEqual(["Oskar"]);
    expect((await original.call("open", { names: ["Oskar"] })).missing).toEqual(["Oskar"]);
  });

  test("a backup taken under parallel writes restores to one moment", async () => {
    const [from, to] = [await source.createDatabase(), await target.createDatabase()];
    const writers = [await connect({ db: from }), await connect({ db: from })];
    const write = (who: number, n: number) =>
      remember(writers[who], { about: `Left${who}`, text: `step ${n}` }, { about: `Right${who}`, text: `step ${n}` });
    await Promise.all([write(0, 0), write(1, 0)]);
    let writing = true;
    const busy = range(2).map(async (who) => {
      for (let n = 1; writing; n++) await write(who, n);
    });
    const file = join(scratchFolder(), "backup.db");
    await cairnJson(["backup", file], { db: from }).finally(() => {
      writing = false;
    });
    await Promise.all(busy);
    const bytes = readFileSync(file);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect([...bytes.subarray(18, 20)], "the header says that it needs no write-ahead log").toEqual([1, 1]);

    await cairnJson(["restore", file], { db: to });
    expect(readFileSync(file).equals(bytes)).toBe(true);
    expect(readdirSync(dirname(file))).toEqual(["backup.db"]);
    const restored = await connect({ db: to });
    let writes = 0;
    for (const who of range(2)) {
      const left = await linesOf(restored, `Left${who}`);
      expect(new Set(left)).toEqual(new Set(range(left.length).map((n) => `step ${n}`)));
      expect((await linesOf(restored, `Right${who}`)).sort()).toEqual(left.sort());
      writes += left.length;
    }
    expect(writes).toBeGreaterThan(2);
    expect((await restored.pages("history")).flatMap(({ changes }) => changes)).toHaveLength(writes);
  });
});

describe.each(databases)("with $name", ({ createDatabase }) => {
  test("a store that holds anything is never a target", async () => {
    const [from, to] = [await smallStore(), await createDatabase()];
    await cairnJson(["token", "create", "--role", "reader", "--as-owner"], { db: to });
    for (const { code, stderr } of [
      await cairn(["copy", "--to", to], { db: from }),
      await cairn(["restore", from], { db: to }),
    ]) {
      expect([code, stderr]).toEqual([1, expect.stringContaining("is not empty")]);
    }
    expect((await cairnJson(["open", "Mira"], { db: to })).missing).toEqual(["Mira"]);
  });

  test("a killed copy leaves the target empty, and can be run again", async () => {
    const [from, to] = [await largeStore(createSqliteFile()), await createDatabase()];
    const run = launch(["copy", "--to", to], { db: from });
    run.child.stderr.once("data", run.kill);
    expect(await run.finished).toMatchObject({ signal: "SIGKILL", stderr: expect.stringContaining("Copying") });

    const { tables } = await cairnJson(["copy", "--to", to], { db: from });
    expect(tables).toContainEqual({ name: "entities", rows: 2500 });
    expect(await search(to, "helf 2499x")).toEqual(["Item 2499"]);
  });

  test("a backup never overwrites, and one that runs out of room leaves no file", async () => {
    const db = await smallStore(await createDatabase());
    const file = scratchFile("backup.db", "precious");
    expect((await cairn(["backup", file], { db })).stderr).toContain("never overwrites");
    expect(readFileSync(file, "utf8")).toBe("precious");

    const wrapper = ["sh", "-c", 'trap "" XFSZ; ulimit -f 100; exec "$@"', "sh"];
    const cramped = await cairn(["backup", `${file}2`], { db, wrapper });
    expect([cramped.code, cramped.stderr]).toEqual([1, expect.stringContaining("full or failing")]);
    expect(readdirSync(dirname(file))).toEqual(["backup.db"]);
  });
});

test("every table is copied but the format, the substring index, sign-ins and clean-up that is due", async () => {
  const [from, to] = [await smallStore(), createSqliteFile()];
  const { tables } = await cairnJson(["copy", "--to", to], { db: from });
  const all = inFile(from, "select name from pragma_table_list where type = 'table' and name not like 'sqlite_%'");
  expect(
    [...tables.map(({ name }) => name), "format", "grant_secrets", "pending_scrubs", "servers", "sign_ins"].sort(),
  ).toEqual(all.map(({ name }) => name).sort());
  expect(statSync(to).mode & 0o777).toBe(0o600);
});

test("a copy that reads back differently is not kept", async () => {
  const [from, to] = [await smallStore(), createSqliteFile()];
  await cairnJson(["status"], { db: to });
  inFile(to, "create trigger spoil after insert on facts begin update facts set text = 'Prefers tee'; end");
  expect((await cairn(["copy", "--to", to], { db: from })).stderr).toMatch(/facts .* differs/);
  expect(inFile(to, "select * from projects")).toEqual([]);
});

test("restore refuses a missing, empty, foreign or cut file", async () => {
  const [folder, db] = [scratchFolder(), createSqliteFile()];
  const cut = join(folder, "cut.db");
  await cairnJson(["backup", cut], { db: await smallStore() });
  writeFileSync(cut, readFileSync(cut).subarray(0, -8192));
  const cases = [
    [join(folder, "missing.db"), "no such file"],
    [scratchFile("empty.db", ""), "holds no store"],
    [scratchFile("notes.txt", "words ".repeat(100)), "not a database"],
    [cut, "damaged"],
  ];
  for (const [file, reason] of cases) {
    expect(await cairn(["restore", file], { db })).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
  }
  expect(existsSync(join(folder, "missing.db"))).toBe(false);
  expect(inFile(db, "select * from projects")).toEqual([]);
});

test("a password in a misplaced or mistyped address is not printed", async () => {
  const db = await smallStore();
  for (const args of [
    ["copy", "--to", "postgres:/me:hunter2@db/team"],
    ["copy", "--to", "host=db password=hunter2"],
    ["backup", "postgres://me:hunter2@db/team"],
    ["restore", "postgres://me:hunter2@db/team"],
  ]) {
    const { code, stdout, stderr } = await cairn(args, { db });
    expect(code).toBe(2);
    expect(stdout + stderr).not.toContain("hunter2");
  }
});
