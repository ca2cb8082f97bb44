import type { Arrow } from "../../base/cycles.ts";
import { CairnError } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { arrowOf, namesOnCycle } from "../../graph/cycles.ts";
import type { View } from "../../graph/view.ts";
import type { Delta, Writer } from "../../graph/writer.ts";
import { isPrerequisite } from "./queries/links.ts";

const MOST_NAMED = 30;

/** As `"A" → "B" → "A"`. */
export function describeCycle(members: readonly string[]): string {
  const shown = members.slice(0, MOST_NAMED).map(quoted);
  if (members.length > MOST_NAMED) shown.push(`${members.length - MOST_NAMED} more`);
  return [...shown, shown[0]].join(" → ");
}

const tolerant = new WeakSet<Writer>();

/** Exempts a write that brings a curriculum whole: an old store, an export, or a file whose reader has looked for cycles. */
export function tolerateCycles(tx: Writer): void {
  tolerant.add(tx);
}

/** Refuses any write that closes a cycle, by a link between topics or by making a topic. An undo restores what was. */
export async function checkPrerequisites(tx: Writer, { facts, topics }: Delta): Promise<void> {
  if (tolerant.has(tx)) return;
  const linked = facts.flatMap(({ before, after }) => {
    if (after?.origin !== tx.changeId || !isPrerequisite(after)) return [];
    if (before && isPrerequisite(before) && before.key === after.key) return [];
    // A merge goes on to drop the link between its two topics.
    return before && after.subject_id === after.object_id && after.learned_in !== tx.changeId ? [] : after;
  });
  const promoted = topics.flatMap(({ before, after }) =>
    after?.origin === tx.changeId && after.entity_id !== before?.entity_id ? after.entity_id : [],
  );
  const leaving = (await tx.find("facts", "subject_id", promoted)).filter(isPrerequisite);
  const arrows = [...linked, ...leaving.filter((fact) => fact.subject_id !== fact.object_id)].map(arrowOf);
  const ends = await tx.find("topics", "entity_id", distinct(arrows.flatMap(({ from, to }) => [from, to])));
  const isTopic = new Set(ends.map((row) => row.entity_id));
  await refuseCycle(
    tx,
    arrows.filter(({ from, to }) => isTopic.has(from) && isTopic.has(to)),
  );
}

/** Refuses if one of these prerequisites lies on a cycle. */
async function refuseCycle(view: View, arrows: readonly Arrow[]): Promise<void> {
  const members = await namesOnCycle(view, arrows, isPrerequisite);
  if (!members) return;
  throw new CairnError("prerequisite_cycle", {
    kind: "conflict",
    message: `Nothing was changed: these prerequisites would form a cycle: ${describeCycle(members)}.`,
    fix: "Leave out or remove one of those links, or make it related_to.",
    details: { members: members.slice(0, 1000) },
  });
}
