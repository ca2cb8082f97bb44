import { z } from "zod";
import { indent } from "../../base/text.ts";
import { moment } from "../../base/time.ts";
import { changesById } from "../../graph/journal.ts";
import { cells } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import { writerOf } from "../../knowledge/changes/writers.ts";
import { readMetadata, shownMetadata } from "../../knowledge/metadata.ts";
import { passagesIn } from "../../knowledge/sources/read.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { amount, amountText, countUpTo, cut, DEFAULT_LIMIT, pageInput, pastPrefix } from "./pages.ts";

export const sourceHeading = z.object({
  name: z.string(),
  title: z.string().optional(),
  writer: z.string().optional().describe("Who last added to it. Absent if facts name it but nothing was ingested"),
  addedAt: z.string().optional(),
  metadata: shownMetadata,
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
      const rows = await sourcesFrom(view, prefix, page.from[0] ?? 0, limit + 1);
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

/** The names with a prefix, in order, from that of one delivery on. Each has a delivery's id, for a cursor. */
export async function sourcesFrom(
  view: View,
  prefix: string,
  from: number,
  most: number,
): Promise<{ id: number; name: string }[]> {
  const first = await view.versions("sources").where("id", "=", from).executeTakeFirst();
  return view
    .open("sources")
    .clearSelect()
    .select((eb) => ["name", eb.fn.max("id").as("id")])
    .where("name", ">=", first?.name.startsWith(prefix) ? first.name : prefix)
    .where("name", "<", pastPrefix(prefix))
    .groupBy("name")
    .orderBy("name")
    .limit(most)
    .execute();
}

export async function describeSource(view: View, name: string): Promise<SourceHeading> {
  const deliveries = (await view.find("sources", "name", [name])).sort((a, b) => b.id - a.id);
  const [change] = await changesById(view, cells(deliveries.slice(0, 1), "origin"));
  return {
    name,
    title: deliveries.find((row) => row.title !== null)?.title ?? undefined,
    writer: change && writerOf(change),
    addedAt: change && moment(change.at).text,
    metadata: readMetadata(deliveries[0]?.metadata),
    counts: {
      passages: await countUpTo(view, passagesIn(view, name)),
      facts: await countUpTo(view, view.open("facts").where("source", "=", name)),
    },
  };
}
