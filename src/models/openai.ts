import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type CairnError, messageOf } from "../base/errors.ts";
import { accountFault, RAISE_LIMIT } from "./accounts.ts";
import { lasting, modelError } from "./errors.ts";
import { traitsOf } from "./known.ts";
import type { Purpose } from "./models.ts";
import { listingOf } from "./prices.ts";
import type { Spent } from "./usage.ts";
import { normalised } from "./vectors.ts";
import { Backoff, retryAfter } from "./waiting.ts";

// OpenAI takes 8,192 tokens a text, and 2,048 texts or 300,000 tokens a request. A token is at least one byte.
const TEXT_BYTES = 8000;
const REQUEST_BYTES = 250_000;
const REQUEST_TEXTS = 256;
/** A compatible server may be a laptop, which answers one request at a time, and a query should not wait for long. */
const COMPATIBLE_TEXTS = 32;
const SHORTEST_CUT = 250;

const PATIENCE = {
  query: { timeoutMs: 15_000, tries: 2, longestPauseMs: 1000 },
  document: { timeoutMs: 120_000, tries: 4, longestPauseMs: 30_000 },
};

const replySchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.union([z.string(), z.array(z.number())]) })),
  usage: z.object({ prompt_tokens: z.number() }).catch({ prompt_tokens: 0 }),
});

export interface Service {
  model: string;
  /** Absent for OpenAI itself. */
  baseUrl?: string;
  key?: string;
  /** Asks for shorter vectors than the model's own. */
  dimensions?: number;
  /** The most texts in one request. */
  batch?: number;
}

interface Call {
  purpose: Purpose;
  signal: AbortSignal;
  spent?: Spent;
}

interface Refusal {
  error: CairnError;
  /** Present if asking again may help: how long the server asked us to wait. */
  waitMs?: number;
  tooLong?: boolean;
}

/** `POST /embeddings`, on OpenAI or a server that imitates it. */
export class OpenAiEmbeddings {
  readonly #service: Service;
  readonly #backoffs = { query: new Backoff(), document: new Backoff() };

  constructor(service: Service) {
    this.#service = service;
  }

