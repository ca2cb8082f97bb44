import { join } from "node:path";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { chatGpt, claude } from "../../../support/chats.ts";
import { createSqliteFile, databases } from "../../../support/databases.ts";
import { actAs } from "../../../support/owner.ts";
import { scratchFile, scratchFolder } from "../../../support/scratch.ts";

const json = (value: unknown) => Buffer.from(JSON.stringify(value));
const zip = (files, options = {}) => Buffer.from(zipSync(files, options));
const kiln = chatGpt("kiln", "Pottery", [{ id: "u1", role: "user", parts: ["How hot for stoneware?"] }]);
const ferry = claude("ferry", "Trip", [{ text: "When is the ferry?" }]);
const tram = claude("tram", "Town", [{ text: "Which tram goes north?" }]);

function folderOf(files: Record<string, string | Buffer>) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) scratchFile(name, content, folder);
  return folder;
}
const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ file, reason }) => [file, reason]));
const importing = async (file: string, input = {}) =>
  (await actAs("owner", createSqliteFile())).call("import", { file, ...input });

const MIXED = {
  "README.md": "The gutters are cleared in November.",
  "tools/deep/wave/SKILL.md": "---\nname: wave\ndescription: Waves\n---\nWave twice.",
  "tools/deep/wave/facts.csv": "about,text\nStowaway,Belongs to the skill",
  "people.csv": "about,text\nMira,Prefers tea\n,No subject",
  "staff.txt": Buffer.from("\ufeffabout\ttext\r\nZoë\tKeeps bees\r\n", "utf16le"),
  "course.csv": "topic,prerequisites\nFractions,\nRatios,Fractions",
  "old/memory.jsonl": json({
    type: "entity",
    name: "Mira",
    entityType: "person",
    observations: ["Prefers tea", "Rows"],
  }),
  "chats/conversations.json": json([kiln]),
  "chats/chat.html": "<p>How hot for stoneware?</p>",
  "unsure.csv": "about,text,since\nOskar,Joined,01/02/2024",
  "photo.png": "png",
};

describe.each(databases)("a mixed folder on $name", ({ createDatabase }) => {
  test("is read whole, each part as what it is, in one change", async () => {
    const file = folderOf(MIXED);
    const other = await actAs("owner", createSqliteFile());
    await other.call("remember", { facts: [{ about: "Boat", text: "Is moored in the bay" }] });
    await other.call("export", { format: "markdown", file: join(file, "vault") });
    const { call } = await actAs("owner", await createDatabase());
    const empty = (await call("status")).counts;

    const rehearsed = await call("import", { file, dryRun: true });
    expect((await call("status")).counts).toEqual(empty);
    const done = await call("import", { file });
    expect([rehearsed.added, rehearsed.skipped]).toEqual([done.added, done.skipped]);
    expect(Object.fromEntries(done.parts.map(({ format, paths }) => [format, paths]))).toEqual({
      skills: ["tools/deep/wave/"],
      vault: ["vault/"],
      csv: ["people.csv", "staff.txt"],
      curriculum: ["course.csv"],
      memory: ["old/memory.jsonl"],
      chats: ["chats/conversations.json"],
    });
    expect(done.added.sources).toBe(2);
    expect(reasons(done)).toEqual({
      "chats/chat.html": expect.stringContaining("repeats"),
      "people.csv": "it does not say what it is about",
      "photo.png": expect.any(String),
      "unsure.csv": expect.stringMatching(/"01\/02\/2024" on line 2.*--date-order/),
    });
    const names = ["Mira", "Zoë", "Ratios", "Boat", "wave", "Stowaway", "Oskar"];
    expect((await call("open", { names })).missing).toEqual(["Stowaway", "Oskar"]);
    expect((await call("import", { file })).change).toBeUndefined();

    await call("undo", { changes: [done.change] });
    expect((await call("open", { names })).missing).toEqual(names);
    expect((await call("recall", { query: "gutters stoneware" })).results).toEqual([]);
  });
});

test("data that merely lies in a project is named, and not taken for memory", async () => {
  const data = {
    "package.json": json({ name: "shop", dependencies: {}, requires: true }),
    "repo.json": json({ name: "shop", topics: ["web"] }),
    "kafka.json": json([{ topic: "orders", dependsOn: ["users"] }]),
    "index.json": json({ mapping: { create_time: { type: "date" } } }),
    "users.jsonl": json({ name: "Ada", type: "entity" }),
    "products.csv": "name,description,category\nMug,Blue,kitchen",
    "modules.csv": "name,dependencies\napi,db",
    "queues.csv": "topic,description\norders,All orders",
  };
  const file = folderOf({ ...data, "notes/SKILL.md": "On skill.", "notes/b.md": "More.", "c.txt": "name,text\nprose" });
  const done = await importing(file);
  expect(done.added).toMatchObject({ entities: 0, sources: 3 });
  expect(Object.keys(reasons(done)).sort()).toEqual(Object.keys(data).sort());
  expect((await importing(join(file, "products.csv"))).added.entities).toBe(1);
});

test("--format reads a mixed folder as one thing", async () => {
  const file = folderOf(MIXED);
  expect((await importing(file, { format: "chats" })).added).toMatchObject({ entities: 0, sources: 1 });
  expect((await importing(file, { format: "skills" })).added).toMatchObject({ entities: 2, sources: 0 });
});

