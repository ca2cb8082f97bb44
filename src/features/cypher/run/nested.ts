import { planQuery } from "../plan/query.ts";
import { joined } from "../plan/step.ts";
import type { Expression, GraphExpression, Located, Pattern, QueryTree } from "../syntax/ast.ts";
import { hidden } from "../syntax/hidden.ts";
import { matchOnly } from "../syntax/nodes.ts";
import { freeVariables } from "../syntax/walk.ts";
import type { Value } from "../values/value.ts";
import type { Bindings } from "./context.ts";
import type { QueryRun, RowStage } from "./rows.ts";

type Nested = GraphExpression & Located;
type SubqueryForm = "exists" | "count" | "collect" | "first";

function matching(pattern: Pattern, where?: Expression, value?: Expression): QueryTree {
  const { start, end } = pattern;
  const query = matchOnly([pattern], where ?? null, { start, end });
  if (!value) return query;
  const items = [{ expression: value, name: hidden("value", pattern), aliased: true }];
  const projection = { distinct: false, star: false, items, order: [] };
  query.parts[0]?.push({ kind: "return", projection, start, end });
  return query;
}

/** Each kind of expression that reads the graph is a subquery, and a way to make one value of its rows. */
function asSubquery(expression: Nested): [QueryTree, SubqueryForm] {
  if (expression.kind === "subquery") return [expression.query, expression.form];
  const { pattern, start, end } = expression;
  if (expression.kind === "patternComprehension") {
    return [matching(pattern, expression.where, expression.value), "collect"];
  }
  if (!pattern.shortest) return [matching(pattern), "exists"];
  const name = hidden("path", pattern);
  const query = matching({ ...pattern, variable: name }, undefined, { kind: "variable", name, start, end });
  return [query, pattern.shortest === "one" ? "first" : "collect"];
}

async function summarise({ form, stage, column }: PreparedSubquery, run: QueryRun): Promise<Value> {
  const values: Value[] = [];
  let count = 0;
  for await (const rows of stage([[run.outer]], run)) {
    if (rows.length === 0) continue;
    if (form === "exists") return true;
    if (form === "first") return rows[0]?.get(column) ?? null;
    count += rows.length;
    if (form === "count") continue;
    run.budget.allocate("list", count);
    for (const row of rows) {
      const value = row.get(column) ?? null;
      run.budget.hold(value);
      values.push(value);
    }
  }
  return { exists: false, first: null, count: BigInt(count), collect: values }[form];
}

interface PreparedSubquery {
  form: SubqueryForm;
  column: string;
  stage: RowStage;
}

/** Starts a run in which each nested expression is planned once, when it is first met. */
export function startRun(text: string, shared: Pick<QueryRun, "store" | "parameters" | "budget" | "now">): QueryRun {
  const imports = new Map<Nested, string[]>();
  const upcoming: QueryRun["upcoming"] = new Map();
  const prepared = new Map<Nested, PreparedSubquery>();

  async function evaluate(expression: Nested, row: Bindings, around: QueryRun): Promise<Value> {
    const names = imports.get(expression) ?? [...freeVariables(expression)].filter((name) => row.has(name));
    imports.set(expression, names);
    const outer = new Map(names.map((name) => [name, row.get(name) ?? null]));
    const run = begin(outer, around.batch);
    let known = prepared.get(expression);
    if (!known) {
      const [query, form] = asSubquery(expression);
      const most = form === "exists" ? 1 : Number.POSITIVE_INFINITY;
      const plan = await planQuery(query, most, { text, explain: false, run });
      known = { form, column: plan.columns[0] ?? "", stage: joined(plan.steps) };
      prepared.set(expression, known);
    }
    const { held } = run.budget;
    const value = await summarise(known, run);
    run.budget.release(run.budget.held - held);
    return value;
  }

  function begin(outer: Bindings, peers: readonly Bindings[]): QueryRun {
    const nested: QueryRun["nested"] = (expression, row) => evaluate(expression, row, run);
    const run: QueryRun = { ...shared, outer, peers, upcoming, batch: [], nested };
    return run;
  }
  return begin(new Map(), []);
}
