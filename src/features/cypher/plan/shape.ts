import { isRandom } from "../functions/index.ts";
import type { Expression, Labels, Located, NodePattern, Pattern, StepPattern } from "../syntax/ast.ts";
import { hidden } from "../syntax/hidden.ts";
import { contains, freeVariables, patternVariables } from "../syntax/walk.ts";
import { type PlanContext, shown, source } from "./step.ts";

/** One of the conditions that a MATCH joins by AND. */
export interface Conjunct {
  expression: Expression;
  says: string;
  /** It can be tested once these are bound. */
  needs: string[];
}

/** A step of a pattern, with a variable for each of its parts. */
export interface PatternLink {
  left: string;
  via: string;
  right: string;
  step: StepPattern;
  pattern: Pattern;
}

/** A MATCH as variables, the links between them and conditions on them, in no order. */
interface Shape {
  nodes: Map<string, NodePattern>;
  links: PatternLink[];
  paths: { variable: string; first: string; steps: string[] }[];
  conjuncts: Conjunct[];
}

const variable = (name: string, { start, end }: Located): Expression => ({ kind: "variable", name, start, end });

export const isVariable = (expression: Expression | undefined, name: string | undefined): boolean =>
  expression?.kind === "variable" && expression.name === name;

function equal(left: Expression, right: Expression): Expression {
  return { kind: "comparison", operands: [left, right], comparators: ["="], start: right.start, end: right.end };
}

export function split(expression: Expression, operator: "and" | "or"): Expression[] {
  if (expression.kind !== "binary" || expression.operator !== operator) return [expression];
  return [...split(expression.left, operator), ...split(expression.right, operator)];
}

/** The labels that a node must have, whatever else the expression asks. */
export function requiredLabels(labels: Labels): string[] {
  if (labels.kind === "label") return [labels.name];
  return labels.kind === "and" ? labels.operands.flatMap(requiredLabels) : [];
}

function spell(labels: Labels): string {
  if (labels.kind === "label") return labels.name;
  const part = (inner: Labels): string => ("operands" in inner ? `(${spell(inner)})` : spell(inner));
  if (labels.kind === "not") return `!${part(labels.operand)}`;
  return labels.operands.map(part).join(labels.kind === "and" ? "&" : "|");
}

export const readsGraph = (expression: Expression): boolean =>
  contains(expression, ({ kind }) => kind === "pattern" || kind === "patternComprehension" || kind === "subquery");

export function shapeOf(
  patterns: Pattern[],
  where: Expression | undefined,
  scope: ReadonlySet<string>,
  planning: PlanContext,
): Shape {
  const shape: Shape = { nodes: new Map(), links: [], paths: [], conjuncts: [] };
  const stated: [Expression, string][] = [];
  const written = (expression?: Expression): [Expression, string][] =>
    expression ? split(expression, "and").map((part) => [part, source(planning, part)]) : [];
  const demands = (name: string, { properties, where }: NodePattern | StepPattern): [Expression, string][] => [
    ...(properties?.kind === "map" ? properties.entries : []).map(([key, value]): [Expression, string] => [
      equal({ kind: "property", subject: variable(name, value), key, start: value.start, end: value.end }, value),
      `${shown(name) || "()"}.${key} = ${source(planning, value)}`,
    ]),
    ...written(where),
  ];

  for (const pattern of patterns) {
    const names = pattern.nodes.map((node) => {
      const name = node.variable ?? hidden("node", node);
      const { labels, start, end } = node;
      shape.nodes.set(name, node);
      if (labels) {
        const says = `${shown(name) || "()"}:${spell(labels)}`;
        stated.push([{ kind: "hasLabels", subject: variable(name, node), labels, start, end }, says]);
      }
      stated.push(...demands(name, node));
      return name;
    });
    const steps = pattern.steps.map((step, index) => {
      const { variable: given, start, end } = step;
      const many = step.length !== undefined || pattern.shortest !== undefined;
      const rebound = many && given !== undefined && scope.has(given);
      const via = given === undefined || rebound ? hidden("step", step) : given;
      if (rebound) stated.push([equal(variable(via, step), variable(given, step)), `the path is ${given}`]);
      const item = many ? (given ?? hidden("item", step)) : via;
      for (const [demand, says] of demands(item, step)) {
        const list = variable(via, step);
        stated.push(
          many
            ? [{ kind: "quantifier", quantifier: "all", variable: item, list, where: demand, start, end }, says]
            : [demand, says],
        );
      }
      shape.links.push({ left: names[index] ?? "", via, right: names[index + 1] ?? "", step, pattern });
      return via;
    });
    if (pattern.variable) shape.paths.push({ variable: pattern.variable, first: names[0] ?? "", steps });
  }

  const own = [...shape.nodes.keys(), ...shape.links.map(({ via }) => via), ...patterns.flatMap(patternVariables)];
  const known = new Set([...scope, ...own]);
  shape.conjuncts = [...stated, ...written(where)].map(([expression, says]) => ({
    expression,
    says,
    // A random test must be drawn afresh for each whole match.
    needs: isRandom(expression) ? own : [...freeVariables(expression)].filter((name) => known.has(name)),
  }));
  return shape;
}
