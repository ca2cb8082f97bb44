import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { actAs } from "../support/owner.ts";

const PORT = "The staging database listens on port 5433.";
const MOVED = "The staging database listens on port 6544.";
const BACKUPS = "Backups run nightly. The key is under the blue pot.";
const DEPLOYS = "Deploys need two approvals.";
const doc = (...paragraphs: string[]) =>
  paragraphs.map((text) => `# ${text.split(" ")[1]} notes\n\n${text}`).join("\n\n");
const port = { about: "Staging", text: "Uses the usual socket", quote: "listens on port 5433" };
const key = { about: "Office", text: "Has a spare", quote: "The key is under the blue pot" };

describe.each(databases)("versions of a document on $name", ({ createDatabase }) => {
  async function start() {
    const db = await createDatabase();
    const [owner, agent] = [await actAs("owner", db), await actAs("agent", db)];
    const save = (text: string, more: object = {}) =>
      agent.call("ingest", { source: "ops", text, replace: true, ...more });
    const found = async (query: string, more: object = {}) =>
      (await agent.call("recall", { query, kinds: ["passage"], ...more })).results;
    const said = async (query: string, more?: object) => (await found(query, more)).map(({ text }) => text).join("\n");
    const stored = async () => (await agent.call("source", { name: "ops", limit: 200 })).passages;
    const quote = async (fact: object) => (await agent.call("remember", { source: "ops", facts: [fact] })).facts[0].id;
    const fact = async (name: string) => (await agent.call("open", { names: [name] })).entities[0].facts[0];
    await save(doc(PORT, BACKUPS, DEPLOYS));
    return { owner, agent, save, found, said, stored, quote, fact };
  }

  test("a text in which most recurs replaces, in one change that can be undone", async () => {
    const { agent, save, said, stored } = await start();
    const before = await stored();
    const reply = await save(doc("A new opening.", MOVED, BACKUPS, DEPLOYS), { replace: undefined });
    expect(reply).toMatchObject({ replaced: true, passages: 2, removed: 1 });
    expect(await said("staging database port")).toContain("6544");
    expect(await said("staging database port")).not.toContain("5433");
    expect((await stored()).slice(2).map(({ id }) => id)).toEqual(before.slice(1).map(({ id }) => id));
    await agent.call("undo", { changes: [reply.change] });
    expect(await stored()).toEqual(before);
    expect(await said("what was the staging port previously")).not.toContain("6544");
  });

  test("says when a text was appended unasked, and replaces when it is sent again so", async () => {
    const { save, said } = await start();
    const notices = async (text: string, more: object) => (await save(text, { source: "memo", ...more })).notices ?? [];
    expect(await notices(PORT, { replace: undefined })).toEqual([]);
    expect(await notices(DEPLOYS, { replace: false })).toEqual([]);
    expect(await notices(MOVED, { replace: undefined })).toEqual([expect.stringContaining("was appended")]);
    expect(await notices(MOVED, { replace: true })).toEqual([]);
    expect(await said("staging port", { source: "memo" })).toBe(MOVED);
  });

  test("a short text is appended to a long source, though it has the line that most of the source repeats", async () => {
    const { save, stored } = await start();
    const days = Array.from({ length: 12 }, (_, day) => `# Day ${day}\n\nAll checks passed.`).join("\n\n");
    await save(days);
    const before = (await stored()).length;
    const added = await save("# Day 12\n\nAll checks passed.", { replace: undefined });
    expect(added).toMatchObject({ passages: 1 });
    expect(added.replaced).toBeUndefined();
    expect(await stored()).toHaveLength(before + 1);
  });

  test("other text, replace: false and a repeated delivery remove nothing", async () => {
    const { save, stored } = await start();
    expect((await save(doc("A late addition."), { replace: undefined })).replaced).toBeUndefined();
    expect(await save(doc(PORT, BACKUPS, DEPLOYS), { replace: undefined })).toMatchObject({ passages: 0 });
    await save(doc(MOVED, BACKUPS, DEPLOYS), { replace: false });
    expect(await stored()).toHaveLength(5);
  });

  test("old text answers only questions about the past, marked, until it is forgotten", async () => {
    const { agent, save, found, said } = await start();
    const then = new Date(Date.now() + 1).toISOString();
    await new Promise((resolve) => setTimeout(resolve, 20));
    await save(doc(MOVED, BACKUPS, DEPLOYS));
    const [old] = await found("what was the staging database port previously?");
    expect(old).toMatchObject({ text: expect.stringContaining("5433"), source: "ops", removedAt: expect.any(String) });
    expect(await said("staging port", { asOf: then })).toContain("5433");
    expect(await said("staging port", { asOf: "2100" })).not.toContain("5433");
    await agent.call("forget", { ids: [old.id] });
    expect(await said("what was the staging database port previously?")).not.toContain("5433");
  });

  test("a kept fact whose quote goes is marked and reviewed, until the quote returns or the owner decides", async () => {
    const { owner, save, quote, fact } = await start();
    const id = await quote(port);
    await owner.call("keep", { ids: [id] });
    await save(doc(BACKUPS, `Since May: ${PORT}`));
    expect(await fact("Staging")).toMatchObject({ quote: port.quote });
    expect((await save(doc(MOVED, BACKUPS))).notices.join()).toContain(id);
    expect(await fact("Staging")).toMatchObject({ quoteGone: true, standing: "kept" });
    expect((await owner.call("inbox")).items).toMatchObject([{ id, quoteGone: true }]);
    expect((await owner.call("tidy")).findings).toMatchObject([{ kind: "unquoted" }]);
    await save(doc(PORT));
    expect((await fact("Staging")).quoteGone).toBeUndefined();
    expect(await fact("Staging")).toMatchObject({ quote: port.quote });
    await save(doc(MOVED));
    expect(await owner.call("keep", { ids: [id] })).toMatchObject({ kept: 1 });
    expect((await owner.call("inbox")).items).toEqual([]);
  });

  test("undoing a fact takes it away although its quote has moved or gone since", async () => {
    const { agent, owner } = await start();
    const { change } = await agent.call("remember", { source: "ops", facts: [port, key] });
    await owner.call("ingest", { source: "ops", replace: true, text: doc(MOVED, `Weekly ones too. ${BACKUPS}`) });
    await agent.call("undo", { changes: [change] });
    expect((await agent.call("recall", { kinds: ["fact"] })).results).toEqual([]);
  });

  test.each(["forget", "reject", "erase"])(
    "what %s took stays out of later and earlier versions",
    async (operation) => {
      const { owner, save, said, quote } = await start();
      const [early, late] = [await quote(key), await quote(port)];
      const remove = (id: string) => owner.call(operation, { ids: [id] });
      await remove(early);
      await save(doc(`Appended. ${BACKUPS}`), { replace: false });
      expect(await said("backups key blue pot")).not.toContain("pot");
      for (const text of [
        doc(`Weekly ones too. ${BACKUPS}`),
        doc(DEPLOYS),
        doc("The key is under the blue pot.", BACKUPS),
      ]) {
        await save(text);
        expect(await said("backups key blue pot")).not.toContain("pot");
        expect(await said("where was the backups key previously")).not.toContain("pot");
      }
      expect(await said("backups")).toContain("nightly");
      await remove(late);
      expect(await said("what was the staging database previously")).not.toContain("5433");
      await save(doc(PORT));
      expect(await said("staging database port")).not.toContain("5433");
    },
  );

  test.each(["forget", "erase"])("a passage that %s took does not come back", async (operation) => {
    const { owner, save, said, stored } = await start();
    await owner.call(operation, { ids: [(await stored())[1].id] });
    await save(doc(MOVED, BACKUPS, DEPLOYS));
    expect(await said("backups key blue pot")).not.toMatch(/pot|nightly/);
  });

  test("erased words stay out of a sentence that was edited", async () => {
    const { owner, save, stored } = await start();
    await owner.call("erase", { words: ["5433"] });
    await save(doc("Our staging database listens on port 5433 today.", "The old one listens on port 5433."));
    expect(JSON.stringify((await stored()).map(({ text }) => text))).not.toContain("5433");
  });

  test("erased words are told from new ones in their place", async () => {
    const { owner, save, stored } = await start();
    await save(doc("The gate opens with 7741 and the shed with 9902."));
    await owner.call("erase", { words: ["7741"] });
    await owner.call("erase", { words: ["9902"] });
    await save(doc("The gate opens with 3058 and the shed with 9902.", "A code was 7741."));
    const texts = (await stored()).map(({ text }) => text.split("\n").at(-1));
    expect(texts).toEqual(["The gate opens with 3058 and the shed with ████.", "A code was ████."]);
  });

  test("the small parts of an erased quote are not blanked elsewhere", async () => {
    const { owner, save, stored, quote } = await start();
    const steps = "1. Lift the blue pot.\n2. Take the key.";
    await save(doc(`To get in:\n${steps}`));
    await owner.call("erase", { ids: [await quote({ ...key, quote: steps })] });
    await save(doc(`To get in today:\n${steps}`, "Floor 2 has 1 door."));
    const text = (await stored()).map(({ text }) => text).join("\n");
    expect(text).toContain("Floor 2 has 1 door.");
    expect(text).not.toMatch(/pot|key/);
  });

  test("an agent cannot take a pinned fact's evidence, or replace in a gated project", async () => {
    const { owner, save, quote } = await start();
    await owner.call("pin", { ids: [await quote(port)] });
    await expect(save(doc(MOVED))).rejects.toMatchObject({ code: "pinned" });
    await save(doc(DEPLOYS, PORT));
    await owner.call("policy", { name: "gated" });
    await expect(save(doc(PORT))).rejects.toMatchObject({ code: "policy_gated" });
  });

  test("against a model: any versions read as the last alone, and each undo gives the one before", async () => {
    const { agent, save, stored } = await start();
    const shape = async () => (await stored()).map(({ id: _, ...passage }) => passage);
    const versions = fc.array(
      fc.array(fc.constantFrom(PORT, MOVED, BACKUPS, DEPLOYS), { minLength: 1, maxLength: 5 }),
      { maxLength: 4 },
    );
    const property = fc.asyncProperty(versions, async (all) => {
      const steps = [];
      for (const paragraphs of all) {
        const before = await stored();
        steps.unshift({ before, change: (await save(doc(...paragraphs))).change });
        expect((await shape()).map(({ text }) => text)).toEqual(paragraphs.map((one) => doc(one)));
      }
      for (const { before, change } of steps) {
        if (change) await agent.call("undo", { changes: [change] });
        expect(await stored()).toEqual(before);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });
});
