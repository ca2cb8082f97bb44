import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { ownerAndAgent } from "../../support/owner.ts";

describe.each(databases)("revise on $name", ({ createDatabase }) => {
  async function start(...facts: object[]) {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const ids = (await agent.call("remember", { facts })).facts.map(({ id }) => id);
    const revise = (edit: object) => owner.call("revise", { edits: [edit] });
    const period = (id: string) => owner.call("fact", { id }).then((fact) => [fact.validFrom, fact.validUntil]);
    return { owner, agent, ids, revise, period };
  }

  test("moves both dates at once, and takes a wrong one away", async () => {
    const { owner, ids, revise, period } = await start({
      about: "Kim",
      text: "Rows",
      validFrom: "2010",
      validUntil: "2012",
    });
    const [id] = ids;
    await revise({ action: "correct", id, validFrom: "2015-03", validUntil: "2016" });
    await revise({ action: "correct", id, text: "Rows a skiff", validFrom: null, validUntil: null });
    expect(await period(id)).toEqual(["2015-03", "2016"]);
    expect(await owner.failure("revise", { edits: [{ action: "correct", id, validUntil: "2014" }] })).toBe(
      "invalid_input",
    );
    await revise({ action: "end", id, validUntil: "none" });
    expect(await period(id)).toEqual(["2015-03", undefined]);
    await revise({ action: "correct", id, validFrom: "none" });
    expect(await period(id)).toEqual([undefined, undefined]);
  });

  test("never leaves two homes holding at once", async () => {
    const home = (to: string, validFrom: string) => ({ about: "Kim", relation: "lives_in", to, validFrom });
    const { owner, ids, revise, period } = await start(home("Graz", "2010"), home("Porto", "2020"));
    const { notices } = await revise({ action: "end", id: ids[0], validUntil: "none" });
    expect(notices).toEqual([expect.stringContaining("It ends at 2020")]);
    const undated = { edits: [{ action: "correct", id: ids[1], validFrom: "none" }] };
    expect(await owner.failure("revise", undated)).toBe("start_needed");
    expect([await period(ids[0]), await period(ids[1])]).toEqual([
      ["2010", "2020"],
      ["2020", undefined],
    ]);
  });

  test("corrects a link to a new name, which undo takes away again", async () => {
    const { owner, agent, ids, revise } = await start({ about: "Kim", relation: "works_at", to: "Acme" });
    const edit = { action: "correct", id: ids[0], to: "Borealis" };
    expect(await agent.failure("revise", { edits: [edit] })).toBe("unknown_entity");
    const { change } = await agent.call("revise", { edits: [{ ...edit, toType: "company" }] });
    expect(await owner.call("entity", { name: "Borealis" })).toMatchObject({ type: "company", counts: { links: 1 } });
    await owner.call("undo", { changes: [change] });
    expect(await owner.failure("entity", { name: "Borealis" })).toBe("unknown_entity");
    await revise({ ...edit, to: "Cirrus" });
    await owner.call("keep", { ids, to: "Delta" });
    expect(await owner.call("fact", { id: ids[0] })).toMatchObject({ to: "Delta", standing: "kept" });
  });
});
