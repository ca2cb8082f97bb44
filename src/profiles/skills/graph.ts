import { byId, chunks } from "../../base/lists.ts";
import type { GivenGraph, GivenLink, GivenNode, Listing } from "../../features/cypher/index.ts";
import {
  LINK_TYPES,
  linkFacts,
  linksOf,
  loadNodes,
  NODE_KINDS,
  nodeIds,
  nodesById,
  nodesCalled,
  type SkillLink,
  type SkillNode,
} from "../../features/skills/index.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { linkProperties, nodeShape } from "./shapes.ts";

/** Small, as a body may be a megabyte. */
const BATCH = 64;

function graphNode(node: SkillNode): GivenNode {
  const [id, label, fields] = [node.entity.id, node.row.kind, nodeShape(node)];
  if (label !== "ENV") return { id, label, properties: fields };
  const open = node.variables.filter(({ sealed }) => sealed === null);
  const variables = Object.fromEntries(open.map(({ name, value }) => [name, value]));
  // Neo4j holds no maps, so users' queries expect these two as JSON.
  const encoded = { variables: JSON.stringify(variables), secret_keys: JSON.stringify(fields.secret_keys) };
  return { id, label, properties: { ...fields, ...encoded }, shown: { ...fields, variables } };
}

function graphLink(link: SkillLink): GivenLink {
  const { fact, type, from, to } = link;
  return { id: fact.id, type, from: graphNode(from), to: graphNode(to), properties: linkProperties(link) };
}

function listing<Key, T>(keys: Key[], load: (some: Key[]) => Promise<T[]>): Listing<T> {
  return {
    size: keys.length,
    async *batches() {
      for (const some of chunks(keys, BATCH)) yield await load(some);
    },
  };
}

/** Nodes and links, oldest first. Bodies are read only for the nodes that a query reaches. */
export function skillsGraph(view: View): GivenGraph {
  return {
    async nodes(labels, among) {
      const kinds = NODE_KINDS.filter((kind) => labels.every((label) => label === kind));
      const [ids, names] = [among("id"), among("name")];
      const sought = ids ? [...(await nodesById(view, ids)).values()] : names && (await nodesCalled(view, names));
      if (sought)
        return listing(
          sought.filter(({ row }) => kinds.includes(row.kind)),
          async (nodes) => nodes.map(graphNode),
        );
      return listing(await nodeIds(view, kinds), async (some) => (await loadNodes(view, some)).map(graphNode));
    },
    async links(types, at) {
      const wanted = LINK_TYPES.filter((type) => types.length === 0 || types.includes(type));
      const filters = at?.ends.map((end) => ({ [end === "from" ? "subject_id" : "object_id"]: at.ids })) ?? [{}];
      const found: Fact[][] = [];
      for (const filter of filters) found.push((await linkFacts(view, wanted, filter)).reverse());
      return listing([...byId(found.flat()).values()], async (some) => (await linksOf(view, some)).map(graphLink));
    },
  };
}
