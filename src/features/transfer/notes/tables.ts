import { content, defineTable, integer, name, opaque, type RowOf } from "../../../db/table.ts";

/**
 * What each file said when it was last read, in digests, so that it outlasts an erase. A folder that was imported has a
 * row too, whose `source` starts the names of its files and whose `stamp` tells it from another folder at its path.
 */
export const readFiles = defineTable({
  name: "read_files",
  holds: "work",
  columns: {
    project_id: integer(),
    /** `spotOf` its path. */
    spot: opaque(),
    /** A digest of the machine's name. Empty if it was read into SQLite, which only one machine uses. */
    host: opaque(),
    /** The spot of the file or folder that was asked for. */
    root: opaque(),
    /** A `gone` file's row stays for what must not come back with it. */
    state: opaque<"file" | "gone" | "folder">(),
    /** `stampOf` it. */
    stamp: opaque(),
    /** Of its bytes. */
    hash: opaque(),
    device: opaque(),
    source: name(),
    /** 1 once its source was forgotten or erased as a whole. */
    dropped: integer(),
    /** The last batch that stored something of it. */
    change_id: integer().nullable(),
    /** `Fault`. */
    fault: content().json().nullable(),
    /** How many passages it gave. */
    passages: integer(),
    /** `NoteState`, for a note of Basic Memory. */
    note: opaque().json().nullable(),
    entity_id: integer().nullable(),
    /** `Gifts`. */
    gifts: opaque().json(),
  },
  key: ["project_id", "spot", "host"],
  indexes: { read_files_by_entity: "(project_id, entity_id) WHERE entity_id IS NOT NULL" },
});
export type ReadFile = RowOf<typeof readFiles.columns>;

export const readFilesDdl = `
  CREATE TABLE read_files (project_id INTEGER NOT NULL, spot TEXT NOT NULL, host TEXT NOT NULL, root TEXT NOT NULL,
    state TEXT NOT NULL, stamp TEXT NOT NULL, hash TEXT NOT NULL, device TEXT NOT NULL, source TEXT NOT NULL,
    dropped INTEGER NOT NULL, change_id INTEGER, fault TEXT, passages INTEGER NOT NULL, note TEXT, entity_id INTEGER,
    gifts TEXT NOT NULL, PRIMARY KEY (project_id, spot, host));
  CREATE INDEX read_files_by_entity ON read_files (project_id, entity_id) WHERE entity_id IS NOT NULL;`;
