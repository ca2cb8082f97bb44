import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { linesOf, range, remember } from "../../support/graph.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { createToken, serve } from "../../support/serve.ts";

const tea = { about: "Mira", text: "Prefers tea" };

describe.each(databases)("access on $name", ({ createDatabase }) => {
  async function owned() {
    const db = await createDatabase();
    const server = await serve({ db });
    const token = await server.token("owner");
    const owner = server.rest({ token });
    const grant = async (input) => server.rest({ token: (await owner.call("token_create", input)).token });
    return { db, server, token, owner, grant };
  }

  test("local callers are agents until a token exists, and revoking it shuts everyone out at once", async () => {
    const db = await createDatabase();
    const server = await serve({ db });
    await remember(server.rest(), tea);
    expect((await server.rest().post("token_create", { role: "owner" })).status).toBe(403);

    const { id, token } = await createToken({ db }, "agent");
    const refused = await server.rest().post("status");
    expect([refused.status, refused.headers.get("www-authenticate")]).toEqual([401, 'Bearer realm="cairn"']);
    const clients = [server.rest({ token }), await server.mcp({ token }), await server.mcp({ token, sse: true })];
    for (const client of clients) expect(await linesOf(client, "Mira")).toEqual([tea.text]);

    await cairnJson(["token", "revoke", id, "--as-owner"], { db });
    for (const client of [...clients, server.rest()]) await expect(client.call("status")).rejects.toThrow();
    const { tokens } = await cairnJson(["token", "list", "--as-owner"], { db });
    expect(tokens).toMatchObject([{ id, revokedAt: expect.any(String) }]);
    expect(JSON.stringify(tokens)).not.toContain(token);
  });

  test("the journal names the token's user, and a label makes a connection only within one token", async () => {
    const { owner, grant } = await owned();
    const [mira, oskar] = [await grant({ role: "agent", user: "mira" }), await grant({ role: "agent", user: "oskar" })];
    const write = (client, text, headers) => client.call("remember", { facts: [{ about: "Plan", text }] }, headers);
    const run = { "cairn-connection": "run-1", "cairn-client": "nightly" };
    await write(oskar, "Same label, other token", run);
    await write(mira, "One", run);
    await write(mira, "No label", {});
    await write(mira, "Two", run);

    const { changes } = await owner.call("history", { writer: "mira" });
    expect(changes.map(({ writer }) => writer)).toEqual(["mira via nightly", "mira via rest", "mira via nightly"]);
    await owner.call("undo", { connection: (await mira.call("status", {}, run)).connection });
    expect((await linesOf(owner, "Plan")).sort()).toEqual(["No label", "Same label, other token"]);
    const blank = await mira.call("status", {}, { "cairn-connection": "" });
    expect(blank.connection).toBe(changes[1].connection);
  });

  test("an SSE session takes messages only from the token that opened it", async () => {
    const { server, token } = await owned();
    const stream = (
      await fetch(`${server.url}/sse`, { headers: { authorization: `Bearer ${token}` } })
    ).body.getReader();
    const [path] = /\/messages\S+/.exec(Buffer.from((await stream.read()).value).toString());
    const ping = (secret) =>
      fetch(server.url + path, {
        method: "POST",
        headers: { authorization: `Bearer ${secret}` },
        body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
      });
    expect((await ping(await server.token("reader"))).status).toBe(404);
    expect((await ping(token)).status).toBe(202);
    await stream.cancel();
  });

  test("a renamed project keeps its ids, history and tokens", async () => {
    const { owner, grant } = await owned();
    expect(await owner.call("project_create", { name: "billing" })).toEqual({ name: "billing", created: true });
    expect((await owner.call("project_create", { name: "billing" })).created).toBe(false);
    await owner.call("project_create", { name: "search" });
    const agent = await grant({ role: "agent", projects: ["billing"] });
    const { change } = await remember(agent, tea);

    expect((await owner.post("project_rename", { name: "billing", newName: "search" })).status).toBe(409);
    expect((await owner.post("project_rename", { name: "nowhere", newName: "x" })).status).toBe(404);
    for (const name of ["", " x", "auto", "a\nb"])
      expect((await owner.post("project_create", { name })).status).toBe(400);
    await owner.call("project_rename", { name: "billing", newName: "payments" });

    expect((await agent.call("project_list")).projects).toEqual([{ name: "payments" }]);
    const { projects } = await owner.call("project_list");
    expect(projects.map(({ name }) => name).sort()).toEqual(["payments", "personal", "search"]);
    expect(await linesOf(agent, "Mira")).toEqual([tea.text]);
    expect((await agent.call("undo", { changes: [change] })).undone).toEqual([change]);
  });

  test("a deleted project leaves nothing to a later one of the same name", async () => {
    const { owner, grant } = await owned();
    await remember(owner, { about: "Oskar", text: "Elsewhere" });
    const agent = await grant({ role: "agent", projects: ["draft"] });
    const key = { "idempotency-key": "first" };
    await owner.call("remember", { project: "draft", facts: [tea] }, key);
    await owner.call("project_rename", { name: "draft", newName: "scratch" });
    expect((await owner.post("project_delete", { name: "scratch" })).body.error.fix).toContain("confirm");
    await owner.call("project_delete", { name: "scratch", confirm: true });
    expect((await owner.post("remember", { project: "draft", facts: [tea] }, key)).status).toBe(404);

    const project = "scratch";
    await owner.call("project_create", { name: project });
    await owner.call("remember", { project, facts: [{ about: "Ines", text: "Likes rain" }] });
    expect((await owner.call("recall", { project, query: "Mira tea" })).results).toEqual([]);
    expect((await owner.call("history", { project })).changes).toHaveLength(1);
    expect((await agent.post("status", { project })).status).toBe(403);
    expect((await agent.post("status")).status).toBe(403);
    expect(await linesOf(owner, "Oskar")).toEqual(["Elsewhere"]);
  });

  test("a write under one Idempotency-Key is applied once, in parallel and across servers", async () => {
    const { db, token, owner, grant } = await owned();
    const clients = [owner, (await serve({ db })).rest({ token })];
    const key = { "idempotency-key": "k1" };
    const replies = await Promise.all(range(12).map((n) => clients[n % 2].call("remember", { facts: [tea] }, key)));
    expect(replies[0].facts).toMatchObject([{ status: "added" }]);
    expect(replies).toEqual(replies.map(() => replies[0]));
    expect((await owner.call("history")).changes).toHaveLength(1);

    await owner.call("forget", { names: ["Mira"] });
    expect(await owner.call("remember", { facts: [tea] }, key)).toEqual(replies[0]);
    expect((await owner.call("open", { names: ["Mira"] })).missing).toEqual(["Mira"]);

    const other = { facts: [{ about: "Oskar", text: "Prefers coffee" }] };
    expect((await owner.post("remember", other, key)).body.error.code).toBe("idempotency_key_reused");
    expect((await (await grant({ role: "agent" })).call("remember", other, key)).created).toEqual(["Oskar"]);
  });

  test("a refused write or a dry run does not use up its key", async () => {
    const client = (await serve({ db: await createDatabase() })).rest();
    const key = { "idempotency-key": "k1" };
    await remember(client, tea);
    expect((await client.post("undo", { changes: ["c99zz"] }, key)).status).toBe(404);
    await client.call("forget", { names: ["Mira"], dryRun: true }, key);
    expect((await client.call("forget", { names: ["Mira"] }, key)).change).toBeDefined();
  });
});

test("token create needs --as-owner without a terminal, prints only the token, and stores only its hash", async () => {
  const db = createSqliteFile();
  const args = ["token", "create", "--role", "agent"];
  const refused = await cairn(args, { db });
  expect(refused).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("--as-owner") });

  const { stdout } = await cairn([...args, "--as-owner"], { db });
  expect(stdout).toMatch(/^cairn_[\w-]{43}\n$/);
  expect((await cairnJson(["token", "list", "--as-owner"], { db })).tokens).toHaveLength(1);
  for (const file of readdirSync(dirname(db))) {
    expect(readFileSync(join(dirname(db), file), "latin1")).not.toContain(stdout.slice(6, -1));
  }
});

test("projects are managed from the command line", async () => {
  const db = createSqliteFile();
  await cairnJson(["project", "create", "billing"], { db });
  await cairnJson(["project", "rename", "billing", "payments", "--as-owner"], { db });
  expect((await cairn(["project", "list"], { db })).stdout).toBe("payments\npersonal\n");
  await cairnJson(["project", "delete", "payments", "--as-owner"], { db });
  expect((await cairn(["project", "list"], { db })).stdout).toBe("personal\n");
});
