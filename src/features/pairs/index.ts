import { pairTables } from "../../knowledge/pairs/tables.ts";
import type { Feature } from "../../ops/feature.ts";
import { indexerService } from "../recall/index.ts";
import { pairsFound } from "./audit.ts";
import { comparing } from "./find.ts";

export { type Conflict, conflictSchema, conflictsOf } from "./conflicts.ts";
export { compareWaiting } from "./find.ts";

const ddl = `
  CREATE TABLE fact_pairs (project_id INTEGER NOT NULL, older_id INTEGER NOT NULL, newer_id INTEGER NOT NULL,
    older_learned_in INTEGER NOT NULL, newer_learned_in INTEGER NOT NULL, likelihood INTEGER NOT NULL,
    PRIMARY KEY (project_id, older_id, newer_id, older_learned_in, newer_learned_in)) WITHOUT ROWID;
  CREATE INDEX fact_pairs_by_newer ON fact_pairs (project_id, newer_id);
  CREATE TABLE pair_progress (project_id INTEGER NOT NULL, method TEXT NOT NULL, added_in INTEGER NOT NULL,
    fact_id INTEGER NOT NULL, PRIMARY KEY (project_id, method));
  CREATE TABLE coexistences (project_id INTEGER NOT NULL, id INTEGER NOT NULL, added_in INTEGER NOT NULL,
    removed_in INTEGER, origin INTEGER NOT NULL, fact_id INTEGER NOT NULL, other_id INTEGER NOT NULL,
    PRIMARY KEY (project_id, id, added_in));
  CREATE INDEX coexistences_added ON coexistences (project_id, added_in);
  CREATE INDEX coexistences_removed ON coexistences (project_id, removed_in) WHERE removed_in IS NOT NULL;
  CREATE INDEX coexistences_by_fact_id ON coexistences (project_id, fact_id) WHERE removed_in IS NULL AND fact_id IS NOT NULL;
  CREATE INDEX coexistences_by_other_id ON coexistences (project_id, other_id) WHERE removed_in IS NULL AND other_id IS NOT NULL;`;

/** Guesses which facts outdate which. `knowledge/pairs/` reads and settles what it finds. */
export const pairs: Feature = {
  tables: pairTables,
  migrations: [{ version: 2, ddl }],
  derived: [pairsFound],
  background: [comparing],
  needs: [indexerService],
};
