import { overlap } from "../../graph/facts.ts";
import type { Change, Fact } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { Timelines } from "./timeline.ts";

/** Facts that the undo of `change` brought back take turns with the values that were written after it. */
export async function settleReturned(tx: Writer, change: Change, returned: Fact[]): Promise<void> {
  const lines = await Timelines.load(tx, returned);
  for (const given of returned) {
    const fact = lines.track(given);
    if (lines.beside(fact).some((other) => other.origin > change.id && overlap(other, fact))) lines.settle(fact);
  }
}
