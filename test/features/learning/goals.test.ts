import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";

async function start(db: string) {
  const agent = await actAs("agent", db);
  const edits = [
    { name: "Counting", domain: "Maths" },
    { name: "Adding fractions", domain: "Maths", requires: ["Counting"] },
    { name: "Dividing fractions", domain: "Maths", requires: ["Adding fractions"] },
    { name: "Le passé composé", domain: "French" },
    { name: "一次方程式", domain: "Maths" },
  ];
  await agent.call("curriculum", { edits: edits.map((edit) => ({ action: "add", ...edit })) });
  await agent.call("remember", { facts: [{ about: "Book of fractions", text: "Is no topic" }] });
  return agent;
}

describe.each(databases)("a learning goal on $name", ({ createDatabase }) => {
  test("is found by words inside its name, and is never guessed among several", async () => {
    const { call } = await start(await createDatabase());
    const found = async (query) => (await call("topicSearch", { query })).names;
    expect(await found("FRAC")).toEqual(["Adding fractions", "Dividing fractions"]);
    expect(await found("fractions div")).toEqual(["Dividing fractions"]);
    expect(await found("方程")).toEqual(["一次方程式"]);
    expect(await found("Cuonting")).toEqual(["Counting"]);
    expect(await found("%")).toEqual([]);

    expect(await call("study", { goal: "compose" })).toMatchObject({
      goal: "Le passé composé",
      notices: [expect.stringContaining("the only topic")],
    });
    expect((await call("progress", { goal: "dividing" })).path.goal).toBe("Dividing fractions");
    await expect(call("study", { goal: "fractions" })).rejects.toMatchObject({
      fix: 'Did you mean "Adding fractions" or "Dividing fractions"?',
    });
    await expect(call("study", { goal: "pass" })).rejects.toMatchObject({ fix: 'Did you mean "Le passé composé"?' });
    await expect(call("practice", { results: [{ topic: "dividing", rating: "good" }] })).rejects.toMatchObject({
      code: "unknown_topic",
    });
  });

  test("has a plan that says which due reviews and misconceptions it leaves out", async () => {
    const { call } = await start(await createDatabase());
    const at = "2020-01-01";
    const results = [
      { topic: "Counting", rating: "good", at },
      { topic: "Adding fractions", rating: "good", at },
      { topic: "Le passé composé", rating: "again", misconception: "Always uses avoir", at },
    ];
    await call("practice", { results });
    const outside = { due: 1, misconceived: 1, topics: ["Le passé composé"] };
    const goal = "Dividing fractions";
    expect((await call("study", { goal })).outside).toEqual(outside);
    expect((await call("study", { domain: "Maths" })).outside).toEqual(outside);
    expect((await call("study", { goal, minutes: 1 })).note).toContain("More reviews are due");
    expect((await call("study", { goal, student: "Ada" })).outside).toBeUndefined();
    expect((await call("study")).outside).toBeUndefined();
  });
});
