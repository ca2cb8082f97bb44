import type { View } from "../graph/view.ts";
import type { Writer } from "../graph/writer.ts";
import type { OpContext } from "../ops/define.ts";
import { defineService } from "../ops/services.ts";
import type { ShownJob } from "./job-status.ts";
import type { PreparedSource } from "./sources/store.ts";

/** What other features ask of the extraction pipeline. */
export interface Extraction {
  /** Queues what is still to be drawn from a delivery that was just stored, and gives the id to follow, if any. */
  queue(tx: Writer, context: OpContext, delivery: PreparedSource): Promise<string | undefined>;
  /** Queues the concepts of extracted facts that were proposals until now. Call last in a write. Says if it did. */
  admitted(tx: Writer, context: OpContext, facts: readonly number[]): Promise<boolean>;
  /** All the stages of one extraction, as one job. */
  job(view: View, id: string): Promise<ShownJob | undefined>;
  /** Drops what the pipeline holds of anything erased, and the name of an erased source. */
  erase(tx: Writer, source: string | undefined): Promise<void>;
}

export const extractionService = defineService<Extraction>("extraction");
