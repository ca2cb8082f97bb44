import { z } from "zod";
import { indent } from "../../base/text.ts";
import { moment } from "../../base/time.ts";
import { changesById } from "../../graph/journal.ts";
import { cells } from "../../graph/table.ts";
import type { Rows, View } from "../../graph/view.ts";
import { writerOf } from "../../knowledge/changes/writers.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { amount, amountText, countUpTo, cut, DEFAULT_LIMIT, pageInput, pastPrefix } from "./pages.ts";

export const sourceHeading = z.object({
  name: z.string(),
  title: z.string().optional(),
  writer: z.string().optional().describe("Who last added to it. Absent if facts name it but nothing was ingested"),
  addedAt: z.string().optional(),
  counts: z.object({ passages: amount, facts: amount.describe("Those that name it as their source") }),
});
type SourceHeading = z.output<typeof sourceHeading>;

export const sources = defineOp({
  name: "sources",
  summary: "List ingested sources by name.",
  access: "reader",
  cli: { unlisted: true, args: ["prefix?"], examples: ["", "standup"] },
  input: z.object({ prefix: z.string().optional().describe("The exact start of a name"), ...pageInput }),
  output: z.object({ sources: z.array(sourceHeading), cursor: cursorField }),

  async run({ prefix = "", limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    return context.graph.read(async (view) => {
      const [from = 0] = page.from;
      const first = await view.versions("sources").where("id", "=", from).executeTakeFirst();
      const rows = await view
        .open("sources")
        .clearSelect()
        .select((eb) => ["name", eb.fn.max("id").as("id")])
        .where("name", ">=", first?.name.startsWith(prefix) ? first.name : prefix)
        .where("name", "<", pastPrefix(prefix))
        .groupBy("name")
        .orderBy("name")
        .limit(limit + 1)
        .execute();
      const { items, next } = cut(rows, { asked: limit + 1, limit });
      const listed: SourceHeading[] = [];
      for (const { name } of items) listed.push(await describeSource(view, name));
      return { sources: listed, cursor: next && page.more("sources", [next.id]) };
    });
  },

  text: (result) => result.sources.map(sourceLine).join("\n") || "No sources.",
});

export function sourceLine({ name, title, counts }: SourceHeading): string {
  const amounts = `passages ${amountText(counts.passages)}, facts ${amountText(counts.facts)}`;
  return indent(`${name}${title ? ` (${title})` : ""}: ${amounts}`);
}

export function passagesIn(view: View, name: string): Rows<"passages"> {
  const deliveries = view.open("sources").clearSelect().select("id").where("name", "=", name);
  return view.open("passages").where("source_id", "in", deliveries);
}

export async function describeSource(view: View, name: string): Promise<SourceHeading> {
  const deliveries = (await view.find("sources", "name", [name])).sort((a, b) => b.id - a.id);
  const [change] = await changesById(view, cells(deliveries.slice(0, 1), "origin"));
  return {
    name,
    title: deliveries.find((row) => row.title !== null)?.title ?? undefined,
    writer: change && writerOf(change),
    addedAt: change && moment(change.at).text,
    counts: {
      passages: await countUpTo(view, passagesIn(view, name)),
      facts: await countUpTo(view, view.open("facts").where("source", "=", name)),
    },
  };
}
