import { ratingOf } from "../../graph/learning.ts";
import type { Versioned } from "../../graph/schema.ts";

type Studied = "topics" | "progress" | "reviews" | "misconceptions" | "study_settings";
type Said = [string, ...(string | false | null)[]];

const whose = (topic: string, { student }: { student: string }): string => (student ? `${student} on ${topic}` : topic);

/** The rows of the learning feature in words, for history: the text, then any details. */
export const SAY_STUDY: { [T in Studied]: (row: Versioned[T], topic: string) => Said } = {
  topics: (row, topic) => [topic, row.domain, `difficulty ${row.difficulty}`],
  progress: (row, topic) => [
    whose(topic, row),
    `mastery ${row.mastery}`,
    row.due_at !== null && `due ${new Date(row.due_at).toISOString()}`,
  ],
  reviews(row, topic) {
    const judged = row.mastery_after === row.mastery_before ? "a note" : `mastery ${row.mastery_after}`;
    return [`${whose(topic, row)}: ${row.quality === null ? judged : ratingOf(row.quality)}`, row.notes];
  },
  misconceptions: (row, topic) => [`${whose(topic, row)}: ${row.text}${row.resolved_at === null ? "" : " (resolved)"}`],
  study_settings: (row) => [[row.scheduler, `retention ${row.retention}`, row.time_zone].filter(Boolean).join(", ")],
};
