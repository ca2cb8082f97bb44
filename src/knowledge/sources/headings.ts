// Where a passage stands in its document.
import { z } from "zod";
import { append, byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { masked } from "../../base/secrets.ts";
import { excerpt } from "../../base/text.ts";
import type { Passage, Span } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";

const HEADING_LINE = /^ {0,3}#{1,6}[ \t].*|^.+(?=\n {0,3}(?:=+|-+)[ \t]*$)/gm;
const LONGEST_SHOWN = 60;

export const layoutSchema = z.object({
  headings: z.array(z.string()).optional().describe("Those that a passage stands under, outermost first"),
  firstLine: z.int().optional().describe("Of its document, from 1"),
  lastLine: z.int().optional(),
});
export type Layout = z.output<typeof layoutSchema>;

export function storedHeadings({ headings }: Passage): string[] {
  const parsed: unknown = headings && JSON.parse(headings);
  return Array.isArray(parsed) ? parsed.map(String) : [];
}

/** Those of a passage's headings that are written in it, on a line that one of the spans touches. */
export function headingsTouched(passage: Passage, spans: readonly Omit<Span, "passage_id">[]): string[] {
  const touched = [...passage.text.matchAll(HEADING_LINE)].filter(({ 0: line, index }) =>
    spans.some(({ span_start, span_end }) => span_start < index + line.length && index < span_end),
  );
  return storedHeadings(passage).filter((heading) =>
    touched.some(([line]) => (heading.match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => line.includes(word))),
  );
}

/** The headings that these masks cover, by the name of their source. */
export async function headingsMasked(view: View, masks: readonly Span[]): Promise<Map<string, string[]>> {
  const byPassage = groupBy(masks, (mask) => mask.passage_id);
  const passages = await view.find("passages", "id", [...byPassage.keys()]);
  const sources = byId(await view.find("sources", "id", distinct(passages.map((row) => row.source_id))));
  const covered = new Map<string, string[]>();
  for (const passage of passages)
    for (const heading of headingsTouched(passage, byPassage.get(passage.id) ?? []))
      append(covered, sources.get(passage.source_id)?.name ?? "", heading);
  return covered;
}

/** For these passages. A heading whose words were forgotten is left out of all that stand under it. */
export async function layoutsOf(view: View, passages: readonly Passage[]): Promise<(passage: Passage) => Layout> {
  const headed = distinct(passages.flatMap((row) => (row.headings === null ? [] : row.source_id)));
  const any = headed.length > 0 && (await view.open("masks").limit(1).executeTakeFirst());
  const sources = byId(any ? await view.find("sources", "id", headed) : []);
  const deliveries = await view.find("sources", "name", distinct([...sources.values()].map(({ name }) => name)));
  const theirs = view.open("passages").clearSelect().select("id").where("source_id", "in", idsOf(deliveries));
  const masks = any ? await view.open("masks").where("passage_id", "in", theirs).execute() : [];
  const covered = await headingsMasked(view, masks);
  return (passage) => {
    const hidden = covered.get(sources.get(passage.source_id)?.name ?? "") ?? [];
    const headings = storedHeadings(passage).filter((heading) => !hidden.includes(heading));
    return {
      headings: headings.length > 0 ? headings : undefined,
      firstLine: passage.first_line ?? undefined,
      lastLine: passage.last_line ?? undefined,
    };
  };
}

/** `under Deploys > Rollback, lines 12-18` */
export function layoutNote({ headings = [], firstLine, lastLine }: Layout): string | undefined {
  const path = headings.map((heading) => excerpt(masked(heading), LONGEST_SHOWN)).join(" > ");
  const lines = firstLine === lastLine ? `line ${firstLine}` : `lines ${firstLine}-${lastLine}`;
  return [path && `under ${path}`, firstLine && lines].filter(Boolean).join(", ") || undefined;
}
