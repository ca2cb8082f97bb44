import { setImmediate as nextTurn } from "node:timers/promises";
import { type SelectQueryBuilder, sql } from "kysely";
import type { Tables } from "../../../db/database.ts";
import type { View } from "../../../graph/view.ts";

const FIRST = 32;
const LARGEST = 1024;
/** A fact may be a megabyte long, so a batch of long ones has fewer. */
const CHARACTERS = 4_000_000;
const IDS_A_WINDOW = 10_000;

interface Sized {
  text?: string | null;
  properties?: string | null;
}

function nextSize(rows: readonly object[]): number {
  const length = (row: Sized): number => (row.text?.length ?? 0) + (row.properties?.length ?? 0);
  const characters = rows.reduce((sum: number, row) => sum + length(row), 1);
  return Math.ceil(Math.min(LARGEST, rows.length * 4, (rows.length * CHARACTERS) / characters));
}

/** Reads in batches that start small and grow, each from the last row of the one before. */
export async function* batches<Row extends object>(
  read: (last: Row | undefined, limit: number) => Promise<Row[]>,
): AsyncGenerator<Row[]> {
  for (let last: Row | undefined, limit = FIRST; ; ) {
    const rows = await read(last, limit);
    if (rows.length > 0) yield rows;
    if (rows.length < limit) return;
    last = rows.at(-1);
    limit = nextSize(rows);
  }
}

export function inOrder<Row extends { id: number }>(
  { session }: View,
  rows: SelectQueryBuilder<Tables, "entities", Row> | SelectQueryBuilder<Tables, "facts", Row>,
): AsyncIterable<Row[]> {
  // Kysely cannot call a method on a union of queries. Both tables have an id.
  const ordered = (rows as SelectQueryBuilder<Tables, "facts", Row>).orderBy(sql`id`);
  const after = (last?: Row) => ordered.where("id", ">", last?.id ?? 0);
  return batches<Row>((last, limit) => session.bulk(after(last).limit(limit)) as Promise<Row[]>);
}

export const inIdOrder = <Row extends { id: number }>(rows: Row[]): Row[] => rows.sort((a, b) => a.id - b.id);

/** The same for rows that are found by a list of keys. */
export async function* batchesFor<Key, Row extends object>(
  keys: readonly Key[],
  read: (keys: Key[]) => Promise<Row[]>,
): AsyncGenerator<Row[]> {
  for (let start = 0, limit = FIRST; start < keys.length; ) {
    const rows = await read(keys.slice(start, start + limit));
    yield rows;
    start += limit;
    if (rows.length > 0) limit = nextSize(rows);
  }
}

/** Half-open ranges that cover a project's ids, for work that SQL does alone. Other calls get a turn between them. */
export async function* windows({ project }: View): AsyncGenerator<[from: number, to: number]> {
  for (let from = 0; from <= project.counter; from += IDS_A_WINDOW) {
    if (from > 0) await nextTurn();
    yield [from, from + IDS_A_WINDOW];
  }
}
