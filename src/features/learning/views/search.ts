import { z } from "zod";
import { distinct } from "../../../base/lists.ts";
import { indent } from "../../../base/text.ts";
import { defineOp, limited } from "../../../ops/define.ts";
import { namesHolding } from "../name-words.ts";
import { resolveTopics, topicNames } from "../resolve.ts";
import { meantBy } from "../spelling.ts";

const MOST = 12;

export const topicSearch = defineOp({
  name: "topic_search",
  summary: "Find topics by words anywhere in their names, or else by a like spelling.",
  access: "reader",
  cli: { unlisted: true, args: ["query"], examples: ["fractions"] },
  input: z.object({ query: limited("query").describe("Words or parts of words, in any order") }),
  output: z.object({
    names: z.array(z.string()).describe(`The best ${MOST}`),
    total: z.int(),
    exact: z.string().optional().describe("The topic that has the query as its name or alias"),
  }),

  run: ({ query }, { graph }) =>
    graph.read(async (view) => {
      const exact = (await resolveTopics(view, [query])).get(query)?.entity.name;
      const all = await topicNames(view);
      const holding = distinct([exact, ...namesHolding(query, all).map(({ name }) => name)]);
      const names = holding.length > 0 ? holding : distinct([meantBy(query, all)]);
      return { names: names.slice(0, MOST), total: names.length, exact };
    }),

  text: ({ names }) => names.map(indent).join("\n") || "No topics.",
});
