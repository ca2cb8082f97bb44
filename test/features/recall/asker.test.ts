import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";

const say = (client, ...facts: object[]) => client.call("remember", { facts });
async function best(client, query: string) {
  const [{ about, name, text }] = (await client.call("recall", { query })).results;
  return `${about ?? name}: ${text}`;
}

describe.each(databases)("a query about oneself on $name", ({ createDatabase }) => {
  test("gives the caller's fact before a teammate's, unless it names the teammate", async () => {
    const db = await createDatabase();
    const [ana, bo] = [await actAs("agent", db, { user: "ana" }), await actAs("agent", db, { user: "bo" })];
    await say(
      ana,
      { about: "me", text: "Lives in a flat by the river in Graz" },
      { about: "me", text: "Wohnt in Graz" },
    );
    await say(bo, { about: "me", text: "Lives in Cork" }, { about: "me", text: "Wohnt in Cork" });
    await say(bo, { about: "me", text: "My name is Robert Ek" });
    expect(await best(bo, "where do I live")).toContain("Cork");
    expect(await best(ana, "wo wohnt ich")).toContain("Graz");
    await say(bo, ...Array.from({ length: 60 }, (_, n) => ({ about: `User (m${n})`, text: `Lives in Town${n}` })));
    expect(await best(ana, "where do I live")).toContain("Graz");
    expect(await best(ana, "do I know where bo lives")).toContain("Cork");
    expect(await best(ana, "where does Robert Ek live")).toContain("Cork");
    expect(await best(ana, "where does Robert live")).toContain("Cork");
  });

  test("puts the user before other people, and before nothing that matches better", async () => {
    const agent = await actAs("agent", await createDatabase());
    await say(
      agent,
      { about: "User", text: "Works at Brightloom" },
      { about: "User", text: "Dislikes having to deploy on a Friday" },
      { about: "Sam", type: "person", text: "Works at Kettle" },
      { about: "Anna", type: "person", text: "Is the sister, and works as a nurse" },
      { about: "api", text: "Deploy with make ship" },
    );
    expect(await best(agent, "where do I work")).toContain("Brightloom");
    expect(await best(agent, "where does my sister work")).toContain("nurse");
    expect(await best(agent, "how do I deploy")).toBe(await best(agent, "how to deploy"));
    expect(await best(agent, "how do I deploy the api")).toContain("make ship");
  });
});
