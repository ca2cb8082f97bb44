import { defineTable, integer, name, opaque, type RowsOf } from "../../db/table.ts";
/** One call to a paid model. */
export const modelUsage = defineTable({
  name: "model_usage",
  holds: "data",
  title: "recorded costs",
  columns: {
    project_id: integer(),
    id: opaque(),
    at: integer(),
    stage_id: opaque().nullable(),
    source: name().nullable(),
    source_type: name().nullable(),
    operation: opaque(),
    provider: opaque(),
    model: opaque(),
    input_tokens: integer(),
    output_tokens: integer(),
    reasoning_tokens: integer().nullable(),
    cached_read_tokens: integer().nullable(),
    cached_write_tokens: integer().nullable(),
    duration_ms: integer(),
    /** Billionths of a US dollar, so that sums are exact. */
    cost: integer().nullable(),
  },
  key: ["project_id", "id"],
  indexes: { model_usage_by_time: "(project_id, at)", model_usage_by_stage: "(project_id, stage_id)" },
});

declare module "../../db/database.ts" {
  interface Tables extends RowsOf<[typeof modelUsage]> {}
}
