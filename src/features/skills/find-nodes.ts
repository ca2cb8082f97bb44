import { CairnError } from "../../base/errors.ts";
import { distinct, idsOf } from "../../base/lists.ts";
import { quoted, some } from "../../base/text.ts";
import { nameKey } from "../../graph/entities.ts";
import { cells } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import { loadNodes, type NodeKind, nameOf, type SkillNode } from "./node.ts";

export interface NodeFilters {
  /** Part of the name, ignoring case, hyphens, underscores and spaces. */
  name?: string;
  /** UTC milliseconds, inclusive. */
  createdAfter?: number;
  createdBefore?: number;
  limit?: number;
  offset?: number;
}

/** The nodes that have these ids in the skills profile, by id. */
export async function nodesById(view: View, outsideIds: readonly string[]): Promise<Map<string, SkillNode>> {
  const rows = await view.find("skill_nodes", "outside_id", distinct(outsideIds));
  const nodes = await loadNodes(view, distinct(rows.map((row) => row.entity_id)));
  return new Map(nodes.map((node) => [node.row.outside_id, node]));
}

export async function nodeById(view: View, outsideId: string): Promise<SkillNode | undefined> {
  return (await nodesById(view, [outsideId])).get(outsideId);
}

/** The nodes of any kind whose own name, or whose entity's, is exactly one of these. Oldest first. */
export async function nodesCalled(view: View, names: readonly string[]): Promise<SkillNode[]> {
  const wanted = new Set(names);
  const entities = await view.find("entities", "name_key", distinct(names.map(nameKey)));
  const labelled = await view.find("skill_nodes", "label", [...wanted]);
  const ids = [...idsOf(entities), ...labelled.map((row) => row.entity_id)].sort((a, b) => a - b);
  return (await loadNodes(view, ids)).filter((node) => wanted.has(node.name) || wanted.has(node.entity.name));
}

/** The nodes of one kind with exactly these names, by name. Of documents that share one, the newest. */
export async function nodesNamed(
  view: View,
  kind: NodeKind,
  names: readonly string[],
): Promise<Map<string, SkillNode>> {
  const wanted = new Set(names);
  const nodes = (await nodesCalled(view, names)).filter(({ row, name }) => row.kind === kind && wanted.has(name));
  return new Map(nodes.map((node) => [node.name, node]));
}

const loosely = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "");

/** Newest first. Without a kind, of every kind. */
export async function listNodes(
  view: View,
  kind: NodeKind | undefined,
  { name, createdAfter, createdBefore, limit = 100, offset = 0 }: NodeFilters = {},
): Promise<SkillNode[]> {
  let query = view.open("skill_nodes").orderBy("created_at", "desc").orderBy("id", "desc");
  if (kind) query = query.where("kind", "=", kind);
  if (createdAfter !== undefined) query = query.where("created_at", ">=", createdAfter);
  if (createdBefore !== undefined) query = query.where("created_at", "<=", createdBefore);
  const rows = await (name ? query : query.limit(limit).offset(offset)).execute();
  const ids = rows.map((row) => row.entity_id);
  if (!name) return loadNodes(view, ids);
  const names = new Map((await view.find("entities", "id", ids)).map((entity) => [entity.id, entity.name]));
  const fitting = rows.filter((row) => loosely(nameOf(row, names.get(row.entity_id) ?? "")).includes(loosely(name)));
  return loadNodes(view, cells(fitting.slice(offset, offset + limit), "entity_id"));
}

/** For the native tools: by its entity's name, which is unique, or else by its own name or its id. */
export async function requireNode(view: View, name: string, kind?: NodeKind): Promise<SkillNode> {
  const node = await findNode(view, name, kind);
  if (node) return node;
  throw new CairnError("unknown_node", {
    kind: "not_found",
    message: `There is no ${kind?.toLowerCase() ?? "skill, document, script or environment"} named ${quoted(name)}.`,
    fix: "Look for its exact name with recall, or list them with skill_get. To link one to any other entity, use remember.",
    details: { name },
  });
}

export async function findNode(view: View, name: string, kind?: NodeKind): Promise<SkillNode | undefined> {
  const fits = (node: SkillNode | undefined): node is SkillNode => !!node && (!kind || node.row.kind === kind);
  const nodes = (await nodesCalled(view, [name])).filter(fits);
  const exact = nodes.find(({ entity }) => entity.name === name);
  if (exact || nodes.length < 2) return exact ?? nodes[0] ?? [await nodeById(view, name)].find(fits);
  throw new CairnError("ambiguous_name", {
    kind: "conflict",
    message: `${quoted(name)} could mean ${some(nodes.map(({ entity }) => quoted(entity.name)))}.`,
    fix: "Give one of those names exactly.",
  });
}

/** The entity ids of the nodes of these kinds, oldest first. */
export async function nodeIds(view: View, kinds: readonly NodeKind[]): Promise<number[]> {
  const rows = view.open("skill_nodes").clearSelect().select("entity_id").where("kind", "in", kinds);
  return (await rows.orderBy("created_at").orderBy("id").execute()).map((row) => row.entity_id);
}
