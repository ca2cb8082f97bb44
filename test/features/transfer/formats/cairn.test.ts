import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { schema } from "../../../../src/catalog.ts";
import { versionedTables } from "../../../../src/graph/table.ts";
import { connect } from "../../../support/connect.ts";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { contentsOf, exportOf } from "../../../support/exports.ts";
import { entity, factsOf, linesOf, memoryJsonl, range, recall, remember } from "../../../support/graph.ts";
import { actAs, ownerAndAgent } from "../../../support/owner.ts";
import { cairn, cairnJson } from "../../../support/process.ts";
import { scratchFile } from "../../../support/scratch.ts";

const NOTHING = { entities: 0, observations: 0, relations: 0, sources: 0, passages: 0 };
const NAMES = ["Mira", "mira b", "a/b", "Zoë 🫖"];
const TEXTS = ["Prefers tea", 'Says "hi"\\\u2028twice', "Rows on Sundays", "预算 is late"];

/** One write, from two numbers. Many are refused, as an agent's undo of the owner's change is. */
function writesOf({ owner, agent }) {
  const pick = (list, n) => list[n % list.length] ?? "none";
  const [ids, changes] = [[], []];
  const said = async (fact) => {
    const result = await remember(agent, fact);
    ids.push(...result.ids.filter(Boolean));
    return result;
  };
  const kinds = [
    (a, b) => said({ about: pick(NAMES, a), text: pick(TEXTS, b), tags: [`t${b % 2}`] }),
    (a, b) => said({ about: pick(NAMES, a), relation: "lives_in", to: pick(NAMES, b), validFrom: `${2000 + b}` }),
    async (a, b) => {
      await agent.call("ingest", { source: `chat ${a % 2}`, text: `Well. ${pick(TEXTS, b)}, they said.` });
      const facts = [{ about: pick(NAMES, a), text: pick(TEXTS, b), quote: pick(TEXTS, b) }];
      return agent.call("remember", { facts, source: `chat ${a % 2}` });
    },
    (a, b) => agent.call("revise", { edits: [{ action: "correct", id: pick(ids, a), text: `${pick(TEXTS, b)}!` }] }),
    (a) => agent.call("revise", { edits: [{ action: "end", id: pick(ids, a) }] }),
    (a, b) => agent.call("revise", { edits: [{ action: "merge", name: pick(NAMES, a), into: pick(NAMES, b) }] }),
    (a, b) => agent.call("forget", b % 3 ? { ids: [pick(ids, a)] } : { names: [pick(NAMES, a)] }),
    (a) => owner.call("undo", { changes: [pick(changes, a)], cascade: true }),
    (a) => owner.call("keep", { ids: [pick(ids, a)] }),
    (a) => owner.call("pin", { ids: [pick(ids, a)] }),
    (a) => owner.call("reject", { ids: [pick(ids, a)], reason: "No" }),
    async (a, b) => {
      await owner.call("policy", { name: "gated" });
      await said({ about: pick(NAMES, a), text: `Proposed ${b}` });
      return owner.call("policy", { name: b % 4 ? "open" : "gated" });
    },
    () => owner.call("predicates", { single: ["works_at"] }),
  ];
  return async ([kind, a, b]) => {
    const result = await pick([...kinds.slice(0, 3), ...kinds], kind)(a, b).catch((error) => {
      if (!error.code || error.code === "internal") throw error;
    });
    if (result?.change) changes.push(result.change);
  };
}

async function imported(server, text: string, input: object = {}, more?: object) {
  return server.call("import", { file: scratchFile("export.jsonl", text), ...input }, more);
}

const openRows = ({ tables }) =>
  versionedTables({ schema }).map(({ name: table }) =>
    (tables[table] ?? []).filter((row) => row.removed_in === null).map(({ added_in, ...row }) => row),
  );

