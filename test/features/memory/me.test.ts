import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { nameGivenBy } from "../../../src/knowledge/entities/self-words.ts";
import { databases } from "../../support/databases.ts";
import { extracting } from "../../support/extracting.ts";
import { problemsIn } from "../../support/fixture.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";

const say = (client, ...facts: object[]) => client.call("remember", { facts });
const opened = async (client, name: string, more = {}) =>
  (await client.call("open", { names: [name], ...more })).entities;
const said = async (client, name: string, more = {}) =>
  (await opened(client, name, more)).flatMap(({ facts }) => facts.map(({ text, to }) => text ?? to));

test.each([
  ["My name is Maya Lindqvist", "Maya Lindqvist"],
  ["The user's name is Jan van der Berg.", "Jan van der Berg"],
  ["Name: J. R. Ortiz", "J. R. Ortiz"],
  ["I'm called Zoë and live in Graz", "Zoë"],
  ["Prefers to be called Sam", "Sam"],
  ["Ich heiße Katrin", "Katrin"],
  ["我叫林悦。", "林悦"],
  ["Sister's name is Anna", undefined],
  ["Goes by Uber to work", undefined],
  ["Called Dr. Patel", undefined],
  ["Name is hard to spell", undefined],
  ["Has a dog named Rex", undefined],
])("%s gives the name %s", (text, name) => {
  expect(nameGivenBy({ text })).toBe(name);
});

