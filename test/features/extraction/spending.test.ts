import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { rowsOf } from "../../support/jobs.ts";
import { llmServer } from "../../support/llm-server.ts";
import { cairnJson, launch } from "../../support/process.ts";

describe.each(databases)("paid models on $name", ({ createDatabase }) => {
  test("the tokens of embedded documents are recorded, with their cost", async () => {
    const db = await createDatabase();
    const model = await embeddingsServer();
    const env = { ...model.env, CAIRN_EMBEDDINGS: "openai:text-embedding-3-small" };
    await cairnJson(["remember", "Mira", "prefers tea"], { db });
    await cairnJson(["index"], { db, env });
    const tokens = model.requests.flatMap(({ input }) => input).join("").length;
    const rows = await rowsOf(db, "SELECT operation, input_tokens, cost FROM model_usage");
    expect(rows.map((row) => [row.operation, Number(row.input_tokens), Number(row.cost)])).toEqual([
      ["embed", tokens, tokens * 20],
    ]);
  });

  test("a job is put off for as long as the model's server asks", async () => {
    const db = await createDatabase();
    const model = await llmServer({ fault: { status: 429, headers: { "retry-after": "1800" } } });
    const ingest = ["ingest", "note", "--text", "Mira Holt works at Brightloom.", "--jobs", "off"];
    await cairnJson(ingest, { db, env: model.env });
    launch(["worker"], { db, env: model.env });
    const failed = () => rowsOf(db, "SELECT due_at FROM jobs WHERE failures = 1");
    await expect.poll(failed, { timeout: 40_000, interval: 100 }).toHaveLength(1);
    const [{ due_at }] = await failed();
    expect(Number(due_at) - model.requests[0].at).toBeGreaterThan(1_700_000);
    expect(model.requests).toHaveLength(1);
  });
});
