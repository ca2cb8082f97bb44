import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { machineName } from "../../../src/settings/machine.ts";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { filesIn, saidOf } from "../../support/vault.ts";

const SOON = { timeout: 30_000, interval: 100 };

/** Long enough to be a passage of its own. */
const about = (word) =>
  `The ${word} is kept in the shed. ${`Ask about the ${word} before the frost comes. `.repeat(5)}`.trim();
const prose = (...words) => `${words.map(about).join("\n\n")}\n`;
const note = (title, lines, front = "") =>
  `---\ntitle: ${title}\ntype: note\npermalink: ${title.toLowerCase()}\n${front}---\n${lines.map((line) => `- ${line}\n`).join("")}`;

function folderOf(files, name = "notes") {
  const folder = join(scratchFolder(), name);
  mkdirSync(folder, { recursive: true });
  const write = (path, text) => scratchFile(path, text, folder);
  for (const [path, text] of Object.entries(files)) write(path, text);
  return { folder, write, at: (path) => join(folder, path) };
}

/** Without the passages that only stand next to a match. */
async function found(actor, query) {
  const { results } = await actor.call("recall", { query, kinds: ["passage"], limit: 50 });
  return results.filter(({ text }) => query.split(" ").some((word) => text.includes(word)));
}
const sourcesWith = async (actor, query) =>
  [...new Set((await found(actor, query)).map(({ source }) => source))].sort();

/** All that a store says, without ids. */
async function contentsOf(actor) {
  const sources = {};
  for (const { name, title } of (await actor.call("sources", { limit: 100 })).sources) {
    const { passages } = await actor.call("source", { name, limit: 100 });
    sources[name] = [title, ...passages.map(({ text }) => text)];
  }
  const entities = {};
  for (const { name, type, tags = [] } of (await actor.call("entities", { limit: 100 })).entities)
    entities[name] = [type, tags.toSorted(), await saidOf(actor, name)];
  const recalled = [];
  for (const word of WORDS) recalled.push(await sourcesWith(actor, word));
  return { sources, entities, recalled };
}

async function freshImportOf(folder) {
  const fresh = await actAs("owner", createSqliteFile());
  await fresh.call("import", { file: folder });
  return contentsOf(fresh).finally(() => fresh.close());
}

const WORDS = ["anvil", "bellows", "chisel", "dibber"];
const PATHS = ["a.md", "b.md", "deep/a.md", "deep/er/c.md", "d.txt"];
const TITLES = ["Rye", "Oat", "Spelt"];
const LINES = ["[use] Bread", "[use] Beer", "needs [[Rye]]", "needs [[oat]]", "likes [[deep/a]]", "likes [[b]]"];
const anyPath = fc.constantFrom(...PATHS);
const anyText = fc.oneof(
  fc.array(fc.constantFrom(...WORDS), { maxLength: 3 }).map((words) => prose(...words)),
  fc
    .tuple(
      fc.constantFrom(...TITLES),
      fc.subarray(LINES),
      fc.subarray(["red", "blue"]),
      fc.subarray(WORDS, { maxLength: 1 }),
    )
    .map(([title, lines, tags, words]) => `${note(title, lines, `tags: [${tags}]\n`)}\n${prose(...words)}`),
);
const anyStep = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({ act: fc.constantFrom("write", "save by rename"), path: anyPath, text: anyText }),
  },
  fc.record({
    act: fc.constant("append"),
    path: anyPath,
    text: fc.constantFrom(...WORDS).map((word) => `\n${prose(word)}`),
  }),
  { weight: 2, arbitrary: fc.record({ act: fc.constant("rename"), path: anyPath, to: anyPath }) },
  fc.record({ act: fc.constant("delete"), path: fc.constantFrom(...PATHS, "deep") }),
  fc.record({ act: fc.constant("ignore"), text: fc.constantFrom("", "a.md", "er/", "*.md\n!b.md\n!kept.md") }),
);

function apply({ write, at }, { act, path = ".gitignore", text, to }) {
  if (act === "write" || act === "ignore") write(path, text);
  else if (act === "save by rename") renameSync(write(`${path}.tmp`, text), at(path));
  else if (act === "delete") rmSync(at(path), { recursive: true, force: true });
  else if (existsSync(at(path)) && act === "append") write(path, readFileSync(at(path), "utf8") + text);
  else if (existsSync(at(path))) {
    mkdirSync(dirname(at(to)), { recursive: true });
    renameSync(at(path), at(to));
  }
}

