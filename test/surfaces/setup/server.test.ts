import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tokenFile } from "../../../src/settings/server-token.ts";
import { cairn, cairnJson, launch } from "../../support/process.ts";
import { serve } from "../../support/serve.ts";
import { machine } from "../../support/setup.ts";
import { hasScript } from "../../support/terminal.ts";

function laptop(files = {}) {
  const user = machine({ ".claude.json": {}, ...files });
  const data = join(user.home, "data");
  const options = (env = {}) => ({ home: user.home, env: { CAIRN_HOME: data, PATH: "", ...env } });
  const run = (args: string[], stdin = "", env = {}) => cairn(args, { ...options(env), stdin });
  const holders = (text: string) =>
    Object.entries(user.files()).flatMap(([name, content]) => (content.includes(text) ? join(user.home, name) : []));
  return { ...user, data, options, run, holders, args: () => user.read(".claude.json").mcpServers.cairn.args };
}

test("setup --server checks the token, keeps it private, and can be repeated, changed, left and removed", async () => {
  const [first, second] = await Promise.all([serve(), serve()]);
  const [token, other] = await Promise.all([first.token("agent", { user: "mira" }), second.token("agent")]);
  const { run, files, holders, data, args, text, read, options, start } = laptop({
    "data/settings.json": { db: "mine.db" },
  });
  await run(["remember", "Tea", "Is kept on the laptop"]);
  await run(["setup", "--yes", "--reranker", "none"]);
  const recalled = async () => (await run(["recall", "tea"])).stdout;
  const connect = ["setup", "--server", `${first.url}/`];

  const before = files();
  expect(await run([...connect, "--yes"])).toMatchObject({ code: 1, stderr: expect.stringContaining("needs a token") });
  expect(await run([...connect, "--yes"], other)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("refused"),
  });
  const dry = await run([...connect, "--dry-run"], token);
  expect(dry).toMatchObject({ code: 0, stdout: expect.stringContaining("dry run") });
  expect(files()).toEqual(before);

  const done = await run([...connect, "--yes"], `\ufeff${token}\r\n`);
  expect(done).toMatchObject({ code: 0, stdout: expect.stringMatching(/mira.*a store at .*mine\.db/s) });
  expect(JSON.stringify([dry, done])).not.toContain(token);
  expect(holders(token)).toEqual([tokenFile(data, first.url)]);
  if (process.platform !== "win32") expect(statSync(tokenFile(data, first.url)).mode & 0o777).toBe(0o600);
  expect(args()).toContain(first.url);
  expect(text(".claude/settings.json")).toContain(first.url);
  expect(await recalled()).not.toContain("laptop");
  await cairnJson(["remember", "Tea", "Is kept on the server"], options());
  const client = await start(read(".claude.json").mcpServers.cairn);
  expect(JSON.stringify(await client.call("recall", { query: "tea" }))).toContain("on the server");
  expect((await run(["status", "--server", second.url])).stderr).toContain("needs a token");

  const connected = files();
  expect(await run([...connect, "--yes"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Already set up"),
  });
  expect(files()).toEqual(connected);

  expect((await run(["setup", "--server", second.url, "--yes"], "", { CAIRN_TOKEN: other })).code).toBe(0);
  expect(holders(other)).toEqual([tokenFile(data, second.url)]);
  expect(holders(first.url)).toEqual([]);

  expect((await run(["setup", "--local", "--yes"])).code).toBe(0);
  expect(holders(second.url)).toEqual([]);
  expect(await recalled()).toContain("laptop");

  expect((await run([...connect, "--yes"])).code).toBe(0);
  expect((await run(["setup", "--remove", "--yes"])).code).toBe(0);
  expect([token, other, first.url].flatMap(holders)).toEqual([]);
  expect(read("data/settings.json")).toEqual({ db: "mine.db" });
}, 120_000);

test("a repository's server is not the machine's, and takes the place of its entry's database", async () => {
  const server = await serve();
  const token = await server.token("agent");
  const { options, work, data, read, holders } = laptop();
  const setup = (...flags: string[]) =>
    cairn(["setup", "claude-code", "--scope", "project", "--yes", ...flags], { ...options(), cwd: work, stdin: token });
  await setup("--db", "team.db");
  expect((await setup("--server", server.url)).code).toBe(0);
  expect(holders("team.db")).toEqual([]);
  expect(read("work/.mcp.json").mcpServers.cairn.args).toContain(server.url);
  expect(holders(token)).toEqual([tokenFile(data, server.url)]);
  expect(existsSync(join(data, "settings.json"))).toBe(false);
  await setup("--db", "team.db");
  expect(holders(server.url)).toEqual([]);
}, 60_000);

test.skipIf(!hasScript)(
  "at a terminal the token is asked for, and not shown",
  async () => {
    const server = await serve();
    const token = await server.token("agent");
    const { options, data, holders } = laptop();
    const wrapper = ["sh", "-c", `exec script -qec "'$0' '$1' $2 $3 $4 $5 $6" /dev/null`];
    const { child, output, finished } = launch(["setup", "claude-code", "--server", server.url, "--yes"], {
      ...options({ PATH: process.env.PATH }),
      wrapper,
    });
    await expect.poll(() => output.stdout, { timeout: 30_000 }).toContain("Token for");
    child.stdin.write(`${token}\r`);
    expect(await finished).toMatchObject({ code: 0, stdout: expect.not.stringContaining(token) });
    expect(holders(token)).toEqual([tokenFile(data, server.url)]);
  },
  60_000,
);
