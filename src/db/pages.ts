import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "kysely";
import { distinct } from "../base/lists.ts";
import type { Session } from "./database.ts";
import type { TableDefinition } from "./table.ts";

export type Row = Record<string, string | number | Uint8Array | null>;

const MOST_ROWS = 2000;
const MOST_BYTES = 2 ** 21;

export async function countRows(session: Session, table: string): Promise<number> {
  const { rows } = await sql<{ n: number }>`select count(*) as n from ${sql.table(table)}`.execute(session.sql);
  return rows[0]?.n ?? 0;
}

export async function firstRow(session: Session, table: string): Promise<Row | undefined> {
  return (await sql<Row>`select * from ${sql.table(table)} limit 1`.execute(session.sql)).rows[0];
}

/**
 * Every row of a table, or one project's, in the order of its key. Rows are weighed first, so that large ones make for
 * short pages. With `only`, a row has just those columns and its key.
 */
export async function* pagesOf<R extends object = Row>(
  session: Session,
  table: Pick<TableDefinition, "name" | "key">,
  project?: number,
  only?: readonly string[],
): AsyncGenerator<R[]> {
  const sample: Row | undefined = only ? {} : await firstRow(session, table.name);
  if (!sample) return;
  const wanted = only ? sql.join(distinct([...table.key, ...only]).map((column) => sql.ref(column))) : sql`*`;
  const weighed = only ?? Object.keys(sample).filter((column) => typeof sample[column] !== "number");
  // With the project fixed, only the rest of the key lets a page begin where the last one ended.
  const ordered = project === undefined || table.key.length === 1 ? table.key : table.key.slice(1);
  const key = sql.join(ordered.map((column) => sql.ref(column)));
  const own = project === undefined ? sql`true` : sql`project_id = ${project}`;
  const sizes = weighed.map((column) => sql`coalesce(octet_length(cast(${sql.ref(column)} as text)), 0)`);
  const weight = sql`${sql.join([sql`0`, ...sizes], sql` + `)} as bytes`;
  let after = sql``;
  const next = async <T>(columns: unknown, limit: number): Promise<T[]> => {
    const query = sql<T>`select ${columns} from ${sql.table(table.name)} where ${own} ${after} order by ${key} limit ${limit}`;
    return (await query.execute(session.sql)).rows;
  };
  for (let more = true; more; ) {
    const weights = await next<{ bytes: number }>(weight, MOST_ROWS);
    more = weights.length === MOST_ROWS;
    for (const length of pageLengths(weights)) {
      const rows = await next<Row>(wanted, length);
      after = sql`and (${key}) > (${sql.join(ordered.map((column) => rows.at(-1)?.[column]))})`;
      yield rows as R[];
      // SQLite never waits, so a long run of pages would keep a signal from being heard.
      if (more) await nextTurn();
    }
  }
}

function* pageLengths(weights: readonly { bytes: number }[]): Generator<number> {
  let [length, total] = [0, 0];
  for (const { bytes } of weights) {
    length++;
    total += bytes;
    if (total < MOST_BYTES) continue;
    yield length;
    [length, total] = [0, 0];
  }
  if (length > 0) yield length;
}
