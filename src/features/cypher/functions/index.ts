import { CONVERSIONS } from "./conversions.ts";
import type { CypherFunction } from "./define.ts";
import { GRAPH } from "./graph.ts";
import { LISTS } from "./lists.ts";
import { MATH } from "./math.ts";
import { SCALARS } from "./scalars.ts";
import { STRINGS } from "./strings.ts";
import { TEMPORAL } from "./temporal.ts";

export type { Signature } from "./define.ts";

const ALL = { ...CONVERSIONS, ...GRAPH, ...LISTS, ...MATH, ...SCALARS, ...STRINGS, ...TEMPORAL };

/** By name in lower case, each with its usual spelling. The aggregates are in aggregates.ts. */
export const FUNCTIONS: ReadonlyMap<string, CypherFunction & { name: string }> = new Map(
  Object.entries(ALL).map(([name, definition]) => [name.toLowerCase(), { ...definition, name }]),
);
