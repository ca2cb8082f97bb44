import { type RawBuilder, sql } from "kysely";
import type { Tables } from "../db/database.ts";
import { pagesOf, type Row } from "../db/pages.ts";
import type { Table, Versioned } from "./schema.ts";
import type { View } from "./view.ts";

/** Something that is worked out from a project's rows, and so can be compared with them and made again. */
export interface Derived {
  name: string;
  /** Raise it whenever the same rows would give something else. Each store is then brought up to date unasked. */
  version: number;
  /** Steps that are short, need little memory, and each get a transaction of their own. Later ones may rely on earlier. */
  steps(view: View): AuditStep[] | Promise<AuditStep[]>;
}

export type AuditStep = (audit: Audit) => Promise<void>;

/** Ids from the first up to, but without, the second. */
export type IdRange = [number, number];

type Column<T extends keyof Tables> = keyof Tables[T] & string;

const NO_END = 2 ** 36 - 1;
/** Few, as one row may hold a megabyte. */
const IDS_A_READ = 256;
const ENTITIES_A_SHARE = 100_000;

/** Runs of ids. The last has no end, so it also holds what lies beyond the project's counter. */
export function idRanges({ project }: View, size: number): IdRange[] {
  const last = Math.floor(project.counter / size);
  return Array.from({ length: last + 1 }, (_, at) => [at * size, at < last ? (at + 1) * size : NO_END]);
}

/** A step for each run of ids. */
export function byIds(view: View, size: number, step: (audit: Audit, range: IdRange) => Promise<void>): AuditStep[] {
  return idRanges(view, size).map((range) => (audit) => step(audit, range));
}

export function within(column: string, [from, until]: IdRange): RawBuilder<boolean> {
  return sql`${sql.ref(column)} >= ${from} and ${sql.ref(column)} < ${until}`;
}

/** The open rows in a range of ids, a few at a time: whole, or only their ids and some columns. */
export async function* openRows<T extends Table, C extends keyof Versioned[T] & string = keyof Versioned[T] & string>(
  view: View,
  table: T,
  [from, until]: IdRange,
  columns?: readonly C[],
): AsyncGenerator<Pick<Versioned[T], C | "id">[]> {
  const whole = view.open(table as "facts");
  const chosen = columns
    ? (whole.clearSelect().select(["id", ...(columns as readonly string[] as "id"[])]) as typeof whole)
    : whole;
  const page = chosen.orderBy("id").limit(IDS_A_READ);
  for (let next = from; ; ) {
    const rows = await view.session.bulk(page.where(within("id", [next, until])));
    const last = rows.at(-1);
    if (last) yield rows as never[];
    if (!last || rows.length < IDS_A_READ) return;
    next = last.id + 1;
  }
}

export const ALL_IDS: IdRange = [0, NO_END];

type Tallies = { [T in keyof Tables]: Tables[T] extends { uses: number } ? T : never }[keyof Tables];

/** Steps for a table that counts the `uses` of keys in entities. Each takes a share of the keys, which bounds its memory. */
export async function tallySteps<T extends Tallies>(
  view: View,
  table: T,
  key: Column<T>[],
  uses: (view: View) => AsyncIterable<Tables[T][]>,
): Promise<AuditStep[]> {
  const counted = view.open("entities").clearSelect();
  const { entities } = await counted.select((eb) => eb.fn.countAll<number>().as("entities")).executeTakeFirstOrThrow();
  const shares = Math.floor(entities / ENTITIES_A_SHARE) + 1;
  const shareOf = (text: string): number =>
    [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % shares, 0);

  return Array.from({ length: shares }, (_, share) => async (audit) => {
    const own = (row: Tables[T]): boolean => shares === 1 || shareOf(keyText(row, key)) === share;
    const sums = new Map<string, Tables[T]>();
    for await (const rows of uses(audit.view)) {
      for (const row of rows.filter(own)) {
        const id = keyText(row, key);
        sums.set(id, { ...row, uses: row.uses + (sums.get(id)?.uses ?? 0) });
      }
    }
    const stored: Tables[T][] = [];
    const { session, project } = audit.view;
    for await (const rows of pagesOf<Tables[T]>(session, { name: table, key: ["project_id", ...key] }, project.id))
      stored.push(...rows.filter(own));
    await audit.compare(table, key, [...sums.values()], stored);
  });
}

function keyText(row: object, key: readonly string[]): string {
  let text = "";
  for (const column of key) text += `${(row as Row)[column]}\0`;
  return text;
}

function sameRow(expected: object, stored: object): boolean {
  return Object.keys(expected).every((column) => {
    const [value, held] = [(expected as Row)[column], (stored as Row)[column]];
    return value instanceof Uint8Array && held instanceof Uint8Array
      ? Buffer.compare(value, held) === 0
      : value === held;
  });
}

/** Counts what differs from the rows. If it `mends`, which needs the project's lock, it also puts that right. */
export class Audit {
  readonly view: View;
  readonly mends: boolean;
  /** How many entries of each table were missing, left over or wrong. */
  readonly wrong = new Map<string, number>();

  constructor(view: View, { mends }: { mends: boolean }) {
    this.view = view;
    this.mends = mends;
  }

  async found(table: string, entries: number, mend: () => Promise<unknown>): Promise<void> {
    if (entries === 0) return;
    this.wrong.set(table, (this.wrong.get(table) ?? 0) + entries);
    if (this.mends) await mend();
  }

  /** `key` is the table's, without `project_id`. */
  compare<T extends keyof Tables>(
    table: T,
    key: Column<T>[],
    expected: Tables[T][],
    stored: Tables[T][],
  ): Promise<void> {
    const { session, project } = this.view;
    const leftOver = new Map(stored.map((row) => [keyText(row, key), row]));
    const lacking = expected.filter((row) => {
      const id = keyText(row, key);
      const held = leftOver.get(id);
      leftOver.delete(id);
      return !held || !sameRow(row, held);
    });
    return this.found(table, lacking.length + leftOver.size, async () => {
      for (const row of leftOver.values()) {
        let deletion = session.sql.deleteFrom(table as "entities").where("project_id", "=", project.id);
        for (const column of key) deletion = deletion.where(column as "name", "=", row[column] as string);
        await deletion.execute();
      }
      await session.insert(table, lacking as never[], ["project_id", ...key] as Column<T>[]);
    });
  }
}
