import { describe, expect, test } from "vitest";
import { createSqliteFile } from "../../support/databases.ts";
import { serveApi } from "../../support/extraction-api.ts";
import { connectProfile, openProfile, said } from "../../support/kg-memory.ts";
import {
  CHILD,
  LONG,
  NEWER,
  OLDER,
  oldStore,
  PARENT,
  ROWS,
  WAITING,
  WAITING_CHILD,
} from "../../support/kg-memory-tables.ts";
import { runSql } from "../../support/postgres.ts";

describe("the tables of kg-memory-mcp", () => {
  test("are imported once at start-up, beside Cairn's own, and never written", async () => {
    const { url, dump } = await oldStore(NEWER + ROWS, { own: true });
    const before = await dump();
    const env = { DATABASE_URL: url, TZ: "Asia/Tokyo" };
    const kg = await connectProfile({ env });
    expect(await kg.stats()).toMatchObject({
      triplesByType: { ENTITY_ENTITY: 1, ENTITY_EVENT: 1, EVENT_EVENT: 1, EMOTIONAL_CONTEXT: 1 },
      totalConcepts: 2,
      database: { engine: "postgres" },
      tokenUsage: { inputTokens: 900, outputTokens: 100, estimatedCost: 0.000195 },
    });
    const [job] = await kg.search("brightloom");
    expect(job.triple).toMatchObject({
      predicate: "works at",
      source: "diary",
      source_type: "email",
      source_date: "2024-03-10T00:00:00.000Z",
      extracted_at: "2025-08-01T10:00:00.123Z",
      confidence: "0.9",
    });
    expect((await kg.search("loves")).map(({ triple }) => triple.confidence)).toEqual([null, null]);
    expect(await kg.search("before")).toMatchObject([{ triple: { subject: LONG, source: "my_chunk_1" } }]);
    expect(await kg.data("search_concepts", { query: "comp" })).toMatchObject([
      { id: "k1", source: "diary", confidence: "0.7" },
    ]);
    expect(await kg.list("concept", "company")).toEqual(["Mira works at Brightloom"]);
    expect(await kg.list("concept", "affection")).toHaveLength(2);
    expect(await kg.data("get_pipeline_status", { parentJobId: PARENT })).toMatchObject({
      isComplete: true,
      createdAt: "2025-08-01T10:00:00.000Z",
      stages: { EXTRACTION: { jobId: CHILD, result: { triplesStored: 3 } } },
    });

    // New work is done, and the job that the original left unfinished is not.
    expect((await kg.process({ text: "Ines Duarte founded Tidewell.", source: "new" })).status).toBe("COMPLETED");
    expect(await kg.data("get_pipeline_status", { parentJobId: WAITING })).toMatchObject({ status: "QUEUED" });
    expect(kg.stderr()).toMatch(/project "kg-memory".*schema=cairn/);
    expect(kg.stderr()).toMatch(/line 5 of knowledge_triples: its subject is blank/);
    expect(kg.stderr()).toMatch(/line 3 of conceptualization_relationships: no concept/);
    expect(await dump()).toEqual(before);

    const again = await openProfile({ env: { DATABASE_URL: url.replace("?schema=public", "") } });
    expect((await again.stats()).totalTriples).toBe(5);
    expect(again.log()).toBe("");
    await runSql(url, "DELETE FROM knowledge_triples WHERE id = 'e'");
    const later = await openProfile({ env });
    await later.stats();
    expect(later.log()).toMatch(/has changed since it was imported.*cairn import .*--project kg-memory/);

    // Another deployment in the same database sees nothing of this one's.
    const other = await openProfile({ env: { DATABASE_URL: url.replace("=public", "=Other") } });
    expect((await other.stats()).totalTriples).toBe(0);
  });

  test("have their unfinished jobs run on request, over HTTP", async () => {
    const { url } = await oldStore(NEWER + ROWS);
    const api = await serveApi({ db: createSqliteFile(), env: { DATABASE_URL: url } });
    expect((await api.data(`/job-status/${WAITING_CHILD}`)).status).toBe("QUEUED");
    expect(await api.data("/process-job", { jobId: CHILD })).toMatchObject({ status: "COMPLETED" });
    await api.data("/process-job", { jobId: WAITING_CHILD });
    expect((await api.ended(WAITING)).stages.EXTRACTION).toMatchObject({
      jobId: WAITING_CHILD,
      result: { triplesStored: 1 },
    });
  });

  test("are imported by hand, with a dry run, as one change to undo", async () => {
    const { url: file } = await oldStore(NEWER + ROWS);
    const kg = await openProfile({ db: createSqliteFile() });
    const dry = await kg.call("import", { file, dryRun: true });
    expect(dry.added).toEqual({ entities: 4, observations: 0, relations: 4, sources: 2, passages: 2 });
    expect(await kg.stats()).toMatchObject({ totalTriples: 0, totalConcepts: 0, tokenUsage: { inputTokens: 0 } });

    const { change, added } = await kg.call("import", { file });
    expect(added).toEqual(dry.added);
    const harbour = async () => (await kg.call("recall", { query: "harbour" })).results;
    expect(await harbour()).toMatchObject([{ kind: "passage", source: "diary" }]);
    expect((await kg.call("import", { file })).change).toBeUndefined();
    expect(await kg.stats()).toMatchObject({ totalTriples: 4, totalConcepts: 2, tokenUsage: { inputTokens: 900 } });

    await kg.call("undo", { changes: [change] });
    expect(await kg.stats()).toMatchObject({ totalTriples: 0, totalConcepts: 0 });
    expect(await harbour()).toEqual([]);
    expect((await kg.call("import", { file })).added).toEqual(added);
  });

  test("are read in their older shape, and told from knowledgegraph-mcp's", async () => {
    const { url: file } = await oldStore(`${OLDER}
      INSERT INTO knowledge_triples (id, subject, predicate, object, type, source)
      SELECT n, 'Person ' || n, 'knows', 'Mira', 'ENTITY_ENTITY', 'old' FROM generate_series(1, 1001) n;
      INSERT INTO processing_jobs (id, text, status, error_message) VALUES ('${PARENT}', 'Lost words', 'FAILED', 'No key');
      CREATE TABLE entities (project text, name text, entity_type text, observations text, tags text);
      CREATE TABLE relations (project text, from_entity text, to_entity text, relation_type text);`);
    const kg = await openProfile({ db: createSqliteFile() });
    await expect(kg.call("import", { file })).rejects.toThrow(/both knowledgegraph-mcp and kg-memory-mcp/);
    expect((await kg.call("import", { file, format: "kg-memory" })).added).toMatchObject({
      relations: 1001,
      sources: 1,
    });
    expect((await kg.search("person 1001", { limit: 1 })).map(said)).toEqual(["Person 1001 knows Mira"]);
    expect(await kg.data("get_pipeline_status", { parentJobId: PARENT })).toMatchObject({
      status: "FAILED",
      stages: { EXTRACTION: { error: "No key" } },
    });
  });
});
