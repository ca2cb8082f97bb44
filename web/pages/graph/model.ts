import type { Result } from "../../lib/api.ts";
import { HUES } from "../../lib/format.ts";

export type Part = Result<"neighbours">;

export interface DrawnNode {
  id: string;
  name: string;
  type: string;
  /** What its size stands for. */
  weight: number;
}

export interface DrawnLink {
  id: string;
  from: string;
  to: string;
  relation: string;
  validFrom?: string;
  validUntil?: string;
}

export interface Drawing {
  nodes: DrawnNode[];
  links: DrawnLink[];
  /** Drawn or not. */
  relations: string[];
}

export interface MapData extends Drawing {
  nodes: (DrawnNode & Part["nodes"][number])[];
  /** What the map starts from: one entity's links, or the newest entities. */
  first: Part;
  /** The latest part of each node that has been expanded. */
  expanded: Map<string, Part>;
  dates: string[];
}

const STROKES = ["solid", "dashed", "dotted"] as const;
/** Lines that follow each other differ in both colour and stroke, and none comes twice. */
const LINES = HUES * STROKES.length;
/** The line that each relation was given, until the console is loaded again. */
const places = new Map<string, number>();

/** A relation keeps its line from map to map, unless another on this map has the same and one is free. */
export function lineOf({ relations }: Pick<Drawing, "relations">, relation: string): { hue: number; stroke: string } {
  const taken = new Set(relations.flatMap((other) => (other === relation ? [] : (places.get(other) ?? []))));
  let place = places.get(relation) ?? places.size % LINES;
  while (taken.has(place) && taken.size < LINES) place = (place + 1) % LINES;
  places.set(relation, place);
  return { hue: (2 + 3 * place) % HUES, stroke: STROKES[place % STROKES.length] ?? "solid" };
}

export function joined(parts: [Part, ...Part[]]): MapData {
  const once = <T extends { id: string }>(rows: T[]): T[] => [...new Map(rows.map((row) => [row.id, row])).values()];
  return {
    nodes: once(parts.flatMap((part) => part.nodes)).map((node) => ({ ...node, weight: node.links.count })),
    links: once(parts.flatMap((part) => part.links)).map((link) => ({ ...link, relation: link.relationKey })),
    relations: [...new Set(parts.flatMap((part) => part.relations))],
    first: parts[0],
    expanded: new Map(parts.flatMap((part) => (part.centre ? [[part.centre, part] as const] : []))),
    dates: parts.flatMap(({ dates }) => (dates ? [dates.first, dates.last] : [])),
  };
}

/** For each node, the links that are drawn at it. */
export function linksAt({ nodes, links }: Drawing): Map<string, DrawnLink[]> {
  const found = new Map(nodes.map(({ id }): [string, DrawnLink[]] => [id, []]));
  for (const link of links) for (const end of new Set([link.from, link.to])) found.get(end)?.push(link);
  return found;
}
