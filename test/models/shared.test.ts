import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { connect as connectTo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, vi } from "vitest";
import { plainLog } from "../../src/base/log.ts";
import type { Sharing } from "../../src/models/models.ts";
import { openModels } from "../../src/models/open.ts";
import { Places } from "../../src/models/shared/places.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { openCairn } from "../../src/surfaces/library/index.ts";
import { connect } from "../support/connect.ts";
import { localModelEnv, modelsWith, modelTest } from "../support/models.ts";
import { cairn, cairnJson, launch } from "../support/process.ts";
import { scratchFolder } from "../support/scratch.ts";

const env = { ...localModelEnv, CAIRN_RERANKER: "local" };
const PATIENTLY = { timeout: 30_000 };
const ALLERGY = "Is severely allergic to peanuts";
const LONG_TEXTS = Array.from(
  { length: 40 },
  (_, index) => `Note ${index}. ${"The tide came in over the flats. ".repeat(12)}`,
);

/** The models of a process in that role, here in the test's own. */
function modelsAs(sharing: Sharing, home: string, more = {}) {
  const given = { ...env, CAIRN_HOOK_TIMEOUT: "60", ...more };
  const models = openModels(loadSettings({ home }, given), given, plainLog("silent"), sharing);
  onTestFinished(() => models.close());
  return models;
}

/** A stdio server that nobody has called. */
async function host(home: string) {
  const before = new Places(home).names();
  const server = launch([], { home, env });
  const added = () => new Places(home).names().filter((name) => !before.includes(name));
  await vi.waitFor(() => expect(added()).toHaveLength(1), PATIENTLY);
  return { ...server, address: new Places(home).address(added()[0]) };
}

const megabytes = (pid: number) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

