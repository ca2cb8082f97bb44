import type { NodeFilter, Store } from "../../../src/features/cypher/store.ts";
import type { Direction } from "../../../src/features/cypher/syntax/ast.ts";
import { Node, Relationship, type ValueMap } from "../../../src/features/cypher/values/value.ts";

/** Batches of 1, 2, 4…, so that even a small graph crosses their borders. */
async function* batches<T>(items: T[]) {
  for (let from = 0, size = 1; from < items.length; from += size, size *= 2) yield items.slice(from, from + size);
}

/** A graph with no indexes, and with any labels and properties. */
export class MemoryStore implements Store {
  #nodes: Node[] = [];
  #relationships: Relationship[] = [];
  #nextId = 0;

  addNode(labels: string[], properties: ValueMap) {
    const node = new Node(this.#nextId++, labels, properties);
    this.#nodes.push(node);
    return node;
  }

  addRelationship(type: string, from: Node, to: Node, properties: ValueMap) {
    const relationship = new Relationship(this.#nextId++, type, from, to, properties);
    this.#relationships.push(relationship);
    return relationship;
  }

  removeRelationship({ id }: Relationship) {
    this.#relationships = this.#relationships.filter((relationship) => relationship.id !== id);
  }

  nodes(filter: NodeFilter) {
    return batches(this.#labelled(filter));
  }

  relationships(types: string[]) {
    return batches(this.#typed(types));
  }

  expand(nodes: readonly Node[], direction: Direction, types: string[]) {
    const ids = new Set(nodes.map(({ id }) => id));
    const touches = ({ from, to }: Relationship) =>
      (direction !== "in" && ids.has(from.id)) || (direction !== "out" && ids.has(to.id));
    return batches(this.#typed(types).filter(touches));
  }

  async estimateNodes(filter: NodeFilter) {
    return { index: "nodes", rows: this.#labelled(filter).length };
  }

  async estimateRelationships(types: string[]) {
    return { index: "relationships", rows: this.#typed(types).length };
  }

  #labelled({ labels }: NodeFilter) {
    return this.#nodes.filter((node) => labels.every((label) => node.labels.includes(label)));
  }

  #typed(types: string[]) {
    return this.#relationships.filter(({ type }) => types.length === 0 || types.includes(type));
  }
}
