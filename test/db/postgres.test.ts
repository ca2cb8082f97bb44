import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "../../scripts/postgres-server.mjs";
import { connect } from "../support/connect.ts";
import { entity, linesOf, range, remember, subjects } from "../support/graph.ts";
import { throughPooler } from "../support/pooler.ts";
import { createPostgresSchema, privatePostgres, runSql } from "../support/postgres.ts";
import { cairn } from "../support/process.ts";

async function expectWorking(db: string) {
  const server = await connect({ db });
  await remember(server, { about: "Mira", text: "Keeps bees" });
  expect(await subjects(server, "bees")).toEqual(["Mira"]);
}

/** What a command that must fail printed. */
async function complaint(db: string) {
  const { code, stdout, stderr } = await cairn(["status"], { db, env: { CAIRN_LOG: "debug" } });
  expect(code).toBeGreaterThan(0);
  return stdout + stderr;
}

test("keeps to its own schema, and leaves another program's tables of the same names alone", async () => {
  const { url } = await privatePostgres();
  await runSql(url, "CREATE TABLE entities (name text); INSERT INTO entities VALUES ('theirs')");
  const outside = () =>
    runSql(
      url,
      `select name, space::regnamespace::text from (
         select relname, relnamespace from pg_class union select proname, pronamespace from pg_proc
       ) as objects (name, space) where space::regnamespace::text not in ('cairn', 'pg_toast') order by 1, 2`,
    );
  const before = await outside();

  await expectWorking(url);
  expect(await complaint(`${url}?schema=public`)).toMatch(/another program's tables.*\?schema=/s);
  expect(await outside()).toEqual(before);
  expect(await runSql(url, "select * from public.entities")).toEqual([{ name: "theirs" }]);
});

test("two schemas are two stores, and one outlives the other", async () => {
  const { url } = await privatePostgres();
  await expectWorking(`${url}?schema=first`);
  const second = await connect({ db: `${url}?schema=second`, profile: "memory" });
  await second.call("create_entities", { entities: [entity("Oskar", ["Fears bees"])] });
  await runSql(url, "DROP SCHEMA first CASCADE");
  expect((await second.call("search_nodes", { query: "bees" })).entities).toMatchObject([{ name: "Oskar" }]);
});

test("processes that start together on an empty database all come up, on one schema", async () => {
  const db = await createPostgresSchema();
  const servers = await Promise.all(range(4).map(() => connect({ db })));
  await Promise.all(servers.map((server, index) => remember(server, { about: "Log", text: `Entry ${index}` })));
  expect((await linesOf(servers[0], "Log")).sort()).toEqual(range(4).map((index) => `Entry ${index}`));
});

test("a schema from a newer Cairn is refused", async () => {
  const db = await createPostgresSchema();
  await expectWorking(db);
  await runSql(db, "update format set version = 9999");
  expect(await complaint(db)).toMatch(/newer Cairn: it has format version 9999.*Upgrade/s);
});

test("an unreachable server and an unreadable URL are explained without the password", async () => {
  const port = await freePort();
  const failures = [
    [`postgres://mira:hunter2@127.0.0.1:${port}/memory`, `127.0.0.1:${port}/memory?schema=cairn is unavailable`],
    [`postgres://mira@127.0.0.1:${port}/memory?password=hunter2`, "check that the server is running"],
    [`postgres://mira:hunter2@127.0.0.1:${port}/memory?pool=none`, "a pool of 2 or more"],
    [`postgres://mira:hunter2#@127.0.0.1:${port}/memory`, "percent-encoded"],
  ];
  for (const [db, reason] of failures) {
    const printed = await complaint(db);
    expect(printed).toContain(reason);
    expect(printed).not.toContain("hunter2");
  }
});

test("an ordinary user needs the right password, and a database or a schema of their own", async () => {
  const { url, port, data, restart } = await privatePostgres();
  for (const sql of [
    "CREATE ROLE mira LOGIN PASSWORD 'p@ss/word'",
    "CREATE DATABASE owned OWNER mira",
    "CREATE SCHEMA lent AUTHORIZATION mira",
  ]) {
    await runSql(url, sql);
  }
  const rules = join(data, "pg_hba.conf");
  writeFileSync(rules, `host all mira 127.0.0.1/32 scram-sha-256\n${readFileSync(rules, "utf8")}`);
  await restart();
  const as = (password: string, path: string) =>
    `postgres://mira:${encodeURIComponent(password)}@127.0.0.1:${port}/${path}`;

  await expectWorking(as("p@ss/word", "owned"));
  await expectWorking(as("p@ss/word", "postgres?schema=lent"));
  expect(await complaint(as("p@ss/word", "postgres"))).toMatch(/permission denied.*create a schema/s);
  expect(await complaint(as("p@ss/word", "absent"))).toContain('database "absent" does not exist');
  expect(await complaint(as("", "owned"))).toMatch(/refused Cairn.*password/s);
  const printed = await complaint(as("hunter2", "owned"));
  expect(printed).toContain("password authentication failed");
  expect(printed).not.toContain("hunter2");
});

test("behind a transaction pooler, parallel writers in two schemas lose nothing and mix nothing", async () => {
  const direct = [await createPostgresSchema(), await createPostgresSchema()];
  const pooled = new URL(await throughPooler(direct[0]));
  const writers = await Promise.all(
    [0, 0, 0, 1].map(async (store) => {
      const db = new URL(new URL(direct[store]).search, pooled).href;
      return connect({ db });
    }),
  );
  const linesBy = (writer: number) => range(15).map((index) => `Entry ${writer}-${index}`);
  await Promise.all(
    writers.flatMap((writer, index) => linesBy(index).map((text) => remember(writer, { about: "Log", text }))),
  );

  expect((await linesOf(writers[0], "Log")).sort()).toEqual([0, 1, 2].flatMap(linesBy).sort());
  expect((await linesOf(writers[3], "Log")).sort()).toEqual(linesBy(3).sort());
  expect(await subjects(writers[1], "entry")).toEqual(["Log"]);
});

test("substrings are found in any script, among signs, and in a text too long to index", async () => {
  const { call } = await connect({ db: await createPostgresSchema(), profile: "memory" });
  const long = range(17_000).map((index) => String.fromCodePoint(0x4e00 + index));
  await call("create_entities", {
    entities: [entity("Long", [long.join("")]), entity("Signs", ["C:\\x41 & 'a' | 100%_"]), entity("Київ 🐝")],
  });
  const found = async (query) => (await call("search_nodes", { query })).entities.map(({ name }) => name);

  expect(await found(long.slice(-3).join(""))).toEqual(["Long"]);
  for (const query of ["\\x41", "& 'a' |", "%_", "_"]) expect(await found(query), query).toEqual(["Signs"]);
  for (const query of ["КИЇВ", "ї", "🐝"]) expect(await found(query), query).toEqual(["Київ 🐝"]);
  expect(await found("100%x")).toEqual([]);
});
