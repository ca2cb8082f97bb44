import { foldCase } from "../../base/text.ts";
import { integer, name, opaque } from "../../db/table.ts";
import type { Entity } from "../../graph/schema.ts";
import { belongsTo, belongsToPredicate, belongsToSource, type VersionOf, versionedTable } from "../../graph/table.ts";
import { conceptKey, isImplied } from "./concepts.ts";

/** That one source gave a concept, in this spelling and at this level. */
const record = {
  /** The concept's entity. */
  concept_id: belongsTo("entities"),
  /** Shared by records of the same label, level, source and source type. */
  key: opaque(),
  label: name(),
  folded: name(),
  level: opaque<"HIGH" | "MEDIUM" | "LOW">(),
  confidence: opaque().nullable(),
  source: belongsToSource(),
  source_type: name(),
  outside_id: name().nullable(),
  created_at: integer(),
  updated_at: integer(),
  extracted_at: integer(),
};
export type ConceptRecord = VersionOf<typeof record>;

/** Puts either an entity or a predicate under a concept. */
const link = {
  record_id: belongsTo("concepts"),
  concept_id: belongsTo("entities"),
  entity_id: belongsTo("entities").nullable(),
  predicate: belongsToPredicate().nullable(),
};
export type ConceptLink = VersionOf<typeof link>;

declare module "../../graph/schema.ts" {
  interface Versioned {
    concepts: ConceptRecord;
    concept_links: ConceptLink;
  }
}

/** History shows a concept as its entity. */
export const conceptTables = [
  versionedTable({
    name: "concepts",
    columns: record,
    indexed: ["concept_id", "key"],
    identity: ["concept_id", "key"],
    keepsAlive: { column: "concept_id", onlyIf: (entity) => isImplied(entity as Entity) },
    summary: { noun: "concept" },
    // Its label is its entity's name, which stays until that is erased.
    keepsMentions: true,
    onErase: (row, blanked) =>
      conceptKey(blanked) === conceptKey(row)
        ? { ...blanked, folded: row.folded }
        : { ...blanked, folded: foldCase(blanked.label), key: conceptKey(blanked) },
  }),
  versionedTable({
    name: "concept_links",
    columns: link,
    identity: ["record_id", "entity_id", "predicate"],
    keepsAlive: { column: "record_id" },
    keepsMentions: true,
  }),
];
