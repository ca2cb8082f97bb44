import { setTimeout as sleep } from "node:timers/promises";
import { type FinishReason, generateText, type LanguageModel, type LanguageModelUsage, Output } from "ai";
import pLimit, { type LimitFunction } from "p-limit";
import { z } from "zod";
import type { CairnError } from "../../base/errors.ts";
import type { Settings } from "../../settings/settings.ts";
import { lasting, modelError, TooLong } from "../errors.ts";
import type { Question } from "../models.ts";
import type { Listing } from "../prices.ts";
import type { Reserve, Spent, Usage } from "../usage.ts";
import { contextKeeping, looksShortened, ollamaContext, tokensIn } from "./context.ts";
import { connect } from "./providers.ts";
import { type Refusal, refusalOf } from "./refusals.ts";
import { completeItems, readList } from "./reply.ts";
import type { Service } from "./service.ts";

// The SDK would print to the console, which may be carrying MCP.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

const TRIES = 3;
const FIRST_PAUSE_MS = 250;
/** A longer wait is left to the caller's job, which survives a restart. */
const LONGEST_PAUSE_MS = 30_000;
/** Local servers spell a bound out as grammar rules, and a longer list would meet the token limit first. */
const LONGEST_BOUNDED_LIST = 120;
/** For a server that reports no usage, so that its calls still count towards a cap. */
const BYTES_PER_TOKEN = 4;
/** For what a provider adds to a prompt: roles, and its own words about the schema. */
const FRAMING_TOKENS = 1000;
/** Asked for even if the prompt seems to fill the context, since its tokens are only estimated. */
const SHORTEST_REPLY = 512;
const PROBE = { addition: "\n\nReply with an empty list.", tokens: 16 };

interface Reply {
  text: string;
  finishReason: FinishReason;
  usage: Usage;
  /** As the server sent it. */
  body: unknown;
}

/** Every call of the language model in a process passes through one of these. */
export class LanguageClient {
  readonly #service: Service;
  readonly #listing: Listing;
  readonly #settings: Settings;
  readonly #limit: LimitFunction;
  #model: Promise<LanguageModel> | undefined;
  /** A server's request to wait binds every call, not only the one that it answered. */
  #hold: { until: number; error: CairnError } | undefined;
  /** The listed context, until the server shows its own. */
  #context: number;

  constructor(service: Service, listing: Listing, settings: Settings) {
    this.#listing = listing;
    this.#context = listing.context ?? Number.POSITIVE_INFINITY;
    this.#service = service;
    this.#settings = settings;
    this.#limit = pLimit(settings.llmConcurrency);
  }

  fits(question: Question<unknown>, replyTokens: number): boolean {
    return replyTokens <= this.#roomFor(question);
  }

  async ask<Item>(question: Question<Item>, spent: Spent, signal: AbortSignal, reserve?: Reserve): Promise<Item[]> {
    const { model } = this.#service;
    const { text, finishReason, usage, dropped } = await this.#limit(async () => {
      await this.#waitOutHold(signal);
      await reserve?.(this.#most(question), signal);
      const reply = await this.#persist(question, signal);
      spent(reply.usage);
      return { ...reply, dropped: await this.#droppedPart(question, reply, spent, signal) };
    });
    if (dropped) {
      throw new TooLong(
        "model_context_exceeded",
        `The server for ${model} dropped part of the prompt, to fit a context of about ${this.#context} tokens.`,
        "Give the model a longer context. For Ollama, start it with OLLAMA_CONTEXT_LENGTH=16384.",
      );
    }
    if (finishReason === "length") {
      throw new TooLong(
        "model_reply_cut_off",
        `The reply of ${model} was cut off after ${usage.outputTokens} tokens.`,
        "Raise CAIRN_LLM_MAX_TOKENS or the model's context. If the model is repeating itself, use a larger one.",
        completeItems(text, question),
      );
    }
    if (finishReason === "content-filter") {
      throw lasting("model_declined", `${model} declined to work on this text.`, "Use another model for it.");
    }
    return readList(text, question, model);
  }

  /** The longest reply that may be asked for. Some servers refuse a request whose limit passes the context. */
  #roomFor({ instructions, input }: Question<unknown>): number {
    const left = this.#context - tokensIn(instructions + input);
    return Math.min(this.#settings.llmMaxTokens, Math.max(left, SHORTEST_REPLY));
  }

