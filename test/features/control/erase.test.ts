import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { App } from "../../../src/app.ts";
import { SqliteDatabase } from "../../../src/db/sqlite/database.ts";
import { erase } from "../../../src/features/control/erase/erase.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { entity, linesOf, memoryJsonl, range, recall, remember } from "../../support/graph.ts";
import { rowsOf } from "../../support/jobs.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { storedText } from "../../support/stored-text.ts";

const WORDS = ["Quixzvorling", "Jyxwumbazzes", "Vwoqzhukka"];
const SECRET = `Suffers from ${WORDS[0]} ${WORDS[1]}`;
const NAME = WORDS[2];

/** Which five-character runs of the words, and so which of their stems too, are anywhere in the store. */
async function traces(db: string, words = WORDS) {
  const stored = await storedText(db);
  const runs = words.flatMap((word) => range(word.length - 4).map((at) => word.toLowerCase().slice(at, at + 5)));
  return runs.filter((run) => stored.includes(run));
}

describe.each(databases)("erase on $name", ({ createDatabase }) => {
  test("given words leave every sentence that has them, and nothing else goes", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const words = [WORDS[0]];
    await agent.call("ingest", { source: "standup", text: `The box opens with ${words}, as usual.` });
    const { ids } = await remember(
      agent,
      ...[`The password is ${words}`, `Log in with ${words}`, `Try ${words}`, "Runs Debian"].map((text) => ({
        about: "Staging",
        text,
      })),
    );
    await agent.call("forget", { ids: [ids[1]] });
    await owner.call("reject", { ids: [ids[2]], reason: `Never store ${words}` });
    await owner.call("policy", { name: "gated" });
    await remember(agent, { about: "Vault", text: `Holds ${words}` });
    expect((await owner.call("erase", { ids: [ids[0]], dryRun: true })).notices).toEqual([
      expect.stringContaining("--words"),
    ]);
    await expect(owner.call("erase", { words: [" a "] })).rejects.toThrow("too short");

    const { erased } = await owner.call("erase", { words });
    expect(erased).toMatchObject({ entities: 0, facts: 3, proposals: 1, rejections: 1, passages: 0, blanked: 1 });
    expect(await traces(db, words)).toEqual([]);
    expect((await agent.call("open", { names: ["Staging"] })).entities[0].facts).toMatchObject([
      { text: "Runs Debian" },
    ]);
    expect((await agent.call("recall", { query: "box opens" })).results[0].text).toContain("as usual");
  });

  test("given words take no more of a quoted sentence, and a dry run marks what goes", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const [word] = WORDS;
    const text = `The office wifi opens with ${word}`;
    const sources = {
      chat: [`${text}, put it in the notes. The office wifi opens at nine.`, text],
      call: ["Hello. It is Quix then zvorling. Bye.", "Quix then zvorling"],
    };
    for (const [source, [said, quote]] of Object.entries(sources)) {
      await agent.call("ingest", { source, text: said });
      await agent.call("remember", { source, facts: [{ about: source, text, quote }] });
    }
    const { blanking } = await owner.call("erase", { words: [word], dryRun: true });
    expect(blanking.map(({ pieces }) => pieces.map(({ text, goes }) => (goes ? `<${text}>` : text)).join(""))).toEqual([
      `The office wifi opens with <${word}>, put it in the notes. The office wifi opens at nine.`,
      "Hello. It is <Quix then zvorling>. Bye.",
    ]);
    expect((await owner.call("erase", { words: [word] })).blanking).toBeUndefined();
    const [{ text: left }] = (await owner.call("source", { name: "chat" })).passages;
    expect(left).toBe(sources.chat[0].replace(word, "█".repeat(word.length)));
  });

  test("given words keep their last sign, and are found in imported fields", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await remember(
      agent,
      ...["Changed the password", "Logs in with Password!"].map((text) => ({ about: "Box", text })),
    );
    const note = "root\nPassword!";
    const lines = [
      { type: "entity", name: "Vault", entityType: "host", observations: [], note },
      { type: "relation", from: "Box", to: "Vault", relationType: "uses", note },
    ];
    await owner.call("import", {
      file: scratchFile("memory.jsonl", lines.map((line) => JSON.stringify(line)).join("\n")),
    });

    await agent.call("remember", { facts: [{ about: "Vault", text: "Runs Debian" }], source: "login Password!" });

    const { erased, remaining, left } = await owner.call("erase", { words: ["Password!"] });
    expect([erased.facts, remaining, left]).toEqual([2, [], []]);
    expect((await agent.call("open", { names: ["Box"] })).entities[0].facts).toMatchObject([
      { text: "Changed the password" },
    ]);
  });

  test("an erased name that stays in another case is listed, with its spellings", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await remember(agent, { about: "Kurt", text: "Rows" });
    await agent.call("ingest", { source: "chat", messages: [{ ref: "kurt-1", speaker: "KURT", text: "Ask KURT." }] });
    const { clean, left, notices } = await owner.call("erase", { names: ["Kurt"] });
    expect([clean, left]).toMatchObject([false, [{ table: "passages" }]]);
    for (const spelling of ['"KURT"', '"kurt"']) expect(notices.join()).toContain(spelling);
    expect((await owner.call("erase", { words: ["KURT", "kurt"] })).left).toEqual([]);
  });

  test.each([
    ["Renée", "Rene\u0301e", undefined],
    ["Zoe\u0308", "Zoë", undefined],
    ["asthma", "ASTHMA or Asthma", undefined],
    ["Zoltán", "Zoltan", "Zoltan"],
    ["Zoltan", "Zolta\u0301n", "Zoltán"],
    ["aids", "AIDS", "AIDS"],
    ["Turkey", "turkey", "turkey"],
  ])("erasing %s takes %s, or shows its spelling", async (word, stored, spelling) => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await remember(agent, { about: "Mira", text: `Spoke of ${stored} today` });
    const { erased, left, clean, notices } = await owner.call("erase", { words: [word] });
    expect([erased.facts, left.length, clean === false]).toEqual(spelling ? [0, 1, true] : [1, 0, false]);
    expect(/spelled "(.*?)"/.exec(notices.join())?.[1]).toBe(spelling);
  });

  test("names that had the words stay apart, and can be used", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const words = WORDS.slice(0, 2);
    for (const [at, word] of words.entries()) {
      const source = `notes ${word}`;
      await agent.call("ingest", { source, messages: [{ ref: word, speaker: "A", text: `Box ${at} is red.` }] });
      const fact = { about: `Box ${word}`, tags: [word], text: `Has number ${at}`, quote: `Box ${at}` };
      await agent.call("remember", { source, facts: [fact] });
    }
    const preview = erase.text(await owner.call("erase", { words, dryRun: true }));
    expect(preview).toMatch(/^Would blank the words in 2 rows of entities \(name, tags\).* of passages \(ref\)/);
    const { left, notices } = await owner.call("erase", { words });
    expect([left, notices.join().match(/erased_/g).length]).toEqual([[], 2]);
    expect(await traces(db, words)).toEqual([]);

    const names = (await owner.call("entities")).entities.map(({ name }) => name);
    expect(new Set(names).size).toBe(2);
    const [{ facts }] = (await agent.call("open", { names: [names[0].toUpperCase()] })).entities;
    expect(facts).toMatchObject([{ source: expect.stringMatching(/^notes erased_\w+$/) }]);
    await agent.call("forget", { source: facts[0].source });
    expect((await agent.call("status")).counts).toMatchObject({ facts: 1, passages: 1 });
  });

  test("lists the words inside a longer word and in other projects, within the caller's grant", async () => {
    const { db, owner } = await ownerAndAgent(await createDatabase());
    const words = [WORDS[0]];
    for (const project of ["shop", "vault"]) {
      await owner.call("projectCreate", { name: project });
      await owner.call("remember", { project, facts: [{ about: "Box", text: `Opens with ${words}` }] });
    }
    const { ids } = await remember(owner, { about: "Box", text: `Opened with my${words}2` });
    const first = await owner.call("erase", { words });
    expect(first).toMatchObject({ clean: false, left: [{ ids }, { project: "shop" }, { project: "vault" }] });
    expect(erase.text(first)).toContain('still in project "shop": 1 row of facts (text)');
    expect(first.notices.join()).toContain("--all-projects");
    expect(await owner.failure("erase", { ids, allProjects: true })).toBe("invalid_input");
    await owner.call("erase", { ids });

    const app = await App.open(loadSettings({ db, home: scratchFolder(), embeddings: "none" }, {}), {});
    onTestFinished(() => app.close());
    const caller = { role: "owner", client: "test", connection: "test", projects: ["personal", "shop"] };
    const granted = await app.call(erase, { words, allProjects: true }, { caller });
    expect(granted.result).toMatchObject({ erased: { facts: 1 }, projects: ["shop"], left: [] });
    expect([granted.result.clean, granted.text()]).toEqual([undefined, expect.not.stringMatching(/vault|clean/)]);

    const all = await owner.call("erase", { words, allProjects: true });
    expect([all.projects, all.clean]).toEqual([["vault"], db.startsWith("postgres") ? undefined : true]);
    expect(await traces(db, words)).toEqual([]);
  });

  test("deleting a project takes its text out of the store", async () => {
    const { db, owner } = await ownerAndAgent(await createDatabase());
    await owner.call("projectCreate", { name: NAME });
    await owner.call("remember", { project: NAME, facts: [{ about: "Mira", text: SECRET }] });
    const { notices = [] } = await owner.call("projectDelete", { name: NAME, confirm: true });
    expect(notices).toEqual(db.startsWith("postgres") ? [expect.stringContaining("VACUUM")] : []);
    expect(await traces(db)).toEqual([]);
  });

  test("leaves no trace of a fact anywhere, with another process connected", async () => {
    const model = await embeddingsServer();
    const { db, owner, agent } = await ownerAndAgent(await createDatabase(), {
      embeddings: "openai:stand-in",
      env: model.env,
    });
    const other = await connect({ db, env: { CAIRN_JOBS: "off" } });
    const fact = { about: "Mira", text: SECRET };
    await remember(agent, ...range(300).map((n) => ({ about: `Filler ${n % 20}`, text: `Ordinary note number ${n}` })));
    await agent.call("ingest", {
      source: "chat",
      text: `The ferry was late. I have ${WORDS[0]}, sadly. Lunch was fine.`,
    });
    await agent.call("ingest", { source: "mail", text: `Dear doctor, she ${SECRET.toUpperCase()}. Regards.` });
    await other.call("forget", { ids: (await remember(other, fact)).ids });
    await owner.call("reject", { ids: (await remember(other, fact)).ids, reason: `Never say: ${SECRET}` });
    await owner.call("unreject", { ids: (await owner.call("rejections")).rejections.map(({ id }) => id) });
    await owner.call("policy", { name: "gated" });
    await remember(other, fact);
    await owner.call("policy", { name: "open" });
    const keyed = [
      {
        source: "chat",
        facts: [
          { ...fact, quote: `I have ${WORDS[0]}` },
          { about: "Mira", text: "Rows" },
        ],
      },
      { idempotencyKey: "k" },
    ];
    const [{ id }, rows] = (await agent.call("remember", ...keyed)).facts;
    await agent.call("recall", { query: "ferry" });
    const corrected = await agent.call("revise", { edits: [{ action: "correct", id, text: `Had ${WORDS[1]} once` }] });
    const { job } = await agent.call("import", {
      text: memoryJsonl([entity("Lena", [SECRET])]).replace("S", "\\u0053"),
    });
    const harmless = await agent.call("import", { text: memoryJsonl([entity("Lena", ["Keeps bees"])]) });
    await agent.call("index");
    const vectors = async () => (await rowsOf(db, "select id from vectors")).length;
    const embedded = await vectors();

    const erased = { facts: 3, proposals: 1, blanked: 2 };
    expect(await owner.call("erase", { ids: [id], dryRun: true })).toMatchObject({ erased, cancelled: [job] });
    expect(await traces(db)).not.toEqual([]);
    const result = await cairnJson(["erase", id, "--as-owner"], { db });
    expect(result).toMatchObject({ erased, remaining: [], cancelled: [job] });
    expect(result.clean ?? result.notices[0]).toEqual(
      db.startsWith("postgres") ? expect.stringContaining("VACUUM") : true,
    );
    expect(await traces(db)).toEqual([]);
    expect(await vectors()).toBe(embedded - 3);

    expect(await agent.failure("remember", ...keyed)).toBe("reply_erased");
    expect((await agent.call("status", { job: harmless.job })).job.state).toBe("queued");
    expect((await recall(other, "ferry"))[0].text).toMatch(/^The ferry was late\. █+, sadly\. Lunch was fine\.$/);
    expect((await other.call("undo", { changes: [corrected.change] })).change).toBeUndefined();
    await other.call("forget", { ids: [rows.id] });
    const all = await owner.call("undo", { since: "1h" });
    await owner.call("undo", { changes: [all.change] });
    expect((await other.call("history")).changes.length).toBeGreaterThan(10);
    expect(await traces(db)).toEqual([]);
  });

  test("takes an entity with its former names, and leaves other facts' history sound", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    await agent.call("ingest", {
      source: "chat",
      title: `Talk with ${NAME}`,
      messages: [{ speaker: NAME, text: `Call me ${WORDS[0]}, please.` }],
    });
    const first = await remember(
      agent,
      { about: "Mira", relation: "knows", to: WORDS[0] },
      { about: "Oskar", text: "Rows" },
    );
    const corrected = await agent.call("revise", { edits: [{ action: "correct", id: first.ids[0], to: "Oskar" }] });
    const own = await remember(
      agent,
      { about: NAME, text: `Breeds ${WORDS[1]}` },
      { about: "Oskar", relation: "trusts", to: NAME },
    );
    const merged = await agent.call("revise", { edits: [{ action: "merge", name: WORDS[0], into: NAME }] });
    await owner.call("reject", { ids: [own.ids[0]] });
    const mention = await remember(agent, { about: "Oskar", text: `Met ${NAME} in May` });

    const [{ id }] = await recall(agent, NAME, { kinds: ["entity"] });
    expect(await owner.call("erase", { ids: [id] })).toMatchObject({
      erased: { entities: 2, facts: 2, rejections: 1, blanked: 1 },
      remaining: mention.ids,
    });
    await owner.call("erase", { ids: mention.ids });
    expect(await traces(db)).toEqual([]);

    await agent.call("undo", { changes: [merged.change, corrected.change] });
    expect(await linesOf(agent, "Mira")).toEqual(["Mira knows Oskar"]);
    await agent.call("undo", { changes: [first.change] });
    expect((await agent.call("status")).counts).toMatchObject({ entities: 0, facts: 0, passages: 1 });
  });

  test("takes a passage, or a source even once forgotten, with the facts that rest on it alone", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const source = `diary of ${NAME}`;
    await agent.call("ingest", {
      source,
      messages: [
        { speaker: "A", text: `Mira rows. ${WORDS[0]}.` },
        { speaker: "B", text: WORDS[1] },
      ],
    });
    await agent.call("ingest", { source: "club", text: "Mira rows on Sundays." });
    const rows = { about: "Mira", text: "Rows", quote: "Mira rows" };
    const { facts } = await agent.call("remember", {
      source,
      facts: [rows, { about: "Mira", text: `Has ${WORDS[0]}` }],
    });
    await agent.call("remember", { source: "club", facts: [rows] });
    const [passage] = await recall(agent, WORDS[1]);
    expect(await owner.failure("erase", { ids: [passage.id, "p999zz"] })).toBe("unknown_id");
    expect(await owner.failure("erase", {})).toBe("invalid_input");
    expect(await owner.call("erase", { ids: [passage.id] })).toMatchObject({ erased: { passages: 1, facts: 0 } });
    expect(await traces(db, [WORDS[1]])).toEqual([]);

    const { change } = await agent.call("forget", { source });
    expect(await owner.call("erase", { source })).toMatchObject({
      erased: { passages: 1, facts: 1 },
      remaining: [facts[0].id],
    });
    await agent.call("undo", { changes: [change] });
    expect(await traces(db)).toEqual([]);
    expect((await agent.call("open", { names: ["Mira"] })).entities[0].facts).toMatchObject([
      { text: "Rows", source: "club" },
    ]);
  });
});

