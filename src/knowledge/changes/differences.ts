import { sql } from "kysely";
import { z } from "zod";
import { byId, distinct } from "../../base/lists.ts";
import { clip, indent } from "../../base/text.ts";
import { tagsOf } from "../../graph/entities.ts";
import { type Span, STANDINGS, type Statement, type Table, type Version, type Versioned } from "../../graph/schema.ts";
import type { IdKind, View } from "../../graph/view.ts";
import { sentence } from "../facts/present.ts";
import { SAY_STUDY } from "./study-rows.ts";

const state = z.object({ text: z.string(), details: z.array(z.string()).describe("Such as dates, standing and tags") });
type State = z.output<typeof state>;

export const difference = z.object({
  kind: z.enum([
    "entity",
    "alias",
    "fact",
    "source",
    "passage",
    "proposal",
    "rejection",
    "quote",
    "mask",
    "topic",
    "progress",
    "review",
    "misconception",
    "settings",
    "node",
    "variable",
  ]),
  id: z.string().optional(),
  about: z.string().optional().describe("The entity that it concerns"),
  before: state.optional().describe("Absent if it was added"),
  after: state.optional().describe("Absent if it was removed"),
});
export type Difference = z.output<typeof difference>;

/** What the rows that a version points at said at the time. */
interface Surroundings {
  name(entity: number | null): string;
  words(span: Span): string;
}

interface Reading<Row> {
  kind: Difference["kind"];
  id?: IdKind;
  about?(row: Row, then: Surroundings): string;
  /** The text, then any details. Undefined for a row that users do not see. */
  say(row: Row, then: Surroundings): [string, ...(string | false | null)[]] | undefined;
}

function stated({ about, text, predicate, object }: Statement): string {
  return sentence({ about, text: text ?? undefined, relation: predicate ?? "", to: object ?? "" });
}

function studied<Row extends { entity_id: number }>(
  kind: Difference["kind"],
  say: (row: Row, topic: string) => ReturnType<Reading<Row>["say"]>,
): Reading<Row> {
  return {
    kind,
    about: (row, then) => then.name(row.entity_id),
    say: (row, then) => say(row, then.name(row.entity_id)),
  };
}

/** A table that is left out is not shown: a concept appears as its entity. */
const READINGS: { [T in Table]?: Reading<Versioned[T]> } = {
  entities: {
    kind: "entity",
    id: "entity",
    about: (row) => row.name,
    say: (row) => (row.hidden ? undefined : [row.name, row.type, ...tagsOf(row).map((tag) => `#${tag}`)]),
  },
  aliases: {
    kind: "alias",
    about: (row, then) => then.name(row.entity_id),
    say: (row, then) => [`${row.name} is another name for ${then.name(row.entity_id)}`],
  },
  facts: {
    kind: "fact",
    id: "fact",
    about: (row, then) => then.name(row.subject_id),
    say: (row, then) => [
      sentence({
        about: then.name(row.subject_id),
        text: row.text ?? undefined,
        relation: row.predicate ?? "",
        to: then.name(row.object_id),
      }),
      row.valid_from && `from ${row.valid_from}`,
      row.valid_until && `until ${row.valid_until}`,
      row.source && `source ${row.source}`,
      row.unverified_quote === 1 && "quote not found in source",
      STANDINGS[row.standing] ?? null,
    ],
  },
  proposals: {
    kind: "proposal",
    id: "fact",
    say: (row) => [
      stated(row),
      row.valid_from && `from ${row.valid_from}`,
      row.valid_until && `until ${row.valid_until}`,
      row.source && `source ${row.source}`,
    ],
  },
  rejections: { kind: "rejection", id: "fact", say: (row) => [stated(row), row.reason] },
  sources: { kind: "source", say: (row) => [row.name, row.title] },
  passages: { kind: "passage", id: "passage", say: (row) => [row.text, row.speaker, row.date] },
  evidence: { kind: "quote", say: (row, then) => [then.words(row)] },
  masks: { kind: "mask", say: (row, then) => [then.words(row), "hidden from recall"] },
  topics: studied("topic", SAY_STUDY.topics),
  progress: studied("progress", SAY_STUDY.progress),
  reviews: studied("review", SAY_STUDY.reviews),
  misconceptions: studied("misconception", SAY_STUDY.misconceptions),
  study_settings: { kind: "settings", say: (row) => SAY_STUDY.study_settings(row, "") },
  skill_nodes: studied("node", (row, name) => [
    name,
    row.kind.toLowerCase(),
    row.signature,
    row.extras && clip(row.extras, 500),
    `updated ${new Date(row.updated_at).toISOString()}`,
  ]),
  variables: studied("variable", (row, name) =>
    row.value === null ? [`${name}: ${row.name}`, "secret"] : [`${name}: ${row.name}=${row.value}`],
  ),
};

