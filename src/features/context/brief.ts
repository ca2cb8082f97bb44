import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { fitting, frame, framedFact, type Line } from "../../knowledge/frame.ts";
import { defineOp } from "../../ops/define.ts";
import { BYTES_PER_TOKEN } from "../../ops/paging.ts";
import { briefingFacts } from "../recall/index.ts";
import { framedOutput } from "./framed.ts";

/** Behind the start hook and the briefing resource. It is not a tool, since `recall` serves an agent that asks. */
export const brief = defineOp({
  name: "brief",
  summary: "Give what a chat should begin with, within the token budget.",
  access: "reader",
  // Its lines are masked one by one, before they are cut, and a notice has no place in a frame.
  unmasked: true,
  input: z.object({}),
  output: framedOutput,

  async run(_, { graph, fallbackProject, runtime: { settings } }) {
    const lines: Line[] = [];
    for (const [index, project] of distinct([graph.scope.project, fallbackProject]).entries()) {
      const facts = await (index === 0 ? graph : graph.in(project)).read(briefingFacts);
      lines.push(...facts.map((fact) => framedFact(index === 0 ? fact : { ...fact, project })));
    }
    return { lines: fitting(lines, settings.briefingTokens * BYTES_PER_TOKEN) };
  },

  text: ({ lines, ending }) => frame(lines, ending),
});
