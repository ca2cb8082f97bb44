import { rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { settingsFor } from "../../../src/app.ts";
import { httpSettings } from "../../../src/profiles/extraction/http/settings.ts";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { apiClient, failureOf, NOTE, overHttp, serveApi } from "../../support/extraction-api.ts";
import { llmServer } from "../../support/llm-server.ts";
import { cairn } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { addressIn, mcpClient, serve } from "../../support/serve.ts";

const UUID = expect.stringMatching(/^[0-9a-f]{8}-[0-9a-f-]{27}$/);
const [number, text] = [expect.any(Number), expect.any(String)];
const FORM = { "content-type": "application/x-www-form-urlencoded" };

/** A reply that is both the envelope and its data. */
function bare({ status, body }, operation: string) {
  expect(status, JSON.stringify(body)).toBe(200);
  expect(body).toEqual({ ...body.data, success: true, data: body.data, operation, timestamp: text });
  return body.data;
}

/** fetch does not let a caller choose Host or Content-Length. */
function statusWith(url: string, headers: object, method = "GET") {
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers }, ({ statusCode }) => resolve(statusCode) ?? sent.destroy());
    sent.on("error", reject).flushHeaders();
  });
}

describe.each(databases)("the extraction profile's routes on $name", ({ createDatabase }) => {
  test("take a text through every stage with no QStash, and find it again", async () => {
    const api = await serveApi({ db: await createDatabase() });
    const started = bare(await api.post("/process-knowledge?trace=1", NOTE), "process_knowledge");
    expect(started).toMatchObject({ jobId: UUID, parentJobId: UUID, triplesStored: 2, conceptsStored: number });
    const { jobId, parentJobId } = started;
    expect(Object.keys((await api.ended(parentJobId)).stages)).toEqual(["EXTRACTION", "CONCEPTS", "DEDUPLICATION"]);

    const job = bare(await api.get(`/job-status/${jobId}`), "job_status");
    expect(job).toMatchObject({
      id: jobId,
      parent_job_id: parentJobId,
      status: "COMPLETED",
      text: NOTE.text,
      metadata: { source: "notes", source_type: "api" },
      result: { triplesStored: 2 },
    });
    expect(bare(await api.get(`/job-status?jobId=${jobId}`), "job_status")).toEqual(job);
    expect(await api.data(`/job-status/${parentJobId}`)).toMatchObject({
      job_type: "PROCESS_KNOWLEDGE",
      status: "COMPLETED",
    });

    const found = await api.post("/search-knowledge", { query: "Brightloom" });
    expect(found.body).toMatchObject({ success: true, operation: "search_knowledge_graph" });
    expect(found.body.data[0].triple).toMatchObject({ subject: "Mira Novak", object: "Brightloom", source: "notes" });
    const concepts = await api.post("/search-concepts", { query: "o" });
    expect(concepts.body).toMatchObject({ operation: "search_concepts", data: expect.any(Array) });
    expect((await api.get("/stats/")).body).toMatchObject({
      operation: "get_knowledge_graph_stats",
      data: { totalTriples: 2 },
    });

    for (const [route, stage, over] of [
      ["concepts", "CONCEPTS", { parentJobId }],
      ["deduplication", "DEDUPLICATION", { source: "notes" }],
      ["deduplication", "DEDUPLICATION", {}],
      ["extraction", "EXTRACTION", { text: "Ines Duarte leads Fernwork.", source: "mail" }],
    ] as const) {
      const { body } = await api.post(`/jobs/${route}`, over);
      expect(body).toMatchObject({
        operation: `jobs_${route}`,
        data: { jobId: UUID, parentJobId: UUID, status: "QUEUED" },
      });
      expect((await api.ended(body.data.parentJobId)).stages[stage]).toMatchObject({
        jobId: body.data.jobId,
        status: "COMPLETED",
      });
    }
    expect((await api.data("/stats")).totalTriples).toBe(3);
  });

  test("run a job on request, once, however many ask", async () => {
    const api = await serveApi({ db: await createDatabase(), env: { CAIRN_JOBS: "off" } });
    const { jobId, parentJobId } = bare(await api.post("/process-job", NOTE), "process_job");
    const replies = await Promise.all([1, 2, 3, 4].map(() => api.data("/process-job", { jobId })));
    expect(replies.filter(({ status }) => status === "completed")).toMatchObject([
      { jobId, result: { triplesStored: 2 } },
    ]);
    expect(await api.data("/process-job", { jobId })).toEqual({ jobId, status: "COMPLETED", message: text });
    expect(await api.data("/process-job", { jobId: parentJobId })).toMatchObject({ status: "completed" });
    expect((await api.ended(parentJobId)).status).toBe("COMPLETED");
  });
});

