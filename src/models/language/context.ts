import { z } from "zod";
import type { Service } from "./service.ts";

/** On the safe side for most scripts, and for JSON. */
const BYTES_PER_TOKEN = 3;
/** Twice what is usual in English, and more than in any other script. */
const MOST_CHARACTERS_PER_TOKEN = 7;
/** Servers' contexts are multiples of this. */
const STEP = 1024;
const OLLAMA_MS = 5000;

const ollamaReply = z.object({ model: z.string(), system_fingerprint: z.literal("fp_ollama") });
const loadedModels = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.int().positive() })) });

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** Whether a server's count of a prompt's tokens is too low for it, or is just where a context would end. */
export function looksShortened(prompt: string, counted: number): boolean {
  if (counted < STEP - 1) return false;
  return (counted + 1) % STEP <= 3 || prompt.length > counted * MOST_CHARACTERS_PER_TOKEN;
}

/** The context of a server that shortens prompts to this many tokens. Ollama may keep half of it, and two more. */
export function contextKeeping(counted: number): number {
  return counted % STEP === 2 ? (counted - 2) * 2 : counted;
}

/**
 * The context that Ollama has loaded a model with, if this reply is Ollama's. It has to be asked, since it also drops
 * the start of a prompt to make room for a long reply, and nothing in the reply shows that.
 */
export async function ollamaContext(
  reply: unknown,
  { baseUrl, key }: Service,
  signal: AbortSignal,
): Promise<number | undefined> {
  const model = ollamaReply.safeParse(reply).data?.model;
  if (!model || !baseUrl) return undefined;
  const loaded = await fetch(`${baseUrl.replace(/\/v1$/, "")}/api/ps`, {
    headers: key ? { authorization: `Bearer ${key}` } : {},
    redirect: "manual",
    signal: AbortSignal.any([signal, AbortSignal.timeout(OLLAMA_MS)]),
  })
    .then((response) => response.json())
    // A gateway may pass on nothing but chats.
    .catch(() => undefined);
  const models = loadedModels.safeParse(loaded).data?.models;
  return models?.find(({ name }) => name === model || name === `${model}:latest`)?.context_length;
}