describe.skipIf(process.platform === "win32")("one model for the machine", () => {
  modelTest(
    "a server that was never called gives the vectors, word signs and scores of a process's own models",
    async () => {
      const home = scratchFolder();
      await host(home);
      const own = modelsWith(env);
      const [expected] = await own.embedder.embed([ALLERGY], "query");
      const [served] = await modelsAs("guest", home).embedder.embed([ALLERGY], "query");
      expect(served.reduce((sum, value, index) => sum + value * expected[index], 0)).toBeGreaterThan(0.99);
      expect(served.byWord.words).toEqual(expected.byWord.words);
      expect(served.byWord.signs).toBeInstanceOf(Uint32Array);
      expect(served.byWord.signs).toHaveLength(expected.byWord.signs.length);
      const [fitting, other] = await modelsAs("borrower", home).reranker.score("any allergies?", [
        ALLERGY,
        "Rows a boat",
      ]);
      expect(fitting).toBeGreaterThan(other);
    },
  );

  modelTest.skipIf(process.platform !== "linux")(
    "of servers that start at once and all recall, one loads the model",
    async () => {
      const home = scratchFolder();
      const options = { home, env: localModelEnv };
      await cairnJson(["remember", "Mira", ALLERGY], options);
      const windows = await Promise.all([connect(options), connect(options), connect(options)]);
      for (const reply of await Promise.all(windows.map(({ call }) => call("recall", { query: "nut reactions" }))))
        expect(reply).toMatchObject({ results: expect.arrayContaining([expect.objectContaining({ text: ALLERGY })]) });
      const [least, middle, most] = windows.map(({ client }) => megabytes(client.transport.pid)).sort((a, b) => a - b);
      expect(most - middle).toBeGreaterThan(60);
      expect(middle - least).toBeLessThan(40);
    },
  );

  modelTest(
    "a query goes ahead of another process's documents, which survive the host's death in mid-call",
    async () => {
      const home = scratchFolder();
      const [first, second] = [await host(home), await host(home)];
      const [bulk, asker] = [modelsAs("guest", home).embedder, modelsAs("guest", home).embedder];
      await bulk.embed(["."], "query");
      let done = false;
      const documents = bulk.embed(LONG_TEXTS, "document").finally(() => {
        done = true;
      });
      await bulk.embed(["."], "query");
      await asker.embed(["tides"], "query");
      expect(done).toBe(false);
      await first.kill();
      expect((await documents).map(({ length }) => length)).toEqual(LONG_TEXTS.map(() => 384));
      await second.kill();
      await expect(asker.embed(["tides"], "query")).rejects.toMatchObject({ code: "model_not_served" });
    },
  );

  modelTest("a window's recall goes by meaning when the host is killed under it", async () => {
    const home = scratchFolder();
    const first = await host(home);
    const window = await connect({ home, env: localModelEnv });
    await window.call("remember", { facts: [{ about: "Mira", text: ALLERGY }] });
    await window.call("recall", { query: "nut reactions" });
    first.child.kill("SIGSTOP");
    const recalling = window.call("recall", { query: "nut reactions" });
    await window.call("open", { names: ["Mira"] });
    await first.kill();
    const reply = await recalling;
    expect(JSON.stringify(reply)).toContain(ALLERGY);
    expect(JSON.stringify(reply)).not.toContain("words only");
  });

  modelTest("a stopped host is passed over, and used again once it goes on", async () => {
    const home = scratchFolder();
    const { child } = await host(home);
    const guest = modelsAs("guest", home).embedder;
    child.kill("SIGSTOP");
    await expect(guest.embed(["tea"], "query")).rejects.toMatchObject({ code: "model_not_served" });
    expect(await modelsAs("borrower", home).embedder.embed(["tea"], "query")).toHaveLength(1);
    child.kill("SIGCONT");
    await vi.waitFor(() => guest.embed(["tea"], "query"), PATIENTLY);
  });

  modelTest("a host ends with its client, whoever is connected, and leaves no socket", async () => {
    const home = scratchFolder();
    const { child, finished, address } = await host(home);
    expect(statSync(join(home, "run")).mode & 0o777).toBe(0o700);
    expect(statSync(address).mode & 0o777).toBe(0o600);
    const garbled = connectTo(address).resume();
    garbled.write("GET / HTTP/1.1\r\n\r\n");
    await vi.waitFor(() => expect(garbled.destroyed).toBe(true), PATIENTLY);
    const { embedder } = modelsAs("borrower", home);
    await embedder.embed(["."], "query");
    const documents = embedder.embed(LONG_TEXTS.slice(0, 10), "document");
    child.stdin.end();
    expect(await finished).toMatchObject({ code: 0 });
    expect(readdirSync(join(home, "run"))).toEqual([]);
    expect(await documents).toHaveLength(10);
  });

  modelTest("another version's host is not used, and its socket is removed once it is dead", async () => {
    const home = scratchFolder();
    const { address, kill } = await host(home);
    const foreign = join(home, "run", "00000000-000000001-abcdef");
    renameSync(address, foreign);
    await expect(modelsAs("guest", home).embedder.embed(["tea"], "query")).rejects.toThrow("No running Cairn");
    await kill();
    await host(home);
    await vi.waitFor(() => expect(existsSync(foreign)).toBe(false), PATIENTLY);
  });

  modelTest("a folder that others can enter is not trusted", async () => {
    const home = scratchFolder();
    await host(home);
    chmodSync(join(home, "run"), 0o777);
    await expect(modelsAs("guest", home).embedder.embed(["tea"], "query")).rejects.toThrow("No running Cairn");
  });

  modelTest("a folder whose path is too long for a socket is served, and no other with it", async () => {
    const [home, other] = ["a", "b"].map((letter) => join(scratchFolder(), letter.repeat(120)));
    mkdirSync(home);
    const { child, finished } = await host(home);
    expect(await modelsAs("guest", home).embedder.embed(["tea"], "query")).toHaveLength(1);
    expect(new Places(other).names()).toEqual([]);
    child.stdin.end();
    await finished;
  });

  modelTest("the library, commands and hooks serve nobody, and a command works with no host", async () => {
    const home = scratchFolder();
    const library = await openCairn({ home, env: localModelEnv });
    onTestFinished(() => library.close());
    await library.remember({ facts: [{ about: "Mira", text: ALLERGY }] });
    expect(JSON.stringify(await library.recall({ query: "nut reactions" }))).toContain(ALLERGY);
    const options = { home, env: localModelEnv };
    expect(JSON.stringify(await cairnJson(["recall", "nut reactions"], options))).toContain(ALLERGY);
    const stdin = JSON.stringify({ prompt: "Is Mira allergic to peanuts?" });
    const hook = await cairn(["hook", "prompt", "--client", "claude-code"], { ...options, stdin });
    expect(hook).toMatchObject({ stdout: expect.stringContaining(ALLERGY), stderr: "" });
    expect(existsSync(join(home, "run"))).toBe(false);
  });

  modelTest("a hook sends no prompt to a provider", () => {
    expect(
      modelsAs("guest", scratchFolder(), { CAIRN_EMBEDDINGS: "openai:text-embedding-3-small" }).embedder,
    ).toBeUndefined();
  });
});
