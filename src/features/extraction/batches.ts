import { restsInProportion } from "../../db/pacing.ts";
import { isGated } from "../../graph/guard.ts";
import type { Fact } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import type { StageContext } from "./run.ts";

interface BatchPlan<Counts> {
  message: string;
  /** Facts a step. */
  size: number;
  zero: Counts;
}

interface Checkpoint<Counts> {
  after: number;
  done: number;
  result: Counts;
}

/**
 * Goes through a run's facts from where the last attempt stopped, and sums the counts. `prepare` may wait for a model,
 * and returns the batch's write.
 */
export async function inBatches<Counts extends Record<string, number>>(
  context: StageContext<unknown>,
  { message, size, zero }: BatchPlan<Counts>,
  prepare: (facts: Fact[]) => Promise<(tx: Writer) => Promise<Counts>>,
): Promise<Counts> {
  const { read, step } = context as StageContext<Checkpoint<Counts>>;
  const checkpoint = (context.checkpoint ?? { after: 0, done: 0, result: zero }) as Checkpoint<Counts>;
  // In a gated project an agent may write nothing but proposals, so no model is asked for what could not be kept.
  if (await read(async ({ project }) => project.policy === "gated" && !context.job.by_owner)) return checkpoint.result;
  const total = await read((view) => context.countFacts(view));
  const rest = restsInProportion();
  for (let at = checkpoint; ; ) {
    const { after, result } = at;
    const facts = await read((view) => context.facts(view, after, size));
    const last = facts.at(-1);
    if (!last) return result;
    const write = await prepare(facts);
    const done = at.done + facts.length;
    at = await step({ message, done, total: Math.max(done, total) }, async (tx) => {
      // The policy may have changed meanwhile.
      const counts = isGated(tx) ? zero : await write(tx);
      const sums = Object.entries(result).map(([name, sum]) => [name, sum + (counts[name] ?? 0)]);
      return { after: last.id, done, result: Object.fromEntries(sums) as Counts };
    });
    await rest();
  }
}
