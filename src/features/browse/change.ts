import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { idsOf } from "../../base/lists.ts";
import { indent, quoted } from "../../base/text.ts";
import { changesById, withAllBatches } from "../../graph/journal.ts";
import { difference, differenceLines, differencesOf } from "../../knowledge/changes/differences.ts";
import { showWithHeadline, withHeadline } from "../../knowledge/changes/present.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { DEFAULT_LIMIT, pageInput } from "./pages.ts";

const LONGEST_TEXT = 4000;

export const change = defineOp({
  name: "change",
  summary: "Show what one change did, as each thing was before and after.",
  access: "reader",
  cli: { unlisted: true, args: ["id"], examples: ["c12ab"] },
  input: z.object({ id: z.string().describe("A change's id, as history gives it"), ...pageInput }),
  output: withHeadline.extend({ differences: z.array(difference), cursor: cursorField }),

  async run({ id, limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    return context.graph.read(async (view) => {
      const [found] = await changesById(view, [view.parseId("change", id) ?? 0]);
      if (!found) {
        throw new CairnError("unknown_change", {
          kind: "not_found",
          message: `There is no change ${quoted(id)} in project ${quoted(view.project.name)}.`,
          fix: "Use an id as history gives it.",
        });
      }
      const batches = idsOf(await withAllBatches(view, [found])).sort((a, b) => a - b);
      const { differences, next } = await differencesOf(view, batches, { limit, length: LONGEST_TEXT }, page.from);
      return { ...(await showWithHeadline(view, found)), differences, cursor: next && page.more("differences", next) };
    });
  },

  text: ({ id, at, writer, summary, differences }) =>
    [indent(`[${id}] ${at} ${writer}: ${summary}`), ...differences.flatMap(differenceLines)].join("\n"),
});
