import type { Arrow } from "../../base/cycles.ts";
import { CairnError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { namesOnCycle } from "../../graph/cycles.ts";
import type { View } from "../../graph/view.ts";
import { isPrerequisite } from "./queries/links.ts";

const MOST_NAMED = 30;

/** As `"A" → "B" → "A"`. */
export function describeCycle(members: readonly string[]): string {
  const shown = members.slice(0, MOST_NAMED).map(quoted);
  if (members.length > MOST_NAMED) shown.push(`${members.length - MOST_NAMED} more`);
  return [...shown, shown[0]].join(" → ");
}

/** Refuses if one of these prerequisites, stored or not, lies on a cycle. */
export async function refuseCycle(view: View, arrows: readonly Arrow[]): Promise<void> {
  const members = await namesOnCycle(view, arrows, isPrerequisite);
  if (!members) return;
  throw new CairnError("prerequisite_cycle", {
    kind: "conflict",
    message: `Nothing was changed: these prerequisites would form a cycle: ${describeCycle(members)}.`,
    fix: "Leave out or remove one of those links, or make it related_to.",
    details: { members: members.slice(0, 1000) },
  });
}
