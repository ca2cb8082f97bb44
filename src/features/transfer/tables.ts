import { defineTable, integer, opaque, type RowOf, type RowsOf } from "../../db/table.ts";
import { follows } from "./follow/tables.ts";
import { readFiles } from "./notes/tables.ts";

/** The latest import of one file into one project. */
const imports = defineTable({
  name: "imports",
  holds: "work",
  columns: {
    project_id: integer(),
    /** Names the file: a digest, as a rule of its path. */
    store: opaque(),
    /** Its size and time of modification when it was read. Empty for a store that a profile named before it existed. */
    fingerprint: opaque(),
    /** The change that all its batches belong to, once one has changed something. */
    change_id: integer().nullable(),
    /** The last line that is stored. */
    line: integer(),
    finished: integer(),
  },
  key: ["project_id", "store"],
  withoutRowid: true,
});
export type ImportPlace = RowOf<typeof imports.columns>;

/** A note's base after an import. It is kept here because an import never writes to its folder. */
const vaultNotes = defineTable({
  name: "vault_notes",
  holds: "work",
  columns: {
    project_id: integer(),
    /** A digest of the export's id and the folder's path. */
    vault: opaque(),
    note: opaque(),
    /** A note's latest row counts, unless its change is undone. */
    turn: integer(),
    change_id: integer().nullable(),
    /** `Base`. */
    base: opaque().json(),
  },
  key: ["project_id", "vault", "note", "turn"],
  withoutRowid: true,
});
export type VaultNote = RowOf<typeof vaultNotes.columns>;

export const transferTables = [imports, vaultNotes, readFiles, follows];

declare module "../../db/database.ts" {
  interface Tables extends RowsOf<typeof transferTables> {}
}