test("Claude's manifest leads to the archives beside it, and names one that is missing without its link", async () => {
  const names = ["conversations-000", "conversations-001", "conversations-002", "projects-000"];
  const data_files = names.map((name) => ({
    category: name.split("-")[0],
    filename: `${name}.zip`,
    export_url: "https://example.invalid/private",
  }));
  const folder = folderOf({
    "manifest-1.json": json({ data_files }),
    "conversations-000.zip": zip({ "conversations.json": json([ferry]) }),
    "conversations-001/conversations.json": json([tram]),
    "projects-000.zip": zip({ "projects/1.json": json({ name: "P" }) }),
  });
  for (const file of [folder, join(folder, "manifest-1.json")]) {
    const done = await importing(file);
    expect([done.added.sources, done.known.sources]).toEqual([2, 0]);
    expect(reasons(done)).toEqual({
      "conversations-002.zip": expect.stringContaining("Download it"),
      "projects-000.zip": expect.stringContaining("no conversations"),
    });
    expect(JSON.stringify(done)).not.toContain("private");
  }
  await expect(importing(scratchFile("manifest.json", json({ data_files })))).rejects.toThrow(
    /conversations-000.zip: the manifest lists it/,
  );
});

test("a file for each chat is read, from a folder or an archive", async () => {
  const files = { "2025/Pottery.json": json(kiln), "Trip.json": json(ferry) };
  for (const file of [folderOf(files), scratchFile("chats.zip", zip({ ...files, "user.json": json({}) }))])
    expect(await importing(file)).toMatchObject({ added: { sources: 2 }, skipped: [] });
});

test("an archive that is damaged, encrypted or too large is named with its cause, and the rest go through", async () => {
  function altered(alter: (archive: Buffer, directory: number) => void, level = 6) {
    const archive = zip({ "conversations.json": json([tram]) }, { level });
    alter(archive, archive.indexOf("PK\x01\x02"));
    return archive;
  }
  const file = folderOf({
    "a-cut.zip": zip({ "conversations.json": json([tram]) }).subarray(0, 100),
    "b-flipped.zip": altered((archive) => archive.write("x", archive.indexOf("north")), 0),
    "c-locked.zip": altered((archive, directory) => archive.writeUInt16LE(1, directory + 8)),
    "d-huge.zip": altered((archive, directory) => archive.writeUInt32LE(2 ** 31, directory + 24)),
    "e-lying.zip": altered((archive, directory) => archive.writeUInt32LE(10, directory + 24)),
    "good.zip": zip({ "conversations.json": json([ferry]) }),
  });
  const done = await importing(file);
  expect(done.added.sources).toBe(1);
  expect(Object.values(reasons(done))).toEqual(
    [/cut off/, /checksum/, /encrypted/, /past the limit/, /damaged/].map((cause) => expect.stringMatching(cause)),
  );
  await expect(importing(join(file, "c-locked.zip"))).rejects.toThrow("it is encrypted");
});

test("observations that are objects give their words", async () => {
  const { call } = await actAs("owner", createSqliteFile());
  const observations = [
    { text: "Holds nine pots", timestamp: "2025-03-01T10:00:00Z" },
    { content: "Runs on gas", validFrom: "2021" },
    { contents: ["Is blue"] },
    { volts: 230 },
  ];
  await call("import", { file: scratchFile("m.jsonl", json({ name: "Kiln", entityType: "tool", observations })) });
  expect((await call("open", { names: ["Kiln"] })).entities[0].facts).toMatchObject([
    { text: "Holds nine pots" },
    { text: "Runs on gas", validFrom: "2021" },
    { text: "Is blue" },
    { text: '{"volts":230}' },
  ]);
});

test("in a note of Basic Memory, times, tasks and sentences stay prose", async () => {
  const { call } = await actAs("owner", createSqliteFile());
  const items = [
    ...["[1:02:03.500] Bo: late", "[24:33 - 24:41] Bo: later", "[?] ask", "[>] put off", "Fixed `#12`"],
    ...["Visited [[A]]", "we then rang [[B]]", "mother [[C]] #bm:links_to", "needs [[D]] (a) and [[E]] (b)"],
    ...["[fact] Opens at six", "part_of [[F]]", '"Run by" [[G]]'],
  ];
  const text = `---\ntitle: Log\ntype: note\npermalink: log\n---\n- ${items.join("\n- ")}\n\n## Relations\n- Depends on [[H]]\n`;
  await call("import", { file: folderOf({ "log.md": text }) });
  const { facts } = (await call("open", { names: ["Log"] })).entities[0];
  expect(facts.map((fact) => fact.text ?? `${fact.relation} ${fact.to}`).sort()).toEqual(
    [
      "fact: Opens at six",
      "part_of F",
      "Run by G",
      "Depends on H",
      ...[..."ABCDE"].map((name) => `links_to ${name}`),
    ].sort(),
  );
  expect((await call("recall", { query: "Visited", kinds: ["passage"] })).results[0].text).toContain("Visited [[A]]");
});

test("what a .gitignore lists is passed over, whatever it is", async () => {
  const file = folderOf({
    ".gitignore": "node_modules/\nprivate.csv\n",
    "README.md": MIXED["README.md"],
    "node_modules/wave/SKILL.md": MIXED["tools/deep/wave/SKILL.md"],
    "node_modules/other/people.csv": MIXED["people.csv"],
    "private.csv": MIXED["people.csv"],
  });
  const { added, parts, skipped } = await importing(file);
  expect([added.entities, added.sources, parts, skipped]).toEqual([0, 1, undefined, []]);
});

test("a single document that cannot be read is named with its cause", async () => {
  await expect(importing(scratchFile("blank.pdf", ""))).rejects.toThrow("blank.pdf cannot be read: it is empty");
});
