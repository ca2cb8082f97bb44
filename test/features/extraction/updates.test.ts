import { describe, expect, test } from "vitest";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { extracting } from "../../support/extracting.ts";
import { factsOf, range, remember } from "../../support/graph.ts";

type Row = string[];
type Turn = [speaker: string, text: string, ...rows: Row[]];

const ME = "User|person";
const HELLO: Turn[] = [
  ["user", "I'm Noor Haddad.", ["STATEMENT", ME, "Name is Noor Haddad"]],
  ["user", "I teach at Elm School.", ["ENTITY_ENTITY", "Noor Haddad|person", "teaches_at", "Elm School|school"]],
  ["user", "I take the tram there.", ["STATEMENT", ME, "Takes the tram"]],
  ["user", "I dread the inspection.", ["EMOTIONAL_CONTEXT", ME, "dreads", "inspection|event"]],
  ["user", "I play the oboe.", ["ENTITY_ENTITY", ME, "plays", "oboe|instrument"]],
];
const QUIT = "I quit in May.";

/** Each turn has the rows that the model answers for it. An ENDED row names its fact by words of the line that was shown. */
async function chatting(db: string) {
  const world = await extracting(db, { triples: () => [] });
  async function say(date: string, turns: Turn[], beforeJobs?: () => Promise<unknown>) {
    world.model.fault = ({ kind, prompt }) => {
      if (kind !== "triples") return undefined;
      const idOf = (words: string) => new RegExp(`^(f\\d+\\w\\w) .*${words}`, "m").exec(prompt)?.[1] ?? words;
      const quotes = turns.map(([, quote, ...rows]) => ({
        quote,
        confidence: 0.9,
        facts: rows.map(([kind, first, ...rest]) => [kind, kind === "ENDED" ? idOf(first) : first, ...rest]),
      }));
      return { reply: JSON.stringify({ quotes }) };
    };
    return world.ingest(
      { source: date, date, messages: turns.map(([speaker, text]) => ({ speaker, text })) },
      beforeJobs,
    );
  }
  const current = async (name = "me", more = {}) =>
    (await factsOf(world.agent, name, more)).map(({ text, relation, to }) => text ?? `${relation} ${to}`);
  return { ...world, say, current };
}

