import { describe, expect, test } from "vitest";
import { fuse } from "../../../src/features/extraction/triples/fusion.ts";
import { databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { connectProfile, openProfile, said } from "../../support/kg-memory.ts";
import { llmServer } from "../../support/llm-server.ts";

const UUID = expect.stringMatching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]{12}Z$/);
const NUMBER = expect.any(Number);
const NONE = { ENTITY_ENTITY: 0, ENTITY_EVENT: 0, EVENT_EVENT: 0, EMOTIONAL_CONTEXT: 0 };

const relations = (...triples: string[][]) => ({
  facts: triples.map(([about, relation, to]) => ({ about, relation, to })),
});

const LAUNCH = "Mira launched the rocket, so the town celebrated. Mira works at Brightloom. Oskar fears heights.";
const TRIPLES = [
  { subject: "Mira", predicate: "works_at", object: "Brightloom" },
  { type: "ENTITY_EVENT", subject: "Mira", predicate: "took_part_in", object: "Mira launched the rocket" },
  { type: "EVENT_EVENT", subject: "Mira launched the rocket", predicate: "causes", object: "the town celebrated" },
  { type: "EMOTIONAL_CONTEXT", subject: "Oskar", predicate: "fears", object: "heights", confidence: 0.75 },
];
const CONCEPTS = {
  Brightloom: ["Software company", "LOW"],
  heights: ["Altitude", "HIGH"],
  peaks: ["Altitude", "HIGH"],
};

/** A model that is chosen as the original's users choose one: by its key alone. */
async function model(more = {}) {
  const server = await llmServer({
    triples: (text) => TRIPLES.filter(({ object }) => text.includes(object)),
    concepts: (elements) =>
      elements.flatMap(({ name }, element) =>
        CONCEPTS[name] ? { element, concept: CONCEPTS[name][0], level: CONCEPTS[name][1] } : [],
      ),
    ...more,
  });
  delete server.env.CAIRN_LLM;
  return server;
}

describe("fusion", () => {
  test("gives the original's figures", () => {
    expect(fuse({ concept: [7] })[0].scores.fusion).toBeCloseTo(1.0861, 4);
    const [, second] = fuse({ semantic: [2], relationship: [2], entity: [1, 2] });
    expect(second).toEqual({
      id: 2,
      scores: { entity: 0.5, relationship: 1, semantic: 1, fusion: expect.closeTo(0.9525, 4) },
      searchTypes: ["entity", "relationship", "semantic"],
    });
  });

  test("lets a weight replace only its own default, and scores 0 where nothing weighs", () => {
    const fused = fuse({ entity: [1, 2], relationship: [2] }, { entity: 0 });
    expect(fused.map(({ id, scores }) => [id, scores.fusion])).toEqual([
      [2, expect.closeTo(1.1365, 4)],
      [1, 0],
    ]);
  });
});

