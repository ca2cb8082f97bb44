import { z } from "zod";
import type { Table } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";
import { pagingInput } from "../../ops/paging.ts";

export const DEFAULT_LIMIT = 50;
/** How many rows one filtered page looks through. It may come back short or empty, with a cursor to look further. */
export const WINDOW = 2000;
/** Counting stops here. */
export const MOST_COUNTED = 1000;

export const pageInput = {
  limit: z.int().min(1).max(500).optional().describe(`Items a page. Default ${DEFAULT_LIMIT}`),
  cursor: pagingInput.cursor,
};

export const amount = z.object({ count: z.int(), capped: z.boolean().describe("There are more than this") });
type Amount = z.output<typeof amount>;

export function capped(found: number): Amount {
  return { count: Math.min(found, MOST_COUNTED), capped: found > MOST_COUNTED };
}

export const amountText = ({ count, capped }: Amount): string => `${count}${capped ? "+" : ""}`;

export async function countUpTo<T extends Table>(view: View, rows: Rows<T>): Promise<Amount> {
  const some = (rows as unknown as Rows<"facts">)
    .clearSelect()
    .select("project_id")
    .limit(MOST_COUNTED + 1);
  const query = view.session.sql.selectFrom(some.as("found")).select((eb) => eb.fn.countAll<number>().as("n"));
  return capped((await query.executeTakeFirstOrThrow()).n);
}

/**
 * Up to `limit` of the rows that pass, out of a read of at most `asked`. `next` is the first row of the next page, so
 * the last row of a full read is left for that.
 */
export function cut<T>(
  rows: readonly T[],
  { asked, limit }: { asked: number; limit: number },
  passes: (row: T) => boolean = () => true,
): { items: T[]; next?: T } {
  const items: T[] = [];
  for (const [index, row] of rows.entries()) {
    if (index === asked - 1) return { items, next: row };
    if (!passes(row)) continue;
    if (items.length === limit) return { items, next: row };
    items.push(row);
  }
  return { items };
}

/** Sorts after every text that starts with the prefix. */
export const pastPrefix = (prefix: string): string => `${prefix}\u{10ffff}`;
