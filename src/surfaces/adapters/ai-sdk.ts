import { randomUUID } from "node:crypto";
import { type JSONSchema7, jsonSchema, type LanguageModelMiddleware, tool } from "ai";
import { masked } from "../../base/secrets.ts";
import { digest } from "../../base/text.ts";
import type * as Api from "./ai-sdk-api.d.ts";
import { ChatMemory, chatSource, wordsIn } from "./chat-memory.ts";
import { chatTools } from "./chat-tools.ts";

type Call = Parameters<NonNullable<LanguageModelMiddleware["wrapStream"]>>[0];
type Prompt = Call["params"]["prompt"];
type Stream = Awaited<ReturnType<Call["doStream"]>>["stream"];

/** Readers see a ref, so it must not let them check guesses of a secret. */
const refOf = (texts: string[]): string => digest(JSON.stringify(texts.map(masked)));

/**
 * The user's latest messages, and whether tools have run since. A message that has a history is known by it, so sending
 * it again stores nothing and a second "yes" is kept. Without one, nothing tells it from the same words said anew.
 */
function turnOf(prompt: Prompt): { asked: { ref: string; text: string }[]; isLaterStep: boolean } {
  const said = prompt.filter((message) => message.role !== "system");
  const end = said.findLastIndex(({ role }) => role === "user") + 1;
  const start = said.slice(0, end).findLastIndex(({ role }) => role !== "user") + 1;
  const texts = said.slice(0, end).map(({ content }) => wordsIn(content));
  return {
    asked: texts.slice(start).map((text, index) => ({
      ref: start > 0 ? refOf(texts.slice(0, start + index + 1)) : randomUUID(),
      text,
    })),
    isLaterStep: said.slice(end).some(({ role }) => role === "tool"),
  };
}

/** Passes a stream on, and calls `store` at most once: with the reply before it finishes, or with none if it is cut short. */
function storing(stream: Stream, signal: AbortSignal | undefined, store: (reply: string) => Promise<void>): Stream {
  const reader = stream.getReader();
  let [reply, hasFailed] = ["", false];
  let stored: Promise<void> | undefined;
  const end = (text: string): Promise<void> => {
    signal?.removeEventListener("abort", cutShort);
    // A stream that fails before its first word is a failed call, which the app will make again.
    stored ??= hasFailed && !reply ? Promise.resolve() : store(text);
    return stored;
  };
  const cutShort = (): Promise<void> => end("");
  if (signal?.aborted) void cutShort();
  else signal?.addEventListener("abort", cutShort);
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read().catch(async (error: unknown) => {
        hasFailed = true;
        await cutShort();
        throw error;
      });
      if (done) return cutShort().then(() => controller.close());
      if (value.type === "text-start" && reply) reply += "\n";
      if (value.type === "text-delta") reply += value.delta;
      if (value.type === "error") hasFailed = true;
      if (value.type === "finish") await end(hasFailed ? "" : wordsIn(reply));
      controller.enqueue(value);
    },
    cancel: async (reason) => void (await Promise.all([reader.cancel(reason), cutShort()])),
  });
}

export const cairnMiddleware: typeof Api.cairnMiddleware = (cairn, options) => {
  const memory = new ChatMemory(cairn, options);
  const source = options.chat === undefined ? "chats" : chatSource(options.chat);

  /** Only once the model has answered, so that a call which fails and is retried stores nothing. */
  async function store(prompt: Prompt, reply: string): Promise<void> {
    const { asked, isLaterStep } = turnOf(prompt);
    const isKnown = !isLaterStep && asked.length > 0;
    const messages = [
      ...(isLaterStep ? [] : asked.map((message) => ({ ...message, speaker: "user" }))),
      { ref: isKnown ? refOf([asked.at(-1)?.ref ?? "", reply]) : randomUUID(), speaker: "assistant", text: reply },
    ].filter(({ text }) => text);
    if (options.store === false || messages.length === 0) return;
    await memory
      .call("ingest", { source, messages, date: new Date().toISOString(), extract: false }, { finish: true })
      .catch((error: unknown) => memory.report(error));
  }

  return {
    specificationVersion: "v3",
    async transformParams({ params }) {
      const { asked, isLaterStep } = turnOf(params.prompt);
      const content = await memory.context(asked.map(({ text }) => text).join("\n"), isLaterStep);
      if (!content) return params;
      // After the app's own, which a provider may have cached, and before the rest, as some allow it nowhere else.
      const at = params.prompt.findIndex(({ role }) => role !== "system");
      const prompt = params.prompt.toSpliced(at < 0 ? params.prompt.length : at, 0, { role: "system", content });
      return { ...params, prompt };
    },
    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      await store(params.prompt, wordsIn(result.content));
      return result;
    },
    async wrapStream({ doStream, params }) {
      const result = await doStream();
      return { ...result, stream: storing(result.stream, params.abortSignal, (reply) => store(params.prompt, reply)) };
    },
  };
};

export const cairnTools: typeof Api.cairnTools = (cairn, options) =>
  Object.fromEntries(
    chatTools(cairn, options).map(({ name, description, schema, run }) => [
      name,
      tool({ description, inputSchema: jsonSchema(schema as JSONSchema7), execute: run }),
    ]),
  ) as ReturnType<typeof Api.cairnTools>;
