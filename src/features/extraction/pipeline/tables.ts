import { content, defineTable, integer, name, opaque, type RowOf, type RowsOf } from "../../../db/table.ts";
import type { Stage, Status } from "../run.ts";
import type { Reason } from "./drops.ts";

const ofRuns = { holds: "data", title: "extraction runs" } as const;

const runs = defineTable({
  ...ofRuns,
  name: "runs",
  columns: {
    project_id: integer(),
    id: opaque(),
    source: name().nullable(),
    source_type: name().nullable(),
    source_date: opaque().nullable(),
    extractor: opaque(),
    /** The run is complete when this stage is. */
    last_stage: opaque<Stage>(),
    /** The change that all its stages write under, once there is one. */
    change_id: integer().nullable(),
    created_at: integer(),
  },
  key: ["project_id", "id"],
  indexes: { runs_by_time: "(project_id, created_at, id)", runs_by_source: "(project_id, source, created_at, id)" },
});
export type RunRow = RowOf<typeof runs.columns>;

/** Until a stage completes, its job says how it stands. These columns speak once that is gone, or if it had none. */
const stages = defineTable({
  ...ofRuns,
  name: "run_stages",
  columns: {
    project_id: integer(),
    id: opaque(),
    run_id: opaque(),
    stage: opaque<Stage>(),
    job_id: opaque().nullable(),
    status: opaque<Status>(),
    progress: integer(),
    /** Counts. */
    result: opaque().json().nullable(),
    error: content().nullable(),
    retries: integer(),
    created_at: integer(),
    started_at: integer().nullable(),
    completed_at: integer().nullable(),
  },
  key: ["project_id", "id"],
  indexes: { run_stages_by_run: "(project_id, run_id)" },
});
export type StageRow = RowOf<typeof stages.columns>;

/** A passage is `ELSEWHERE` if it is part of the run's text, but another run has it in hand or has read it. */
export const [WAITING, READ, ELSEWHERE] = [0, 1, 2];

/** A model's words, which no check has passed. They are never exported. */
const drops = defineTable({
  name: "run_drops",
  holds: "work",
  columns: {
    project_id: integer(),
    run_id: opaque(),
    ordinal: integer(),
    reason: opaque<Reason>(),
    claim: content(),
    quote: content(),
    /** Where the quote is, if it was found. */
    passage_id: integer().nullable(),
  },
  key: ["project_id", "run_id", "ordinal"],
});

export const dropsDdl = `
  CREATE TABLE run_drops (project_id INTEGER NOT NULL, run_id TEXT NOT NULL, ordinal INTEGER NOT NULL,
    reason TEXT NOT NULL, claim TEXT NOT NULL, quote TEXT NOT NULL, passage_id INTEGER,
    PRIMARY KEY (project_id, run_id, ordinal));`;

export const runTables = [
  runs,
  stages,
  drops,
  defineTable({
    ...ofRuns,
    name: "run_passages",
    columns: { project_id: integer(), run_id: opaque(), passage_id: integer(), state: integer() },
    key: ["project_id", "run_id", "passage_id"],
    withoutRowid: true,
    indexes: { run_passages_by_passage: "(project_id, passage_id)" },
  }),
  defineTable({
    ...ofRuns,
    name: "run_facts",
    columns: { project_id: integer(), run_id: opaque(), fact_id: integer() },
    key: ["project_id", "run_id", "fact_id"],
    withoutRowid: true,
  }),
];

declare module "../../../db/database.ts" {
  interface Tables extends RowsOf<typeof runTables> {}
}
