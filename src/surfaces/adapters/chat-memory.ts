import { asCairnError, CairnError, invalid } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { redactSecrets } from "../../base/secrets.ts";
import { digest, isStorable, toStorable } from "../../base/text.ts";
import { withoutMemory } from "../hooks/spoken.ts";
import type * as Api from "../library/api.d.ts";

const LONGEST_TIMER = 2 ** 31 - 1;
const UNAVAILABLE = "Long-term memory cannot be reached just now. Say so if the answer depends on it.";

type Methods = Record<string, (input: unknown, options: Api.CallOptions) => Promise<unknown>>;

const MISTAKES: readonly Api.ErrorKind[] = ["invalid", "too_large", "not_found", "conflict"];

/** Whether the call was at fault, and not the memory. That is its maker's to put right, so `onError` is not told. */
export const isMistake = ({ code, kind }: CairnError): boolean => code !== "closed" && MISTAKES.includes(kind);

/** The source of a conversation. An id that a name could not hold unchanged is hashed, so that no two share one. */
export function chatSource(id: string): string {
  if (typeof id !== "string" || !/\S/.test(id))
    throw invalid("A conversation's id must be text that is not blank.", "For a number, pass String(id).");
  const name = `chats/${id}`;
  const fits = Buffer.byteLength(name) <= LIMITS.name.most && isStorable(name) && redactSecrets(name).found === 0;
  return fits ? name : `chats/${digest(JSON.stringify(id))}`;
}

/** The words in a message's parts, fit to store. Files, reasoning and tool calls have none. */
export function wordsIn(content: string | readonly { type: string; text?: string }[]): string {
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const texts = parts.filter(({ type }) => /^(input_|output_)?text$/.test(type)).map(({ text }) => text);
  return toStorable(withoutMemory(texts.join("\n")));
}

/** One user's memory, for a chat that must go on when it is down or hangs. */
export class ChatMemory {
  readonly #methods: Methods;
  readonly #options: Api.ContextOptions;
  readonly #timeoutMs: number;
  #turn?: { prompt: string; text: Promise<string> };

  constructor(cairn: Api.Cairn, options: Api.ContextOptions) {
    // The build adds the operations' methods to the published type.
    this.#methods = cairn.forUser(options?.user) as unknown as Methods;
    this.#options = options;
    const { timeoutMs = 5000 } = options;
    if (!(timeoutMs > 0)) throw invalid("timeoutMs is not a positive number.", "Give milliseconds, such as 5000.");
    this.#timeoutMs = Math.min(timeoutMs, LONGEST_TIMER);
  }

  /** Rejects at the timeout. The call is then stopped, unless it is to `finish`, as a late turn is better than a lost one. */
  async call<Result>(method: string, input: unknown, { finish = false } = {}): Promise<Result> {
    const stop = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        reject(
          new CairnError("memory_timeout", {
            kind: "unavailable",
            message: `${method} did not answer within ${this.#timeoutMs} ms.`,
            fix: "Check Cairn's server or database, or raise timeoutMs.",
          }),
        );
        if (!finish) stop.abort();
      }, this.#timeoutMs);
    });
    try {
      return (await Promise.race([this.#methods[method]?.(input, { signal: stop.signal }), late])) as Result;
    } finally {
      clearTimeout(timer);
    }
  }

  report(thrown: unknown): void {
    const error = asCairnError(thrown);
    if (this.#options.onError) this.#options.onError(error);
    else console.warn(`cairn: The chat goes on without memory. ${error.message} ${error.fix}`);
  }

  /** Text for the system prompt. A later step of a turn gets what its first did, which keeps the provider's cache valid. */
  context(prompt: string, isLaterStep: boolean): Promise<string> {
    if (isLaterStep && this.#turn?.prompt === prompt) return this.#turn.text;
    const text = this.call<{ text: string }>("context", { prompt, tokens: this.#options.tokens }).then(
      (result) => result.text,
      (error: unknown) => {
        this.report(error);
        return UNAVAILABLE;
      },
    );
    this.#turn = { prompt, text };
    return text;
  }
}
