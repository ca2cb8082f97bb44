import type { Direction } from "./syntax/ast.ts";
import type { Node, Relationship, Value } from "./values/value.ts";

/** Conditions that a store may try on a few properties, before it reads the rest. The evaluator tests them again. */
export interface Sieve {
  keys: ReadonlySet<string>;
  /** Leaves out items that cannot pass. An item's element needs no property but the `keys`, and no ends. */
  sift<Item>(items: Item[], elementOf: (item: Item) => Node | Relationship): Promise<Item[]>;
}

/** What the query demands of a node. A store may use any of it to read less; the evaluator checks each node again. */
export interface NodeFilter {
  labels: string[];
  /** The property equals one of the values or, for `has`, is a list that holds one. */
  conditions: { key: string; test: "equals" | "has"; values: Value[] }[];
  /** The property is a string that holds the part, at least once both are in lower case. */
  parts?: { key: string; part: string }[];
  sieve?: Sieve;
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
  relationships(types: string[], sieve?: Sieve): AsyncIterable<Relationship[]>;
  /** The relationships at any of the nodes, each once. */
  expand(nodes: readonly Node[], direction: Direction, types: string[]): AsyncIterable<Relationship[]>;
  estimateNodes(filter: NodeFilter): Promise<Access>;
  estimateRelationships(types: string[]): Promise<Access>;
  /** Exact counts without reading the nodes, in all or for each value of a property. Undefined if it cannot. */
  countNodes?(labels: string[], by?: string): Promise<[value: Value, count: bigint][] | undefined>;
  /** Likewise for each of these types of relationship, or for all types if there are none. */
  countRelationships?(types: string[]): Promise<[type: string, count: bigint][] | undefined>;
}
