import { z } from "zod";
import { endOf, openRules } from "../../graph/facts.ts";
import { type Fact, STANDINGS } from "../../graph/schema.ts";
import { factLine, sentence } from "../../knowledge/facts/present.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { tracedFact, traceFacts } from "./facts.ts";
import { cut, DEFAULT_LIMIT, pageInput, WINDOW } from "./pages.ts";

export const rules = defineOp({
  name: "rules",
  summary: "List the rules that have not ended, newest first.",
  access: "reader",
  cli: { unlisted: true, examples: ["", "--only unreviewed"] },
  input: z.object({
    only: z
      .enum([...STANDINGS, "ended"])
      .optional()
      .describe("Only those of one standing or, instead, those that have ended"),
    ...pageInput,
  }),
  output: z.object({ rules: z.array(tracedFact), cursor: cursorField }),

  async run({ only, limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    const [from = Number.MAX_SAFE_INTEGER] = page.from;
    return context.graph.read(async (view) => {
      const isWanted = (rule: Fact): boolean =>
        endOf(rule) <= view.now ? only === "ended" : !only || only === STANDINGS[rule.standing];
      const rows = await openRules(view).where("id", "<=", from).orderBy("id", "desc").limit(WINDOW).execute();
      const { items, next } = cut(rows, { asked: WINDOW, limit }, isWanted);
      return { rules: await traceFacts(view, items), cursor: next && page.more("rules", [next.id]) };
    });
  },

  text: (result) => result.rules.map((rule) => factLine({ ...rule, text: sentence(rule) })).join("\n") || "No rules.",
});
