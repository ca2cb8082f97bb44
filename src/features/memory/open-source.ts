// What `open` does with a source: list some, read one, or read around a passage.

import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { indent, quoted } from "../../base/text.ts";
import type { Passage } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { readMetadata, shownMetadata } from "../../knowledge/metadata.ts";
import { layoutNote, layoutSchema, layoutsOf } from "../../knowledge/sources/headings.ts";
import { elided } from "../../knowledge/sources/masks.ts";
import { passagesNear, positionOf, unknownSource } from "../../knowledge/sources/read.ts";
import { toldApart, whoseField, whoseNote, whoseTurns } from "../../knowledge/sources/whose.ts";
import type { OpContext } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import type { Page } from "../../ops/paging.ts";
import { describeSource, sourceHeading, sourceLine, sourcesFrom } from "../browse/index.ts";
import { sharedGraph } from "./shared-project.ts";

const BATCH = 200;
/** How many passages are given on each side of the one asked for. */
const EACH_SIDE = 2;

const shownPassage = layoutSchema.extend({
  id: z.string(),
  text: z.string(),
  speaker: z.string().optional(),
  whose: whoseField,
  ref: z.string().optional(),
  date: z.string().optional(),
  metadata: shownMetadata,
});
type ShownPassage = z.output<typeof shownPassage>;

export const openedSources = z.object({
  sources: z
    .array(sourceHeading.extend({ project: z.string().optional().describe("Set if it is in another project") }))
    .optional()
    .describe("Those listed, or the one that was read"),
  passages: z.array(shownPassage).optional().describe("In the source's order"),
});
type Opened = z.output<typeof openedSources> & { cursor?: string };

export async function openSource(
  { source = "", around }: { source?: string; around?: string },
  page: Page,
  context: OpContext,
): Promise<Opened> {
  const graphs = distinct([context.graph, sharedGraph(context)]);
  const projects = graphs.map((graph, index) => ({ graph, project: index === 0 ? undefined : graph.scope.project }));
  for (const { graph, project } of projects) {
    const read = await graph.read((view) => (around ? readAround(view, around, page) : readSource(view, source, page)));
    if (read) return { ...read, sources: read.sources?.map((one) => ({ ...one, project })) };
  }
  if (around) throw unknownPassage(around);
  if (!source.endsWith("*")) throw unknownSource(source);

  const sources: Opened["sources"] = [];
  const [first = 0, resume = 0] = page.from;
  for (const [index, { graph, project }] of projects.entries()) {
    if (index < first) continue;
    const next = await graph.read(async (view) => {
      const rows = await sourcesFrom(view, source.slice(0, -1), index === first ? resume : 0, BATCH + 1);
      for (const [at, { id, name }] of rows.entries()) {
        const taken = at < BATCH && page.take({ ...(await describeSource(view, name)), project });
        if (!taken) return id;
        sources.push(taken);
      }
      return undefined;
    });
    if (next !== undefined) return { sources, cursor: page.more("sources", [index, next]) };
  }
  return { sources };
}

async function readSource(view: View, name: string, page: Page): Promise<Opened | undefined> {
  if ((await view.find("sources", "name", [name])).length === 0) return undefined;
  return fill(view, name, await passagesNear(view, name, "from", page.from, BATCH + 1), BATCH, page);
}

async function readAround(view: View, id: string, page: Page): Promise<Opened | undefined> {
  const [passage] = await view.find("passages", "id", distinct([view.parseId("passage", id)]));
  const [source] = passage ? await view.find("sources", "id", [passage.source_id]) : [];
  if (!passage || !source) return undefined;
  if (page.from.length > 0) return readSource(view, source.name, page);
  const before = await passagesNear(view, source.name, "before", positionOf(passage), EACH_SIDE);
  const rest = await passagesNear(view, source.name, "from", positionOf(passage), EACH_SIDE + 2);
  // Under a small budget, what comes before gives way to the passage itself.
  const heading = await describeSource(view, source.name);
  while (before.length > 0 && page.lacks([heading, await show(view, [...before, passage])]) > 0) before.shift();
  return fill(view, source.name, [...before, ...rest], before.length + EACH_SIDE + 1, page);
}

async function fill(view: View, name: string, rows: Passage[], most: number, page: Page): Promise<Opened> {
  const heading = await describeSource(view, name);
  page.spend(heading);
  const passages: ShownPassage[] = [];
  for (const shown of await show(view, rows.slice(0, most))) {
    const taken = page.take(shown);
    if (!taken) break;
    passages.push(taken);
  }
  const next = rows[passages.length];
  return { sources: [heading], passages, cursor: next && page.more("passages", positionOf(next)) };
}

async function show(view: View, passages: Passage[]): Promise<ShownPassage[]> {
  const masks = groupBy(await view.find("masks", "passage_id", idsOf(passages)), (mask) => mask.passage_id);
  const layoutOf = await layoutsOf(view, passages);
  const others = await whoseTurns(view, passages);
  const deliveries = byId(await view.find("sources", "id", distinct(passages.map((row) => row.source_id))));
  return passages.map((passage) => ({
    id: view.publicId("passage", passage.id),
    text: elided(passage.text, masks.get(passage.id) ?? []),
    ...layoutOf(passage),
    speaker: passage.speaker ?? undefined,
    whose: others.get(passage.id),
    ref: passage.ref ?? undefined,
    date: passage.date ?? undefined,
    metadata: readMetadata(deliveries.get(passage.source_id)?.metadata),
  }));
}

export function sourcesText({ sources = [], passages = [] }: Opened): string {
  const lines = [
    ...sources.map((one) => `${sourceLine(one)}${one.project ? `, project ${one.project}` : ""}`),
    ...passages.map(({ id, text, speaker, whose, ref, date, ...layout }) => {
      const details = [whoseNote(whose), layoutNote(layout), ref, date].filter(Boolean).join("; ");
      // A table or a fence keeps its form only at the start of a line.
      const gap = text.includes("\n") ? "\n" : " ";
      return indent(
        `[${id}]${details && ` (${details})`}${speaker ? ` ${toldApart(speaker, whose)}:` : ""}${gap}${text}`,
      );
    }),
  ];
  return lines.join("\n") || hint("No sources.");
}

function unknownPassage(id: string): CairnError {
  return new CairnError("unknown_id", {
    kind: "not_found",
    message: `There is no passage ${quoted(id)}. Its source may have been changed or forgotten.`,
    fix: "Give a passage's id as recall gives it now.",
  });
}
