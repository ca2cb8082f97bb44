import { z } from "zod";
import { LIMITS } from "../../base/limits.ts";
import { head, toStorable } from "../../base/text.ts";
import { isUsersProject } from "../../base/users.ts";
import { fitting, frame, type Line } from "../../knowledge/frame.ts";
import { defineOp } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import { BYTES_PER_TOKEN } from "../../ops/paging.ts";
import { briefing, linesOf, ownWords, recalledFor, type ScoredLine } from "../recall/index.ts";

const BEARING = "Bearing on this prompt, turns newest first";
const OWN_WORDS = "What the user has said of themselves, newest first";
/** So many of the best for the prompt are worth more than any that do not bear on it. */
const BEFORE_OWN_WORDS = 3;
/** In UTF-16 units, each of which is at most three bytes. */
const LONGEST_PROMPT = Math.floor(LIMITS.query.most / 3);

const sizeOf = (lines: readonly Line[]): number => Buffer.byteLength(frame(lines));

/** The lines with one more section, of those offered that are new and keep the frame within so many bytes. */
function added(lines: Line[], section: string, offered: Line[], bytes: number): Line[] {
  const given = new Set(lines.map(({ key }) => key));
  const heading = lines.at(-1)?.section === section ? 0 : Buffer.byteLength(`# ${section}\n`);
  const room = bytes - (sizeOf(lines) - sizeOf([])) - heading;
  const fresh = offered.filter(({ key }) => !given.has(key));
  return [...lines, ...fitting(fresh, room).map((line) => ({ ...line, section }))];
}

/** Those of the offered that were chosen for a section: facts as they came, then turns, so that a later one is read as later. */
function inOrder(chosen: Line[], section: string, offered: ScoredLine[]): Line[] {
  const keys = new Set(chosen.filter((line) => line.section === section).map(({ key }) => key));
  const given = offered.filter(({ line }) => keys.has(line.key));
  const turns = given.flatMap(({ line, said }) => (said ? { line, said } : []));
  turns.sort((a, b) => b.said[0] - a.said[0] || b.said[1] - a.said[1]);
  return [...given.filter(({ said }) => !said), ...turns].map(({ line }) => ({ ...line, section }));
}

/** The briefing and a search in one frame, for a program that builds each request to its model anew. */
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
    const recalled = await recalledFor(prompt, call);
    const bearing = recalled.map(({ line }) => line);
    // The prompt has first claim on half, and then on what the briefing leaves.
    const claimed = added([], BEARING, bearing, (bytes + sizeOf([])) / 2);
    const left = Math.floor((bytes - sizeOf(claimed) + sizeOf([])) / BYTES_PER_TOKEN);
    const briefed = linesOf((await briefing(call, left, [], { showStored: true })).results);
    const own = await call.graph.read(async (view) => (isUsersProject(view.project) ? ownWords(view) : []));
    const told = own.map(({ line }) => line);
    let chosen = added(briefed, BEARING, claimed, bytes);
    chosen = added(chosen, BEARING, bearing.slice(0, BEFORE_OWN_WORDS), bytes);
    chosen = added(chosen, OWN_WORDS, told, bytes);
    chosen = added(chosen, BEARING, bearing, bytes);
    const lines = [...briefed, ...inOrder(chosen, BEARING, recalled), ...inOrder(chosen, OWN_WORDS, own)];
    return { text: lines.length === 0 ? "" : frame(lines) };
  },

  text: ({ text }) => text || hint("Nothing to give."),
});
