import { iso } from "../../base/time.ts";
import { extrasOf, type SkillLink, type SkillNode, shownVariables } from "../../features/skills/index.ts";
import type { JsonFields } from "./tool.ts";

function ownFields(node: SkillNode): JsonFields {
  const { kind, signature } = node.row;
  if (kind !== "ENV") return { body: node.body, ...(kind === "SCRIPT" && { function_signature: signature ?? "" }) };
  const { variables, secretKeys } = shownVariables(node);
  return { variables, secret_keys: secretKeys };
}

/** The fields come first, and an extra of the same name cannot replace one. */
const withExtras = (fields: JsonFields, extras: JsonFields): JsonFields => ({ ...fields, ...extras, ...fields });

export function nodeShape(node: SkillNode): JsonFields {
  const { row, name, description } = node;
  const times = { created_at: iso(row.created_at), updated_at: iso(row.updated_at) };
  return withExtras({ id: row.outside_id, ...times, name, description, ...ownFields(node) }, extrasOf(node));
}

export const linkProperties = ({ properties, createdAt }: SkillLink): JsonFields => ({
  ...properties,
  created_at: iso(createdAt),
});

export function linkShape(link: SkillLink): JsonFields {
  const { id, type, from, to } = link;
  return withExtras({ id, type, source_id: from.row.outside_id, target_id: to.row.outside_id }, linkProperties(link));
}
