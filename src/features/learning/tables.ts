import { content, integer, name, opaque, type RowOf, real } from "../../db/table.ts";
import {
  belongsTo,
  belongsToPerson,
  type Erased,
  pointsAt,
  type Surroundings,
  type VersionOf,
  versionedTable,
} from "../../graph/table.ts";
import { checkPrerequisites } from "./cycles.ts";
import { importedSettings, importedTopics, replayMerged } from "./imported.ts";
import { mergeTopics } from "./merge.ts";
import { ratingOf } from "./schedule/ratings.ts";
import { slugOf } from "./spelling.ts";

/** Makes an entity a topic of the curriculum, which all students share. */
const topic = {
  entity_id: belongsTo("entities"),
  /** Its id in the learning profile. */
  slug: name(),
  /** Its plain name, where the entity's had to be qualified. */
  label: name().nullable(),
  /** The observation that describes it, unless that has been forgotten. */
  description_id: pointsAt("facts").nullable(),
  domain: name().nullable(),
  difficulty: real(),
  created_at: integer(),
  updated_at: integer(),
};
export type TopicRow = VersionOf<typeof topic>;

/** `student` is "" for the project's own learner. */
const learner = { entity_id: belongsTo("entities"), student: belongsToPerson() };

/** How far one student has come with one topic. There is no row until something is recorded. */
const progress = {
  ...learner,
  mastery: real(),
  recall: real(),
  application: real(),
  explanation: real(),
  review_count: integer(),
  last_reviewed_at: integer().nullable(),
  /** Both by the scheduler that last set them. */
  interval_days: integer(),
  due_at: integer().nullable(),
  /** SM-2's state. */
  ease_factor: real(),
  repetitions: integer(),
  /** FSRS's state, which every review advances too. Null before the first. */
  stability: real().nullable(),
  fsrs_difficulty: real().nullable(),
  lapses: integer(),
  updated_at: integer(),
};
export type ProgressRow = VersionOf<typeof progress>;

/** An entry in a student's log: a review, or with no `quality` a note or a change of mastery. */
const review = {
  ...learner,
  reviewed_at: integer(),
  /** 0 to 5, as in SM-2. */
  quality: integer().nullable(),
  /** The topic's at the time, so that the log can be replayed. */
  difficulty: real(),
  mastery_before: real(),
  mastery_after: real(),
  notes: content().nullable(),
  misconception: content().nullable(),
};
export type ReviewRow = VersionOf<typeof review>;

const misconception = { ...learner, text: content(), noted_at: integer(), resolved_at: integer().nullable() };
export type MisconceptionRow = VersionOf<typeof misconception>;

const settings = {
  scheduler: opaque<"fsrs" | "sm2">(),
  /** The chance of recall at which FSRS makes a topic due. */
  retention: real(),
  /** An IANA name. Null for the server's own. */
  time_zone: opaque().nullable(),
};
export type StudySettingsRow = VersionOf<typeof settings>;

declare module "../../graph/schema.ts" {
  interface Versioned {
    topics: TopicRow;
    progress: ProgressRow;
    reviews: ReviewRow;
    misconceptions: MisconceptionRow;
    study_settings: StudySettingsRow;
  }
}

function whose({ entity_id, student }: RowOf<typeof learner>, then: Surroundings): string {
  return student ? `${student} on ${then.name(entity_id)}` : then.name(entity_id);
}

function reviewed(row: ReviewRow, then: Surroundings): string {
  const judged = row.mastery_after === row.mastery_before ? "a note" : `mastery ${row.mastery_after}`;
  return `${whose(row, then)}: ${row.quality === null ? judged : ratingOf(row.quality)}`;
}

const misconceived = (row: MisconceptionRow, then: Surroundings): string =>
  `${whose(row, then)}: ${row.text}${row.resolved_at === null ? "" : " (resolved)"}`;

const chosen = (row: StudySettingsRow): string =>
  [row.scheduler, `retention ${row.retention}`, row.time_zone].filter(Boolean).join(", ");

/** A slug spells the words in its own way, and must stay unique. */
async function erasedTopic(row: TopicRow, blanked: TopicRow, { view, texts }: Erased): Promise<TopicRow> {
  const slugs = texts.filter((text) => /[a-z0-9]/i.test(text)).map((text) => `_${slugOf(text)}_`);
  const held = slugs.filter((slug) => slug.length > 4 && `_${row.slug}_`.includes(slug));
  const [entity] = await view.find("entities", "id", held.length > 0 ? [row.entity_id] : []);
  // While its name has the words too, which erase reports, a new id would hide nothing.
  const telling =
    held.length > 0
      ? held.some((slug) => !`_${slugOf(entity?.name ?? "")}_`.includes(slug))
      : blanked.slug !== row.slug;
  return {
    ...blanked,
    slug: telling ? `topic_${row.id}` : row.slug,
    label: blanked.label === row.label ? row.label : null,
  };
}

export const learningTables = [
  versionedTable({
    name: "topics",
    columns: topic,
    indexed: ["entity_id", "slug", "label"],
    unique: [["entity_id"], ["slug"]],
    history: {
      kind: "topic",
      describe: (row, then) => [then.name(row.entity_id), row.domain, `difficulty ${row.difficulty}`],
    },
    summary: { noun: "topic", example: (row, then) => then.name(row.entity_id), secondary: true },
    check: checkPrerequisites,
    onMerge: mergeTopics,
    onErase: erasedTopic,
    onImport: importedTopics,
  }),
  versionedTable({
    name: "study_settings",
    columns: settings,
    // A project has at most one row.
    unique: [[]],
    history: { kind: "settings", describe: (row) => [chosen(row)] },
    summary: { noun: "study setting", example: chosen },
    onImport: importedSettings,
  }),
  versionedTable({
    name: "progress",
    columns: progress,
    indexes: {
      progress_by_due: "(project_id, student, due_at, entity_id) WHERE removed_in IS NULL AND due_at IS NOT NULL",
    },
    unique: [["entity_id", "student"]],
    history: {
      kind: "progress",
      describe: (row, then) => [
        whose(row, then),
        `mastery ${row.mastery}`,
        row.due_at !== null && `due ${new Date(row.due_at).toISOString()}`,
      ],
    },
    summary: { noun: "schedule", unless: ["reviews", "misconceptions"] },
  }),
  versionedTable({
    name: "reviews",
    columns: review,
    identity: ["entity_id", "student", "reviewed_at", "quality", "mastery_after", "notes"],
    history: { kind: "review", describe: (row, then) => [reviewed(row, then), row.notes] },
    summary: { noun: "study record", example: reviewed },
    erasedAs: "studied",
    onImport: { finish: replayMerged },
  }),
  versionedTable({
    name: "misconceptions",
    columns: misconception,
    unique: [["entity_id", "student", "text"]],
    history: { kind: "misconception", describe: (row, then) => [misconceived(row, then)] },
    summary: { noun: "misconception", example: misconceived },
  }),
];
