import { APICallError, generateText, stepCountIs, streamText, wrapLanguageModel } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV3 } from "ai/test";
import { describe, expect, test } from "vitest";
import { cairnMiddleware, cairnTools } from "../../../src/surfaces/adapters/ai-sdk.ts";
import { appMemory, servedMemory, transcript } from "../../support/chat.ts";
import { databases } from "../../support/databases.ts";

const usage = { inputTokens: {}, outputTokens: {} };
const calling = (toolName: string, input: object) => ({
  type: "tool-call",
  toolCallId: "1",
  toolName,
  input: JSON.stringify(input),
});
const streamed = (text: string) => [
  { type: "text-start", id: "t" },
  ...text.split(/(?= )/).map((delta) => ({ type: "text-delta", id: "t", delta })),
  { type: "text-end", id: "t" },
];

/** A model that gives these answers in turn, and then "Noted.". */
function scripted(...answers: (string | Error | object)[]) {
  const prompts = [];
  function next({ prompt }) {
    prompts.push(prompt);
    const answer = answers.shift() ?? "Noted.";
    if (answer instanceof Error) throw answer;
    return { answer, finishReason: { unified: typeof answer === "string" ? "stop" : "tool-calls" } };
  }
  const model = new MockLanguageModelV3({
    async doGenerate(call) {
      const { answer, finishReason } = next(call);
      const content = [typeof answer === "string" ? { type: "text", text: answer } : answer];
      return { content, finishReason, usage, warnings: [] };
    },
    async doStream(call) {
      const { answer, finishReason } = next(call);
      if (answer instanceof ReadableStream) return { stream: answer };
      const parts = typeof answer === "string" ? streamed(answer) : [answer];
      return { stream: convertArrayToReadableStream([...parts, { type: "finish", finishReason, usage }]) };
    },
  });
  const wrapped = (cairn, options) => wrapLanguageModel({ model, middleware: cairnMiddleware(cairn, options) });
  return { prompts, wrapped, last: () => JSON.stringify(prompts.at(-1)) };
}

const ways = [
  { way: "generateText", ask: async (call) => (await generateText(call)).text },
  { way: "streamText", ask: (call) => streamText(call).text },
];
const mira = { user: "mira", chat: "one" };

describe.each(databases)("the AI SDK's middleware on $name", ({ createDatabase }) => {
  test.each(ways)("brings what a user said to their next chat, and to nobody else's, by $way", async ({ ask }) => {
    const cairn = await appMemory({ db: await createDatabase() });
    const { wrapped, prompts, last } = scripted();
    await ask({ model: wrapped(cairn, mira), prompt: "I am allergic to peanuts." });

    const next = { system: "Be brief.", prompt: "What am I allergic to?" };
    await ask({ model: wrapped(cairn, { user: "mira", chat: "two" }), ...next });
    expect(prompts[1].map(({ role }) => role)).toEqual(["system", "system", "user"]);
    expect(prompts[1][1].content).toContain("peanuts");
    expect(await transcript(cairn, "mira", "chats/two")).toEqual([`user: ${next.prompt}`, "assistant: Noted."]);

    await ask({ model: wrapped(cairn, { user: "Mira" }), ...next });
    expect(last()).not.toContain("peanuts");
  });
});

describe.each(ways)("the AI SDK's $way", ({ ask }) => {
  test("stores a turn once, through a tool loop and retries", async () => {
    const cairn = await appMemory();
    const responseHeaders = { "retry-after-ms": "0" };
    const busy = new APICallError({ message: "busy", url: "", statusCode: 429, responseHeaders });
    const facts = [{ about: "User", text: "Keeps bees" }];
    const { wrapped, prompts } = scripted(busy, calling("remember", { facts }), busy, "I will keep that in mind.");
    const tools = cairnTools(cairn, mira);
    await ask({ model: wrapped(cairn, mira), tools, stopWhen: stepCountIs(3), prompt: "I keep bees." });

    expect(await transcript(cairn, "mira", "chats/one")).toEqual([
      "user: I keep bees.",
      "assistant: I will keep that in mind.",
    ]);
    expect(prompts[3][0]).toEqual(prompts[0][0]);
    expect((await cairn.forUser("mira").recall({ query: "bees", kinds: ["fact"] })).results).toMatchObject(facts);
  });

  test("keeps a repeated yes, but not a request that is sent again", async () => {
    const cairn = await appMemory();
    const model = scripted().wrapped(cairn, mira);
    const [yes, noted] = [
      { role: "user", content: "yes" },
      { role: "assistant", content: "Noted." },
    ];
    for (const messages of [[yes], [yes], [yes, noted, yes], [yes, noted, yes], [yes, noted, yes, noted, yes]])
      await ask({ model, messages });
    expect(await transcript(cairn, "mira", "chats/one")).toEqual(
      Array(4).fill(["user: yes", "assistant: Noted."]).flat(),
    );
  });

  test("refuses a tool call that names another project", async () => {
    const cairn = await appMemory();
    await cairn.forUser("oskar").remember({ facts: [{ about: "User", text: "Hides a key under the gnome" }] });
    const { wrapped, last } = scripted(calling("recall", { query: "key", project: "users/oskar" }));
    const tools = cairnTools(cairn, { ...mira, onError() {} });
    await ask({ model: wrapped(cairn, mira), tools, stopWhen: stepCountIs(2), prompt: "Hello" });
    expect(last()).toContain("no other project");
    expect(last()).not.toContain("gnome");
    expect(Object.keys(tools.recall.inputSchema.jsonSchema.properties)).not.toContain("project");
  });
});

test("an aborted stream leaves the user's words, and not half an answer", async () => {
  const cairn = await appMemory();
  const stalled = new ReadableStream({
    start(controller) {
      for (const part of streamed("The capital is").slice(0, -1)) controller.enqueue(part);
    },
  });
  const stop = new AbortController();
  const model = scripted(stalled).wrapped(cairn, mira);
  for await (const _ of streamText({ model, prompt: "I moved to Peru.", abortSignal: stop.signal }).textStream) {
    stop.abort();
    break;
  }
  await expect.poll(() => transcript(cairn, "mira", "chats/one")).toEqual(["user: I moved to Peru."]);
});

test("the chat goes on, and says so, while a server hangs and once it is gone", async () => {
  const { cairn, pause, resume, stop } = await servedMemory();
  const { wrapped, last } = scripted();
  const errors = [];
  const model = wrapped(cairn, { ...mira, timeoutMs: 100, onError: (error) => errors.push(error.code) });
  pause();
  expect(await streamText({ model, prompt: "I keep bees." }).text).toBe("Noted.");
  expect(errors).toEqual(["memory_timeout", "memory_timeout"]);
  expect(last()).toContain("cannot be reached");
  resume();
  await expect.poll(() => transcript(cairn, "mira", "chats/one")).toEqual(["user: I keep bees.", "assistant: Noted."]);

  await stop();
  expect((await generateText({ model, prompt: "Hello" })).text).toBe("Noted.");
  expect(errors).toHaveLength(4);
});
