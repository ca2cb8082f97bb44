import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../../src/app.ts";
import { nativeInterface, operations } from "../../../src/catalog.ts";
import {
  Keyring,
  nodesNamed,
  openVariables,
  setVariables,
  shownVariables,
} from "../../../src/features/skills/index.ts";
import { findOp, graphFor } from "../../../src/ops/invoke.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { cairn, launch } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { AT_TERMINAL, hasScript } from "../../support/terminal.ts";

const WORD = "quokkafinch";
const VALUE = ` "${WORD}" é🔑\n$second line\n`;
const newKey = () => randomBytes(32).toString("base64");
const caller = { role: "owner", client: "test", connection: "c1" } as const;

async function open(db: string, env: Record<string, string> = {}, home = scratchFolder()) {
  const logged: unknown[] = [];
  const write = (...line) => void logged.push(line);
  const log = { debug: write, info: write, warn: write, error: write };
  const app = await App.open(loadSettings({ db, home, embeddings: "none" }, env), env, log);
  onTestFinished(() => app.close());
  const graph = graphFor(app.runtime, caller, "test");
  const nodeIn = async (view) => (await nodesNamed(view, "ENV", ["prod"])).get("prod");
  const call = async (name: string, input = {}, more = {}) =>
    (await app.call(findOp(operations, name), input, { caller, ...more })).result;
  return {
    runtime: app.runtime,
    home,
    logged,
    call,
    set: (name: string, value: string, more = {}) => call("secret_set", { env: "prod", name, value }, more),
    node: () => graph.read(nodeIn),
    values: async () => openVariables(await graph.read(nodeIn), new Keyring(app.runtime)).variables,
    replace: (variables: Record<string, unknown>) =>
      graph.write(async (tx) => ({
        rows: await setVariables(tx, await nodeIn(tx), variables, { key: new Keyring(app.runtime) }),
      })),
  };
}

