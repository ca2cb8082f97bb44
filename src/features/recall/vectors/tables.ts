import { bytes, defineTable, integer, opaque, type RowOf, type RowsOf } from "../../../db/table.ts";

/** One model's vectors for one project. */
const sets = defineTable({
  name: "vector_sets",
  holds: "derived",
  columns: {
    project_id: integer(),
    model: opaque(),
    /** Random, so that what a process has cached is never taken for a later set's. */
    id: integer(),
    /** 0 until the first vector arrives. */
    dimensions: integer(),
    vectors: integer(),
    /** Every document up to this id has a vector or is in the queue. */
    seen: integer(),
    /** Counts the writes of blocks. Vectors arrive outside the journal, so the project's counter cannot. */
    sequence: integer(),
    /** What is taken from a vector before its signs are read. */
    centre: opaque().json().nullable(),
  },
  key: ["project_id", "model"],
});
export type VectorSet = RowOf<typeof sets.columns>;

/** `digest` is of the text that was embedded. */
const vectors = defineTable({
  name: "vectors",
  holds: "derived",
  columns: {
    project_id: integer(),
    id: integer(),
    set_id: integer(),
    kind: integer(),
    digest: integer(),
    bytes: bytes(),
    /** See by-word.ts. Null if an older Cairn stored the vector. */
    words: bytes().nullable(),
  },
  key: ["project_id", "id", "set_id"],
});
export type VectorRow = RowOf<typeof vectors.columns>;

/** The sign bits of the vectors in one block of ids. See signs.ts. */
const blocks = defineTable({
  name: "vector_blocks",
  holds: "derived",
  columns: { project_id: integer(), set_id: integer(), block: integer(), sequence: integer(), entries: bytes() },
  key: ["project_id", "set_id", "block"],
  indexes: { vector_blocks_in_sequence: "(project_id, set_id, sequence)" },
});

const queue = defineTable({
  name: "vector_queue",
  holds: "derived",
  columns: {
    project_id: integer(),
    set_id: integer(),
    id: integer(),
    kind: integer(),
    /** When a process last took it up, or 0. */
    claimed_at: integer(),
    /** How often the model refused this text while it accepted others. */
    failures: integer(),
  },
  key: ["project_id", "set_id", "id"],
  withoutRowid: true,
  indexes: { vector_queue_failed: "(project_id, set_id, failures) WHERE failures > 0" },
});
export type QueueRow = RowOf<typeof queue.columns>;

export const vectorTables = [sets, vectors, blocks, queue];

declare module "../../../db/database.ts" {
  interface Tables extends RowsOf<typeof vectorTables> {}
}
