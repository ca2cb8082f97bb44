import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { entity, linesOf, range, relation } from "../../support/graph.ts";
import { installCopy } from "../../support/install.ts";
import { cairn, commandLine } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { callLine, handshake, messagesIn, openWire, requestLine } from "../../support/wire.ts";

const tea = { facts: [{ about: "Mira", text: "Prefers tea" }] };

test("a client on the 1.x SDK remembers and recalls", async () => {
  const client = new LegacyClient({ name: "older", version: "1.0.0" });
  onTestFinished(() => client.close());
  await client.connect(new LegacyTransport({ ...commandLine([]), stderr: "ignore" }));
  expect((await client.listTools()).tools).toHaveLength(10);

  await client.callTool({ name: "remember", arguments: tea });
  const { structuredContent } = await client.callTool({ name: "recall", arguments: { query: "tea" } });
  expect(structuredContent.results).toMatchObject([{ kind: "fact", about: "Mira" }]);
});

test("a client on protocol revision 2026-07-28 is served, and named as the writer", async () => {
  const clientOptions = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const server = await connect({ clientName: "newer", clientOptions });
  expect(server.client.getNegotiatedProtocolVersion()).toBe("2026-07-28");

  await server.call("remember", tea);
  expect(await linesOf(server, "Mira")).toEqual(["Prefers tea"]);
  expect((await server.call("history")).changes).toMatchObject([{ writer: "newer" }]);
});

test("the server's instructions say when to recall and what to remember", async () => {
  const { client } = await connect();
  expect(client.getInstructions()).toMatch(/recall/);
  expect(client.getInstructions()).toMatch(/remember/);
});

test("a line that is not JSON-RPC does not end the session", async () => {
  const wire = openWire();
  wire.send('not json\n\n{"hello":1}\n');
  wire.send(callLine(1, "status"));
  expect((await wire.reply(1)).result.structuredContent.project).toBe("personal");
});

test("an install with no scripts run, no tools on the path and no keys serves the nine basic tools", async () => {
  const { folder, bin } = installCopy();
  const installed = readdirSync(folder, { recursive: true });
  const { call } = await connect({ bin, profile: "memory", env: { PATH: scratchFolder() } });
  const relations = [relation("Ada", "tends", "Hive")];

  await call("create_entities", { entities: [entity("Ada", ["Shy"]), entity("Hive")] });
  await call("create_relations", { relations });
  await call("add_observations", { observations: [{ entityName: "Ada", contents: ["Keeps bees"] }] });
  await call("delete_observations", { deletions: [{ entityName: "Ada", observations: ["Shy"] }] });
  const found = { entities: [entity("Ada", ["Keeps bees"])], relations };
  expect(await call("search_nodes", { query: "bees" })).toEqual(found);
  expect(await call("open_nodes", { names: ["Ada"] })).toEqual(found);
  await call("delete_relations", { relations });
  await call("delete_entities", { entityNames: ["Ada"] });
  expect(await call("read_graph")).toEqual({ entities: [entity("Hive")], relations: [] });

  expect(readdirSync(folder, { recursive: true })).toEqual(installed);
});

describe.each(databases)("the stdio server on $name", ({ createDatabase }) => {
  test.each([undefined, "memory"])("prints only JSON-RPC to stdout (profile: %s)", async (profile) => {
    const cwd = scratchFolder();
    scratchFile(".env", "GREETING=hello\n", cwd);
    const calls = [callLine(1, "remember", tea), callLine(2, "read_graph"), requestLine(3, "tools/list")];
    const options = { db: await createDatabase(), profile, cwd, env: { CAIRN_LOG: "debug" } };

    const { stdout, stderr } = await cairn([], { ...options, stdin: handshake + calls.join("") });

    expect(stdout.endsWith("\n")).toBe(true);
    expect(messagesIn(stdout).map(({ jsonrpc }) => jsonrpc)).toEqual(Array(4).fill("2.0"));
    expect(stderr).not.toBe("");
  });

  test("answers initialize and tools/list within 2 s of a first start", async () => {
    const db = await createDatabase();
    const started = performance.now();
    const wire = openWire({ db });
    wire.send(requestLine(1, "tools/list"));

    expect((await wire.reply(1)).result.tools).toHaveLength(10);
    expect(performance.now() - started).toBeLessThan(2000);
  });

  test("answers all it has read and exits within 5 s when stdin closes", async () => {
    const wire = openWire({ db: await createDatabase() });
    await wire.reply(0);
    for (const n of range(20))
      wire.send(callLine(n + 1, "remember", { facts: [{ about: "Mira", text: `Note ${n}` }] }));

    const closed = performance.now();
    wire.child.stdin.end();
    expect((await wire.finished).code).toBe(0);
    expect(performance.now() - closed).toBeLessThan(5000);
    expect(wire.messages().filter(({ result }) => result?.structuredContent?.change)).toHaveLength(20);
  });

  test("is gone within 5 s of its client being killed", async () => {
    // The server inherits the client's stderr, so that pipe closes only when both are gone.
    const script = `
      const { command, args, env, cwd, input } = JSON.parse(process.argv[1]);
      const server = require("node:child_process").spawn(command, args, { env, cwd, stdio: ["pipe", "pipe", "inherit"] });
      server.stdout.on("data", (chunk) => String(chunk).includes("structuredContent") && console.log(server.pid));
      server.stdin.write(input);`;
    const line = {
      ...commandLine([], { db: await createDatabase() }),
      input: handshake + callLine(1, "remember", tea),
    };
    const client = spawn(process.execPath, ["-e", script, JSON.stringify(line)], { env: line.env });
    let [gone, serverPid] = [false, 0];
    client.stderr.resume().on("close", () => {
      gone = true;
    });
    onTestFinished(() => {
      client.kill("SIGKILL");
      if (serverPid && !gone) process.kill(serverPid, "SIGKILL");
    });

    serverPid = Number.parseInt(String(await once(client.stdout, "data")), 10);
    client.kill("SIGKILL");
    await expect.poll(() => gone, { timeout: 5000 }).toBe(true);
  });
});
