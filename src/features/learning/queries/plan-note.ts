import { byId } from "../../../base/lists.ts";
import { count, quoted, some } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import { describeCycle } from "../cycles.ts";
import type { Topic } from "../topic.ts";

interface ConsideredTopic {
  topic: Topic;
  minutes: number;
  due: boolean;
}

export interface PlanRequest {
  goal?: Topic;
  minutes: number;
  student: string;
  domain?: string;
}

const TO_BEGIN =
  "There are no topics yet. Add the first with `cairn curriculum add NAME` (the curriculum tool), " +
  "or bring in a CSV or JSON curriculum with `cairn import FILE`. " +
  "Those of a server that Cairn replaced are in a project of their own: find it with status, and give it as project.";

/** What a plan leaves out, and why it is shorter than the time. */
export async function noteOn(
  view: View,
  candidates: ConsideredTopic[],
  chosen: ConsideredTopic[],
  { goal, minutes, domain }: PlanRequest,
): Promise<string | undefined> {
  const ofDomain = domain ? " of this domain" : "";
  if (chosen.length === 0) {
    if (goal) return `The path${domain ? " within this domain" : ""} is mastered, and none of it is due.`;
    if (!(await view.open("topics").limit(1).executeTakeFirst())) return TO_BEGIN;
    return `No topic${ofDomain} is due or ready to learn. Add more with curriculum, or import a file.`;
  }
  const taken = new Set(chosen.map(({ topic }) => topic));
  const left = candidates.filter(({ topic }) => !taken.has(topic));
  const misconceived = left.flatMap(({ topic }) => (topic.misconceptions.length > 0 ? quoted(topic.entity.name) : []));
  const spare = chosen.reduce((rest, step) => rest - step.minutes, minutes);
  const notes: string[] = [];
  if (goal && left.length > 0) notes.push(`${count(left.length, "more topic")} on the way to the goal did not fit.`);
  if (left.some(({ due }) => due)) notes.push("More reviews are due than fit in this time.");
  if (notes.length === 0 && spare > 0) {
    const why = goal
      ? "nothing else on the path needs work"
      : left.length > 0
        ? "the next topic needs longer"
        : `any other topic${ofDomain} is mastered, or waits until its prerequisites are. Give a goal to plan further ahead`;
    notes.push(`That leaves ${count(spare, "minute")}: ${why}.`);
  }
  if (misconceived.length > 0) notes.push(`There was no time for the misconceptions about ${some(misconceived)}.`);
  return notes.join(" ") || undefined;
}

export async function cycleNote(view: View, cycle: number[]): Promise<string> {
  const entities = byId(await view.find("entities", "id", cycle));
  const members = describeCycle(cycle.map((id) => entities.get(id)?.name ?? ""));
  return `These prerequisites form a cycle, so their order is a guess: ${members}. Unlink one with curriculum.`;
}