/** An owner's project with one of everything. */
async function story(db = createSqliteFile()) {
  const { owner, agent } = await ownerAndAgent(db);
  await agent.call("ingest", { source: "chat", text: "Mira said that she prefers tea. The lighthouse is hers." });
  const facts = [
    { about: "Mira", type: "person", tags: ["crew"], text: "Prefers tea", quote: "she prefers tea" },
    { about: "Mira", text: "Hates boats" },
    { about: "Mira", relation: "lives_in", to: "Graz", validFrom: "2020" },
    { about: "Oskar", text: "Plays the harpsichord" },
  ];
  const ids = (await agent.call("remember", { facts, source: "chat" })).facts.map(({ id }) => id);
  await owner.call("pin", { ids: [ids[0]] });
  await owner.call("reject", { ids: [ids[1]], reason: "She sails" });
  const forgotten = await agent.call("forget", { names: ["Oskar"] });
  return { owner, agent, ids, forgotten, text: await exportOf(owner) };
}

/** More facts than one batch takes. */
async function large() {
  const agent = await actAs("agent", createSqliteFile());
  const entities = range(30).map((n) => entity(`Item ${n}`, [`Shelf ${n}x`.padEnd(50_000)]));
  await imported(agent, memoryJsonl(entities));
  return exportOf(agent);
}

/** Begins an import, and stops it between two batches. */
async function interrupt(server, text: string) {
  const onProgress = ({ message }) => {
    if (message === "Importing") throw new Error("Killed");
  };
  await expect(imported(server, text, {}, { onProgress })).rejects.toThrow(/Killed/);
}

