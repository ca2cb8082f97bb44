import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { failureOf, NOTE, serveApi } from "../../support/extraction-api.ts";
import { llmServer } from "../../support/llm-server.ts";
import { cairnJson, type Launch } from "../../support/process.ts";
import { qstashServer, SIGNING_KEYS, sign } from "../../support/qstash-server.ts";

async function withQStash({ env, ...options }: Launch = {}) {
  const qstash = await qstashServer();
  const api = await serveApi({ ...options, env: { ...qstash.env, ...env } });
  qstash.transport = api.transport;
  return { qstash, api };
}

describe.each(databases)("QStash on $name", ({ createDatabase }) => {
  test("carries each stage of a token's own project, through a repeat and a change of key", async () => {
    const { qstash, api } = await withQStash({ db: await createDatabase() });
    await cairnJson(["project", "create", "billing"], api.options);
    const agent = await api.as("agent", { projects: ["billing"] });
    const { jobId, parentJobId } = await agent.data("/jobs/extraction", NOTE);
    expect(qstash.messages).toMatchObject([
      { url: qstash.callback, body: JSON.stringify({ jobId }), type: "application/json" },
    ]);
    expect((await agent.data(`/job-status/${jobId}`)).status).toBe("QUEUED");

    const replies = await Promise.all([1, 2, 3].map(() => qstash.attempt(qstash.messages[0])));
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(replies.filter(({ body }) => body.status === "completed")).toMatchObject([
      { body: { result: { triplesStored: 2 } } },
    ]);

    qstash.key = SIGNING_KEYS.next;
    for (const index of [1, 2])
      expect(await qstash.deliver(qstash.messages[index])).toMatchObject([{ body: { status: "completed" } }]);
    const { status, stages } = await agent.ended(parentJobId);
    expect(status).toBe("COMPLETED");
    expect(qstash.messages.map(({ body }) => JSON.parse(body).jobId)).toEqual(
      Object.values(stages).map((stage) => stage.jobId),
    );
  });

  test("a lost message still runs in the end", async () => {
    const { qstash, api } = await withQStash({ db: await createDatabase(), env: { CAIRN_QSTASH_PATIENCE: "0.05" } });
    const { parentJobId } = await api.data("/jobs/extraction", NOTE);
    expect((await api.ended(parentJobId)).status).toBe("COMPLETED");
    expect(await qstash.deliver(qstash.messages[0])).toMatchObject([{ status: 200, body: { status: "COMPLETED" } }]);
  });
});

test("when publishing fails, our own queue runs the job at once", async () => {
  const { qstash, api } = await withQStash();
  for (const fault of [401, 429, 500, "hang up"]) {
    qstash.fault = fault;
    const { parentJobId } = await api.data("/jobs/extraction", { ...NOTE, source: `notes ${fault}` });
    expect((await api.ended(parentJobId)).status).toBe("COMPLETED");
  }
  expect(api.output.stderr).toMatch(/answered 401\. Check QSTASH_TOKEN/);
  expect(api.output.stderr).not.toContain(qstash.env.QSTASH_TOKEN);
});

test("a delivery is refused unless every part of its signature is right", async () => {
  const { qstash, api } = await withQStash();
  const { jobId } = await api.data("/jobs/extraction", NOTE);
  const [{ url, body }] = qstash.messages;
  const now = Math.floor(Date.now() / 1000);
  const claiming = (claims: object) => sign(url, body, { claims });
  const send = (signature: string | undefined, sent = body) =>
    api.send("/process-job", {
      method: "POST",
      body: sent,
      headers: signature ? { "upstash-signature": signature } : {},
    });

  const wrong = {
    missing: undefined,
    "not a token": "abc",
    "another key": sign(url, body, { key: "sig_retired" }),
    unsigned: sign(url, body, { alg: "none" }),
    "another algorithm": sign(url, body, { alg: "HS512" }),
    "another issuer": claiming({ iss: "Someone" }),
    "another address": claiming({ sub: `${url}/other` }),
    expired: claiming({ exp: now - 60 }),
    "not valid yet": claiming({ nbf: now + 600 }),
    "never expiring": claiming({ exp: undefined }),
    "no digest": claiming({ body: undefined }),
    "another body": sign(url, '{"jobId":"other"}'),
  };
  for (const [name, signature] of Object.entries(wrong)) {
    expect(await send(signature), name).toMatchObject({
      status: 401,
      body: failureOf("process_job", "Upstash-Signature"),
    });
  }
  expect((await send(sign(url, body), ` ${body}`)).status).toBe(401);
  const long = body.padEnd(10_000);
  expect((await send(sign(url, long), long)).status).toBe(401);
  expect((await api.data(`/job-status/${jobId}`)).status).toBe("QUEUED");

  const spaced = `{ "jobId" : "${jobId}" }\n`;
  expect((await send(sign(url, spaced), spaced)).body.status).toBe("completed");
  const text = JSON.stringify(NOTE);
  expect((await send(sign(url, text), text)).status).toBe(400);
});

test("signed deliveries are outside the rate limit, and are tried again after a failure that may pass", async () => {
  const llm = await llmServer({ fault: { status: 429, headers: { "retry-after": "0" } } });
  const env = { ...llm.env, EXTRACTION_METHOD: "single-pass", HTTP_RATE_LIMIT_MAX: "1", CAIRN_JOBS: "off" };
  const { qstash, api } = await withQStash({ env });
  const { jobId } = await api.data("/jobs/extraction", NOTE);
  expect((await api.get("/stats")).status).toBe(429);
  expect(await qstash.attempt(qstash.messages[0])).toMatchObject({ status: 500, body: { jobId, success: false } });
  llm.fault = undefined;
  expect(await qstash.deliver(qstash.messages[0])).toMatchObject([{ status: 200, body: { status: "completed" } }]);
});

test("with no signing key, a delivery needs a token like any other write", async () => {
  const { qstash, api } = await withQStash({ env: { QSTASH_CURRENT_SIGNING_KEY: "", QSTASH_NEXT_SIGNING_KEY: "" } });
  const agent = await api.as("agent");
  const { jobId } = await agent.data("/jobs/extraction", NOTE);
  expect((await qstash.deliver(qstash.messages[0])).map(({ status }) => status)).toEqual([401, 401, 401, 401]);
  expect((await agent.data("/process-job", { jobId })).status).toBe("completed");
  expect(api.output.stderr).toContain("Set QSTASH_CURRENT_SIGNING_KEY");
});
