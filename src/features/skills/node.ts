import { byId, byPosition, distinct, groupBy } from "../../base/lists.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { SkillNodeRow, VariableRow } from "./tables.ts";

/** Each is a relation between two nodes. */
export const LINK_TYPES = ["CONTAINS", "RELATE_TO"] as const;
export type SkillLinkType = (typeof LINK_TYPES)[number];

export interface SkillNode {
  entity: Entity;
  row: SkillNodeRow;
  name: string;
  description: string;
  body: string;
  /** Its id and `origin` name the version of the body. */
  bodyFact?: Fact;
  /** An environment's, in the order given. */
  variables: VariableRow[];
}

export function nameOf({ label }: SkillNodeRow, entityName: string): string {
  // A rename by another tool leaves the label behind.
  return label !== null && entityName.startsWith(`${label} (`) ? label : entityName;
}

/** The nodes among these entities, in the order given. */
export async function loadNodes(view: View, entityIds: readonly number[]): Promise<SkillNode[]> {
  const ids = distinct(entityIds);
  const rows = await view.find("skill_nodes", "entity_id", ids);
  if (rows.length === 0) return [];
  const rowOf = new Map(rows.map((row) => [row.entity_id, row]));
  const entities = byId(await view.find("entities", "id", ids));
  const texts = distinct(rows.flatMap((row) => [row.description_id, row.body_id]));
  const facts = byId(await view.find("facts", "id", texts));
  const environments = rows.filter(({ kind }) => kind === "ENV").map((row) => row.entity_id);
  const variables = (await view.find("variables", "entity_id", environments)).sort(byPosition);
  const variablesOf = groupBy(variables, (variable) => variable.entity_id);
  return ids.flatMap((id) => {
    const [row, entity] = [rowOf.get(id), entities.get(id)];
    if (!row || !entity) return [];
    const bodyFact = facts.get(row.body_id ?? 0);
    return {
      entity,
      row,
      name: nameOf(row, entity.name),
      description: facts.get(row.description_id ?? 0)?.text ?? "",
      body: bodyFact?.text ?? "",
      bodyFact,
      variables: variablesOf.get(id) ?? [],
    };
  });
}

export const extrasOf = ({ row }: SkillNode): Record<string, unknown> => JSON.parse(row.extras ?? "{}");

export const NODE_KINDS = ["SKILL", "KNOWLEDGE", "SCRIPT", "ENV"] as const;
export type NodeKind = (typeof NODE_KINDS)[number];

/** The fact whose standing is the node's: its body, or its description if it has no body. */
export function mainFactOf(row: SkillNodeRow): number | null {
  return row.body_id ?? row.description_id;
}
