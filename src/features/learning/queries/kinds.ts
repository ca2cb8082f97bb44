import { distinct } from "../../../base/lists.ts";
import type { View } from "../../../graph/view.ts";
import { prerequisiteLinks } from "./links.ts";
import { dueRows, listIds } from "./lists.ts";
import type { KINDS } from "./shapes.ts";
import { blocksOf } from "./standings.ts";
import { hasFaded, type StudyTime } from "./study-time.ts";

const TYPES = {
  due: "due_for_review",
  gaps: "knowledge_gaps",
  ready: "ready_to_learn",
  struggling: "struggling",
  misconceptions: "misconceptions",
  all: "all_nodes",
} as const;

/** The head of a list, where a prerequisite that has faded is a gap, and holds back the topics that need it. */
export async function idsOfKind(
  view: View,
  kind: (typeof KINDS)[number],
  { limit, ...whose }: { student: string; domain?: string; limit: number },
  studyTime: StudyTime,
): Promise<number[]> {
  const query = { ...whose, type: TYPES[kind], at: studyTime.at };
  if (kind !== "gaps" && kind !== "ready") return listIds(view, { ...query, limit });
  const due = await dueRows(view, kind === "gaps" ? query : { ...query, domain: undefined });
  const faded = due.filter((progress) => hasFaded({ progress }, studyTime)).map((row) => row.entity_id);
  if (kind === "ready") {
    const held = new Set((await prerequisiteLinks(view, "from", faded)).map(({ to }) => to));
    const ready = await listIds(view, { ...query, limit: limit + held.size });
    return ready.filter((id) => !held.has(id)).slice(0, limit);
  }
  const ids = distinct([...(await listIds(view, { ...query, limit })), ...faded]);
  return [...(await blocksOf(view, ids))]
    .filter(([, blocks]) => blocks > 0)
    .sort(([a, ofA], [b, ofB]) => ofB - ofA || a - b)
    .slice(0, limit)
    .map(([id]) => id);
}
