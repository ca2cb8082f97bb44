import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { ownerAndAgent } from "../../support/owner.ts";

describe.each(databases)("a source's versions on $name", ({ createDatabase }) => {
  async function start() {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const list = async (name: string) => (await owner.call("sourceVersions", { name })).versions;
    const read = async (name: string, version: string) => (await owner.call("sourceVersions", { name, version })).text;
    const now = async (name: string) => (await agent.call("documentRead", { names: [name] })).documents[0].text;
    return { owner, agent, list, read, now };
  }

  test("are listed, read and gone back to, exactly and under a later name", async () => {
    const { owner, agent, list, read, now } = await start();
    const texts = ["# Plan\n\n  Ship in May.\n\n\nHire two.\n", "Hire two.\n\nShip in June."];
    for (const text of texts) await agent.call("documentWrite", { edits: [{ action: "put", name: "draft", text }] });
    await agent.call("documentWrite", { edits: [{ action: "rename", name: "draft", to: "plan" }] });
    await agent.call("ingest", { source: "plan", text: "Move offices.", replace: false });
    const versions = await list("plan");
    expect(versions.map(({ number, how }) => `${number} ${how}`)).toEqual(["3 added", "2 replaced", "1 first"]);
    expect([await read("plan", versions[2].id), await read("plan", versions[1].id)]).toEqual(texts);

    const { change } = await owner.call("sourceRestore", { name: "plan", version: versions[2].id });
    expect(await now("plan")).toBe(texts[0]);
    await owner.call("undo", { changes: [change] });
    expect(await now("plan")).toBe(`${texts[1]}\n\nMove offices.`);
    expect((await list("plan"))[0]).toMatchObject({ number: 5, how: "undo" });
    expect(await agent.failure("sourceVersions", { name: "plan" })).toBe("forbidden");
    expect(await owner.failure("sourceRestore", { name: "plan", version: "c999zz" })).toBe("unknown_change");
  });

  test("bring back nothing that was erased or forgotten", async () => {
    const { owner, agent, list, read, now } = await start();
    const text = "The door code is zebrafinch.\n\nMira has a cat named Tofu.\n\nLunch is at noon.";
    await agent.call("ingest", { source: "notes", text });
    const facts = [{ about: "Mira", text: "Has a cat", quote: "Mira has a cat named Tofu." }];
    await owner.call("forget", { ids: [(await agent.call("remember", { facts, source: "notes" })).facts[0].id] });
    await agent.call("ingest", { source: "notes", text: "Nothing to say.", replace: true });
    await owner.call("erase", { words: ["zebrafinch"] });
    const { id } = (await list("notes")).at(-1);
    expect(await read("notes", id)).not.toContain("zebrafinch");
    await owner.call("sourceRestore", { name: "notes", version: id });
    expect(await now("notes")).toContain("Lunch is at noon.");
    expect(await now("notes")).not.toMatch(/zebrafinch|Tofu/);
  });

  test("of a conversation are read, and not gone back to", async () => {
    const { owner, agent, list, read } = await start();
    for (const text of ["Hello", "Bye"])
      await agent.call("ingest", { source: "chat", messages: [{ speaker: "Mira", text }] });
    const [, { id }] = await list("chat");
    expect(await read("chat", id)).toBe("Mira: Hello");
    expect(await owner.failure("sourceRestore", { name: "chat", version: id })).toBe("invalid_input");
  });

  test("of a forgotten source come back with its metadata", async () => {
    const { owner, list } = await start();
    await owner.call("ingest", { source: "plan", text: "Ship in May.", metadata: { team: "a" } });
    await owner.call("forget", { source: "plan" });
    await owner.call("sourceRestore", { name: "plan", version: (await list("plan"))[0].id });
    expect((await owner.call("recall", { metadata: { team: "a" } })).results).toMatchObject([{ text: "Ship in May." }]);
  });
});
