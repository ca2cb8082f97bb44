import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { actAs, ownerAndAgent } from "../../../support/owner.ts";
import { cairn } from "../../../support/process.ts";
import { scratchFile, scratchFolder } from "../../../support/scratch.ts";
import { edit, filesIn, saidOf } from "../../../support/vault.ts";

const FACTS = [
  { about: "Mira", type: "person", tags: ["team", "on call"], text: "Prefers tea" },
  { about: "Mira", text: "Plays chess" },
  { about: "Mira", relation: "lives_in", to: "Porto", validFrom: "2019", validUntil: "2024-03" },
  { about: "Mira", relation: "owns", to: "Ledger" },
  { about: "Oskar", relation: "mentors", to: "Mira" },
  { about: "Ledger", text: "Written in Go" },
];
const MIRA = ["Plays chess", "Prefers tea", "owns Ledger"];

async function exported(db = createSqliteFile()) {
  const { owner, agent } = await ownerAndAgent(db);
  const ids = (await agent.call("remember", { facts: FACTS })).facts.map(({ id }) => id);
  const vault = join(scratchFolder(), "vault");
  const at = (file) => join(vault, file);
  const write = () => agent.call("export", { format: "markdown", file: vault });
  await write();
  const read = (more = {}) => agent.call("import", { file: vault, ...more });
  return { db, owner, agent, ids, vault, at, write, read };
}

describe.each(databases)("a vault on $name", ({ createDatabase }) => {
  test("applies just the edits, as one change that undo takes back", async () => {
    const { agent, ids, vault, at, read } = await exported(await createDatabase());
    const names = ["Mira", "Oskar", "Ledger", "Porto"];
    await agent.call("remember", { facts: [{ about: "Mira", tags: ["new"], text: "Learned since" }] });
    const before = await agent.call("open", { names });
    edit(vault, "Mira.md", "Prefers tea", "Prefers coffee");
    edit(vault, "Mira.md", /- Plays chess.*/, "* Rows (since 2020-05)");
    edit(vault, "Mira.md", "[[Ledger]]", "[[atlas|the atlas]]");
    edit(vault, "Mira.md", "type: person", "type: engineer\naliases: [M. Voss]");
    edit(vault, "Mira.md", "- team", "- lead");
    rmSync(at("Ledger.md"));
    renameSync(at("Oskar.md"), at("Oskar Lind.md"));
    scratchFile("projects/Atlas.md", "- Maps the coast\n- needs [[Oskar]]\n\nBegun on a rainy day.\n", vault);
    const files = filesIn(vault);

    const rehearsed = await read({ dryRun: true });
    expect(await agent.call("open", { names })).toEqual(before);
    const { change, ...summary } = await read();
    expect(rehearsed).toEqual({ dryRun: true, ...summary });
    expect(summary).toMatchObject({
      added: { entities: 1, observations: 2, relations: 1, sources: 1 },
      edited: { entities: 2, observations: 1, relations: 1 },
      removed: { entities: 1, observations: 2, relations: 0 },
      skipped: [],
      clashes: [],
    });
    const { entities, missing } = await agent.call("open", { names: ["M. Voss", "Ledger"] });
    expect(entities[0]).toMatchObject({ name: "Mira", type: "engineer", tags: ["on call", "new", "lead"] });
    expect(entities[0].facts).toContainEqual(expect.objectContaining({ id: ids[0], text: "Prefers coffee" }));
    expect(entities[0].facts).toContainEqual(expect.objectContaining({ text: "Rows", validFrom: "2020-05" }));
    expect(missing).toEqual(["Ledger"]);
    expect(await saidOf(agent, "Mira")).toEqual(["Learned since", "Prefers coffee", "Rows", "owns Atlas"]);
    expect(await saidOf(agent, "Atlas")).toEqual(["Maps the coast", "needs Oskar Lind"]);
    expect((await read()).change).toBeUndefined();
    expect(filesIn(vault)).toEqual(files);

    await agent.call("undo", { changes: [change] });
    expect(await agent.call("open", { names })).toEqual(before);
    expect(await read()).toMatchObject(summary);
  });

  test("takes round after round of edits without another export", async () => {
    const { agent, vault, at, read } = await exported(await createDatabase());
    edit(vault, "Mira.md", /\btea\b/, "coffee");
    appendFileSync(at("Mira.md"), "- Sails\n- Sings\n");
    await read();
    const { facts } = await agent.call("remember", { facts: [{ about: "Mira", text: "Sings" }] });
    await agent.call("forget", { ids: [facts[0].id] });
    edit(vault, "Mira.md", "coffee", "cocoa");
    edit(vault, "Mira.md", "- Sails\n", "");
    expect((await read()).clashes).toEqual([]);
    expect(await saidOf(agent, "Mira")).toEqual(["Plays chess", "Prefers cocoa", "owns Ledger"]);
    edit(vault, "Mira.md", "cocoa", "tea");
    await read();
    expect(await saidOf(agent, "Mira")).toEqual(MIRA);
  });
});

