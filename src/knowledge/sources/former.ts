// What a source no longer says. The text itself stays in the closed versions of its passages, where erase finds it.
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import type { FormerPassage, Passage, Source, Span, Version } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";

/** By id, the last version of each row, open or closed. */
export async function latest<T extends "sources" | "passages">(
  view: View,
  table: T,
  ids: readonly number[],
): Promise<Map<number, T extends "sources" ? Source : Passage>> {
  if (ids.length === 0) return new Map();
  const rows: Version[] = await view
    .versions(table as "sources")
    .where("id", "in", ids)
    .execute();
  return byId(rows.sort((a, b) => a.added_in - b.added_in)) as Map<number, never>;
}

/** The deliveries that have this name, or had it when they went. */
export async function deliveriesEver(view: View, name: string): Promise<Source[]> {
  const closed = view.versions("sources").clearSelect().select("id").where("removed_in", "is not", null);
  const rows = await latest(view, "sources", distinct(idsOf(await closed.where("name", "=", name).execute())));
  const all = byId([...rows.values(), ...(await view.find("sources", "name", [name]))]);
  return [...all.values()].filter((row) => row.name === name).sort((a, b) => a.id - b.id);
}

export async function formerRowsOf(view: View, name: string): Promise<FormerPassage[]> {
  return view.find("former_passages", "source_id", idsOf(await deliveriesEver(view, name)));
}

export async function passagesBehind(
  view: View,
  rows: readonly { passage_id: number }[],
): Promise<Map<number, Passage>> {
  return latest(view, "passages", distinct(rows.map((row) => row.passage_id)));
}

export const hiddenIn = ({ passage_id, covered }: FormerPassage): Span[] =>
  (JSON.parse(covered) as [number, number][]).map(([span_start, span_end]) => ({ passage_id, span_start, span_end }));

export const asHidden = (spans: readonly Span[]): string =>
  `[${distinct(spans.map(({ span_start, span_end }) => `[${span_start},${span_end}]`)).join(",")}]`;

export const wholeOf = ({ id, text }: Passage): Span => ({ passage_id: id, span_start: 0, span_end: text.length });

/** Hides those of the spans that lie in former passages. */
export async function hideFormer(tx: Writer, spans: readonly Span[]): Promise<void> {
  const more = groupBy(spans, (span) => span.passage_id);
  const rows = await tx.find("former_passages", "passage_id", [...more.keys()]);
  for (const row of rows)
    tx.edit("former_passages", row, { covered: asHidden([...hiddenIn(row), ...(more.get(row.passage_id) ?? [])]) });
  if (rows.length > 0) await tx.flush();
}

/** Those of some passages that are former ones, and not hidden whole. */
export async function unforgottenFormer(view: View, ids: readonly number[]): Promise<Passage[]> {
  const rows = await view.find("former_passages", "passage_id", ids);
  const passages = await passagesBehind(view, rows);
  return rows.flatMap((row) => {
    const passage = passages.get(row.passage_id);
    return !passage || hiddenIn(row).some((span) => span.span_end - span.span_start === passage.text.length)
      ? []
      : passage;
  });
}
