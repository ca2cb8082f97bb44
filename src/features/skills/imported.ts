import { randomUUID } from "node:crypto";
import { byId } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { existing, type ImportRule } from "../../graph/import-rule.ts";
import { cells } from "../../graph/table.ts";
import { nodesCalled } from "./find-nodes.ts";
import { nameOf } from "./node.ts";
import type { SkillNodeRow, VariableRow } from "./tables.ts";

/** An entity that is a node here stays as it is, and so does a node of the same kind and name. */
export const importedNodes: ImportRule<SkillNodeRow> = {
  async prepare(rows, importing) {
    const { tx } = importing;
    const entityIds = cells(rows, "entity_id");
    const own = await existing(importing, "skill_nodes", "entity_id", entityIds);
    const known = new Map(own.map((row) => [row.entity_id, row.id]));
    const sameIds = await existing(importing, "skill_nodes", "outside_id", cells<string>(rows, "outside_id"));
    const ids = new Set(cells<string>(sameIds, "outside_id"));
    const entities = new Map((await tx.find("entities", "id", entityIds)).map(({ id, name }) => [id, name]));
    const named = (row: SkillNodeRow): string => nameOf(row, entities.get(row.entity_id) ?? "");
    const held = new Set((await nodesCalled(tx, rows.map(named))).map(({ row, name }) => `${row.kind} ${name}`));
    return (row) => {
      const id = known.get(row.entity_id);
      if (id !== undefined) return { known: id };
      if (row.kind !== "KNOWLEDGE" && held.has(`${row.kind} ${named(row)}`))
        return { skip: `a second ${row.kind.toLowerCase()} named ${quoted(named(row))}. Its text is kept as facts` };
      return { add: ids.has(row.outside_id) ? { ...row, outside_id: randomUUID() } : row };
    };
  },
};

const variableNamed = ({ name, sealed }: VariableRow): string =>
  `the ${sealed === null ? "variable" : "secret"} ${quoted(name)}`;

/** A variable that is set here keeps its value. Secrets are not opened, so two that were set apart count as different. */
export const importedVariables: ImportRule<VariableRow> = {
  named: variableNamed,
  async prepare(rows, importing) {
    const entityIds = cells(rows, "entity_id");
    const keyOf = ({ entity_id, name }: VariableRow): string => `${entity_id} ${name}`;
    const own = new Map(
      (await existing(importing, "variables", "entity_id", entityIds)).map((row) => [keyOf(row), row]),
    );
    const entities = byId(await importing.tx.find("entities", "id", entityIds));
    return (row) => {
      const kept = own.get(keyOf(row));
      if (!kept) return { add: row };
      if (kept.value === row.value && kept.sealed === row.sealed) return { known: kept.id };
      const where = quoted(entities.get(row.entity_id)?.name ?? "");
      return {
        skip: `${variableNamed(row)} of ${where}, which keeps the value that it has here. To use the file's, set it again`,
      };
    };
  },
};
