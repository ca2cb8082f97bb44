import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { range, recall, remember, subjects } from "../../support/graph.ts";

describe.each(databases)("recall on $name", ({ createDatabase }) => {
  /** A server that knows one observation about each name. */
  async function knowing(notes: Record<string, string>) {
    const server = await connect({ db: await createDatabase() });
    await remember(server, ...Object.entries(notes).map(([about, text]) => ({ about, text })));
    return server;
  }

  test("several words, or a plain question, find the right fact and say why", async () => {
    const server = await knowing({ Oskar: "likes the harbour", Mira: "maintains the billing service" });

    for (const query of ["billing Mira", "who looks after the billing service?"]) {
      expect(await subjects(server, query), query).toEqual(["Mira"]);
    }
    expect(await recall(server, "billing")).toMatchObject([
      {
        id: expect.any(String),
        kind: "fact",
        text: expect.stringContaining("maintains the billing service"),
        why: expect.stringMatching(/\w/),
      },
    ]);
  });

  test("finds short words in scripts written without spaces", async () => {
    const server = await knowing({
      A: "下周在杭州讨论预算",
      B: "来月の会議は延期です",
      T: "พรุ่งนี้มีประชุมเรื่องงบประมาณที่เชียงใหม่",
      K: "다음 주에 서울에서 회의가 있습니다",
    });
    const expected = { 预算: "A", "杭州 预算": "A", 会議: "B", ประชุม: "T", เชียงใหม่: "T", 서울: "K" };

    for (const [query, name] of Object.entries(expected)) expect(await subjects(server, query), query).toEqual([name]);
  });

  test("search syntax is plain text", async () => {
    const notes = {
      One: "won't build",
      Two: "eu-west-2",
      Three: "src/db.ts",
      Four: "ops@example.org",
      Five: "Queue::pop",
    };
    const server = await knowing({ Decoy: "eu-west-1 will build src/app.ts for the queue", ...notes });

    for (const [name, text] of Object.entries(notes)) expect((await subjects(server, text))[0], text).toBe(name);
    for (const query of ['"', "(", "*", "NOT", "a AND", "text:x", "NEAR(a b)", "^", "%", "\\", "'; --", " "]) {
      expect(await recall(server, query), query).toBeInstanceOf(Array);
    }
  });

  test("matches other forms of a word, ignores stop words, and is empty when nothing fits", async () => {
    const server = await knowing({ Mira: "Deployed the invoices to the café", Oskar: "He is running in the rain" });

    for (const query of ["deploying", "invoice", "CAFE"])
      expect(await subjects(server, query), query).toEqual(["Mira"]);
    expect(await subjects(server, "who runs?")).toEqual(["Oskar"]);
    expect(await recall(server, "what is the weather in the mountains?")).toEqual([]);
  });

  test("forgives a typo in a name, but prefers the name as typed", async () => {
    const server = await knowing({
      "Noor Halvorsen": "Keeps bees",
      Brightloom: "Makes lamps",
      Romana: "Sings",
      Romania: "Borders Serbia",
    });

    for (const query of ["Halvorson", "Halvrsen", "Halvorssen", "Halvrosen"]) {
      expect(await subjects(server, query), query).toEqual(["Noor Halvorsen"]);
    }
    expect((await subjects(server, "what does Brightlom do?"))[0]).toBe("Brightloom");
    for (const name of ["Romana", "Romania"]) expect((await subjects(server, name))[0]).toBe(name);
  });

  test("ranks a rare word above a common one, and both words above either", async () => {
    const common = Object.fromEntries(range(30).map((n) => [`Team ${n}`, "Holds a weekly meeting"]));
    const server = await knowing({ Both: "Holds a budget meeting", Rare: "Holds a budget review", ...common });

    expect((await subjects(server, "meeting budget")).slice(0, 2)).toEqual(["Both", "Rare"]);
    expect(await recall(server, "meeting")).toHaveLength(10);
  });

  test("finds a relation by the words of its predicate and of either end", async () => {
    const server = await knowing({ Oskar: "Likes the harbour" });
    const { ids } = await remember(server, { about: "Mira", relation: "works_at", to: "Brightloom" });

    for (const query of ["where does Mira work?", "who works at Brightloom?", "working"]) {
      expect((await recall(server, query, { kinds: ["fact"] }))[0], query).toMatchObject({ id: ids[0], about: "Mira" });
    }
  });

  test("filters by kind, type, tag and time before it cuts to the limit", async () => {
    const server = await connect({ db: await createDatabase() });
    const aside = "and then, after a long lunch with the whole team by the harbour, mentioned a deploy";
    await remember(
      server,
      ...range(600).map((n) => ({ about: `Service ${n}`, type: "service", text: "Deploy", validFrom: "2024-01-01" })),
      { about: "Mira", type: "person", text: `Arrived ${aside}`, validFrom: "2024-01-01" },
      { about: "Runbook", tags: ["ops"], text: `Was opened ${aside}`, validFrom: "2024-01-01" },
      { about: "Archive", text: `Was closed ${aside}`, validFrom: "2010-01-01", validUntil: "2011-01-01" },
    );
    expect(await subjects(server, "deploy", { limit: 1, types: ["person"] })).toEqual(["Mira"]);
    expect(await subjects(server, "deploy", { limit: 1, tags: ["ops"] })).toEqual(["Runbook"]);
    expect(await subjects(server, "deploy", { limit: 1, asOf: "2010-06-01" })).toEqual(["Archive"]);
    expect(await subjects(server, "deploy", { types: ["person"], tags: ["ops"] })).toEqual([]);

    await server.call("ingest", { source: "diary", text: `It rained ${aside}` });
    expect(await recall(server, "deploy", { limit: 1, kinds: ["passage"] })).toMatchObject([{ source: "diary" }]);
    expect(await recall(server, "Mira", { kinds: ["entity"] })).toMatchObject([{ kind: "entity", about: "Mira" }]);
  });

  test("with no query, gives a briefing: facts newest first, then entities that have none", async () => {
    const server = await knowing({ Mira: "Prefers tea" });
    const { ids } = await remember(server, { about: "Kettle", text: "Leaks" });
    await remember(server, { about: "Oskar", text: "Likes the harbour" });
    await server.call("forget", { ids });

    expect((await server.call("recall")).results).toMatchObject([
      { kind: "fact", about: "Oskar" },
      { kind: "fact", about: "Mira" },
      { kind: "entity", about: "Kettle" },
    ]);
  });
});
