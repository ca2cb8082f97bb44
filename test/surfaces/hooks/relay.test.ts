import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { Places } from "../../../src/models/shared/places.ts";
import { databases } from "../../support/databases.ts";
import { localModelEnv, modelTest } from "../../support/models.ts";
import { cairn, cairnJson, launch, packageRoot } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const DEPLOYS = "Staging deploys run from the harbour branch";
const PROMPT = "How do staging deploys work?";
const HOOK = ["hook", "prompt", "--client", "claude-code"];

/** The executable without the rest of the program, so that only a server can answer its hooks. */
function onlyRelay() {
  const folder = scratchFolder();
  for (const file of ["cairn.js", "hook-relay.js"]) cpSync(join(packageRoot, "dist", file), join(folder, file));
  writeFileSync(join(folder, "package.json"), '{"type":"module"}');
  return join(folder, "cairn.js");
}

async function served(db?: string) {
  const options = { home: scratchFolder(), db, env: { ...localModelEnv, CAIRN_HOOK_TIMEOUT: "30" } };
  await cairnJson(["remember", "Deploys", DEPLOYS], options);
  const server = launch([], options);
  await vi.waitFor(() => expect(server.output.stderr).toContain("Using project"), { timeout: 30_000 });
  await vi.waitFor(() => expect(new Places(options.home).names()).toHaveLength(1));
  const hook = (input = {}, more = {}, flags = []) =>
    cairn([...HOOK, ...flags], { ...options, ...more, stdin: JSON.stringify({ prompt: PROMPT, ...input }) });
  return { options, server, hook };
}

const given = { code: 0, stdout: expect.stringContaining(DEPLOYS), stderr: "" };

describe.each(databases)("a prompt hook with a server on $name", ({ createDatabase }) => {
  modelTest("is answered by the server, by the hook's own settings, and gives a chat each fact once", async () => {
    const { hook } = await served(await createDatabase());
    const bin = onlyRelay();
    expect(await hook({ session_id: "a" }, { bin })).toMatchObject(given);
    expect(await hook({ session_id: "a" }, { bin })).toMatchObject({ stdout: "", stderr: "" });
    expect(await hook({}, { bin }, ["--prompt-tokens", "0"])).toMatchObject({ stdout: "", stderr: "" });
  });
});

describe.skipIf(process.platform === "win32")("a prompt hook with a server", () => {
  modelTest("follows the chat's folder under --project auto, and not the server's", async () => {
    const { options, hook } = await served();
    const [api, web] = ["api", "web"].map((name) => join(options.home, name));
    for (const folder of [api, web]) mkdirSync(join(folder, ".git"), { recursive: true });
    const text = "Staging deploys need the canary flag";
    await cairnJson(["remember", "Deploys", text], { ...options, cwd: api, project: "auto" });
    const auto = { bin: onlyRelay(), project: "auto" };
    expect((await hook({ cwd: api }, auto)).stdout).toContain(text);
    expect((await hook({}, { ...auto, cwd: api })).stdout).toContain(text);
    const elsewhere = await hook({ cwd: web }, auto);
    expect(elsewhere).toMatchObject(given);
    expect(elsewhere.stdout).not.toContain(text);
  });

  modelTest("answers by itself for another database, a long input or a mistake", async () => {
    const { options, hook } = await served();
    const cwd = scratchFolder();
    const text = "Staging deploys are paused";
    await cairnJson(["remember", "Deploys", text], { ...options, cwd, db: "cairn.db" });
    const other = await hook({}, { cwd, db: "cairn.db" });
    expect(other.stdout).toContain(text);
    expect(other.stdout).not.toContain(DEPLOYS);
    expect(await hook({ padding: "é".repeat(300_000) })).toMatchObject(given);
    expect(await hook({}, {}, ["--promt-tokens", "9"])).toMatchObject({
      code: 0,
      stdout: "",
      stderr: expect.stringContaining("unknown option"),
    });
    expect((await cairn(HOOK, options)).stderr).toContain("The hook got no input.");
  });

  modelTest("goes by words when the server is stopped, and when it is dead", async () => {
    const { server, hook } = await served();
    server.child.kill("SIGSTOP");
    expect(await hook({ session_id: "a" })).toMatchObject(given);
    await server.kill();
    expect(await hook({ session_id: "b" })).toMatchObject(given);
  });
});
