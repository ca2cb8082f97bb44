import { QueryError } from "../errors.ts";
import { compile } from "../expressions/compile.ts";
import { isRandom } from "../functions/index.ts";
import { holdsTime, type Join, sought } from "../run/scan.ts";
import type { Access, NodeFilter } from "../store.ts";
import type { Expression } from "../syntax/ast.ts";
import { freeVariables } from "../syntax/walk.ts";
import { type Conjunct, isVariable, readsGraph, requiredLabels, split } from "./shape.ts";
import { sieveOf } from "./sieve.ts";
import type { PlanContext } from "./step.ts";

/** What the store can be told of a node that is not yet bound. */
export interface Lookup {
  variable: string;
  filter: NodeFilter;
  joins: Join[];
}

interface PropertyTest {
  key: string;
  test: "equals" | "has";
  list: Expression;
}

const listOf = (items: Expression[], { start, end }: Expression): Expression => ({ kind: "list", items, start, end });

/** Reads `n.key = x`, `n.key IN xs`, `x IN n.key`, and an OR of those on one key. */
function demandOf(expression: Expression, variable: string): PropertyTest | undefined {
  const keyOf = (side: Expression): string | undefined =>
    side.kind === "property" && isVariable(side.subject, variable) ? side.key : undefined;
  const demand = (side: Expression, test: PropertyTest["test"], list: Expression): PropertyTest | undefined => {
    const key = keyOf(side);
    return key === undefined ? undefined : { key, test, list };
  };

  if (expression.kind === "comparison" && expression.comparators.join() === "=") {
    const [a, b] = expression.operands;
    return a && b && (demand(a, "equals", listOf([b], b)) ?? demand(b, "equals", listOf([a], a)));
  }
  if (expression.kind !== "binary") return undefined;
  const { operator, left, right } = expression;
  if (operator === "in") return demand(left, "equals", right) ?? demand(right, "has", listOf([left], left));
  if (operator !== "or") return undefined;
  const options = split(expression, "or").map((option) => demandOf(option, variable));
  const [first] = options;
  const items: Expression[] = [];
  for (const option of options) {
    if (option?.list.kind !== "list" || option.key !== first?.key || option.test !== first.test) return undefined;
    items.push(...option.list.items);
  }
  return first && { ...first, list: listOf(items, expression) };
}

const TEXT_TESTS = ["contains", "starts with", "ends with"];

/** Reads `n.key CONTAINS x`, `toLower(n.key) STARTS WITH x` and their like. */
function partOf(expression: Expression, variable: string): { key: string; part: Expression } | undefined {
  if (expression.kind !== "binary" || !TEXT_TESTS.includes(expression.operator)) return undefined;
  const { left, right: part } = expression;
  const whole = left.kind === "call" && ["tolower", "lower"].includes(left.name.toLowerCase()) ? left.args[0] : left;
  return whole?.kind === "property" && isVariable(whole.subject, variable) ? { key: whole.key, part } : undefined;
}

const isConstant = (expression: Expression): boolean =>
  !isRandom(expression) && !readsGraph(expression) && [...freeVariables(expression)].length === 0;

export async function lookupOf(
  variable: string,
  conjuncts: Conjunct[],
  bound: ReadonlySet<string>,
  { run }: PlanContext,
): Promise<Lookup> {
  const lookup: Lookup = { variable, filter: { labels: [], conditions: [] }, joins: [] };
  const sieve = sieveOf(variable, conjuncts, run);
  if (sieve) lookup.filter.sieve = sieve;
  for (const { expression } of conjuncts) {
    if (expression.kind === "hasLabels" && isVariable(expression.subject, variable)) {
      lookup.filter.labels.push(...requiredLabels(expression.labels));
    }
    const searched = partOf(expression, variable);
    if (searched && isConstant(searched.part)) {
      const part = await compile(searched.part)(new Map(), run);
      if (typeof part === "string") lookup.filter.parts = [...(lookup.filter.parts ?? []), { key: searched.key, part }];
    }
    const demand = demandOf(expression, variable);
    if (!demand || isRandom(demand.list) || readsGraph(demand.list)) continue;
    const { key, test, list } = demand;
    const needs = [...freeVariables(list)];
    if (!needs.every((name) => bound.has(name))) continue;
    const evaluate = compile(list);
    const values: Join["values"] = async (row, context) => {
      const value = await evaluate(row, context);
      if (value === null || Array.isArray(value)) return value;
      throw new QueryError("TypeError", "IN needs a list on its right.", "Write the values in [brackets].", list);
    };
    if (needs.length > 0) {
      lookup.joins.push({ key, test, values });
      continue;
    }
    const constants = [...(await sought(await values(new Map(), run), run)).values()];
    if (!holdsTime(constants)) lookup.filter.conditions.push({ key, test, values: constants });
  }
  return lookup;
}

export const conditionCount = ({ filter, joins }: Lookup): number => filter.conditions.length + joins.length;
export const isNarrowed = (lookup: Lookup): boolean =>
  conditionCount(lookup) + lookup.filter.labels.length > 0 || lookup.filter.sieve !== undefined;

/** The lookup with only its most selective join, and how the store would serve it. */
export async function estimate(lookup: Lookup, { run }: PlanContext): Promise<{ lookup: Lookup; access: Access }> {
  const { filter, joins } = lookup;
  let best: { lookup: Lookup; access: Access } | undefined;
  for (const join of joins) {
    // The values are not known yet. Any one shows whether the key has an index.
    const conditions = [...filter.conditions, { key: join.key, test: join.test, values: ["?"] }];
    const { index, rows } = await run.store.estimateNodes({ ...filter, conditions });
    const access = { index, rows: Math.max(1, rows) };
    if (!best || access.rows < best.access.rows) best = { lookup: { ...lookup, joins: [join] }, access };
  }
  return best ?? { lookup, access: await run.store.estimateNodes(filter) };
}
