import { describe, expect, onTestFinished, test } from "vitest";
import { plainLog } from "../../../src/base/log.ts";
import { llmExtractor } from "../../../src/features/extraction/llm/index.ts";
import { openModels } from "../../../src/models/open.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { databases } from "../../support/databases.ts";
import { llmServer } from "../../support/llm-server.ts";
import { pipelineOn, workerOn } from "../../support/pipeline.ts";
import { scratchFolder } from "../../support/scratch.ts";

const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);
const english = (n: number) => `Tutor${n} mentors Pupil${n}. `;
const chinese = (n: number) => `导师${n}号指导学生${n}号。`;
const triples = (text: string) =>
  [...text.matchAll(/(Tutor\d+) mentors (Pupil\d+)|(导师\d+号)指导(学生\d+号)/g)].map(([quote, ...ends]) => {
    const [subject, object] = ends.filter(Boolean);
    return { subject, predicate: "mentors", object, quote };
  });
const LOCAL = { model: "llama3.2", key: null };
const NOTHING_KNOWN = { entities: [], predicates: [] };

async function setUp(behaviour = {}, more = {}) {
  const server = await llmServer({ triples, ...behaviour });
  const env = { CAIRN_HOME: scratchFolder(), ...server.env, ...more };
  const models = openModels(loadSettings({}, env), env, plainLog("silent"));
  onTestFinished(() => models.close());
  const extractor = llmExtractor(models.language, "single-pass");
  const calls = { signal: new AbortController().signal, once: (_, ask) => ask(() => {}) };
  const quotesOf = async (text: string, known = NOTHING_KNOWN) =>
    (await extractor.extract({ passages: [{ text }] }, known, calls)).map(({ quote }) => quote);
  return { server, extractor, calls, quotesOf };
}

describe.each([english, chinese])("one passage, written by %o", (sentence) => {
  const text = upTo(150).map(sentence).join("");
  const all = triples(text).map(({ quote }) => quote);

  test.each([
    ["a short reply limit", {}, { CAIRN_LLM_MAX_TOKENS: "700" }],
    ["Anthropic's", { provider: "anthropic" }, { CAIRN_LLM_MAX_TOKENS: "700" }],
    ["a context that the reply limit alone would pass", { ...LOCAL, context: { tokens: 3000, server: "refuses" } }],
    ["a server that refuses all but short texts", { fault: ({ text }) => (text.length > 500 ? 413 : undefined) }],
    ["Ollama at its default", { ...LOCAL, context: { tokens: 4096, server: "ollama" } }],
  ])("gives each fact once, in order, under %s", async (_, behaviour, more = {}) => {
    expect(await (await setUp(behaviour, more)).quotesOf(text)).toEqual(all);
  });
});

describe("a reply that is cut off", () => {
  const text = upTo(20).map(english).join("");
  const faults = () => [{ reply: (json) => json.slice(0, json.indexOf("Tutor15 ")), finish: "length" }];

  test("is continued from its last whole quote, with what led up to that", async () => {
    const { server, quotesOf } = await setUp({ faults: faults() });
    expect(await quotesOf(text)).toHaveLength(20);
    expect(server.requests.map((request) => triples(request.text).length)).toEqual([20, 6]);
    expect(server.requests[1].prompt).toMatch(/<already-read.*Pupil13\.\n<\/already-read/s);
  });

  test("loses nothing if its quotes were out of order", async () => {
    const shuffled = (given) => triples(given).toSorted((a, b) => a.subject.at(-1) - b.subject.at(-1));
    const { quotesOf } = await setUp({ faults: faults(), triples: shuffled });
    expect((await quotesOf(text)).sort()).toEqual(
      triples(text)
        .map(({ quote }) => quote)
        .sort(),
    );
  });

  test("of concepts or verdicts is asked again only for those that are left", async () => {
    const { server, extractor, calls } = await setUp({
      fault: ({ text }) =>
        /thing0/.test(text) ? { reply: (json) => json.slice(0, 200), finish: "length" } : undefined,
      concepts: (batch) => batch.map(({ name }, element) => ({ element, level: "LOW", concept: `${name} kind` })),
      verdicts: (batch) => batch.map(({ fresh }) => ({ repeats: fresh.subject === "thing7" ? [0] : [] })),
    });
    const names = upTo(12).map((n) => `thing${n}`);
    const elements = names.map((name) => ({ name, role: "entity", context: [] }));
    expect(await extractor.conceptualise(elements, calls)).toMatchObject(
      names.map((name, element) => ({ element, concept: `${name} kind` })),
    );
    const facts = names.map((subject) => ({ subject, predicate: "is", object: "here" }));
    const verdicts = await extractor.compare(
      facts.map((fresh) => ({ fresh, stored: [fresh] })),
      calls,
    );
    expect(verdicts.map(({ repeats }) => repeats)).toEqual(upTo(12).map((n) => (n === 7 ? [0] : [])));
    expect(server.requests).toHaveLength(4);
  });
});

