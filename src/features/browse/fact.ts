import { z } from "zod";
import { requireFact } from "../../knowledge/facts/lookup.ts";
import { factLine, sentence } from "../../knowledge/facts/present.ts";
import { defineOp } from "../../ops/define.ts";
import { type TracedFact, tracedFact, traceFacts } from "./facts.ts";

export const fact = defineOp({
  name: "fact",
  summary: "Show one fact, with its writer and the words that it quotes.",
  access: "reader",
  cli: { unlisted: true, args: ["id"], examples: ["f12ab"] },
  input: z.object({ id: z.string().describe("Its id") }),
  output: tracedFact,

  run: ({ id }, { graph }) =>
    graph.read(async (view) => (await traceFacts(view, [await requireFact(view, id)]))[0] as TracedFact),

  text: (found) => factLine({ ...found, text: sentence(found) }),
});
