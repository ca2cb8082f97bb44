import { z } from "zod";
import { LIMITS } from "../../base/limits.ts";
import { head, toStorable } from "../../base/text.ts";
import { isUsersProject } from "../../base/users.ts";
import { fitting, frame, type Line } from "../../knowledge/frame.ts";
import { defineOp } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import { BYTES_PER_TOKEN } from "../../ops/paging.ts";
import { briefing, linesOf, ownWords } from "../recall/index.ts";
import { linesForPrompt } from "./for-prompt.ts";

const BEARING = "Bearing on this prompt";
const OWN_WORDS = "What the user has said of themselves, newest first";
/** An app's memory is mostly turns, and its model may have no tool to look for more. */
const MOST_PASSAGES = 8;
/** In UTF-16 units, each of which is at most three bytes. */
const LONGEST_PROMPT = Math.floor(LIMITS.query.most / 3);

const sizeOf = (lines: readonly Line[]): number => Buffer.byteLength(frame(lines));

/** The lines with one more section, of those offered that are new and keep the frame within so many bytes. */
function added(lines: Line[], section: string, offered: Line[], bytes: number): Line[] {
  const given = new Set(lines.map(({ key }) => key));
  const room = bytes - (sizeOf(lines) - sizeOf([])) - Buffer.byteLength(`# ${section}\n`);
  const fresh = offered.filter(({ key }) => !given.has(key));
  return [...lines, ...fitting(fresh, room).map((line) => ({ ...line, section }))];
}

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
    const bearing = await linesForPrompt(prompt, call, MOST_PASSAGES);
    // The prompt has first claim on half, and then on what the briefing leaves.
    const claimed = sizeOf(added([], BEARING, bearing, (bytes + sizeOf([])) / 2)) - sizeOf([]);
    const briefed = linesOf((await briefing(call, Math.floor((bytes - claimed) / BYTES_PER_TOKEN))).results);
    const said = await call.graph.read(async (view) => (isUsersProject(view.project) ? ownWords(view) : []));
    const lines = added(added(briefed, BEARING, bearing, bytes), OWN_WORDS, said, bytes);
    return { text: lines.length === 0 ? "" : frame(lines) };
  },

  text: ({ text }) => text || hint("Nothing to give."),
});