describe.each(databases)("the extraction profile on $name", ({ createDatabase }) => {
  test("finishes a pipeline over stdio with no key, no queue and no worker, and says why it refuses a call", async () => {
    const kg = await connectProfile({ db: await createDatabase(), env: { LOG_LEVEL: "TRACE" } });
    expect(kg.client.getServerVersion().name).toBe("knowledge-graph-mcp");
    expect(Object.fromEntries(kg.tools.map(({ name, inputSchema }) => [name, inputSchema.required ?? []]))).toEqual({
      process_knowledge: ["text", "source"],
      get_pipeline_status: ["parentJobId"],
      search_knowledge_graph: ["query"],
      search_concepts: ["query"],
      get_knowledge_graph_stats: [],
    });
    expect(await kg.stats()).toMatchObject({ totalTriples: 0, totalConcepts: 0, triplesByType: NONE });

    const text = "Mira Okafor works at Brightloom.";
    const started = await kg.data("process_knowledge", { text, source: "t1", thread_id: "t", include_concepts: false });
    expect(started).toMatchObject({
      parentJobId: UUID,
      status: { parentJobId: started.parentJobId, isComplete: false },
    });
    expect(Object.keys(started.stages)).toEqual(["extraction", "concepts", "deduplication"]);
    const done = { status: "COMPLETED", progress: 100, startedAt: TIME, completedAt: TIME, jobId: UUID, error: null };
    expect(await kg.finished(started.parentJobId)).toMatchObject({
      status: "COMPLETED",
      createdAt: TIME,
      stages: {
        EXTRACTION: { ...done, result: { triplesStored: 1, chunksProcessed: 1, metrics: { processingTime: NUMBER } } },
        CONCEPTS: { ...done, result: { conceptsStored: NUMBER, relationshipsStored: NUMBER } },
        DEDUPLICATION: { ...done, result: { originalCount: 1, uniqueCount: 1, duplicatesRemoved: 0 } },
      },
    });
    expect(await kg.search("okafor")).toMatchObject([
      {
        triple: {
          subject: "Mira Okafor",
          object: "Brightloom",
          source: "t1",
          source_type: "thread",
          source_date: TIME,
        },
      },
    ]);

    for (const [name, input, cause] of [
      ["process_knowledge", { text: "", source: "t2" }, "text"],
      ["process_knowledge", { text }, "source"],
      ["process_knowledge", { text, source: "t2", source_date: "last week" }, "source_date"],
      ["get_pipeline_status", { parentJobId: "nothing" }, "no job"],
      ["search_knowledge_graph", { query: "a", limit: 101 }, "limit"],
      ["search_knowledge_graph", { query: "a", weights: { entity: 2 } }, "weights.entity"],
      ["search_knowledge_graph", { query: "a", searchTypes: ["fuzzy"] }, "searchTypes"],
      ["search_concepts", { query: "a", abstraction: "extreme" }, "abstraction"],
      ["store_knowledge", {}, "Unknown tool"],
    ]) {
      expect(await kg.refusal(name, input)).toMatch(new RegExp(`^Error: .*${cause}`));
    }
  });

  test("asks a model once for each type, and keeps each call's source, concepts and cost", async () => {
    const llm = await model({ usage: { input: 1000, output: 100 } });
    const kg = await connectProfile({ db: await createDatabase(), env: llm.env });
    const origin = { source: "diary", source_type: "email" };
    await kg.process({ text: LAUNCH, ...origin, source_date: "2024-03-10" });
    const passes = llm.requests.filter(({ kind }) => kind === "triples");
    expect(passes.map(({ types }) => types).sort()).toEqual(
      Object.keys(NONE)
        .sort()
        .map((type) => [type]),
    );

    const times = { created_at: TIME, updated_at: TIME, extracted_at: TIME };
    expect(await kg.search("fears", { searchTypes: ["relationship"] })).toEqual([
      {
        triple: {
          ...TRIPLES[3],
          ...times,
          ...origin,
          id: expect.any(String),
          source_date: "2024-03-10T00:00:00.000Z",
          confidence: "0.75",
        },
        scores: { relationship: 1, fusion: expect.closeTo(1.0861, 4) },
        searchTypes: ["relationship"],
      },
    ]);
    const company = { concept: "Software company", abstraction_level: "LOW", confidence: "0.8" };
    expect(await kg.data("search_concepts", { query: "WARE COMP", abstraction: "low" })).toEqual([
      { ...company, ...times, ...origin, id: expect.any(String) },
    ]);
    expect(await kg.data("search_concepts", { query: "software", abstraction: "high" })).toEqual([]);
    expect(await kg.data("search_concepts", { query: "%" })).toEqual([]);
    expect(await kg.list("concept", "altitude")).toEqual(["Oskar fears heights"]);

    const stats = await kg.stats();
    expect(stats).toMatchObject({
      totalTriples: 4,
      totalConcepts: 2,
      triplesByType: { ENTITY_ENTITY: 1, ENTITY_EVENT: 1, EVENT_EVENT: 1, EMOTIONAL_CONTEXT: 1 },
      conceptsByLevel: { HIGH: 1, MEDIUM: 0, LOW: 1 },
      lastUpdated: TIME,
      tokenUsage: { inputTokens: 1000 * llm.requests.length, byOperation: { extraction: { outputTokens: 400 } } },
    });
    expect(stats.tokenUsage.estimatedCost).toBeGreaterThan(0);
    expect(stats.database.sizeBytes).toBeGreaterThan(0);

    // A later call still gets concepts, and its last stage looks at its own triples alone.
    llm.triples = () => [{ subject: "Ines", predicate: "climbs", object: "peaks" }];
    const { stages } = await kg.process({ text: "Ines climbs peaks.", source: "log" });
    expect(stages.DEDUPLICATION.result).toMatchObject({ originalCount: 1, duplicatesRemoved: 0 });
    const sources = (await kg.data("search_concepts", { query: "altitude" })).map(({ source }) => source);
    expect(sources.sort()).toEqual(["diary", "log"]);
    expect((await kg.stats()).totalTriples).toBe(5);
  });

  test("fails the pipeline when the model refuses, and keeps the text", async () => {
    const llm = await model();
    const kg = await openProfile({ db: await createDatabase(), env: { ...llm.env, OPENAI_API_KEY: "sk-wrong" } });
    void kg.app.runJobs();
    const status = await kg.process({ text: LAUNCH, source: "diary" });
    expect(status).toMatchObject({ status: "FAILED", stages: { EXTRACTION: { status: "FAILED" } } });
    expect(status.stages.EXTRACTION.error).toContain("OPENAI_API_KEY");
    expect((await kg.call("recall", { query: "rocket" })).results).toMatchObject([
      { kind: "passage", source: "diary" },
    ]);
  });

  test("ranks word lists by whole query, then words matched, then newness, with no wildcards", async () => {
    const kg = await openProfile({ db: await createDatabase() });
    const long = `${"was_".repeat(30)}mentored_by`;
    await kg.call(
      "remember",
      relations(
        ["Red Fox Ltd", "works_at", "Zed"],
        ["Fox", "works_for", "Redmond"],
        ["Aaron", "looks_at", "Foxglove"],
        ["Zoe", "works_at", "Tired Inn"],
        ["Émile", long, "100% Juice"],
      ),
    );
    const subjects = async (...args) => (await kg.list(...args)).map((text) => text.split(" ")[0]);
    expect(await subjects("entity", "RED  fox")).toEqual(["Red", "Fox", "Zoe", "Aaron"]);
    expect(await subjects("entity", "red fox", { limit: 2 })).toEqual(["Red", "Fox"]);
    expect(await subjects("relationship", "Works at")).toEqual(["Zoe", "Red", "Aaron", "Fox"]);
    expect(await subjects("relationship", "mentor")).toEqual(["Émile"]);
    expect(await subjects("entity", "éMILE")).toEqual(["Émile"]);
    expect(await subjects("entity", "%")).toEqual(["Émile"]);
    expect(await kg.search("F_x w%s")).toEqual([]);
    expect((await kg.search("foxglove looks"))[0].searchTypes).toEqual(["entity", "relationship"]);
  });

  test("finds triples and concepts by cosine, from the threshold given, else MIN_SCORE, else 0", async () => {
    const vectors = { vertigo: [1, 0], "Oskar fears heights": [0.6, 0.8], "Mira works at Brightloom": [0.2, 0.98] };
    const vector = (text) => vectors[text] ?? (text.startsWith("Altitude") ? [0.9, 0.44] : [-1, 0]);
    const [db, llm, embedder] = [await createDatabase(), await model(), await embeddingsServer({ vector })];
    const writer = await openProfile({ db, env: llm.env });
    void writer.app.runJobs();
    await writer.process({ text: LAUNCH, source: "diary" });

    const env = { OPENAI_BASE_URL: embedder.env.OPENAI_BASE_URL, EMBEDDING_MODEL: "m", EMBEDDING_DIMENSIONS: "64" };
    const kg = await openProfile({ db, embeddings: undefined, env: { ...env, BATCH_SIZE: "3" } });
    await kg.call("index");
    expect(embedder.requests.every(({ input, dimensions }) => input.length <= 3 && dimensions === 64)).toBe(true);
    expect(await kg.list("semantic", "vertigo")).toEqual(["Oskar fears heights", "Mira works_at Brightloom"]);
    expect(await kg.list("semantic", "vertigo", { threshold: 0.7 })).toEqual([]);
    expect(await kg.list("concept", "vertigo")).toEqual(["Oskar fears heights"]);
    expect((await kg.stats()).totalVectors).toBeGreaterThan(4);

    const strict = await openProfile({ db, embeddings: undefined, env: { ...env, MIN_SCORE: "0.5" } });
    expect(await strict.list("semantic", "vertigo")).toEqual(["Oskar fears heights"]);
    expect(await strict.list("semantic", "vertigo", { threshold: 0 })).toHaveLength(2);
  });

  test("shows what other tools wrote as triples, while recall finds and undo takes back its own", async () => {
    const kg = await openProfile({ db: await createDatabase() });
    void kg.app.runJobs();
    await kg.as("memory")("create_relations", { relations: [{ from: "Nobody", relationType: "knows", to: "Noone" }] });
    await kg.call("remember", {
      source: "chat",
      facts: [
        { about: "Nora", relation: "attended", to: "November fair", toType: "event" },
        { about: "November fair", relation: "before", to: "Noel", toType: "Event" },
        { about: "Nora", relation: "owned", to: "Nokia", validUntil: "2010" },
        { about: "Nora", text: "Is no triple" },
      ],
    });
    const found = await kg.search("no", { searchTypes: ["entity"] });
    expect(found.map((result) => [said(result), result.triple.type, result.triple.source])).toEqual([
      ["November fair before Noel", "EVENT_EVENT", "chat"],
      ["Nora attended November fair", "ENTITY_EVENT", "chat"],
      ["Nobody knows Noone", "ENTITY_ENTITY", "test"],
    ]);
    expect(found[0].triple).toMatchObject({ confidence: null, source_date: null, source_type: "manual" });
    const before = { totalConcepts: 0, triplesByType: { ...NONE, ENTITY_ENTITY: 1, ENTITY_EVENT: 1, EVENT_EVENT: 1 } };
    expect(await kg.stats()).toMatchObject(before);

    await kg.process({ text: "Mira Okafor works at Brightloom.", source: "t1" });
    expect((await kg.call("recall", { query: "Brightloom", kinds: ["fact"] })).results).toMatchObject([
      { source: "t1" },
    ]);
    await kg.call("undo", { changes: [(await kg.call("history")).changes[0].id] });
    expect(await kg.search("Brightloom")).toEqual([]);
    expect(await kg.stats()).toMatchObject(before);
  });

  test("fails, and does not count 0, when the database cannot be read", async () => {
    const kg = await openProfile({ db: await createDatabase() });
    await kg.close();
    await expect(kg.stats()).rejects.toThrow();
  });
});
