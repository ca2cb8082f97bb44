// The columns of the graph's own tables. `knowledge/tables.ts` gives the versioned ones their rules.
import { content, defineTable, integer, name, nameOfProject, opaque, type RowOf, type RowsOf } from "../db/table.ts";
import { belongsTo, changeId, pointsAt, position, requires, type Version, type VersionOf } from "./table.ts";

export type { Version };

/** From the loosest to the strictest. */
export const POLICIES = ["open", "gated", "readonly"] as const;

/** In SQL, the projects that are not the memory of one of an app's users. "0" is the character after "/". */
export const ORDINARY = "old_name = 1 OR name < 'users/' OR name >= 'users0'";

const projects = defineTable({
  name: "projects",
  holds: "store",
  columns: {
    id: integer(),
    name: nameOfProject().unique(),
    /** Ends every public id, so that an id from another project names nothing here. */
    tag: opaque(),
    /** The last id given out. */
    counter: integer(),
    policy: opaque<(typeof POLICIES)[number]>(),
    /** 1 once it has ever had a pin, or a rejection. Until then no write looks for one. */
    has_pins: integer().default(0),
    has_rejections: integer().default(0),
    /** The predicates that the project has declared single-valued. */
    single_valued: name().json(),
    created_at: integer(),
    /** `DerivedState`. */
    derived: opaque().json().default("'{}'"),
    /** 1 while it has the name that it had in format 1, which reserved none. No rule for reserved names applies to it. */
    old_name: integer().default(0),
    /** The background work that has nothing to do in it, a line each. Whatever may give it some empties this. */
    settled: opaque().default("''"),
  },
  key: ["id"],
  indexes: {
    projects_ordinary: `(name) WHERE ${ORDINARY}`,
    projects_by_settled: "(settled, id)",
    projects_by_derived: "(derived, id)",
  },
});
export type Project = RowOf<typeof projects.columns> & {
  /** Not stored. For an agent that comes from a repository's project, `policy` is the stricter of the two projects'. */
  visitor?: { repository: string; ownPolicy: (typeof POLICIES)[number] };
};

/** What a later project must not take again. */
const deletedProjects = defineTable({
  name: "deleted_projects",
  holds: "store",
  columns: { id: integer(), tag: opaque() },
  key: ["id"],
});

const changes = defineTable({
  name: "changes",
  holds: "data",
  columns: {
    project_id: integer(),
    id: integer(),
    at: integer(),
    user_name: name().nullable(),
    client: name(),
    connection: opaque(),
    /** 1 if its writer had the owner's role. */
    by_owner: integer().default(0),
    operation: opaque(),
    /** The first batch of the long work that this batch belongs to. */
    parent_id: integer().nullable(),
    /** `Tally`. */
    tally: opaque().json(),
    /** `Reversal`, if this is an undo. */
    reversal: opaque().json().nullable(),
    undone_by: integer().nullable(),
    /** 1 if it brought in all the history before it. It then counts as having added every row that was open. */
    restores: integer().default(0),
  },
  key: ["project_id", "id"],
  withoutRowid: true,
  indexes: {
    changes_by_parent: "(project_id, parent_id) WHERE parent_id IS NOT NULL",
    changes_by_connection: "(project_id, connection, id)",
  },
});
export type Change = RowOf<typeof changes.columns>;

export const journalTables = [projects, deletedProjects, changes];

export const entityColumns = {
  position: position(),
  name: name(),
  name_key: name(),
  type: name(),
  tags: name().json(),
  properties: content().json().nullable(),
  /** 1 for a placeholder: the missing end of a relation. */
  hidden: integer(),
};
export type Entity = VersionOf<typeof entityColumns>;

export const aliasColumns = { entity_id: requires("entities"), name: name(), name_key: name() };
export type Alias = VersionOf<typeof aliasColumns>;

export const STANDINGS = ["unreviewed", "kept", "pinned"] as const;
export const [UNREVIEWED, KEPT, PINNED] = [0, 1, 2];

/** A fact has either `text`, or `predicate` and `object_id`. */
export const factColumns = {
  position: position(),
  subject_id: requires("entities"),
  text: content().nullable(),
  predicate: name().nullable(),
  object_id: requires("entities").nullable(),
  /** Shared by facts that say the same of the same subject. */
  key: opaque(),
  valid_from: opaque().nullable(),
  valid_from_ms: integer().nullable(),
  valid_until: opaque().nullable(),
  valid_until_ms: integer().nullable(),
  /** If a later value cut it short as it was stored, so that no version has the end it was given: that end, or "" for none. */
  given_until: opaque().nullable(),
  source: name().nullable(),
  unverified_quote: integer(),
  /** An index into `STANDINGS`. */
  standing: integer(),
  /** The change whose writer said this. */
  learned_in: changeId(),
  properties: content().json().nullable(),
  /** 1 for a standing instruction or constraint, which every briefing gives. */
  rule: integer().default(0),
  /** The writer's own JSON object. `properties` is Cairn's. */
  metadata: content().json().nullable(),
};
export type Fact = VersionOf<typeof factColumns>;

/** A second writer's or source's word for a fact, on which the fact stands if the first is undone or forgotten. */
export const restatementColumns = {
  fact_id: belongsTo("facts"),
  /** `writerKey`. */
  writer: opaque(),
  source: name().nullable(),
  /** What the fact would have had from this writer alone. */
  standing: integer(),
  learned_in: changeId(),
  /** 1 if this writer said it as a rule. */
  rule: integer().default(0),
};
export type Restatement = VersionOf<typeof restatementColumns>;

