import { content, defineTable, integer, name, opaque, type RowOf } from "../../../db/table.ts";

/** The files and folders that are kept in step. */
export const follows = defineTable({
  name: "follows",
  holds: "work",
  columns: {
    project_id: integer(),
    /** `sealOf` its path, which only the machine that registered it can work out. */
    seal: opaque(),
    path: name(),
    /** That machine's name, to show. */
    machine: name(),
    files: integer(),
    /** A list of sentences. */
    problems: content().json(),
  },
  key: ["project_id", "seal"],
});
export type Follow = RowOf<typeof follows.columns>;

export const followsDdl = `
  CREATE TABLE follows (project_id INTEGER NOT NULL, seal TEXT NOT NULL, path TEXT NOT NULL, machine TEXT NOT NULL,
    files INTEGER NOT NULL, problems TEXT NOT NULL, PRIMARY KEY (project_id, seal));`;
