import { z } from "zod";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { changesById, rootOf } from "../../graph/journal.ts";
import type { Change, Entity, Fact, Passage, Span } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { factSchema, type ShownFact, showFacts } from "../../knowledge/facts/present.ts";
import { versionField, versionOfFact } from "../../knowledge/review/versions.ts";
import { blanked } from "../../knowledge/sources/masks.ts";

/** Characters shown on each side of a quote. */
const CONTEXT = 240;
/** The operations that extraction's jobs are journalled as. */
const EXTRACTING = /^(?:extraction|deduplication)(?:_|$)/;

export const excerpt = z.object({
  id: z.string().describe("The passage's id"),
  source: z.string(),
  ref: z.string().optional(),
  speaker: z.string().optional(),
  date: z.string().optional(),
  text: z.string().describe("The quote, with the words around it"),
  start: z.int().describe("Where the quote begins in text, in UTF-16 units"),
  end: z.int(),
});
type Excerpt = z.output<typeof excerpt>;

export const tracedFact = factSchema.extend({
  version: versionField,
  connection: z.string(),
  change: z.string().describe("The change that wrote it"),
  extracted: z.boolean().optional().describe("Drawn from its source by an extractor, as part of that change"),
  confidence: z.number().optional().describe("From 0 to 1, if its writer said how sure it was"),
  passage: excerpt.optional(),
});
export type TracedFact = z.output<typeof tracedFact>;

/** Facts with the connection that wrote each, and the passage that it quotes. */
export async function traceFacts(view: View, facts: readonly Fact[], known: Entity[] = []): Promise<TracedFact[]> {
  const shown = await showFacts(view, facts, known);
  const changes = byId(await changesById(view, distinct(facts.map((fact) => fact.learned_in))));
  const evidence = (await view.find("evidence", "fact_id", idsOf(facts))).sort((a, b) => a.id - b.id);
  const excerpts = await excerptsOf(view, evidence);
  const cited = groupBy(evidence, (row) => row.fact_id);
  return facts.map((fact, index) => {
    const own = shown[index] as ShownFact;
    const change = changes.get(fact.learned_in);
    const passages = (cited.get(fact.id) ?? []).flatMap((span) => excerpts.get(span) ?? []);
    return {
      ...own,
      version: versionOfFact(own),
      connection: change?.connection ?? "",
      ...originOf(view, fact.learned_in, change),
      confidence: confidenceIn(fact.properties),
      passage: passages.find(({ source }) => source === own.source) ?? passages[0],
    };
  });
}

/** The change that users see for the batch that wrote something. */
export function originOf(view: View, batch: number, change?: Change): Pick<TracedFact, "change" | "extracted"> {
  return {
    change: view.publicId("change", change ? rootOf(change) : batch),
    extracted: (change && EXTRACTING.test(change.operation)) || undefined,
  };
}

export function confidenceIn(properties: string | null): number | undefined {
  const confidence: unknown = properties && JSON.parse(properties)?.confidence;
  return typeof confidence === "number" && confidence >= 0 && confidence <= 1 ? confidence : undefined;
}

export async function excerptsOf(view: View, spans: readonly Span[]): Promise<Map<Span, Excerpt>> {
  const passages = byId(await view.find("passages", "id", distinct(spans.map((span) => span.passage_id))));
  const sources = byId(await view.find("sources", "id", distinct([...passages.values()].map((row) => row.source_id))));
  const masks = groupBy(await view.find("masks", "passage_id", [...passages.keys()]), (mask) => mask.passage_id);
  const excerpts = new Map<Span, Excerpt>();
  for (const span of spans) {
    const passage = passages.get(span.passage_id);
    const source = passage && sources.get(passage.source_id);
    if (!source) continue;
    const { span_start: start, span_end: end } = span;
    const around = blanked(passage.text, masks.get(passage.id) ?? []);
    const before = start > CONTEXT ? `…${around.slice(start - CONTEXT, start)}` : around.slice(0, start);
    const after = around.length - end > CONTEXT ? `${around.slice(end, end + CONTEXT)}…` : around.slice(end);
    excerpts.set(span, {
      ...passageHeading(view, passage),
      source: source.name,
      text: (before + passage.text.slice(start, end) + after).toWellFormed(),
      start: before.length,
      end: before.length + end - start,
    });
  }
  return excerpts;
}

export function passageHeading(view: View, passage: Passage): Pick<Excerpt, "id" | "ref" | "speaker" | "date"> {
  const { id, ref, speaker, date } = passage;
  return {
    id: view.publicId("passage", id),
    ref: ref ?? undefined,
    speaker: speaker ?? undefined,
    date: date ?? undefined,
  };
}
