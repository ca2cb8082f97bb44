// Follows docs/devices.md, by running its commands as they stand there.
import { execFile } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { blocksOf, read } from "./support/manual.ts";
import { cairnJson, commandLine, packageRoot } from "./support/process.ts";
import { scratchFolder } from "./support/scratch.ts";
import { serve } from "./support/serve.ts";

const ADDRESS = "https://memory.example.org";

test("two laptops' stores become one server's, with their history and secrets", async () => {
  const [pack, restore, start, makeMine, addSecond, connect, backUp] = blocksOf(read("docs/devices.md"), "sh");
  const [first, second, host, bin] = [scratchFolder(), scratchFolder(), scratchFolder(), scratchFolder()];
  writeFileSync(
    join(bin, "cairn"),
    `#!/bin/sh\nexec "${process.execPath}" "${join(packageRoot, "dist/cairn.js")}" "$@"\n`,
    { mode: 0o755 },
  );
  let url = ADDRESS;
  async function type(home: string, commands: string, input = "") {
    const { env } = commandLine([], { home, env: { PATH: [bin, process.env.PATH].join(delimiter) } });
    const running = promisify(execFile)("sh", ["-ec", commands.replaceAll(ADDRESS, url)], { cwd: home, env });
    running.child.stdin.end(input);
    return (await running).stdout;
  }
  const take = (from: string, name: string, to: string, as = name) => copyFileSync(join(from, name), join(to, as));
  await Promise.all(
    [
      [first, "tea", "Fly"],
      [second, "coffee", "Railway"],
    ].map(([home, drink, platform]) =>
      type(
        home,
        `cairn remember Mira "Likes ${drink}"
        cairn remember api "Ran on ${platform}" --project billing
        cairn undo --since 2020-01-01 --project billing
        cairn remember api "Is billed by ${platform}" --project billing
        cairn secret set ${platform} API_TOKEN --project billing --as-owner
        echo ${drink} | cairn secret set github GITHUB_TOKEN --as-owner`,
        `secret of ${platform}`,
      ),
    ),
  );
  const changesIn = async (project: string, options: object) =>
    (await cairnJson(["history"], { ...options, project })).changes.map(({ id }) => id);
  const before = await Promise.all([
    changesIn("personal", { home: first }),
    changesIn("billing", { home: first }),
    changesIn("billing", { home: second }),
  ]);

  await type(first, pack);
  take(first, "first.db", host);
  take(first, "secret.key", host, "first.key");
  take(second, "secret.key", host, "second.key");
  await type(host, restore);
  const server = await serve({ home: host, args: start.trim().split(" ").slice(2) });
  url = server.url;
  for (const laptop of [first, second]) for (const name of ["owner.token", "agent.token"]) take(host, name, laptop);
  await type(first, makeMine);
  const reported = await type(second, addSecond);
  expect(reported).not.toMatch(/cannot|key/i);
  expect(reported).toMatch(/Skipped line \d+: the secret "GITHUB_TOKEN" of "github"/);
  const kept = await cairnJson(["open", "Mira"], { home: second, db: join(second, "second.db") });
  expect(kept.entities[0].facts).toMatchObject([{ text: "Likes coffee" }]);

  const token = readFileSync(join(second, "agent.token"), "utf8").trim();
  const laptop = { home: second, env: { CAIRN_SERVER: url, CAIRN_TOKEN: token } };
  const after = await Promise.all(["me", "billing", "second/billing"].map((project) => changesIn(project, laptop)));
  for (const [index, ids] of before.entries()) expect(after[index]).toEqual(expect.arrayContaining(ids));
  const agent = server.rest({ token });
  const { projects } = await agent.call("project_list");
  expect(projects.map(({ name }) => name).sort()).toEqual(["billing", "members/mira", "second/billing"]);
  const said = async (project: string | undefined, name: string) =>
    (await agent.call("open", { project, names: [name] })).entities[0].facts.map(({ text }) => text).sort();
  expect(await said("me", "Mira")).toEqual(["Likes coffee", "Likes tea"]);
  expect(await said("billing", "api")).toEqual(["Is billed by Fly", "Is billed by Railway"]);
  expect(await said(undefined, "Mira")).toEqual(["Likes coffee", "Likes tea"]);
  expect(JSON.stringify((await agent.post("open", { project: "personal", names: ["Mira"] })).body)).not.toContain(
    "Likes",
  );

  await type(first, backUp);
  // A restore names the secrets that it cannot open: all without the keys, and none with the server's.
  const restored = (home: string) =>
    cairnJson(["restore", join(first, "server.db")], { home, db: join(scratchFolder(), "back.db") });
  expect(String((await restored(scratchFolder())).notices)).toMatch(/Fly.*Railway/s);
  expect((await restored(host)).notices).toBeUndefined();

  await type(second, connect.replace("setup", "setup cursor --yes"));
  const connected = { home: second, env: { CAIRN_SERVER: url } };
  expect(await changesIn("me", connected)).toEqual(after[0]);
}, 300_000);
