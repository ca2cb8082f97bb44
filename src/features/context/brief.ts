import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { frame } from "../../knowledge/frame.ts";
import { defineOp } from "../../ops/define.ts";
import { NEWCOMER } from "../access/index.ts";
import { briefing, linesOf } from "../recall/index.ts";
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
    const briefingTokens = tokens ?? context.runtime.settings.briefingTokens;
    if (briefingTokens === 0) return { lines: [] };
    const { results, ending } = await briefing(context, briefingTokens);
    const said = context.runtime.isNewcomer ? distinct([ending, NEWCOMER]).join(" ") : ending;
    return { lines: linesOf(results), ending: said };
  },

  text: ({ lines, ending }) => frame(lines, ending),
});
