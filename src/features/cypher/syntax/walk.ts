import type { Clause, Expression, Pattern, Projection, QueryTree } from "./ast.ts";

const present = <T>(...items: (T | undefined)[]): T[] => items.filter((item) => item !== undefined);

/** The expressions directly inside one, including those in its pattern or subquery. */
export function children(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "literal":
    case "parameter":
    case "variable":
      return [];
    case "list":
      return expression.items;
    case "map":
      return expression.entries.map(([, value]) => value);
    case "property":
    case "hasLabels":
      return [expression.subject];
    case "index":
      return [expression.subject, expression.index];
    case "slice":
      return present(expression.subject, expression.from, expression.to);
    case "unary":
      return [expression.operand];
    case "binary":
      return [expression.left, expression.right];
    case "comparison":
      return expression.operands;
    case "call":
      return expression.args;
    case "case":
      return present(
        expression.subject,
        ...expression.branches.flatMap(({ when, value }) => [when, value]),
        expression.otherwise,
      );
    case "comprehension":
      return present(expression.list, expression.where, expression.value);
    case "quantifier":
      return [expression.list, expression.where];
    case "reduce":
      return [expression.initial, expression.list, expression.value];
    case "mapProjection":
      return [expression.subject, ...expression.selectors.flatMap((each) => (each.kind === "entry" ? each.value : []))];
    case "pattern":
      return patternExpressions(expression.pattern);
    case "patternComprehension":
      return [...patternExpressions(expression.pattern), ...present(expression.where, expression.value)];
    case "subquery":
      return queryExpressions(expression.query);
  }
}

function patternExpressions({ nodes, steps }: Pattern): Expression[] {
  return [...nodes, ...steps].flatMap(({ properties, where }) => present(properties, where));
}

export function patternVariables(pattern: Pattern): string[] {
  return [pattern, ...pattern.nodes, ...pattern.steps].flatMap(({ variable }) => variable ?? []);
}

function projectionExpressions({ items, order, skip, limit }: Projection): Expression[] {
  return [...items, ...order].map(({ expression }) => expression).concat(present(skip, limit));
}

export function clauseExpressions(clause: Clause): Expression[] {
  switch (clause.kind) {
    case "match":
      return clause.patterns.flatMap(patternExpressions).concat(present(clause.where));
    case "unwind":
      return [clause.list];
    case "with":
      return projectionExpressions(clause.projection).concat(present(clause.where));
    case "return":
      return projectionExpressions(clause.projection);
    case "refused":
      return clause.patterns?.flatMap(patternExpressions) ?? [];
  }
}

export function queryExpressions(query: QueryTree): Expression[] {
  return query.parts.flat().flatMap(clauseExpressions);
}

/** The variables that an iterating expression gives to one of its children. */
export function localVariables(expression: Expression, child: Expression): string[] {
  if (expression.kind === "reduce")
    return child === expression.value ? [expression.accumulator, expression.variable] : [];
  return "list" in expression && child !== expression.list ? [expression.variable] : [];
}

/** The variables that stand in the patterns of an expression itself, not of those inside it. */
export function matchedVariables(expression: Expression): string[] {
  if (expression.kind === "subquery") return patternsOf(expression.query).flatMap(patternVariables);
  return "pattern" in expression ? patternVariables(expression.pattern) : [];
}

export const patternsOf = ({ parts }: QueryTree): Pattern[] =>
  parts.flat().flatMap((clause) => (clause.kind === "match" ? clause.patterns : []));

/**
 * The names that an expression may read from its row. A name in a pattern or subquery is the row's if the row has it,
 * and new otherwise: all of those are included, so keep only the ones in scope.
 */
export function freeVariables(expression: Expression): Set<string> {
  const names = new Set(expression.kind === "variable" ? [expression.name] : matchedVariables(expression));
  for (const child of children(expression)) {
    const local = localVariables(expression, child);
    for (const name of freeVariables(child)) if (!local.includes(name)) names.add(name);
  }
  return names;
}

/** Whether an expression, or any inside it, passes the test. */
export function contains(expression: Expression, test: (each: Expression) => boolean): boolean {
  return test(expression) || children(expression).some((child) => contains(child, test));
}
