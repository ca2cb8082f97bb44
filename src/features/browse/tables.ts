import { defineTable, integer, name, opaque, type RowsOf } from "../../db/table.ts";
/** How many entities have each type and each tag. */
export const labels = defineTable({
  name: "labels",
  holds: "derived",
  columns: { project_id: integer(), kind: opaque<"type" | "tag">(), name: name(), uses: integer() },
  key: ["project_id", "kind", "name"],
  withoutRowid: true,
});

declare module "../../db/database.ts" {
  interface Tables extends RowsOf<[typeof labels]> {}
}
