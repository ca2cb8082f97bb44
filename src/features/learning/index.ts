import type { Feature } from "../../ops/feature.ts";
import { curriculum } from "./curriculum.ts";
import { followMerges } from "./merge.ts";
import { practice } from "./practice.ts";
import { followStandings, progress, standingsIndex, standingsSchema, study, TUTORING } from "./queries/index.ts";
import { learningSchema } from "./schema.ts";
import { scheduler } from "./set-scheduler.ts";
import { views } from "./views/index.ts";

export { QUALITIES, type Rating, ratingOf, slugOf } from "../../graph/learning.ts";
export * from "./add-links.ts";
export { addTopics, type NewTopic } from "./add-topics.ts";

export * from "./diagram.ts";
export * from "./queries/index.ts";
export { type Assessment, logOf, record, setProgress } from "./record.ts";
export * from "./reschedule.ts";
export * from "./resolve.ts";
export * from "./schedule/chance.ts";
export * from "./schedule/days.ts";
export * from "./schedule/round.ts";
export * from "./schedule/scheduler.ts";
export { MAX_INTERVAL } from "./schedule/sm2.ts";
export { type StudySettings, studySettings } from "./settings.ts";
export { findTopic } from "./slugs.ts";
export { findStudent } from "./students.ts";
export * from "./topic.ts";

export const learning: Feature = {
  toolset: { name: "learning", tools: [curriculum, practice, study, progress], instructions: TUTORING },
  commands: [scheduler, ...views],
  schema: [learningSchema, standingsSchema],
  derived: [standingsIndex],
  followers: [followMerges, followStandings],
};
export { plain } from "./spelling.ts";
