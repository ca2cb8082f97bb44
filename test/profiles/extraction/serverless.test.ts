import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { embeddingsServer } from "../../support/embeddings-server.ts";
import { apiClient, failureOf, NOTE, overHttp, type Transport } from "../../support/extraction-api.ts";
import { llmServer } from "../../support/llm-server.ts";
import { createPostgresSchema, runSql } from "../../support/postgres.ts";
import { launch, packageRoot } from "../../support/process.ts";
import { qstashServer } from "../../support/qstash-server.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { addressIn, createToken } from "../../support/serve.ts";

/** A built entry in a process of its own, with none of the settings that the other tests give Cairn. */
async function deploy(platform: string, variables: Record<string, string>) {
  const home = scratchFolder();
  const env = { CAIRN_HOME: undefined, CAIRN_EMBEDDINGS: undefined, TMPDIR: home, ...variables };
  const { output } = launch([platform], { bin: join(packageRoot, "test/support/function-host.mjs"), home, env });
  return { url: await addressIn(() => output.stderr), home };
}

const EVENTS = {
  "1.0": (url: URL, method: string, headers: Record<string, string>) => ({
    path: url.pathname,
    httpMethod: method,
    headers,
    multiValueHeaders: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]])),
    queryStringParameters: url.search ? Object.fromEntries(url.searchParams) : null,
    requestContext: { domainName: url.host, stage: "live", identity: { sourceIp: "203.0.113.1" } },
  }),
  "2.0": (url: URL, method: string, headers: Record<string, string>) => ({
    version: "2.0",
    rawPath: `/live${url.pathname}`,
    rawQueryString: url.search.slice(1),
    headers,
    requestContext: { domainName: url.host, stage: "live", http: { method, sourceIp: "203.0.113.2" } },
  }),
};

function overLambda(host: string, version: keyof typeof EVENTS, { base64 = false, left = 900_000 } = {}): Transport {
  return async (path, { method = "GET", headers, body }) => {
    const url = new URL(path, "https://gateway.example.test");
    const content = body && Buffer.from(body).toString(base64 ? "base64" : "utf8");
    const event = {
      ...EVENTS[version](url, method, { host: url.host, ...headers }),
      body: content ?? null,
      isBase64Encoded: base64,
    };
    const reply = await (await fetch(host, { method: "POST", body: JSON.stringify({ event, left }) })).json();
    return { status: reply.statusCode, headers: new Headers(reply.headers), body: JSON.parse(reply.body) };
  };
}

test("on Vercel every stage and its vectors are done inside the request, for a caller with a token", async () => {
  const db = await createPostgresSchema();
  const embeddings = await embeddingsServer();
  const [{ url, home }, { token }] = await Promise.all([
    deploy("vercel", { ...embeddings.env, CAIRN_DB: db }),
    createToken({ db }, "agent"),
  ]);
  const api = apiClient(overHttp(url), { token });
  expect((await apiClient(overHttp(url)).get("/stats")).status).toBe(401);

  const started = await api.data("/process-knowledge", NOTE);
  expect(started).toMatchObject({ triplesStored: 2, status: { status: "COMPLETED", isComplete: true } });
  expect(await runSql(db, "select id from jobs where state <> 'done'")).toEqual([]);
  expect(embeddings.requests.flatMap(({ input }) => input).join()).toContain("Brightloom");
  expect((await api.data(`/job-status/${started.jobId}`)).status).toBe("COMPLETED");
  expect((await api.data(`/job-status?jobId=${started.jobId}`)).status).toBe("COMPLETED");
  expect((await api.data("/search-knowledge", { query: "Fernwork" }))[0].triple.subject).toBe("Oskar Lind");
  expect(await api.get("/sse")).toMatchObject({ status: 501, body: failureOf("sse") });
  expect((await api.get("/health")).headers.get("strict-transport-security")).toMatch(/max-age/);
  expect(readdirSync(home)).toEqual([]);
});

