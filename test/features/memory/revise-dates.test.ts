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
    expect((await revise({ ...edit, to: "Cirrus" })).notices).toEqual([
      'There was no entity "Cirrus", so one was made.',
    ]);
    await expect(revise({ ...edit, to: undefined, relation: "owns", toType: "firm" })).rejects.toThrow("without to");
    await owner.call("keep", { ids, to: "Delta" });
    expect(await owner.call("fact", { id: ids[0] })).toMatchObject({ to: "Delta", standing: "kept" });
  });

  test("shows the owner an agent's correction of a kept fact's end, or a later end", async () => {
    const { owner, agent, ids } = await start(
      { about: "Kim", text: "Is allergic to nuts" },
      { about: "Kim", text: "Has admin rights", validUntil: "2021" },
      { about: "Kim", text: "Rows" },
    );
    await owner.call("keep", { ids });
    const edits = [
      { action: "correct", id: ids[0], validUntil: "2020" },
      { action: "end", id: ids[1], validUntil: "none" },
      { action: "end", id: ids[2], validUntil: "2020" },
    ];
    expect((await agent.call("revise", { edits })).notices.join()).toContain("unreviewed again");
    const { items } = await owner.call("inbox");
    expect(Object.fromEntries(items.map(({ id, effects }) => [id, effects]))).toEqual({
      [ids[0]]: [expect.objectContaining({ kind: "corrected", standing: "kept" })],
      [ids[1]]: [expect.objectContaining({ kind: "corrected", standing: "kept" })],
    });
  });
});
