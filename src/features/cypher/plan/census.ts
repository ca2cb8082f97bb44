// Counts that a store can give without reading what it counts.
import { each, RowBatcher } from "../run/rows.ts";
import type { Store } from "../store.ts";
import type { Clause, Expression, Labels, Pattern } from "../syntax/ast.ts";
import { NO_NODE, Node, Relationship, type Value } from "../values/value.ts";
import type { Grouping } from "./grouping.ts";
import { isVariable, requiredLabels } from "./shape.ts";
import { joined, type PlanStep } from "./step.ts";

/** A count of nodes or relationships, in all or for each value of one grouping key. */
interface Census {
  what: string;
  variable?: string;
  count(store: Store): Promise<[Value, bigint][] | undefined> | undefined;
  /** All that the rest of the projection can read of a group's element is what it is grouped by. */
  standIn(value: Value): Value;
}

const onlyRequires = (labels: Labels): boolean =>
  labels.kind === "label" || (labels.kind === "and" && labels.operands.every(onlyRequires));

/** Recognises `MATCH (n:Label) RETURN count(n)`, with or without one property of `n` to group by. */
function ofNodes({ nodes: [node] }: Pattern, key?: Expression): Census | undefined {
  if (!node || node.properties || node.where || (node.labels && !onlyRequires(node.labels))) return undefined;
  const by = key?.kind === "property" && isVariable(key.subject, node.variable) ? key.key : undefined;
  if (key && by === undefined) return undefined;
  const labels = node.labels ? requiredLabels(node.labels) : [];
  return {
    what: `(${[node.variable, ...labels].join(":")})${key ? ` by ${by}` : ""}`,
    variable: node.variable,
    count: (store) => store.countNodes?.(labels, by),
    standIn: (value) => new Node(0, labels, new Map([[by ?? "", value]])),
  };
}

/** Recognises `MATCH ()-[r:TYPE]->() RETURN count(r)`, with or without `type(r)` to group by. */
function ofRelationships({ nodes, steps: [step, second], shortest }: Pattern, key?: Expression): Census | undefined {
  if (!step || second || shortest) return undefined;
  if (step.direction === "both" || step.length || step.properties || step.where) return undefined;
  const [from, to] = nodes;
  if (from?.variable !== undefined && from.variable === to?.variable) return undefined;
  if (nodes.some(({ labels, properties, where }) => labels ?? properties ?? where)) return undefined;
  const { variable, types } = step;
  if (key && !(key.kind === "call" && key.name === "type" && isVariable(key.args[0], variable))) return undefined;
  return {
    what: `[${variable ?? ""}${types.length > 0 ? `:${types.join("|")}` : ""}]${key ? " by type" : ""}`,
    variable,
    count: (store) => store.countRelationships?.(types),
    standIn: (type) => new Relationship(0, String(type), NO_NODE, NO_NODE, new Map()),
  };
}

/** If this MATCH is only counted, a step that gives the rows of `otherwise` from the store's own counts. */
export function planCensus(match: Clause, grouping: Grouping, otherwise: PlanStep[]): PlanStep | undefined {
  if (match.kind !== "match" || match.optional || match.where || match.patterns.length > 1) return undefined;
  const { keys, calls, names } = grouping;
  const [[pattern], [key]] = [match.patterns, keys];
  if (!pattern || pattern.variable || keys.length > 1) return undefined;
  const census = pattern.steps.length === 0 ? ofNodes(pattern, key) : ofRelationships(pattern, key);
  if (!census) return undefined;
  const { what, variable, standIn } = census;
  if (!calls.every(({ name, star, args }) => name === "count" && (star || isVariable(args[0], variable))))
    return undefined;
  return {
    says: `Count ${what} in the database, or if it cannot:`,
    inner: otherwise,
    async *stage(input, run) {
      const counted = await census.count(run.store);
      if (!counted) return yield* joined(otherwise)(input, run);
      const total = counted.reduce((sum, [, count]) => sum + count, 0n);
      const groups: typeof counted = key ? counted.filter(([, count]) => count > 0n) : [[null, total]];
      const output = new RowBatcher(run.budget);
      yield* each(groups, output, run, ([value, count]) => {
        const row = new Map(run.outer);
        if (key) row.set(names.get(key) ?? "", value).set(variable ?? "", standIn(value));
        for (const call of calls) row.set(names.get(call) ?? "", count);
        return row;
      });
      yield* output.rest();
    },
  };
}