describe.each(databases)("secrets on $name", ({ createDatabase }) => {
  test("a variable that is made secret leaves its earlier values nowhere in the clear", async () => {
    const db = await createDatabase();
    const { set, replace, call, values } = await open(db);
    await set("OTHER", "x");
    const first = await replace({ DSN: WORD });
    const { change } = await set("DSN", "newer");
    expect(JSON.stringify(await call("change", { id: first.change }))).not.toContain(WORD);
    for (const file of [db, `${db}-wal`].filter(existsSync)) expect(readFileSync(file).includes(WORD)).toBe(false);
    await call("undo", { changes: [change] });
    expect(await values()).toEqual({ DSN: WORD });
  });

  test("move to a new key, in every project and with their earlier values", async () => {
    const [db, old, next] = [await createDatabase(), newKey(), newKey()];
    const before = await open(db, { CAIRN_SECRET_KEY: old });
    await before.set("DSN", VALUE);
    const { change } = await before.set("DSN", "later");
    await before.call("project_create", { name: "other" });
    await before.call("secret_set", { env: "prod", name: "DSN", value: "elsewhere", project: "other" });

    const after = await open(db, { CAIRN_SECRET_KEY: next });
    expect(await after.call("secret_rekey")).toMatchObject({
      encrypted: 0,
      locked: 3,
      notices: [expect.stringContaining("DSN in prod")],
    });
    const both = await open(db, { CAIRN_SECRET_KEY: `${next},${old}` });
    expect(await both.call("secret_rekey")).toMatchObject({ encrypted: 3, locked: 0 });
    expect(await after.call("secret_rekey")).toEqual({ encrypted: 0, locked: 0 });
    expect(await after.values()).toEqual({ DSN: "later" });
    await after.call("undo", { changes: [change] });
    expect(await after.values()).toEqual({ DSN: VALUE });
    await expect(before.values()).rejects.toThrow("no key here opens");
  });

  test("are masked, kept by their mask, opened exactly, and brought back by undo", async () => {
    const { set, replace, node, values, call } = await open(await createDatabase());
    expect(await set("DSN", VALUE)).toMatchObject({ created: true });
    expect((await set("DSN", VALUE)).change).toBeUndefined();
    await replace({ api_key: "k", HOST: "example.org", DSN: "<SECRET>", OLD_TOKEN: "" });
    const shown = shownVariables(await node());
    expect(shown).toEqual({
      variables: { api_key: "<SECRET>", HOST: "example.org", DSN: "<SECRET>", OLD_TOKEN: "<SECRET>" },
      secretKeys: ["api_key", "DSN", "OLD_TOKEN"],
    });
    expect((await replace(shown.variables)).change).toBeUndefined();
    await expect(replace({ NEW_TOKEN: "<SECRET>" })).rejects.toThrow(/"NEW_TOKEN" is not a secret/);

    const { change } = await replace({ DSN: "another" });
    expect(shownVariables(await node()).variables).toEqual({ DSN: "<SECRET>" });
    expect(await values()).toEqual({ DSN: "another" });
    await call("undo", { changes: [change] });
    expect(await values()).toEqual({ api_key: "k", HOST: "example.org", DSN: VALUE, OLD_TOKEN: "" });
    expect((await set("HOST", "hidden.example.org")).notices.join()).toContain("was not secret before");
  });

  test("are in no result, error, log or file", async () => {
    const [home, made] = [scratchFolder(), await createDatabase()];
    const { set, replace, call, logged } = await open(made.endsWith(".db") ? join(home, "cairn.db") : made, {}, home);
    const said = [await set("DSN", VALUE, { idempotencyKey: "once" }), await set("DSN", `${VALUE}2`)];
    await replace({ DSN: "<SECRET>", API_KEY: WORD, HOST: "plainhost" });
    const mistakes = [
      () => set("DSN", `${WORD}\0`),
      () => set(`DSN=${WORD}`, "x"),
      () => set("DSN", WORD.repeat(20_000)),
      () => call("secret_set", { env: "prod", name: "DSN", value: [WORD] }),
      () => replace({ API_KEY: { value: WORD } }),
    ];
    for (const mistake of mistakes) {
      const error = await mistake().catch((error) => error);
      expect(error.code).toBe("invalid_input");
      said.push(error);
    }
    said.push(
      await call("history"),
      await call("history", { about: "prod" }),
      await call("change", { id: said[1].change }),
      await call("open", { names: ["prod"] }),
      await call("recall", { query: "prod DSN" }),
      await call("cypher", { query: "MATCH (n) RETURN n" }),
      await call("export", { file: join(home, "export.jsonl") }),
      await call("backup", { file: join(home, "backup.db") }),
    );
    expect(JSON.stringify([said, logged])).not.toContain(WORD);
    const holding = (text: string) => readdirSync(home).filter((name) => readFileSync(join(home, name)).includes(text));
    expect(holding("plainhost")).toEqual(expect.arrayContaining(["export.jsonl", "backup.db"]));
    expect(holding(WORD)).toEqual([]);
    expect(holding(readFileSync(join(home, "secret.key"), "utf8").trim())).toEqual(["secret.key"]);
  });

  test("go with their environment when it is erased, earlier values included", async () => {
    const { set, call, runtime } = await open(await createDatabase());
    const stored = () => runtime.db.read(({ sql }) => sql.selectFrom("variables").selectAll().execute());
    await set("DSN", "first");
    await set("DSN", "second");
    expect(await stored()).toHaveLength(2);
    await call("erase", { names: ["prod"] });
    expect(await stored()).toEqual([]);
  });

  test("are named by an import, restore, copy or run that lacks their key", async () => {
    const key = newKey();
    const source = await open(createSqliteFile(), { CAIRN_SECRET_KEY: key });
    await source.set("DSN", VALUE);
    const [path, file] = [join(source.home, "export.jsonl"), join(source.home, "backup.db")];
    await source.call("export", { file: path });
    await source.call("backup", { file });
    expect(existsSync(join(source.home, "secret.key"))).toBe(false);

    const db = await createDatabase();
    const stranger = await open(db);
    const named = /No key here opens 1 secret: DSN in prod.*CAIRN_SECRET_KEY/;
    expect((await stranger.call("import", { file: path })).notices.join()).toMatch(named);
    expect((await stranger.call("copy", { to: createSqliteFile() })).notices.join()).toMatch(named);
    expect((await (await open(createSqliteFile())).call("restore", { file })).notices.join()).toMatch(named);
    await expect(stranger.values()).rejects.toMatchObject({
      code: "secret_locked",
      details: { env: "prod", secrets: ["DSN"] },
      fix: expect.stringContaining("cairn secret set"),
    });

    const peer = await open(db, { CAIRN_SECRET_KEY: `${newKey()},${key}` });
    expect((await peer.call("import", { file: path })).notices).toBeUndefined();
    expect(await peer.values()).toEqual({ DSN: VALUE });
    await stranger.set("DSN", "anew");
    expect(await stranger.values()).toEqual({ DSN: "anew" });
  });
});