describe.each(databases)("files in step on $name", ({ createDatabase }) => {
  async function following(files) {
    const [db, home, notes] = [await createDatabase(), scratchFolder(), folderOf(files)];
    const owner = await actAs("owner", db, { home });
    // The processes that are started in `home` stand for the same machine as this one.
    writeFileSync(join(home, "machine-id"), machineName().split("#")[1]);
    const catchUp = () => owner.call("follow", { path: notes.folder });
    return { db, home, owner, catchUp, ...notes, first: await catchUp() };
  }

  test("after any edits, renames and deletions, a folder says what a fresh import would", {
    timeout: 120_000,
  }, async () => {
    const kept = await following({ "kept.md": prose("ladder") });
    for (const steps of fc.sample(fc.array(anyStep, { minLength: 1, maxLength: 4 }), { seed: 19, numRuns: 40 })) {
      for (const step of steps) apply(kept, step);
      await kept.catchUp();
      expect(await contentsOf(kept.owner), JSON.stringify(steps)).toEqual(await freshImportOf(kept.folder));
    }
  });

  test("a running server does the same, across a kill and a git checkout", { timeout: 180_000 }, async () => {
    const kept = await following({
      "kept.md": prose("ladder"),
      "a.md": prose("anvil"),
      "deep/a.md": note("Rye", LINES),
    });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.org", ...args], {
        cwd: kept.folder,
        stdio: "pipe",
      });
    const commit = () => [git("add", "-A"), git("commit", "--allow-empty", "-m", "step")];
    const settles = async () => {
      const expected = await freshImportOf(kept.folder);
      await expect.poll(() => contentsOf(kept.owner), SOON).toEqual(expected);
    };
    git("init", "-b", "first");
    commit();
    git("checkout", "-b", "second");
    const start = () => connect({ db: kept.db, home: kept.home });
    let servers = [await start(), await start()];
    const rounds = fc.sample(fc.array(anyStep, { minLength: 2, maxLength: 4 }), { seed: 7, numRuns: 6 });
    for (const [round, steps] of rounds.entries()) {
      for (const step of steps) apply(kept, step);
      if (round === 2 || round === 4) servers.shift().kill();
      if (round === 4) servers = [await start()];
      await settles();
    }
    commit();
    for (const branch of ["first", "second"]) {
      git("checkout", branch);
      await settles();
    }
  });

  test("an editor's saves are one change, and what is undone stays undone", { timeout: 60_000 }, async () => {
    const { db, home, owner, write, catchUp } = await following({ "a.md": prose("anvil"), "b.md": prose("ladder") });
    const server = await connect({ db, home });
    await server.call("status");
    for (const word of ["bellows", "chisel", "dibber"]) {
      write("a.md", prose("anvil", word));
      await expect.poll(() => sourcesWith(owner, word), SOON).toEqual(["notes/a.md"]);
    }
    const { changes } = await owner.call("history");
    expect(changes).toHaveLength(2);
    await owner.call("undo", { changes: [changes[0].id] });
    write("a.md", prose("anvil", "dibber", "funnel"));
    await catchUp();
    expect(await sourcesWith(owner, "funnel")).toEqual(["notes/a.md"]);
    expect(await found(owner, "dibber bellows chisel")).toEqual([]);
  });

  test("two folders of one name are two sources, and an import is one change", async () => {
    const agent = await actAs("agent", await createDatabase());
    const shop = folderOf({ "now.md": prose("anvil"), "old.md": prose("bellows") }, "shop/bank");
    const game = folderOf({ "now.md": prose("anvil", "rake"), "more.md": prose("chisel") }, "game/bank");
    for (const { folder } of [shop, game]) await agent.call("import", { file: folder });
    expect(await sourcesWith(agent, "rake chisel bellows")).toEqual([
      "bank/old.md",
      "game/bank/more.md",
      "game/bank/now.md",
    ]);
    const [before, [{ id }]] = [await contentsOf(agent), await found(agent, "bellows")];
    shop.write("now.md", prose("dibber"));
    rmSync(shop.at("old.md"));
    shop.write("new.md", prose("bellows", "funnel"));
    const rehearsed = await agent.call("import", { file: shop.folder, dryRun: true });
    const { change, ...summary } = await agent.call("import", { file: shop.folder });
    expect(rehearsed).toMatchObject(summary);
    expect(summary).toMatchObject({ added: { passages: 2 }, edited: { sources: 2 }, removed: { passages: 1 } });
    expect(await found(agent, "bellows")).toMatchObject([{ id, source: "bank/new.md" }]);
    expect(await sourcesWith(agent, "anvil")).toEqual(["game/bank/now.md"]);
    const after = await contentsOf(agent);
    await agent.call("undo", { changes: [change] });
    expect(await contentsOf(agent)).toEqual(before);
    await agent.call("import", { file: shop.folder });
    expect(await contentsOf(agent)).toEqual(after);
  });

  test("takes up a source that has no place, unless it is another text", async () => {
    const agent = await actAs("agent", await createDatabase());
    await agent.call("ingest", { source: "notes/a.md", text: prose("anvil", "bellows", "chisel") });
    await agent.call("import", { file: folderOf({ "a.md": prose("dibber") }, "other/notes").folder });
    await agent.call("import", { file: folderOf({ "a.md": prose("anvil", "bellows") }).folder });
    expect(await sourcesWith(agent, "anvil dibber")).toEqual(["notes/a.md", "other/notes/a.md"]);
    expect(await found(agent, "chisel")).toEqual([]);
  });

  test("an edit that keeps the size and the time is noticed", async () => {
    const { owner, write, catchUp, at } = await following({ "a.md": prose("anvil") });
    for (const word of ["spade", "trowl"]) {
      utimesSync(write("a.md", prose(word)), 1000, 1000);
      await catchUp();
      expect(await found(owner, word)).toHaveLength(1);
    }
    utimesSync(at("a.md"), 2000, 2000);
    expect((await catchUp()).change).toBeUndefined();
  });

  test("a note's facts follow it, but for those that someone else states or has pinned", async () => {
    const lines = ["[use] Bread", "[use] Beer", "[use] Thatch", "needs [[Rain]]"];
    const { db, owner, write, catchUp, at } = await following({ "rye.md": note("Rye", lines), "x.md": prose("anvil") });
    const agent = await actAs("agent", db);
    await agent.call("remember", { facts: [{ about: "Rye", text: "use: Beer" }] });
    const [{ facts }] = (await owner.call("open", { names: ["Rye"] })).entities;
    await owner.call("pin", { ids: [facts.find(({ text }) => text === "use: Thatch").id] });
    write("rye.md", note("Rye", ["[use] Whisky"]));
    await catchUp();
    expect(await saidOf(owner, "Rye")).toEqual(["use: Beer", "use: Thatch", "use: Whisky"]);
    rmSync(at("rye.md"));
    await catchUp();
    expect(await saidOf(owner, "Rye")).toEqual(["use: Beer", "use: Thatch"]);
  });

  test("ingest does not replace what a file says", async () => {
    const { db, owner, write, catchUp } = await following({ "a.md": prose("anvil", "bellows", "chisel") });
    const agent = await actAs("agent", db);
    const source = "notes/a.md";
    await expect(agent.call("ingest", { source, text: "Gone.", replace: true })).rejects.toThrow("read from a file");
    await agent.call("ingest", { source, text: prose("anvil", "bellows") });
    write("a.md", prose("anvil", "bellows", "chisel", "ladder"));
    await catchUp();
    expect(await sourcesWith(owner, "chisel")).toEqual([source]);
  });

  test("a skill is not read as notes", async () => {
    const skill = "---\nname: wave\ndescription: Waves\n---\nWave the anvil.";
    const files = { "a.md": prose("anvil"), "wave/SKILL.md": skill, "wave/more.md": prose("anvil") };
    const { owner, at } = await following(files);
    expect(await sourcesWith(owner, "anvil")).toEqual(["notes/a.md"]);
    await expect(owner.call("follow", { path: at("wave") })).rejects.toThrow("is a skill");
  });

  test("what was forgotten, rejected or erased stays out through an edit, a rename and a return", async () => {
    const files = (...more) => ({
      "a.md": prose("anvil", "bellows", "chisel", "ladder", ...more),
      "diary.md": prose("dibber", ...more),
      "secret.md": prose("sieve", ...more),
      "rye.md": note("Rye", ["[use] Bread", "[use] Beer", "[use] Thatch", ...more.map((word) => `[use] ${word}`)]),
    });
    const { owner, write, catchUp, at, folder } = await following({ ...files(), "kept.md": prose("rake") });
    const idOf = async (word) => (await found(owner, word))[0].id;
    const [{ facts }] = (await owner.call("open", { names: ["Rye"] })).entities;
    const fact = (text) => facts.find((one) => one.text === `use: ${text}`).id;
    await owner.call("forget", { ids: [await idOf("anvil"), fact("Bread")], source: "notes/diary.md" });
    await owner.call("reject", { ids: [fact("Beer")] });
    await owner.call("erase", { ids: [await idOf("bellows"), fact("Thatch")], source: "notes/secret.md" });
    await owner.call("erase", { words: ["chisel"] });
    const staysOut = async (source) => {
      await catchUp();
      expect(await found(owner, "anvil bellows chisel dibber sieve")).toEqual([]);
      expect(await saidOf(owner, "Rye")).toEqual(["use: wheelbarrow"]);
      expect(await sourcesWith(owner, "wheelbarrow")).toEqual([source]);
    };
    const writeAll = () => Object.entries(files("wheelbarrow")).map(([path, text]) => write(path, text));
    writeAll();
    await staysOut("notes/a.md");
    for (const path of Object.keys(files())) rmSync(at(path));
    await catchUp();
    writeAll();
    await staysOut("notes/a.md");
    for (const path of Object.keys(files())) renameSync(at(path), at(`new-${path}`));
    await owner.call("import", { file: folder });
    await staysOut("notes/new-a.md");
    await owner.call("import", { file: at("new-diary.md") });
    expect(await sourcesWith(owner, "dibber")).toEqual(["notes/new-diary.md"]);
  });

  test("a command catches up, a missing or empty folder is reported, and no other machine reads it", async () => {
    const { db, home, owner, write, folder } = await following({ "a.md": prose("anvil") });
    write("b.md", prose("bellows"));
    const elsewhere = await cairnJson(["status"], { db });
    expect(elsewhere).toMatchObject({ counts: { sources: 1 }, following: [{ machine: expect.any(String) }] });
    const status = () => cairnJson(["status"], { db, home });
    expect((await status()).following).toEqual([{ path: folder, files: 2, problems: [] }]);
    renameSync(folder, `${folder}.away`);
    expect((await status()).following[0].problems).toEqual([expect.stringContaining("missing")]);
    mkdirSync(folder);
    expect(await status()).toMatchObject({
      counts: { sources: 2 },
      following: [{ problems: [expect.stringContaining("mounted")] }],
    });
    await owner.call("import", { file: folder, allowDeletions: true });
    expect(await found(owner, "anvil")).toEqual([]);
    await owner.call("unfollow", { path: folder });
    write("c.md", prose("chisel"));
    expect(await status()).toMatchObject({ counts: { sources: 0 } });
    expect(await owner.failure("unfollow", { path: folder })).toBe("not_followed");
  });
});

