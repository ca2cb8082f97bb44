import type { Op } from "./define.ts";
import type { CallResult } from "./invoke.ts";

/** A result with its text, which ends in the result's notices. */
export function callResult(op: Pick<Op, "text">, result: Record<string, unknown>): CallResult {
  const { notices = [], ...own } = result as { notices?: string[] };
  return { result, text: () => [op.text(own), ...notices.map((notice) => `Note: ${notice}`)].join("\n") };
}