/** One delivery of text. A source that was added to has several rows of one name, and none depends on another. */
export const sourceColumns = {
  name: name(),
  title: content().nullable(),
  digest: opaque(),
  /** The machine and file that it was read from. */
  place: name().nullable(),
  /** By which erased words are known in a later version: see `withErasures`. */
  erased: opaque().json().nullable(),
  /** The writer's own JSON object, which this delivery's passages have too. */
  metadata: content().json().nullable(),
};
export type Source = VersionOf<typeof sourceColumns>;

export const passageColumns = {
  source_id: requires("sources"),
  /** Shared by the passages of one sitting of a conversation, or one stretch of a document: the id of the first. */
  thread: integer(),
  /** Identifies the message or paragraph within its source. */
  key: opaque(),
  ref: name().nullable(),
  speaker: name().nullable(),
  date: opaque().nullable(),
  date_ms: integer().nullable(),
  text: content(),
  /** The headings that it stands under, outermost first. */
  headings: content().json().nullable(),
  /** Counted from 1, in the text as it was delivered. */
  first_line: integer().nullable(),
  last_line: integer().nullable(),
  /** Its place in its delivery. Passages are read by `source_id`, then by this, then by `id`. */
  ordinal: integer().default(0),
};
export type Passage = VersionOf<typeof passageColumns>;

/** Stands in a passage for each erased character, so that the spans around it keep their places. */
export const ERASED = "█";

export const spanColumns = { passage_id: requires("passages"), span_start: integer(), span_end: integer() };
export type Span = RowOf<typeof spanColumns>;

export const evidenceColumns = { fact_id: requires("facts"), ...spanColumns };
export type Evidence = VersionOf<typeof evidenceColumns>;

/** Words that a forgotten fact quoted, which recall no longer shows. */
export type Mask = VersionOf<typeof spanColumns>;

/** A passage that its source no longer has, or that was forgotten. Its text is in its last version. */
export const formerPassageColumns = {
  source_id: pointsAt("sources"),
  passage_id: pointsAt("passages"),
  /** The start and end of each stretch that was forgotten or rejected. */
  covered: opaque().json(),
};
export type FormerPassage = VersionOf<typeof formerPassageColumns>;

/** Evidence in a former passage, whose words are nowhere else in its source. */
export const lostQuoteColumns = {
  fact_id: belongsTo("facts"),
  source_id: pointsAt("sources"),
  ...spanColumns,
  passage_id: pointsAt("passages"),
  /** 1 once the fact was kept without it, or given another. */
  settled: integer(),
};
export type LostQuote = VersionOf<typeof lostQuoteColumns>;

/** A claim outside the graph. Its ends are named, as they may not exist; the ids are those they had, if they did. */
const statementColumns = {
  about: name(),
  subject_id: pointsAt("entities").nullable(),
  text: content().nullable(),
  predicate: name().nullable(),
  object: name().nullable(),
  object_id: pointsAt("entities").nullable(),
  /** Shared by statements in the same words, whatever their ends. */
  wording: opaque(),
  source: name().nullable(),
};
export type Statement = RowOf<typeof statementColumns>;

/** A fact that waits for the owner, under the id that it will have. */
export const proposalColumns = {
  ...statementColumns,
  type: name().nullable(),
  tags: name().json(),
  /** Of its subject, if the write would have created that. */
  properties: content().json().nullable(),
  /** Of the fact itself, such as a confidence. */
  fact_properties: content().json().nullable(),
  object_type: name().nullable(),
  valid_from: opaque().nullable(),
  valid_until: opaque().nullable(),
  replaces: pointsAt("facts").nullable(),
  /** The `Span`s that it quotes. */
  spans: opaque().json(),
  unverified_quote: integer(),
  cause: opaque<"gated" | "pinned" | "kept" | "paraphrase" | "rule">(),
  /** The pinned or kept fact or the rejection that held it up, or the fact that it would make a rule. */
  cause_id: pointsAt("facts").nullable(),
  learned_in: changeId(),
  rule: integer().default(0),
  metadata: content().json().nullable(),
};
export type Proposal = VersionOf<typeof proposalColumns>;

/** What the owner refused, under the id that the fact or proposal had. */
export const rejectionColumns = {
  ...statementColumns,
  about_key: name(),
  /** The words of its source that it rested on, to hide again if that is ingested anew. See also `isCorrected`. */
  quote: content().nullable(),
  reason: content().nullable(),
  /** The `endingKey` of its ending. Empty in a row from format 1, which is then compared with every statement. */
  ending: opaque().default("''"),
};
export type Rejection = VersionOf<typeof rejectionColumns>;

/** The row type of each versioned table. A feature adds its own by declaration merging. */
export interface Versioned {
  entities: Entity;
  aliases: Alias;
  facts: Fact;
  restatements: Restatement;
  sources: Source;
  passages: Passage;
  evidence: Evidence;
  masks: Mask;
  former_passages: FormerPassage;
  lost_quotes: LostQuote;
  proposals: Proposal;
  rejections: Rejection;
}

export type Table = keyof Versioned;
export type Content<T extends Table> = Omit<Versioned[T], keyof Version>;

declare module "../db/database.ts" {
  interface Tables extends Versioned, RowsOf<typeof journalTables> {}
}
