import type { Expression, Labels, QueryTree } from "../syntax/ast.ts";
import { children, patternsOf, queryExpressions } from "../syntax/walk.ts";

export interface Mentions {
  labels: Set<string>;
  types: Set<string>;
  /** Of nodes and relationships only, as a map may have any key. */
  keys: Set<string>;
  /** What a node's name must equal. */
  names: Expression[];
}

function labelNames(labels: Labels): string[] {
  if (labels.kind === "label") return [labels.name];
  return labels.kind === "not" ? labelNames(labels.operand) : labels.operands.flatMap(labelNames);
}

const entriesOf = ({ properties }: { properties?: Expression }): [string, Expression][] =>
  properties?.kind === "map" ? properties.entries : [];

const within = (expression: Expression): Expression[] => [expression, ...children(expression).flatMap(within)];

/** The names in a query that the graph is expected to have. */
export function mentionsOf(query: QueryTree): Mentions {
  const expressions = queryExpressions(query).flatMap(within);
  const inner = expressions.flatMap((each) =>
    each.kind === "subquery" ? patternsOf(each.query) : "pattern" in each ? each.pattern : [],
  );
  const patterns = [...patternsOf(query), ...inner];
  const nodes = patterns.flatMap((pattern) => pattern.nodes);
  const steps = patterns.flatMap((pattern) => pattern.steps);
  const among = (elements: { variable?: string }[], subject: Expression): boolean =>
    subject.kind === "variable" && elements.some(({ variable }) => variable === subject.name);
  const elements = [...nodes, ...steps];

  const labels = new Set(nodes.flatMap((node) => (node.labels ? labelNames(node.labels) : [])));
  const types = new Set(steps.flatMap((step) => step.types));
  const keys = new Set(elements.flatMap(entriesOf).map(([key]) => key));
  const names = nodes.flatMap(entriesOf).flatMap(([key, value]) => (key === "name" ? value : []));
  const isName = (side: Expression): boolean =>
    side.kind === "property" && side.key === "name" && among(nodes, side.subject);
  for (const each of expressions) {
    if (each.kind === "comparison") {
      if (each.comparators.join() === "=" && each.operands.some(isName)) names.push(...each.operands);
    } else if (each.kind === "hasLabels") {
      for (const name of labelNames(each.labels)) (among(steps, each.subject) ? types : labels).add(name);
    } else if (each.kind === "property" && among(elements, each.subject)) {
      keys.add(each.key);
    } else if (each.kind === "mapProjection" && among(elements, each.subject)) {
      for (const selector of each.selectors) if (selector.kind === "property") keys.add(selector.key);
    }
  }
  return { labels, types, keys, names };
}
