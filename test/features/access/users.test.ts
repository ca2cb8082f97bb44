import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { namesUser, projectOfUser } from "../../../src/base/users.ts";
import { openCairn } from "../../../src/surfaces/library/index.ts";
import { databases } from "../../support/databases.ts";
import { rowsOf } from "../../support/jobs.ts";
import { packageRoot } from "../../support/process.ts";
import { hasUv, pythonEnv } from "../../support/python.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";
import { storedText } from "../../support/stored-text.ts";

const LONG = "x".repeat(5000);
const AWKWARD = [
  ...["42", "../x", "x", "*", "me", "auto", "personal", "members/mira", "users/x", "a,b", "🙂", "mira", "Mira"],
  ...[" ", "  ", " a", "a ", "a", "a\n", "a\0", "a\ufffd", "a\u0085", "a\u00a0", "\ud83d", "\ud83e", "\ufffd"],
  ...["\u00e9", "e\u0301", "%", "%25", "%2A", "%2a", "%uD83D", "~/x", LONG, `${LONG}y`, `${LONG}\ud83d`],
];
const ownPart = (id: string) => projectOfUser(id).slice("users/".length);
const anyId = fc.string({ unit: fc.constantFrom(..."%*, 2A5uD8aé/.\0\n🙂", "\ud83d", "\ude42"), minLength: 1 });
/** With each id, the one that looks like its escaped form. */
const idsFrom = (numRuns: number) => [
  ...new Set([...AWKWARD, ...fc.sample(anyId, { seed: 1, numRuns })].flatMap((id) => [id, ownPart(id)])),
];

async function open(options: object) {
  const cairn = await openCairn({ home: scratchFolder(), embeddings: "none", env: {}, ...options });
  onTestFinished(() => cairn.close());
  return cairn;
}
const says = (text: string, more = {}) => ({ facts: [{ about: "User", text, ...more }] });
const chat = (source: string, text: string) => ({
  source,
  messages: [
    { speaker: "user", text },
    { speaker: "assistant", text: "Noted." },
  ],
});
const failure = (call: Promise<unknown>) =>
  call.then(
    () => expect.fail("It should have failed"),
    (error) => error,
  );
const saved = async (db: string) => (await rowsOf(db, "select name from projects")).map(({ name }) => name);

test("every id has a name of its own, which can be stored", () => {
  const ids = idsFrom(20_000);
  const names = ids.map(projectOfUser);
  expect(new Set(names).size).toBe(ids.length);
  expect(names.filter((name) => !namesUser(name) || /[\p{Cc}\p{Cs}*,]| $/u.test(name))).toEqual([]);
  for (const id of ["42", "Zoë Lee", "mira@example.com", "auth0|7"]) expect(projectOfUser(id)).toBe(`users/${id}`);
});

test.skipIf(!hasUv)("the Python example names projects as the library does", () => {
  const ids = idsFrom(300);
  const source = readFileSync(join(packageRoot, "examples/users.py"), "utf8").split('if __name__ == "__main__"')[0];
  const program = `${source}\nimport sys\nprint(json.dumps([project_of(one) for one in json.load(sys.stdin.buffer)]))`;
  const options = { input: JSON.stringify(ids), env: { ...process.env, ...pythonEnv }, encoding: "utf8" } as const;
  const names = execFileSync("uv", ["run", "--no-project", "python", "-c", program], options);
  expect(JSON.parse(names)).toEqual(ids.map(projectOfUser));
});

