import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { textOf } from "./support/connect.ts";
import { itemsIn } from "./support/frame.ts";
import { cairn } from "./support/process.ts";
import { machine } from "./support/setup.ts";

const KEY = `ghp_${"aB3dE5gH7j".repeat(3)}k1L2m3`;

test("an agent remembers in two repositories, and the owner clears up after a bad session", async () => {
  const { home, work: api, env, setup, read, start } = machine({ ".claude.json": {} });
  const web = join(home, "web");
  mkdirSync(join(web, ".git"), { recursive: true });
  await setup(["claude-code"]);
  const chat = (cwd: string) => start(read(".claude.json").mcpServers.cairn, cwd);
  const owner = (...args: string[]) =>
    cairn([...args, "--as-owner"], { home, cwd: api, env: { CAIRN_HOME: join(home, "data") } });
  async function briefing(cwd: string) {
    const { command } = read(".claude/settings.json").hooks.SessionStart[0].hooks[0];
    const running = promisify(execFile)("/bin/sh", ["-c", command], { env: { ...env, CAIRN_HOOK_TIMEOUT: "60" } });
    running.child.stdin.end(JSON.stringify({ cwd, hook_event_name: "SessionStart" }));
    return itemsIn(JSON.parse((await running).stdout).hookSpecificOutput.additionalContext);
  }
  const texts = (records) => records.map(({ text }) => text);

  // The agent is told of the shared project, and can use it before anything else has.
  const agent = await chat(api);
  expect(agent.client.getInstructions()).toContain('"project": "personal"');
  const { messages } = await agent.client.getPrompt({ name: "memory" });
  const shown = JSON.parse(/`remember (\{"project".*?)`/.exec(messages[0].content.text)[1]);
  const [taste] = (await agent.call("remember", shown)).facts;
  const { facts } = await agent.call("remember", {
    facts: [
      { about: "api", text: "Installs with pnpm" },
      { about: "api", text: "Deploys to Fly" },
      { about: "Fix login", type: "task", tags: ["done"], text: "Done when login is quick" },
      { about: "Move invoices", type: "task", tags: ["todo"], text: "Done when the old queue is empty" },
    ],
  });
  const [pnpm, fly] = facts;
  const there = `Project "personal" gave out ${taste.id}`;
  expect((await agent.call("forget", { ids: [taste.id], dryRun: true })).forgotten.facts).toBe(1);
  expect(textOf(await agent.result("open", { names: ["User"] }))).toContain(taste.id);
  expect(await briefing(web)).toMatchObject([{ id: taste.id, project: "personal" }]);

  // A bad session fills the briefing, but neither passes on a key nor crowds out what is personal.
  const bad = await chat(api);
  const junk = Array.from({ length: 40 }, (_, n) => ({ about: `Step ${n}`, text: `Ran the tests, attempt ${n}` }));
  await bad.call("remember", { facts: junk });
  const wrong = { about: "api", text: "Deploys to Netlify" };
  const written = await bad.call("remember", {
    facts: [
      { ...wrong, replaces: fly.id },
      { about: "api", text: `Its token is ${KEY}` },
    ],
  });
  expect(written.notices).toEqual([expect.stringContaining("cairn secret set")]);
  expect(texts(await briefing(api)).slice(0, 4)).toEqual([
    shown.facts[0].text,
    "Done when the old queue is empty",
    "Its token is [redacted]",
    wrong.text,
  ]);

  // The owner's commands act on the repository's project, and lead to the shared one.
  expect((await owner("keep", taste.id)).stderr).toContain(there);
  await owner("keep", taste.id, "--project", "personal");
  expect((await owner("review", "--project", "personal")).stdout).toContain('Facts wait in other projects: "~/work".');
  const { connection } = await bad.call("status");
  expect((await agent.call("undo", { connection: connection.slice(0, 6) })).notices[0]).toMatch(/^No change in/);
  await agent.call("undo", { connection });
  const [again] = (await bad.call("remember", { facts: [{ ...wrong, replaces: fly.id }] })).facts;
  await owner("reject", again.id, "--reason", "We never used it");
  // As a shell passes ~/work.
  await owner("pin", pnpm.id, "--project", api);

  expect((await bad.call("remember", { facts: [wrong] })).facts).toMatchObject([
    { status: "rejected", reason: expect.stringContaining("We never used it") },
  ]);
  expect(await briefing(api)).toMatchObject([
    { id: pnpm.id, section: "Pinned by the owner" },
    { id: taste.id, notes: ["kept", "project personal"] },
    { about: "Move invoices", notes: ["#todo"] },
    { id: fly.id },
  ]);
});
