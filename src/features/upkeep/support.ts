import { sql } from "kysely";
import { KEPT, PINNED } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";

/** Facts are counted this far at each end. */
export const MOST_COUNTED = 100;

/** How well an entity is known. */
export interface Support {
  /** With its links, in both directions. */
  facts: number;
  /** The changes that those came in. A slip that is made many times in one write is still one slip. */
  writes: number;
  /** Kept or pinned. */
  approved: number;
  pinned: number;
}

export async function supportOf(view: View, ids: number[]): Promise<(id: number) => Support> {
  const [outgoing, incoming] = ["subject_id", "object_id"].map(
    (column) => sql`select * from (select f.learned_in, f.standing from facts f where f.project_id = entities.project_id
      and f.${sql.ref(column)} = entities.id and f.removed_in is null limit ${sql.lit(MOST_COUNTED)}) found`,
  );
  const counts = sql<string>`(select count(*) || ' ' || count(distinct learned_in)
    || ' ' || count(*) filter (where standing >= ${sql.lit(KEPT)}) || ' ' || count(*) filter (where standing = ${sql.lit(PINNED)})
    from (${outgoing} union all ${incoming}) around)`;
  const entities = view
    .open("entities")
    .clearSelect()
    .select(["id", counts.as("counts")]);
  const rows = ids.length > 0 ? await entities.where("id", "in", ids).execute() : [];
  const found = new Map(rows.map((row) => [row.id, row.counts.split(" ").map(Number)]));
  return (id) => {
    const [facts = 0, writes = 0, approved = 0, pinned = 0] = found.get(id) ?? [];
    return { facts, writes, approved, pinned };
  };
}

/** The evidence that its name is the right one. What the owner has looked at counts for more than what an agent wrote. */
export const weightOf = ({ facts, writes, approved, pinned }: Support): number =>
  1 + facts + writes + approved + pinned;