  /** Whether the server answered without all of the prompt in view. If so, its context is known from now on. */
  async #droppedPart(
    question: Question<unknown>,
    { usage, body }: Reply,
    spent: Spent,
    signal: AbortSignal,
  ): Promise<boolean> {
    if (!this.#service.baseUrl) return false;
    const loaded = await ollamaContext(body, this.#service, signal);
    this.#context = loaded ?? this.#context;
    if (loaded && usage.inputTokens + usage.outputTokens > loaded) return true;
    const prompt = question.instructions + question.input;
    if (tokensIn(prompt) <= this.#context && !looksShortened(prompt, usage.inputTokens)) return false;
    // The count may be chance, or leave out what was cached. Only a full context gives a longer prompt the same one.
    const probe = await this.#request({ ...question, input: question.input + PROBE.addition }, PROBE.tokens, signal);
    if ("error" in probe) throw probe.error;
    spent(probe.usage);
    if (probe.usage.inputTokens !== usage.inputTokens) return false;
    this.#context = loaded ?? contextKeeping(usage.inputTokens);
    return true;
  }

  /** No token is shorter than a byte, and no reply longer than the limit that is sent. A refused try costs nothing. */
  #most({ instructions, input, asked }: Question<unknown>): Usage {
    const { provider, model } = this.#service;
    const { llmMaxTokens, llmTimeout } = this.#settings;
    const inputTokens =
      Buffer.byteLength(instructions + input + JSON.stringify(z.toJSONSchema(asked))) + FRAMING_TOKENS;
    const most = { provider, model, inputTokens, outputTokens: llmMaxTokens, durationMs: llmTimeout * 1000 };
    // Writing to a provider's cache costs more than plain input, and some do it unasked.
    return { ...most, cost: this.#listing.costOf({ ...most, cachedWriteTokens: inputTokens }) };
  }

  async #persist(question: Question<unknown>, signal: AbortSignal): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      await this.#waitOutHold(signal);
      const room = this.#roomFor(question);
      const result = await this.#request(question, room, signal);
      if (!("error" in result)) return result;
      const { error, waitMs, context } = result;
      this.#context = context ?? this.#context;
      if (context && this.#roomFor(question) < room && attempt < TRIES) continue;
      if (waitMs === undefined) throw error;
      const until = Date.now() + waitMs;
      if (until > (this.#hold?.until ?? 0)) this.#hold = { until, error };
      if (attempt === TRIES) throw error;
      if (waitMs === 0) await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1), undefined, { signal });
    }
  }

  async #waitOutHold(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    while (this.#hold && this.#hold.until > Date.now()) {
      const left = this.#hold.until - Date.now();
      if (left > LONGEST_PAUSE_MS) throw this.#hold.error;
      await sleep(left, undefined, { signal });
    }
  }

  async #request(question: Question<unknown>, maxOutputTokens: number, signal: AbortSignal): Promise<Reply | Refusal> {
    const { instructions, input, list, most, asked } = question;
    const { llmTemperature, llmTimeout } = this.#settings;
    this.#model ??= connect(this.#service);
    const model = await this.#model;
    const items = most <= LONGEST_BOUNDED_LIST ? z.array(asked).max(most) : z.array(asked);
    const { responseFormat } = Output.object({ name: list, schema: z.object({ [list]: items }) });
    const timeout = AbortSignal.timeout(Math.ceil(llmTimeout * 1000));
    const started = performance.now();
    try {
      const { text, finishReason, usage, response } = await generateText({
        model,
        system: instructions,
        prompt: input,
        // Asks for the schema but takes the text, since the SDK reads only a reply that is nothing but JSON.
        output: { ...Output.text(), responseFormat },
        temperature: llmTemperature,
        maxOutputTokens,
        maxRetries: 0,
        abortSignal: AbortSignal.any([signal, timeout]),
      });
      return {
        text,
        finishReason,
        body: response.body,
        usage: this.#priced(usage, instructions + input, text, started),
      };
    } catch (cause) {
      signal.throwIfAborted();
      if (!timeout.aborted) return refusalOf(cause, this.#service);
      const message = `${this.#service.model} did not answer in ${llmTimeout} seconds.`;
      return {
        error: modelError("model_timed_out", message, "Raise CAIRN_LLM_TIMEOUT, or lower CAIRN_LLM_CONCURRENCY."),
      };
    }
  }

  #priced(reported: LanguageModelUsage, sent: string, received: string, started: number): Usage {
    const { provider, model } = this.#service;
    const estimate = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
    const usage = {
      provider,
      model,
      inputTokens: reported.inputTokens ?? estimate(sent),
      outputTokens: reported.outputTokens ?? estimate(received),
      reasoningTokens: reported.outputTokenDetails.reasoningTokens,
      cachedReadTokens: reported.inputTokenDetails.cacheReadTokens,
      cachedWriteTokens: reported.inputTokenDetails.cacheWriteTokens,
      durationMs: Math.round(performance.now() - started),
    };
    return { ...usage, cost: this.#listing.costOf(usage) };
  }
}