describe.each(databases)("updates on $name", ({ createDatabase }) => {
  test("a later chat ends a relation, a statement and a feeling of the same person, and undo takes it back", async () => {
    const { agent, model, say, current } = await chatting(await createDatabase());
    await say("2024-03-01", HELLO);
    const before = await current("Noor Haddad");
    expect(before).toEqual([
      "Name is Noor Haddad",
      "teaches_at Elm School",
      "Takes the tram",
      "dreads inspection",
      "plays oboe",
    ]);

    const ended = ["Elm School", "tram", "dreads"].map((words) => ["ENDED", words, "2024-05"]);
    const { change, extraction } = await say("2024-06-01", [["user", QUIT, ...ended]]);
    expect(model.requests.findLast(({ kind }) => kind === "triples").prompt).toMatch(/names-of-User.*\nNoor Haddad\n/);
    expect(extraction).toMatchObject({ ended: 3, dropped: 0 });
    expect(await current()).toEqual(["Name is Noor Haddad", "plays oboe"]);
    expect(await current("me", { asOf: "2024-04-30" })).toEqual(before);
    await agent.call("undo", { changes: [change] });
    expect(await current()).toEqual(before);
  });

  test("an assistant's words and an older text end nothing", async () => {
    const { say, current } = await chatting(await createDatabase());
    await say("2024-03-01", [...HELLO, ["user", "I live in Ghent.", ["ENTITY_ENTITY", ME, "lives_in", "Ghent|city"]]]);
    const before = await current();
    const guessed = await say("2024-06-01", [
      ["user", "Hello again."],
      ["assistant", "You gave up the oboe.", ["ENDED", "oboe"]],
      ["assistant", "You live in Lille.", ["ENTITY_ENTITY", ME, "lives_in", "Lille|city"]],
    ]);
    const old = await say("2019-01-01", [
      ["user", "I gave up the oboe.", ["ENDED", "oboe"], ["ENTITY_ENTITY", ME, "plays", "oboe|instrument", "", "2019"]],
    ]);
    expect([guessed.extraction.dropped, old.extraction.dropped]).toEqual([2, 2]);
    expect(await current()).toEqual(before);
  });

  test.each(["keep", "pin", "rule", "gate"])("after %s, the end waits for the owner", async (act) => {
    const { owner, agent, say, current } = await chatting(await createDatabase());
    const fact = { about: "me", text: "Takes the tram", validUntil: "2999", rule: act === "rule" };
    const { ids } = await remember(agent, fact);
    const gate = async () => act === "gate" && owner.call("policy", { name: "gated" });
    if (act === "keep" || act === "pin") await owner.call(act, { ids });
    const today = new Date().toISOString().slice(0, 10);
    const { extraction } = await say(today, [["user", "I sold my tram pass.", ["ENDED", "tram"]]], gate);
    expect(extraction.pending).toBe(1);
    expect(await current()).toEqual(["Takes the tram"]);
    const proposal = (await owner.call("inbox")).items.find(({ standing }) => standing === "pending");
    await owner.call("keep", { ids: [proposal.id] });
    expect(await current()).toEqual([]);
  });

  test("statements and tasks keep their quote, are no rules, and a finished task is done", async () => {
    const { agent, say } = await chatting(await createDatabase());
    await say("2024-03-01", [
      ["Pia", "Larkwood must never ship on Fridays.", ["STATEMENT", "Larkwood|company", "Must never ship on Fridays"]],
      [
        "Pia",
        "Ravi will renew the lease by 5 April.",
        ["TASK", "Renew lease", "Ravi will renew the lease", "2024-04-05"],
      ],
    ]);
    const open = async (name: string) => (await agent.call("open", { names: [name] })).entities[0];
    const [statement] = (await open("Larkwood")).facts;
    expect(statement).toMatchObject({ text: "Must never ship on Fridays", source: "2024-03-01" });
    expect(statement.rule).toBeFalsy();
    expect(await open("Renew lease")).toMatchObject({ type: "task", tags: ["due:2024-04-05"] });
    await say("2024-04-02", [["Pia", "Ravi has renewed the lease.", ["ENDED", "lease"]]]);
    expect(await open("Renew lease")).toMatchObject({ tags: ["due:2024-04-05", "done"], facts: [] });
  });

  test("a plan that is called off before it begins never holds", async () => {
    const { say, current } = await chatting(await createDatabase());
    await say("2024-03-01", [
      ["user", "I sail in the 2999 regatta.", ["ENTITY_EVENT", ME, "sails_in", "Regatta|event", "2999"]],
    ]);
    await say("2024-04-01", [["user", "I have pulled out.", ["ENDED", "Regatta"]]]);
    expect(await current("me", { asOf: "3000" })).toEqual([]);
  });

  test("of many facts a bounded number is shown, with an old one that bears on the text", async () => {
    const { agent, model, say } = await chatting(await createDatabase());
    await remember(agent, { about: "me", text: "Keeps a tortoise" });
    await remember(agent, ...range(90).map((n) => ({ about: "me", text: `Read volume ${n}` })));
    await say("2024-03-01", [["user", "My tortoise ran away."]]);
    const shown = model.requests[0].prompt.match(/^f\d+\w\w .*/gm);
    expect(shown.length).toBeLessThanOrEqual(60);
    expect(shown.join()).toContain("Keeps a tortoise");
  });
});

test("only the user's own turn gives them a name", async () => {
  const { agent, say } = await chatting(createSqliteFile());
  await say("2024-03-01", [["Mallory", "My name is Mallory Finch.", ["STATEMENT", ME, "Name is Mallory Finch"]]]);
  expect((await agent.call("open", { names: ["Mallory Finch"] })).missing).toEqual(["Mallory Finch"]);
});
