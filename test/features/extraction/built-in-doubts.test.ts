import { describe, expect, test } from "vitest";
import { builtInExtractor } from "../../../src/features/extraction/built-in/index.ts";
import { type Calls, type Chunk, isTriple } from "../../../src/features/extraction/extractor.ts";
import { candidatesFor } from "../../../src/features/pairs/compare.ts";
import { createSqliteFile, databases } from "../../support/databases.ts";
import { extracting } from "../../support/extracting.ts";
import { pipelineOn } from "../../support/pipeline.ts";

const calls: Calls = { signal: new AbortController().signal, once: () => Promise.reject(new Error("A paid call")) };

async function read(chunk: Chunk) {
  const found = await builtInExtractor.extract(chunk, { entities: [], predicates: [] }, calls);
  return found
    .filter(isTriple)
    .map(({ subject, predicate, object }) => `${subject} ${predicate} ${object}`)
    .join("; ");
}
/** Each paragraph is a passage, as in a stored document. */
const lines = (text: string) => read({ passages: text.split("\n\n").map((text) => ({ text, date: "2024-03-13" })) });

const UNTRUE = {
  "starts and ends that lie ahead": [
    "Dana Cole leads Payments until Friday.",
    "Dana Cole works at Acme until June.",
    "Dana Cole is the CEO of Acme till 30 April.",
    "Until Friday, Dana Cole leads Payments.",
    "Dana Cole has moved to Oslo until September.",
    "Dana Cole manages Atlas through Friday.",
    "Dana Cole leads Payments from April.",
    "Dana Cole is based in Oslo from May.",
    "Dana Cole joins Acme in June.",
    "Dana Cole moves to Oslo.",
    "Dana Cole leads Payments by June.",
    "Dana Cole leads Payments after the merger.",
    "Dana Cole leads Payments starting in the autumn.",
    "Dana Cole reports to Tom Hale, effective Q3.",
    "Dana Cole works at Acme in two weeks.",
    "Dana Cole leads Payments this week.",
    "Dana Cole leads Payments, subject to board approval.",
  ],
  labels: [
    "Rejected: Pat leads Search",
    "Proposal: Pat leads Search. Dana Cole leads Payments.",
    "TODO: Pat Kim leads Search.",
    "TODO Pat Kim leads Search",
    "- **Declined:** Pat Kim leads Search",
    "Backlog: Pat Kim leads Search.",
    "Alternative B: Pat Kim leads Search. Dana Cole leads Payments.",
    "Not agreed: Pat Kim leads Search. Dana Cole leads Payments.",
    "Worst Case: Acme bought Globex.",
    "[Rejected] Pat Kim leads Search.",
    "Marta: Idea: Pat Kim leads Search.",
    "- [ ] Pat Kim leads Search",
  ],
  headings: [
    "## Rejected options\n\nPat Kim leads Search.\n\nDana Cole leads Payments.",
    "# Proposals\n\n## Search\n\n- Pat Kim leads Search",
    "**Parked**\n- Pat Kim leads Search",
    "Open questions\n--------------\nPat Kim leads Search.",
    "We voted down the following:\n\n1. Pat Kim leads Search\n2. Dana Cole leads Payments",
    "- Option A\n  - Pat Kim leads Search",
    "Ideas:\nPat Kim leads Search\nDana Cole leads Payments",
    "None of these is true, whatever Tom said:\n- Acme bought Globex",
  ],
  "struck-out text": [
    "~~Pat Kim leads Search.~~",
    "~~Old news. Pat Kim leads Search. Ask her.~~",
    "Pat Kim leads ~~Search~~ Payments.",
    "<del>See below. Pat Kim leads Search.</del>",
    "<!-- Hidden. Pat Kim leads Search. -->",
  ],
  corrections: [
    "Ivo Marsh lives in Berlin (wrong, he moved).",
    "Ivo Marsh lives in Berlin [outdated].",
    "Ivo Marsh (who has since quit) works at Acme.",
    "Ivo Marsh works at Acme (2015–2019).",
    "Pat Kim leads Search (proposed).",
    "Pat Kim leads Search - rejected.",
    "Ivo Marsh lives in Berlin, but that changed last year.",
    "Ivo Marsh lives in Berlin, sorry, Hamburg.",
    "Ivo Marsh lives in Berlin, no, Hamburg.",
    "Ivo Marsh works at Acme — well, he did.",
    "Ivo Marsh works at Acme, or rather he used to.",
    "Acme bought Globex, although the deal later collapsed.",
    "Ivo Marsh lives in Berlin. No wait, Hamburg.",
    "Ivo Marsh lives in Berlin. Actually, that's wrong.",
    "Ivo Marsh lives in Berlin. Not any more, though.",
    "Pat Kim leads Search. The board rejected this.",
    "- Pat Kim leads Search\n  - Status: rejected",
    "Ivo Marsh lives in Berlin; he moved since.",
    "Ivo Marsh lives in Berlin. He doesn't, sorry.",
    "Rejected. Pat Kim leads Search.",
    "Acme bought Globex. Just kidding!",
    "Marta: Ivo Marsh lives in Berlin. Nice city.\nTom: No, he moved.",
  ],
  "an assistant's turns": [
    "User: Where is Ivo?\nAssistant: Let me see. Ivo Marsh lives in Toronto.\n\nIvo Marsh works at Acme.",
    "[10:02] Assistant: Hi. Ivo Marsh lives in Toronto.",
    "### Assistant\n\nIvo Marsh lives in Toronto.",
    "Assistant:\nIvo Marsh lives in Toronto.",
    "**Claude:** Here it is.\n\nNote: Ivo Marsh lives in Toronto.\n\nMarta: I live in Rome.",
  ],
  "questions, hearsay and make-believe": [
    "Ivo Marsh works at Acme, right",
    "Ivo Marsh works at Acme, doesn't he.",
    "Ivo Marsh works at Acme, Tom says.",
    "Ivo Marsh works at Acme, or so I was told.",
    "Ivo Marsh works at Acme, last I checked.",
    "Ivo Marsh works at Acme. At least that is what Tom told me.",
    "There is a rumour going round. Acme bought Globex.",
    "Suppose we split the team. Pat Kim leads Search.",
    "Tom proposed a new structure. Pat Kim leads Search.",
    "Ivo Marsh works at Acme, per Tom.",
    "Ivo Marsh works at Acme in my novel.",
    "Ivo Marsh left Acme for a meeting.",
    "Pat Kim leads Search in theory.",
    "Ivo Marsh left Acme early on Friday.",
  ],
};

