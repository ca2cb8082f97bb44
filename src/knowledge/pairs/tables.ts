import { defineTable, integer, opaque, type RowOf, type RowsOf } from "../../db/table.ts";
import { belongsTo, type VersionOf, versionedTable } from "../../graph/table.ts";

/** A guess that one fact outdates another. A row outlives its facts, so that undo finds it again: reads check both. */
const pairs = defineTable({
  name: "fact_pairs",
  holds: "derived",
  columns: {
    project_id: integer(),
    older_id: integer(),
    newer_id: integer(),
    /** The changes that gave the two the wording that was compared. The guess says nothing of any other. */
    older_learned_in: integer(),
    newer_learned_in: integer(),
    /** In thousandths. */
    likelihood: integer(),
  },
  key: ["project_id", "older_id", "newer_id", "older_learned_in", "newer_learned_in"],
  withoutRowid: true,
  indexes: { fact_pairs_by_newer: "(project_id, newer_id)" },
});
export type PairRow = RowOf<typeof pairs.columns>;

/** How far facts have been compared, in the order of the changes that wrote their versions. */
const progress = defineTable({
  name: "pair_progress",
  holds: "derived",
  columns: { project_id: integer(), method: opaque<"words" | "meaning">(), added_in: integer(), fact_id: integer() },
  key: ["project_id", "method"],
});

/** Someone's word that two facts are both true. Which is which does not matter. */
const coexistence = { fact_id: belongsTo("facts"), other_id: belongsTo("facts") };

const coexistences = versionedTable({
  name: "coexistences",
  columns: coexistence,
  unique: [["fact_id", "other_id"]],
  history: { kind: "coexistence", describe: (row, then) => [`${then.subject(row.fact_id)}: both facts are true`] },
  summary: { noun: "settled pair", unless: ["facts"] },
});

export const pairTables = [pairs, progress, coexistences];

declare module "../../graph/schema.ts" {
  interface Versioned {
    coexistences: VersionOf<typeof coexistence>;
  }
}

declare module "../../db/database.ts" {
  interface Tables extends RowsOf<[typeof pairs, typeof progress]> {}
}
