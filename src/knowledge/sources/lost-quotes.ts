// Evidence whose words have left their source. The fact is marked until they return, or the owner decides.
import { distinct, idsOf } from "../../base/lists.ts";
import type { Fact } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { hideFormer } from "./former.ts";

export const QUOTE_GONE = "its quote is no longer in the source";

/** The ids of those facts that have lost a quote, and on which no one has decided since. */
export async function lostQuotesOf(view: View, facts: readonly { id: number }[]): Promise<Set<number>> {
  const rows = await view.find("lost_quotes", "fact_id", idsOf(facts));
  return new Set(rows.filter(({ settled }) => !settled).map((row) => row.fact_id));
}

/** The facts that are marked, and have not ended. */
export function factsWithLostQuotes(view: View): Rows<"facts"> {
  const marked = view.open("lost_quotes").clearSelect().select("fact_id").where("settled", "=", 0);
  return view
    .open("facts")
    .where("id", "in", marked)
    .where((eb) => eb.or([eb("valid_until_ms", "is", null), eb("valid_until_ms", ">", view.now)]));
}

/** Takes the mark from these facts, and returns those that had it. */
export async function settleLostQuotes(tx: Writer, facts: readonly number[]): Promise<number[]> {
  const rows = (await tx.find("lost_quotes", "fact_id", facts)).filter(({ settled }) => !settled);
  for (const row of rows) tx.edit("lost_quotes", row, { settled: 1 });
  if (rows.length > 0) await tx.flush();
  return distinct(rows.map((row) => row.fact_id));
}

/** As `removeFacts` masks the quotes that are still in their source. */
export async function hideLostQuotes(tx: Writer, facts: readonly Fact[]): Promise<void> {
  await hideFormer(tx, await tx.find("lost_quotes", "fact_id", idsOf(facts)));
}
