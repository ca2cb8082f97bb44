import { bytes, content, defineTable, integer, name, opaque, type RowsOf } from "../../../db/table.ts";
export const KINDS = ["fact", "passage", "entity"] as const;
export type Kind = (typeof KINDS)[number];

export const indexTables = [
  // For one term and one block of ids, the documents that have it. See postings.ts.
  defineTable({
    name: "postings",
    holds: "derived",
    columns: { project_id: integer(), block: integer(), term: content(), entries: bytes() },
    key: ["project_id", "block", "term"],
  }),
  // What each document was indexed under, so that it can be taken out whatever has changed since.
  defineTable({
    name: "documents",
    holds: "derived",
    columns: { project_id: integer(), id: integer(), kind: integer(), length: integer(), terms: content() },
    key: ["project_id", "id"],
    withoutRowid: true,
  }),
  // BM25's collection statistics.
  defineTable({
    name: "document_totals",
    holds: "derived",
    columns: { project_id: integer(), kind: integer(), documents: integer(), length: integer() },
    key: ["project_id", "kind"],
    withoutRowid: true,
  }),
  // Words of entity names, under each of their halves. See spelling.ts.
  defineTable({
    name: "name_words",
    holds: "derived",
    columns: { project_id: integer(), half: name(), word: name(), uses: integer() },
    key: ["project_id", "half", "word"],
    withoutRowid: true,
  }),
  // Entities in name order under a digest of each tag. See tags.ts.
  defineTable({
    name: "entity_tags",
    holds: "derived",
    columns: { project_id: integer(), tag: opaque(), name: name(), entity_id: integer() },
    key: ["project_id", "tag", "name", "entity_id"],
    withoutRowid: true,
    // Only a query that repeats the condition can use it. PostgreSQL would otherwise read it through for a tag.
    indexes: { entity_tags_by_entity: "(project_id, entity_id) WHERE entity_id > 0" },
  }),
];

declare module "../../../db/database.ts" {
  interface Tables extends RowsOf<typeof indexTables> {}
}
