import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { linesOf, range, recall, remember } from "../../support/graph.ts";
import { actAs } from "../../support/owner.ts";
import { cairnJson } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

function git(cwd: string, ...args: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"];
  execFileSync("git", [...identity, ...args], { cwd, env: { PATH: process.env.PATH, HOME: cwd }, stdio: "pipe" });
}

function createRepository(folder: string) {
  mkdirSync(join(folder, "src/deep"), { recursive: true });
  git(folder, "init");
  git(folder, "commit", "--allow-empty", "--message", "Start");
  return folder;
}

describe.each(databases)("projects on $name", ({ createDatabase }) => {
  test("searches, reads, links, deletes and undos never cross, and a big project starves no other", async () => {
    const db = await createDatabase();
    const [work, hobby] = await Promise.all(["clients/api", "hobby/api"].map((project) => connect({ db, project })));
    const asides = range(3).map((n) => `On day ${n} we talked about lunch, the weather and a deploy`);
    await remember(work, ...range(500).map((n) => ({ about: "Config", text: `Deploy ${n}` })));
    await remember(work, { about: "Config", relation: "guards", to: "Vault" });
    await work.call("ingest", { source: "runbook", text: "Deploy, deploy, deploy." });
    const { change } = await remember(hobby, ...asides.map((text) => ({ about: "Config", text })));
    const { counts } = await work.call("status");

    const found = await recall(hobby, "deploy", { limit: 5 });
    expect(found.map(({ text }) => text).sort()).toEqual(asides.map((text) => expect.stringContaining(text)));
    expect(await linesOf(hobby, "Config")).toEqual(asides);
    expect(await recall(hobby, "Vault")).toEqual([]);
    expect((await hobby.call("explore", { from: "Config" })).relations).toEqual([]);
    expect((await hobby.call("history")).changes).toMatchObject([{ id: change }]);

    const forgot = await hobby.call("forget", { names: ["Config", "Vault"], source: "runbook" });
    expect(forgot.missing).toEqual(["Vault", "runbook"]);
    await hobby.call("undo", { changes: [change], cascade: true });
    expect((await work.call("status")).counts).toEqual(counts);
    expect(await recall(work, "deploy", { limit: 5 })).toHaveLength(5);
  });

  test("a call may name a known project; an unknown one fails and lists the known", async () => {
    const db = await createDatabase();
    await cairnJson(["remember", "Hive", "Hums"], { db, project: "apiary" });
    const server = await connect({ db });
    const facts = [{ about: "Hive", text: "Swarmed in May" }];

    await server.call("remember", { project: "apiary", facts });
    expect(await linesOf(server, "Hive", { project: "apiary" })).toEqual(["Hums", "Swarmed in May"]);
    expect((await server.call("open", { names: ["Hive"] })).missing).toEqual(["Hive"]);

    expect(await server.refusal("remember", { project: "apairy", facts })).toMatch(/apairy.*apiary/s);
    expect(await server.refusal("recall", { project: "apairy" })).toMatch(/apairy.*apiary/s);
    expect((await server.call("status")).projects.map(({ name }) => name).sort()).toEqual(["apiary", "personal"]);
  });

  test("auto gives a repository, its subfolders and its worktrees one project, and a namesake another", async () => {
    const db = await createDatabase();
    const root = scratchFolder();
    const [work, hobby] = ["clients/api", "hobby/api"].map((path) => createRepository(join(root, path)));
    git(work, "worktree", "add", join(root, "hotfix"));
    await cairnJson(["remember", "Config", "Lives in the vault"], { db, project: "auto", cwd: work });

    const folders = [join(work, "src/deep"), join(root, "hotfix"), hobby];
    const opened = await Promise.all(folders.map((cwd) => cairnJson(["open", "Config"], { db, project: "auto", cwd })));
    expect(opened.map(({ missing }) => missing)).toEqual([[], [], ["Config"]]);
  });

  test("auto gives a submodule its repository's project, and a bare repository its worktrees'", async () => {
    const db = await createDatabase();
    const root = scratchFolder();
    const [app, lib] = ["app", "lib"].map((name) => createRepository(join(root, name)));
    const local = ["-c", "protocol.file.allow=always", "submodule"];
    git(app, ...local, "add", lib, "vendor/lib");
    git(join(app, "vendor/lib"), ...local, "add", lib, "inner");
    git(join(app, "vendor/lib"), "worktree", "add", join(root, "lib-fix"));
    git(app, "worktree", "add", join(root, "app-fix"));
    git(join(root, "app-fix"), ...local, "add", lib, "extra");
    git(root, "clone", "--bare", lib, "shop/.bare");
    scratchFile("shop/.git", "gitdir: ./.bare\n", root);
    git(join(root, "shop"), "worktree", "add", "one");
    git(root, "clone", "--bare", lib, "tool.git");
    git(join(root, "tool.git"), "worktree", "add", "main");
    git(root, "clone", "--separate-git-dir", join(root, "apart.git"), lib, "apart");
    // With their origin, these would all be one repository.
    for (const clone of ["shop/.bare", "tool.git", "apart"]) git(join(root, clone), "remote", "remove", "origin");

    const expected = {
      app: ["app/vendor/lib", "app/vendor/lib/inner", "lib-fix", "app-fix/extra"],
      "shop/.bare": ["shop", "shop/one", "shop/.bare"],
      "tool.git": ["tool.git", "tool.git/main"],
      lib: ["lib"],
      apart: ["apart"],
    };
    for (const [project, folders] of Object.entries(expected)) {
      for (const folder of folders) {
        const { call } = await actAs("agent", db, { project: "auto", env: { CAIRN_WORKSPACE: join(root, folder) } });
        expect((await call("status")).project.endsWith(`/${project}`), folder).toBe(true);
      }
    }
  });

  test("under auto, recall also searches personal and labels those results", async () => {
    const db = await createDatabase();
    await cairnJson(["remember", "Me", "Indents with tabs"], { db });
    const server = await connect({ db, project: "auto", cwd: createRepository(scratchFolder()) });
    await remember(server, { about: "Style", text: "Indents with spaces" });

    const results = await recall(server, "indent");
    expect(Object.fromEntries(results.map(({ about, project }) => [about, project]))).toStrictEqual({
      User: "personal",
      Style: undefined,
    });
    expect((await server.call("open", { names: ["Me"] })).entities).toMatchObject([
      { name: "User", facts: [{ text: "Indents with tabs" }] },
    ]);
  });
});
