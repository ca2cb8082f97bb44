import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { openCairn } from "../../../src/surfaces/library/index.ts";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

/** A machine that has nothing but a token. */
const laptop = (url: string, token: string) => ({
  home: scratchFolder(),
  env: { CAIRN_SERVER: url, CAIRN_TOKEN: token },
});

async function library(server: string, token: string, options = {}) {
  const opened = await openCairn({ server, token, home: scratchFolder(), env: {}, ...options });
  onTestFinished(() => opened.close());
  // The methods' types come with the build.
  return opened as typeof opened & Record<string, (input?: object, options?: object) => Promise<Record<string, never>>>;
}

const tea = { facts: [{ about: "Mira", text: "Prefers tea" }] };

describe.each(databases)("through a server on $name", ({ createDatabase }) => {
  test("commands act as on a file, and one member's undo leaves another's work alone", async () => {
    const server = await serve({ db: await createDatabase() });
    const mira = laptop(server.url, await server.token("owner", { user: "mira" }));
    const oskar = laptop(server.url, await server.token("agent", { user: "oskar" }));
    expect(await cairnJson(["status"], oskar)).toMatchObject({ project: "members/oskar" });
    for (const { env } of [mira, oskar]) Object.assign(env, { CAIRN_PROJECT: "personal" });
    await cairnJson(["remember", "Billing", "Runs on Fridays"], mira);
    await cairnJson(["remember", "Search", "Is rebuilt nightly"], oskar);
    const { changes } = await cairnJson(["history"], mira);
    expect(changes).toMatchObject([
      { writer: "oskar via cli", connection: expect.stringMatching(/^cli-/) },
      { writer: "mira via cli", connection: expect.stringMatching(/^cli-/) },
    ]);
    await cairnJson(["undo", "--since", "2020-01-01"], mira);
    const { stdout } = await cairn(["open", "Billing", "Search"], oskar);
    expect(stdout).toContain("Is rebuilt nightly");
    expect(stdout).not.toContain("Fridays");
    expect(readdirSync(mira.home)).toEqual([]);
  });

  test("the library has its connection, keys, notices, progress and errors", async () => {
    const server = await serve({ db: await createDatabase() });
    const memory = await library(server.url, await server.token("owner"), { client: "Büro 助手", project: "work" });
    const first = await memory.remember(tea, { idempotencyKey: "schlüssel 一" });
    expect((await memory.remember(tea, { idempotencyKey: "schlüssel 一" })).change).toBe(first.change);
    expect(await memory.status()).toMatchObject({ project: "work", connection: memory.connection });
    expect((await memory.history()).changes).toMatchObject([
      { writer: expect.stringMatching(/ via Büro 助手$/), connection: memory.connection },
    ]);

    const leaked = await memory.remember({ facts: [{ about: "CI", text: `Uses ghp_${"a1B2".repeat(9)}` }] });
    expect(leaked.notices).toHaveLength(1);
    const steps: object[] = [];
    const entity = (n: number) => ({ type: "entity", name: `Host ${n}`, entityType: "host", observations: [] });
    const text = Array.from({ length: 3000 }, (_, n) => JSON.stringify(entity(n))).join("\n");
    await memory.import({ text, dryRun: true }, { onProgress: (step: object) => steps.push(step) });
    expect(steps[0]).toMatchObject({ message: expect.any(String), total: expect.any(Number) });

    await expect(memory.recall({ qeury: "x" })).rejects.toMatchObject({ code: "invalid_input", kind: "invalid" });
    await expect(memory.tokenList()).rejects.toMatchObject({ code: "forbidden", kind: "forbidden" });
    await expect(memory.status({}, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "cancelled" });

    await memory.projectCreate({ name: "notes" });
    const { job } = await memory.extract({ project: "notes", source: "minutes", text: "Mira works at Acme." });
    await memory.runJobs();
    expect((await memory.status({ project: "notes", job })).job).toMatchObject({ state: "done" });
  });
});

test("a client can lower its token's role, and never raise it", async () => {
  const server = await serve();
  const [owner, reader] = [await server.token("owner"), await server.token("reader")];
  const trusted = await library(server.url, owner, { role: "owner" });
  await trusted.policy({ name: "gated" });
  await cairnJson(["remember", "Mira", "Prefers tea"], laptop(server.url, owner));
  await (await connect(laptop(server.url, owner))).call("remember", { facts: [{ about: "Mira", text: "Rows" }] });
  await cairnJson(["remember", "Mira", "Lives in Graz", "--as-owner"], laptop(server.url, owner));
  expect((await trusted.status()).counts).toMatchObject({ facts: 1, pending: 2 });
  expect((await cairn(["review", "--as-owner"], laptop(server.url, owner))).stdout).toContain("Prefers tea");

  const ambitious = await library(server.url, reader, { role: "owner" });
  await expect(ambitious.remember(tea)).rejects.toMatchObject({ code: "forbidden" });
  const { tools } = await connect(laptop(server.url, reader));
  expect(tools.map(({ name }) => name)).toContain("recall");
  expect(tools.map(({ name }) => name)).not.toContain("remember");
});

