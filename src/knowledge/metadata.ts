// An application's own JSON on facts and sources. Cairn gives it back and filters by it, but never reads meaning into it.
import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { z } from "zod";
import { byId, distinct, idsOf } from "../base/lists.ts";
import type { Span } from "../graph/schema.ts";
import type { Rows, View } from "../graph/view.ts";
import { isRecord } from "../ops/arguments.ts";

/** A query looks for so many of a filter's values. The others are only compared afterwards. */
const MOST_SOUGHT = 8;

export const METADATA_HELD = "Only the owner can change its metadata.";

const object = z.record(z.string(), z.unknown());
export type Metadata = z.output<typeof object>;

export const metadataField = object
  .meta({ description: "Your own JSON object, to get back and filter by", limit: "metadata", redacted: true })
  .optional()
  .meta({ unlisted: true });

export const metadataFilter = object
  .meta({ description: "Only facts and passages whose metadata has all of this", limit: "metadata" })
  .optional()
  .meta({ unlisted: true });

export const shownMetadata = object.optional().meta({ unlisted: true });

export const storedMetadata = (metadata: Metadata = {}): string | null =>
  Object.keys(metadata).length > 0 ? JSON.stringify(metadata) : null;

export const readMetadata = (stored: string | null | undefined): Metadata | undefined =>
  stored ? JSON.parse(stored) : undefined;

/** The keys of all of them, each with the last value given. The first is returned as it is if that changes nothing. */
export function overlaid(own: string | null, ...later: (string | null | undefined)[]): string | null {
  if (!later.some(Boolean)) return own;
  const all = Object.fromEntries([own, ...later].flatMap((one) => Object.entries(readMetadata(one) ?? {})));
  return isDeepStrictEqual(all, readMetadata(own)) ? own : storedMetadata(all);
}

/** An object has some of its keys, and a list has each of its items and any selection of them. */
function has(value: unknown, wanted: unknown): boolean {
  if (Array.isArray(value)) return [wanted].flat().every((one) => value.some((item) => has(item, one)));
  if (!isRecord(value) || !isRecord(wanted)) return value === wanted;
  return Object.entries(wanted).every(([key, one]) => Object.hasOwn(value, key) && has(value[key], one));
}

export const matches = (stored: string | null, wanted: Metadata): boolean => has(readMetadata(stored), wanted);

const leavesOf = (value: unknown): unknown[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [value];

/** SQL only narrows the rows down by their text, since the two databases compare JSON differently. */
async function matching(view: View, table: "facts" | "sources", wanted: Metadata): Promise<number[]> {
  let rows = (view.open(table) as Rows<"facts">).where("metadata", "is not", null);
  for (const leaf of distinct(leavesOf(wanted).map((one) => JSON.stringify(one))).slice(0, MOST_SOUGHT))
    rows = rows.where(sql<boolean>`replace(metadata, ${leaf}, '') <> metadata`);
  const found = await rows.clearSelect().select(["id", "metadata"]).execute();
  return idsOf(found.filter(({ metadata }) => matches(metadata, wanted)));
}

/** The ids of the facts and passages that pass a filter. */
export async function withMetadata(view: View, wanted: Metadata): Promise<number[]> {
  const deliveries = await matching(view, "sources", wanted);
  const passages = view.open("passages").clearSelect().select("id").where("source_id", "in", deliveries);
  return [...(await matching(view, "facts", wanted)), ...idsOf(deliveries.length > 0 ? await passages.execute() : [])];
}

/** By passage, the metadata of the delivery that it came in. */
export async function metadataOfQuoted(view: View, spans: readonly Span[]): Promise<Map<number, string | null>> {
  if (spans.length === 0) return new Map();
  const passages = await view.find("passages", "id", distinct(spans.map((span) => span.passage_id)));
  const deliveries = byId(await view.find("sources", "id", distinct(passages.map((row) => row.source_id))));
  return new Map(passages.map(({ id, source_id }) => [id, deliveries.get(source_id)?.metadata ?? null]));
}
