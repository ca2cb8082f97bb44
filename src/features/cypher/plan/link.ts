import { compile } from "../expressions/compile.ts";
import { REVERSED } from "../run/adjacency.ts";
import { boundRelationship, ends, expand, type Hop, pathOf } from "../run/hop.ts";
import { extend } from "../run/rows.ts";
import { rereadable } from "../run/scan.ts";
import { shortestPaths } from "../run/shortest.ts";
import { condition, type Test } from "../run/stages.ts";
import { expandPaths, type Walk } from "../run/walk.ts";
import type { Expression } from "../syntax/ast.ts";
import { freeVariables } from "../syntax/walk.ts";
import { type Conjunct, isVariable, type PatternLink } from "./shape.ts";
import { sieveOf } from "./sieve.ts";
import { type PlanContext, type PlanStep, shown } from "./step.ts";

/** How far the plan of a MATCH has come. */
export interface MatchState {
  bound: Set<string>;
  /** The relationship variables that it has bound. */
  used: string[];
  /** The conditions that it has yet to test. */
  pending: Conjunct[];
  /** The links of which the query needs to know only where they lead, not in how many ways. */
  reaching: PatternLink[];
}

export const isSingle = ({ step, pattern }: PatternLink): boolean => !step.length && !pattern.shortest;

function draw({ from, via, to, direction, types }: Hop, length = ""): string {
  const inside = `${shown(via)}${types.length > 0 ? `:${types.join("|")}` : ""}${length}`;
  const line = `${direction === "in" ? "<" : ""}-${inside && `[${inside}]`}-${direction === "out" ? ">" : ""}`;
  return `(${shown(from)})${line}(${shown(to)})`;
}

/** Reads `all(x IN relationships(p) WHERE …)` and its like, which can stop a walk at its first wrong step. */
function guardOf(
  expression: Expression,
  link: PatternLink,
  bound: ReadonlySet<string>,
): Walk["guards"][number] | undefined {
  if (expression.kind !== "quantifier" || !["all", "none"].includes(expression.quantifier)) return undefined;
  const { list, variable, where, quantifier } = expression;
  if ([...freeVariables(where)].some((name) => name !== variable && !bound.has(name))) return undefined;
  const ofPath = list.kind === "call" && isVariable(list.args[0], link.pattern.variable) ? list.name : undefined;
  if (ofPath !== "nodes" && ofPath !== "relationships" && !isVariable(list, link.via)) return undefined;
  const { start, end } = where;
  const wanted: Expression =
    quantifier === "all" ? where : { kind: "unary", operator: "not", operand: where, start, end };
  return { of: ofPath === "nodes" ? "node" : "relationship", variable, test: condition(compile(wanted), where) };
}

/** The bound that a condition such as `length(p) <= 3` sets on a walk. */
function longest(expression: Expression, { via, pattern }: PatternLink): number {
  if (expression.kind !== "comparison") return Number.POSITIVE_INFINITY;
  const isLength = (part?: Expression): boolean =>
    part?.kind === "call" &&
    ((part.name === "length" && isVariable(part.args[0], pattern.variable)) ||
      (part.name === "size" && isVariable(part.args[0], via)));
  const bounds = expression.comparators.map((comparator, index) => {
    const pair = expression.operands.slice(index, index + 2);
    const [less, more] = comparator.startsWith(">") ? pair.reverse() : pair;
    const applies = comparator !== "<>" && isLength(less) && more?.kind === "literal" && typeof more.value === "bigint";
    return applies ? Number(more.value) - (comparator.endsWith("=") ? 0 : 1) : Number.POSITIVE_INFINITY;
  });
  return Math.min(...bounds);
}

/** Whether one way to each node will do for a link, if repeated rows do not matter: nothing may depend on which. */
export function onlyReaches(link: PatternLink, links: PatternLink[]): boolean {
  const { step, pattern } = link;
  if (!step.length || step.length.min > 1 || pattern.shortest) return false;
  if (pattern.variable || step.variable || step.properties || step.where) return false;
  const apart = ({ step: { types } }: PatternLink): boolean =>
    types.length > 0 && step.types.length > 0 && !types.some((type) => step.types.includes(type));
  return links.every((other) => other === link || apart(other));
}

/** What WHERE demands of a shortest path as a whole, which the search must heed rather than be filtered by. */
function wholeTest({ left, via, right, pattern }: PatternLink, { bound, pending }: MatchState): Test | undefined {
  const { variable } = pattern;
  const tests = pending
    .filter(({ needs }) => needs.some((name) => name === via || name === variable))
    .filter(({ needs }) => needs.every((name) => bound.has(name) || [left, via, right, variable].includes(name)))
    .map(({ expression }) => condition(compile(expression), expression));
  if (tests.length === 0) return undefined;
  return async (row, run) => {
    const whole = variable ? extend(row, variable, pathOf(row, left, [via])) : row;
    for (const test of tests) if (!(await test(whole, run))) return false;
    return true;
  };
}

/** Walks a link from whichever of its parts is bound, or else scans for its relationships. */
export function planLink(link: PatternLink, progress: MatchState, planning: PlanContext): PlanStep {
  const { left, via, right, step, pattern } = link;
  const { bound, used, pending } = progress;
  const backwards = !bound.has(left) && bound.has(right);
  const [from, to] = backwards ? [right, left] : [left, right];
  const direction = backwards ? REVERSED[step.direction] : step.direction;
  const hop: Hop = { from, via, to, direction, types: step.types, used: [...used], at: step };

  if (isSingle(link)) {
    if (bound.has(via)) {
      return { says: `Take the ends of ${draw(hop)}`, stage: ends(hop, (row) => boundRelationship(row, hop)) };
    }
    if (bound.has(from)) return { says: `Expand ${draw(hop)}`, stage: expand(hop) };
    const sieve = sieveOf(via, pending, planning.run);
    const read = rereadable((run) => run.store.relationships(step.types, sieve));
    return { says: `Find ${draw(hop)}`, stage: ends(hop, (_row, run) => read(run)) };
  }

  const { min, max: stated = Number.POSITIVE_INFINITY } = step.length ?? { min: 1, max: 1 };
  const max = Math.min(stated, ...pending.map(({ expression }) => longest(expression, link)));
  const guards = pending.flatMap(({ expression }) => guardOf(expression, link, bound) ?? []);
  const walk: Walk = { ...hop, min, max, backwards, guards };
  const drawn = draw(hop, `*${min}..${Number.isFinite(max) ? max : ""}`);
  const pruned = guards.length > 0 ? ", testing each step" : "";
  if (progress.reaching.includes(link)) {
    return { says: `Search ${drawn} breadth first for the nodes that it reaches`, stage: shortestPaths(walk, "reach") };
  }
  if (!pattern.shortest) return { says: `Expand ${drawn}${pruned}`, stage: expandPaths(walk) };
  const all = pattern.shortest === "all";
  return {
    says: `Search ${drawn} breadth first for ${all ? "all shortest paths" : "a shortest path"}${pruned}`,
    stage: shortestPaths(walk, pattern.shortest, wholeTest(link, progress)),
  };
}