describe("the key", () => {
  test("is made once, privately, on first need, and binds a secret to its name", async () => {
    const { runtime, home } = await open(createSqliteFile());
    const rings = [1, 2, 3].map(() => new Keyring(runtime));
    expect(readdirSync(home)).toEqual([]);
    const sealed = await Promise.all(rings.map((ring) => ring.seal("A", VALUE)));
    expect(readdirSync(home)).toEqual(["secret.key"]);
    if (process.platform !== "win32") expect(statSync(join(home, "secret.key")).mode & 0o777).toBe(0o600);
    const ring = new Keyring(runtime);
    expect(new Set(sealed).size).toBe(3);
    expect(sealed.map((text) => ring.open("A", text))).toEqual([VALUE, VALUE, VALUE]);
    expect(ring.open("B", sealed[0])).toBeUndefined();
    expect(ring.open("A", sealed[0].slice(0, -4))).toBeUndefined();
  });

  test("is read as editors save it, and a damaged one is neither quoted nor replaced", async () => {
    const { runtime, home } = await open(createSqliteFile());
    const key = newKey();
    const path = scratchFile("secret.key", key, home);
    const sealed = await new Keyring(runtime).seal("A", VALUE);
    scratchFile("secret.key", `\uFEFF${Buffer.from(key, "base64").toString("hex")} \r\n\r\n`, home);
    expect(new Keyring(runtime).open("A", sealed)).toBe(VALUE);
    scratchFile("secret.key", WORD, home);
    const error = await new Keyring(runtime).seal("A", VALUE).catch((error) => error);
    expect(error.message).toContain(path);
    expect(error.text).not.toContain(WORD);
    expect(readFileSync(path, "utf8")).toBe(WORD);
  });

  test("is not made silently for a shared database", async () => {
    const { runtime, home, logged } = await open(createSqliteFile());
    // Only the name of the database is looked at.
    const at = (host: string) =>
      new Keyring({ ...runtime, db: { dialect: "postgres", location: `postgres://cairn@${host}/team` } });
    await expect(at("db.invalid").seal("A", VALUE)).rejects.toMatchObject({ code: "no_secret_key" });
    expect(readdirSync(home)).toEqual([]);
    await at("localhost:5432").seal("A", VALUE);
    expect(JSON.stringify(logged)).toContain("needs it in CAIRN_SECRET_KEY");
  });
});

test("the patterns are a setting", async () => {
  const { set, replace, node } = await open(createSqliteFile(), { CAIRN_SECRET_PATTERNS: "*_URL,^pin" });
  await set("DSN", VALUE);
  await replace({ DB_URL: "a", PIN: "b", SORT_KEY: "c" });
  expect(shownVariables(await node()).secretKeys).toEqual(["DB_URL", "PIN"]);
});

test("the owner sets a secret from stdin, never from an argument or over MCP", async () => {
  const [home, db] = [scratchFolder(), createSqliteFile()];
  const run = (more: string[], stdin = "") => cairn(["secret", "set", "prod", "DSN", ...more], { home, db, stdin });
  const [set, placed, broken] = await Promise.all([
    run(["--as-owner", "--log", "debug"], VALUE),
    run([WORD, "--as-owner"]),
    cairn(["remember", "--input", "-"], { home, db, stdin: `{"TOKEN": ${WORD}}` }),
  ]);
  expect(set.stdout).toContain('DSN is set in the new environment "prod"');
  expect(placed.stderr).toContain("too many arguments");
  expect(broken.stderr).toContain("not valid JSON");
  expect(JSON.stringify([set, placed, broken])).not.toContain(WORD.slice(0, 6));
  expect(await (await open(db, {}, home)).values()).toEqual({ DSN: VALUE });
  expect(nativeInterface(["skills"]).tools.map(({ name }) => name)).not.toContain("secret_set");
});

test("the line break that echo adds to a secret of one line is no part of it", async () => {
  const [home, db] = [scratchFolder(), createSqliteFile()];
  await cairn(["secret", "set", "prod", "DSN", "--as-owner"], { home, db, stdin: ` ${WORD} \r\n` });
  expect(await (await open(db, {}, home)).values()).toEqual({ DSN: ` ${WORD} ` });
});

test.skipIf(!hasScript).each([
  ["typed", `${WORD}x\x7f\r`, WORD],
  ["pasted", `\x1b[200~BEGIN\r\r\t${WORD}\rEND\r\x1b[201~\r`, `BEGIN\n\n\t${WORD}\nEND\n`],
  ["pasted without marks", `BEGIN\r${WORD}\rEND\r`, `BEGIN\n${WORD}\nEND\n`],
])("a secret that is %s at the prompt is stored as it is, and not shown", async (_, keys, value) => {
  const [home, db] = [scratchFolder(), createSqliteFile()];
  const { child, output, finished } = launch(["secret set prod DSN"], {
    home,
    env: { CAIRN_DB: db },
    wrapper: AT_TERMINAL,
  });
  await expect.poll(() => output.stdout, { timeout: 30_000 }).toContain("Value (not shown)");
  child.stdin.write(keys);
  expect(await finished).toMatchObject({ code: 0, stdout: expect.not.stringContaining(WORD) });
  expect(await (await open(db, {}, home)).values()).toEqual({ DSN: value });
});
