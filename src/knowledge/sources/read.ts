// Reading a source in order, a few passages at a time.
import { sql } from "kysely";
import { CairnError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import type { Passage } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";

/** An order that no index gives, so that the planner seeks the source's rows and does not walk the project's. */
const ORDER = ["source_id + 0", "ordinal", "id"];

/** Where a passage stands in its source, as a cursor holds it. */
export const positionOf = ({ source_id, ordinal, id }: Passage): number[] => [source_id, ordinal, id];

export function passagesIn(view: View, name: string): Rows<"passages"> {
  const deliveries = view.open("sources").clearSelect().select("id").where("name", "=", name);
  return view.open("passages").where("source_id", "in", deliveries);
}

/** The nearest passages from a position on, or before it, in the source's order. */
export async function passagesNear(
  view: View,
  name: string,
  side: "from" | "before",
  [delivery = 0, ordinal = 0, id = 0]: readonly number[],
  most: number,
): Promise<Passage[]> {
  const position = sql.join([delivery, ordinal, id].map((part) => sql`cast(${part} as bigint)`));
  const rows = await passagesIn(view, name)
    .where(sql<boolean>`(${sql.raw(ORDER.join())}) ${sql.raw(side === "from" ? ">=" : "<")} (${position})`)
    .orderBy(sql.raw(ORDER.map((column) => (side === "from" ? column : `${column} desc`)).join()))
    .limit(most)
    .execute();
  return side === "from" ? rows : rows.reverse();
}

export function unknownSource(name: string): CairnError {
  return new CairnError("unknown_source", {
    kind: "not_found",
    message: `There is no source named ${quoted(name)}.`,
    fix: 'For the names, call open with source "*".',
  });
}
