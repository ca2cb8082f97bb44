import { z } from "zod";
import { LIMITS } from "../../base/limits.ts";
import { sum } from "../../base/lists.ts";
import { head, toStorable } from "../../base/text.ts";
import { fitting, frame, type Line } from "../../knowledge/frame.ts";
import { defineOp } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import { BYTES_PER_TOKEN } from "../../ops/paging.ts";
import { briefing, linesOf } from "../recall/index.ts";
import { linesForPrompt } from "./for-prompt.ts";

const HEADING = "Bearing on this prompt";
const HEADING_BYTES = Buffer.byteLength(`# ${HEADING}\n`);
/** In UTF-16 units, each of which is at most three bytes. */
const LONGEST_PROMPT = Math.floor(LIMITS.query.most / 3);

const bytesOf = (lines: readonly Line[]): number => sum(lines.map(({ text }) => Buffer.byteLength(text) + 1));

/** What both hooks give, in one frame, for a program that builds each request to its model anew. */
export const context = defineOp({
  name: "context",
  summary: "Give the memory that a model should have before it answers a prompt, as text within a token budget.",
  access: "reader",
  // Its lines are masked one by one, before they are cut.
  unmasked: true,
  cli: { args: ["prompt?"], examples: ['"What should I cook tonight?" --project users/42'] },
  input: z.object({
    prompt: z.string().optional().describe("What the user has just said. Without it, only the briefing"),
    tokens: z.int().min(0).max(100_000).optional().describe("Default: the briefingTokens and promptTokens settings"),
  }),
  output: z.object({ text: z.string().describe("Framed as data, for a system prompt. Empty if there is nothing") }),
  // A prompt is whatever somebody typed or pasted, and is only searched with.
  adapt: (args) =>
    typeof args.prompt === "string" ? { ...args, prompt: toStorable(head(args.prompt, LONGEST_PROMPT)) } : args,

  async run({ prompt = "", tokens }, call) {
    const { briefingTokens, promptTokens } = call.runtime.settings;
    const bytes = (tokens ?? briefingTokens + promptTokens) * BYTES_PER_TOKEN;
    if (bytes === 0) return { text: "" };
    const bearing = await linesForPrompt(prompt, call);
    // The prompt has first claim on half, and then on what the briefing leaves.
    const claimed = bytesOf(fitting(bearing, (bytes + Buffer.byteLength(frame([]))) / 2 - HEADING_BYTES));
    const left = bytes - (claimed && claimed + HEADING_BYTES);
    const briefed = linesOf((await briefing(call, Math.floor(left / BYTES_PER_TOKEN))).results);
    const given = new Set(briefed.map(({ key }) => key));
    const spent = Buffer.byteLength(frame(briefed)) - Buffer.byteLength(frame([]));
    const more = fitting(
      bearing.filter(({ key }) => !given.has(key)),
      bytes - spent - HEADING_BYTES,
    );
    const lines = [...briefed, ...more.map((line) => ({ ...line, section: HEADING }))];
    return { text: lines.length === 0 ? "" : frame(lines) };
  },

  text: ({ text }) => text || hint("Nothing to give."),
});
