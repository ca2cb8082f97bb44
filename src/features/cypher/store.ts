import type { Direction } from "./syntax/ast.ts";
import type { Node, Relationship, Value } from "./values/value.ts";

/** What the query demands of a node. A store may use any of it to read less; the evaluator checks each node again. */
export interface NodeFilter {
  labels: string[];
  /** The property equals one of the values or, for `has`, is a list that holds one. */
  conditions: { key: string; test: "equals" | "has"; values: Value[] }[];
  /** The property is a string that holds the part, at least once both are in lower case. */
  parts?: { key: string; part: string }[];
}

/** How a store would find what is asked for, for the planner to choose by and for EXPLAIN to show. */
export interface Access {
  index: string;
  rows: number;
}

/** The graph as one snapshot shows it. Results come in batches that start small, so that a LIMIT reads little. */
export interface Store {
  nodes(filter: NodeFilter): AsyncIterable<Node[]>;
  /** Those of any of the types, or all if there are none. */
  relationships(types: string[]): AsyncIterable<Relationship[]>;
  /** The relationships at any of the nodes, each once. */
  expand(nodes: readonly Node[], direction: Direction, types: string[]): AsyncIterable<Relationship[]>;
  estimateNodes(filter: NodeFilter): Promise<Access>;
  estimateRelationships(types: string[]): Promise<Access>;
  /** Exact counts without reading the nodes, in all or for each value of a property. Undefined if it cannot. */
  countNodes?(labels: string[], by?: string): Promise<[value: Value, count: bigint][] | undefined>;
  /** Likewise for each of these types of relationship, or for all types if there are none. */
  countRelationships?(types: string[]): Promise<[type: string, count: bigint][] | undefined>;
}