  async embed(texts: readonly string[], call: Call): Promise<Float32Array[]> {
    const { model, baseUrl, key } = this.#service;
    if (!baseUrl && !key) {
      throw lasting(
        "model_key_missing",
        `${model} needs an OpenAI key.`,
        "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server.",
      );
    }
    const prefix = traitsOf(model).prefixes?.[call.purpose] ?? "";
    // An empty text is refused.
    const inputs = texts.map((text) => cut(prefix + text, TEXT_BYTES) || " ");
    const vectors: Float32Array[] = [];
    const most = Math.min(this.#service.batch ?? (baseUrl ? COMPATIBLE_TEXTS : REQUEST_TEXTS), REQUEST_TEXTS);
    for (const batch of batches(inputs, most)) {
      vectors.push(...(await this.#persist(batch, call)));
    }
    if (vectors.some(({ length }) => length !== vectors[0]?.length))
      throw this.#failure("sent vectors of different lengths");
    return vectors;
  }

  async #persist(inputs: string[], call: Call): Promise<Float32Array[]> {
    const { purpose, signal } = call;
    const { timeoutMs, tries, longestPauseMs } = PATIENCE[purpose];
    const backoff = this.#backoffs[purpose];
    backoff.check();
    for (let attempt = 1; ; attempt++) {
      const result = await this.#request(inputs, timeoutMs, call);
      if (Array.isArray(result)) {
        backoff.succeeded();
        return result;
      }
      signal.throwIfAborted();
      const { error, waitMs, tooLong } = result;
      if (tooLong) return this.#shrink(inputs, call, error);
      if (waitMs === undefined) throw error;
      const pause = Math.max(waitMs, 125 * 2 ** attempt);
      if (attempt === tries || pause > longestPauseMs) {
        if (waitMs > 0) backoff.failed(error, waitMs);
        throw error;
      }
      await sleep(pause, undefined, { signal });
    }
  }

  /** A compatible server's limits are unknown: halves the batch, and then the text that is too long. */
  async #shrink(inputs: string[], call: Call, error: CairnError): Promise<Float32Array[]> {
    if (inputs.length > 1) {
      const half = inputs.length >> 1;
      const first = await this.#persist(inputs.slice(0, half), call);
      return [...first, ...(await this.#persist(inputs.slice(half), call))];
    }
    const [text = ""] = inputs;
    const bytes = Buffer.byteLength(text);
    if (bytes <= SHORTEST_CUT) throw error;
    return this.#persist([cut(text, bytes >> 1)], call);
  }

  async #request(input: string[], timeoutMs: number, { signal, spent }: Call): Promise<Float32Array[] | Refusal> {
    const { model, baseUrl = "https://api.openai.com/v1", key, dimensions } = this.#service;
    const started = performance.now();
    const request = new AbortController();
    const abort = (): void => request.abort(new Error(`no answer in ${timeoutMs / 1000} seconds`));
    const timer = setTimeout(abort, timeoutMs);
    signal.addEventListener("abort", abort);
    try {
      signal.throwIfAborted();
      const response = await fetch(`${baseUrl}/embeddings`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ model, input, dimensions, encoding_format: "base64" }),
        // The text goes to the server that the user named, and to no other.
        redirect: "manual",
        signal: request.signal,
      });
      const body = await response.text();
      if (!response.ok) return this.#refusal(response, body);
      const reply = readReply(body, input.length);
      if (!reply) return { error: this.#failure("did not send one vector for each text") };
      const durationMs = performance.now() - started;
      const usage = { provider: "openai", model, inputTokens: reply.tokens, outputTokens: 0, durationMs };
      spent?.({ ...usage, cost: (await listingOf({ ...this.#service, provider: "openai" })).costOf(usage) });
      return reply.vectors;
    } catch (error) {
      const reason = (error instanceof Error && error.cause && messageOf(error.cause)) || messageOf(error);
      return {
        error: this.#failure(`could not be reached: ${reason}`),
        waitMs: request.signal.aborted ? undefined : 0,
      };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  }

  /** The body is never repeated, since servers quote keys and input in it. */
  #refusal({ status, headers }: Response, body: string): Refusal {
    const failure = (fix?: string): CairnError => this.#failure(`answered ${status}`, fix);
    const fault = accountFault(status, body);
    if (fault === "key") return { error: failure("Check OPENAI_API_KEY.") };
    if (fault === "credit") return { error: failure("The account is out of credit.") };
    if (fault === "limit") return { error: failure(`The account has reached its spending limit. ${RAISE_LIMIT}`) };
    if (status === 404) return { error: failure("Check the model's name, and that OPENAI_BASE_URL ends in /v1.") };
    const tooLong = /context length|too (large|long|many)|maximum.*(tokens|batch)|must have less than/i.test(body);
    if (status === 413 || (tooLong && [400, 422, 500].includes(status))) return { error: failure(), tooLong: true };
    if (status !== 408 && status !== 429 && status < 500) return { error: failure() };
    return { error: failure("Try again later."), waitMs: retryAfter(headers) };
  }

  #failure(
    what: string,
    fix = "Check the model's name and OPENAI_BASE_URL, and that the server is running.",
  ): CairnError {
    const { model, baseUrl, key } = this.#service;
    const message = `The server for ${model} ${what}.`.replaceAll(baseUrl ?? "\0", "OPENAI_BASE_URL");
    return modelError("model_request_failed", key ? message.replaceAll(key, "[key]") : message, fix);
  }
}

function cut(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.min(bytes, text.length * 3)));
  return text.slice(0, read).toWellFormed();
}

function* batches(texts: string[], most: number): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const text of texts) {
    const size = Buffer.byteLength(text);
    if (batch.length === most || bytes + size > REQUEST_BYTES) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(text);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

function readReply(body: string, count: number): { vectors: Float32Array[]; tokens: number } | undefined {
  try {
    const { data, usage } = replySchema.parse(JSON.parse(body));
    const vectors = data
      .toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0))
      // Some servers send numbers whatever was asked for.
      .map(({ embedding }) => new Float32Array(typeof embedding === "string" ? decode(embedding) : embedding))
      .map(normalised);
    return vectors.length === count && vectors.every((vector) => vector !== undefined)
      ? { vectors, tokens: usage.prompt_tokens }
      : undefined;
  } catch {
    return undefined;
  }
}

function decode(base64: string): Float32Array {
  return new Float32Array(Uint8Array.from(Buffer.from(base64, "base64")).buffer);
}
