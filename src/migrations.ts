import type { Migration } from "./db/database.ts";

const derivedOfFormat1 = ["words", "spellings", "substrings", "tags", "vectors", "standings", "tallies", "guard flags"];

/** Those of the tables that are no feature's. A feature lists its own. */
export const migrations: Migration[] = [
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
];
