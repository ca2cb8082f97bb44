import type { Bindings } from "../run/context.ts";
import { each, RowBatcher } from "../run/rows.ts";
import type { Clause, Expression } from "../syntax/ast.ts";
import { Node, Relationship } from "../values/value.ts";
import type { Grouping } from "./grouping.ts";
import { isVariable } from "./shape.ts";
import { joined, type PlanStep } from "./step.ts";

/** A count of relationships, in all or for each type. */
interface LinkCensus {
  variable: string;
  types: string[];
  /** The variables in which a group's row has the type, if it is grouped by that, and the count. */
  by: string | undefined;
  counts: string[];
}

const NO_NODE = new Node(0, [], new Map());

/** Recognises `MATCH ()-[r:TYPE]->() RETURN count(r)`, with or without `type(r)` to group by. */
export function linkCensusOf(match: Clause, { keys, calls, names }: Grouping): LinkCensus | undefined {
  if (match.kind !== "match" || match.optional || match.where || match.patterns.length > 1) return undefined;
  const [pattern] = match.patterns;
  const step = pattern?.steps[0];
  if (!step || pattern.variable || pattern.shortest || pattern.steps.length > 1) return undefined;
  if (step.direction === "both" || step.length || step.properties || step.where) return undefined;
  const [from, to] = pattern.nodes;
  if (from?.variable !== undefined && from.variable === to?.variable) return undefined;
  if (pattern.nodes.some(({ labels, properties, where }) => labels ?? properties ?? where)) return undefined;

  const isLink = (part?: Expression): boolean => isVariable(part, step.variable);
  if (!calls.every(({ name, star, args }) => name === "count" && (star || isLink(args[0])))) return undefined;
  const [key, ...others] = keys;
  if (others.length > 0 || (key && !(key.kind === "call" && key.name === "type" && isLink(key.args[0]))))
    return undefined;
  const counts = calls.map((call) => names.get(call) ?? "");
  return { variable: step.variable ?? "", types: step.types, by: key && names.get(key), counts };
}

/** Gives the rows that grouping would, from the store's own counts if it has them. */
export function planLinkCensus({ variable, types, by, counts }: LinkCensus, otherwise: PlanStep[]): PlanStep {
  const named = types.length > 0 ? `:${types.join("|")}` : "";
  return {
    says: `Count [${variable}${named}]${by ? " by type" : ""} in the database, or if it cannot:`,
    inner: otherwise,
    async *stage(input, run): AsyncGenerator<Bindings[]> {
      const counted = await run.store.countRelationships?.(types);
      if (!counted) return yield* joined(otherwise)(input, run);
      const groups: typeof counted = by ? counted : [["", counted.reduce((total, [, count]) => total + count, 0n)]];
      const output = new RowBatcher(run.budget);
      yield* each(groups, output, run, ([type, count]) => {
        const row = new Map(run.outer);
        // All that the rest of the projection can read of the relationship is its type.
        if (by) row.set(by, type).set(variable, new Relationship(0, type, NO_NODE, NO_NODE, new Map()));
        for (const name of counts) row.set(name, count);
        return row;
      });
      yield* output.rest();
    },
  };
}
