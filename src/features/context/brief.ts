import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { maskedData } from "../../base/secrets.ts";
import { defineOp, limited } from "../../ops/define.ts";
import { BYTES_PER_TOKEN } from "../../ops/paging.ts";
import { allWeights } from "../../settings/weights.ts";
import { briefingFacts, factsBearingOn } from "../recall/index.ts";
import { type FramedFact, factRecord, frame } from "./frame.ts";

const MOST_FACTS = { briefing: 100, prompt: 5 };
/** So that one long fact does not take the room of all the others. */
const LONGEST_TEXT = 500;

/** Behind the hooks and the briefing resource. It is not a tool, since `recall` serves an agent that asks. */
export const brief = defineOp({
  name: "brief",
  summary: "Give the facts to begin a chat with, or those that bear on a prompt, within the token budget for each.",
  access: "reader",
  // Its facts are masked one by one, before they are cut, and a notice has no place in a frame.
  unmasked: true,
  input: z.object({ prompt: limited("query").optional() }),
  output: z.object({ records: z.array(z.string()) }),

  async run({ prompt }, { graph, fallbackProject, runtime: { settings } }) {
    const found: { fact: FramedFact; score: number; rank: number }[] = [];
    for (const [index, project] of distinct([graph.scope.project, fallbackProject]).entries()) {
      const facts = await (index === 0 ? graph : graph.in(project)).read((view) =>
        prompt === undefined
          ? briefingFacts(view, MOST_FACTS.briefing)
          : factsBearingOn(view, prompt, allWeights(settings.weights)),
      );
      for (const [place, { fact, score }] of facts.entries()) {
        const rank = place - facts.findIndex((other) => other.score === score);
        found.push({ fact: index === 0 ? fact : { ...fact, project }, score, rank });
      }
    }
    // Among equals the two projects take turns, or a busy repository would leave no room for what is personal.
    found.sort((a, b) => b.score - a.score || a.rank - b.rank);
    const best = found.map(({ fact }) => factRecord(maskedData(fact), LONGEST_TEXT));
    return {
      records:
        prompt === undefined
          ? fitting(best, settings.briefingTokens)
          : fitting(best.slice(0, MOST_FACTS.prompt), settings.promptTokens),
    };
  },

  text: ({ records }) => frame(records),
});

function fitting(records: string[], tokens: number): string[] {
  let left = tokens * BYTES_PER_TOKEN - Buffer.byteLength(frame([]));
  return records.filter((record) => {
    const size = Buffer.byteLength(record) + 1;
    if (size > left) return false;
    left -= size;
    return true;
  });
}
