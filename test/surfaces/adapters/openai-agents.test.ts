import { Agent, Runner, setTracingDisabled, Usage } from "@openai/agents-core";
import { describe, expect, test } from "vitest";
import { cairnContext, cairnSession, cairnTools } from "../../../src/surfaces/adapters/openai-agents.ts";
import { appMemory, servedMemory, transcript } from "../../support/chat.ts";
import { databases } from "../../support/databases.ts";
import { cairnJson } from "../../support/process.ts";
import { storedText } from "../../support/stored-text.ts";

setTracingDisabled(true);

const asking = (content: string) => ({ type: "message", role: "user", content });
const saying = (text: string) => ({
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text }],
});
const calling = (name: string, input: object) => ({
  type: "function_call",
  callId: "1",
  name,
  arguments: JSON.stringify(input),
});

/** An agent whose model gives these items in turn, and then "Noted.". */
function scripted(cairn, ...answers: object[]) {
  const requests = [];
  const model = {
    async getResponse(request) {
      requests.push(request);
      return { usage: new Usage(), output: [answers.shift() ?? saying("Noted.")] };
    },
    async *getStreamedResponse(request) {
      const { output } = await this.getResponse(request);
      const usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
      yield { type: "response_done", response: { id: "r", output, usage } };
    },
  };
  const runner = new Runner({ modelProvider: { getModel: () => model }, tracingDisabled: true });
  async function ask(options, prompt: string, more = {}) {
    const agent = new Agent({ name: "A", instructions: "Be brief.", model, tools: cairnTools(cairn, options) });
    const adapters = { session: cairnSession(cairn, options), callModelInputFilter: cairnContext(cairn, options) };
    const result = await runner.run(agent, prompt, { ...adapters, ...more });
    await result.completed;
    return result.finalOutput;
  }
  return { ask, last: () => JSON.stringify([requests.at(-1).systemInstructions, requests.at(-1).input]) };
}

const mira = { user: "mira", sessionId: "one" };

