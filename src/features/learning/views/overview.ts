import { z } from "zod";
import type { View } from "../../../graph/view.ts";
import { defineOp } from "../../../ops/define.ts";
import { asked } from "../queries/asked.ts";
import { statusOf } from "../queries/present.ts";
import type { StudyTime } from "../queries/study-time.ts";
import { DAY, dayOf, startOfDay } from "../schedule/days.ts";
import { PASS } from "../schedule/sm2.ts";
import { studySettings } from "../settings.ts";
import type { ProgressRow } from "../tables.ts";
import { LEARNER, MASTERED } from "../topic.ts";
import { viewInput } from "./shown.ts";

const DAYS = 28;
const WEEKS = 12;
const MOST_CHOICES = 500;

const dueDay = z.object({ day: z.string(), due: z.int() });
const week = z.object({
  from: z.string().describe("Its first day"),
  reviews: z.int(),
  passed: z.int(),
  mastered: z.int().describe("At its end, counting those that had faded"),
});

export const studyOverview = defineOp({
  name: "study_overview",
  summary: "Count a student's reviews for each of the coming days, and their progress in each of the past weeks.",
  access: "reader",
  cli: { unlisted: true, examples: ["", "--student Ada"] },
  input: z.object(viewInput),
  output: z.object({
    topics: z.int(),
    statuses: z.object({ new: z.int(), learning: z.int(), mastered: z.int(), faded: z.int() }),
    days: z.array(dueDay).describe(`${DAYS}, from today, which includes what is overdue`),
    weeks: z.array(week).describe(`${WEEKS}, of which the last ends today`),
    students: z.array(z.string()).describe(`The first ${MOST_CHOICES} by name, besides the user`),
    domains: z.array(z.string()).describe(`The first ${MOST_CHOICES} by name`),
    scheduler: z.enum(["fsrs", "sm2"]),
    retention: z.number(),
    timeZone: z.string(),
  }),

  run: (given, { graph, notice }) =>
    graph.read(async (view) => {
      const { student, studyTime } = await asked(view, given, notice);
      const topics = view.open("topics").clearSelect();
      const { total } = await topics.select((eb) => eb.fn.countAll().as("total")).executeTakeFirstOrThrow();
      const progress = await view.open("progress").where("student", "=", student).execute();
      const statuses = { new: Number(total) - progress.length, learning: 0, mastered: 0, faded: 0 };
      for (const row of progress) statuses[statusOf({ progress: row, stored: row }, studyTime)]++;
      const others = view.open("progress").clearSelect().select("student").where("student", "!=", LEARNER);
      const students = await others.distinct().orderBy("student").limit(MOST_CHOICES).execute();
      const named = topics.select("domain").where("domain", "!=", "");
      const domains = await named.distinct().orderBy("domain").limit(MOST_CHOICES).execute();
      return {
        topics: Number(total),
        statuses,
        days: comingDays(progress, studyTime),
        weeks: await pastWeeks(view, student, progress, studyTime),
        students: students.map((row) => row.student),
        domains: domains.flatMap((row) => row.domain ?? []),
        ...(await studySettings(view)),
      };
    }),

  text: ({ topics, statuses, days, weeks }) =>
    [
      `Topics: ${topics}; ${statuses.mastered} mastered, ${statuses.faded} faded, ${statuses.learning} learning, ${statuses.new} new.`,
      ...days.filter(({ due }) => due > 0).map(({ day, due }) => `${day}: ${due} due`),
      ...weeks
        .filter(({ reviews }) => reviews > 0)
        .map((one) => `Week from ${one.from}: ${one.passed} of ${one.reviews} passed, ${one.mastered} mastered`),
    ].join("\n"),
});

const dateOf = (day: number): string => new Date(day * DAY).toISOString().slice(0, 10);

function comingDays(progress: ProgressRow[], { at, timeZone }: StudyTime): z.output<typeof dueDay>[] {
  const today = dayOf(at, timeZone);
  const days = Array.from({ length: DAYS }, (_, ahead) => ({ day: dateOf(today + ahead), due: 0 }));
  const ends = days.map((_, ahead) => startOfDay(today + ahead + 1, timeZone));
  for (const { due_at } of progress) {
    const day = days[ends.findIndex((end) => due_at !== null && due_at < end)];
    if (day) day.due++;
  }
  return days;
}

/** Winds the log back from the present, so that mastery that came with no log, as by an import, is still counted. */
async function pastWeeks(
  view: View,
  student: string,
  progress: ProgressRow[],
  { at, timeZone }: StudyTime,
): Promise<z.output<typeof week>[]> {
  const tomorrow = dayOf(at, timeZone) + 1;
  const log = await view
    .open("reviews")
    .clearSelect()
    .select(["id", "entity_id", "reviewed_at", "quality", "mastery_before", "mastery_after"])
    .where("student", "=", student)
    .where("reviewed_at", ">=", startOfDay(tomorrow - 7 * WEEKS, timeZone))
    .execute();
  log.sort((a, b) => a.reviewed_at - b.reviewed_at || a.id - b.id);
  const mastered = new Set(progress.filter((row) => row.mastery >= MASTERED).map((row) => row.entity_id));
  function windBackTo(day: number): number[] {
    const start = startOfDay(day, timeZone);
    const entries = log.splice(log.findLastIndex((entry) => entry.reviewed_at < start) + 1).reverse();
    for (const { entity_id, mastery_before, mastery_after } of entries) {
      // A review that was entered late changes nothing, and holds the mastery of when it was entered.
      if (mastery_before === mastery_after) continue;
      if (mastery_before >= MASTERED) mastered.add(entity_id);
      else mastered.delete(entity_id);
    }
    return entries.flatMap(({ quality }) => quality ?? []);
  }
  windBackTo(tomorrow);
  return Array.from({ length: WEEKS }, (_, back) => {
    const [from, atEnd] = [tomorrow - 7 * (back + 1), mastered.size];
    const qualities = windBackTo(from);
    const passed = qualities.filter((quality) => quality >= PASS).length;
    return { from: dateOf(from), reviews: qualities.length, passed, mastered: atEnd };
  }).reverse();
}
