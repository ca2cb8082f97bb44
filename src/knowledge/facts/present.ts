import { z } from "zod";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { excerpt, indent, quoted } from "../../base/text.ts";
import { localDay, moment } from "../../base/time.ts";
import { endOf, endsOf, startOf } from "../../graph/facts.ts";
import { changesById } from "../../graph/journal.ts";
import { type Entity, type Fact, STANDINGS, UNREVIEWED } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { writerOf } from "../changes/writers.ts";
import { readMetadata, shownMetadata } from "../metadata.ts";
import { newerOf } from "../pairs/unsettled.ts";
import { lostQuotesOf, QUOTE_GONE } from "../sources/lost-quotes.ts";

export const outdatedByField = z.string().optional().describe("A newer fact that may have replaced this one: a guess");

export const ruleField = z.literal(true).optional().describe("A standing instruction or constraint");

export const RELAYED = "first said by an assistant or tool";

/** Such words may be a guess, until the owner keeps the fact. */
const isRelayed = ({ properties, standing }: Fact): boolean =>
  standing === UNREVIEWED && properties !== null && JSON.parse(properties).relayed === true;

export const outdatedNote = (id: string | undefined): string | undefined => id && `may be outdated by ${id}`;

/** By id, the public id of the fact that may outdate each. */
export async function outdatedByOf(view: View, facts: readonly Fact[]): Promise<Map<number, string>> {
  return new Map([...(await newerOf(view, facts))].map(([id, newer]) => [id, view.publicId("fact", newer.id)]));
}

export const factSchema = z.object({
  id: z.string(),
  about: z.string(),
  text: z.string().optional(),
  relation: z.string().optional(),
  to: z.string().optional(),
  validFrom: z.string().optional(),
  validUntil: z.string().optional(),
  upcoming: z.boolean().optional().describe("It has not begun yet"),
  ended: z.boolean().optional().describe("It no longer holds"),
  source: z.string().optional(),
  ref: z.string().optional(),
  quote: z.string().optional(),
  unverifiedQuote: z.boolean().optional(),
  quoteGone: z.literal(true).optional().describe("Its source no longer has the words that it quoted"),
  relayed: z.literal(true).optional().describe("It was drawn from the words of an assistant or a tool"),
  writer: z.string(),
  learnedAt: z.string(),
  standing: z.enum(STANDINGS),
  rule: ruleField,
  outdatedBy: outdatedByField,
  metadata: shownMetadata,
});

export type ShownFact = z.output<typeof factSchema>;

interface Citation {
  source: string;
  ref?: string;
  quote: string;
}

/** Facts as callers see them, in the order given. */
export async function showFacts(
  view: View,
  facts: readonly Fact[],
  known: Iterable<Entity> = [],
): Promise<ShownFact[]> {
  const entities = await endsOf(view, facts, known);
  const changes = byId(await changesById(view, distinct(facts.map((fact) => fact.learned_in))));
  const citations = await citationsOf(view, facts);
  const outdatedBy = await outdatedByOf(view, facts);
  const lost = await lostQuotesOf(view, facts);
  return facts.map((fact) => {
    const change = changes.get(fact.learned_in);
    const cited = citations.get(fact.id) ?? [];
    const citation =
      cited.find(({ source }) => source === fact.source) ?? (fact.source === null ? cited[0] : undefined);
    return {
      id: view.publicId("fact", fact.id),
      about: entities.get(fact.subject_id)?.name ?? "",
      text: fact.text ?? undefined,
      relation: fact.predicate ?? undefined,
      to: fact.object_id === null ? undefined : entities.get(fact.object_id)?.name,
      validFrom: fact.valid_from ?? undefined,
      validUntil: fact.valid_until ?? undefined,
      upcoming: startOf(fact) > view.now || undefined,
      ended: endOf(fact) <= view.now || undefined,
      source: fact.source ?? undefined,
      ...citation,
      unverifiedQuote: fact.unverified_quote === 1 || undefined,
      quoteGone: lost.has(fact.id) || undefined,
      relayed: isRelayed(fact) || undefined,
      writer: change ? writerOf(change) : "",
      learnedAt: moment(change?.at ?? 0).text,
      standing: STANDINGS[fact.standing] ?? "unreviewed",
      rule: fact.rule === 1 || undefined,
      outdatedBy: outdatedBy.get(fact.id),
      metadata: readMetadata(fact.metadata),
    };
  });
}

async function citationsOf(view: View, facts: readonly Fact[]): Promise<Map<number, Citation[]>> {
  const evidence = await view.find("evidence", "fact_id", idsOf(facts));
  const passages = byId(await view.find("passages", "id", distinct(evidence.map((row) => row.passage_id))));
  const sources = byId(await view.find("sources", "id", distinct([...passages.values()].map((row) => row.source_id))));
  const citations = new Map<number, Citation[]>();
  for (const [fact, rows] of groupBy(
    evidence.sort((a, b) => a.id - b.id),
    (row) => row.fact_id,
  )) {
    const cited = rows.flatMap(({ passage_id, span_start, span_end }) => {
      const passage = passages.get(passage_id);
      const source = passage && sources.get(passage.source_id);
      if (!source) return [];
      return {
        source: source.name,
        ref: passage.ref ?? undefined,
        quote: excerpt(passage.text.slice(span_start, span_end), 400),
      };
    });
    citations.set(fact, cited);
  }
  return citations;
}

export function sentence(fact: Pick<ShownFact, "about" | "text" | "relation" | "to">): string {
  return fact.text === undefined ? `${fact.about} -${fact.relation}-> ${fact.to}` : `${fact.about}: ${fact.text}`;
}

/** When a fact holds, for the details of its line. */
export function periodDetails(fact: Pick<ShownFact, "validFrom" | "validUntil" | "upcoming" | "ended">): string[] {
  return [
    fact.upcoming && "upcoming",
    fact.ended && "ended",
    fact.validFrom && `from ${fact.validFrom}`,
    fact.validUntil && `until ${fact.validUntil}`,
  ].flatMap((detail) => detail || []);
}

export function factLine(fact: ShownFact): string {
  const details = [
    fact.rule && "rule",
    outdatedNote(fact.outdatedBy),
    ...periodDetails(fact),
    fact.source && `source ${fact.source}${fact.ref ? ` ${fact.ref}` : ""}`,
    fact.quote && `quoting ${quoted(fact.quote)}`,
    fact.quoteGone && QUOTE_GONE,
    fact.relayed && RELAYED,
    fact.unverifiedQuote && "quote not found in source",
    `by ${fact.writer} ${localDay(fact.learnedAt)}`,
    fact.standing !== "unreviewed" && fact.standing,
  ];
  return indent(`[${fact.id}] ${fact.text ?? sentence(fact)} (${details.filter(Boolean).join("; ")})`);
}

/** The kind of triple that an extractor took a relation for. */
export function tripleTypeOf({ properties }: Partial<Pick<Fact, "properties">> = {}): string | undefined {
  return properties ? /"tripleType":"(\w+)"/.exec(properties)?.[1] : undefined;
}
