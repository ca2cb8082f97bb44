import type { Feature } from "../../ops/feature.ts";
import { curriculum } from "./curriculum.ts";
import { practice } from "./practice.ts";
import { standingsIndex } from "./queries/audit.ts";
import { followStandings } from "./queries/follow.ts";
import { progress } from "./queries/progress.ts";
import { standingTables } from "./queries/standings.ts";
import { study, TUTORING } from "./queries/study.ts";
import { scheduler } from "./set-scheduler.ts";
import { learningTables } from "./tables.ts";
import { topicDetail } from "./views/detail.ts";
import { topicMap } from "./views/map.ts";
import { studyOverview } from "./views/overview.ts";
import { topicSearch } from "./views/search.ts";

export { addLinks } from "./add-links.ts";
export { addTopics, type NewTopic } from "./add-topics.ts";
export { tolerateCycles } from "./cycles.ts";
export * from "./diagram.ts";
export { ancestry } from "./queries/ancestry.ts";
export { linksAt, type TopicLink } from "./queries/links.ts";
export { LIST_TYPES, queryTopics } from "./queries/lists.ts";
export * from "./queries/shapes.ts";
export { type Statistics, statistics } from "./queries/statistics.ts";
export { type Assessment, logOf, record, setProgress } from "./record.ts";

export * from "./resolve.ts";
export * from "./schedule/chance.ts";
export * from "./schedule/days.ts";
export { QUALITIES, type Rating, ratingOf } from "./schedule/ratings.ts";
export * from "./schedule/round.ts";
export * from "./schedule/scheduler.ts";
export { MAX_INTERVAL } from "./schedule/sm2.ts";
export { type StudySettings, studySettings } from "./settings.ts";
export { findTopic } from "./slugs.ts";
export { plain, slugOf } from "./spelling.ts";
export { findStudent } from "./students.ts";
export type * from "./tables.ts";
export * from "./topic.ts";

export const learning: Feature = {
  toolset: { name: "learning", tools: [curriculum, practice, study, progress], instructions: TUTORING },
  commands: [scheduler, topicMap, topicDetail, topicSearch, studyOverview],
  tables: [...learningTables, ...standingTables],
  derived: [standingsIndex],
  followers: [followStandings],
};
