import { z } from "zod";
import { groupBy, idsOf } from "../../base/lists.ts";
import { indent } from "../../base/text.ts";
import { isSearched } from "../../knowledge/sources/exact.ts";
import { defineOp, limited } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { sourcesFrom } from "../browse/index.ts";
import { scorerFor } from "../recall/index.ts";
import { documentHeading, headingsOf } from "./headings.ts";

const PAGE = 2000;

export const documentList = defineOp({
  name: "document_list",
  summary: "List documents by the start of their names, and score each against a query.",
  access: "reader",
  cli: { unlisted: true, args: ["prefix?"], examples: ["notes/", 'notes/ --query "what to cook"'] },
  input: z.object({
    prefix: z.string().optional().describe("The exact start of a name"),
    query: limited("query").optional().describe("What to score them against"),
    cursor: z.string().optional().describe("From the previous page"),
  }),
  output: z.object({
    documents: z
      .array(
        documentHeading.extend({
          score: z.number().optional().describe("That of its closest passage, up to 1. Absent if none is searched"),
        }),
      )
      .describe("By name"),
    cursor: cursorField,
  }),

  async run({ prefix = "", query, cursor }, context) {
    const page = new Page({ cursor }, context);
    const score = query?.trim() ? await scorerFor(context, query) : undefined;
    return context.graph.read(async (view) => {
      const rows = await sourcesFrom(view, prefix, page.from[0] ?? 0, PAGE + 1);
      const names = rows.slice(0, PAGE).map(({ name }) => name);
      const deliveries = await view.find("sources", "name", names);
      const headings = await headingsOf(view, deliveries);
      const passages = score ? (await view.find("passages", "source_id", idsOf(deliveries))).filter(isSearched) : [];
      const scores = await score?.(view, idsOf(passages));
      const nameOf = new Map(deliveries.map(({ id, name }) => [id, name]));
      const searched = groupBy(passages, (passage) => nameOf.get(passage.source_id));
      const best = (name: string): number | undefined =>
        searched.get(name)?.reduce((most, { id }) => Math.max(most, scores?.get(id) ?? 0), -1);
      const documents = names.flatMap((name) => {
        const heading = headings.get(name);
        return heading ? { ...heading, score: best(name) } : [];
      });
      const next = rows[PAGE];
      return { documents, cursor: next && page.more("documents", [next.id]) };
    });
  },

  text: ({ documents }) =>
    documents
      .map(({ name, score }) => indent(score === undefined ? name : `${name} (${score.toFixed(2)})`))
      .join("\n") || "No documents.",
});
