import { clip } from "../../base/text.ts";
import { content, defineTable, integer, name, opaque, type RowOf, type RowsOf } from "../../db/table.ts";
import { belongsTo, pointsAt, position, type Surroundings, type VersionOf, versionedTable } from "../../graph/table.ts";
import { guardPinnedNodes } from "./guard.ts";
import { importedNodes, importedVariables } from "./imported.ts";
import type { NodeKind } from "./node.ts";
import { refuseMerge, refuseNamesakes } from "./unique.ts";

/** Makes an entity a skill, a document, a script or an environment. Its type is the kind in lower case. */
const node = {
  entity_id: belongsTo("entities"),
  kind: opaque<NodeKind>(),
  /** Its id in the skills profile. */
  outside_id: name(),
  /** Its plain name, where the entity's had to be qualified. */
  label: name().nullable(),
  /** Observations, so that they are recalled, reviewed and pinned as any fact is. Null when empty. */
  description_id: pointsAt("facts").nullable(),
  body_id: pointsAt("facts").nullable(),
  signature: content().nullable(),
  /** Fields that an update or an import brought, which Cairn does not know. */
  extras: content().json().nullable(),
  created_at: integer(),
  updated_at: integer(),
};
export type SkillNodeRow = VersionOf<typeof node>;

/** Has either `value`, or for a secret `sealed`, its ciphertext. */
const variable = {
  entity_id: belongsTo("entities"),
  name: name(),
  position: position(),
  value: content().nullable(),
  sealed: opaque().nullable(),
};
export type VariableRow = VersionOf<typeof variable>;

/** It holds no code, output or variable, and names scripts by id. */
const runs = defineTable({
  name: "script_runs",
  holds: "work",
  columns: {
    project_id: integer(),
    id: integer(),
    at: integer(),
    user_name: name().nullable(),
    client: name(),
    mode: opaque<"sandbox" | "host">(),
    status: opaque<"exited" | "timeout" | "limit" | "cancelled" | "failed">(),
    exit_code: integer().nullable(),
    duration_ms: integer(),
    /** For each script, its entity and the change that wrote its body. */
    scripts: opaque().json(),
  },
  key: ["project_id", "id"],
});
export type ScriptRunRow = RowOf<typeof runs.columns>;

declare module "../../graph/schema.ts" {
  interface Versioned {
    skill_nodes: SkillNodeRow;
    variables: VariableRow;
  }
}

declare module "../../db/database.ts" {
  interface Tables extends RowsOf<[typeof runs]> {}
}

const qualified = (row: VariableRow, then: Surroundings): string => `${then.name(row.entity_id)}: ${row.name}`;

export const skillTables = [
  versionedTable({
    name: "skill_nodes",
    columns: node,
    indexed: ["entity_id", "outside_id", "label"],
    indexes: { skill_nodes_by_age: "(project_id, kind, created_at, id) WHERE removed_in IS NULL" },
    unique: [["entity_id"]],
    history: {
      kind: "node",
      describe: (row, then) => [
        then.name(row.entity_id),
        row.kind.toLowerCase(),
        row.signature,
        row.extras && clip(row.extras, 500),
        `updated ${new Date(row.updated_at).toISOString()}`,
      ],
    },
    summary: {
      noun: "node",
      unless: ["entities", "facts", "variables"],
      example: (row, then) => then.name(row.entity_id),
      secondary: true,
    },
    check: refuseNamesakes,
    guard: guardPinnedNodes,
    onMerge: refuseMerge,
    onErase: (row, blanked) => ({
      ...blanked,
      outside_id: blanked.outside_id === row.outside_id ? row.outside_id : `node-${row.id}`,
      label: blanked.label === row.label ? row.label : null,
    }),
    onImport: importedNodes,
  }),
  versionedTable({
    name: "variables",
    columns: variable,
    unique: [["entity_id", "name"]],
    history: {
      kind: "variable",
      describe: (row, then) =>
        row.value === null ? [qualified(row, then), "secret"] : [`${qualified(row, then)}=${row.value}`],
    },
    summary: { noun: "variable", example: qualified, secondary: true },
    // A secret is sealed under its name, so a variable whose name is erased goes whole.
    onErase: (row, blanked) => (blanked.name === row.name ? blanked : undefined),
    onImport: importedVariables,
  }),
  runs,
];