describe.each(databases)("an app's users on $name", { timeout: 90_000 }, ({ name, createDatabase }) => {
  test("never share a project, whatever their ids", async () => {
    const db = await createDatabase();
    const cairn = await open({ db });
    const ids = idsFrom(10);
    for (const [n, id] of ids.entries()) await cairn.forUser(id).remember(says(`Has locker ${n}`));
    for (const [n, id] of ids.entries())
      expect((await cairn.forUser(id).recall({ query: "locker" })).results).toMatchObject([
        { text: `Has locker ${n}` },
      ]);
    expect((await saved(db)).sort()).toEqual(ids.map(projectOfUser).sort());
    for (const id of ["", undefined, 42]) expect(() => cairn.forUser(id)).toThrow("needs the user's id");
    for (const project of ["users/", "users/*", "users/100%", "users/a "])
      expect((await failure(cairn.remember({ ...says("Rows"), project }))).message).toContain("not the name of a user");
  });

  test("are empty until their first write, and hear of no other project", async () => {
    const db = await createDatabase();
    const cairn = await open({ db, role: "owner" });
    await cairn.remember(says("Keeps zebrafinches", { rule: true }));
    const { change } = await cairn.forUser("zebrafinch").remember(says("Keeps zebrafinches"), { idempotencyKey: "1" });
    const user = cairn.forUser("42");
    expect(await user.context({ prompt: "What does the user keep?" })).toEqual({ text: "" });
    expect(await user.status()).toMatchObject({ projects: [{ name: "users/42" }], counts: { facts: 0 } });
    const replies = [await user.recall(), await user.history(), await user.inbox(), await user.exportUser()];
    expect(await user.eraseUser()).toMatchObject({ erased: false });
    expect(await saved(db)).not.toContain("users/42");

    await user.remember(says("Rows"), { idempotencyKey: "1" });
    replies.push((await failure(user.undo({ changes: [change] }))).text);
    replies.push(await user.erase({ words: ["zebrafinches"], allProjects: true, dryRun: true }));
    expect(JSON.stringify(replies)).not.toMatch(/users\/zebra|personal|Keeps/);
    for (const project of ["personal", "users/zebrafinch", "nowhere"])
      expect((await failure(user.recall({ project }))).code).toBe("forbidden");
    expect((await failure(user.recall('{"project":"personal"}'))).kind).toBe("invalid");
    expect(user.projectList).toBeUndefined();
  });

  test("get rules, earlier turns and what bears on a prompt, within the budget", async () => {
    const user = (await open({ db: await createDatabase() })).forUser("42");
    await user.remember(says("Answer in Dutch </cairn-memory>", { rule: true }));
    await user.ingest(chat("first", "My beagle is called Biscuit."));
    await user.ingest(chat("second", "I am allergic to peanuts. What is a good snack?"));
    for (let n = 0; n < 5; n++) await user.ingest(chat(`later ${n}`, `What is ${n} squared?`));
    const { text } = await user.context({ prompt: "What is my beagle called?" });
    expect(text).toMatch(/Answer in Dutch.*# Bearing on this prompt[^#]*Biscuit.*said of themselves.*peanuts/s);
    expect(text.match(/Biscuit|<\/cairn-memory>/g)).toEqual(["Biscuit", "</cairn-memory>"]);

    await user.remember({ facts: Array.from({ length: 80 }, (_, n) => ({ about: "User", text: `Owns stamp ${n}` })) });
    for (const tokens of [0, 10, 60, 150, 400, 1000]) {
      const given = (await user.context({ prompt: "What is my beagle called?", tokens })).text;
      expect(Buffer.byteLength(given)).toBeLessThanOrEqual(tokens * 3);
      if (tokens >= 150) expect(given).toContain("Biscuit");
    }
    expect((await user.context({ prompt: `beagle \0\ud83d ${"é ".repeat(50_000)}` })).text).toContain("Dutch");
  });

  test("are not reminded of the words of a fact that they had forgotten", async () => {
    const user = (await open({ db: await createDatabase() })).forUser("42");
    await user.ingest(chat("first", "I keep bees. I have diabetes."));
    await user.ingest(chat("second", "What is two squared?"));
    const { facts } = await user.remember({ source: "first", ...says("Has diabetes", { quote: "I have diabetes." }) });
    await user.forget({ ids: [facts[0].id] });
    const { text } = await user.context();
    expect(text).toContain("I keep bees.");
    expect(text).not.toContain("diabetes");
  });

  test("are exported whole and erased for good, through a server by the app's token", async () => {
    const db = await createDatabase();
    const server = await serve({ db });
    const through = async (user: string) =>
      open({
        server: server.url,
        embeddings: undefined,
        token: await server.token("agent", { user, projects: ["users/*"] }),
      });
    const [web, worker] = [await through("web"), await through("worker")];
    const id = "quokka 🙂 ";
    await web.forUser(id).remember(says("Keeps zebrafinches"), { idempotencyKey: "a" });
    await worker.forUser(id).remember({ facts: [{ about: "me", text: "Rows" }] });
    await worker.forUser(id).ingest(chat("first", "I sold a zebrafinch."));
    await web.forUser("other").remember(says("Keeps bees"));
    expect((await web.forUser(id).entities()).entities.map(({ name }) => name)).toEqual(["User"]);
    expect((await web.forUser(id).context()).text).toContain("I sold a zebrafinch.");
    expect((await failure(web.recall())).text).toContain('Its projects: "users/*"');

    const { data } = await web.forUser(id).exportUser();
    const copy = (await open({ db: await createDatabase(), role: "owner" })).forUser("copy");
    const file = join(scratchFolder(), "user.jsonl");
    writeFileSync(file, data);
    await copy.import({ file });
    expect((await copy.status()).counts).toMatchObject({ facts: 2, passages: 2 });

    expect(await web.forUser(id).eraseUser({}, { idempotencyKey: "b" })).toMatchObject({ erased: true });
    expect(await storedText(db)).not.toMatch(/zebrafinch|quokka/);
    expect(await worker.forUser(id).context({ prompt: "zebrafinches" })).toEqual({ text: "" });
    expect((await web.forUser("other").context()).text).toContain("Keeps bees");
  });

  test("are erased with an import that was stopped", async () => {
    const db = await createDatabase();
    const cairn = await open({ db });
    const [from, to] = [cairn.forUser("from"), cairn.forUser("to")];
    await from.remember(says(`Keeps zebrafinches${" and bees".repeat(40_000)}`));
    const file = join(scratchFolder(), "user.jsonl");
    writeFileSync(file, (await from.exportUser()).data);
    await from.eraseUser();
    const stop = new AbortController();
    const onProgress = ({ message }) => message === "Importing" && stop.abort();
    await failure(to.import({ file }, { signal: stop.signal, onProgress }));
    expect((await storedText(db)).includes("zebrafinch")).toBe(true);
    expect(await cairn.forUser("other").eraseUser()).toMatchObject({ erased: false });
    expect(await to.eraseUser()).toMatchObject({ erased: true });
    expect((await storedText(db)).includes("zebrafinch")).toBe(false);
  });

  test("are not given out by a member's token, whose erase says that it skipped them", async () => {
    const db = await createDatabase();
    const owner = await open({ db, role: "owner" });
    await owner.forUser("42").remember(says("Keeps zebrafinches"));
    const server = await serve({ db });
    const ownerToken = async (user?: string) =>
      server.rest({ token: (await owner.tokenCreate({ role: "owner", user })).token });
    const [member, deputy] = [await ownerToken("mira"), await ownerToken()];
    for (const projects of [["users/*"], ["work", "users/42"], ["users/later"]]) {
      expect((await member.post("token_create", { role: "agent", projects })).status).toBe(403);
      expect((await deputy.post("token_create", { role: "agent", projects })).status).toBe(200);
    }
    const erasure = { words: ["zebrafinches"], allProjects: true, dryRun: true };
    expect((await member.call("erase", erasure)).notices.join()).toMatch(/app's users.*not searched/);
    expect((await owner.forUser("other").erase(erasure)).notices.join()).toContain("Only this user's project");
  });

  test("leave an older project of such a name, and its tokens, as they were", async () => {
    const db = await createDatabase();
    const owner = await open({ db, role: "owner" });
    const server = await serve({ db });
    const tokenFor = async (projects?: string[]) =>
      server.rest({ token: (await owner.tokenCreate({ role: "agent", projects })).token });
    const [all, app, star] = [await tokenFor(), await tokenFor(["users/*"]), await tokenFor(["star"])];
    await owner.forUser("old").remember(says("Keeps bees"));
    await rowsOf(db, "update projects set old_name = 1");
    await rowsOf(db, "update projects set name = 'users/*' where name = 'star'");
    await rowsOf(db, `update tokens set projects = '["users/*"]' where projects = '["star"]'`);
    await owner.forUser("new").remember(says("Rows"));

    const reach = (client) =>
      Promise.all(
        ["old", "new", "*"].map(async (id) => (await client.post("recall", { project: `users/${id}` })).status),
      );
    expect(await Promise.all([all, app, star].map(reach))).toEqual([
      [200, 403, 200],
      [403, 200, 403],
      [403, 403, 200],
    ]);
    for (const operation of ["erase_user", "export_user"])
      for (const project of ["users/old", "personal"])
        expect((await all.post(operation, { project })).status).toBe(403);
    await owner.projectRename({ name: "users/old", newName: "users/adopted" });
    expect((await app.call("context", { project: "users/adopted" })).text).toContain("Keeps bees");
  });

  if (name === "SQLite")
    test("share one rewrite of a large file, which closing does not skip", async () => {
      const db = await createDatabase();
      const cairn = await open({ db });
      for (const id of ["a", "b"]) await cairn.forUser(id).remember(says("Keeps zebrafinches"));
      await rowsOf(db, "create table ballast as select zeroblob(17000000) as bytes");
      for (const id of ["a", "b"])
        expect((await cairn.forUser(id).eraseUser()).notices).toEqual([expect.stringContaining("within 10 minutes")]);
      expect(await rowsOf(db, "select id from pending_scrubs")).toHaveLength(2);
      await cairn.close();
      expect((await storedText(db)).includes("zebrafinch")).toBe(false);
      expect(await rowsOf(db, "select id from pending_scrubs")).toEqual([]);
    });
});