describe.each(databases)("Cairn's own export, with $name", ({ createDatabase }) => {
  test("any writes come through export and import as an equal store, and back again", async () => {
    const [here, there] = [createSqliteFile(), await createDatabase()];
    const steps = fc.array(fc.tuple(fc.nat(99), fc.nat(23), fc.nat(23)), { minLength: 30, maxLength: 40 });
    const seen = new Set();
    for (const [run, writes] of fc.sample(steps, { seed: 6, numRuns: 4, unbiased: true }).entries()) {
      const project = `run ${run}`;
      const [owner, agent] = [await actAs("owner", here, { project }), await actAs("agent", here, { project })];
      const write = writesOf({ owner, agent });
      for (const step of writes) await write(step);
      const text = await exportOf(owner);
      const original = contentsOf(text);
      for (const table of Object.keys(original.tables)) seen.add(table);

      let carried = text;
      for (const [hop, db] of [there, here].entries()) {
        const copy = await actAs("owner", db, { project: `${project} hop ${hop}` });
        const { change } = await imported(copy, carried);
        carried = await exportOf(copy);
        const { project: settings, tables } = contentsOf(carried);
        expect(tables.changes.splice(-1 - hop).map(({ restores }) => restores)).toEqual(hop ? [1, 1] : [1]);
        expect(tables).toEqual(original.tables);
        const counter = original.project.counter + hop + 1;
        expect(settings).toEqual({ ...original.project, name: `${project} hop ${hop}`, counter });
        for (const query of [...NAMES, ...TEXTS]) expect(await recall(copy, query)).toEqual(await recall(owner, query));
        expect(await imported(copy, text)).toMatchObject({ change: undefined, added: NOTHING, skipped: [] });

        const undone = await copy.call("undo", { changes: [change] });
        expect(openRows(contentsOf(await exportOf(copy))).flat()).toEqual([]);
        await copy.call("undo", { changes: [undone.change] });
        expect(openRows(contentsOf(await exportOf(copy)))).toEqual(openRows(original));
      }

      const busy = await actAs("owner", there, { project: `${project} busy` });
      await remember(busy, { about: "Mira", relation: "lives_in", to: "Porto" }, { about: "Mira", text: TEXTS[0] });
      const before = openRows(contentsOf(await exportOf(busy)));
      const planned = await imported(busy, text, { dryRun: true });
      const merged = await imported(busy, text);
      expect([merged.added, merged.known]).toEqual([planned.added, planned.known]);
      expect(await imported(busy, text)).toMatchObject({ change: undefined, added: NOTHING });
      await busy.call("undo", { changes: [merged.change] });
      expect(openRows(contentsOf(await exportOf(busy)))).toEqual(before);
    }
    const written = ["changes", "entities", "aliases", "facts", "sources", "passages", "evidence", "masks"];
    expect([...seen]).toEqual(expect.arrayContaining([...written, "proposals", "rejections"]));
  });

  test("old changes can be undone after an import, and the owner's rules bind as before", async () => {
    const { text, forgotten, owner: first } = await story();
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const planned = await imported(agent, text, { dryRun: true });
    expect((await agent.call("history")).changes).toEqual([]);
    const { change, added } = await imported(agent, text);
    expect(added).toEqual({ entities: 2, observations: 1, relations: 1, sources: 1, passages: 1 });
    expect(planned.added).toEqual(added);
    expect((await owner.call("history")).changes.slice(1)).toEqual((await first.call("history")).changes);
    expect((await remember(agent, { about: "Mira", text: "hates boats" })).facts[0].status).toBe("rejected");
    expect(await agent.failure("undo", { changes: [change] })).toBe("owners_change");

    await agent.call("undo", { changes: [forgotten.change] });
    expect(await recall(agent, "harpsichord")).toMatchObject([{ about: "Oskar" }]);
    await remember(agent, { about: "Mira", text: "Sails" });
    expect(await owner.failure("undo", { changes: [change] })).toBe("undo_blocked");
    await owner.call("undo", { since: "1h" });
    expect(openRows(contentsOf(await exportOf(owner))).flat()).toEqual([]);
  });

  test("a project in use gains the present state, and standing only from the owner", async () => {
    const { text } = await story();
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await remember(agent, { about: "Mira", relation: "lives_in", to: "Porto", validFrom: "2010", tags: ["old"] });
    const merged = await imported(agent, text);
    expect(merged).toMatchObject({ added: { entities: 1, observations: 1, relations: 1 }, known: { entities: 1 } });
    expect(merged.notices.join("\n")).toMatch(/--as-owner[\s\S]*without its history/);
    expect((await agent.call("open", { names: ["Mira"] })).entities).toMatchObject([
      { type: "person", tags: ["old", "crew"] },
    ]);
    expect(await factsOf(agent, "Mira")).toMatchObject([
      { text: "Prefers tea", standing: "unreviewed" },
      { to: "Graz" },
    ]);
    expect(await linesOf(agent, "Mira", { asOf: "2015" })).toContain("Mira lives_in Porto");
    expect(await recall(agent, "lighthouse")).toMatchObject([{ kind: "passage", source: "chat" }]);

    expect((await imported(owner, text)).added).toEqual(NOTHING);
    expect((await factsOf(agent, "Mira"))[0].standing).toBe("pinned");
    expect(await agent.failure("forget", { names: ["Mira"] })).toBe("pinned");
    expect((await remember(agent, { about: "Mira", text: "Hates boats" })).facts[0].status).toBe("rejected");
    const { evidence, facts, passages } = contentsOf(await exportOf(owner)).tables;
    const tea = facts.find((fact) => fact.text === "Prefers tea");
    expect(evidence).toMatchObject([{ fact_id: tea.id, passage_id: passages[0].id }]);
  });

  test.each(["unused", "in use"])("an interrupted import into a project that is %s resumes", async (state) => {
    const text = await large();
    const agent = await actAs("agent", await createDatabase());
    if (state === "in use") await remember(agent, { about: "Item 7", text: "Dented" });
    await interrupt(agent, text);
    const { change, notices } = await imported(agent, text);
    expect(notices.join()).toMatch(/earlier run/);
    const [entities, , facts] = openRows(contentsOf(await exportOf(agent)));
    expect([entities.length, facts.length]).toEqual([30, state === "unused" ? 30 : 31]);
    expect((await agent.call("projectList")).projects).toEqual([{ name: "personal" }]);
    expect((await agent.call("undo", { changes: [change] })).removed.facts).toBe(30);
  });
});

test("a write during an interrupted import is kept, and the file is merged with it", async () => {
  const text = await large();
  const agent = await actAs("agent", createSqliteFile());
  await interrupt(agent, text);
  await remember(agent, { about: "Item 7", text: "Dented" });
  await imported(agent, text);
  const lines = await linesOf(agent, "Item 7", { maxTokens: 20_000 });
  expect(lines.map((line) => line.trim())).toEqual(["Dented", "Shelf 7x"]);
  expect((await agent.call("projectList")).projects).toEqual([{ name: "personal" }]);
});

