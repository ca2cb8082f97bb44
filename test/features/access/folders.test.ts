import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { App, settingsFor } from "../../../src/app.ts";
import { operations } from "../../../src/catalog.ts";
import { brief } from "../../../src/features/context/index.ts";
import { findOp } from "../../../src/ops/invoke.ts";
import { placeToHeader } from "../../../src/settings/place.ts";
import { placeFromHeader } from "../../../src/settings/place-schema.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

const API = "git:github.com/acme/api";
const URL = "git@github.com:acme/api.git";
const fact = (text: string) => ({ facts: [{ about: "api", text }] });

function repository(url?: string, folder = join(scratchFolder(), "api")) {
  mkdirSync(join(folder, ".git"), { recursive: true });
  writeFileSync(join(folder, ".git", "config"), url ? `[remote "origin"]\n\turl = ${url}\n` : "");
  return folder;
}

describe.each(databases)("a repository's folders on $name", ({ createDatabase }) => {
  async function start() {
    const db = await createDatabase();
    const owner = await actAs("owner", db);
    async function inside(folder: string, name: string, input = {}) {
      const agent = await actAs("agent", db, { project: "auto", env: { CAIRN_WORKSPACE: folder } });
      return agent.call(name, input).finally(agent.close);
    }
    const projectIn = async (folder: string) => (await inside(folder, "status")).project;
    const texts = async (project: string) =>
      (await owner.call("open", { project, names: ["api"] })).entities[0].facts.map(({ text }) => text).sort();
    return { db, owner, inside, projectIn, texts, news: async () => (await owner.call("status")).folders };
  }

  test("two clones have one project, and the owner is told of the second until they accept it", async () => {
    const { owner, inside, texts, news } = await start();
    await inside(repository(URL), "remember", fact("Uses pnpm"));
    const second = repository("https://mira:hunter2@github.com/Acme/api/");
    expect(await inside(second, "status")).toMatchObject({
      project: API,
      notices: [expect.stringContaining("is new")],
    });
    expect(await news()).toBeUndefined();
    expect((await inside(second, "remember", fact("Runs on Fly"))).notices.join()).toContain("has joined");
    expect(await texts(API)).toEqual(["Runs on Fly", "Uses pnpm"]);
    const told = [{ project: API, path: second, origin: "github.com/acme/api", news: "joined" }];
    expect([await news(), (await owner.call("inbox")).folders]).toMatchObject([told, told]);
    expect(JSON.stringify(await inside(second, "status"))).not.toContain(second);
    const [{ id }] = await news();
    const unseen = repository(URL);
    await inside(unseen, "remember", fact("Runs on Fly"));
    expect((await owner.call("projectFolders", { accept: true, ids: [id] })).accepted).toBe(1);
    expect(await news()).toMatchObject([{ path: unseen }]);
    expect((await owner.call("projectFolders", { accept: true })).accepted).toBe(1);
    await inside(second, "remember", fact("Has tests"));
    expect(await news()).toBeUndefined();
  });

  test("it keeps its project as it moves and gains a remote, and its old path begins another", async () => {
    const { owner, inside, projectIn, news } = await start();
    const first = repository();
    await inside(first, "remember", fact("Uses pnpm"));
    const moved = `${first}-2`;
    renameSync(first, moved);
    await inside(moved, "remember", fact("Has moved"));
    expect(await news()).toMatchObject([{ project: first, path: moved, news: "moved" }]);
    expect(await projectIn(repository(undefined, first))).toBe(`${first} (2)`);
    await inside(repository(URL, moved), "remember", fact("Was pushed"));
    expect(await projectIn(repository(URL))).toBe(first);
    repository("git@gitlab.com:acme/api", moved);
    expect(await projectIn(moved)).toBe(first);
    await owner.call("projectFolders", { detach: (await news())[0].id });
    expect(await projectIn(moved)).toBe("git:gitlab.com/acme/api");
  });

  test("another repository at the same path has its own", async () => {
    const { inside, projectIn } = await start();
    const folder = repository(URL);
    await inside(folder, "remember", fact("Uses pnpm"));
    renameSync(folder, `${folder}-old`);
    expect(await projectIn(repository("git@github.com:acme/web", folder))).toBe("git:github.com/acme/web");
    rmSync(folder, { recursive: true });
    expect(await projectIn(repository(URL, folder))).toBe(API);
  });

  test("projects under paths keep their names and stay apart, until a merge that loses nothing", async () => {
    const { db, owner, inside, projectIn, texts } = await start();
    const [one, two] = [repository(URL), repository(URL)];
    await (await actAs("agent", db, { project: one })).call("remember", fact("Uses pnpm"));
    const { facts } = await (await actAs("agent", db, { project: two })).call("remember", fact("Runs on Fly"));
    await owner.call("pin", { project: two, ids: [facts[0].id] });
    await inside(one, "remember", fact("Has tests"));
    expect([await projectIn(one), await projectIn(two)]).toEqual([one, two]);

    const { archive, skipped } = await owner.call("projectMerge", { name: two, into: one });
    expect([skipped, await projectIn(two), await projectIn(one)]).toEqual([[], one, one]);
    expect(await texts(one)).toEqual(["Has tests", "Runs on Fly", "Uses pnpm"]);
    expect(JSON.stringify(await owner.call("open", { project: one, names: ["api"] }))).toContain("pinned");
    expect((await owner.call("history", { project: archive })).changes).toHaveLength(2);
    expect(await owner.failure("projectMerge", { name: one, into: one })).toBe("invalid_input");
  });

  test("folders follow a rename and a copy, outlast an erase, and go with their project", async () => {
    const { owner, inside, projectIn } = await start();
    await inside(repository("git@github.com:zebrafinch/api"), "remember", fact("Uses pnpm"));
    const clone = repository("https://github.com/zebrafinch/api");
    await owner.call("projectRename", { name: await projectIn(clone), newName: "billing" });
    const copy = await createDatabase();
    await owner.call("copy", { to: copy });
    expect((await (await actAs("owner", copy)).call("projectFolders")).folders).toMatchObject([{ project: "billing" }]);
    await owner.call("erase", { project: "billing", words: ["zebrafinch"] });
    expect(JSON.stringify(await owner.call("projectFolders"))).not.toContain("zebrafinch");
    expect(await projectIn(clone)).toBe("billing");
    await owner.call("projectRename", { name: "billing", newName: "personal" });
    expect(await projectIn(clone)).toBe("git:github.com/zebrafinch/api");
    await owner.call("projectDelete", { name: "personal", confirm: true });
    expect((await owner.call("projectFolders")).folders).toEqual([]);
  });

  async function server() {
    const { db, owner } = await start();
    const app = await App.open(await settingsFor({ db, home: scratchFolder(), embeddings: "none" }, {}));
    onTestFinished(() => app.close());
    const as = (user: string, at: object, projects?: string[]) => ({
      caller: {
        client: "test",
        connection: "one",
        role: "agent",
        credential: "token",
        remote: true,
        user,
        member: user,
        projects,
      },
      place: { project: "auto", repository: { path: "~/code/api", machine: "laptop", ...at } },
    });
    const call = async (name: string, input: object, how) =>
      (await app.call(findOp(operations, name), input, how)).result;
    const projectOf = async (how) => (await call("status", {}, how)).project;
    return { db, owner, app, as, call, projectOf };
  }

  test("a project under a path stays with whoever moved it to the server", async () => {
    const { db, owner, as, call, projectOf } = await server();
    const [recorded, bare, imported] = ["~/recorded", "~/bare", "~/imported"].map((path) => ({ path }));
    const local = { client: "test", connection: "one", role: "agent" };
    await call("remember", fact("Uses pnpm"), { ...as("", { ...recorded, mark: "one" }), caller: local });
    await (await actAs("agent", db, { project: bare.path })).call("remember", fact("Uses pnpm"));
    await owner.call("tokenCreate", { user: "mira", role: "owner" });
    const file = join(scratchFolder(), "project.jsonl");
    await cairn(["export", file, "--project", bare.path, "--as-owner"], { db });
    const { url } = await serve({ db });
    async function bring(user: string, project: string) {
      const { token } = await owner.call("tokenCreate", { user, role: "owner" });
      const args = ["import", file, "--project", project, "--server", url, "--as-owner"];
      expect(await cairn(args, { env: { CAIRN_TOKEN: token } })).toMatchObject({ code: 0 });
    }
    await bring("cy", imported.path);
    await bring("ben", recorded.path);

    for (const [at, mover] of [
      [recorded, "mira"],
      [bare, "mira"],
      [imported, "cy"],
    ] as const) {
      const ben = as("ben", { ...at, mark: `ben ${at.path}` });
      expect((await call("remember", fact("Is Ben's"), ben)).notices.join()).toContain("begins its own project");
      expect(await projectOf(ben)).toBe(`${at.path} (ben@laptop)`);
      await call("remember", fact("Has moved"), as(mover, at));
      expect(await projectOf(as(mover, at))).toBe(at.path);
      if (mover === "cy") expect(await projectOf(as("mira", at))).toBe(`${at.path} (mira@laptop)`);
    }
  });

  test("a caller with no private project is told the projects that it has", async () => {
    const { owner, as, call } = await server();
    await owner.call("projectCreate", { name: "billing" });
    await call("remember", { ...fact("Is private"), project: "me" }, as("ana", {}));
    const connector = { caller: { ...as("ana", {}).caller, member: undefined }, place: { project: "me" } };
    await expect(call("recall", {}, connector)).rejects.toThrow('which others can read: "billing".');
  });

  test("on a server a claim reaches no named project, nor past a token, and a path is one person's on one machine", async () => {
    const { owner, app, as, call, projectOf } = await server();

    await call("remember", fact("Uses pnpm"), as("ana", {}));
    expect(await Promise.all([as("ana", {}), as("bo", {}), as("ana", { machine: "desk" })].map(projectOf))).toEqual([
      "~/code/api (ana@laptop)",
      "~/code/api (bo@laptop)",
      "~/code/api (ana@desk)",
    ]);
    await owner.call("projectCreate", { name: "billing" });
    for (const origin of ["personal", "me", "members/ana", "users/ana", "billing"])
      expect(await projectOf(as("bo", { origin }))).toBe(`git:${origin}`);
    expect(() => placeFromHeader(placeToHeader(as("bo", { path: "billing" }).place))).toThrow("cannot be read");

    const origin = "github.com/acme/api";
    await call("remember", fact("Runs on Fly"), as("cy", { origin }));
    expect((await app.call(brief, {}, as("di", { origin }))).text()).toContain("This folder is new");
    const limited = as("bo", { origin }, ["billing"]);
    expect(await call("status", {}, limited)).toMatchObject({
      project: "members/bo",
      notices: [expect.stringContaining(API)],
    });
    await expect(call("recall", { project: API }, limited)).rejects.toThrow("not for project");
    await expect(call("recall", {}, { ...limited, place: { project: API } })).rejects.toThrow("not for project");
    expect(await projectOf({ ...as("bo", {}), place: { project: "auto" } })).toBe("members/bo");
  });
});
