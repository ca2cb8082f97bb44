// Calls that read only part of a large entity, source or history give what reading all of it would.
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { ownerAndAgent } from "../support/owner.ts";

const many = <T>(length: number, make: (n: number) => T): T[] => Array.from({ length }, (_, n) => make(n));
const home = (to: string, more: object = {}) => ({ about: "Kim", relation: "lives_in", to, toType: "city", ...more });

describe.each(databases)("on $name", ({ createDatabase }) => {
  const start = async () => {
    const { agent } = await ownerAndAgent(await createDatabase());
    const say = async (...facts: object[]) => (await agent.call("remember", { facts })).facts;
    return { agent, say };
  };

  test("a quote is found in a long source, within a passage or across two, and never in another source", async () => {
    const { agent } = await start();
    const paragraph = (n: number) =>
      `Lock ${n} was rebuilt in stone. ${"The barges wait there. ".repeat(30)}Keeper ${n} left.`;
    await agent.call("ingest", { source: "other", text: "Lock 7 burned down. Lock 120 was rebuilt in stone." });
    await agent.call("ingest", { source: "canal", text: many(250, paragraph).join("\n\n") });
    const quotes = [
      "LOCK 120 was  rebuilt",
      "Keeper 30 left. Lock 31 was",
      "ock 44 was rebui",
      "was",
      "Lock 7 burned down",
    ];
    const facts = quotes.map((quote, n) => ({ about: `Lock ${n}`, text: `Note ${n}`, quote }));
    const stored = await agent.call("remember", { source: "canal", facts });
    expect(stored.facts.map(({ reason }) => reason)).toEqual([
      ...many(4, () => undefined),
      expect.stringContaining("not in"),
    ]);
    const { entities } = await agent.call("open", { names: ["Lock 0"] });
    expect(entities[0].facts).toMatchObject([{ source: "canal", quote: "Lock 120 was rebuilt" }]);
  });

  test("a similar fact is found among many, though other entities have it too", async () => {
    const { say } = await start();
    const text = "Keeps bees behind the old mill";
    const [own] = await say({ about: "Kim", text }, ...many(400, (n) => ({ about: "Kim", text: `Read volume ${n}` })));
    await say(...many(250, (n) => ({ about: `Kim ${n}`, text })));
    const [again] = await say({ about: "Kim", text: `${text} now` });
    expect(again.similar).toEqual([{ id: own.id, text }]);
  });

  test("a home takes its place among homes that ended long ago", async () => {
    const { agent, say } = await start();
    const [linz] = await say(
      home("Linz", { validFrom: "2001" }),
      home("Graz", { validFrom: "2010", validUntil: "2012" }),
    );
    expect((await say(home("Wels", { validFrom: "2005" })))[0].ended).toEqual([linz.id]);
    await say(home("Steyr"));
    const { entities } = await agent.call("open", { names: ["Kim"] });
    expect(entities[0].facts).toMatchObject([{ to: "Steyr", validFrom: expect.any(String) }]);
  });

  test.each(["cascade", "list"])("a run of edits that a %s takes back ends where single undos would", async (how) => {
    const { agent } = await start();
    const { facts } = await agent.call("remember", { facts: [{ about: "Counter", text: "At 0" }] });
    const changes: string[] = [];
    for (let n = 1; n <= 9; n++) {
      const edits = [{ action: "correct", id: facts[0].id, text: `At ${n}` }];
      if (n === 2) facts.push(...(await agent.call("remember", { facts: [{ about: "Dial", text: "Off" }] })).facts);
      if (n === 6) edits.push({ action: "correct", id: facts[1].id, text: "On" });
      changes.unshift((await agent.call("revise", { edits })).change);
    }
    const due = changes.slice(0, 7);
    const asked = how === "cascade" ? { changes: due.slice(-1), cascade: true } : { changes: due };
    const { preview, writers, dryRun, ...planned } = await agent.call("undo", { ...asked, dryRun: true });
    expect(await agent.call("undo", asked)).toMatchObject({ ...planned, undone: due });
    expect((await agent.call("open", { names: ["Counter", "Dial"] })).entities).toMatchObject([
      { facts: [{ text: "At 2" }] },
      { facts: [{ text: "Off" }] },
    ]);
  });

  test("a cascade takes back the edit that took a text, and none of that fact's earlier ones", async () => {
    const { agent, say } = await start();
    const [first, second] = await say({ about: "Dial", text: "Is red" }, { about: "Dial", text: "At 0" });
    const correct = async (id: string, text: string) =>
      (await agent.call("revise", { edits: [{ action: "correct", id, text }] })).change;
    const change = await correct(first.id, "Is blue");
    for (const text of ["At 1", "At 2"]) await correct(second.id, text);
    const last = await correct(second.id, "Is red");
    expect((await agent.call("undo", { changes: [change], cascade: true })).undone).toEqual([last, change]);
    const { entities } = await agent.call("open", { names: ["Dial"] });
    expect(entities[0].facts.map(({ text }) => text).sort()).toEqual(["At 2", "Is red"]);
  });

  test("a cascade goes back through every edit of a fact, and can be undone", async () => {
    const { agent } = await start();
    const { change, facts } = await agent.call("remember", { facts: [{ about: "Counter", text: "At 0" }] });
    for (const text of many(20, (n) => `At ${n + 1}`))
      await agent.call("revise", { edits: [{ action: "correct", id: facts[0].id, text }] });
    const undo = await agent.call("undo", { changes: [change], cascade: true });
    expect(undo.undone).toHaveLength(21);
    expect(undo.removed).toMatchObject({ entities: 1, facts: 1 });
    await agent.call("undo", { changes: [undo.change] });
    expect((await agent.call("open", { names: ["Counter"] })).entities[0].facts).toMatchObject([{ text: "At 20" }]);
  });
});
