import type { NodeFilter, Store } from "../../../src/features/cypher/store.ts";
import type { Direction } from "../../../src/features/cypher/syntax/ast.ts";
import { equals } from "../../../src/features/cypher/values/compare.ts";
import type { Node, Value } from "../../../src/features/cypher/values/value.ts";

const INDEXED = ["name", "tags"];

const meets = (node: Node, { conditions }: NodeFilter) =>
  conditions
    .filter(({ key }) => INDEXED.includes(key))
    .every(({ key, test, values }) => {
      const own = node.properties.get(key) ?? null;
      return (test === "has" ? (own as Value[]) : [own]).some((item) => values.some((value) => equals(item, value)));
    });

/** Gives a graph indexes on `name` and `tags`, and counts what a query asks of it. */
export class WatchedStore implements Store {
  calls = { nodes: 0, relationships: 0, expand: 0, estimate: 0 };
  /** Nodes and relationships handed out. */
  read = 0;
  countNodes?: Store["countNodes"];
  readonly #graph: Store;

  constructor(graph: Store) {
    this.#graph = graph;
  }

  nodes(filter: NodeFilter) {
    this.calls.nodes++;
    return this.#counted(this.#matching(filter));
  }

  relationships(types: string[]) {
    this.calls.relationships++;
    return this.#counted(this.#graph.relationships(types));
  }

  expand(nodes: readonly Node[], direction: Direction, types: string[]) {
    this.calls.expand++;
    return this.#counted(this.#graph.expand(nodes, direction, types));
  }

  async estimateNodes(filter: NodeFilter) {
    this.calls.estimate++;
    let rows = 0;
    for await (const nodes of this.#matching(filter)) rows += nodes.length;
    return { index: filter.conditions.find(({ key }) => INDEXED.includes(key))?.key ?? "label", rows };
  }

  estimateRelationships(types: string[]) {
    this.calls.estimate++;
    return this.#graph.estimateRelationships(types);
  }

  async *#matching(filter: NodeFilter) {
    for await (const nodes of this.#graph.nodes(filter)) yield nodes.filter((node) => meets(node, filter));
  }

  async *#counted<T>(batches: AsyncIterable<T[]>) {
    for await (const batch of batches) {
      this.read += batch.length;
      yield batch;
    }
  }
}
