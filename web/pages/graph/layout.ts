import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { type Drawing, linksAt } from "./model.ts";

export interface Point {
  x: number;
  y: number;
}
type Places = Map<string, Point>;

/** What a node and its name take up. */
const ROOM = { width: 124, height: 58 };
/** Up to here, each link is long enough for its label. */
const FEW_LINKS = 24;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Rows and columns, for nodes that no link joins. */
function inRows({ nodes }: Drawing, wide: number): Places {
  const [across, down] = [1.25 * ROOM.width, 1.2 * ROOM.height];
  const columns = Math.ceil(Math.sqrt((nodes.length * wide * down) / across));
  return new Map(nodes.map(({ id }, at) => [id, { x: (at % columns) * across, y: Math.floor(at / columns) * down }]));
}

function byForces(drawing: Drawing, placed: Places, wide: number): Places {
  const links = linksAt(drawing);
  const points = drawing.nodes.map(({ id }, index): { id: string; fx?: number; fy?: number } & Partial<Point> => {
    const own = placed.get(id);
    if (own) return { id, fx: own.x, fy: own.y };
    const anchor = links
      .get(id)
      ?.map(({ from, to }) => placed.get(from) ?? placed.get(to))
      .find(Boolean);
    if (!anchor) return { id };
    // It starts on the far side from the middle of the map, or the others could push it out across it.
    const outward = Math.atan2(anchor.y, anchor.x) + Math.sin(index);
    return { id, x: anchor.x + 160 * Math.cos(outward), y: anchor.y + 160 * Math.sin(outward) };
  });
  type Body = (typeof points)[number];
  const springs = drawing.links.map(({ from, to }) => ({ source: from, target: to }));
  // No link holds a lone node in, and one far out would make the whole map small.
  const pull = ({ id }: Body): number => (links.get(id)?.length ? 0.08 : 0.2);
  const simulation = forceSimulation(points)
    .stop()
    .alphaDecay(0.02)
    .velocityDecay(0.25)
    .force(
      "links",
      forceLink<Body, (typeof springs)[number]>(springs)
        .id(({ id }) => id)
        .distance(springs.length <= FEW_LINKS ? 170 : 110),
    )
    .force("apart", forceManyBody().strength(-560))
    .force(
      "x",
      forceX<Body>().strength((point) => pull(point) / wide),
    )
    .force(
      "y",
      forceY<Body>().strength((point) => pull(point) * wide),
    )
    .tick(placed.size === 0 ? 160 : 60);
  // Only now: nodes that cannot pass through each other stay tangled.
  simulation.force("room", forceCollide(46)).alphaDecay(0.06).tick(50);
  return new Map(points.map(({ id, x = 0, y = 0 }) => [id, { x, y }]));
}

/** New nodes that hang on the same one swap places, so that each relation has a sector of its own. */
function sortFans(drawing: Drawing, places: Places, placed: Places): void {
  const fans = new Map<string, { id: string; relation: string }[]>();
  for (const [id, links] of linksAt(drawing)) {
    const [hub, second] = new Set(links.map(({ from, to }) => (from === id ? to : from)));
    if (hub === undefined || second !== undefined || placed.has(id)) continue;
    const relation = links
      .map((link) => link.relation)
      .sort()
      .join();
    fans.set(hub, [...(fans.get(hub) ?? []), { id, relation }]);
  }
  const at = (id: string): Point => places.get(id) ?? { x: 0, y: 0 };
  for (const [hub, leaves] of fans) {
    const angle = ({ x, y }: Point): number => Math.atan2(y - at(hub).y, x - at(hub).x);
    const spots = leaves.map(({ id }) => at(id)).sort((a, b) => angle(a) - angle(b));
    leaves.sort((a, b) => a.relation.localeCompare(b.relation));
    for (const [index, { id }] of leaves.entries()) places.set(id, spots[index] ?? at(id));
  }
}

/** The first spot with room, on a spiral out from the one that is wanted. */
function freeSpot(wanted: Point, taken: Point[]): Point {
  for (let turn = 0; ; turn++) {
    const reach = 14 * Math.sqrt(turn);
    const [x, y] = [wanted.x + reach * Math.cos(turn * GOLDEN_ANGLE), wanted.y + reach * Math.sin(turn * GOLDEN_ANGLE)];
    if (taken.every((other) => Math.abs(other.x - x) >= ROOM.width || Math.abs(other.y - y) >= ROOM.height))
      return { x, y };
  }
}

/** A place for each node that has none, clear of every other. `wide` is the view's width over its height. */
export function arrange(drawing: Drawing, placed: Places, wide: number): Places {
  const lone = placed.size === 0 && drawing.links.length === 0;
  const places = lone ? inRows(drawing, wide) : byForces(drawing, placed, wide);
  const taken = [...placed.values()];
  for (const { id } of [...drawing.nodes].sort((a, b) => b.weight - a.weight)) {
    const wanted = places.get(id);
    if (!wanted || placed.has(id)) continue;
    const spot = freeSpot(wanted, taken);
    places.set(id, spot);
    taken.push(spot);
  }
  sortFans(drawing, places, placed);
  return places;
}
