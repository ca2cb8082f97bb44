import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { type FramedFact, fitting, frame, framedFact } from "../../knowledge/frame.ts";
import { defineOp, limited } from "../../ops/define.ts";
import { BYTES_PER_TOKEN } from "../../ops/paging.ts";
import { allWeights } from "../../settings/weights.ts";
import { factsBearingOn } from "../recall/index.ts";
import { framedOutput } from "./framed.ts";

const MOST_FACTS = 5;

/** Behind the prompt hook. It is not a tool, since `recall` serves an agent that asks. */
export const forPrompt = defineOp({
  name: "for_prompt",
  summary: "Give the facts that bear on a prompt, within the token budget.",
  access: "reader",
  // Its lines are masked one by one, before they are cut, and a notice has no place in a frame.
  unmasked: true,
  input: z.object({ prompt: limited("query") }),
  output: framedOutput,

  async run({ prompt }, { graph, fallbackProject, runtime: { settings } }) {
    const found: { fact: FramedFact; score: number; rank: number }[] = [];
    for (const [index, project] of distinct([graph.scope.project, fallbackProject]).entries()) {
      const facts = await (index === 0 ? graph : graph.in(project)).read((view) =>
        factsBearingOn(view, prompt, allWeights(settings.weights)),
      );
      for (const [place, { fact, score }] of facts.entries()) {
        const rank = place - facts.findIndex((other) => other.score === score);
        found.push({ fact: index === 0 ? fact : { ...fact, project }, score, rank });
      }
    }
    // Among equals the two projects take turns, or a busy repository would leave no room for what is personal.
    found.sort((a, b) => b.score - a.score || a.rank - b.rank);
    const best = found.slice(0, MOST_FACTS).map(({ fact }) => framedFact(fact));
    return { lines: fitting(best, settings.promptTokens * BYTES_PER_TOKEN) };
  },

  text: ({ lines }) => frame(lines),
});
