import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { range, recall, remember } from "../../support/graph.ts";
import { localModelEnv, modelTest } from "../../support/models.ts";
import { actAs } from "../../support/owner.ts";
import { cairn } from "../../support/process.ts";
import { runOn } from "../../support/stores.ts";

const turn = (ref, speaker, text, date = "2024-03-04") => ({ ref, speaker, text, date });
const refs = (results) => results.map((result) => result.ref);
const texts = (results) => results.map((result) => result.text);

async function expectMatchFirst(server, title) {
  const paragraphs = [
    "The plants are watered by whoever arrives first on Monday.",
    "Lunch is ordered from the noodle bar at the corner before eleven.",
    "The zebrafish token rotates every ninety days without any notice.",
    "Visitors sign the paper book at the front desk and wear a badge.",
    "Bicycles are kept in the basement behind the blue metal door.",
  ];
  await server.call("ingest", { source: "office", title, text: paragraphs.join("\n\n") });
  for (const query of ["zebrafish", "how often does the token rotate", "office token"]) {
    const results = await recall(server, query);
    expect(results[0].text).toBe(paragraphs[2]);
    expect(results.map(({ why }) => why).join()).not.toContain("linked through");
  }
}

modelTest("puts a document's match before its neighbours, by meaning too", async () => {
  await expectMatchFirst(
    await actAs("agent", createSqliteFile(), { embeddings: "local", env: localModelEnv }),
    "Office",
  );
});