test.each(["vercel", "framework"])("behind %s, QStash's signed deliveries run the stages", async (platform) => {
  const qstash = await qstashServer();
  const { url } = await deploy(platform, { ...qstash.env, CAIRN_DB: await createPostgresSchema(), CAIRN_AUTH: "none" });
  qstash.transport = overHttp(url);
  const api = apiClient(qstash.transport);
  const { parentJobId } = await api.data("/jobs/extraction", NOTE);
  expect((await api.data("/get-pipeline-status", { parentJobId })).status).toBe("QUEUED");
  for (const index of [0, 1])
    expect(await qstash.deliver(qstash.messages[index])).toMatchObject([{ body: { status: "completed" } }]);
  expect(qstash.messages).toHaveLength(3);
});

test("Lambda takes both versions of an event, in base64 too", async () => {
  const { url, home } = await deploy("lambda", { CAIRN_DB: await createPostgresSchema(), CAIRN_AUTH: "none" });
  for (const version of ["1.0", "2.0"] as const) {
    for (const base64 of [false, true]) {
      const api = apiClient(overLambda(url, version, { base64 }));
      const note = { ...NOTE, source: `Übersicht ${version} ${base64}` };
      const { jobId } = await api.data("/jobs/extraction", note);
      const { body, headers } = await api.get(`/job-status?jobId=${jobId}`);
      expect(body).toMatchObject({ status: "COMPLETED", metadata: { source: note.source } });
      expect(headers.get("x-mcp-version")).toBe("2024-11-05");
      expect((await api.get("/sse")).status).toBe(501);
    }
  }
  expect(await overLambda(url, "1.0")("/elsewhere", {})).toMatchObject({
    status: 404,
    body: failureOf("unknown_route"),
  });
  expect(readdirSync(home)).toEqual([]);
});

test("work that outlasts a request is handed back, and a status call resumes it", async () => {
  const db = await createPostgresSchema();
  const triples = () => [{ subject: "Mira Novak", predicate: "works at", object: "Brightloom" }];
  const llm = await llmServer({ triples, hold: () => true });
  const { url } = await deploy("lambda", { ...llm.env, CAIRN_EMBEDDINGS: "none", CAIRN_DB: db, CAIRN_AUTH: "none" });
  const api = apiClient(overLambda(url, "2.0"));
  await api.data("/stats");
  const started = await apiClient(overLambda(url, "2.0", { left: 900 })).data("/process-knowledge", NOTE);
  expect(started).toMatchObject({ triplesStored: 0, status: { isComplete: false } });
  expect(await runSql(db, "select state from jobs")).toEqual([{ state: "queued" }]);

  llm.release();
  const status = await api.data("/get-pipeline-status", { parentJobId: started.parentJobId });
  expect(status).toMatchObject({ status: "COMPLETED", stages: { EXTRACTION: { result: { triplesStored: 1 } } } });
});

test("with QStash, a stage that runs out of time is published again", async () => {
  const [qstash, llm] = await Promise.all([qstashServer(), llmServer({ hold: () => true })]);
  const env = { ...qstash.env, ...llm.env, CAIRN_EMBEDDINGS: "none", CAIRN_AUTH: "none" };
  const { url } = await deploy("lambda", { ...env, CAIRN_DB: await createPostgresSchema() });
  await apiClient(overLambda(url, "1.0")).data("/jobs/extraction", NOTE);
  qstash.transport = overLambda(url, "1.0", { left: 900 });
  expect(await qstash.deliver(qstash.messages[0])).toMatchObject([
    { status: 200, body: { message: expect.stringContaining("Time ran out") } },
  ]);
  expect(qstash.messages[1].body).toBe(qstash.messages[0].body);

  llm.release();
  qstash.transport = overLambda(url, "1.0");
  expect(await qstash.deliver(qstash.messages[1])).toMatchObject([{ body: { status: "completed" } }]);
});

test("without PostgreSQL a function says so, and keeps nothing", async () => {
  const { url, home } = await deploy("vercel", {});
  const api = apiClient(overHttp(url));
  expect(await api.post("/process-knowledge", NOTE)).toMatchObject({
    status: 500,
    body: failureOf("start", "DATABASE_URL"),
  });
  expect(await api.get("/health")).toMatchObject({ status: 503, body: { status: "degraded" } });
  expect(readdirSync(home)).toEqual([]);
});
