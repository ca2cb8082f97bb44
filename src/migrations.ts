import type { Migration } from "./db/database.ts";

const derivedOfFormat1 = ["words", "spellings", "substrings", "tags", "vectors", "standings", "tallies", "guard flags"];

/** Those of the tables that are no feature's. A feature lists its own. */
export const migrations: Migration[] = [
  { version: 2, ddl: "CREATE TABLE pending_scrubs (id TEXT NOT NULL, PRIMARY KEY (id));" },
  {
    version: 2,
    ddl: "ALTER TABLE projects ADD COLUMN derived TEXT NOT NULL DEFAULT '{}';",
    async run({ sql }) {
      const versions = Object.fromEntries(derivedOfFormat1.map((name) => [name, 1]));
      await sql
        .updateTable("projects")
        .set({ derived: JSON.stringify({ versions }) })
        .execute();
    },
  },
  { version: 2, ddl: "ALTER TABLE jobs ADD COLUMN repository TEXT;" },
  {
    version: 2,
    ddl: `ALTER TABLE rejections ADD COLUMN ending TEXT NOT NULL DEFAULT '';
      CREATE INDEX rejections_by_ending ON rejections (project_id, ending) WHERE removed_in IS NULL AND ending IS NOT NULL;
      CREATE INDEX proposals_by_source ON proposals (project_id, source) WHERE removed_in IS NULL AND source IS NOT NULL;`,
  },
];
