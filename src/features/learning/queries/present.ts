import { count, indent, quoted, some } from "../../../base/text.ts";
import { hint } from "../../../ops/hints.ts";
import { chanceOfRecall } from "../schedule/chance.ts";
import { localDate } from "../schedule/days.ts";
import { roundHundredths } from "../schedule/round.ts";
import { MASTERED, type Topic } from "../topic.ts";
import type { ProgressReport, ShownTopic } from "./shapes.ts";
import { hasFaded, percent, type StudyTime } from "./study-time.ts";

export function statusOf(topic: Pick<Topic, "stored" | "progress">, studyTime: StudyTime): ShownTopic["status"] {
  if (!topic.stored) return "new";
  if (hasFaded(topic, studyTime)) return "faded";
  return topic.progress.mastery >= MASTERED ? "mastered" : "learning";
}

/** Dates are days on the student's calendar. */
export function showTopic(topic: Topic, studyTime: StudyTime, full: boolean): ShownTopic {
  const { mastery, review_count, due_at, last_reviewed_at, recall, application, explanation } = topic.progress;
  const chance = chanceOfRecall(topic.progress, studyTime.at);
  const day = (ms: number | null): string | undefined => (ms === null ? undefined : localDate(ms, studyTime.timeZone));
  return {
    name: topic.entity.name,
    domain: topic.row.domain ?? undefined,
    status: statusOf(topic, studyTime),
    mastery,
    chanceOfRecall: chance === null ? undefined : roundHundredths(chance),
    reviews: review_count,
    due: day(due_at),
    misconceptions: topic.misconceptions.length > 0 ? topic.misconceptions.map(({ text }) => text) : undefined,
    ...(full && {
      description: topic.description ?? undefined,
      difficulty: topic.row.difficulty,
      dimensions: recall + application + explanation > 0 ? { recall, application, explanation } : undefined,
      lastReviewed: day(last_reviewed_at),
    }),
  };
}

const present = (parts: (string | false | undefined)[]): string[] => parts.flatMap((part) => part || []);

function topicLines(topic: ShownTopic): string {
  const { name, domain, status, chanceOfRecall: chance, dimensions = {}, requires = [], misconceptions = [] } = topic;
  const figures = present([
    status,
    status !== "new" && `mastery ${percent(topic.mastery)}`,
    ...Object.entries<number>(dimensions).map(([dimension, level]) => `${dimension} ${percent(level)}`),
    chance !== undefined && `chance of recall ${percent(chance)}`,
    topic.reviews > 0 && count(topic.reviews, "review"),
    topic.lastReviewed && `last on ${topic.lastReviewed}`,
    topic.due && `due ${topic.due}`,
    topic.difficulty !== undefined && `difficulty ${topic.difficulty}`,
  ]);
  return present([
    `- ${name}${domain ? ` [${domain}]` : ""}: ${figures.join(", ")}`,
    topic.description,
    requires.length > 0 && `Requires: ${requires.join("; ")}`,
    ...misconceptions.map((text) => `Misconception: ${text}`),
  ]).join("\n");
}

function totalLines(totals: Required<ProgressReport>["totals"]): string[] {
  const { topics, started, mastered, due, misconceptions, mastery, domains } = totals;
  return [
    `${count(topics, "topic")}: ${started} started, ${mastered} mastered, ${due} due, ${misconceptions} with a misconception. Mean mastery is ${percent(mastery)}.`,
    ...domains.map((one) => `- ${one.domain}: ${count(one.topics, "topic")}, mastery ${percent(one.mastery)}`),
  ];
}

export function progressText({ topics, missing = [], path, mermaid, totals }: ProgressReport): string {
  if (mermaid) return mermaid;
  const lines = present([
    ...(totals ? totalLines(totals) : []),
    path &&
      `${path.goal} has ${count(path.prerequisites, "prerequisite")}, with ${path.ready ? "no gaps" : count(path.gaps, "gap")}.`,
    ...topics.map(topicLines),
    missing.length > 0 && `No such topic: ${some(missing.map(quoted))}`,
  ]);
  return lines.map(indent).join("\n") || hint("No topics.");
}
