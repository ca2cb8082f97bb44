import { describe, expect, test } from "vitest";
import { factLine } from "../../../src/knowledge/facts/present.ts";
import { databases } from "../../support/databases.ts";
import { extracting } from "../../support/extracting.ts";
import { factsOf, range, remember } from "../../support/graph.ts";
import { ownerAndAgent } from "../../support/owner.ts";

const KEEPS = "Ida keeps bees.";
const GAVE_UP = "Ida gave up the bees.";

describe.each(databases)("texts that are read late on $name", ({ createDatabase }) => {
  async function backlog(...texts: string[]) {
    const { agent } = await ownerAndAgent(await createDatabase());
    for (const text of texts) await agent.call("ingest", { source: text, text });
    async function read(source: string) {
      const { page, text } = await agent.call("extractNext", { source });
      const id = /^(f\d+\w\w) .*bees/im.exec(text)?.[1];
      const row = source === KEEPS ? ["STATEMENT", "Ida|person", "Keeps bees"] : ["ENDED", id];
      return agent.call("extractSubmit", { page, quotes: [{ quote: source, facts: [row] }] });
    }
    return { agent, read };
  }

  test("an undated text ends what an earlier one said, though both were stored before either was read", async () => {
    const { agent, read } = await backlog(KEEPS, GAVE_UP);
    await read(KEEPS);
    expect((await read(GAVE_UP)).counts).toMatchObject({ ended: 1, dropped: 0 });
    expect(await factsOf(agent, "Ida")).toEqual([]);
  });

  test("it does not end what a later one said, and the refusal is listed with its quote", async () => {
    const { agent, read } = await backlog(GAVE_UP, KEEPS);
    await read(KEEPS);
    const { counts, dropped } = await read(GAVE_UP);
    expect(counts).toMatchObject({ ended: 0, dropped: 1 });
    expect(dropped).toMatchObject([{ reason: "not_stored", quote: GAVE_UP }]);
    expect(await factsOf(agent, "Ida")).toHaveLength(1);
  });

  test("a model that reads an old undated text ends nothing that was stated since", async () => {
    const { agent, model, ingest } = await extracting(await createDatabase());
    await agent.call("ingest", { source: "old", text: GAVE_UP, extract: false });
    const { ids } = await remember(agent, { about: "Ida", text: "Keeps bees" });
    const reply = JSON.stringify({ quotes: [{ quote: GAVE_UP, confidence: 0.9, facts: [["ENDED", ids[0]]] }] });
    model.fault = ({ kind }) => (kind === "triples" ? { reply } : undefined);
    const { extraction } = await ingest({ source: "old", text: GAVE_UP });
    expect(extraction).toMatchObject({ dropped: 1 });
    expect(await factsOf(agent, "Ida")).toHaveLength(1);
  });

  test("a job's place in another answer skips nothing of this one", async () => {
    const { graph, ingest } = await extracting(await createDatabase());
    const text = range(4)
      .map((n) => `Ida visits Town${n}`)
      .join("\n");
    const halfway = () =>
      graph.scope.db.write((session) => session.sql.updateTable("jobs").set({ checkpoint: '{"stored":3}' }).execute());
    expect((await ingest({ source: "trips", text }, halfway)).extraction).toMatchObject({ added: 4 });
  });

  test("what only an assistant said is marked so wherever it is shown", async () => {
    const { agent } = await ownerAndAgent(await createDatabase());
    const messages = [
      { speaker: "Assistant", text: "Ivo lives in Toronto." },
      { speaker: "User", text: "Ivo plays chess." },
    ];
    await agent.call("ingest", { source: "chat", messages });
    const quotes = [
      { quote: messages[0].text, facts: [["ENTITY_ENTITY", "Ivo|person", "lives_in", "Toronto|city"]] },
      { quote: messages[1].text, facts: [["STATEMENT", "Ivo|person", "Plays chess"]] },
    ];
    await agent.call("extractSubmit", { page: (await agent.call("extractNext")).page, quotes });
    const facts = await factsOf(agent, "Ivo");
    expect(facts.filter(({ relayed }) => relayed)).toMatchObject([{ to: "Toronto" }]);
    expect(facts.map(factLine).filter((line) => line.includes("first said by an assistant"))).toHaveLength(1);
    const { results } = await agent.call("recall", { query: "Ivo lives in Toronto" });
    expect(results.find(({ to }) => to === "Toronto")).toMatchObject({ relayed: true });
  });
});