describe.each(databases)("the Agents SDK on $name", ({ createDatabase }) => {
  test.each([false, true])("brings what a user said to their next chat only (streamed: %s)", async (stream) => {
    const cairn = await appMemory({ db: await createDatabase() });
    const { ask, last } = scripted(cairn, calling("remember", { facts: [{ about: "User", text: "Avoids satay" }] }));
    await ask(mira, "I am allergic to peanuts.", { stream });
    expect((await cairnSession(cairn, mira).getItems()).map(({ type }) => type)).toEqual([
      "message",
      "function_call",
      "function_call_result",
      "message",
    ]);

    const next = { user: "mira", sessionId: "two" };
    await ask(next, "What am I allergic to?", { stream });
    expect(last()).toMatch(/^\["Be brief\.(?=.*peanuts)(?=.*satay)/);
    expect(await cairnSession(cairn, next).getItems()).toEqual([asking("What am I allergic to?"), saying("Noted.")]);

    await ask({ ...mira, user: "oskar" }, "What am I allergic to?", { stream });
    expect(last()).not.toMatch(/peanuts|satay/);
  });

  test("gives items back exactly and in order, to another process too, and pops and clears them", async () => {
    const db = await createDatabase();
    const cairn = await appMemory({ db });
    const items = [
      { type: "reasoning", id: "rs_1", content: [], providerData: { encrypted_content: "gAAAAB+/=", none: null } },
      asking("yes"),
      asking("yes"),
      asking(` 好\r\n\0 \ud83d `),
      { role: "system", content: "Never quote this." },
      calling("lookup", { n: 1 }),
      saying("A long story of otters. ".repeat(300)),
    ];
    await cairnSession(cairn, mira).addItems(items.slice(0, 1));
    await cairnSession(cairn, mira).addItems(items.slice(1));
    const session = cairnSession(cairn, mira);
    expect(await session.getItems()).toEqual(items);
    expect([await session.getItems(2), await session.getItems(0)]).toEqual([items.slice(-2), []]);
    expect(await cairnJson(["chat_read", "chats/one", "--project", "users/mira"], { db })).toMatchObject({ items });

    expect(await session.popItem()).toEqual(items.at(-1));
    expect(await transcript(cairn, "mira", "chats/one")).toEqual([
      "user: yes",
      "user: yes",
      expect.stringContaining("好"),
    ]);
    await session.clearSession();
    expect([await session.getItems(), await session.popItem()]).toEqual([[], undefined]);
    expect((await cairn.forUser("mira").recall({ query: "yes otters" })).results).toEqual([]);

    const [{ id }] = (await cairn.forUser("mira").history()).changes;
    await cairn.forUser("mira").undo({ changes: [id] });
    expect(await session.getItems()).toEqual(items.slice(0, -1));
  });

  test("redacts what people and tools wrote, and nothing that the provider checks", async () => {
    const db = await createDatabase();
    const cairn = await appMemory({ db });
    const lookalike = `ghp_${"Zy9Xw8Vu7".repeat(4)}`;
    const itemsWith = (key: string, password: string) => [
      asking(`Use ${key} please`),
      { role: "user", content: [{ type: "input_image", image: `https://example.com/a.png?token=${lookalike}` }] },
      { type: "reasoning", id: lookalike, content: [], providerData: { encrypted_content: `gA-${lookalike}` } },
      {
        ...calling("login", {}),
        callId: lookalike,
        arguments: `{"account": 12345678901234567890, "password": "${password}", "id": "a\\n${key}"}`,
      },
      { type: "function_call_result", output: { type: "text", text: JSON.stringify([JSON.stringify({ password })]) } },
      { type: "shell_call", action: { commands: [`export KEY=${key}`] } },
      saying(`I used ${key}`),
    ];
    const key = `sk-ant-api03-${"aB3dE6gH9jK2mN5p".repeat(5)}`;
    await cairnSession(cairn, mira).addItems(itemsWith(key, "tulip-Harbor-91"));
    expect(await cairnSession(cairn, mira).getItems()).toEqual(itemsWith("[redacted]", "[redacted]"));
    expect(await storedText(db)).not.toMatch(/aB3dE6gH9jK2mN5p|tulip-Harbor/i);
  });

  test("loses an item with its passage, erased words, and everything with the user", async () => {
    const db = await createDatabase();
    const cairn = await appMemory({ db, role: "owner" });
    const [session, memory] = [cairnSession(cairn, mira), cairn.forUser("mira")];
    await session.addItems([asking("I live in Zwettl"), calling("weather", { at: "Quorn" }), saying("Xylophones")]);
    await memory.forget({ ids: [(await memory.recall({ query: "Zwettl" })).results[0].id] });
    expect(await session.getItems()).toHaveLength(2);
    await memory.erase({ words: ["Quorn"] });
    expect(await storedText(db)).not.toMatch(/quorn/i);

    await cairn.projectDelete({ name: memory.project, confirm: true });
    expect(await session.getItems()).toEqual([]);
    expect(await storedText(db)).not.toMatch(/zwettl|xylophone/i);
  });
});

test("a compaction shortens what the model is sent, and leaves what was said in memory, once", async () => {
  const cairn = await appMemory();
  const session = cairnSession(cairn, mira);
  await session.addItems([asking("yes"), saying("Done.")]);
  await session.replaceHistoryWithCompaction([{ type: "compaction", encrypted_content: "gAAA" }, saying("Done.")]);
  expect(await transcript(cairn, "mira", "chats/one")).toEqual(["user: yes", "assistant: Done."]);
  const { ask, last } = scripted(cairn);
  await ask(mira, "Hello");
  expect(JSON.parse(last())[1].map(({ type }) => type)).toEqual(["compaction", "message", "message"]);
});

test("a tool call cannot name another project", async () => {
  const cairn = await appMemory();
  const facts = [{ about: "User", text: "Planted" }];
  const { ask, last } = scripted(cairn, calling("remember", { facts, project: "users/oskar" }));
  await ask({ ...mira, onError() {} }, "Hello");
  expect(last()).toContain("no other project");
  expect((await cairn.forUser("oskar").recall({ query: "planted" })).results).toEqual([]);
});

test("a session goes on while its server hangs, says so, and then stores each item once", async () => {
  const { cairn, pause, resume } = await servedMemory();
  const { ask, last } = scripted(cairn);
  const errors = new Set();
  const hasty = { ...mira, timeoutMs: 100, onError: (error) => errors.add(error.code) };
  const session = cairnSession(cairn, hasty);
  pause();
  expect(await ask(hasty, "I keep bees.", { session })).toBe("Noted.");
  await ask(hasty, "And hens.", { session });
  expect(last()).toMatch(/cannot be reached.*bees.*hens/);
  expect([...errors]).toEqual(["memory_timeout"]);
  await expect(session.clearSession()).rejects.toMatchObject({ code: "memory_timeout" });

  resume();
  await expect
    .poll(() => session.getItems().then(() => cairnSession(cairn, mira).getItems()))
    .toEqual([asking("I keep bees."), saying("Noted."), asking("And hens."), saying("Noted.")]);
});