test("follows only for the owner, honours every .gitignore, follows no link and writes nothing", async () => {
  const { folder, at } = folderOf({
    ".git/HEAD": "",
    ".gitignore": "/docs/built/\n*.txt\n",
    "docs/.gitignore": "\ufeffdraft*\r\n!kept.txt\r\n",
    "docs/deep/.gitignore": "!draft-final.md",
    ...Object.fromEntries(
      ["a.md", "built/b.md", "c.txt", "kept.txt", "draft.md", "deep/draft.md", "deep/draft-final.md"].map((path) => [
        `docs/${path}`,
        prose("anvil"),
      ]),
    ),
  });
  const before = filesIn(folder);
  const db = createSqliteFile();
  expect(await (await actAs("agent", db)).failure("follow", { path: at("docs") })).toBe("forbidden");
  const owner = await actAs("owner", db);
  await owner.call("follow", { path: at("docs") });
  expect(filesIn(folder)).toEqual(before);
  symlinkSync(dirname(scratchFile("outside.md", prose("anvil"))), at("docs/out"));
  await owner.call("follow", { path: at("docs") });
  expect(await sourcesWith(owner, "anvil")).toEqual(["docs/a.md", "docs/deep/draft-final.md", "docs/kept.txt"]);
  expect((await owner.call("status")).following[0].problems).toEqual([expect.stringContaining("symbolic link")]);
});