describe.each(databases)("ranking on $name", ({ createDatabase }) => {
  test("finds the answer through its question, even when turns arrive a call at a time", async () => {
    const server = await connect({ db: await createDatabase() });
    const say = (source, message) => server.call("ingest", { source, messages: [message] });
    await say("chat", turn("question", "Oskar", "Which instrument do you practise?"));
    await say("other", turn("stray", "Mira", "The invoices went out this morning."));
    await say("chat", turn("answer", "Mira", "The cello, since I was nine."));
    await say("chat", turn("later", "Mira", "My train is late again.", "2024-04-20"));

    const results = await recall(server, "which instrument does Mira practise");
    expect(results[0]).toMatchObject({ ref: "answer" });
    expect(refs(await recall(server, "instrument"))).toEqual(["question", "answer"]);
    expect((await recall(server, "instrument"))[1].why).toBe("answers a matching question");
    expect(refs(await recall(server, "instrument", { weights: { context: 0, conversation: 0 } }))).toEqual([
      "question",
    ]);
  });

  test.each([undefined, "Office"])("puts a document's match before its neighbours (title: %s)", async (title) => {
    await expectMatchFirst(await connect({ db: await createDatabase() }), title);
  });

  test("prefers the turns of a speaker who is named, and those near a date that is", async () => {
    const server = await connect({ db: await createDatabase() });
    const messages = [
      turn("march", "Mira", "We camped by the lake.", "2024-03-04"),
      turn("july", "Mira", "We camped by the river.", "2024-07-15"),
      turn("oskar", "Oskar", "Mira, we camped by the dunes.", "2024-10-01"),
    ];
    await server.call("ingest", { source: "chat", messages });
    await remember(server, { about: "Noor", text: "Signed the lease", validFrom: "2022-11-03" });

    expect(refs(await recall(server, "where did Mira camp")).at(-1)).toBe("oskar");
    expect((await recall(server, "where did Oskar camp"))[0].ref).toBe("oskar");
    for (const when of ["in March", "in March 2024", "on 4 March 2024", "on 2024-03-04"]) {
      expect((await recall(server, `camping ${when}`))[0]).toMatchObject({
        ref: "march",
        why: expect.stringContaining("date"),
      });
    }
    expect(texts(await recall(server, "what happened in November 2022"))).toEqual(["Signed the lease"]);
  });

  test("follows a relation to the fact that answers the rest of the question", async () => {
    const server = await connect({ db: await createDatabase() });
    await remember(
      server,
      { about: "Mira", relation: "reports_to", to: "Oskar" },
      { about: "Oskar", relation: "lives_in", to: "Graz" },
      ...range(30).map((n) => ({ about: `Tenant${n}`, relation: "lives_in", to: `Flat${n}` })),
    );
    const query = "where does the one Mira reports to live";
    const results = await recall(server, query, { limit: 3, kinds: ["fact"] });
    expect(results[1]).toMatchObject({ about: "Oskar", to: "Graz", why: "words: live; linked through oskar" });
    expect(texts(await recall(server, query, { limit: 3, kinds: ["fact"], weights: { links: 0 } }))).not.toContain(
      "Oskar lives_in Graz",
    );
  });

  test("follows a name in one document to the document about it", async () => {
    const server = await connect({ db: await createDatabase() });
    await server.call("ingest", {
      source: "a",
      title: "Tidewater",
      text: "Tidewater is a ballad composed by Ilse Brandt.",
    });
    await server.call("ingest", { source: "b", title: "Ilse Brandt (musician)", text: "She grew up in Husum." });
    await server.call("ingest", { source: "c", title: "Jon Aas", text: "He grew up in Bergen." });
    const results = await recall(server, "hometown of the composer of Tidewater");
    expect(results.map(({ source }) => source)).toEqual(["a", "b"]);
  });

  test("a question that is fully answered brings no other facts of the entity along", async () => {
    const server = await connect({ db: await createDatabase() });
    await remember(server, { about: "Mira", text: "Prefers tea" }, { about: "Mira", text: "Rows on Sundays" });
    expect(texts(await recall(server, "who drinks tea"))).toEqual(["Prefers tea"]);
  });

  test("near-repeats collapse, but a negation, a number or another subject keeps facts apart", async () => {
    const server = await connect({ db: await createDatabase() });
    const said = [
      "The backups are encrypted.",
      "backups are encrypted",
      "backups are not encrypted",
      "backups kept 3 days",
      "backups kept 8 days",
    ];
    await remember(server, ...said.map((text) => ({ about: "Vault", text })), { about: "Ledger", text: said[1] });
    const results = await recall(server, "backups");
    expect(results).toHaveLength(5);
    expect(results.filter(({ why }) => why.includes("1 repeat hidden"))).toMatchObject([{ about: "Vault" }]);
  });

  test("irregular forms match their word", async () => {
    const server = await connect({ db: await createDatabase() });
    await remember(server, { about: "Mira", text: "Bought bikes for her children" });
    expect((await recall(server, "buy child"))[0].why).toBe("words: buy, child");
  });

  modelTest("finds a short fact by meaning, and nothing for an unrelated question", async () => {
    const options = { db: await createDatabase(), env: localModelEnv };
    const hobbies = ["Plays chess", "Repairs bicycles", "Collects stamps", "Teaches algebra", "Owns a kayak"];
    await remember(
      await connect({ db: options.db }),
      { about: "Mira", text: "is allergic to sesame" },
      ...range(40).map((n) => ({ about: `Member ${n}`, text: hobbies[n % hobbies.length] })),
    );
    expect((await cairn(["index"], options)).code).toBe(0);
    const server = await connect(options);
    expect((await recall(server, "what food should I avoid"))[0]).toMatchObject({
      text: "is allergic to sesame",
      why: "meaning",
    });
    expect(await recall(server, "melting point of tungsten")).toEqual([]);
  });

  modelTest(
    "with the reranker, pages give each result once, and a missing model only costs the reranking",
    async () => {
      const db = await createDatabase();
      const server = await connect({
        db,
        env: { ...localModelEnv, CAIRN_EMBEDDINGS: "none", CAIRN_RERANKER: "local" },
      });
      await remember(
        server,
        { about: "Note", text: "The harbour office opens at seven each morning, before the first ferry leaves" },
        ...range(20).map((n) => ({ about: "Note", text: `Open harbour office ticket ${n}` })),
        ...range(20).map((n) => ({ about: "Note", text: `Office chair ${n}` })),
      );
      const query = "what time does the harbour office open";
      const found = (await server.pages("recall", { query, limit: 12, weights: { reranker: 3 } })).flatMap((page) =>
        texts(page.results),
      );
      expect(found[0]).toContain("opens at seven");
      expect((await recall(server, query, { weights: { reranker: 0 } }))[0].text).toContain("ticket");
      expect([found.length, new Set(found).size]).toEqual([41, 41]);

      const offline = await connect({ db, env: { CAIRN_RERANKER: "local", HF_HUB_OFFLINE: "1" } });
      const { results, notices } = await offline.call("recall", { query });
      expect(results).toHaveLength(10);
      expect(notices.join()).toContain("not reranked");
    },
  );
});