describe("importing a vault", () => {
  test("reports clashes, overwrites nothing, and applies the rest", async () => {
    const { agent, ids, vault, at, read } = await exported();
    const edits = [
      { action: "correct", id: ids[0], text: "Prefers water" },
      { action: "correct", id: ids[1], text: "Plays go" },
      { action: "retype", name: "Mira", type: "lead" },
    ];
    await agent.call("revise", { edits });
    await agent.call("remember", { facts: [{ about: "Ledger", text: "Has a new owner" }] });
    edit(vault, "Mira.md", /\btea\b/, "coffee");
    edit(vault, "Mira.md", /- Plays chess.*/, "- Sails");
    edit(vault, "Mira.md", "person", "robot");
    rmSync(at("Ledger.md"));

    expect((await read()).clashes).toEqual([
      { file: "Mira.md", line: 1, reason: 'its type is "lead" in Cairn' },
      { file: "Mira.md", line: 10, reason: `${ids[0]} was changed in Cairn to "Prefers water"` },
      { file: "Mira.md", line: 1, reason: expect.stringContaining("Plays go") },
      { file: "Ledger.md", line: 1, reason: expect.stringContaining("has changed in Cairn") },
    ]);
    expect(await saidOf(agent, "Mira")).toEqual(["Plays go", "Prefers water", "Sails", "owns Ledger"]);
    edit(vault, "Mira.md", "coffee", "water");
    edit(vault, "Mira.md", "robot", "lead");
    expect((await read()).clashes).toEqual([]);
  });

  test("brings back nothing that was forgotten or erased since", async () => {
    const { owner, agent, ids, at, read } = await exported();
    await agent.call("forget", { ids: [ids[0]] });
    await owner.call("erase", { ids: [ids[1]] });
    appendFileSync(at("Mira.md"), "- Sails\n");
    await read();
    expect(await saidOf(agent, "Mira")).toEqual(["Sails", "owns Ledger"]);
  });

  test("holds to pins, rejections and the policy", async () => {
    const { owner, agent, ids, vault, at, read } = await exported();
    await owner.call("pin", { ids: [ids[0], ids[5]] });
    const { facts } = await agent.call("remember", { facts: [{ about: "Mira", text: "Is a pilot" }] });
    await owner.call("reject", { ids: [facts[0].id] });
    edit(vault, "Mira.md", /\btea\b/, "coffee");
    appendFileSync(at("Mira.md"), "- is a pilot.\n- Sails\n");
    rmSync(at("Ledger.md"));
    await owner.call("policy", { name: "gated" });
    expect(await agent.failure("import", { file: vault })).toBe("policy_gated");
    await owner.call("policy", { name: "open" });

    const reasons = (await read()).skipped.map(({ reason }) => /pinned|rejected/.exec(reason)?.[0]);
    expect(reasons).toEqual(["pinned", "rejected", "pinned"]);
    expect(await saidOf(agent, "Mira")).toEqual(["Plays chess", "Prefers tea", "Sails", "owns Ledger"]);
    await owner.call("import", { file: vault });
    const { entities } = await agent.call("open", { names: ["Mira"] });
    expect(entities[0].facts).toContainEqual(expect.objectContaining({ text: "Prefers coffee", standing: "pinned" }));
    expect(await saidOf(agent, "Mira")).not.toContain("is a pilot.");
  });

  test("does not take a partial copy or a damaged note for deletions", async () => {
    const { agent, vault, at, read } = await exported();
    const files = filesIn(vault);
    for (const damaged of [
      "",
      "---\ntype: [person\n---\n",
      "---\ntype: person\ntags:\n",
      Buffer.from([0xff, 0xfe, 65, 0]),
    ]) {
      writeFileSync(at("Mira.md"), damaged);
      const { change, skipped } = await read();
      expect([change, skipped]).toMatchObject([undefined, [{ file: "Mira.md" }]]);
    }
    writeFileSync(at("Mira.md"), files["Mira.md"]);
    for (const name of ["Oskar", "Ledger", "Porto"]) rmSync(at(`${name}.md`));
    const { change, notices } = await read();
    expect([change, notices]).toEqual([undefined, [expect.stringContaining("3 notes of 4 are missing")]]);
    expect((await read({ allowDeletions: true })).removed.entities).toBe(3);
    expect(await saidOf(agent, "Mira")).toEqual(["Plays chess", "Prefers tea"]);
  });

  test("sees no edit in a vault that was only saved another way", async () => {
    const { vault, at, read } = await exported();
    edit(vault, "Mira.md", "tags:\n  - team", 'tags: ["#team"]\ncssclasses: []');
    edit(vault, "Mira.md", "[[Ledger]]", "[the ledger](Ledger.md)");
    edit(vault, "Mira.md", "- Plays", "-\u00a0Plays");
    mkdirSync(at("places"));
    renameSync(at("Porto.md"), at("places/Porto.md"));
    for (const [file, text] of Object.entries(filesIn(vault)))
      writeFileSync(
        at(file),
        `\ufeff${text.replace(/^- /gm, "*   ").replaceAll("\n", file.endsWith(".md") ? " \r\n" : "\r\n")}`,
      );
    const { change, skipped, clashes } = await read();
    expect([change, skipped, clashes]).toEqual([undefined, [], []]);
  });

  test("names the line of a date that it cannot read, and takes words typed after the block id", async () => {
    const { agent, vault, read } = await exported();
    edit(vault, "Mira.md", "from 2019", "from 01/02/2019");
    edit(vault, "Mira.md", /(Prefers tea .*)/, "$1 and cake");
    expect((await read()).skipped).toEqual([
      { file: "Mira.md", line: 12, reason: expect.stringContaining('"01/02/2019"') },
    ]);
    expect(await saidOf(agent, "Mira")).toContain("Prefers tea and cake");
    expect(await saidOf(agent, "Mira", { asOf: "2020" })).toContain("lives_in Porto");
  });

  test("takes a copied note for a new entity, and an untouched copy of the vault for no edit", async () => {
    const { agent, vault, at, read } = await exported();
    const copy = scratchFolder();
    cpSync(vault, copy, { recursive: true });
    cpSync(at("Ledger.md"), at("Ledger 2.md"));
    edit(vault, "Ledger 2.md", "Go", "Rust");
    await read();
    expect((await read({ file: copy })).change).toBeUndefined();
    expect([await saidOf(agent, "Ledger"), await saidOf(agent, "Ledger 2")]).toEqual([
      ["Written in Go"],
      ["Written in Rust"],
    ]);
  });

  test("into another project, even without its hidden folder, then follows edits there", async () => {
    const { db, vault, at } = await exported();
    rmSync(at(".cairn"), { recursive: true });
    const other = await actAs("agent", db, { project: "other" });
    await other.call("import", { file: vault });
    edit(vault, "Mira.md", /\btea\b/, "coffee");
    await other.call("import", { file: vault });
    expect(await saidOf(other, "Mira")).toEqual(["Plays chess", "Prefers coffee", "owns Ledger"]);
  });

  test("goes on after it was stopped, and is still one change", async () => {
    const { agent, at, vault, read } = await exported();
    const lines = Array.from({ length: 2000 }, (_, n) => `- Line ${n}\n`).join("");
    appendFileSync(at("Ledger.md"), lines);
    appendFileSync(at("Mira.md"), "- Sails\n");
    const onProgress = () => {
      throw new Error("stopped");
    };
    await expect(agent.call("import", { file: vault }, { onProgress })).rejects.toThrow();
    expect(await saidOf(agent, "Mira")).toEqual(MIRA);
    const { change, added } = await read();
    expect(added.observations).toBe(1);
    await agent.call("undo", { changes: [change] });
    expect([await saidOf(agent, "Mira"), await saidOf(agent, "Ledger")]).toEqual([MIRA, ["Written in Go"]]);
  });
});