test("the server describes itself, reads forms, and names each failure", async () => {
  const api = await serveApi();
  expect(bare(await api.get("/"), "root")).toEqual({
    service: "Knowledge Graph MCP Server",
    version: text,
    transports: ["http"],
    endpoints: { capabilities: "/api/capabilities", health: "/api/health", metrics: "/api/metrics" },
  });
  expect(bare(await api.get("/version"), "version")).toMatchObject({
    transport: "http",
    capabilities: expect.any(Array),
  });
  expect(bare(await api.get("/health"), "health")).toMatchObject({
    status: "healthy",
    responseTime: expect.stringMatching(/^\d+ms$/),
    checks: { database: { status: "healthy" }, aiProvider: { status: "healthy", provider: "built-in" } },
    memory: { used: number, total: number, external: number },
    environment: { nodeVersion: process.version },
  });
  expect(bare(await api.get("/metrics"), "metrics")).toMatchObject({
    uptime: { seconds: number, human: text },
    memory: { heap: { used: number }, rss: number },
    process: { pid: api.child.pid },
    environment: { transport: { stdio: false, http: true } },
  });
  const { tools } = bare(await api.get("/capabilities"), "capabilities");
  expect(tools).toHaveLength(5);
  for (const { name, endpoint, method } of tools)
    expect((await api.transport(endpoint, { method })).body.operation).toBe(name);

  const form = (path: string, body: string) => api.send(path, { method: "POST", headers: FORM, body });
  expect((await form("/process-knowledge", `${new URLSearchParams(NOTE)}`)).body.triplesStored).toBe(2);
  for (const body of [
    "query=Fernwork&limit=1&searchTypes=entity&weights[entity]=0.5",
    "query=Fernwork+caf%C3%A9+100%&searchTypes[]=entity&searchTypes[]=relationship",
    '{"query": "Fernwork"}',
  ]) {
    expect((await form("/search-knowledge", body)).body.data, body).toMatchObject([{ triple: { object: "Fernwork" } }]);
  }

  const raw = (body: string) => api.send("/search-concepts", { method: "POST", body });
  for (const [reply, status, operation, message] of [
    [api.post("/process-knowledge", { source: "notes" }), 400, "process_knowledge", "text is missing"],
    [api.post("/process-knowledge", { ...NOTE, source_date: "soon" }), 400, "process_knowledge", "date"],
    [api.post("/search-knowledge", { query: "a", limit: 0 }), 400, "search_knowledge_graph", "limit"],
    [api.post("/get-pipeline-status", { parentJobId: "none" }), 404, "get_pipeline_status", "no job"],
    [api.post("/process-job"), 400, "process_job", "jobId is missing"],
    [api.post("/process-job", { jobId: "none" }), 404, "process_job", "no job"],
    [api.post("/jobs/concepts", { source: "none" }), 404, "jobs_concepts", "none"],
    [api.get("/job-status"), 400, "job_status", "jobId is missing"],
    [api.get("/job-status/none"), 404, "job_status", "no job"],
    [api.get("/search-knowledge"), 404, "unknown_route", "no such GET route"],
    [raw("{oops"), 400, "search_concepts", "not JSON"],
    [form("/search-concepts", "query=caf%E9"), 400, "search_concepts", "not in UTF-8"],
    [raw("[]"), 400, "search_concepts", "not a JSON object"],
  ] as const) {
    const { headers, ...rest } = await reply;
    expect(rest).toEqual({ status, body: failureOf(operation, message) });
    expect(Object.fromEntries(headers)).toMatchObject({
      "x-mcp-version": "2024-11-05",
      "x-mcp-server-name": "knowledge-graph-mcp",
      "x-mcp-capabilities": "tools,resources",
      "x-content-type-options": "nosniff",
      "x-frame-options": "DENY",
      "x-xss-protection": "1; mode=block",
    });
    expect(headers.has("strict-transport-security")).toBe(false);
  }
  expect(await statusWith(`${api.url}/api/process-knowledge`, { "content-length": 2 ** 26 }, "POST")).toBe(413);
  expect((await api.get("/", { "x-forwarded-proto": "https" })).headers.get("strict-transport-security")).toMatch(
    /max-age/,
  );
});

