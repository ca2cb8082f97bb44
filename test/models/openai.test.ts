import { describe, expect, test } from "vitest";
import { embeddingsServer, wordVector } from "../support/embeddings-server.ts";
import { modelsWith } from "../support/models.ts";

async function start(behaviour = {}, env = {}) {
  const server = await embeddingsServer(behaviour);
  const models = modelsWith({ ...server.env, ...env });
  return { server, models, embedder: models.embedder };
}

describe("embeddings from an OpenAI-compatible server", () => {
  test.each([false, true])("come back in order at unit length, with no key (as numbers: %s)", async (numbersOnly) => {
    const { server, embedder } = await start({ numbersOnly });
    const texts = Array.from({ length: 70 }, (_, index) => `note ${index}`);
    const vectors = await embedder.embed(texts, "document");
    expect(vectors).toHaveLength(70);
    for (const [index, text] of texts.entries()) {
      const sent = wordVector(text);
      expect(vectors[index][5]).toBeCloseTo(sent[5] / Math.hypot(...sent), 5);
    }
    expect(server.requests.map(({ input }) => input.length)).toEqual([32, 32, 6]);
    expect(server.requests[0].authorization).toBeUndefined();
  });

  test("huge, empty and non-Latin texts stay within the documented limits", async () => {
    const { server, embedder } = await start();
    const texts = ["", ...Array(32).fill("预算😀".repeat(50_000))];
    expect(await embedder.embed(texts, "document")).toHaveLength(33);
    expect(server.requests).toHaveLength(2);
    expect(server.requests[0].input[1].isWellFormed()).toBe(true);
  });

  test("a server with a short context gets only the long text cut", async () => {
    const { server, embedder } = await start({ maxTokens: 512 });
    expect(await embedder.embed(["long ".repeat(400), "short"], "document")).toHaveLength(2);
    expect(server.requests.slice(-2).map(({ input }) => input)).toEqual([["long ".repeat(100)], ["short"]]);
  });

  test("a model's prefixes are added", async () => {
    const { server, embedder } = await start({}, { CAIRN_EMBEDDINGS: "openai:nomic-embed-text:latest" });
    await embedder.embed(["tea"], "query");
    expect(server.requests).toMatchObject([{ model: "nomic-embed-text:latest", input: ["search_query: tea"] }]);
  });

  test("documents wait as long as Retry-After asks", async () => {
    const { server, embedder } = await start({ faults: [503, { status: 429, headers: { "retry-after": "1" } }] });
    expect(await embedder.embed(["tea"], "document")).toHaveLength(1);
    expect(server.requests[2].at - server.requests[1].at).toBeGreaterThan(990);
  });

  test("a query fails rather than wait, and the server is left alone meanwhile", async () => {
    const { server, embedder } = await start({ fault: { status: 429, headers: { "retry-after": "60" } } });
    await expect(embedder.embed(["tea"], "query")).rejects.toMatchObject({ retryable: true });
    await expect(embedder.embed(["tea"], "query")).rejects.toThrow("429");
    expect(server.requests).toHaveLength(1);
  });

  test("a hanging request holds up neither a query, nor an abort, nor closing", async () => {
    const { server, models, embedder } = await start({ faults: ["hang", "hang"] });
    const abort = new AbortController();
    const aborted = embedder.embed(["a"], "document", abort.signal).catch((error) => error.code);
    const closed = embedder.embed(["b"], "document").catch((error) => error.code);
    await expect.poll(() => server.requests.length).toBe(2);
    expect(await embedder.embed(["c"], "query")).toHaveLength(1);
    abort.abort();
    expect(await aborted).toBe("model_not_ready");
    await models.close();
    expect(await closed).toBe("model_not_ready");
  });

  test("the key is sent, and is in no error", async () => {
    const { server, embedder } = await start({ key: "sk-right" });
    expect(await embedder.embed(["tea"], "query")).toHaveLength(1);
    for (const key of ["sk-wrong", "sk-wrong\npasted"]) {
      const { embedder } = modelsWith({ ...server.env, OPENAI_API_KEY: key });
      const error = await embedder.embed(["tea"], "query").catch((error) => error);
      expect(error.code).toBe("model_request_failed");
      expect(error.text).not.toContain("sk-wrong");
    }
  });

  test("a redirect is not followed", async () => {
    const other = await embeddingsServer();
    const location = `${other.env.OPENAI_BASE_URL}/embeddings`;
    const { embedder } = await start({ fault: { status: 307, headers: { location } } });
    await expect(embedder.embed(["tea"], "query")).rejects.toThrow("307");
    expect(other.requests).toEqual([]);
  });

  test.each(["<html>", '{"data":[]}', '{"data":[{"embedding":[0,0]}]}'])("the reply %s is refused", async (body) => {
    const { embedder } = await start({ fault: { status: 200, body } });
    await expect(embedder.embed(["tea"], "query")).rejects.toThrow("one vector for each text");
  });
});
