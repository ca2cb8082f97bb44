import type { Migration } from "./db/database.ts";
import { fenceOff } from "./db/fence.ts";

/**
 * Format 1's tables, but for the graph's largest and their indexes, where triggers would slow every import. A write to
 * the graph is also one to `changes`.
 */
const fenced = `aliases changes concept_links concepts deleted_projects imports job_chunks job_memos jobs masks
  misconceptions model_usage progress projects proposals receipts rejections reviews run_facts run_passages run_stages runs
  script_runs servers sign_ins skill_nodes sources standing_students standings study_settings tokens topics variables
  vault_notes vector_blocks vector_queue vector_sets vectors`.split(/\s+/);
const derivedOfFormat1 = ["words", "spellings", "substrings", "tags", "vectors", "standings", "tallies", "guard flags"];

const toFormat2 = `
  ALTER TABLE projects ADD COLUMN derived TEXT NOT NULL DEFAULT '{}';
  ALTER TABLE projects ADD COLUMN old_name INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE projects ADD COLUMN settled TEXT NOT NULL DEFAULT '';
  UPDATE projects SET old_name = 1;
  CREATE INDEX projects_ordinary ON projects (name) WHERE old_name = 1 OR name < 'users/' OR name >= 'users0';
  CREATE INDEX projects_by_settled ON projects (settled, id);
  CREATE INDEX projects_by_derived ON projects (derived, id);

  CREATE INDEX entities_open_tasks ON entities (project_id, hidden, id) WHERE removed_in IS NULL AND lower(type) = 'task' AND lower(tags) NOT LIKE '%"done"%';

  ALTER TABLE facts ADD COLUMN given_until TEXT;
  ALTER TABLE facts ADD COLUMN rule INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE facts ADD COLUMN metadata TEXT;
  CREATE INDEX facts_rules ON facts (project_id, rule, id) WHERE removed_in IS NULL AND rule > 0;
  DROP INDEX facts_by_subject_id;
  CREATE INDEX facts_by_subject_id ON facts (project_id, subject_id, position) WHERE removed_in IS NULL AND subject_id IS NOT NULL;
  CREATE INDEX facts_by_end ON facts (project_id, subject_id, coalesce(valid_until_ms, 9007199254740991)) WHERE removed_in IS NULL AND length(predicate) > 0;
  CREATE INDEX facts_foremost ON facts (project_id, subject_id, standing, (predicate IS NOT NULL), id) WHERE removed_in IS NULL AND standing + coalesce(object_id, 0) > 0;
  CREATE INDEX facts_with_metadata ON facts (project_id, id) WHERE removed_in IS NULL AND metadata IS NOT NULL;

  CREATE TABLE restatements (project_id INTEGER NOT NULL, id INTEGER NOT NULL, added_in INTEGER NOT NULL,
    removed_in INTEGER, origin INTEGER NOT NULL, fact_id INTEGER NOT NULL, writer TEXT NOT NULL, source TEXT,
    standing INTEGER NOT NULL, learned_in INTEGER NOT NULL, rule INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project_id, id, added_in));
  CREATE INDEX restatements_added ON restatements (project_id, added_in);
  CREATE INDEX restatements_removed ON restatements (project_id, removed_in) WHERE removed_in IS NOT NULL;
  CREATE INDEX restatements_by_source ON restatements (project_id, source) WHERE removed_in IS NULL AND source IS NOT NULL;
  CREATE INDEX restatements_by_learned_in ON restatements (project_id, learned_in) WHERE removed_in IS NULL AND learned_in IS NOT NULL;
  CREATE INDEX restatements_by_fact_id ON restatements (project_id, fact_id) WHERE removed_in IS NULL AND fact_id IS NOT NULL;

  ALTER TABLE proposals ADD COLUMN rule INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE proposals ADD COLUMN metadata TEXT;
  CREATE INDEX proposals_by_source ON proposals (project_id, source) WHERE removed_in IS NULL AND source IS NOT NULL;

  ALTER TABLE rejections ADD COLUMN ending TEXT NOT NULL DEFAULT '';
  CREATE INDEX rejections_by_ending ON rejections (project_id, ending) WHERE removed_in IS NULL AND ending IS NOT NULL;

  ALTER TABLE sources ADD COLUMN place TEXT;
  ALTER TABLE sources ADD COLUMN erased TEXT;
  ALTER TABLE sources ADD COLUMN metadata TEXT;
  CREATE INDEX sources_by_place ON sources (project_id, place) WHERE removed_in IS NULL AND place IS NOT NULL;
  CREATE INDEX sources_by_former_name ON sources (project_id, name) WHERE removed_in IS NOT NULL;
  CREATE INDEX sources_with_metadata ON sources (project_id, id) WHERE removed_in IS NULL AND metadata IS NOT NULL;

  ALTER TABLE passages ADD COLUMN headings TEXT;
  ALTER TABLE passages ADD COLUMN first_line INTEGER;
  ALTER TABLE passages ADD COLUMN last_line INTEGER;
  ALTER TABLE passages ADD COLUMN ordinal INTEGER NOT NULL DEFAULT 0;

  CREATE TABLE former_passages (project_id INTEGER NOT NULL, id INTEGER NOT NULL, added_in INTEGER NOT NULL,
    removed_in INTEGER, origin INTEGER NOT NULL, source_id INTEGER NOT NULL, passage_id INTEGER NOT NULL,
    covered TEXT NOT NULL, PRIMARY KEY (project_id, id, added_in));
  CREATE INDEX former_passages_added ON former_passages (project_id, added_in);
  CREATE INDEX former_passages_removed ON former_passages (project_id, removed_in) WHERE removed_in IS NOT NULL;
  CREATE INDEX former_passages_by_source_id ON former_passages (project_id, source_id) WHERE removed_in IS NULL AND source_id IS NOT NULL;
  CREATE INDEX former_passages_by_passage_id ON former_passages (project_id, passage_id) WHERE removed_in IS NULL AND passage_id IS NOT NULL;

  CREATE TABLE lost_quotes (project_id INTEGER NOT NULL, id INTEGER NOT NULL, added_in INTEGER NOT NULL,
    removed_in INTEGER, origin INTEGER NOT NULL, fact_id INTEGER NOT NULL, source_id INTEGER NOT NULL,
    passage_id INTEGER NOT NULL, span_start INTEGER NOT NULL, span_end INTEGER NOT NULL,
    settled INTEGER NOT NULL, PRIMARY KEY (project_id, id, added_in));
  CREATE INDEX lost_quotes_added ON lost_quotes (project_id, added_in);
  CREATE INDEX lost_quotes_removed ON lost_quotes (project_id, removed_in) WHERE removed_in IS NOT NULL;
  CREATE INDEX lost_quotes_by_source_id ON lost_quotes (project_id, source_id) WHERE removed_in IS NULL AND source_id IS NOT NULL;
  CREATE INDEX lost_quotes_by_fact_id ON lost_quotes (project_id, fact_id) WHERE removed_in IS NULL AND fact_id IS NOT NULL;

  ALTER TABLE jobs ADD COLUMN repository TEXT;

  CREATE TABLE pending_scrubs (id TEXT NOT NULL, PRIMARY KEY (id));`;

/** Those of the tables that are no feature's. A feature lists its own. */
export const migrations: Migration[] = [
  {
    version: 2,
    ddl: toFormat2,
    only: fenceOff(fenced),
    async run({ sql }) {
      const versions = Object.fromEntries(derivedOfFormat1.map((name) => [name, 1]));
      await sql
        .updateTable("projects")
        .set({ derived: JSON.stringify({ versions }) })
        .execute();
    },
  },
];
