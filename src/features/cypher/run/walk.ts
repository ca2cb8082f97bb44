import type { Node, Relationship } from "../values/value.ts";
import { Adjacency, farEnd } from "./adjacency.ts";
import type { Bindings } from "./context.ts";
import { bind, type Hop, likelyStarts, nodeAt, usedIds } from "./hop.ts";
import { batchwise, extend, type QueryRun, type RowStage } from "./rows.ts";
import type { Test } from "./stages.ts";

/** A step of variable length. */
export interface Walk extends Hop {
  min: number;
  max: number;
  /** Whether it is walked from right to left. */
  backwards: boolean;
  /** What each relationship, or each node, on the way must pass under the given name. */
  guards: { of: "relationship" | "node"; variable: string; test: Test }[];
}

export const READ_AHEAD = 512;

/** Whether a walk may step on a node, by a relationship unless it starts there. */
export async function passes(
  walk: Walk,
  row: Bindings,
  via: Relationship | undefined,
  node: Node,
  run: QueryRun,
): Promise<boolean> {
  for (const { of, variable, test } of walk.guards) {
    const item = of === "node" ? node : via;
    if (item && !(await test(extend(row, variable, item), run))) return false;
  }
  return true;
}

/** The row for a trail, unless it ends elsewhere than the pattern demands. */
export function arrive(
  walk: Walk,
  row: Bindings,
  trail: Relationship[],
  end: Node,
  run: QueryRun,
): Bindings | undefined {
  const next = new Map(row);
  if (!bind(next, walk.to, end, walk.at)) return undefined;
  run.budget.allocate("list", trail.length);
  return next.set(walk.via, walk.backwards ? trail.toReversed() : trail.slice());
}

/**
 * Each trail of `min` to `max` steps from a node, depth first, with the node at which it ends. The trail's array is reused.
 * `ahead` lists the nodes that are still to be expanded, so that they are read together.
 */
export async function* trails(
  walk: Walk,
  row: Bindings,
  start: Node,
  { adjacency, ahead }: { adjacency: Adjacency; ahead: Node[] },
  [min, max]: [number, number],
  run: QueryRun,
): AsyncGenerator<[trail: Relationship[], end: Node]> {
  const used = usedIds(row, walk);
  const trail: Relationship[] = [];
  const stack: { node: Node; choices: Relationship[]; next: number }[] = [];
  const read = async (node: Node): Promise<Relationship[]> => {
    const siblings = stack.at(-1);
    const others = siblings?.choices.slice(siblings.next, siblings.next + READ_AHEAD) ?? [];
    const likely = [...others.map((via) => farEnd(via, siblings?.node ?? node)), ...ahead.splice(0, READ_AHEAD)];
    const choices = await adjacency.read(node, likely, run);
    if (trail.length + 1 >= walk.max) return choices;
    for (const near of [node, ...likely]) {
      for (const via of adjacency.known(near) ?? []) {
        const far = farEnd(via, near);
        if (ahead.length < 8 * READ_AHEAD && !adjacency.known(far)) ahead.push(far);
      }
    }
    return choices;
  };

  if (min === 0) yield [trail, start];
  if (max < Math.max(1, min)) return;
  stack.push({ node: start, choices: adjacency.known(start) ?? (await read(start)), next: 0 });
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const turn = run.budget.tick();
    if (turn) await turn;
    const via = top.choices[top.next++];
    if (!via) {
      stack.pop();
      const last = trail.pop();
      if (last) used.delete(last.id);
      continue;
    }
    const node = farEnd(via, top.node);
    if (used.has(via.id) || (walk.guards.length > 0 && !(await passes(walk, row, via, node, run)))) continue;
    used.add(via.id);
    trail.push(via);
    if (trail.length >= min) yield [trail, node];
    const choices = trail.length < max ? (adjacency.known(node) ?? (await read(node))) : [];
    stack.push({ node, choices, next: 0 });
  }
}

const SHORT = 6;

/**
 * The lengths to try in each round. Left alone, a long walk strays far before it tries what is near, so that a LIMIT
 * would get the least useful paths, or none in time. It therefore takes each short length first.
 */
function rounds({ min, max }: Walk): [number, number][] {
  if (max <= SHORT || min >= SHORT) return [[min, max]];
  const short = Array.from({ length: SHORT - min }, (_, index): [number, number] => [min + index, min + index]);
  return [...short, [SHORT, max]];
}

export function expandPaths(walk: Walk): RowStage {
  const adjacency = new Adjacency(walk.direction, walk.types);
  return batchwise(async function* (rows, output, run) {
    const ahead = likelyStarts(rows, walk, run);
    for (const row of rows) {
      const start = nodeAt(row, walk.from, walk.at);
      if (!start || row.get(walk.to) === null || !(await passes(walk, row, undefined, start, run))) continue;
      for (const lengths of rounds(walk)) {
        let tried = 0;
        for await (const [trail, end] of trails(walk, row, start, { adjacency, ahead }, lengths, run)) {
          const next = arrive(walk, row, trail, end, run);
          // Where few trails end rightly, a LIMIT or EXISTS must not wait for a full batch.
          if (++tried % 1024 === 0) yield* output.rest();
          if (next && output.add(next)) yield output.take();
        }
        if (tried === 0) break;
      }
    }
  });
}