describe.each(databases)("on $name", ({ createDatabase }) => {
  test("every word for oneself is one entity, in writes and reads", async () => {
    const agent = await actAs("agent", await createDatabase());
    const words = ["me", "I", "the user", "User", "ich", "用户"];
    const { created } = await say(agent, ...words.map((about) => ({ about, text: `Said as ${about}` })));
    expect(created).toEqual(["User"]);
    await say(agent, { about: "Ben", relation: "manages", to: "myself" }, { about: "ME", text: "Borders Canada" });
    for (const word of words) expect(await said(agent, word)).toHaveLength(7);
    expect((await agent.call("explore", { from: "me" })).relations).toMatchObject([{ from: "Ben", to: "User" }]);
    await agent.call("revise", { edits: [{ action: "rename", name: "I", newName: "Maya" }] });
    expect((await say(agent, { about: "moi", text: "Hums" })).created).toEqual([]);
    expect((await agent.call("history", { about: "me" })).changes).toHaveLength(4);
    expect((await agent.call("forget", { names: ["me"] })).forgotten.entities).toEqual(["Maya"]);
  });

  test("a name that the user gives is an alias while a fact says it", async () => {
    const db = await createDatabase();
    const agent = await actAs("agent", db);
    const first = await say(agent, { about: "Maya Lind", text: "Hums" }, { about: "me", text: "My name is Maya Lind" });
    expect(first.created).toEqual(["User"]);
    const nick = { about: "User", relation: "called", to: "May" };
    const second = await say(agent, nick);
    expect(second.created).toEqual([]);
    expect((await say(agent, nick)).facts).toMatchObject([{ status: "known" }]);
    expect(await said(agent, "May")).toEqual(["Hums", "My name is Maya Lind", "May"]);
    await agent.call("revise", { edits: [{ action: "correct", id: first.facts[1].id, text: "My name is Maya Lund" }] });
    const { change } = await agent.call("forget", { ids: [second.facts[0].id] });
    const names = ["May", "Maya Lind", "Maya Lund"];
    expect((await agent.call("open", { names })).missing).toEqual(["May", "Maya Lind"]);
    await agent.call("undo", { changes: [change] });
    expect(await opened(agent, "May")).toMatchObject([{ name: "User" }]);
    await say(agent, { about: "Dog", relation: "named", to: "Rex" });
    expect(await opened(agent, "Rex")).toMatchObject([{ name: "Rex" }]);
    expect(await problemsIn(db)).toEqual([]);
  });

  test("entities that exist are not merged", async () => {
    const agent = await actAs("agent", await createDatabase());
    const lines = ["User", "me", "Maya"].map((name) => ({
      type: "entity",
      name,
      entityType: "person",
      observations: [name],
    }));
    await agent.call("import", { text: lines.map((line) => JSON.stringify(line)).join("\n") });
    await agent.runJobs();
    const { notices } = await say(agent, { about: "I", text: "My name is Maya" }, { about: "me", text: "Hums" });
    expect(notices).toEqual([expect.stringContaining("merge them")]);
    expect(await said(agent, "User")).toEqual(["User", "My name is Maya"]);
    expect(await said(agent, "me")).toEqual(["me", "Hums"]);
    expect(await said(agent, "Maya")).toEqual(["Maya"]);
  });

  test("a class called User is not the person, whichever comes first", async () => {
    const [model, person] = [
      { about: "User", type: "class", text: "Has an email" },
      { about: "me", text: "Hums" },
    ];
    for (const [calls, name] of [
      [[[model], [person]], "User"],
      [[[person, model]], "User"],
      [[[person], [model]], "User (class)"],
    ] as const) {
      const agent = await actAs("agent", await createDatabase());
      for (const facts of calls) await say(agent, ...facts);
      await say(agent, { about: "User", type: "person", text: "Sings" });
      expect(await said(agent, "I")).toEqual(["Hums", "Sings"]);
      expect(await said(agent, name)).toEqual(["Has an email"]);
    }
  });

  test("each user of a team has their own, also through proposals", async () => {
    const db = await createDatabase();
    const [ana, bo] = [await actAs("agent", db, { user: "ana" }), await actAs("agent", db, { user: "bo" })];
    const owner = await actAs("owner", db);
    await say(owner, { about: "me", relation: "lives_in", to: "Oslo" });
    await say(ana, { about: "User", relation: "lives_in", to: "Graz" });
    expect(await opened(bo, "me")).toEqual([]);
    await owner.call("policy", { name: "gated" });
    const { facts } = await say(
      bo,
      { about: "I", relation: "lives_in", to: "Cork" },
      { about: "I", text: "Name is Bo Ek" },
    );
    await owner.call("keep", { ids: facts.map(({ id }) => id) });
    expect(await said(owner, "me")).toEqual(["Oslo"]);
    expect(await said(ana, "User")).toEqual(["Graz"]);
    expect(await said(bo, "me")).toEqual(["Cork", "Name is Bo Ek"]);
    expect(await opened(ana, "Bo Ek")).toMatchObject([{ name: "User (bo)" }]);
  });

  test("what is extracted about the user joins what was remembered", async () => {
    const db = await createDatabase();
    const { learn } = await extracting(db);
    const ana = await actAs("agent", db);
    await say(ana, { about: "用户", text: "Hums" });
    await learn("chat", ["User works_at Brightloom"]);
    expect(await said(ana, "me")).toEqual(["Hums", "Brightloom"]);
  });

  test("a named user keeps the plain User that they made", async () => {
    const db = await createDatabase();
    const [ana, bo] = [await actAs("agent", db, { user: "ana" }), await actAs("agent", db, { user: "bo" })];
    await ana.call("import", { text: '{"type":"entity","name":"User","entityType":"person","observations":["Hums"]}' });
    await ana.runJobs();
    expect((await say(ana, { about: "me", text: "Sings" })).created).toEqual([]);
    expect((await say(bo, { about: "User", text: "Rows" })).created).toEqual(["User (bo)"]);
  });

  test("open suggests names, and gives a large entity's newest facts first", async () => {
    const agent = await actAs("agent", await createDatabase());
    const texts = Array.from({ length: 230 }, (_, n) => `Note ${n}`);
    await say(agent, ...texts.map((text) => ({ about: "Marie Curie", text })));
    expect(await agent.call("open", { names: ["curie"] })).toMatchObject({
      missing: ["curie"],
      notices: ['For "curie", did you mean "Marie Curie"?'],
    });
    const pages = await agent.pages("open", { names: ["Marie Curie"], maxTokens: 2000 });
    expect(pages.flatMap(({ entities }) => entities[0].facts.map(({ text }) => text))).toEqual(texts.toReversed());
  });

  test("a project that does not exist is the owner's to make", async () => {
    const agent = await actAs("agent", await createDatabase());
    const call = agent.call("remember", { project: "fr", facts: [{ about: "me", text: "Rows" }] });
    await expect(call).rejects.toMatchObject({ fix: expect.stringMatching(/leave project out.*the owner does/) });
  });

  test("open suggests aliases too", async () => {
    const agent = await actAs("agent", await createDatabase());
    await say(agent, { about: "me", text: "My name is Nadia Okafor" });
    for (const name of ["Nadia", "okafor"])
      expect((await agent.call("open", { names: [name] })).notices).toEqual([
        `For "${name}", did you mean "Nadia Okafor"?`,
      ]);
  });

  describe("in a repository", () => {
    const project = "personal";
    async function start() {
      const [db, cwd] = [await createDatabase(), scratchFolder()];
      mkdirSync(join(cwd, ".git"));
      const enter = (role: string) => actAs(role, db, { project: "auto", env: { CAIRN_WORKSPACE: cwd } });
      const [owner, agent] = [await enter("owner"), await enter("agent")];
      const facts = [
        { about: "me", text: "Uses vim" },
        { about: "Ana", relation: "knows", to: "Bo" },
      ];
      const shared = await agent.call("remember", { project, facts });
      const own = await say(agent, { about: "me", text: "Reviews the api" });
      return { owner, agent, shared, vim: shared.facts[0].id, reviews: own.facts[0].id };
    }

    test("ids and names from personal work in one call", async () => {
      const { agent, vim, reviews } = await start();
      expect(await said(agent, "me")).toEqual(["Reviews the api", "Uses vim"]);
      const pages = await agent.pages("open", { names: ["me", "Ana"], maxTokens: 1 });
      expect(pages.flatMap(({ entities }) => entities.flatMap(({ facts }) => facts))).toHaveLength(3);
      expect((await agent.call("explore", { from: "Ana" })).relations).toHaveLength(1);
      const { facts } = await say(
        agent,
        { about: "me", text: "Uses Zed", replaces: vim },
        { about: "api", text: "Is slow" },
      );
      expect(facts.map(({ ended }) => ended)).toEqual([[vim], undefined]);
      expect(await said(agent, "me", { project })).toEqual(["Uses Zed"]);
      expect(await opened(agent, "api", { project })).toEqual([]);
      expect((await agent.call("history", { about: vim })).changes).toHaveLength(2);
      const { change } = await agent.call("revise", { edits: [{ action: "rename", name: "Ana", newName: "Anna" }] });
      expect((await agent.call("undo", { changes: [change] })).undone).toEqual([change]);
      const gone = await agent.call("forget", { ids: [reviews, facts[0].id], names: ["Ana", "Nobody"] });
      expect(gone).toMatchObject({ forgotten: { entities: ["Ana"], facts: 3 }, missing: ["Nobody"] });
      expect((await agent.call("history", { about: "Ana" })).changes).toHaveLength(4);
    });

    test.each([undefined, "key"])("a repeated call leaves personal's namesake alone (%s)", async (key) => {
      const { agent } = await start();
      const facts = ["Mira", "Oskar", "me"].map((about) => ({ about, text: "Rows" }));
      await agent.call("remember", { facts });
      await agent.call("remember", { project, facts: [...facts, { about: "Bo", text: "Hums" }] });
      const twice = async (name: string, input: object) => {
        const send = () =>
          agent.call(name, input, { idempotencyKey: key && JSON.stringify(input) }).catch(({ code }) => code);
        const [first, second] = [await send(), await send()];
        expect(first.change).toBeDefined();
        if (key) expect(second).toEqual(first);
      };
      await twice("forget", { names: ["mira"] });
      await twice("forget", { names: ["me"] });
      const rename = (name: string) => ({ action: "rename", name, newName: `${name} Berg` });
      await twice("revise", { edits: [rename("Oskar"), rename("Bo")] });
      await twice("forget", { names: ["Oskar", "Oskar Berg", "Bo Berg"] });
      const { entities } = await agent.call("open", { project, names: ["Mira", "Oskar", "me", "Bo Berg"] });
      expect(entities.map(({ name }) => name)).toEqual(["Mira", "Oskar", "User"]);
    });

    test("a call that fails in one project changes neither, and the stricter policy holds", async () => {
      const { owner, agent, shared, vim, reviews } = await start();
      const [end, wrong] = [{ action: "end" }, { action: "end", validUntil: "soon" }];
      for (const [there, here] of [
        [end, wrong],
        [wrong, end],
      ])
        await agent.failure("revise", {
          edits: [
            { ...there, id: vim },
            { ...here, id: reviews },
          ],
        });
      await owner.call("policy", { name: "gated" });
      expect(await agent.failure("forget", { ids: [vim] })).toBe("policy_gated");
      expect(await agent.failure("undo", { changes: [shared.change] })).toBe("policy_gated");
      expect((await say(agent, { about: "me", text: "Uses Zed", replaces: vim })).facts[0].status).toBe("pending");
      expect(await said(agent, "me")).toEqual(["Reviews the api", "Uses vim"]);
    });
  });
});
