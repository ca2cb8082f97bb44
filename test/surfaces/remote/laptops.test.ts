import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ARRIVAL_MS, liftArrivalLimit, limitArrival } from "../../../src/surfaces/http/arrival.ts";
import { databases } from "../../support/databases.ts";
import { cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

describe.each(databases)("laptops that share a server on $name", { timeout: 60_000 }, ({ createDatabase }) => {
  async function start() {
    const server = await serve({ db: await createDatabase(), env: { TZ: "Etc/GMT+12" } });
    const token = await server.token("owner", { user: "mira" });
    const home = scratchFolder();
    /** All have this machine's host name and paths, and each has a folder of its own for Cairn. */
    const laptop = (options: object, TZ = "UTC") => {
      const env = { CAIRN_SERVER: server.url, CAIRN_TOKEN: token, CAIRN_HOME: scratchFolder(), TZ };
      return (...args: string[]) => cairnJson(args, { home, env, ...options });
    };
    return { home, laptop };
  }

  test("keep their own sources and repositories, with one host name and path", async () => {
    const { home, laptop } = await start();
    const cwd = join(home, "app");
    const [one, other] = [laptop({ cwd }), laptop({ cwd })];
    function lay(name: string): void {
      rmSync(cwd, { recursive: true, force: true });
      for (const folder of [".git", "notes"]) mkdirSync(join(cwd, folder), { recursive: true });
      writeFileSync(join(cwd, "notes", `${name}.md`), `All about the ${name}.`);
    }
    lay("kiln");
    await one("import", "notes", "--project", "me");
    await one("remember", "Kiln", "Fires to cone 6", "--project", "auto");
    lay("loom");
    expect((await other("import", "notes", "--project", "me")).removed).toBeUndefined();
    expect(JSON.stringify(await other("recall", "cone", "--project", "auto"))).not.toContain("Fires");
    expect(JSON.stringify(await one("recall", "cone", "--project", "auto"))).toContain("Fires");
  });

  test("have their own yesterday", async () => {
    const { laptop } = await start();
    // 26 hours ahead of the server, so never on its day.
    const run = laptop({ project: "work" }, "Etc/GMT-14");
    await run("remember", "Kiln", "Fires to cone 6");
    const today = new Date(Date.now() + 14 * 3600e3 - 60e3).toISOString().slice(0, 10);
    expect(JSON.stringify(await run("recall", "--since", today))).toContain("Fires");
  });
});

test("only an upload that was let in may take long to arrive", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const server = createServer(limitArrival).listen(0, "127.0.0.1");
  onTestFinished(() => {
    vi.useRealTimers();
    server.close().closeAllConnections();
  });
  await once(server, "listening");
  async function begin() {
    request({ host: "127.0.0.1", port: server.address().port, method: "POST" })
      .on("error", () => {})
      .write("{");
    return (await once(server, "request"))[0];
  }
  const [stranger, upload] = [await begin(), await begin()];
  liftArrivalLimit(upload);
  vi.advanceTimersByTime(ARRIVAL_MS);
  expect([stranger.socket.destroyed, upload.socket.destroyed]).toEqual([true, false]);
});