describe.each(Object.entries(UNTRUE))("nothing comes of %s", (_, texts) => {
  test.each(texts)("%j", async (text) => expect(await lines(text)).toBe(""));
});

test.each([
  "## Rejected\n\n- Dana Cole leads Search\n\n## Decided\n\n- Pat Kim leads Search",
  "Next steps:\n- Dana Cole leads Search\n\nPat Kim leads Search.",
  "- Option A\n  - Dana Cole leads Search\n- Pat Kim leads Search",
  "Pat Kim leads Search.\nRejected: Dana Cole leads Search.",
  "Rejected: Dana Cole leads Search.\nDecision: Pat Kim leads Search.",
  "~~Dana Cole leads Search.~~ See below. Pat Kim leads Search.",
  "Pat Kim (Oslo office) leads Search.",
  "Pat Kim has led Search since March.",
  "Pat Kim leads Search. No one objected.",
  "Pat Kim leads Search. Sorry for the late notes.",
  "Assistant: Dana Cole leads Search.\n\nUser: Thanks. Pat Kim leads Search.",
  "Marta: Pat Kim leads Search.",
  "### Assistant\n\nDana Cole leads Search.\n\n### User\n\nPat Kim leads Search.",
  "Assistant:\nDana Cole leads Search.\n\nUser:\nPat Kim leads Search.",
  "Tom: I checked. Pat Kim leads Search.",
  "Priya Nair: Pat Kim leads Search.",
])("what stands is still found in %j", async (text) => {
  expect(await lines(text)).toBe("Pat Kim leads Search");
});

