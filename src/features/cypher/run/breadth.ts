import type { Node, Relationship } from "../values/value.ts";
import { type Adjacency, farEnd, RELATIONSHIP_BYTES } from "./adjacency.ts";
import type { Bindings } from "./context.ts";
import { usedIds } from "./hop.ts";
import type { QueryRun } from "./rows.ts";
import { passes, READ_AHEAD, type Walk } from "./walk.ts";

/** A breadth-first search from one node, a level at a time. */
export class BreadthSearch {
  depth = 0;
  frontier: Node[];
  /** For each node reached, the last relationships of the shortest ways to it. */
  readonly #arrivals = new Map<number, Relationship[]>();
  readonly #used: Set<number>;
  readonly #adjacency: Adjacency;
  readonly #walk: Walk;
  readonly #row: Bindings;

  constructor(start: Node, adjacency: Adjacency, walk: Walk, row: Bindings, barred?: Relationship) {
    this.frontier = [start];
    this.#arrivals.set(start.id, []);
    this.#used = usedIds(row, walk);
    if (barred) this.#used.add(barred.id);
    this.#adjacency = adjacency;
    this.#walk = walk;
    this.#row = row;
  }

  reached(node: Node): boolean {
    return this.#arrivals.has(node.id);
  }

  async advance(run: QueryRun): Promise<void> {
    const level = new Map<number, Node>();
    const guarded = this.#walk.guards.length > 0;
    for (const [index, near] of this.frontier.entries()) {
      const choices =
        this.#adjacency.known(near) ??
        (await this.#adjacency.read(near, this.frontier.slice(index, index + READ_AHEAD), run));
      for (const via of choices) {
        const far = farEnd(via, near);
        if (this.#used.has(via.id) || (this.reached(far) && !level.has(far.id))) continue;
        if (guarded && !(await passes(this.#walk, this.#row, via, far, run))) continue;
        level.set(far.id, far);
        if (!this.#arrivals.get(far.id)?.push(via)) this.#arrivals.set(far.id, [via]);
      }
      run.budget.expect(this.#arrivals.size * RELATIONSHIP_BYTES);
      await run.budget.tick(choices.length + 1);
    }
    this.frontier = [...level.values()];
    this.depth++;
  }

  /** Each shortest way from a node that was reached back to the start. */
  *waysBack(end: Node): Generator<Relationship[]> {
    const trail: Relationship[] = [];
    const stack = [{ node: end, next: 0 }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const arrivals = this.#arrivals.get(top.node.id) ?? [];
      if (arrivals.length === 0) yield trail.slice();
      const via = arrivals[top.next++];
      if (via) {
        trail.push(via);
        stack.push({ node: farEnd(via, top.node), next: 0 });
      } else {
        trail.pop();
        stack.pop();
      }
    }
  }
}
