import { afterEach, describe, expect, test, vi } from "vitest";
import { onClock } from "../../../src/base/time.ts";
import { resultLine } from "../../../src/features/recall/presentation/results.ts";
import { timingOf } from "../../../src/features/recall/ranking/tense.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";

/** A Wednesday. */
const NOW = "2025-06-18T10:00:00Z";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

describe("what a question says of time", () => {
  const timing = (text: string) => timingOf(text, Date.parse(NOW));
  const day = (ms: number) => new Date(ms).toISOString().slice(0, 10);

  test.each([
    [
      "2025-06-18",
      "2025-06-18",
      "today|what did I save today|was habe ich heute gespeichert|qué guardé hoy|aujourd'hui|我今天保存了什么|오늘",
    ],
    [
      "2025-06-17",
      "2025-06-17",
      "what happened yesterday?|gestern|qu'est-ce que j'ai fait hier|ontem|ieri|gisteren|что было вчера|昨日",
    ],
    ["2025-06-19", "2025-06-19", "what's on tomorrow|morgen|mañana|明天有什么安排"],
    [
      "2025-06-13",
      "2025-06-18",
      "the last 5 days|in the past five days|in den letzten 5 Tagen|los últimos 5 días|les 5 derniers jours|за последние 5 дней|最近五天|過去5日間|지난 5일",
    ],
    [
      "2025-06-09",
      "2025-06-15",
      "last week|letzte Woche|la semana pasada|la semaine dernière|vorige week|на прошлой неделе|上周|先週|지난주",
    ],
    ["2025-06-01", "2025-06-30", "this month|diesen Monat|este mes|这个月|今月"],
    ["2024-01-01", "2024-12-31", "last year|letztes Jahr|el año pasado|去年|what happened in 2024|2024年发生了什么"],
    ["2025-06-15", "2025-06-15", "3 days ago|vor drei Tagen|hace 3 días|il y a 3 jours|三天前"],
    ["2025-06-17", "2025-06-18", "what's new since yesterday"],
    [
      "2023-03-01",
      "2023-03-31",
      "what happened in March 2023|was ist im März 2023 passiert|qué pasó en marzo de 2023|2023年3月发生了什么",
    ],
  ])("%s to %s, and nothing else", async (first, last, queries) => {
    for (const query of queries.split("|")) {
      const { periods } = await timing(query);
      expect(
        periods.map(({ from, until, alone }) => [day(from), day(until - 1), alone]),
        query,
      ).toEqual([[first, last, true]]);
    }
  });

  test("words that only look like a time are none", async () => {
    for (const query of ["wer wohnt hier", "who is Julio", "what did she recently buy", "the last day of school"])
      expect((await timing(query)).periods, query).toEqual([]);
  });

  test("only a clear question about what no longer holds is one about the past", async () => {
    const past = `where did Sam work in 2023|where did she live before Dublin|what car did I use to drive|my previous address|Sam's home before Dublin
      |wo habe ich früher gewohnt|dónde vivía antes|où habitait-elle avant|где я жил раньше|我以前住在哪里|以前はどこに住んでいた|예전에 어디 살았어`;
    const others = `when did I qualify|what must I run before a release|what is the tool used to deploy|what did I say yesterday
      |is the 2023 contract still running|was muss ich vor dem Release tun|发布之前要做什么|what happened in the past week|vor 3 Tagen
      |checks before release|was steht vor dem Haus|how do I open the previous page`;
    for (const query of past.split("|")) expect((await timing(query)).past, query).toBe(true);
    for (const query of others.split("|")) expect((await timing(query)).past, query).toBe(false);
  });
});

test("weights are taken as JSON too", () => {
  for (const weights of ['{"links": 0, "time": 1.5}', "links=0,time=1.5"])
    expect(loadSettings({ weights, home: scratchFolder() }, {}).weights).toEqual({ links: 0, time: 1.5 });
});

