import type { Store } from "../store.ts";
import { countNodes, countRelationships } from "./counts.ts";
import { estimateNodes, findNodes } from "./nodes.ts";
import { estimateRelationships, expand, findRelationships } from "./relationships.ts";
import type { Snapshot } from "./snapshot.ts";

export function tableStore(snapshot: Snapshot): Store {
  return {
    nodes: (filter) => findNodes(snapshot, filter),
    relationships: (types, sieve) => findRelationships(snapshot, types, sieve),
    expand: (nodes, direction, types) => expand(snapshot, nodes, direction, types),
    estimateNodes: (filter) => estimateNodes(snapshot, filter),
    estimateRelationships: (types) => estimateRelationships(snapshot, types),
    countNodes: (labels, by) => countNodes(snapshot, labels, by),
    countRelationships: (types) => countRelationships(snapshot, types),
  };
}
