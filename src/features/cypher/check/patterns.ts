import { invalid } from "../errors.ts";
import type { Expression, Located, Pattern } from "../syntax/ast.ts";
import { isHidden } from "../syntax/hidden.ts";
import { extend, type Scope } from "./scope.ts";
import { ANY, describe, fits, itemOf, listOf, type Type } from "./types.ts";

const NODE: Type = { kind: "node" };
const RELATIONSHIP: Type = { kind: "relationship" };

/** The scope after matching the patterns. `visit` checks each expression in them. */
export function bindPatterns(
  patterns: Pattern[],
  outer: Scope,
  visit: (expression: Expression, scope: Scope, isCondition: boolean) => void,
): Scope {
  const variables = new Map(outer.variables);
  const relationships = new Set<string>();

  const bind = (name: string, type: Type, at: Located) => {
    const bound = variables.get(name);
    if (bound && !(fits(bound, [type.kind]) && fits(itemOf(bound), [itemOf(type).kind]))) {
      const wanted = type.item ? "a list of relationships" : describe(type);
      throw invalid(`${name} is already ${describe(bound)}, so it cannot be ${wanted}.`, "Use another name.", at);
    }
    variables.set(name, type);
  };

  for (const pattern of patterns) {
    if (pattern.shortest && pattern.steps.length !== 1) {
      const hint = "Write it as shortestPath((a)-[*..6]-(b)).";
      throw invalid("A shortest path is between two nodes, with one relationship pattern.", hint, pattern);
    }
    for (const node of pattern.nodes) if (node.variable !== undefined) bind(node.variable, NODE, node);
    for (const step of pattern.steps) {
      if (step.variable === undefined) continue;
      bind(step.variable, step.length ? listOf(RELATIONSHIP) : RELATIONSHIP, step);
      if (relationships.has(step.variable)) {
        const message = `The relationship ${step.variable} is used twice, but a match never crosses one twice.`;
        throw invalid(message, "Give each its own name.", step);
      }
      relationships.add(step.variable);
    }
    if (pattern.variable === undefined) continue;
    if (variables.has(pattern.variable)) {
      throw invalid(`${pattern.variable} is already defined, so it cannot name a path.`, "Use another name.", pattern);
    }
    variables.set(pattern.variable, { kind: "path" });
  }

  const scope = extend(outer, variables);
  for (const element of patterns.flatMap(({ nodes, steps }) => [...nodes, ...steps])) {
    const { properties, where, variable } = element;
    if (properties?.kind === "parameter") {
      const hint = `Name each property: {name: $${properties.name}.name}.`;
      throw invalid("A parameter cannot stand for all the properties in a pattern.", hint, properties);
    }
    if (properties) visit(properties, scope, false);
    // Inside a step of variable length, its variable is each relationship in turn.
    const repeats = "length" in element && variable !== undefined;
    if (where) visit(where, repeats ? extend(scope, [[variable, ANY]]) : scope, true);
  }
  return { ...scope, variables: new Map([...variables].filter(([name]) => !isHidden(name))) };
}
