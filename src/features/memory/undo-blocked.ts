import { CairnError } from "../../base/errors.ts";
import { distinct, sum } from "../../base/lists.ts";
import { count, some } from "../../base/text.ts";
import { changesById, type Reversal, rootOf, withAllBatches } from "../../graph/journal.ts";
import type { Change } from "../../graph/schema.ts";
import type { UndoOptions } from "../../graph/undo/undo.ts";
import type { View } from "../../graph/view.ts";
import type { Tally } from "../../graph/writer.ts";
import { summarize } from "../../knowledge/changes/summaries.ts";

/** A refusal holds the write lock, so it stops counting at changes that wrote more rows than this between them. */
const MOST_ROWS_TRIED = 2000;
const MOST_DESCRIBED = 5;

export type Reverse = (onBlocked: UndoOptions["onBlocked"]) => Promise<Reversal>;

const rowsOf = ({ tally }: Change): number =>
  sum(Object.values(JSON.parse(tally) as Tally).flatMap((amounts) => Object.values<number>(amounts ?? {})));

/**
 * Reverses the targets, or refuses if later work is in the way. A change shows only its nearest blockers, so all are
 * counted by going on with the cascade, which the refusal rolls back.
 */
export async function unlessBlocked(view: View, targets: Change[], reverse: Reverse): Promise<Reversal> {
  let first: Blocked | undefined;
  let rows = 0;
  const met: Change[] = [];
  const asked = new Set(targets.map(rootOf));
  const others = (changes: Change[]): number => distinct(changes.map(rootOf)).filter((id) => !asked.has(id)).length;
  const reversal = await reverse(async (target, blockers) => {
    first ??= await blocked(view, target, blockers);
    met.push(...blockers);
    rows += sum((await withAllBatches(view, blockers)).map(rowsOf));
    if (rows > MOST_ROWS_TRIED) throw refusal(first, others(met), false);
  }).catch((error: unknown) => {
    // What would stop the cascade is for a call that asks for one to hear.
    const stopsCascade = error instanceof CairnError && ["conflict", "forbidden"].includes(error.kind);
    throw first && stopsCascade ? refusal(first, others(met), false) : error;
  });
  if (first) throw refusal(first, others(await changesById(view, reversal.targets)), true);
  return reversal;
}

interface Blocked {
  change: string;
  blockedBy: string[];
  described: string[];
}

async function blocked(view: View, target: Change, blockers: Change[]): Promise<Blocked> {
  const roots = (await changesById(view, distinct(blockers.map(rootOf)))).sort((a, b) => b.id - a.id);
  const blockedBy = roots.map(({ id }) => view.publicId("change", id));
  const described = [...blockedBy];
  for (const [index, root] of roots.slice(0, MOST_DESCRIBED).entries())
    described[index] += ` (${await summarize(view, root)})`;
  return { change: view.publicId("change", rootOf(target)), blockedBy, described };
}

function refusal({ change, blockedBy, described }: Blocked, inTheWay: number, isAll: boolean): CairnError {
  const isOne = blockedBy.length === 1;
  const hasMore = inTheWay > blockedBy.length;
  const total = hasMore ? ` ${isAll ? "In all," : "At least"} ${count(inTheWay, "later change")} are in the way.` : "";
  return new CairnError("undo_blocked", {
    kind: "conflict",
    message: `Nothing was undone: ${some(described, 30)} ${isOne ? "builds" : "build"} on ${change}.${total}`,
    fix: `Undo ${isOne && !hasMore ? blockedBy[0] : "those"} first, or set cascade to take them back together.`,
    details: { change, blockedBy },
  });
}