test("weights are a setting too, and a wrong one is named", async () => {
  const server = await connect({ env: { CAIRN_WEIGHTS: "context=0, conversation=0" } });
  await server.call("ingest", {
    source: "chat",
    messages: [turn("q", "Oskar", "Any pets?"), turn("a", "Mira", "A gecko.")],
  });
  expect(refs(await recall(server, "pets"))).toEqual(["q"]);
  expect(await cairn(["status", "--weights", "linx=2"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("linx"),
  });
});

describe.each(databases)("a chat with an assistant on $name", ({ createDatabase }) => {
  async function having(messages) {
    const agent = await actAs("agent", await createDatabase());
    await agent.call("ingest", { source: "chat", messages });
    return async (query) => refs((await agent.call("recall", { query })).results);
  }

  test("gives the user's words first, unless it is asked what the assistant said", async () => {
    const ask = await having([
      turn("mine", "User", "I want a tent for the Alps, under two kilos."),
      turn("advice", "Assistant", "For the Alps, take the Hubba tent: it is light."),
    ]);
    expect((await ask("my tent for the Alps"))[0]).toBe("mine");
    expect((await ask("which tent did you recommend for the Alps"))[0]).toBe("advice");
  });

  test("gives a long message one place", async () => {
    const long = "The kiln must cool slowly, or the glaze will craze. ".repeat(150);
    const ask = await having([turn("long", "Assistant", long), turn("short", "User", "My kiln is new.", "2024-05-01")]);
    expect((await ask("kiln glaze")).sort()).toEqual(["long", "short"]);
  });

  test("gives a later statement of a matter before the earlier, unless the question is about the past", async () => {
    const ask = await having([
      turn("old", "User", "My monthly pottery budget is 40 euros.", "2024-03-04"),
      turn("new", "User", "I raised the pottery budget to 65 euros.", "2024-06-10"),
    ]);
    expect(await ask("what is my monthly pottery budget")).toEqual(["new", "old"]);
    expect(await ask("what was my monthly pottery budget originally")).toEqual(["old", "new"]);
  });
});

modelTest("says when nothing stored is likely to answer", async () => {
  const agent = await actAs("agent", createSqliteFile(), { embeddings: "local", env: localModelEnv });
  const texts = ["Has a sister, Ida, who is a vet", "Plays the oboe", "Cycles to work", "Is allergic to walnuts"];
  await agent.call("remember", { facts: texts.map((text) => ({ about: "User", text })) });
  const weak = async (query) => (await agent.call("recall", { query })).weak;
  for (const query of ["what is my mother's name", "which bank do I use"]) expect(await weak(query), query).toBe(true);
  for (const query of ["what is my sister's name", "what am I allergic to"])
    expect(await weak(query), query).toBeUndefined();
});

modelTest("embeds again what an older Cairn embedded without its words", async () => {
  const [db, options] = [createSqliteFile(), { embeddings: "local", env: localModelEnv }];
  const before = await actAs("agent", db, options);
  await before.call("remember", { facts: [{ about: "Mira", text: "Plays the oboe" }] });
  await before.call("index");
  await before.close();
  await runOn(db, "update vectors set words = null");
  await runOn(db, `update projects set derived = replace(derived, '"vectors":2', '"vectors":1')`);

  const { results } = await (await actAs("agent", db, options)).call("recall", { query: "which instrument" });
  expect(results[0].text).toBe("Plays the oboe");
  expect(await runOn(db, "select id from vectors where words is null")).toEqual([]);
});

modelTest("a stated fact goes before talk that has its words, and a text with every word is not doubted", async () => {
  const agent = await actAs("agent", createSqliteFile(), { embeddings: "local", env: localModelEnv });
  await agent.call("remember", { facts: [{ about: "User", relation: "lives_in", to: "Bristol" }] });
  const messages = [
    turn("musing", "User", "I might move to Leith some day. But I will not add Redis."),
    turn("reply", "Assistant", "Leith is lovely, and a good place to live."),
  ];
  await agent.call("ingest", { source: "chat", messages });
  expect((await agent.call("recall", { query: "Where do I live?" })).results[0].to).toBe("Bristol");
  expect(await agent.call("recall", { query: "What did I say about Redis?" })).not.toHaveProperty("weak", true);
});
