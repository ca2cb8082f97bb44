// What waits for a student beyond the goal or the domain that a plan keeps to.
import { byId, distinct } from "../../../base/lists.ts";
import { count, quoted } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import type { Topic } from "../topic.ts";
import { dueRows, misconceivedIds } from "./lists.ts";
import type { PlanRequest } from "./plan-note.ts";
import type { StudyPlan } from "./shapes.ts";
import type { StudyTime } from "./study-time.ts";

const MOST_NAMED = 5;

type Outside = NonNullable<StudyPlan["outside"]>;

/** `path` has the topics that a plan with a goal was chosen from. */
export async function waitingOutside(
  view: View,
  path: Topic[],
  { goal, domain, student }: PlanRequest,
  { at }: StudyTime,
): Promise<StudyPlan["outside"]> {
  if (!goal && !domain) return undefined;
  async function waitingIn(domain?: string): Promise<Record<"due" | "misconceived", number[]>> {
    const due = await dueRows(view, { type: "due_for_review", student, domain, at });
    return { due: due.map((row) => row.entity_id), misconceived: await misconceivedIds(view, { student, domain }) };
  }
  const inside = new Set(goal ? path.map(({ entity }) => entity.id) : Object.values(await waitingIn(domain)).flat());
  const all = await waitingIn();
  const due = all.due.filter((id) => !inside.has(id));
  const misconceived = all.misconceived.filter((id) => !inside.has(id));
  const first = distinct([...due, ...misconceived].slice(0, 2 * MOST_NAMED)).slice(0, MOST_NAMED);
  if (first.length === 0) return undefined;
  const entities = byId(await view.find("entities", "id", first));
  return {
    due: due.length,
    misconceived: misconceived.length,
    topics: distinct(first.map((id) => entities.get(id)?.name)),
  };
}

export function outsideLine({ due, misconceived, topics }: Outside): string {
  const what = [
    due > 0 && count(due, "due review"),
    misconceived > 0 && `${count(misconceived, "topic")} with a misconception`,
  ];
  return `This plan leaves out ${what.filter(Boolean).join(" and ")}, starting with ${topics.map(quoted).join(", ")}. To include them, give no goal or domain.`;
}
