import { describe, expect, test } from "vitest";
import { connect } from "../../support/connect.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { rowsOf } from "../../support/jobs.ts";
import { actAs, ownerAndAgent } from "../../support/owner.ts";
import { longText, plainTriples, workerOn } from "../../support/pipeline.ts";

const MENTORS = "Mira mentors Oskar.";
const relation = (subject: string, predicate: string, object: string) => ["ENTITY_ENTITY", subject, predicate, object];
const mentoring = { quote: MENTORS, facts: [relation("Mira|person", "mentors", "Oskar|person")] };

async function reading(db: string, text = MENTORS) {
  const { owner, agent } = await ownerAndAgent(db);
  await agent.call("ingest", { source: "notes", date: "2024-03-10", text });
  const next = (input = {}) => agent.call("extractNext", input);
  const { page } = await next();
  const submit = (quotes: object[], more = {}, options?: object) =>
    agent.call("extractSubmit", { page, quotes, ...more }, options);
  const facts = async (name: string) => (await agent.call("open", { names: [name] })).entities[0]?.facts ?? [];
  const dropped = async () =>
    (await owner.call("extractions", { source: "notes" })).runs.flatMap((run) => run.dropped ?? []);
  return { db, owner, agent, page, next, submit, facts, dropped };
}

describe.each(databases)("the calling agent extracts on $name", ({ createDatabase }) => {
  test("over stdio, from structuredContent alone, with every kind of finding and no worker", async () => {
    const { call, result } = await connect({
      db: await createDatabase(),
      args: ["--toolsets", "extraction", "--jobs", "off"],
    });
    const { facts } = await call("remember", {
      facts: [{ about: "Ines Varga", text: "Rents a market stall", validFrom: "2020" }],
    });
    const text = [
      "Ines Varga gave up the market stall and owns Kestrel Bakery, which has 12 bakers.",
      "She hosted the spring fair, and the fair led to a flour shortage.",
      "Ines is proud of the bakers.",
    ];
    const stored = await result("ingest", { source: "notes", text: text.join(" ") });
    expect(stored.structuredContent.hints.join()).toMatch(/remember.*quote.*extract_next/);
    const given = await call("extract_next");
    expect(given).toMatchObject({ source: "notes", instructions: expect.stringMatching(/ENDED.*extract_submit/s) });
    expect(given.text).toContain(`${facts[0].id} Ines Varga`);

    const ines = "Ines Varga|person";
    const rows = [
      [
        relation(ines, "owns", "Kestrel Bakery|organisation"),
        ["STATEMENT", "Kestrel Bakery", "Has 12 bakers"],
        ["ENDED", facts[0].id],
      ],
      [
        ["ENTITY_EVENT", ines, "hosted", "Spring fair"],
        ["EVENT_EVENT", "Spring fair", "causes", "Flour shortage"],
      ],
      [["EMOTIONAL_CONTEXT", ines, "proud_of", "bakers|group"], relation(ines, "lives_in", "Porto|city")],
    ];
    const reply = await call("extract_submit", {
      page: given.page,
      quotes: text.map((quote, at) => ({ quote, facts: rows[at] })),
      concepts: [{ path: "commerce > food > bakery", of: ["Kestrel Bakery"] }],
    });
    expect(reply).toMatchObject({
      counts: { added: 5, ended: 1, dropped: 1, concepts: 3 },
      dropped: [{ claim: "Ines Varga lives_in Porto", reason: "object_not_in_text" }],
      unread: { source: 0, project: 0 },
    });
    expect((await call("extractions")).runs).toMatchObject([{ state: "done", extractor: "calling agent" }]);
    expect((await call("extract_next")).page).toBeUndefined();

    await call("undo", { changes: [reply.change] });
    expect((await call("open", { names: ["Ines Varga"] })).entities[0].facts).toMatchObject([
      { text: "Rents a market stall" },
    ]);
    expect((await call("extract_next")).page).toBe(given.page);
  });

  test("a long source's pages and a mended answer are one change, written as the agent", async () => {
    const { agent, next, facts } = await reading(await createDatabase(), longText(20));
    const changes = [];
    for (let given = await next(); given.page; given = await next()) {
      const quotes = plainTriples(given.text).map(({ quote, subject, object }) => ({
        quote,
        facts: [relation(subject, "mentors", object)],
      }));
      const misquoted = quotes.map((one) => ({ ...one, quote: `Indeed, ${one.quote}` }));
      const { dropped } = await agent.call("extractSubmit", { page: given.page, quotes: misquoted });
      expect(dropped.map(({ reason }) => reason)).toEqual(quotes.map(() => "quote_not_found"));
      changes.push((await agent.call("extractSubmit", { page: given.page, quotes })).change);
    }
    expect(changes.length).toBeGreaterThan(1);
    expect(new Set(changes).size).toBe(1);
    expect((await agent.call("status")).counts.facts).toBe(20);
    expect(await facts("Pupil19")).toMatchObject([{ writer: "agent", standing: "unreviewed", source: "notes" }]);
  });

  test("what stopped in the year or month in which it began is over, unless it is an event", async () => {
    const quote =
      "In 2023 Mira interned at Tern Labs, chaired the guild in May, feared the August audit and won the cup.";
    const { agent, submit, facts } = await reading(await createDatabase(), quote);
    const rows = [
      [...relation("Mira", "interns_at", "Tern Labs"), "2023", "2023"],
      [...relation("Mira", "chairs", "guild"), "2023-05", "2023-05"],
      ["EMOTIONAL_CONTEXT", "Mira", "afraid_of", "audit", "2023-08", "2023"],
      ["ENTITY_EVENT", "Mira", "won", "cup", "2023", "2023"],
    ];
    await submit([{ quote, facts: rows }]);
    expect(await facts("Mira")).toMatchObject([{ relation: "won" }]);
    const all = (await agent.call("open", { names: ["Mira"], ended: true })).entities[0].facts;
    expect(Object.fromEntries(all.map(({ relation, validUntil }) => [relation, validUntil]))).toEqual({
      interns_at: "2023-12-31",
      chairs: "2023-05-31",
      afraid_of: "2023-12-31",
      won: undefined,
    });
  });

  test.each([
    ["one passage do not outdate each other", " ", false],
    ["two passages may", "\n\n", true],
  ])("facts drawn from %s", async (_, between, isOutdated) => {
    const said = [
      "Rehearses with the choir on 2 evenings",
      "Now rehearses with the choir on 3 mornings instead of alone",
    ];
    const quotes = said.map((text) => `Mira ${text.toLowerCase()}.`);
    const { agent, submit, facts } = await reading(await createDatabase(), quotes.join(between));
    const others = ["Keeps bees", "Prefers green tea", "Plays the cello", "Flies gliders"];
    await agent.call("remember", { facts: others.map((text) => ({ about: "Oskar", text })) });
    await submit(quotes.map((quote, at) => ({ quote, facts: [["STATEMENT", "Mira", said[at]]] })));
    await agent.call("index");
    const stored = await facts("Mira");
    expect(stored).toHaveLength(2);
    expect(stored.some(({ outdatedBy }) => outdatedBy)).toBe(isOutdated);
  });

  test("a fact with the question's word is recalled before its neighbours that only come under that concept", async () => {
    const quote =
      "Work news: Mira works at Tern Labs as a chemist, in the team of Oskar, with Petra. Good work, hard work.";
    const { agent, submit } = await reading(await createDatabase(), quote);
    const rows = [
      relation("Mira", "works_at", "Tern Labs"),
      relation("Mira", "has_role", "chemist"),
      relation("Mira", "reports_to", "Oskar"),
      relation("Mira", "sits_with", "Petra"),
    ];
    const concepts = [{ path: "work > employment > post", of: rows.map((row) => row[2]) }];
    await submit([{ quote, facts: rows }], { concepts });
    const later = Array.from({ length: 40 }, (_, at) => ({
      about: `Hive ${at}`,
      text: "Has a young queen and dry frames",
    }));
    await agent.call("remember", { facts: later });
    const { results } = await agent.call("recall", { query: "Who works where?" });
    expect(results[0]).toMatchObject({ relation: "works_at" });
  });

  test("retries, and two agents with one page, store a fact once", async () => {
    const { db, page, submit, facts } = await reading(await createDatabase());
    const other = await actAs("agent", db);
    const keyed = () => submit([mentoring], {}, { idempotencyKey: "one" });
    const [first, second] = await Promise.all([keyed(), other.call("extractSubmit", { page, quotes: [mentoring] })]);
    expect([first.counts.added, second.counts.added].sort()).toEqual([0, 1]);
    expect(await keyed()).toEqual(first);
    expect((await submit([mentoring])).counts).toMatchObject({ added: 0, known: 1 });
    expect(await facts("Oskar")).toHaveLength(1);
  });

  test("a page whose text has changed is refused, and leaves nothing behind", async () => {
    const { db, agent, owner, page, next } = await reading(
      await createDatabase(),
      `${MENTORS}\n\nThe door code is walnut.`,
    );
    const refused = (page: string) => agent.failure("extractSubmit", { page, quotes: [mentoring] });
    await agent.call("ingest", { source: "notes", text: `${MENTORS}\n\nThe door code is hazel.`, replace: true });
    expect(await refused(page)).toBe("page_changed");
    const second = await next();
    await owner.call("erase", { words: ["hazel"] });
    expect(await refused(second.page)).toBe("page_changed");
    const third = await next();
    await agent.call("forget", { source: "notes" });
    expect(await refused(third.page)).toBe("page_changed");
    expect(await refused("the first")).toBe("page_changed");
    expect(await agent.failure("extractNext", { source: "notes" })).toBe("unknown_source");
    expect(await rowsOf(db, "select id from runs")).toEqual([]);
  });

  test("what the built-in extractor has read is still offered, but not the other way round", async () => {
    const { db, agent, page, next, submit } = await reading(await createDatabase());
    await agent.call("extract", { source: "notes" });
    await (await workerOn(db, {}))();
    expect((await next()).page).toBe(page);
    await submit([mentoring]);
    await agent.call("ingest", { source: "later", text: "Nothing happened today." });
    const later = await next();
    expect(later).toMatchObject({ source: "later", unread: { project: 1 } });
    await agent.call("extractSubmit", { page: later.page, quotes: [] });
    expect((await agent.call("extract", { source: "later" })).job).toBeUndefined();
  });

  test("a gated project gets proposals even from its owner, and a readonly one refuses", async () => {
    const { owner, agent, page } = await reading(await createDatabase());
    await owner.call("policy", { name: "readonly" });
    expect(await agent.failure("extractNext")).toBe("policy_readonly");
    expect(await owner.failure("extractSubmit", { page, quotes: [mentoring] })).toBe("policy_readonly");
    await owner.call("policy", { name: "gated" });
    const concepts = [{ path: "people > teaching > tutor", of: ["Mira"] }];
    expect(await owner.call("extractSubmit", { page, quotes: [mentoring], concepts })).toMatchObject({
      counts: { added: 0, pending: 1, concepts: 0 },
      notices: [expect.stringContaining("gated")],
    });
  });

  test("drops are bounded and redacted, and go with forgotten or erased words", async () => {
    const { db, owner, agent, submit, facts, dropped } = await reading(await createDatabase());
    const invented = Array.from({ length: 60 }, (_, n) => relation("Mira", "mentors", `Pupil ${n}`));
    const secret = ["STATEMENT", "Mira", "DB_PASSWORD=plum-7731-x"];
    const { counts } = await submit([
      mentoring,
      { quote: MENTORS, facts: [secret, relation("Mira", "mentors", "Mira"), ...invented] },
    ]);
    expect(counts).toMatchObject({ added: 1, dropped: 62 });
    expect(await dropped()).toHaveLength(50);
    expect(await dropped()).toContainEqual(
      expect.objectContaining({ claim: "Mira mentors Mira", reason: "not_stored" }),
    );
    expect(JSON.stringify(await rowsOf(db, "select * from run_drops"))).not.toContain("plum-7731");
    await agent.call("forget", { ids: [(await facts("Oskar"))[0].id] });
    expect(await dropped()).toEqual([]);
    await owner.call("erase", { words: ["Oskar"] });
    expect(await rowsOf(db, "select * from run_drops")).toEqual([]);
  });
});

