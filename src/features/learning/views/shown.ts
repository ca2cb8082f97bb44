import { z } from "zod";
import { statusOf } from "../queries/present.ts";
import { shownTopic } from "../queries/shapes.ts";
import { isDue, type StudyTime } from "../queries/study-time.ts";
import { localDate } from "../schedule/days.ts";
import { LEARNER, type Topic } from "../topic.ts";

export const viewInput = {
  student: z.string().default(LEARNER).describe("Leave out for the user"),
  at: z.string().optional().describe("The ISO time that counts as now"),
};

export const brief = z.object({
  name: z.string().describe("Its entity's, which no other topic shares"),
  status: shownTopic.shape.status,
  mastery: z.number(),
  isDue: z.boolean(),
  due: z.string().optional().describe("The day of its next review, in the project's time zone"),
  misconceptions: z.int().describe("Those not resolved"),
});

export function briefOf(topic: Topic, studyTime: StudyTime): z.output<typeof brief> {
  const { mastery, due_at } = topic.progress;
  return {
    name: topic.entity.name,
    status: statusOf(topic, studyTime),
    mastery,
    isDue: isDue(topic, studyTime),
    due: due_at === null ? undefined : localDate(due_at, studyTime.timeZone),
    misconceptions: topic.misconceptions.length,
  };
}

export function briefLine({ name, status, mastery, isDue }: z.output<typeof brief>): string {
  return `${name}: ${status}, mastery ${mastery}${isDue ? ", due" : ""}`;
}