test("a merge leaves out what the owner rejected or pinned against, and keeps other text under a known ref", async () => {
  const source = await actAs("agent", createSqliteFile());
  await remember(source, { about: "Mira", text: "Hates boats" }, { about: "Mira", relation: "lives_in", to: "Oslo" });
  const { owner, agent, ids } = await story();
  await owner.call("pin", { ids: [ids[2]] });
  const turn = (text) => ({ source: "call", messages: [{ ref: "1", speaker: "Mira", text }] });
  await source.call("ingest", turn("The ferry is late"));
  await agent.call("ingest", turn("The tram is early"));
  const text = await exportOf(source);
  const { skipped, added } = await imported(agent, text);
  expect(skipped.map(({ reason }) => reason)).toEqual([
    `a fact that the owner rejected (${ids[1]})`,
    `a fact that would end ${ids[2]}, which is pinned`,
  ]);
  expect(text.split("\n")[skipped[0].line - 1]).toContain("Hates boats");
  expect(added).toMatchObject({ observations: 0, relations: 0, passages: 1 });
  expect((await imported(agent, text)).added).toEqual(NOTHING);
  await owner.call("policy", { name: "gated" });
  await expect(imported(agent, text)).rejects.toThrow(/is gated/);
});

test("a cut-off, damaged or newer file is refused with the cause, and nothing is written", async () => {
  const { text } = await story();
  const lines = text.trimEnd().split("\n");
  const agent = await actAs("agent", createSqliteFile());
  const cases = [
    [lines.slice(0, -1).join("\n"), /cut off/],
    [text.slice(0, text.indexOf("Prefers tea")), /cut off/],
    [text.replace("Prefers tea", "Prefers gin"), /does not match the digest/],
    [text.replace('"Prefers tea"', '"Prefers tea'), /line \d+: it is not valid JSON/],
    [lines.toSpliced(2, 1).join("\n"), /4 rows of changes, and its trailer says 5/],
    [text + text, /follows the trailer/],
    [text.replace('"version":1', '"version":2'), /newer Cairn.*version 2/],
    [text.replace('"hidden"', '"colour"'), /newer Cairn.*column colour/],
  ] as const;
  await expect(agent.call("import", { text })).rejects.toThrow(/cannot be sent as text/);
  for (const [content, cause] of cases) await expect(imported(agent, content)).rejects.toThrow(cause);
  expect((await agent.call("projectList")).projects).toEqual([{ name: "personal" }]);
  expect((await imported(agent, `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`)).added.entities).toBe(2);
});

test("erased text and tokens are not in the file, and its digest is that of its other lines", async () => {
  const { owner, ids } = await story();
  const { token } = await owner.call("tokenCreate", { role: "reader" });
  await owner.call("erase", { ids: [ids[0], ids[3]] });
  const text = await exportOf(owner);
  expect(text).not.toMatch(/prefers tea|harpsichord/i);
  expect(text).not.toContain(token);
  const trailer = text.lastIndexOf('{"rows"');
  const digest = createHash("sha256").update(text.slice(0, trailer)).digest("hex");
  expect(JSON.parse(text.slice(trailer)).sha256).toBe(digest);
});

test("a script moves a project with plain export and import, and can undo that", async () => {
  const [from, db] = [createSqliteFile(), createSqliteFile()];
  await remember(await actAs("owner", from), { about: "Mira", text: "Prefers tea" });
  const { stdout } = await cairn(["export"], { db: from });
  const file = scratchFile("personal.jsonl", stdout);
  const { change } = await cairnJson(["import", file], { db });
  expect(readFileSync(file, "utf8")).toBe(stdout);
  const memory = await connect({ db, profile: "memory" });
  expect((await memory.call("search_nodes", { query: "EFERS" })).entities).toMatchObject([{ name: "Mira" }]);
  const agent = await actAs("agent", db);
  expect(await factsOf(agent, "Mira")).toMatchObject([{ standing: "kept" }]);
  expect((await agent.call("undo", { changes: [change] })).removed).toMatchObject({ entities: 1, facts: 1 });
});
