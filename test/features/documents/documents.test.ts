import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFile } from "../../support/scratch.ts";

async function documentsIn(db: string) {
  const owner = await actAs("owner", db);
  const write = (...edits) => owner.call("documentWrite", { edits });
  return {
    ...owner,
    write,
    put: (name, text, more = {}) => write({ action: "put", name, text, ...more }),
    read: async (name) => (await owner.call("documentRead", { names: [name] })).documents[0],
  };
}

const PARTS = ["\n", "\n\n", "\r\n", "\r", " ", "\t", "\uFEFF", "# Title", "---", "```", "| a | b |", "- item", "🙂"];
const LONG = [
  "A paragraph that is long enough to stand alone.",
  "word ".repeat(700),
  "x".repeat(2500),
  " ".repeat(2500),
];

describe.each(databases)("documents on $name", ({ createDatabase }) => {
  test("each version reads back exactly, also once renamed, and undo brings back the one before", async () => {
    const { put, read, write, call } = await documentsIn(await createDatabase());
    const texts = fc.array(fc.constantFrom(...PARTS, ...LONG), { maxLength: 14 }).map((parts) => parts.join(""));
    let [name, before] = ["a", "First"];
    await put(name, before);
    for (const [turn, text] of ["", " \n", ...fc.sample(texts, { seed: 23, numRuns: 50 })].entries()) {
      const { change } = await put(name, text, turn % 3 ? {} : { searchBy: ["# Title", "# Title", text] });
      expect((await read(name)).text).toBe(text);
      if (turn % 5 === 4 && change) await call("undo", { changes: [change] });
      else before = text;
      if (turn % 4 === 0) await write({ action: "rename", name, to: `a${turn}` });
      if (turn % 4 === 0) name = `a${turn}`;
      expect((await read(name)).text).toBe(before);
    }
  });

  test("a stale version fails, and takes the other edits with it", async () => {
    const { put, read, write } = await documentsIn(await createDatabase());
    await put("a", "One", { ifVersion: "none" });
    const { version } = await read("a");
    await put("a", "Two", { ifVersion: version });
    for (const ifVersion of [version, "none"]) {
      const late = write({ action: "put", name: "b", text: "" }, { action: "delete", name: "a", ifVersion });
      await expect(late).rejects.toMatchObject({ code: "document_changed" });
    }
    expect([(await read("a")).text, await read("b")]).toEqual(["Two", undefined]);
  });

  test("what was forgotten, erased or secret does not read back", async () => {
    const { put, read, call } = await documentsIn(await createDatabase());
    const { notices } = await put("a", `Mira keeps bees. Oskar sails.\nghp_${"a1B2c3".repeat(6)}\n`);
    expect(notices.join()).toContain("redacted");
    const fact = { about: "Mira", text: "Keeps bees", quote: "Mira keeps bees." };
    await call("forget", { ids: [(await call("remember", { source: "a", facts: [fact] })).facts[0].id] });
    await call("erase", { words: ["Oskar"] });
    expect((await read("a")).text).toBe("[…] █████ sails.\n[redacted]\n");
  });

  test("an export brings them to another store whole, empty ones too", async () => {
    const [from, to] = [await documentsIn(await createDatabase()), await documentsIn(await createDatabase())];
    const texts = { empty: "", blank: " \n", notes: "# A\r\n\r\n\r\nText  \n\n# B\n" };
    for (const [name, text] of Object.entries(texts)) await from.put(name, text);
    await from.put("sought", "{}", { searchBy: ["tea"] });
    let text = "";
    await from.call("export", {}, { onOutput: (chunk) => (text += chunk) });
    await to.put("other", "In use");
    await to.call("import", { file: scratchFile("export.jsonl", text) });
    for (const [name, own] of Object.entries({ ...texts, sought: "{}" })) expect((await to.read(name))?.text).toBe(own);
  });

  test("what ingest stored reads with its paragraphs apart", async () => {
    const { read, call } = await documentsIn(await createDatabase());
    await call("ingest", { source: "a", text: `${LONG[0]}\n\nSecond.` });
    await call("ingest", { source: "a", text: "Third." });
    expect((await read("a")).text).toBe(`${LONG[0]}\n\nSecond.\n\nThird.`);
  });
});
