import type { Feature } from "../../ops/feature.ts";
import { dismiss, undismiss } from "./dismiss.ts";
import { dismissals } from "./tables.ts";
import { tidy } from "./tidy.ts";

export { lookAlikes } from "./entities.ts";
export { unknownFinding } from "./finding.ts";
export { tidy };

const ddl = `
  CREATE TABLE dismissals (project_id INTEGER NOT NULL, id INTEGER NOT NULL, added_in INTEGER NOT NULL,
    removed_in INTEGER, origin INTEGER NOT NULL, kind TEXT NOT NULL, entity_id INTEGER, other_entity_id INTEGER,
    fact_id INTEGER, other_fact_id INTEGER, passage_id INTEGER, PRIMARY KEY (project_id, id, added_in));
  CREATE INDEX dismissals_added ON dismissals (project_id, added_in);
  CREATE INDEX dismissals_removed ON dismissals (project_id, removed_in) WHERE removed_in IS NOT NULL;
  CREATE INDEX dismissals_by_entity_id ON dismissals (project_id, entity_id) WHERE removed_in IS NULL AND entity_id IS NOT NULL;
  CREATE INDEX dismissals_by_fact_id ON dismissals (project_id, fact_id) WHERE removed_in IS NULL AND fact_id IS NOT NULL;
  CREATE INDEX dismissals_by_passage_id ON dismissals (project_id, passage_id) WHERE removed_in IS NULL AND passage_id IS NOT NULL;`;

export const upkeep: Feature = {
  commands: [tidy, dismiss, undismiss],
  tables: [dismissals],
  migrations: [{ version: 2, ddl }],
};
