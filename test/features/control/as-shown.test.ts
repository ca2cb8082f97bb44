import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";

const say = async (client, ...facts) =>
  (await client.call("remember", { facts: facts.map((fact) => ({ about: "Mira", ...fact })) })).facts.map(
    ({ id }) => id,
  );
const waiting = async (owner, id: string) => (await owner.call("inbox")).items.find((item) => item.id === id);
const effects = async (owner, id: string) =>
  ((await waiting(owner, id)).effects ?? []).map(({ kind, statement, standing, returns }) =>
    [kind, statement, standing, returns && "returns"].filter(Boolean).join(" | "),
  );
const holding = async (client) =>
  (await client.call("open", { names: ["Mira"] })).entities[0].facts.map(({ text, to }) => text ?? to).sort();
const correct = (client, id: string, text: string) =>
  client.call("revise", { edits: [{ action: "correct", id, text }] });

describe.each(databases)("deciding what was shown, on $name", ({ createDatabase }) => {
  test("no decision applies to a fact that has changed since, nor to the others with it", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const ids = await say(agent, { text: "Rows" }, { text: "Likes tea" });
    const shown = async () => ({
      ids,
      ifVersions: await Promise.all(ids.map(async (id) => (await waiting(owner, id)).version)),
    });
    const before = await shown();
    await correct(agent, ids[1], "Owes me money");
    for (const name of ["keep", "pin", "rule", "unrule", "reject"])
      await expect(owner.call(name, before)).rejects.toMatchObject({
        code: "changed_since_shown",
        details: { ids: [ids[1]] },
      });
    const corrected = await shown();
    await say(agent, { text: "Rows", rule: true });
    expect(await owner.failure("keep", corrected)).toBe("changed_since_shown");
    const now = await shown();
    await expect(owner.call("keep", { ids, ifVersions: now.ifVersions.slice(1) })).rejects.toThrow("differ in length");
    expect(await owner.call("keep", now)).toMatchObject({ kept: 2 });
    expect(await owner.call("pin", now)).toMatchObject({ pinned: 2 });
  });

  test("a script is pinned only as it was shown", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const save = (body: string) =>
      agent.call("skillSave", { name: "stir", kind: "script", description: "Stirs", body });
    const shown = async () => ({ name: "stir", ifVersion: (await owner.call("skillNode", { id: "stir" })).version });
    await save("pass");
    const first = await shown();
    await save("print(1)");
    expect(await owner.failure("skillPin", first)).toBe("changed_since_shown");
    expect(await owner.call("skillPin", await shown())).toMatchObject({ pinned: true });
  });

  test("a proposal says what keeping it would end, and is kept only while that is so", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const [allergy] = await say(
      owner,
      { text: "Allergic to nuts" },
      { text: "Rows" },
      { relation: "lives_in", to: "Graz" },
    );
    await owner.call("policy", { name: "gated" });
    const [hiking, over, plain, porto] = await say(
      agent,
      { text: "Likes hiking", replaces: allergy },
      { text: "Rows", validUntil: "2024-05" },
      { text: "Sings" },
      { relation: "lives_in", to: "Porto", validFrom: "2024" },
    );
    const [oslo] = await say(agent, { relation: "lives_in", to: "Oslo" });
    expect(await effects(owner, hiking)).toEqual(["ends | Mira: Allergic to nuts | kept"]);
    expect((await waiting(owner, over)).effects).toMatchObject([
      { says: "Keeping it would end “Mira: Rows”, which is kept, as of 2024-05." },
    ]);
    expect(await effects(owner, plain)).toEqual([]);
    expect(await effects(owner, oslo)).toEqual([
      "ends | Mira -lives_in-> Graz | kept",
      "ends | Mira -lives_in-> Porto | pending",
    ]);
    expect(await holding(agent)).toEqual(["Allergic to nuts", "Graz", "Rows"]);

    const shown = async (...ids: string[]) => ({
      ids,
      ifVersions: await Promise.all(ids.map(async (id) => (await waiting(owner, id)).version)),
    });
    const before = await shown(hiking);
    await correct(owner, allergy, "Allergic to penicillin");
    expect(await owner.failure("keep", before)).toBe("changed_since_shown");
    await owner.call("keep", await shown(hiking, over, porto, oslo));
    expect(await holding(agent)).toEqual(["Likes hiking", "Oslo"]);
  });

  test.each(["open", "gated"])("a dry run says what an edit would end, in a project that is %s", async (name) => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    await say(owner, { relation: "lives_in", to: "Graz" });
    await owner.call("policy", { name });
    const ids = await say(agent, { relation: "visits", to: "Porto" });
    const { effects } = await owner.call("keep", { ids, relation: "lives_in", to: "Porto", dryRun: true });
    const before = await holding(agent);
    await owner.call("keep", { ids, relation: "lives_in", to: "Porto" });
    expect([before.includes("Graz"), await holding(agent)]).toEqual([true, ["Porto"]]);
    expect(effects).toMatchObject([{ kind: "ends", statement: "Mira -lives_in-> Graz", standing: "kept" }]);
  });

  test("an unreviewed fact says what it has ended or corrected, and what Reject brings back", async () => {
    const { owner, agent } = await ownerAndAgent(await createDatabase());
    const [allergy, tea, rows] = await say(
      owner,
      { text: "Allergic to nuts" },
      { text: "Likes tea" },
      { text: "Rows" },
    );
    await say(agent, { relation: "lives_in", to: "Graz" });
    const [hiking] = await say(agent, { text: "Likes hiking", replaces: allergy });
    const [porto, plain] = await say(agent, { relation: "lives_in", to: "Porto" }, { text: "Sings" });
    const [other] = await say(agent, { about: "Oskar", text: "Rows now", replaces: rows });
    for (const text of ["Likes coffee", "Likes gin"]) await correct(agent, tea, text);

    expect(await effects(owner, hiking)).toEqual(["ended | Mira: Allergic to nuts | kept | returns"]);
    expect(await effects(owner, porto)).toEqual(["ended | Mira -lives_in-> Graz | unreviewed | returns"]);
    expect(await effects(owner, plain)).toEqual([]);
    expect(await effects(owner, other)).toEqual(["ended | Mira: Rows | kept"]);
    expect(await effects(owner, tea)).toEqual(["corrected | Mira: Likes tea | kept"]);
    expect((await waiting(agent, tea)).effects).toBeUndefined();
    await owner.call("reject", { ids: [hiking, porto, other, tea] });
    expect(await holding(agent)).toEqual(["Allergic to nuts", "Graz", "Sings"]);
  });

  test("an undo's preview has all that history lists under the same filters, and undo takes back just that", async () => {
    const { db, owner, agent } = await ownerAndAgent(await createDatabase());
    const bot = await actAs("agent", db, { client: "bot" });
    await say(agent, { text: "Rows" });
    await say(bot, ...Array.from({ length: 130 }, (_, n) => ({ text: `Note ${n}` })));
    const { change } = await bot.call("remember", { facts: [{ about: "Mira", text: "Undone already" }] });
    await owner.call("undo", { changes: [change] });
    await say(bot, { about: "Oskar", text: "Skis" });
    await say(agent, { text: "Sings" });

    const filters = { since: "1h", writer: "bot", about: "Mira" };
    expect(await owner.call("undoPreview", filters)).toMatchObject({ more: true, removed: { facts: 130 } });
    const { undone, preview, more } = await owner.call("undoPreview", { ...filters, limit: 500 });
    expect([undone.length, preview.length, more]).toEqual([1, 130, undefined]);
    await say(bot, { text: "Came later" });
    await owner.call("undo", { changes: undone });
    expect(await holding(agent)).toEqual(["Came later", "Rows", "Sings"]);
    expect((await agent.call("open", { names: ["Oskar"] })).entities).toHaveLength(1);
    await expect(owner.call("undoPreview")).rejects.toThrow("either changes or filters");
  });
});