describe("exporting a vault", () => {
  test("writes readable notes from the command line", async () => {
    const { db, ids } = await exported();
    const vault = scratchFolder();
    expect((await cairn(["export", "--format", "markdown", vault], { db })).code).toBe(0);
    expect(readdirSync(vault).sort()).toEqual([".cairn", "Ledger.md", "Mira.md", "Oskar.md", "Porto.md"]);
    expect(filesIn(vault)["Mira.md"].replace(/cairn-id: \w+\n/, "")).toBe(
      `---\ntype: person\ntags:\n  - team\nother-tags:\n  - on call\n---\n\n- Prefers tea ^${ids[0]}\n- Plays chess ^${ids[1]}\n` +
        `- lives_in [[Porto]] (from 2019 until 2024-03) ^${ids[2]}\n- owns [[Ledger]] ^${ids[3]}\n`,
    );
    edit(vault, "Mira.md", /\btea\b/, "coffee");
    expect((await cairn(["import", vault], { db })).stdout).toContain(
      "Edited 0 entities, 1 observation and 0 relations.",
    );
  });

  test("again keeps edits until they are imported, and a person's own words for good", async () => {
    const { agent, vault, at, write, read } = await exported();
    edit(vault, "Mira.md", /\btea\b/, "coffee");
    edit(vault, "Mira.md", "---\n\n", "mood: calm # mine\n---\n\nMet at the harbour.\n\n");
    rmSync(at("Porto.md"));
    const mine = filesIn(vault)["Mira.md"];
    await agent.call("remember", { facts: [{ about: "Mira", text: "Learned since" }] });
    await agent.call("revise", { edits: [{ action: "rename", name: "Ledger", newName: "Books" }] });
    await agent.call("forget", { names: ["Oskar"] });

    expect((await write()).notices).toEqual([
      expect.stringContaining('"Mira.md"'),
      expect.stringContaining("1 note deleted"),
    ]);
    expect(readdirSync(vault).sort()).toEqual([".cairn", "Books.md", "Mira.md"]);
    expect(filesIn(vault)["Mira.md"]).toBe(mine);
    expect(await read()).toMatchObject({
      edited: { observations: 1, relations: 0 },
      removed: { entities: 1 },
      clashes: [],
    });
    expect((await write()).notices).toBeUndefined();
    expect(filesIn(vault)["Mira.md"]).toMatch(
      /mood: calm # mine\n---\n\nMet at the harbour.\n\n- Prefers coffee.*\[\[Books]].*Learned since/s,
    );
    expect((await read()).change).toBeUndefined();
  });

  test("leaves other files alone, follows no link, and does not later import them", async () => {
    const { agent, db } = await exported();
    const [vault, outside] = [scratchFolder(), scratchFile("secret.md", "outside")];
    scratchFile("mira.md", "- My own note\n", vault);
    symlinkSync(outside, join(vault, "Ledger.md"));
    const write = () => agent.call("export", { format: "markdown", file: vault });
    await write();
    expect(readdirSync(vault)).toEqual(expect.arrayContaining(["Mira (2).md", "Ledger (2).md"]));
    rmSync(join(vault, "Oskar.md"));
    symlinkSync(outside, join(vault, "Oskar.md"));
    await agent.call("remember", { facts: [{ about: "Oskar", text: "Rows" }] });
    await write();
    expect([readFileSync(outside, "utf8"), filesIn(vault)["mira.md"]]).toEqual(["outside", "- My own note\n"]);
    expect((await agent.call("import", { file: vault })).change).toBeUndefined();

    const other = await actAs("agent", db, { project: "other" });
    expect(await other.failure("export", { format: "markdown", file: vault })).toBe("folder_in_use");
    const linked = scratchFolder();
    symlinkSync(scratchFolder(), join(linked, ".cairn"));
    expect(await agent.failure("export", { format: "markdown", file: linked })).toBe("folder_in_use");
  });

  test("that was stopped is finished by the next, and not imported meanwhile", async () => {
    const { agent, vault, write, read } = await exported();
    await agent.call("remember", {
      facts: [
        { about: "Mira", text: "Sails" },
        { about: "Zed", text: "New" },
      ],
    });
    const onProgress = () => {
      throw new Error("stopped");
    };
    await expect(agent.call("export", { format: "markdown", file: vault }, { onProgress })).rejects.toThrow();
    expect(await agent.failure("import", { file: vault })).toBe("unfinished_export");
    expect((await write()).notices).toBeUndefined();
    expect(readdirSync(vault).sort()).toEqual([".cairn", "Ledger.md", "Mira.md", "Oskar.md", "Porto.md", "Zed.md"]);
    expect((await read()).change).toBeUndefined();
  });
});
