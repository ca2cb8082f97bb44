import { z } from "zod";
import { invalid } from "../base/errors.ts";
import { count, excerpt } from "../base/text.ts";
import type { OpContext } from "./define.ts";

/** A result is sent as both text and JSON; twice this stays under the 25,000 tokens that some clients allow. */
const DEFAULT_TOKENS = 10_000;
/** Cautious: English prose takes about four bytes a token, JSON and other scripts fewer. */
export const BYTES_PER_TOKEN = 3;
/** Room for the cursor and the notice about it. */
const ENVELOPE_TOKENS = 70;
const SHORTEST_CUT = 120;

export const pagingInput = {
  maxTokens: z.int().min(1).optional().describe(`Default ${DEFAULT_TOKENS}`),
  cursor: z.string().optional().describe("From the previous page"),
};

export const cursorField = z.string().optional().describe("Present while more remains");

function tokensOf(item: unknown): number {
  return Math.ceil((Buffer.byteLength(JSON.stringify(item)) + 1) / BYTES_PER_TOKEN);
}

/** One page of a read: where it starts, and how much it may still hold. */
export class Page {
  /** Where the previous page stopped, in the operation's own terms. Empty on the first. */
  readonly from: number[];
  readonly #context: OpContext;
  #left: number;
  #empty = true;

  constructor({ maxTokens = DEFAULT_TOKENS, cursor }: { maxTokens?: number; cursor?: string }, context: OpContext) {
    this.from = cursor ? cursor.split("-").map((part) => Number.parseInt(part, 36)) : [];
    if (
      cursor &&
      (!this.from.every(Number.isSafeInteger) || encode(this.from) !== cursor || this.from.shift() !== MARK)
    ) {
      throw invalid(
        "That cursor is not one that Cairn gave.",
        "Pass cursor exactly as it came, or leave it out to start again.",
      );
    }
    this.#context = context;
    this.#left = maxTokens - ENVELOPE_TOKENS;
  }

  /** No more items than this can still fit, however small. */
  get mostItems(): number {
    return Math.max(1, Math.floor(this.#left / tokensOf([0])));
  }

  /** Counts something that must be there whatever it costs. */
  spend(item: unknown): void {
    this.#left -= tokensOf(item);
  }

  /** How many more tokens the item needs than are left. */
  lacks(item: unknown): number {
    return Math.max(0, tokensOf(item) - this.#left);
  }

  /**
   * The item, if there is room for it. The first always goes in, so that paging ends; if it is larger than the whole
   * budget, its text is cut and a notice says how to get the rest.
   */
  take<T extends object>(item: T): T | undefined {
    const cost = tokensOf(item);
    if (cost > this.#left && !this.#empty) return undefined;
    const fitted = cost > this.#left ? this.#cut(item, cost) : item;
    this.#left -= cost;
    this.#empty = false;
    return fitted;
  }

  /** The cursor for the next page, announced in a notice. */
  more(what: string, at: number[]): string {
    const cursor = encode([MARK, ...at]);
    this.#context.notice(`More ${what} remain. To get them, repeat the call with cursor "${cursor}".`);
    return cursor;
  }

  #cut<T extends object>(item: T, cost: number): T {
    if (!("text" in item) || typeof item.text !== "string") return item;
    const { text } = item;
    const room = this.#left - ENVELOPE_TOKENS - (cost - tokensOf(text));
    const length = Math.max(SHORTEST_CUT, Math.floor((text.length * room) / tokensOf(text)));
    if (length >= text.length) return item;
    this.#context.notice(
      `A text was cut to ${count(length, "character")} of ${text.length}. For all of it, repeat the call with maxTokens ${cost + 1000}.`,
    );
    return { ...item, text: excerpt(text, length + 1) };
  }
}

/** Begins every cursor, so that a stray word or number is not taken for one. */
const MARK = Number.parseInt("pg", 36);

function encode(numbers: number[]): string {
  return numbers.map((number) => number.toString(36)).join("-");
}
