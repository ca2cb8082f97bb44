import { sql } from "kysely";
import { z } from "zod";
import { byId, distinct, idsOf } from "../../base/lists.ts";
import { excerpt, indent } from "../../base/text.ts";
import { columnsWith, type TableDefinition } from "../../db/table.ts";
import {
  cell,
  cells,
  isVersioned,
  onlyMoved,
  type Surroundings,
  type Version,
  type VersionedTable,
  versionedTables,
} from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import { disclosed } from "./disclosure.ts";

const state = z.object({ text: z.string(), details: z.array(z.string()).describe("Such as dates, standing and tags") });
type State = z.output<typeof state>;

const kinds: string[] = [];

/** The catalog calls this with its tables, before any schema is read. */
export function offerDifferencesIn(tables: readonly TableDefinition[]): void {
  kinds.push(...distinct(tables.filter(isVersioned).map(({ history }) => history?.kind)));
}

export const difference = z.object({
  kind: z.lazy(() => z.enum(kinds)),
  id: z.string().optional(),
  about: z.string().optional().describe("The entity that it concerns"),
  before: state.optional().describe("Absent if it was added"),
  after: state.optional().describe("Absent if it was removed"),
});
export type Difference = z.output<typeof difference>;

/** An order that no index gives, so that the planner seeks the change's rows and does not walk the project's. */
const ID = sql<number>`id + 0`;

/**
 * What some changes, oldest first, did to each row, with texts cut to `length`, in all tables or `only` one.
 * `next` is the change, table and row to go on from.
 */
export async function differencesOf(
  view: View,
  changes: readonly number[],
  { limit, length, only }: { limit: number; length: number; only?: string },
  [fromChange = 0, fromTable = 0, fromId = 0]: readonly number[] = [],
): Promise<{ differences: Difference[]; next?: number[] }> {
  const differences: Difference[] = [];
  let room = limit;
  for (const change of changes.filter((id) => id >= fromChange)) {
    for (const [index, table] of versionedTables(view.session).entries()) {
      if (!table.history || (only && table.name !== only) || (change === fromChange && index < fromTable)) continue;
      const versions = view
        .versions(table.name)
        .where(ID, ">=", change === fromChange && index === fromTable ? fromId : 0)
        .orderBy(ID)
        .limit(room + 1);
      const added = await versions.where("added_in", "=", change).execute();
      const closed = await versions.where("removed_in", "=", change).execute();
      const ids = distinct(idsOf([...added, ...closed])).sort((a, b) => a - b);
      const [before, after] = [byId(await disclosed(view, table, closed)), byId(await disclosed(view, table, added))];
      const pairs = ids.slice(0, room).map((id) => ({ id, before: before.get(id), after: after.get(id) }));
      differences.push(...(await describe(view, table, change, pairs, length)));
      const unread = ids[room];
      if (unread !== undefined) return { differences, next: [change, index, unread] };
      room -= ids.length;
    }
  }
  return { differences };
}

async function describe(
  view: View,
  table: VersionedTable,
  change: number,
  pairs: { id: number; before?: Version; after?: Version }[],
  length: number,
): Promise<Difference[]> {
  if (pairs.length === 0 || !table.history) return [];
  const { kind, id: idKind, about, describe: say } = table.history;
  const [entity] = table.references.find(([, target]) => target === "entities") ?? [];
  const at = await surroundings(view, table, distinct(pairs.flatMap(({ before, after }) => [before, after])));
  const [earlier, later] = [at(change - 1), at(change)];
  function stateOf(row: Version | undefined, then: Surroundings): State | undefined {
    const [text, ...details] = (row && say(row, then)) ?? [];
    if (text === undefined) return undefined;
    return { text: excerpt(text, length), details: details.flatMap((detail) => detail || []) };
  }
  return pairs.flatMap(({ id, ...rows }) => {
    const [before, after] = [stateOf(rows.before, earlier), stateOf(rows.after, later)];
    if ((!before && !after) || onlyMoved(table, rows.before, rows.after)) return [];
    const row = (rows.after ?? rows.before) as Version;
    const subject = about?.(row) ?? (entity && later.name(cell(row, entity)));
    return { kind, id: idKind && view.publicId(idKind, id), about: subject, before, after };
  });
}

/** What the rows that some versions point at said after any one change. */
export async function surroundings(
  view: View,
  table: VersionedTable,
  rows: Version[],
): Promise<(change: number) => Surroundings> {
  const pointedAt = (target: string): number[] =>
    columnsWith(table, ({ reference }) => reference?.table === target && target !== table.name).flatMap(([column]) =>
      cells(rows, column),
    );
  const facts = byId(await view.versions("facts").where("id", "in", pointedAt("facts")).execute());
  const named = [...pointedAt("entities"), ...[...facts.values()].map((fact) => fact.subject_id)];
  const entities = await view.versions("entities").where("id", "in", distinct(named)).execute();
  const passages = byId(await view.versions("passages").where("id", "in", pointedAt("passages")).execute());
  entities.sort((a, b) => a.added_in - b.added_in);
  return (change) => {
    const names = byId(entities.filter((version) => version.added_in <= change));
    return {
      name: (id) => names.get(id ?? 0)?.name ?? "",
      subject: (id) => names.get(facts.get(id ?? 0)?.subject_id ?? 0)?.name ?? "",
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