describe.each(databases)("time in recall on $name", ({ createDatabase }) => {
  async function start(at = NOW) {
    const db = await createDatabase();
    vi.useFakeTimers({ toFake: ["Date"], now: new Date(at), shouldAdvanceTime: true });
    const { call, failure } = await actAs("agent", db);
    const recall = async (query: string, more = {}) => (await call("recall", { query, ...more })).results;
    const texts = async (query: string, more = {}) => (await recall(query, more)).map(({ text }) => text);
    return { call, failure, recall, texts, remember: (...facts: object[]) => call("remember", { facts }) };
  }

  test("every result says when it was learned", async () => {
    const { call, recall, remember } = await start("2025-01-05T10:00:00Z");
    await remember({ about: "Shed", text: "Needs a lock" });
    await call("ingest", { source: "notes", text: "The shed is green" });
    vi.setSystemTime(NOW);
    await call("revise", { edits: [{ action: "tag", name: "Shed", addTags: ["garden"] }] });

    const results = await recall("Shed");
    expect(results.map(({ kind }) => kind).sort()).toEqual(["entity", "fact", "passage"]);
    for (const result of results) {
      expect(result.learnedAt).toMatch(/^2025-01-05T10:00/);
      expect(resultLine(result)).toContain("learned 2025-01-05");
    }
  });

  test("a fact that is still to begin is found and marked, after the one that holds", async () => {
    const { call, recall, texts, remember } = await start();
    await remember({ about: "Mira", relation: "lives_in", to: "Graz" });
    await remember({ about: "Mira", text: "Flies to Oslo", validFrom: "2025-07-01" });
    await remember({ about: "Mira", relation: "lives_in", to: "Bern", validFrom: "2026-01-01" });

    const flight = expect.objectContaining({ text: "Flies to Oslo", upcoming: true });
    expect((await recall("when does Mira fly"))[0]).toEqual(flight);
    expect(resultLine((await recall("flies"))[0])).toContain("upcoming; from 2025-07-01");
    expect(await recall("")).toContainEqual(flight);
    expect((await call("open", { names: ["Mira"] })).entities[0].facts).toContainEqual(flight);
    expect(await texts("what is coming up")).toEqual(["Flies to Oslo", "Mira lives_in Bern"]);
    expect((await texts("where does Mira live"))[0]).toBe("Mira lives_in Graz");
    expect((await texts("where will Mira live"))[0]).toBe("Mira lives_in Bern");
    expect(await texts("flies", { asOf: "2025-06-01" })).toEqual([]);
  });

  test("what lies ahead is found by the times in texts, and not by the words of the question", async () => {
    const { texts, remember } = await start("2025-01-08T10:00:00Z");
    const tell = (...said: string[]) => remember(...said.map((text) => ({ about: "Mira", text })));
    await tell("Sees the vet next week");
    vi.setSystemTime(NOW);
    const [dentist, exam, move] = [
      "Has a dentist appointment on 24 June 2025",
      "Exam on 2025-09-02",
      "Moves next week",
    ];
    await tell("Gave up coffee", "Flew to Lisbon for a week", "Lives next to the park", "Ran a race on 3 May 2025");
    await tell(exam, dentist, move);

    expect(await texts("What is coming up?")).toEqual([dentist, exam]);
    expect(await texts("What do I have next week?")).toEqual([dentist, move]);
    expect(await texts("Is an exam coming up?")).toEqual([exam]);
  });

  test("a question about the past reaches the fact of that time, and one about the present does not", async () => {
    const { call, recall, remember } = await start();
    const sam = (relation: string, to: string, validFrom: string, validUntil?: string) =>
      remember({ about: "Sam", type: "person", relation, to, validFrom, validUntil });
    await sam("lives_in", "Cork", "2010");
    await sam("lives_in", "Galway", "2018");
    await sam("lives_in", "Dublin", "2024-05");
    await sam("works_at", "Acme", "2015", "2021");
    await sam("works_at", "Birch", "2021", "2024");
    await sam("works_at", "Cobalt", "2024");
    await sam("joined", "Choir", "2023");
    await sam("married_to", "Alex", "2012", "2019");

    const answers = {
      "where did Sam work in 2023": "Birch",
      "where did Sam work in 2016": "Acme",
      "where did Sam work before 2020": "Acme",
      "where did Sam live before Dublin": "Galway",
      "where did Sam live before Galway": "Cork",
      "where did Sam use to work": "Birch",
      "wo hat Sam vor Dublin gewohnt": "Galway",
      "who was Sam married to": "Alex",
    };
    for (const [query, to] of Object.entries(answers))
      expect((await recall(query))[0], query).toMatchObject({
        to,
        ended: true,
        validUntil: expect.any(String),
      });
    expect(resultLine((await recall("who was Sam married to"))[0])).toContain("ended; from 2012; until 2019");
    for (const query of [
      "where does Sam work",
      "who is Sam married to",
      "Sam Birch",
      "who works at the firm that was sold",
      "Sam works Geneva",
      "does Sam still have the 2023 job",
      "",
    ])
      expect(
        (await recall(query)).filter(({ validUntil }) => validUntil),
        query,
      ).toEqual([]);

    const opened = async (more = {}) => (await call("open", { names: ["Sam"], ...more })).entities[0];
    expect(await opened()).toMatchObject({ facts: { length: 3 }, endedFacts: 5 });
    expect((await opened({ ended: true })).facts.filter(({ ended }) => ended)).toHaveLength(5);
  });

  test("a past tense alone leaves the standing decision first, and its successor leads to the old one", async () => {
    const { texts, remember } = await start();
    const { facts } = await remember({ about: "Jobs", text: "We decided on Airflow" });
    await remember({ about: "Jobs", text: "We decided on Dagster", replaces: facts[0].id });
    expect(await texts("what did we decide on")).toEqual(["We decided on Dagster", "We decided on Airflow"]);
    expect((await texts("what came before Dagster"))[0]).toBe("We decided on Airflow");
  });

  test("a time finds the facts that were learned then, on the user's calendar", async () => {
    vi.stubEnv("TZ", "Pacific/Auckland");
    const { call, recall, texts, remember } = await start("2025-05-01T10:00:00Z");
    expect(onClock(Date.parse(NOW)) - Date.parse(NOW)).toBe(12 * 3600e3);
    await remember({ about: "Roses", text: "Need pruning within 5 days of flowering" });
    vi.setSystemTime("2025-06-17T11:00:00Z");
    await remember({ about: "Hedge", text: "Needs pruning" });
    vi.setSystemTime("2025-06-17T13:00:00Z");
    await remember({ about: "Shed", text: "Has a new lock" });
    await call("ingest", { source: "diary", date: "2025-06-15", text: "Repaired the gate" });
    vi.setSystemTime(NOW);

    expect(await texts("what did I save today")).toEqual(["Has a new lock"]);
    expect(resultLine((await recall("today"))[0])).toContain("learned 2025-06-18");
    expect((await call("recall", { query: "today" })).weak).toBeUndefined();
    expect(await texts("gestern")).toEqual(["Needs pruning"]);
    expect(await texts("the last 5 days")).toEqual(["Has a new lock", "Needs pruning", "Repaired the gate"]);
    expect(await texts("which chores came up today")).toEqual(["Has a new lock"]);
    expect((await texts("what about pruning did I hear yesterday"))[0]).toBe("Needs pruning");
    expect(await texts("which roses flower today", { kinds: ["fact"] })).toEqual([
      "Need pruning within 5 days of flowering",
    ]);

    const { cursor } = await call("recall", { query: "the last 5 days", limit: 2 });
    expect(await texts("the last 5 days", { limit: 2, cursor })).toEqual(["Repaired the gate"]);
  });

  test("a day still favours what was learned on it when thousands of facts came after", async () => {
    const { recall, remember } = await start(NOW);
    await remember({ about: "Hedge", text: "Needs pruning" });
    for (let shelf = 0; shelf < 6; shelf++)
      await remember(...Array.from({ length: 900 }, (_, box) => ({ about: `Shelf ${shelf}`, text: `Has box ${box}` })));
    vi.setSystemTime("2025-06-19T10:00:00Z");
    await remember({ about: "Vine", text: "Needs pruning" });
    expect((await recall("what about pruning did I hear yesterday"))[0].about).toBe("Hedge");
  });

  test("since, until and source narrow before the cut, with or without a query", async () => {
    const { call, failure, texts, remember } = await start("2025-01-05T10:00:00Z");
    await call("remember", {
      source: "log",
      facts: [{ about: "Pump", text: "Was serviced after a long and noisy winter" }],
    });
    await remember({ about: "Pump", text: "Was on loan", validFrom: "2020-03", validUntil: "2021" });
    vi.setSystemTime(NOW);
    await remember(...Array.from({ length: 80 }, (_, n) => ({ about: "Pump", text: `Serviced ${n}` })));
    await call("ingest", { source: "log", date: "2024-12-31", text: "The pump was serviced at last by the neighbour" });

    const [fact, passage] = [
      "Was serviced after a long and noisy winter",
      "The pump was serviced at last by the neighbour",
    ];
    for (const query of ["pump serviced", ""]) {
      expect(await texts(query, { since: "2025", until: "2025-01-05", limit: 1 })).toEqual([fact]);
      expect(await texts(query, { since: "2024", until: "2024" })).toEqual([passage]);
      expect(await texts(query, { until: "2020" })).toEqual(["Was on loan"]);
      expect((await texts(query, { source: "log" })).sort()).toEqual([passage, fact]);
      expect(await texts(query, { since: "7d", limit: 200 })).toHaveLength(80);
      expect(await texts(query, { since: "7d", source: "log" })).toEqual([]);
    }
    for (const wrong of [{ until: "soonish" }, { since: "2025", until: "2024" }])
      expect(await failure("recall", wrong)).toBe("invalid_input");
  });
});
