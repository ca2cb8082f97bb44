import { sql } from "kysely";
import { z } from "zod";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { indent } from "../../base/text.ts";
import type { Passage, Span } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { factLine, factSchema, showFacts } from "../../knowledge/facts/present.ts";
import { layoutNote, layoutSchema, layoutsOf } from "../../knowledge/sources/headings.ts";
import { blanked } from "../../knowledge/sources/masks.ts";
import { passagesIn, passagesNear, positionOf, unknownSource } from "../../knowledge/sources/read.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { confidenceIn, excerpt, passageHeading, tracedFact, traceFacts } from "./facts.ts";
import { cut, DEFAULT_LIMIT, pageInput, WINDOW } from "./pages.ts";
import { describeSource, sourceHeading, sourceLine } from "./sources.ts";

const span = z.object({ start: z.int(), end: z.int() });

const shownPassage = excerpt.pick({ id: true, ref: true, speaker: true, date: true }).extend({
  text: z.string(),
  ...layoutSchema.shape,
  facts: z
    .array(tracedFact.pick({ confidence: true }).extend(factSchema.shape).extend(span.shape))
    .describe("Each with the span of text that it quotes"),
  masked: z.array(span).describe("Words that recall hides. Only the owner can read them here"),
});

/** An order that no index gives, so that the planner seeks the source's rows and does not walk the project's. */
const ID = sql<number>`id + 0`;

export const source = defineOp({
  name: "source",
  summary: "Show one source: its passages in order, with the facts drawn from each.",
  access: "reader",
  cli: { unlisted: true, args: ["name"], examples: ["handbook", "handbook --show facts"] },
  input: z.object({
    name: z.string(),
    show: z.enum(["passages", "facts"]).optional().describe("With facts, every fact that names it, quoting or not"),
    at: z.string().optional().describe("A passage's id. If the first page would not hold it, begin there"),
    ...pageInput,
  }),
  output: sourceHeading.extend({
    earlier: z.boolean().optional().describe("Passages before at were left out"),
    passages: z.array(shownPassage),
    facts: z.array(tracedFact),
    cursor: cursorField,
  }),

  async run({ name, show = "passages", at, limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    const [from = 0] = page.from;
    const size = { asked: limit + 1, limit };
    return context.graph.read(async (view) => {
      const heading = await describeSource(view, name);
      if (heading.addedAt === undefined && heading.counts.facts.count === 0) throw unknownSource(name);
      if (show === "facts") {
        const named = view.open("facts").where("source", "=", name).where(ID, ">=", from);
        const { items, next } = cut(await named.orderBy(ID).limit(size.asked).execute(), size);
        const facts = await traceFacts(view, items);
        return { ...heading, passages: [], facts, cursor: next && page.more("facts", [next.id]) };
      }
      const pageFrom = async (position: number[]): Promise<{ items: Passage[]; next?: Passage }> =>
        cut(await passagesNear(view, name, "from", position, size.asked), size);
      const first = await pageFrom(page.from);
      const id = (cursor === undefined && view.parseId("passage", at ?? "")) || 0;
      const wanted = await passagesIn(view, name).where("id", "=", id).executeTakeFirst();
      const earlier = (wanted && !idsOf(first.items).includes(id)) || undefined;
      const { items, next } = wanted && earlier ? await pageFrom(positionOf(wanted)) : first;
      const passages = await showPassages(view, items, context.caller.role === "owner");
      return { ...heading, earlier, passages, facts: [], cursor: next && page.more("passages", positionOf(next)) };
    });
  },

  text: (result) =>
    [
      sourceLine(result),
      ...result.passages.flatMap(({ id, speaker, text, facts, ...layout }) => [
        indent(
          `[${id}] ${speaker ? `${speaker}: ` : ""}${text}${layoutNote(layout) ? ` (${layoutNote(layout)})` : ""}`,
        ),
        ...facts.map((fact) => `  ${factLine(fact)}`),
      ]),
      ...result.facts.map(factLine),
    ].join("\n"),
});

async function showPassages(
  view: View,
  passages: Passage[],
  unmasked: boolean,
): Promise<z.output<typeof shownPassage>[]> {
  const ids = idsOf(passages);
  const evidence = await view.open("evidence").where("passage_id", "in", ids).limit(WINDOW).execute();
  const facts = await view.find("facts", "id", distinct(evidence.map((row) => row.fact_id)));
  const shown = new Map((await showFacts(view, facts)).map((fact) => [fact.id, fact]));
  const stored = byId(facts);
  evidence.sort((a, b) => a.span_start - b.span_start || a.id - b.id);
  const drawn = groupBy(evidence, (row) => row.passage_id);
  const masks = groupBy(await view.find("masks", "passage_id", ids), (mask) => mask.passage_id);
  const spanOf = ({ span_start, span_end }: Span): z.output<typeof span> => ({ start: span_start, end: span_end });
  const layoutOf = await layoutsOf(view, passages);
  return passages.map((passage) => {
    const hidden = masks.get(passage.id) ?? [];
    return {
      ...passageHeading(view, passage),
      ...layoutOf(passage),
      text: unmasked ? passage.text : blanked(passage.text, hidden),
      facts: (drawn.get(passage.id) ?? []).flatMap((row) => {
        const fact = shown.get(view.publicId("fact", row.fact_id));
        const confidence = confidenceIn(stored.get(row.fact_id)?.properties ?? null);
        return fact ? { ...fact, confidence, ...spanOf(row) } : [];
      }),
      masked: hidden.map(spanOf),
    };
  });
}
