// Runs what README.md, the tutorial and examples/README.md tell a reader to type, as they stand there.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadSettings } from "../src/settings/settings.ts";
import { blocksOf, filesIn, read, spansOf } from "./support/manual.ts";
import { commandLine, packageRoot } from "./support/process.ts";
import { hasUv, pythonEnv } from "./support/python.ts";
import { scratchFolder } from "./support/scratch.ts";
import { addressIn, restClient, serve } from "./support/serve.ts";

/** A shell in the checkout, for a new user whose home and global packages are in a scratch folder. */
function terminal(variables: Record<string, string> = {}) {
  const home = scratchFolder();
  const prefix = join(home, "npm");
  mkdirSync(join(prefix, "lib"), { recursive: true });
  const env = {
    ...commandLine([], { home }).env,
    ...pythonEnv,
    PATH: [join(prefix, "bin"), pythonEnv.PATH].join(delimiter),
    npm_config_prefix: prefix,
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
    ...variables,
  };
  const options = { cwd: packageRoot, env };

  /** What a command prints. It throws if the command fails. */
  async function run(command: string) {
    const running = promisify(execFile)("sh", ["-c", command], options);
    running.child.stdin.end();
    return (await running).stdout;
  }

  /** Starts a server, which is stopped with its children when the test ends. */
  async function start(command: string) {
    const child = spawn("sh", ["-c", command], { ...options, detached: true });
    const closed = once(child, "close");
    onTestFinished(async () => {
      if (child.exitCode === null) process.kill(-child.pid, "SIGKILL");
      await closed;
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    return { url: await addressIn(() => output), output: () => output };
  }

  return { home, run, start };
}

/** Each command, with what a transcript shows it to print. */
function stepsOf(text: string): { command: string; prints?: string }[] {
  return blocksOf(text, "sh", "console").flatMap((block) => {
    if (!block.startsWith("$ ")) return block.match(/.+/g).map((line) => ({ command: line.replace(/ +#.*/, "") }));
    return [...block.matchAll(/^\$ (.*)\n((?:[^$].*\n)*)/gm)].map(([, command, prints]) => ({ command, prints }));
  });
}

const patternOf = (prints: string) =>
  new RegExp(`^${prints.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("…", ".*")}$`);

test("the tutorial's transcripts are what Cairn prints", async () => {
  const steps = stepsOf(read("docs/tutorial.md")).filter(({ prints }) => prints);
  expect(steps.length).toBeGreaterThan(5);
  const { run } = terminal();
  for (const { command, prints } of steps)
    expect(await run(command.replace("cairn", "node dist/cairn.js")), command).toMatch(patternOf(prints));
});

test("the README's commands work in order, and print what it shows", async () => {
  const readme = read("README.md");
  const [first, second, ...steps] = stepsOf(readme);
  // The second is what runs this test.
  expect([first.command, second.command]).toEqual(["npm start", "npm test"]);

  const { home, run, start } = terminal({ CAIRN_PORT: "0" });
  const { host, port } = loadSettings({ home }, {});
  expect(readme).toContain(`http://${host}:${port}`);
  const server = await start(first.command);
  await expect.poll(server.output).toContain(`${server.url}/#signin=`);
  expect(await (await fetch(server.url)).text()).toContain("<title>Cairn");

  expect(steps.filter(({ prints }) => prints).length).toBeGreaterThan(0);
  for (const { command, prints } of steps) {
    // A reader has a client, and a terminal at which to agree.
    const printed = await run(command === "cairn setup" ? `mkdir ~/.cursor && ${command} --yes` : command);
    if (prints !== undefined) expect(printed, command).toMatch(patternOf(prints));
  }

  const { mcpServers } = JSON.parse(readFileSync(join(home, ".cursor/mcp.json"), "utf8"));
  expect(mcpServers.cairn.args).toContain(join(packageRoot, "dist/cairn.js"));
  const { call } = restClient(server.url);
  expect((await call("recall", { query: "billing" })).results).toMatchObject([{ about: "Mira" }]);
  expect((await call("inbox", { project: "demo" })).items).not.toEqual([]);
});

describe("the example", () => {
  const page = read("examples/README.md");

  // An adapter's tests run its example, with the stand-ins that its framework needs.
  const isPlain = (path: string) => !path.endsWith(".md") && !read(path).includes('from "cairn-memory/');

  for (const file of filesIn("examples", "").filter(isPlain)) {
    test.skipIf(file.endsWith(".py") && !hasUv)(`${file} prints what its page says`, async () => {
      const command = spansOf(page).find((span) => span.includes(` ${file}`));
      expect(command, "Give its command in examples/README.md").toBeDefined();
      const { run } = terminal(read(file).includes("CAIRN_URL") ? { CAIRN_URL: (await serve()).url } : {});
      const section = page.split(/^## /m).find((part) => part.includes(` ${file}`));
      expect(await run(command)).toBe(blocksOf(section, "text")[0]);
    });
  }
});
