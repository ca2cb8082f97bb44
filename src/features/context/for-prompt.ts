import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { fitting, frame, type Line } from "../../knowledge/frame.ts";
import { defineOp, limited, type OpContext } from "../../ops/define.ts";
import { BYTES_PER_TOKEN } from "../../ops/paging.ts";
import { allWeights } from "../../settings/weights.ts";
import { bearingOnPrompt, embedPrompt, type ScoredLine, subjectWords } from "../recall/index.ts";
import { framedOutput, tokensField } from "./framed.ts";

/** Likeliest first. */
async function linesForPrompt(prompt: string, context: OpContext): Promise<Line[]> {
  if (subjectWords(prompt).length === 0) return [];
  const { graph, fallbackProject, runtime } = context;
  const weights = allWeights(runtime.settings.weights);
  const vectors = weights.meaning > 0 ? await embedPrompt(context, prompt) : undefined;
  const found: ScoredLine[] = [];
  for (const [index, project] of distinct([graph.scope.project, fallbackProject]).entries()) {
    const asked = { text: prompt, vector: vectors?.get(project), weights };
    const other = index === 0 ? undefined : project;
    found.push(...(await (other ? graph.in(other) : graph).read((view) => bearingOnPrompt(view, asked, other))));
  }
  return found.sort((a, b) => b.score - a.score).map(({ line }) => line);
}

/** Behind the prompt hook. It is not a tool, since `recall` serves an agent that asks. */
export const forPrompt = defineOp({
  name: "for_prompt",
  summary: "Give the facts and passages that bear on a prompt, within the token budget.",
  access: "reader",
  // Its lines are masked one by one, before they are cut, and a notice has no place in a frame.
  unmasked: true,
  input: z.object({ prompt: limited("query"), tokens: tokensField }),
  output: framedOutput,

  async run({ prompt, tokens }, context) {
    const best = await linesForPrompt(prompt, context);
    return { lines: fitting(best, (tokens ?? context.runtime.settings.promptTokens) * BYTES_PER_TOKEN) };
  },

  text: ({ lines }) => frame(lines),
});