test("says so when a reader keeps the text in SQLite's files, and finishes later", async () => {
  const { db, owner } = await ownerAndAgent(createSqliteFile());
  const { ids } = await remember(owner, { about: "Mira", text: SECRET });
  const reader = new DatabaseSync(db);
  onTestFinished(() => reader.close());
  reader.exec("begin; select count(*) from facts");
  expect(await cairnJson(["erase", ids[0], "--as-owner"], { db })).toMatchObject({
    clean: false,
    pending: true,
    notices: expect.arrayContaining([expect.stringContaining("cairn erase --finish")]),
  });
  expect(await traces(db)).not.toEqual([]);
  reader.exec("commit");
  expect(await cairnJson(["erase", "--finish", "--as-owner"], { db })).toMatchObject({ clean: true });
  expect(await traces(db)).toEqual([]);
});

test("is not clean while SQLite's file has the words anywhere", async () => {
  const { db, owner } = await ownerAndAgent(createSqliteFile());
  await rowsOf(db, `create table notes as select 'x${WORDS[0]}' as note`);
  expect(await owner.call("erase", { words: [WORDS[0]] })).toMatchObject({ left: [], clean: false });
});

test("deleting a project rewrites the files only if it held something, though that be no change", async () => {
  const db = createSqliteFile();
  const owner = await actAs("owner", db);
  const scrub = vi.spyOn(SqliteDatabase.prototype, "scrub");
  onTestFinished(() => scrub.mockRestore());
  for (const name of ["unused", "following"]) await owner.call("projectCreate", { name });
  await rowsOf(
    db,
    `insert into follows (project_id, seal, path, machine, files, problems)
      select id, 's', '${SECRET}', 'm', 0, '[]' from projects where name = 'following'`,
  );

  await owner.call("projectDelete", { name: "unused" });
  expect(scrub).not.toHaveBeenCalled();
  expect(await rowsOf(db, "select * from pending_scrubs")).toEqual([]);
  await owner.call("projectDelete", { name: "following" });
  expect(await traces(db)).toEqual([]);
});

test.each([
  ["erase", { words: [WORDS[0]] }],
  ["projectDelete", { name: "personal", confirm: true }],
])("doctor sees that %s never got to clean the files, and the next start finishes it", async (name, input) => {
  const db = createSqliteFile();
  const owner = await actAs("owner", db);
  await remember(owner, { about: "Mira", text: SECRET });
  vi.spyOn(SqliteDatabase.prototype, "scrub").mockRejectedValueOnce(new Error("Cut short"));
  await owner.call(name, input);
  expect(await traces(db)).not.toEqual([]);
  expect((await cairn(["doctor"], { db })).stdout).toContain("still in the database's files");

  await (await actAs("agent", db)).close();
  expect(await traces(db)).toEqual([]);
  expect(await rowsOf(db, "select * from pending_scrubs")).toEqual([]);
});