test("callers are bound by Cairn's hosts, origins, tokens, roles and projects", async () => {
  const api = await serveApi();
  const origin = "https://site.example.test";
  expect(await statusWith(`${api.url}/api/stats`, { host: "site.example.test" })).toBe(403);
  expect((await api.post("/process-knowledge", NOTE, { origin })).body).toEqual(
    failureOf("process_knowledge", "HTTP_CORS_ORIGINS"),
  );
  const preflight = await api.send("/stats", { method: "OPTIONS", headers: { origin } });
  expect([preflight.status, preflight.headers.get("access-control-allow-origin")]).toEqual([200, null]);
  expect((await api.get("/stats", { "x-forwarded-for": "203.0.113.9" })).status).toBe(401);

  const { jobId } = await api.data("/process-knowledge", NOTE);
  const [reader, elsewhere] = await Promise.all([api.as("reader"), api.as("agent", { projects: ["personal-2"] })]);
  expect(await api.get("/stats")).toMatchObject({ status: 401, body: failureOf("get_knowledge_graph_stats", "token") });
  expect((await api.get("/sse")).status).toBe(401);
  expect((await api.get("/health")).status).toBe(200);
  expect((await reader.data(`/job-status/${jobId}`)).status).toBe("COMPLETED");
  for (const path of ["/process-knowledge", "/jobs/extraction", "/jobs/concepts"])
    expect((await reader.post(path, NOTE)).status).toBe(403);
  expect((await reader.post("/process-job", { jobId })).status).toBe(403);
  expect((await elsewhere.get(`/job-status/${jobId}`)).status).toBe(404);
  expect((await elsewhere.post("/process-job", { jobId })).status).toBe(404);
  expect((await elsewhere.get("/metrics")).status).toBe(403);
});

test("a .env file sets the base path, CORS, the rate limit, SSE and open access", async () => {
  const origin = "https://site.example.test";
  const lines = [
    "HTTP_BASE_PATH=/kg/v1/",
    `HTTP_CORS_ORIGINS=https://other.example.test, ${origin}/`,
    "HTTP_RATE_LIMIT_MAX=4",
    "HTTP_ENABLE_SSE=false",
    "CAIRN_AUTH=none",
  ];
  const home = scratchFolder();
  scratchFile(".env", `\uFEFF${lines.join("\r\n")}`, home);
  const server = await serveApi({ home });
  const api = apiClient(server.transport, { base: "/kg/v1", headers: { "x-forwarded-for": "203.0.113.9" } });

  const { status, headers } = await api.get("/stats", { origin, authorization: "Bearer the-gateway's-own" });
  expect([status, headers.get("access-control-allow-origin")]).toEqual([200, origin]);
  expect((await api.get("/stats", { origin: "https://third.example.test" })).status).toBe(403);
  const preflight = await api.send("/process-knowledge", { method: "OPTIONS", headers: { origin } });
  expect(preflight.headers.get("access-control-allow-headers")).toMatch(/Content-Type, Authorization, X-MCP-Version/);
  expect(
    (await server.transport("/v1/status", { method: "POST", headers: { "x-forwarded-for": "203.0.113.9" } })).status,
  ).toBe(401);
  expect((await api.get("/sse")).status).toBe(404);
  expect((await api.data("")).endpoints.health).toBe("/kg/v1/health");
  expect((await api.get("/version")).status).toBe(200);
  const refused = await api.get("/version");
  expect(refused).toMatchObject({ status: 429, body: failureOf("version", "4 requests in 15 min") });
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(60);
  expect((await api.get("/health")).status).toBe(200);
});

test("a refused key fails the request with its job, and a missing one shows in health", async () => {
  const llm = await llmServer();
  const [refused, keyless] = await Promise.all([
    serveApi({ env: { ...llm.env, OPENAI_API_KEY: "sk-wrong" } }),
    serveApi({ env: { AI_PROVIDER: "anthropic", HTTP_BASE_PATH: "/", HTTP_CORS_ORIGINS: "*" } }),
  ]);
  const { status, body } = await refused.post("/process-knowledge", NOTE);
  expect(status).toBe(500);
  expect(body).toMatchObject({ ...failureOf("process_knowledge", "OPENAI_API_KEY"), jobId: UUID });
  expect(await refused.data(`/job-status/${body.jobId}`)).toMatchObject({ status: "FAILED", text: NOTE.text });

  const health = await keyless.get("/health", { origin: "https://site.example.test" });
  expect(health).toMatchObject({
    status: 503,
    body: { status: "degraded", checks: { aiProvider: { message: "ANTHROPIC_API_KEY is not set." } } },
  });
  expect(health.headers.get("access-control-allow-origin")).toBe("*");
  expect((await keyless.data("/")).endpoints.health).toBe("/health");
});

