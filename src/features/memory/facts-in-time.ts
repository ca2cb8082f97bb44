import type { AsOf } from "../../base/time.ts";
import { holdingAt, timeFor, unendedAt } from "../../graph/facts.ts";
import type { Entity } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";

/** Which facts `open` gives: those of `asOf`, or else the present and upcoming ones. With `ended`, all. */
export interface When {
  asOf?: AsOf;
  ended?: boolean;
}

export function factsWhen(view: View, { asOf, ended }: When): Rows<"facts"> {
  const facts = view.open("facts");
  return ended ? facts : facts.where(asOf === undefined ? unendedAt(view.now) : holdingAt(asOf));
}

/** How many of an entity's facts are left out because they had ended, if any. */
export async function countEnded(view: View, { id }: Entity, { asOf, ended }: When): Promise<number | undefined> {
  if (ended) return undefined;
  const counted = view
    .open("facts")
    .where("valid_until_ms", "<=", timeFor("valid_until", asOf ?? view.now))
    .clearSelect()
    .select((eb) => eb.fn.countAll().as("n"));
  const outgoing = await counted.where("subject_id", "=", id).executeTakeFirstOrThrow();
  const incoming = await counted.where("object_id", "=", id).where("subject_id", "!=", id).executeTakeFirstOrThrow();
  return Number(outgoing.n) + Number(incoming.n) || undefined;
}