test("a server follows a single file that an editor saves by rename", { timeout: 60_000 }, async () => {
  const [db, home, { write, at }] = [createSqliteFile(), scratchFolder(), folderOf({ "CLAUDE.md": prose("anvil") })];
  const server = await connect({ db, home });
  await cairnJson(["follow", at("CLAUDE.md"), "--as-owner"], { db, home });
  write("other.md", prose("bellows chisel"));
  for (const word of ["bellows", "chisel"]) {
    renameSync(write("CLAUDE.md.tmp", prose(word)), at("CLAUDE.md"));
    await expect.poll(() => sourcesWith(server, word), SOON).toEqual(["notes/CLAUDE.md"]);
  }
  expect(await found(server, "anvil bellows")).toEqual([]);
});

test("setup in a repository says how to follow its documents, and --yes follows nothing", async () => {
  const [home, { folder }] = [
    scratchFolder(),
    folderOf({ ".git/HEAD": "", "docs/a.md": prose("anvil"), "adr/1.md": "Use rye" }),
  ];
  const { stdout } = await cairn(["setup", "cursor", "--yes"], { home, cwd: folder });
  expect(stdout).toContain("cairn follow docs --project auto && cairn follow adr --project auto");
  expect(existsSync(join(home, "following"))).toBe(false);
});
