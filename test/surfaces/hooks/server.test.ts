import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { waitingChats } from "../../../src/surfaces/hooks/waiting.ts";
import { cairn, cairnJson, packageRoot } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

const PATIENT = { CAIRN_HOOK_TIMEOUT: "60" };
const prompt = "How do staging deploys work?";

function chat(session_id: string, ...texts: string[]) {
  const lines = texts.map((content, at) => JSON.stringify({ type: "user", uuid: `u${at}`, message: { content } }));
  return { session_id, transcript_path: scratchFile("chat.jsonl", `${lines.join("\n")}\n`) };
}

const hook = (name: string, input: object, options: object) =>
  cairn(["hook", name, "--client", "claude-code"], { ...options, stdin: JSON.stringify(input) });

const textsOf = async (id: string, options: object) =>
  (await cairnJson(["source", `claude-code:${id}`], options)).passages.map(({ text }) => text);

function expectWarning({ code, stdout, stderr }, cause: RegExp) {
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(cause) });
  expect(JSON.parse(stdout)).toEqual({ systemMessage: expect.stringMatching(cause) });
}

test("the prompt hook needs only its small bundles, however its server is named", async () => {
  const server = await serve();
  await server.rest().call("remember", { facts: [{ about: "Deploys", text: "Staging deploys run at noon" }] });
  const folder = scratchFolder();
  for (const file of ["cairn.js", "hook-relay.js", "hook-remote.js"])
    cpSync(join(packageRoot, "dist", file), join(folder, file));
  writeFileSync(join(folder, "package.json"), '{"type":"module"}');
  const small = { bin: join(folder, "cairn.js"), env: PATIENT, stdin: JSON.stringify({ prompt }) };
  const given = { stdout: expect.stringContaining("at noon"), stderr: "" };
  const args = ["hook", "prompt", "--client", "codex"];
  expect(await cairn([...args, "--server", server.url], small)).toMatchObject(given);
  const home = scratchFolder();
  scratchFile("settings.json", `\ufeff{ // ours\r\n"server": "${server.url}", "db": "old.db", }`, home);
  expect(await cairn(args, { ...small, home })).toMatchObject(given);
  const onFile = await cairn(args, { ...small, bin: undefined, home, env: { CAIRN_DB: "other.db" } });
  expect(onFile).toMatchObject({ stdout: "", stderr: expect.stringContaining("other.db") });
}, 60_000);

test("a silent server is given up on, and the person is told", async () => {
  const silent = createServer((socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const url = `http://127.0.0.1:${silent.address().port}`;
  const options = { home: scratchFolder(), env: { CAIRN_SERVER: url, CAIRN_HOOK_TIMEOUT: "1" } };
  for (const name of ["start", "prompt", "end"])
    expectWarning(await hook(name, { prompt, ...chat("a", "Hello") }, options), /gave up|in time/);
  expect(waitingChats(options.home, url)).toHaveLength(1);
}, 60_000);

test("a chat that a server missed or refused is stored by a later hook, even once its files are gone", async () => {
  const serverHome = scratchFolder();
  const first = await serve({ home: serverHome });
  const token = await first.token("agent");
  const home = scratchFolder();
  const cwd = join(home, "shop");
  mkdirSync(join(cwd, ".git"), { recursive: true });
  const as = (CAIRN_TOKEN: string) => ({
    home,
    project: "auto",
    env: { ...PATIENT, CAIRN_SERVER: first.url, CAIRN_TOKEN },
  });
  expectWarning(await hook("prompt", { prompt }, as("wrong")), /refused the token/);
  expectWarning(await hook("end", { cwd, ...chat("a", "One") }, as("wrong")), /refused the token.*later hook/s);
  await first.stop();
  const longer = chat("a", "One", "The password is hunter2-Xk9");
  expectWarning(await hook("end", { cwd, ...longer }, as(token)), /cannot reach.*later hook/s);
  expectWarning(await hook("start", {}, as(token)), /This chat has no memory for now: cannot reach/);
  expect(
    waitingChats(home, first.url)
      .map((file) => readFileSync(file, "utf8"))
      .join(),
  ).not.toContain("hunter2");
  rmSync(longer.transcript_path);
  rmSync(cwd, { recursive: true });

  await serve({ home: serverHome, port: first.port });
  expect((await hook("start", { session_id: "b" }, as(token))).stderr).toContain("Stored 1 passage");
  const { projects } = await cairnJson(["project", "list"], { home: serverHome });
  const project = projects.find(({ name }) => name.startsWith("~/shop ("))?.name;
  expect(await textsOf("a", { ...as(token), project })).toEqual(["One", "The password is [redacted]"]);
  expect(waitingChats(home, first.url)).toEqual([]);
}, 90_000);

test("another store gets a resumed chat whole, unless the chat was moved there", async () => {
  const serverHome = scratchFolder();
  const server = await serve({ home: serverHome });
  const local = { home: scratchFolder(), env: PATIENT };
  const remote = { ...local, env: { ...PATIENT, CAIRN_SERVER: server.url } };
  for (const id of ["left", "moved"]) await hook("end", chat(id, "One", "Two"), local);
  // As a move brings it, after the owner has erased its second turn.
  const messages = [{ ref: "u0", speaker: "User", text: "One" }];
  await server.rest().call("ingest", { source: "claude-code:moved", messages });
  for (const id of ["left", "moved"]) await hook("end", chat(id, "One", "Two", "Three"), remote);
  expect(await textsOf("left", remote)).toEqual(["One", "Two", "Three"]);
  expect(await textsOf("moved", remote)).toEqual(["One", "Three"]);
  await hook("end", chat("left", "One", "Two", "Three"), local);
  expect(await textsOf("left", local)).toEqual(["One", "Two", "Three"]);
}, 90_000);
