import { QueryError } from "../errors.ts";
import { compile } from "../expressions/compile.ts";
import { distinct, optional, union, unwind } from "../run/stages.ts";
import type { Clause, QueryTree } from "../syntax/ast.ts";
import { isHidden } from "../syntax/hidden.ts";
import { patternVariables } from "../syntax/walk.ts";
import { planCensus } from "./census.ts";
import { ignoresRepeats } from "./grouping.ts";

import { planMatch } from "./match.ts";
import { mergeMatches } from "./merge.ts";
import { planProjection } from "./projection.ts";
import { checkLength, joined, type PlanContext, type PlanStep, source } from "./step.ts";

export interface QueryPlan {
  columns: string[];
  steps: PlanStep[];
}

async function planClauses(clauses: Clause[], most: number, planning: PlanContext): Promise<QueryPlan> {
  const outer = [...planning.run.outer.keys()];
  let scope = new Set(outer);
  let columns: string[] = [];
  let steps: PlanStep[] = [];

  for (const [index, clause] of clauses.entries()) {
    if (clause.kind === "match") {
      const inner = await planMatch(clause, scope, ignoresRepeats(clauses.slice(index), most), planning);
      const added = clause.patterns.flatMap(patternVariables).filter((name) => !scope.has(name) && !isHidden(name));
      if (clause.optional) steps.push({ says: "Optionally:", stage: optional(joined(inner), added), inner });
      else steps.push(...inner);
      for (const name of added) scope.add(name);
    } else if (clause.kind === "unwind") {
      const says = `Unwind ${source(planning, clause.list)} as ${clause.variable}`;
      steps.push({ says, stage: unwind(compile(clause.list), clause.variable) });
      scope.add(clause.variable);
    } else if (clause.kind === "refused") {
      throw new QueryError("Refused", `${clause.keyword} is not allowed.`, "Queries can only read.", clause);
    } else {
      const wanted = clause.kind === "return" ? most : Number.POSITIVE_INFINITY;
      const projected = await planProjection(clause, scope, wanted, planning);
      const match = index === 1 && outer.length === 0 ? clauses[0] : undefined;
      const [groupStep, rest] = [projected.steps.slice(0, 1), projected.steps.slice(1)];
      const census = match && projected.grouping && planCensus(match, projected.grouping, [...steps, ...groupStep]);
      steps = census ? [census, ...rest] : [...steps, ...projected.steps];
      columns = projected.columns;
      scope = new Set([...outer, ...columns]);
    }
    checkLength(steps.length, clause);
    await planning.run.budget.tick();
  }
  return { columns, steps };
}

/** Plans a query of whose rows the caller wants at most `most`. */
export async function planQuery({ parts, all }: QueryTree, most: number, planning: PlanContext): Promise<QueryPlan> {
  const repeats = all.every(Boolean);
  const plans: QueryPlan[] = [];
  for (const part of parts)
    plans.push(await planClauses(mergeMatches(part), repeats ? most : Number.POSITIVE_INFINITY, planning));
  const [first = { columns: [], steps: [] }] = plans;
  if (plans.length === 1) return first;

  const inner = plans.map(({ steps }, index) => ({ says: `Part ${index + 1}:`, stage: joined(steps), inner: steps }));
  const steps: PlanStep[] = [{ says: "Union:", stage: union(inner.map(({ stage }) => stage)), inner }];
  if (!repeats) steps.push({ says: "Drop repeated rows", stage: distinct(first.columns) });
  return { columns: first.columns, steps };
}
