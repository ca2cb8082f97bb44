import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { frame } from "../../knowledge/frame.ts";
import { defineOp, type OpContext } from "../../ops/define.ts";
import { NEWCOMER } from "../access/index.ts";
import { type Briefed, briefing, linesOf } from "../recall/index.ts";
import { framedOutput, tokensField } from "./framed.ts";

/** Behind the start hook and the briefing resource. It is not a tool, since `recall` serves an agent that asks. */
export const brief = defineOp({
  name: "brief",
  summary: "Give what a chat should begin with, within the token budget.",
  access: "reader",
  // Its lines are masked one by one, before they are cut, and a notice has no place in a frame.
  unmasked: true,
  input: z.object({ tokens: tokensField }),
  output: framedOutput,

  async run({ tokens }, context) {
    const { lines, ending } = await briefedLines(context, tokens ?? context.runtime.settings.briefingTokens);
    return { lines, ending };
  },

  text: ({ lines, ending }) => frame(lines, ending),
});

/** The results of a briefing, and a line for each. */
export async function briefedLines(
  context: OpContext,
  tokens: number,
): Promise<z.output<typeof framedOutput> & { results: Briefed[] }> {
  if (tokens === 0) return { results: [], lines: [] };
  const { results, ending } = await briefing(context, tokens);
  const said = context.runtime.isNewcomer ? distinct([ending, NEWCOMER]).join(" ") : ending;
  return { results, lines: linesOf(results), ending: said };
}
