import type { Direction } from "../syntax/ast.ts";
import type { Node, Relationship } from "../values/value.ts";
import { NOTABLE_WORK } from "./budget.ts";
import type { QueryRun } from "./rows.ts";

/** About what a relationship and the node at its far end take. */
export const RELATIONSHIP_BYTES = 600;
const MOST_KEPT = 50_000;

export const REVERSED: Record<Direction, Direction> = { out: "in", in: "out", both: "both" };

export function farEnd(relationship: Relationship, node: Node): Node {
  return relationship.from.id === node.id ? relationship.to : relationship.from;
}

/** The relationships at nodes, read for many nodes at once and kept while they are few enough. */
export class Adjacency {
  readonly #direction: Direction;
  readonly #types: string[];
  readonly #lists = new Map<number, Relationship[]>();
  #kept = 0;
  #width = Number.POSITIVE_INFINITY;

  constructor(direction: Direction, types: string[]) {
    this.#direction = direction;
    this.#types = types;
  }

  known(node: Node): Relationship[] | undefined {
    return this.#lists.get(node.id);
  }

  /** Reads those of the node, and in the same call those of the nodes that are likely to be asked for next. */
  async read(node: Node, likely: readonly Node[], run: QueryRun): Promise<Relationship[]> {
    if (this.#kept > MOST_KEPT) {
      this.#lists.clear();
      this.#kept = 0;
    }
    const unread = [node, ...likely].filter(({ id }) => !this.#lists.has(id)).slice(0, this.#width);
    const wanted = new Map(unread.map((one) => [one.id, one]));
    while (wanted.size > 0 && !(await this.#load(wanted, run))) {
      this.#width = Math.ceil(wanted.size / 8);
      for (const id of [...wanted.keys()].slice(this.#width)) wanted.delete(id);
    }
    return this.known(node) ?? [];
  }

  /** Gives up if several nodes have too many relationships between them. */
  async #load(wanted: Map<number, Node>, run: QueryRun): Promise<boolean> {
    const lists = new Map<number, Relationship[]>([...wanted.keys()].map((id) => [id, []]));
    let count = lists.size;
    for await (const found of run.store.expand([...wanted.values()], this.#direction, this.#types)) {
      for (const relationship of found) {
        const { from, to } = relationship;
        if (this.#direction !== "in") lists.get(from.id)?.push(relationship);
        if (this.#direction === "in" || (this.#direction === "both" && from.id !== to.id)) {
          lists.get(to.id)?.push(relationship);
        }
      }
      count += found.length;
      if (count > MOST_KEPT && wanted.size > 1) return false;
      run.budget.expect(count * RELATIONSHIP_BYTES);
      await run.budget.tick(NOTABLE_WORK);
    }
    for (const [id, list] of lists) this.#lists.set(id, list);
    this.#kept += count;
    return true;
  }
}
