import type { Expression } from "../syntax/ast.ts";
import { contains } from "../syntax/walk.ts";
import { CONVERSIONS } from "./conversions.ts";
import type { CypherFunction } from "./define.ts";
import { GRAPH } from "./graph.ts";
import { LISTS } from "./lists.ts";
import { MATH } from "./math.ts";
import { SCALARS } from "./scalars.ts";
import { STRINGS } from "./strings.ts";
import { TEMPORAL } from "./temporal.ts";

const ALL = { ...CONVERSIONS, ...GRAPH, ...LISTS, ...MATH, ...SCALARS, ...STRINGS, ...TEMPORAL };

/** By name in lower case, each with its usual spelling. The aggregates are in aggregates.ts. */
export const FUNCTIONS: ReadonlyMap<string, CypherFunction & { name: string }> = new Map(
  Object.entries(ALL).map(([name, definition]) => [name.toLowerCase(), { ...definition, name }]),
);

export const isRandom = (expression: Expression): boolean =>
  contains(expression, (part) => part.kind === "call" && FUNCTIONS.get(part.name)?.random === true);
