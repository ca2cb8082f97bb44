import type { Feature } from "../../ops/feature.ts";
import { curriculum } from "./curriculum.ts";
import { practice } from "./practice.ts";
import { followStandings, progress, standingsIndex, standingTables, study, TUTORING } from "./queries/index.ts";
import { scheduler } from "./set-scheduler.ts";
import { learningTables } from "./tables.ts";
import { views } from "./views/index.ts";

export * from "./add-links.ts";
export { addTopics, type NewTopic } from "./add-topics.ts";
export * from "./diagram.ts";
export * from "./queries/index.ts";
export { type Assessment, logOf, record, setProgress } from "./record.ts";
export * from "./reschedule.ts";
export * from "./resolve.ts";
export * from "./schedule/chance.ts";
export * from "./schedule/days.ts";
export { QUALITIES, type Rating, ratingOf } from "./schedule/ratings.ts";
export * from "./schedule/round.ts";
export * from "./schedule/scheduler.ts";
export { MAX_INTERVAL } from "./schedule/sm2.ts";
export { type StudySettings, studySettings } from "./settings.ts";
export { findTopic } from "./slugs.ts";
export { slugOf } from "./spelling.ts";
export { findStudent } from "./students.ts";
export type * from "./tables.ts";
export * from "./topic.ts";

export const learning: Feature = {
  toolset: { name: "learning", tools: [curriculum, practice, study, progress], instructions: TUTORING },
  commands: [scheduler, ...views],
  tables: [...learningTables, ...standingTables],
  derived: [standingsIndex],
  followers: [followStandings],
};
export { plain } from "./spelling.ts";