describe("a server that drops part of a prompt", () => {
  const crowded = { entities: upTo(600).map((n) => ({ name: `Somebody Else ${n}`, type: "person" })), predicates: [] };

  test.each(["shortens", "ollama"])("is noticed when it %s, and is shown less of what is known", async (server) => {
    const { quotesOf, server: llm } = await setUp({ ...LOCAL, context: { tokens: 4096, server } });
    expect(await quotesOf(english(1), crowded)).toEqual(["Tutor1 mentors Pupil1"]);
    expect(llm.requests.at(-1).prompt.length / 4).toBeLessThan(4096);
    expect(llm.requests.at(-1).prompt).toContain("Somebody Else 0|");
  });

  test("is named, with the fix, if not even one sentence fits", async () => {
    const { quotesOf } = await setUp({ ...LOCAL, context: { tokens: 256, server: "ollama" } });
    await expect(quotesOf(english(1))).rejects.toMatchObject({ fix: expect.stringContaining("OLLAMA_CONTEXT_LENGTH") });
  });

  test("is not supposed of one that counts only what it had not cached", async () => {
    const { server, quotesOf } = await setUp(LOCAL);
    server.fault = () => {
      server.usage = { input: server.requests.length === 1 ? 1024 : 7, output: 50 };
    };
    expect(await quotesOf(english(1) + english(2))).toHaveLength(2);
    expect(server.requests).toHaveLength(2);
  });
});

describe.each(databases)("long texts on $name", ({ createDatabase }) => {
  test("a new worker divides a text in the same way, and pays for no part again", async () => {
    const { db, env, llm, ingest, jobOf } = await pipelineOn(await createDatabase(), {
      triples,
      faults: [{ reply: (json) => json.slice(0, json.indexOf("Tutor15 ")), finish: "length" }, { reply: "" }],
    });
    const { job } = await ingest({ text: upTo(20).map(english).join("") });
    await (await workerOn(db, env))();
    expect(await jobOf(job)).toMatchObject({ state: "done", result: { extraction: { added: 20 } } });
    const asked = llm.requests.filter(({ kind }) => kind === "triples");
    expect(asked.map(({ text }) => triples(text).length)).toEqual([20, 6, 6]);
  });

  test("a heading names the subject of a fact far below it", async () => {
    const quote = "She works at Brightloom.";
    const { ingest, said } = await pipelineOn(await createDatabase(), {
      triples: (text) =>
        text.includes(quote) ? [{ subject: "Mira Holt", predicate: "works_at", object: "Brightloom", quote }] : [],
    });
    const filler = `${"The day went by without news. ".repeat(60)}\n\n`.repeat(6);
    await ingest({ text: `# People\n\n## Mira Holt\n\n${filler}${quote}` });
    expect(await said("Mira Holt")).toEqual(["Mira Holt works_at Brightloom"]);
  });

  test("chunks follow an edited document's order, are sized in bytes, and give headings", async () => {
    const { llm, ingest, agent } = await pipelineOn(await createDatabase(), {}, { CAIRN_LLM_CONCURRENCY: "1" });
    const section = (n: number) => `## Part ${n}\n\n${chinese(n).repeat(100)}\n\n`;
    await ingest({ text: `# Register\n\n${[1, 2, 3, 4, 5].map(section).join("")}`, extract: false });
    const { outcome } = await ingest({ text: `# Register\n\n${[1, 9, 2, 3, 4, 5].map(section).join("")}` });
    expect(outcome.state).toBe("done");
    expect((await agent.call("status")).counts.passages).toBeLessThan(9);
    const asked = llm.requests.filter(({ kind }) => kind === "triples");
    const read = asked.flatMap(({ text }) => triples(text).map(({ subject }) => subject));
    expect([...new Set(read)]).toEqual([1, 9, 2, 3, 4, 5].map((n) => `导师${n}号`));
    for (const { text } of asked) expect(Buffer.byteLength(text)).toBeLessThan(8020);
    expect(asked.at(-1).prompt).toContain('under="Register > Part 5"');
  });
});
