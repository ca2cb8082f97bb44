import { append, byPosition, distinct } from "../../base/lists.ts";
import type { AsOf } from "../../base/time.ts";
import { holdingAt, predicateKey } from "../../graph/facts.ts";
import type { View } from "../../graph/view.ts";

export interface WalkLink {
  id: number;
  position: number;
  subject_id: number;
  predicate: string;
  object_id: number;
}

export interface WalkRules {
  at: number | AsOf;
  depth: number;
  direction: "out" | "in" | "both";
  relations?: string[];
}

/** One link followed. */
export interface WalkStep {
  link: WalkLink;
  from: number;
  to: number;
}

export const MOST_PATHS = 10;

/** Breadth first from one entity, a level at a time. `distances` grows as it goes; each link is followed once. */
export async function* walk(view: View, distances: Map<number, number>, rules: WalkRules): AsyncGenerator<WalkStep[]> {
  const allowed = rules.relations?.length ? new Set(rules.relations.map(predicateKey)) : undefined;
  const followed = new Set<number>();
  const links = view
    .open("facts")
    .clearSelect()
    .select(["id", "position", "subject_id", "predicate", "object_id"])
    .where("predicate", "is not", null)
    .where(holdingAt(rules.at))
    .$castTo<WalkLink>();

  for (let level = 1, frontier = [...distances.keys()]; level <= rules.depth && frontier.length > 0; level++) {
    const outgoing = rules.direction === "in" ? [] : await links.where("subject_id", "in", frontier).execute();
    const incoming = rules.direction === "out" ? [] : await links.where("object_id", "in", frontier).execute();
    const steps = [
      ...outgoing.map((link) => ({ link, from: link.subject_id, to: link.object_id })),
      ...incoming.map((link) => ({ link, from: link.object_id, to: link.subject_id })),
    ]
      .sort((a, b) => byPosition(a.link, b.link))
      .filter(
        ({ link }) =>
          allowed?.has(predicateKey(link.predicate)) !== false && !followed.has(link.id) && followed.add(link.id),
      );
    frontier = distinct(steps.map((step) => step.to)).filter((id) => !distances.has(id));
    for (const id of frontier) distances.set(id, level);
    yield steps;
  }
}

/** The shortest paths between two entities, each as its steps: one more than `MOST_PATHS` if there are more. */
export async function shortestPaths(view: View, start: number, goal: number, rules: WalkRules): Promise<WalkStep[][]> {
  if (start === goal) return [[]];
  const distances = new Map([[start, 0]]);
  const arrivals = new Map<number, WalkStep[]>();
  for await (const steps of walk(view, distances, rules)) {
    for (const step of steps) {
      if (distances.get(step.to) === (distances.get(step.from) ?? 0) + 1) append(arrivals, step.to, step);
    }
    if (distances.has(goal)) break;
  }
  // Every step leads back to the start, so cutting the list at each level loses no path that would have been kept.
  let paths = (arrivals.get(goal) ?? []).map((step) => [step]);
  for (let left = (distances.get(goal) ?? 0) - 1; left > 0; left--) {
    paths = paths
      .slice(0, MOST_PATHS + 1)
      .flatMap((path) =>
        (arrivals.get(path[0]?.from ?? 0) ?? []).slice(0, MOST_PATHS + 1).map((step) => [step, ...path]),
      );
  }
  return paths.slice(0, MOST_PATHS + 1);
}
