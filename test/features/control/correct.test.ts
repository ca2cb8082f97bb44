import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { factsOf, linesOf, recall, remember } from "../../support/graph.ts";
import { ownerAndAgent } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { edit, filesIn } from "../../support/vault.ts";

const VAN = { about: "Kim", text: "Drives a red van" };
const DIARY = "It rained. Kim drives a red van.";
const RIGHT = "Has no car";

const revise = (actor, id: string, fields: object) =>
  actor.call("revise", { edits: [{ action: "correct", id, ...fields }] });

async function vaultOf(actor) {
  const folder = join(scratchFolder(), "vault");
  await actor.call("export", { format: "markdown", file: folder });
  const note = Object.keys(filesIn(folder)).find((path) => path.endsWith("Kim.md")) as string;
  return (before: string, after: string) => {
    edit(folder, note, before, after);
    return actor.call("import", { file: folder });
  };
}

describe.each(databases)("corrections on $name", ({ createDatabase }) => {
  async function quoting(quote: string, policy = "open") {
    const all = await ownerAndAgent(await createDatabase());
    await all.agent.call("ingest", { source: "diary", text: DIARY });
    await all.owner.call("policy", { name: policy });
    const { facts } = await all.agent.call("remember", { source: "diary", facts: [{ ...VAN, quote }] });
    return { ...all, id: facts[0].id };
  }

  const doors = {
    "an agent's revise": ({ agent, id }) => revise(agent, id, { text: RIGHT }),
    "a profile": async ({ db }) => {
      const profile = await connect({ db, profile: "domain", env: { CAIRN_JOBS: "off" } });
      await profile.call("update_observations", {
        updates: [{ entityName: "Kim", content: VAN.text, newContent: RIGHT }],
      });
    },
    "the owner's revise": ({ owner, id }) => revise(owner, id, { text: RIGHT }),
    "the owner's keep": ({ owner, id }) => owner.call("keep", { ids: [id], text: RIGHT }),
    "the owner's keep of a proposal": ({ owner, id }) => owner.call("keep", { ids: [id], text: RIGHT }),
    "the owner's vault": async ({ owner }) => (await vaultOf(owner))(VAN.text, RIGHT),
  };

  test.each(Object.keys(doors))("by %s leave no quote, checked or not", async (door) => {
    for (const quote of ["drives a red van", "rides a horse"]) {
      const all = await quoting(quote, door.endsWith("proposal") ? "gated" : "open");
      await doors[door](all);
      const [fact] = await factsOf(all.owner, "Kim");
      expect(fact).toMatchObject({ id: all.id, text: RIGHT });
      expect(fact.quote).toBeUndefined();
      expect(fact.unverifiedQuote).toBeUndefined();
      const { facts } = await remember(all.agent, VAN, { about: "Kim", text: RIGHT });
      expect(facts.map(({ status }) => status)).toEqual([door.includes("owner") ? "rejected" : "added", "known"]);
    }
  });

  test("of dates or case keep the quote, checked or not, and reject nothing", async () => {
    for (const [quote, kept] of [
      ["drives a red van", { quote: "drives a red van" }],
      ["rides a horse", { unverifiedQuote: true }],
    ] as const) {
      const { owner, id } = await quoting(quote);
      await revise(owner, id, { text: "drives a red van.", validFrom: "2020" });
      expect(await factsOf(owner, "Kim")).toMatchObject([kept]);
      expect((await owner.call("rejections")).rejections).toEqual([]);
    }
  });

  test("hide nothing of the source, and are undone whole", async () => {
    const { owner, agent, id } = await quoting("drives a red van");
    const before = await factsOf(owner, "Kim");
    const { change } = await revise(owner, id, { text: RIGHT });
    expect(await agent.failure("revise", { edits: [{ action: "correct", id, text: VAN.text }] })).toBe("rejected");
    await agent.call("ingest", { source: "diary", text: "A new day began." });
    expect((await recall(agent, "rained"))[0].text).toBe(DIARY);
    await owner.call("undo", { changes: [change] });
    expect(await factsOf(owner, "Kim")).toEqual(before);
    expect((await owner.call("rejections")).rejections).toEqual([]);
  });

  test("can be corrected back by the owner, and are erased with their fact", async () => {
    const { owner, id } = await quoting("drives a red van");
    const change = await vaultOf(owner);
    await change(VAN.text, RIGHT);
    await change(RIGHT, VAN.text);
    expect(await linesOf(owner, "Kim")).toEqual([VAN.text]);
    expect((await owner.call("rejections")).rejections).toMatchObject([{ text: RIGHT }]);
    await owner.call("erase", { ids: [id] });
    expect((await owner.call("rejections")).rejections).toEqual([]);
  });
});