const READ = Object.keys(READINGS) as Table[];

/** An order that no index gives, so that the planner seeks the change's rows and does not walk the project's. */
const ID = sql<number>`id + 0`;

/**
 * What some changes, oldest first, did to each row, with texts cut to `length`.
 * `next` is the change, table and row to go on from.
 */
export async function differencesOf(
  view: View,
  changes: readonly number[],
  { limit, length }: { limit: number; length: number },
  [fromChange = 0, fromTable = 0, fromId = 0]: readonly number[] = [],
): Promise<{ differences: Difference[]; next?: number[] }> {
  const differences: Difference[] = [];
  let room = limit;
  for (const change of changes.filter((id) => id >= fromChange)) {
    for (const [index, table] of READ.entries()) {
      if (change === fromChange && index < fromTable) continue;
      const versions = view
        .versions(table as "masks")
        .where(ID, ">=", change === fromChange && index === fromTable ? fromId : 0)
        .orderBy(ID)
        .limit(room + 1);
      const added = byId(await versions.where("added_in", "=", change).execute());
      const closed = byId(await versions.where("removed_in", "=", change).execute());
      const ids = distinct([...added.keys(), ...closed.keys()]).sort((a, b) => a - b);
      const pairs = ids.slice(0, room).map((id) => ({ id, before: closed.get(id), after: added.get(id) }));
      differences.push(...(await describe(view, READINGS[table] as Reading<Version>, change, pairs, length)));
      const unread = ids[room];
      if (unread !== undefined) return { differences, next: [change, index, unread] };
      room -= ids.length;
    }
  }
  return { differences };
}

async function describe(
  view: View,
  { kind, id: idKind, about, say }: Reading<Version>,
  change: number,
  pairs: { id: number; before?: Version; after?: Version }[],
  length: number,
): Promise<Difference[]> {
  if (pairs.length === 0) return [];
  const at = await surroundings(view, distinct(pairs.flatMap(({ before, after }) => [before, after])));
  const [earlier, later] = [at(change - 1), at(change)];
  function stateOf(row: Version | undefined, then: Surroundings): State | undefined {
    const [text, ...details] = (row && say(row, then)) ?? [];
    if (text === undefined) return undefined;
    return { text: clip(text, length), details: details.flatMap((detail) => detail || []) };
  }
  return pairs.flatMap(({ id, ...rows }) => {
    const [before, after] = [stateOf(rows.before, earlier), stateOf(rows.after, later)];
    if (!before && !after) return [];
    const subject = about?.((rows.after ?? rows.before) as Version, later);
    return { kind, id: idKind && view.publicId(idKind, id), about: subject, before, after };
  });
}

async function surroundings(view: View, rows: Version[]): Promise<(change: number) => Surroundings> {
  const pointedAt = (...columns: string[]): number[] =>
    distinct(rows.flatMap((row) => columns.map((column) => row[column as keyof Version])));
  const entities = await view
    .versions("entities")
    .where("id", "in", pointedAt("subject_id", "object_id", "entity_id"))
    .execute();
  const passages = byId(await view.versions("passages").where("id", "in", pointedAt("passage_id")).execute());
  entities.sort((a, b) => a.added_in - b.added_in);
  return (change) => {
    const names = byId(entities.filter((version) => version.added_in <= change));
    return {
      name: (id) => names.get(id ?? 0)?.name ?? "",
      words: (span) => passages.get(span.passage_id)?.text.slice(span.span_start, span.span_end) ?? "",
    };
  };
}

export function differenceLines({ kind, before, after }: Difference): string[] {
  const line = (sign: string, shown: State | undefined): string[] =>
    shown
      ? [indent(`${sign} ${kind} ${shown.text}${shown.details.length > 0 ? ` (${shown.details.join("; ")})` : ""}`)]
      : [];
  return [...line("-", before), ...line("+", after)];
}
