import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { count, indent, quoted, some } from "../../base/text.ts";
import type { Writer } from "../../graph/writer.ts";
import { changeField, changeLine, defineOp, filled, limited, redacted } from "../../ops/define.ts";
import { nameField, unitField } from "./fields.ts";
import { record } from "./record.ts";
import { requireTopics } from "./resolve.ts";
import { dayOf, localDate, studyTime } from "./schedule/days.ts";
import { QUALITIES, type Rating } from "./schedule/ratings.ts";
import { studySettings } from "./settings.ts";
import { plain } from "./spelling.ts";
import { findStudent } from "./students.ts";
import type { Topic } from "./topic.ts";

const words = filled(redacted(limited("fact")));

const result = z.object({
  topic: nameField.describe("Its name"),
  rating: z
    .enum(Object.keys(QUALITIES) as Rating[])
    .optional()
    .describe("How a review went. again: not recalled"),
  mastery: unitField.optional().describe("0 to 1, if you judge it yourself. 0.8 is mastered"),
  recall: unitField.optional().describe("0 to 1: remembers it"),
  application: unitField.optional().describe("0 to 1: can use it"),
  explanation: unitField.optional().describe("0 to 1: can explain it"),
  misconception: words.optional().describe("A wrong belief that showed"),
  resolved: words.optional().describe("A noted misconception that is overcome, or words from it"),
  notes: words.optional().describe("Kept in the log"),
  at: z.string().optional().describe("ISO time, if not the call's"),
});

const standing = z.object({
  topic: z.string(),
  mastery: z.number(),
  intervalDays: z.int().optional(),
  due: z.string().optional().describe("The day of the next review"),
  dueAt: z.string().optional().describe("When that begins"),
  misconceptions: z.array(z.string()).optional(),
});

export const practice = defineOp({
  name: "practice",
  summary: "Record how a student did on topics: a review, mastery, or a misconception noted or resolved.",
  guidance:
    "A rating schedules the next review and moves mastery. Repeating a topic on the same day does not advance it.",
  access: "agent",
  cli: {
    item: "results",
    args: ["topic", "rating?"],
    examples: [
      "Fractions good",
      'Fractions again --misconception "Adds the denominators" --student Mira',
      "Division --mastery 0.9",
    ],
  },
  input: z.object({
    results: z.array(result),
    student: nameField.optional().describe("Only if the project has several"),
    at: z.string().optional().describe("ISO time. Default now"),
  }),
  output: z.object({ change: changeField, topics: z.array(standing) }),

  async run({ results, student: given, at }, { graph, notice }) {
    results.forEach(checkFields);
    return graph.write(async (tx) => {
      const { timeZone } = await studySettings(tx);
      const { name: student, isNew, hint } = await findStudent(tx, given);
      if (isNew) notice(`${quoted(student)} is a new student.${hint} If that is a misspelling, undo this.`);
      const now = studyTime(at, timeZone, tx.now);
      const names = results.map(({ topic }) => topic);
      const named = await requireTopics(tx, names, student);
      const timed = results.map((one, index) => ({
        ...one,
        at: studyTime(one.at, timeZone, now, `results[${index}].at`),
      }));
      const last = timed.reduce((most, one) => Math.max(most, one.at), tx.now);
      if (dayOf(last, timeZone) > dayOf(tx.now, timeZone)) {
        const [then, today] = [localDate(last, timeZone), localDate(tx.now, timeZone)];
        notice(`Recorded for ${then}, which is in the future: today is ${today}. If that is a mistake, undo this.`);
      }
      const latest = new Map<number, Topic>();
      timed.sort((a, b) => a.at - b.at);
      for (const { topic: name, rating, resolved, misconception, at: when, ...outcome } of timed) {
        let topic = latest.get(named(name).entity.id) ?? named(name);
        if (resolved !== undefined) topic = await resolve(tx, topic, resolved, when);
        const noted = topic.misconceptions.find(({ text }) => plain(text) === plain(misconception ?? ""))?.text;
        const seen = { ...outcome, quality: rating && QUALITIES[rating], misconception: noted ?? misconception };
        latest.set(topic.entity.id, await record(tx, topic, seen, { at: when }));
      }
      return { topics: [...latest.values()].map((topic) => show(topic, timeZone)) };
    });
  },

  text: ({ change, topics }) =>
    [
      ...topics.map(({ topic, mastery, intervalDays = 0, due, misconceptions = [] }) => {
        const next = due ? `, next review ${due} (interval ${count(intervalDays, "day")})` : "";
        const held = misconceptions.map((text) => `\n  misconception: ${indent(text)}`).join("");
        return `${indent(topic)}: mastery ${mastery}${next}${held}`;
      }),
      changeLine(change),
    ].join("\n"),
});

function checkFields({ topic, at, ...said }: z.output<typeof result>, index: number): void {
  if (Object.keys(said).length > 0) return;
  throw invalid(
    `Nothing was changed: results[${index}] says nothing about ${quoted(topic)}.`,
    "Give a rating (again, hard, good or easy), mastery, misconception, resolved or notes.",
  );
}

async function resolve(tx: Writer, topic: Topic, given: string, at: number): Promise<Topic> {
  const held = topic.misconceptions;
  const same = held.filter(({ text }) => plain(text) === plain(given));
  const meant = same.length > 0 ? same : held.filter(({ text }) => plain(text).includes(plain(given)));
  if (same.length === 0 && meant.length !== 1) {
    throw invalid(
      `Nothing was changed: ${quoted(given)} matches ${count(meant.length, "open misconception")} of ${quoted(topic.name)}.`,
      held.length > 0 ? `Give one of: ${some(held.map(({ text }) => quoted(text)))}.` : "It has none for this student.",
    );
  }
  for (const row of meant) tx.edit("misconceptions", row, { resolved_at: at });
  await tx.flush();
  return { ...topic, misconceptions: held.filter((row) => !meant.includes(row)) };
}

function show({ entity, progress, misconceptions }: Topic, timeZone: string): z.output<typeof standing> {
  const { mastery, interval_days, due_at } = progress;
  return {
    topic: entity.name,
    mastery,
    ...(due_at !== null && {
      intervalDays: interval_days,
      due: localDate(due_at, timeZone),
      dueAt: new Date(due_at).toISOString(),
    }),
    ...(misconceptions.length > 0 && { misconceptions: misconceptions.map(({ text }) => text) }),
  };
}