test("stdio serves tools, prompts, resources and subscriptions, and outlasts a restart of the server", async () => {
  const home = scratchFolder();
  const server = await serve({ home });
  const machine = laptop(server.url, await server.token("agent"));
  const editor = await connect({ ...machine, clientName: "editor" });
  expect(await editor.call("remember", tea)).toMatchObject({ hints: [expect.stringContaining("undo")] });
  const { connection } = await editor.call("status");
  expect((await editor.call("history")).changes).toMatchObject([
    { writer: expect.stringMatching(/ via editor$/), connection },
  ]);
  const [prompt] = (await editor.client.listPrompts()).prompts;
  expect((await editor.client.getPrompt({ name: prompt.name })).messages).toHaveLength(1);

  const uri = (await editor.client.listResources()).resources.find(({ uri }) => uri.includes("Mira"))?.uri ?? "";
  const heard: string[] = [];
  editor.client.setNotificationHandler("notifications/resources/updated", ({ params }) => void heard.push(params.uri));
  await editor.client.subscribeResource({ uri });
  await cairnJson(["remember", "Mira", "Lives in Graz"], machine);
  await expect.poll(() => heard, { timeout: 30_000 }).toEqual([uri]);
  expect(JSON.stringify(await editor.client.readResource({ uri }))).toContain("Lives in Graz");

  await server.stop();
  expect(await editor.refusal("recall", { query: "tea" })).toContain(`cannot reach the server at ${server.url}`);
  await serve({ home, port: server.port });
  expect(textOf(await editor.result("recall", { query: "tea" }))).toContain("Prefers tea");
});

test.each([
  { profile: "memory", write: "create_entities", read: "read_graph" },
  { profile: "knowledgegraph", write: "create_entities", read: "read_graph" },
])("the $profile profile answers as it does on a file", async ({ profile, write, read }) => {
  const server = await serve();
  const entities = [{ name: "Mira", entityType: "person", observations: ["Prefers tea"] }];
  async function story(options: object) {
    const client = await connect({ ...options, profile, project: "work" });
    return [client.tools, await client.result(write, { entities }), await client.result(read, {})];
  }
  const through = await story({ env: { CAIRN_SERVER: server.url } });
  expect(JSON.stringify(through[2])).toContain("Prefers tea");
  expect(through).toEqual(await story({}));
});

test("a command heeds the repository around it, and waits for its extraction", async () => {
  const server = await serve();
  const machine = { ...laptop(server.url, await server.token("agent")), cwd: scratchFolder() };
  mkdirSync(join(machine.cwd, ".git"));
  const { extraction } = await cairnJson(["extract", "minutes", "--text", "Mira works at Acme."], {
    ...machine,
    project: "auto",
  });
  expect(extraction.state).toBe("done");
  const { stdout, stderr } = await cairn(["recall", "Mira"], machine);
  expect(stdout).toContain("Acme");
  expect(stderr).toContain("This is the repository's project");
  expect(await cairnJson(["tidy", "--all"], machine)).toHaveProperty("findings");
});

test("what needs the database says so, and opens none on this machine", async () => {
  const server = await serve();
  const machine = laptop(server.url, await server.token("owner", { user: "mira" }));
  for (const args of [["serve"], ["worker", "--once"], ["console", "--sign-out", "--as-owner"]])
    expect(await cairn(args, machine)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("beside the database"),
    });
  expect((await cairn(["reindex", "--as-owner"], machine)).stderr).toContain("Run it as a command on that machine");
  expect((await cairn(["doctor", "--as-owner"], machine)).stdout).toContain("takes you for mira (owner)");
  expect((await cairn(["console", "--no-open", "--as-owner"], machine)).stdout).toBe(
    `${server.url}/#project=members%2Fmira\n`,
  );
  expect(readdirSync(machine.home)).toEqual([]);

  writeFileSync(join(machine.home, "settings.json"), JSON.stringify({ server: server.url }));
  await cairnJson(["status"], { home: machine.home, db: "own.db" });
  expect(readdirSync(machine.home)).toContain("own.db");
});

test("a missing, wrong or revoked token is named as the cause, and never shown", async () => {
  const server = await serve();
  const [owner, token] = [await server.token("owner"), await server.token("agent", { user: "oskar" })];
  const memory = await library(server.url, token);
  const trusted = await library(server.url, owner, { role: "owner" });
  const { tokens } = (await trusted.tokenList()) as { tokens: { id: string; user: string }[] };
  await trusted.tokenRevoke({ id: tokens.find(({ user }) => user === "oskar")?.id });
  await expect(memory.status()).rejects.toMatchObject({ kind: "unauthenticated", retryable: false });
  const { code, stderr } = await cairn(["status", "--log", "debug"], laptop(server.url, token));
  expect([code, stderr]).toEqual([1, expect.stringContaining("unknown or revoked")]);
  expect(stderr + server.output.stderr).not.toContain(token);
  await expect(openCairn({ server: server.url, home: scratchFolder(), env: {} })).rejects.toThrow("needs a token");
  await expect(library(`${server.url}/memory`, owner)).rejects.toThrow("not under that path");

  const headers = { authorization: `Bearer ${owner}`, "cairn-version": "99.0.0" };
  const reply = await fetch(`${server.url}/call/remember`, { method: "POST", headers, body: JSON.stringify(tea) });
  expect((await reply.json()).error).toMatchObject({
    code: "other_version",
    message: expect.stringContaining("99.0.0"),
  });
  expect((await trusted.status()).counts).toMatchObject({ facts: 0 });
});
