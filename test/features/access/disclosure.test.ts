import { describe, expect, test } from "vitest";
import { methods } from "../../../src/surfaces/library/methods.ts";
import { databases } from "../../support/databases.ts";
import { inputFor, seed } from "../../support/operations.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";

const WITHHELD = ["zebrafinch", "quagga", "okapi", "numbat"];
const leaked = (reply: unknown) => WITHHELD.filter((word) => JSON.stringify(reply).toLowerCase().includes(word));

describe.each(databases)("proposals and rejections on $name", ({ createDatabase }) => {
  /** A rejected fact with its quote and reason, a rejected proposal, and one that waits. */
  async function start() {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const seeded = await seed(agent, "plain");
    const about = seeded.name;
    const quote = "Keeps a zebrafinch at home.";
    await agent.call("ingest", { source: "diary", text: `It rained. ${quote}` });
    const wrong = await agent.call("remember", { source: "diary", facts: [{ about, text: quote, quote }] });
    await owner.call("reject", { ids: [wrong.facts[0].id], reason: "Confused with quagga" });
    await owner.call("policy", { name: "gated" });
    const refused = await agent.call("remember", { facts: [{ about, text: "Rides an okapi" }] });
    await owner.call("reject", { ids: [refused.facts[0].id] });
    const waiting = await agent.call("remember", { facts: [{ about: "Numbat", text: "Is a numbat" }] });
    return { db, owner, agent, seeded, waiting: waiting.change };
  }

  async function journal({ call, pages }) {
    const { changes } = await call("history");
    return [changes, await Promise.all(changes.map(({ id }) => pages("change", { id, limit: 2 })))];
  }

  test("are in history and its changes for the owner alone, also once their source is forgotten", async () => {
    const { db, owner, agent } = await start();
    const reader = await actAs("reader", db);
    expect(leaked(await journal(owner))).toEqual(WITHHELD);
    for (const other of [agent, reader]) expect(leaked(await journal(other))).toEqual([]);
    expect(JSON.stringify(await journal(reader))).toMatch(/Tea plain.*It rained/s);

    await owner.call("forget", { source: "diary" });
    expect(leaked(await journal(reader))).toEqual([]);
  });

  test("are in undo's preview for the owner alone", async () => {
    const { owner, agent, waiting } = await start();
    const input = { changes: [waiting], dryRun: true };
    expect(leaked(await owner.call("undo", input))).toEqual(["numbat"]);
    expect(await agent.call("undo", input)).toMatchObject({ undone: [waiting], preview: [] });
  });

  test("are in no other read, and no export, of a reader's", async () => {
    const { db, owner, seeded } = await start();
    // Some inputs make what they need, and ask for it by the operation's name.
    const maker = { call: (name, input) => owner.call(methods.find(({ op }) => op.name === name).name, input) };
    const reader = await actAs("reader", db);
    for (const { name, op } of methods.filter(({ op }) => op.access === "reader" && !op.local))
      expect(leaked(await reader.call(name, await inputFor(op.name, seeded, maker))), name).toEqual([]);
    expect(leaked(await reader.call("source", { name: "diary" }))).toEqual([]);

    async function exported({ call }, format: string) {
      let text = "";
      await call("export", { format }, { onOutput: (chunk) => (text += chunk) });
      return text;
    }
    for (const format of ["memory", "csv", "graphml", "mermaid"])
      expect(leaked(await exported(reader, format)), format).toEqual([]);
    await expect(exported(reader, "cairn")).rejects.toMatchObject({ code: "forbidden" });
    expect(leaked(await exported(owner, "cairn"))).toEqual(WITHHELD);
  });
});