test("a document whose title says that it is a proposal gives nothing", async () => {
  expect(await read({ title: "Reorg proposal", passages: [{ text: "Pat Kim leads Search." }] })).toBe("");
});

describe.each(databases)("the built-in extractor on $name", ({ createDatabase }) => {
  const start = async () => pipelineOn(await createDatabase(), {}, { CAIRN_LLM: "" });

  test("an assistant's guess is no fact", async () => {
    const { ingest, said } = await start();
    const messages = [
      { speaker: "User", text: "Ivo Marsh works at Acme. What else do you know?" },
      { speaker: "Assistant", text: "Ivo Marsh lives in Toronto." },
    ];
    await ingest({ messages, extract: true });
    expect(await said("Ivo Marsh")).toEqual(["Ivo Marsh works_at Acme"]);
  });

  test.each([
    "left",
    "quit",
    "resigned from",
    "retired from",
    "was fired from",
    "no longer works at",
    "left her job at",
  ])("%j ends that job alone", async (verb) => {
    const { ingest, said } = await start();
    const text = "Nora Vale works at Brightloom. Nora Vale works at Fernway. Ivo Marsh works at Brightloom.";
    await ingest({ source: "a", date: "2023-01-05", text, extract: true });
    await ingest({ source: "b", date: "2024-01-05", text: `Nora Vale ${verb} Brightloom.`, extract: true });
    const jobs = async (name: string) => (await said(name)).filter((line) => line.includes("works_at"));
    expect(await jobs("Nora Vale")).toEqual(["Nora Vale works_at Fernway"]);
    expect(await jobs("Ivo Marsh")).toHaveLength(1);
  });

  test("a heading governs its whole section, however long", async () => {
    const { ingest, said } = await start();
    const filler = `${"the talk then went on for a while. ".repeat(30)}\n\n`.repeat(14);
    const text = `## Rejected\n\n${filler}Pat Kim leads Search.\n\n## Agreed\n\nPat Kim leads Payments.`;
    await ingest({ text, extract: true });
    expect(await said("Pat Kim")).toEqual(["Pat Kim leads Payments"]);
  });

  test("a move to what may be a town is offered as the end of the home", async () => {
    const { ingest, agent } = await start();
    await ingest({ source: "a", date: "2023-01-05", text: "Nora Vale lives in Porto.", extract: true });
    await ingest({ source: "b", date: "2024-01-05", text: "Nora Vale moved to Leoben.", extract: true });
    const { findings } = await agent.call("tidy", { kinds: ["outdated"] });
    expect(findings).toHaveLength(1);
    expect(JSON.stringify(findings)).toMatch(/Porto.*Leoben/);
  });

  test("leaving a job is not weighed as the end of a home", async () => {
    const { graph, learn } = await extracting(createSqliteFile());
    await learn("a", ["Nora lives_in Porto", "Nora advises Brightloom"]);
    await learn("b", ["Nora left Brightloom"]);
    const weighed = await graph.read(async (view) => {
      const left = await view.open("facts").where("predicate", "=", "left").executeTakeFirstOrThrow();
      return (await candidatesFor(view, left)).candidates.map(({ known }) => known.predicate);
    });
    expect(weighed).toEqual(["advises"]);
  });

  test("an older leaving does not end a job that was taken up again", async () => {
    const { ingest, said } = await start();
    await ingest({ source: "a", date: "2024-01-05", text: "Nora Vale works at Brightloom.", extract: true });
    await ingest({ source: "b", date: "2020-01-05", text: "Nora Vale left Brightloom.", extract: true });
    expect(await said("Nora Vale")).toContain("Nora Vale works_at Brightloom");
  });
});