describe("the checks", () => {
  const statement = (subject: string, text: string) => ["STATEMENT", subject, text];
  // What comes before the quote, the quote, a row that it bears out, and one that it does not.
  test.each([
    [
      "Die Werft Nordkap baut Boote.",
      "Seit Mai leitet Jutta Renner den Betrieb.",
      relation("Jutta Renner", "manages", "Werft Nordkap"),
      relation("Jutta Renner", "manages", "Hotel Seeblick"),
    ],
    ["", "Jutta backt jeden Tag Roggenbrot.", relation("Jutta", "bakes", "Brot"), relation("Jutta", "bakes", "Kuchen")],
    [
      "",
      "Die Werft hat 1.200 Mitarbeiter.",
      statement("Werft", "Hat 1200 Mitarbeiter"),
      statement("Werft", "Hat 120 Mitarbeiter"),
    ],
    [
      "北京大学成立了新实验室。",
      "王芳担任主任。",
      relation("王芳", "works_at", "北京大学"),
      relation("王芳", "works_at", "南京大学"),
    ],
    ["", "晨光公司有45名员工。", statement("晨光公司", "有45名员工"), statement("晨光公司", "有54名员工")],
    [
      "さくら商事は大阪にあります。",
      "田中さんはそこで働いています。",
      relation("田中", "works_at", "さくら商事"),
      relation("山田", "works_at", "さくら商事"),
    ],
    ["", "田中さんは肉を食べません。", statement("田中", "肉を食べない"), statement("田中", "毎朝公園を走る")],
    ["", "Олег живёт в Риге с Анной.", relation("Анна", "lives_in", "Рига"), relation("Анна", "lives_in", "Рим")],
    ["", "Aino asuu Oulussa.", relation("Aino", "lives_in", "Oulu"), relation("Aino", "lives_in", "Oslo")],
    ["", "Jana bydlí v Praze.", relation("Jana", "lives_in", "Praha"), relation("Jana", "lives_in", "Brno")],
    ["", "יעל גרה בחיפה.", relation("יעל", "lives_in", "חיפה"), relation("יעל", "lives_in", "אילת")],
    ["", "Mary sells pears at the market.", relation("Mary", "sells", "pears"), relation("Mark", "sells", "pears")],
    [
      "",
      "Mira is allergic to peanuts.",
      statement("Mira", "Allergic to peanuts"),
      statement("Mira", "Allergic to shellfish"),
    ],
    [
      "Club notes. Oskar flies gliders. It rained. It cleared. Lunch came.",
      "Mira sings alto.",
      relation("Mira", "sings", "alto"),
      relation("Mira", "owns", "gliders"),
    ],
  ] as [string, string, string[], string[]][])("%s %s", async (before, quote, borneOut, invented) => {
    const { submit } = await reading(createSqliteFile(), `${before} ${quote}`);
    expect(await submit([{ quote, facts: [borneOut] }])).toMatchObject({ counts: { added: 1 }, dropped: [] });
    expect((await submit([{ quote, facts: [invented] }])).counts).toMatchObject({ added: 0, known: 0, dropped: 1 });
  });

  test("a question ends nothing, and neither does an id that was not shown", async () => {
    const { agent, submit } = await reading(createSqliteFile(), "Has Mira left the choir? Nobody knows.");
    const { facts } = await agent.call("remember", {
      facts: [{ about: "Mira", text: "Sings in the choir", validFrom: "2020" }],
    });
    const { dropped } = await submit([
      {
        quote: "Has Mira left the choir?",
        facts: [
          ["ENDED", facts[0].id],
          ["ENDED", "f999zz"],
        ],
      },
    ]);
    expect(dropped.map(({ reason }) => reason)).toEqual(["question", "fact_not_shown"]);
  });
});
