import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect, textOf } from "../support/connect.ts";
import { createSqliteFile } from "../support/databases.ts";
import { linesOf, range, remember } from "../support/graph.ts";
import { makeReadOnly, unprivileged } from "../support/install.ts";
import { cairn, cairnJson, launch } from "../support/process.ts";
import { scratchFile, scratchFolder } from "../support/scratch.ts";

const rememberTea = ["remember", "Mira", "Prefers tea"];

function withFile(path: string, use) {
  const file = new DatabaseSync(path);
  try {
    return use(file);
  } finally {
    file.close();
  }
}

const schemaOf = (path: string) =>
  withFile(path, (file) => ({
    objects: file.prepare("select name, sql from sqlite_master where name not like 'sqlite_%' order by name").all(),
    format: file.prepare("select version from format").all(),
  }));

async function usedFile() {
  const db = createSqliteFile();
  await cairnJson(rememberTea, { db });
  return db;
}

/** A failure that names the file and its cause, with no stack trace. */
function expectClearFailure({ code, stdout, stderr }, db: string, cause: RegExp) {
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toContain(db);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
}

describe("migrations of a SQLite file", () => {
  test("two processes that open an empty file at once leave the schema of a fresh one", async () => {
    const db = scratchFile("cairn.db", "");
    const [fresh] = await Promise.all([
      usedFile(),
      ...["Mira", "Oskar"].map((name) => cairnJson(["remember", name, "Was here"], { db })),
    ]);

    expect(schemaOf(db)).toEqual(schemaOf(fresh));
    expect((await cairnJson(["status"], { db })).counts).toMatchObject({ entities: 2, facts: 2 });
  });

  test("a first start that is killed succeeds the next time", async () => {
    const fresh = schemaOf(await usedFile());

    for (const delay of [0, 8, 20]) {
      const db = createSqliteFile();
      const first = launch(rememberTea, { db });
      await expect.poll(() => existsSync(db), { interval: 1 }).toBe(true);
      await sleep(delay);
      await first.kill();

      await cairnJson(rememberTea, { db });
      expect(schemaOf(db), `killed after ${delay} ms`).toEqual(fresh);
    }
  });

  test("a newer schema is refused, and not written to", async () => {
    const db = await usedFile();
    withFile(db, (file) => file.exec("update format set version = 9999"));
    const bytes = readFileSync(db);

    const { code, stderr } = await cairn(["remember", "Oskar", "Likes the harbour"], { db });

    expect(code).toBe(1);
    expect(stderr).toMatch(/newer/i);
    expect(readFileSync(db).equals(bytes)).toBe(true);
  });
});

describe("trouble with a SQLite file", () => {
  test("a write waits for another program's lock, while reads are still answered", async () => {
    const db = createSqliteFile();
    const server = await connect({ db });
    await remember(server, { about: "Mira", text: "Prefers tea" });
    const other = new DatabaseSync(db);
    onTestFinished(() => other.close());

    other.exec("begin immediate");
    const waiting = remember(server, { about: "Mira", text: "Waits patiently" });
    await sleep(100);
    expect(await linesOf(server, "Mira")).toEqual(["Prefers tea"]);
    other.exec("rollback");

    expect((await waiting).facts).toMatchObject([{ status: "added" }]);
  });

  test("a full disk fails the write clearly, and loses nothing that was acknowledged", async () => {
    const db = await usedFile();
    const server = await connect({ db, wrapper: ["sh", "-c", 'ulimit -f 2048 && exec "$@"', "sh"] });
    const acknowledged = ["Prefers tea"];
    let failure = "";

    for (const n of range(200)) {
      const text = `Note ${n} ${"filler ".repeat(5000)}end`;
      const result = await server.result("remember", { facts: [{ about: "Mira", text }] });
      if (result.isError) {
        failure = textOf(result);
        break;
      }
      acknowledged.push(text);
    }

    expect(failure).toMatch(/full|space/i);
    expect(failure).toMatch(/.\n./);
    expect(acknowledged.length).toBeGreaterThan(1);
    expect((await server.call("status")).counts.facts).toBe(acknowledged.length);
    await server.close();

    const restarted = await connect({ db });
    expect((await linesOf(restarted, "Mira", { maxTokens: 20_000 })).sort()).toEqual(acknowledged.sort());
    await remember(restarted, { about: "Mira", text: "Has room again" });
  });

  test("a read-only folder is a clear error, with no fallback to another place", async () => {
    const user = unprivileged();
    const absent = join(makeReadOnly(scratchFolder()), "cairn.db");
    const existing = await usedFile();
    chmodSync(existing, 0o444);
    makeReadOnly(dirname(existing));

    for (const db of [absent, existing]) {
      expectClearFailure(await cairn(rememberTea, { ...user, db }), dirname(db), /read-only|permission|writ/i);
    }
    expect(readdirSync(user.home)).toEqual([]);
  });

  test("a file that is no database is refused and left as it is", async () => {
    const content = "Dear Ada, how are the bees?\n".repeat(100);
    const db = scratchFile("letter.txt", content);

    expectClearFailure(await cairn(rememberTea, { db }), db, /damaged|not a.*database/i);
    expect(readFileSync(db, "utf8")).toBe(content);
  });

  test("a damaged database is a clear error, and is not replaced by an empty one", async () => {
    const db = await usedFile();
    const whole = readFileSync(db);

    for (const bytes of [whole.subarray(0, whole.length / 2), Buffer.from(whole).fill(0xa5, whole.length / 4)]) {
      writeFileSync(db, bytes);
      expectClearFailure(await cairn(["recall", "tea"], { db }), db, /damaged/i);
      expect(readFileSync(db).equals(bytes)).toBe(true);
    }
  });
});

test("a write is refused, not acknowledged and lost, once the file has been deleted", async () => {
  const db = createSqliteFile();
  const server = await connect({ db });
  await remember(server, { about: "Mira", text: "Prefers tea" });
  rmSync(db);
  expect(await server.refusal("remember", { facts: [{ about: "Mira", text: "Rows" }] })).toContain("deleted");
});

test("a new file and its log are private, even in a folder that is not", async () => {
  const db = createSqliteFile();
  await remember(await connect({ db }), { about: "Mira", text: "Prefers tea" });
  expect([db, `${db}-wal`].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
});
