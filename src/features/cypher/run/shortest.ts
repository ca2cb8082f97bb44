import type { Node, Relationship } from "../values/value.ts";
import { Adjacency, farEnd, REVERSED } from "./adjacency.ts";
import { BreadthSearch } from "./breadth.ts";
import type { Bindings } from "./context.ts";
import { likelyStarts, nodeAt, usedIds } from "./hop.ts";
import { batchwise, type QueryRun, type RowStage } from "./rows.ts";
import type { Test } from "./stages.ts";
import { arrive, passes, trails, type Walk } from "./walk.ts";

/** The node at which some shortest paths end, and those paths. */
type PathsToNode = [end: Node, trails: Iterable<Relationship[]>];

async function* toEachNode(search: BreadthSearch, walk: Walk, run: QueryRun): AsyncGenerator<PathsToNode> {
  function* waysTo(end: Node): Generator<Relationship[]> {
    for (const trail of search.waysBack(end)) yield trail.reverse();
  }
  while (search.frontier.length > 0) {
    if (search.depth > 0 || walk.min === 0) for (const end of search.frontier) yield [end, waysTo(end)];
    if (search.depth >= walk.max) return;
    await search.advance(run);
  }
}

/** Searches from both ends, always widening the smaller side, until they meet. */
async function* between(
  forth: BreadthSearch,
  back: BreadthSearch,
  end: Node,
  walk: Walk,
  run: QueryRun,
): AsyncGenerator<PathsToNode> {
  function* through(middles: Node[]): Generator<Relationship[]> {
    for (const middle of middles) {
      for (const first of forth.waysBack(middle)) {
        for (const second of back.waysBack(middle)) yield [...first.toReversed(), ...second];
      }
    }
  }
  if (forth.reached(end)) {
    if (walk.min === 0) yield [end, [[]]];
    return;
  }
  while (forth.depth + back.depth < walk.max && forth.frontier.length > 0 && back.frontier.length > 0) {
    const [side, other] = forth.frontier.length <= back.frontier.length ? [forth, back] : [back, forth];
    await side.advance(run);
    const middles = side.frontier.filter((node) => other.reached(node));
    if (middles.length > 0) return yield [end, through(middles)];
  }
}

/**
 * The shortest paths that pass `test`, which is what WHERE demands of a path as a whole. To `reach` is to find one
 * path to each node at which any trail ends, and so to the start too if it lies on a cycle.
 */
export function shortestPaths(walk: Walk, goal: "one" | "all" | "reach", test?: Test): RowStage {
  const all = goal === "all";
  const forwards = new Adjacency(walk.direction, walk.types);
  const backwards = walk.direction === "both" ? forwards : new Adjacency(REVERSED[walk.direction], walk.types);

  /** Tries the shortest ways and, only if none will do, all trails of each greater length in turn. */
  async function* choose(
    row: Bindings,
    start: Node,
    [end, shortest]: PathsToNode,
    run: QueryRun,
  ): AsyncGenerator<Bindings> {
    let length = 0;
    let chosen = false;
    const accept = async (trail: Relationship[]): Promise<Bindings | undefined> => {
      await run.budget.tick(trail.length + 1);
      const next = arrive(walk, row, trail, end, run);
      if (!next || (test && !(await test(next, run)))) return undefined;
      chosen = true;
      return next;
    };
    for (const trail of shortest) {
      length = trail.length;
      if (length < walk.min) break;
      const next = await accept(trail);
      if (next) yield next;
      if (chosen && !all) return;
    }
    length = Math.max(length + 1, walk.min);
    for (let more = true; more && !chosen && length <= walk.max; length++) {
      more = false;
      const reader = { adjacency: forwards, ahead: [] };
      for await (const [trail, last] of trails(walk, row, start, reader, [length, length], run)) {
        more = true;
        const next = last.id === end.id && (await accept(trail));
        if (next) yield next;
        if (chosen && !all) return;
      }
    }
  }

  async function cycle(row: Bindings, start: Node, run: QueryRun): Promise<Bindings | undefined> {
    const used = usedIds(row, walk);
    const rest = { ...walk, min: 0, max: walk.max - 1 };
    for (const first of await forwards.read(start, [], run)) {
      const next = farEnd(first, start);
      if (used.has(first.id) || !(await passes(walk, row, first, next, run))) continue;
      const forth = new BreadthSearch(next, forwards, rest, row, first);
      const back = new BreadthSearch(start, backwards, rest, row, first);
      for await (const [, ways] of between(forth, back, start, rest, run)) {
        for (const way of ways) return arrive(walk, row, [first, ...way], start, run);
      }
    }
    return undefined;
  }

  return batchwise(async function* (rows, output, run) {
    for (const row of rows) {
      const start = nodeAt(row, walk.from, walk.at);
      const end = nodeAt(row, walk.to, walk.at);
      if (!start || (row.has(walk.to) && !end)) continue;
      if (!(await passes(walk, row, undefined, start, run))) continue;
      if (end && !(await passes(walk, row, undefined, end, run))) continue;
      if (!forwards.known(start)) await forwards.read(start, likelyStarts(rows, walk, run), run);
      const search = new BreadthSearch(start, forwards, walk, row);
      const results = end
        ? between(search, new BreadthSearch(end, backwards, walk, row), end, walk, run)
        : toEachNode(search, walk, run);
      for await (const found of results) {
        for await (const next of choose(row, start, found, run)) if (output.add(next)) yield output.take();
      }
      const mayReturn = goal === "reach" && walk.min === 1 && walk.max >= 1 && (end ?? start).id === start.id;
      const closed = mayReturn && (await cycle(row, start, run));
      if (closed && output.add(closed)) yield output.take();
    }
  });
}
