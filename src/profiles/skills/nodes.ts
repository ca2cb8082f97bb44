import { z } from "zod";
import { CairnError, invalid } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import {
  addNodes,
  editNode,
  extrasOf,
  Keyring,
  listNodes,
  NODE_KINDS,
  type NodeKind,
  nodeById,
  removeNode,
  type SkillNode,
  setVariables,
} from "../../features/skills/index.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import type { OpContext } from "../../ops/define.ts";
import { write } from "../calls.ts";
import { readFilters, readNew, readPatch } from "./fields.ts";
import { nodeShape } from "./shapes.ts";
import { defineTool, type JsonFields, jsonObject, needed, objectIn } from "./tool.ts";

async function find(view: View, id: string, kind?: NodeKind): Promise<SkillNode | undefined> {
  const node = await nodeById(view, id);
  if (!node || !kind || node.row.kind === kind) return node;
  throw invalid(
    `Nothing was done: the type of ${quoted(id)} is ${node.row.kind}, not ${kind}.`,
    "Check the id and the type.",
  );
}

export async function existing(view: View, id: string, kind?: NodeKind): Promise<SkillNode> {
  const node = await find(view, id, kind);
  if (node) return node;
  throw new CairnError("unknown_node", {
    kind: "not_found",
    message: `There is no ${kind ?? "node"} with the id ${quoted(id)}.`,
    fix: "Give an id, not a name. The list operation of nodes finds one.",
  });
}

type Save = (tx: Writer) => Promise<{ node: SkillNode; variables?: JsonFields }>;

async function save(context: OpContext, work: Save): Promise<JsonFields> {
  const key = new Keyring(context.runtime);
  return write(context, async (tx) => {
    const { node, variables } = await work(tx);
    return nodeShape(variables ? { ...node, variables: await setVariables(tx, node, variables, { key }) } : node);
  });
}

export async function createNode(context: OpContext, kind: NodeKind, data: JsonFields): Promise<object> {
  const { node: given, variables } = readNew(kind, data);
  const node = await save(context, async (tx) => ({ node: (await addNodes(tx, [given]))[0] as SkillNode, variables }));
  return { node, message: `${kind} node created.` };
}

export async function readNode({ graph }: OpContext, kind: NodeKind, id: string): Promise<object> {
  return { node: nodeShape(await graph.read((view) => existing(view, id, kind))) };
}

export async function updateNode(context: OpContext, kind: NodeKind, id: string, data: JsonFields): Promise<object> {
  const node = await save(context, async (tx) => {
    const before = await existing(tx, id, kind);
    const { node: patch, variables } = readPatch(kind, data, extrasOf(before));
    return { node: await editNode(tx, before, patch), variables };
  });
  return { node, message: `${kind} node updated.` };
}

export function deleteNode(context: OpContext, kind: NodeKind, id: string): Promise<object> {
  return write(context, async (tx) => {
    const node = await find(tx, id, kind);
    if (!node) return { message: `There is no such ${kind} node.`, already_deleted: true };
    await removeNode(tx, node);
    return { message: `${kind} node deleted.` };
  });
}

export const nodes = defineTool({
  name: "nodes",
  summary: "Create, read, update, delete or list skills, documents, Python scripts and environments.",
  guidance: `Every node has a name and a description. SKILL and KNOWLEDGE also need body (Markdown). SCRIPT needs body \
(Python that defines functions, with any dependencies in a PEP 723 block) and function_signature. ENV takes variables. \
Look for a script with list before writing one, and run it with execute.`,
  access: "agent",
  destructive: true,
  input: z.object({
    operation: z.enum(["create", "read", "update", "delete", "list"]),
    node_type: z.enum(NODE_KINDS),
    node_id: z.string().optional().describe("For read, update and delete"),
    data: jsonObject("The node's fields, for create and update"),
    filters: jsonObject("For list: name (any part), created_after, created_before, limit (100), offset"),
  }),
  async run({ operation, node_type: kind, node_id, ...input }, context) {
    const [data, filters] = [objectIn("data", input.data), objectIn("filters", input.filters)];
    if (operation === "create") return createNode(context, kind, needed("data", data, operation));
    if (operation === "list") {
      const wanted = readFilters(filters);
      const found = await context.graph.read((view) => listNodes(view, kind, wanted));
      return { nodes: found.map(nodeShape), count: found.length, limit: wanted.limit, offset: wanted.offset };
    }
    const id = needed("node_id", node_id, operation);
    if (operation === "update") return updateNode(context, kind, id, needed("data", data, operation));
    return (operation === "read" ? readNode : deleteNode)(context, kind, id);
  },
});