test("health reports a lost database", async () => {
  const api = await serveApi();
  await api.data("/process-knowledge", NOTE);
  rmSync(join(api.options.home, "cairn.db"));
  const { status, body } = await api.get("/health");
  expect([status, body.status, body.checks.database.status]).toEqual([503, "degraded", "unhealthy"]);
});

describe("transports", () => {
  test("stdio, the routes and SSE share one graph", async () => {
    const env = { ENABLE_STDIO_TRANSPORT: "true", ENABLE_HTTP_TRANSPORT: "true", HTTP_PORT: "0" };
    const stdio = await connect({ profile: "extraction", env });
    const url = await addressIn(stdio.stderr);
    const { parentJobId } = JSON.parse(textOf(await stdio.result("process_knowledge", NOTE)));
    expect((await apiClient(overHttp(url)).ended(parentJobId)).status).toBe("COMPLETED");

    const sse = await mcpClient(url, { sse: "/api/sse" });
    expect(sse.tools).toEqual(stdio.tools);
    expect(JSON.parse(textOf(await sse.result("get_knowledge_graph_stats", {}))).totalTriples).toBe(2);
    const stray = await apiClient(overHttp(url)).post("/messages?sessionId=none", {
      jsonrpc: "2.0",
      id: 1,
      method: "ping",
    });
    expect(stray).toMatchObject({ status: 404, body: failureOf("messages") });
  });

  test("with both on, HTTP outlives a stdin that nobody used, but not a client that left", async () => {
    const env = { ENABLE_STDIO_TRANSPORT: "true" };
    const [unused, used] = await Promise.all([serveApi({ env }), serveApi({ env })]);
    unused.child.stdin.end();
    used.child.stdin.end(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`);
    expect(await used.finished).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\{.*\}\n$/) });
    expect((await unused.data("/metrics")).environment.transport).toEqual({ stdio: true, http: true });
    unused.child.kill("SIGTERM");
    expect(await unused.finished).toMatchObject({ code: 0, stdout: "" });
  });

  test("cairn serve has the routes beside its own", async () => {
    const server = await serve({ profile: "extraction" });
    await apiClient(overHttp(server.url)).data("/process-knowledge", NOTE);
    expect((await server.rest().call("open", { names: ["Brightloom"] })).missing).toEqual([]);
  });

  test("switching both off is refused", async () => {
    const env = { ENABLE_STDIO_TRANSPORT: "false" };
    expect(await cairn([], { profile: "extraction", env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("nothing to serve"),
    });
  });
});

describe("settings", () => {
  test.each([
    [{}, { host: "127.0.0.1", port: 3000 }],
    [
      { NODE_ENV: "production", PORT: "8080" },
      { host: "0.0.0.0", port: 8080 },
    ],
    [
      { NODE_ENV: "production", CAIRN_HOST: "::1", PORT: "8080", HTTP_PORT: "81" },
      { host: "::1", port: 81 },
    ],
  ])("%o listens at %o", async (env, expected) => {
    expect(await settingsFor({ profile: "extraction", home: scratchFolder() }, env)).toMatchObject(expected);
  });

  test.each([
    ["HTTP_BASE_PATH", "/api/*"],
    ["HTTP_RATE_LIMIT_MAX", "many"],
    ["HTTP_RATE_LIMIT_WINDOW", "900000"],
    ["HTTP_SERVER_URL", "memory.example.test"],
    ["CAIRN_AUTH", "off"],
  ])("%s=%s is refused by name", (name, value) => {
    expect(() => httpSettings({ [name]: value })).toThrow(`${name} cannot be "${value}"`);
  });

  test("QSTASH_URL is the callback only if it ends in the callback's route", () => {
    const env = { QSTASH_TOKEN: "t", HTTP_SERVER_URL: "https://a.example.test/", HTTP_BASE_PATH: "kg" };
    expect(httpSettings({ ...env, QSTASH_URL: "https://q.example.test/" })).toMatchObject({
      callback: "https://a.example.test/kg/process-job",
      qstash: { url: "https://q.example.test" },
    });
    const callback = "https://b.example.test/api/process-job";
    expect(httpSettings({ ...env, QSTASH_URL: callback })).toMatchObject({
      callback,
      qstash: { url: "https://qstash.upstash.io" },
    });
  });
});
