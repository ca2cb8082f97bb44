import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { indent } from "../../base/text.ts";
import { changes } from "../../graph/journal.ts";
import type { View } from "../../graph/view.ts";
import { showWithHeadline, withHeadline } from "../../knowledge/changes/present.ts";
import { writerOf } from "../../knowledge/changes/writers.ts";
import { defineOp } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";
import { changeFilters, changesMatching } from "./history.ts";

const PAGE_SIZE = 25;
/** How many of the latest changes are looked through for writers. */
const RECENT = 2000;

export const journal = defineOp({
  name: "journal",
  summary: "List changes as history does, each with a headline for a person.",
  access: "reader",
  cli: { unlisted: true, args: ["about?"], examples: ["--since 2h"] },
  input: changeFilters.extend({ cursor: pagingInput.cursor }),
  output: z.object({
    changes: z.array(withHeadline),
    writers: z.array(z.string()).describe(`Of the latest ${RECENT} changes, whatever the filters`),
    cursor: cursorField,
  }),

  async run({ cursor, ...filters }, context) {
    const page = new Page({ cursor }, context);
    return context.graph.read(async (view) => {
      const [from = Number.MAX_SAFE_INTEGER] = page.from;
      const found = await changesMatching(view, filters, (all) => all.where("id", "<=", from).limit(PAGE_SIZE + 1));
      const listed: z.output<typeof withHeadline>[] = [];
      for (const change of found.slice(0, PAGE_SIZE)) listed.push(await showWithHeadline(view, change));
      const next = found[PAGE_SIZE];
      return { changes: listed, writers: await recentWriters(view), cursor: next && page.more("changes", [next.id]) };
    });
  },

  text: (result) =>
    result.changes.map(({ id, at, writer, headline }) => indent(`[${id}] ${at} ${writer}: ${headline}`)).join("\n") ||
    hint("No changes."),
});

async function recentWriters(view: View): Promise<string[]> {
  const recent = changes(view).clearSelect().select(["user_name", "client", "operation"]);
  return distinct((await recent.orderBy("id", "desc").limit(RECENT).execute()).map(writerOf)).sort();
}
