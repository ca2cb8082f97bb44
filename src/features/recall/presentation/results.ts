import { z } from "zod";
import { byId, distinct } from "../../../base/lists.ts";
import { indent } from "../../../base/text.ts";
import { iso, localDay } from "../../../base/time.ts";
import { tagsOf } from "../../../graph/entities.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Version } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { factSchema, outdatedNote, periodDetails, RELAYED, showFacts } from "../../../knowledge/facts/present.ts";
import { readMetadata } from "../../../knowledge/metadata.ts";
import { layoutNote, layoutSchema } from "../../../knowledge/sources/headings.ts";
import { QUOTE_GONE } from "../../../knowledge/sources/lost-quotes.ts";
import { toldApart, whoseField, whoseNote } from "../../../knowledge/sources/whose.ts";
import { KINDS } from "../indexes/tables.ts";
import type { Hit } from "../ranking/filter.ts";
import { whoseAre } from "../ranking/teammates.ts";
import { longBodies, startOfBody } from "./bodies.ts";

export const resultSchema = z.object({
  id: z.string(),
  kind: z.enum(KINDS),
  text: z.string(),
  about: z.string().optional(),
  relation: z.string().optional(),
  to: z.string().optional(),
  speaker: z.string().optional(),
  whose: whoseField,
  title: z.string().optional(),
  source: z.string().optional(),
  ref: z.string().optional(),
  ...layoutSchema.shape,
  date: z.string().optional().describe("When a passage was written, or a fact began to hold"),
  ...factSchema.pick({
    validUntil: true,
    upcoming: true,
    ended: true,
    learnedAt: true,
    outdatedBy: true,
    quoteGone: true,
    relayed: true,
    rule: true,
    metadata: true,
  }).shape,
  removedAt: z.string().optional().describe("Since when a passage is no longer in its source"),
  project: z.string().optional().describe("Set if it comes from another project; pass it when using the id"),
  why: z.string(),
});

export type Result = z.output<typeof resultSchema>;

type Shown = Pick<Hit, "document" | "why" | "removedAt">;

export async function showResults(view: View, found: readonly Shown[]): Promise<Result[]> {
  const facts = found.flatMap(({ document }) => (document.kind === "fact" ? document : []));
  const ends = facts.flatMap(({ entity, object }) => (object ? [entity, object] : entity));
  const shownFacts = new Map(
    (
      await showFacts(
        view,
        facts.map(({ fact }) => fact),
        ends,
      )
    ).map((fact) => [fact.id, fact]),
  );
  const bodies = await longBodies(view, facts);
  const firstStored = await whenFirstStored(
    view,
    found.map(({ document }) => document),
  );
  const others = await whoseAre(
    view,
    found.map(({ document }) => document),
  );

  return found.map(({ document, why, removedAt }): Result => {
    const { kind } = document;
    const whose = others.get(document.id);
    const id = view.publicId(kind, document.id);
    const learnedAt = shownFacts.get(id)?.learnedAt ?? iso(firstStored.get(document.id) ?? 0);
    if (kind === "passage") {
      const { passage, shown, source, title, layout } = document;
      const { speaker, ref, date } = passage;
      return {
        id,
        kind,
        text: shown,
        speaker: speaker ?? undefined,
        whose,
        title,
        source,
        ref: ref ?? undefined,
        ...layout,
        date: date ?? undefined,
        learnedAt,
        metadata: readMetadata(document.metadata),
        removedAt: removedAt === undefined ? undefined : iso(removedAt),
        why,
      };
    }
    const { name, type } = document.entity;
    if (kind === "entity") {
      const text = [`${name} (${type})`, ...tagsOf(document.entity).map((tag) => `#${tag}`)].join(" ");
      return { id, kind, text, about: name, whose, learnedAt, why };
    }
    const {
      text,
      relation,
      to,
      source,
      ref,
      validFrom,
      validUntil,
      upcoming,
      ended,
      outdatedBy,
      quoteGone,
      relayed,
      rule,
      metadata,
    } = shownFacts.get(id) ?? {};
    return {
      id,
      kind,
      text: bodies.has(document.id) ? startOfBody(document.text) : (text ?? `${name} ${relation} ${to}`),
      about: name,
      whose,
      relation,
      to,
      source,
      ref,
      date: validFrom,
      validUntil,
      upcoming,
      ended,
      learnedAt,
      outdatedBy,
      quoteGone,
      relayed,
      rule,
      metadata,
      why,
    };
  });
}

/** For the entities and passages, by id. */
export async function whenFirstStored(
  view: View,
  found: readonly Pick<Hit["document"], "id" | "kind">[],
): Promise<Map<number, number>> {
  const versions: Version[] = [];
  for (const [kind, table] of [
    ["entity", "entities"],
    ["passage", "passages"],
  ] as const) {
    const ids = found.flatMap((one) => (one.kind === kind ? one.id : []));
    if (ids.length > 0)
      versions.push(
        ...(await view
          .versions(table as "entities")
          .where("id", "in", ids)
          .execute()),
      );
  }
  const changes = byId(await changesById(view, distinct(versions.map(({ added_in }) => added_in))));
  const latestFirst = versions.sort((a, b) => b.added_in - a.added_in);
  return new Map(latestFirst.map(({ id, added_in }) => [id, changes.get(added_in)?.at ?? 0]));
}

export function resultLine({
  id,
  kind,
  text,
  about,
  relation,
  speaker,
  whose,
  title,
  source,
  ref,
  headings,
  firstLine,
  lastLine,
  date,
  learnedAt,
  outdatedBy,
  quoteGone,
  relayed,
  removedAt,
  rule,
  project,
  why,
  ...period
}: Result): string {
  const lead = kind === "fact" && relation === undefined ? about : speaker;
  const details = [
    whoseNote(whose),
    rule && "rule",
    outdatedNote(outdatedBy),
    quoteGone && QUOTE_GONE,
    relayed && RELAYED,
    removedAt && `no longer in the source since ${localDay(removedAt)}`,
    project && `project ${project}`,
    source && [`source ${source}`, ref, title && JSON.stringify(title)].filter(Boolean).join(" "),
    layoutNote({ headings, firstLine, lastLine }),
    ...(kind === "fact" ? periodDetails({ ...period, validFrom: date }) : [date]),
    (kind === "fact" || !date) && `learned ${localDay(learnedAt)}`,
    why,
  ];
  return indent(`[${id}] ${lead ? `${toldApart(lead, whose)}: ` : ""}${text} (${details.filter(Boolean).join("; ")})`);
}
