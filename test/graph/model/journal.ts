// Undo in the model. A change is two whole states, before and after, so taking one back is copying rows across.
import { compete, Graph, overlap } from "./graph.ts";

/** The graph, and the ids of the changes that are undone. */
export class State {
  graph: Graph;
  undone: Set<string>;

  constructor(graph = new Graph(), undone = []) {
    this.graph = graph;
    this.undone = new Set(undone);
  }

  copy() {
    return new State(this.graph.copy(), this.undone);
  }
}

const rowsOf = ({ before, after }) => before.graph.differences(after.graph);
const pointers = (row) => [row.subject, row.object].filter(Boolean);

function clash(a, b) {
  if (a.kind === "entity" && b.kind === "entity") return a.name === b.name;
  return a.kind === "fact" && b.kind === "fact" && compete(a, b) && overlap(a, b);
}

/** Takes a change back, whatever stands in its way. If it was an undo, what it undid is in effect again. */
export function reverse(state, change) {
  const { before, after } = change;
  for (const key of rowsOf(change)) state.graph.set(key, before.graph.get(key));
  for (const id of after.undone) if (!before.undone.has(id)) state.undone.delete(id);
  for (const id of before.undone) if (!after.undone.has(id)) state.undone.add(id);
  state.undone.add(change.id);
}

/** The keys of the rows whose present state keeps a change from being taken back. */
export function obstacles({ graph }, change) {
  const own = rowsOf(change);
  const returning = own.flatMap((key) => change.before.graph.get(key) ?? []);
  const going = own.filter((key) => !change.before.graph.get(key));
  const isInTheWay = (key) => {
    const row = graph.get(key);
    if (!row) return returning.some((other) => pointers(other).includes(key));
    return pointers(row).some((target) => going.includes(target)) || returning.some((other) => clash(other, row));
  };
  return graph.differences(change.after.graph).filter((key) => own.includes(key) || isInTheWay(key));
}

/** The later changes, still in effect, that may be named for the obstacles: they altered one, or undid what did. */
export function suspects(state, change, changes) {
  const keys = obstacles(state, change);
  const later = changes.slice(changes.indexOf(change) + 1);
  const touching = later.filter((other) => rowsOf(other).some((key) => keys.includes(key)));
  const undid = ({ before, after }) => touching.some(({ id }) => after.undone.has(id) && !before.undone.has(id));
  return later.filter((other) => !state.undone.has(other.id) && (touching.includes(other) || undid(other)));
}

/**
 * Takes a change back after whatever blocks it, using only the `allowed` changes and only where one is in the way.
 * Returns the ids taken back.
 */
export function cascade(state, target, changes, allowed) {
  const reversed = new Set();
  const waiting = new Set([target]);
  while (waiting.size > 0) {
    const change = changes.findLast((other) => waiting.has(other));
    if (!state.undone.has(change.id) && obstacles(state, change).length > 0) {
      const blockers = suspects(state, change, changes).filter(({ id }) => allowed.includes(id));
      if (blockers.length === 0) throw new Error(`${change.id} is still blocked after taking back [${[...reversed]}]`);
      for (const blocker of blockers) waiting.add(blocker);
      continue;
    }
    waiting.delete(change);
    if (state.undone.has(change.id)) continue;
    reverse(state, change);
    reversed.add(change.id);
  }
  return [...reversed];
}
