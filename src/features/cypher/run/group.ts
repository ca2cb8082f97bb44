import { QueryError } from "../errors.ts";
import type { Evaluator } from "../expressions/evaluator.ts";
import { type Accumulator, accumulator } from "../functions/aggregates.ts";
import type { Located } from "../syntax/ast.ts";
import { keyOf } from "../values/compare.ts";
import { bounded, weightOf } from "../values/size.ts";
import { Node, type Value } from "../values/value.ts";
import { ROW_BYTES } from "./budget.ts";
import type { Bindings } from "./context.ts";
import { each, evaluateAll, RowBatcher, type RowStage } from "./rows.ts";
import { type Column, pick } from "./stages.ts";

/** An aggregate, and the variable in which a group's row has it. */
interface AggregateColumn {
  name: string;
  args: Evaluator[];
  call: Located & { name: string; distinct: boolean };
}

interface Group {
  row: Map<string, Value>;
  states: { aggregate: AggregateColumn; accumulator: Accumulator }[];
}

/** One row for each group, with the `carried` variables as the group's first row has them. */
export function group(keys: Column[], aggregates: AggregateColumn[], carried: string[]): RowStage {
  const evaluators = keys.map(({ evaluate }) => evaluate);
  return async function* (input, run) {
    const groups = new Map<string, Group>();
    const open = (text: string, first: Bindings, values: Value[]): Group => {
      const row = pick(first, carried, run);
      for (const [index, { name }] of keys.entries()) row.set(name, values[index] ?? null);
      const states = aggregates.map((aggregate) => ({
        aggregate,
        accumulator: accumulator(aggregate.call, run.budget),
      }));
      run.budget.hold([text, ...row.values()], ROW_BYTES * (1 + states.length));
      const opened = { row, states };
      groups.set(text, opened);
      return opened;
    };
    const only = keys.length === 0 ? open("", run.outer, []) : undefined;

    for await (const rows of input) {
      run.batch = rows;
      for (const row of rows) {
        const turn = run.budget.tick();
        if (turn) await turn;
        let found = only;
        if (!found) {
          const values = await evaluateAll(evaluators, row, run);
          const text = keyOf(bounded(values, run.budget));
          run.budget.spend(text.length / 32);
          found = groups.get(text) ?? open(text, row, values);
        }
        for (const { aggregate, accumulator } of found.states) {
          const args = aggregate.args.length > 0 ? await evaluateAll(aggregate.args, row, run) : [];
          try {
            accumulator.add(args);
          } catch (error) {
            if (error instanceof QueryError) error.at ??= aggregate.call;
            throw error;
          }
          const turn = run.budget.tick(weightOf(args[0] ?? null));
          if (turn) await turn;
        }
      }
    }

    const output = new RowBatcher(run.budget);
    yield* each(groups.values(), output, run, ({ row, states }) => {
      for (const { aggregate, accumulator } of states) row.set(aggregate.name, accumulator.result());
      return row;
    });
    yield* output.rest();
  };
}

/** A count of nodes by label, in all or for each value of one property. */
export interface LabelCount {
  variable: string;
  labels: string[];
  by: { key: string; name: string } | undefined;
  counts: string[];
}

/** Gives the rows that `group` would, from the store's own counts if it has them. */
export function census({ variable, labels, by, counts }: LabelCount, otherwise: RowStage): RowStage {
  return async function* (input, run) {
    const counted = await run.store.countNodes?.(labels, by?.key);
    if (!counted) return yield* otherwise(input, run);
    const groups = by ? counted.filter(([, count]) => count > 0n) : [counted[0] ?? ([null, 0n] as const)];
    const output = new RowBatcher(run.budget);
    yield* each(groups, output, run, ([value, count]) => {
      const row = new Map(run.outer);
      // All that the rest of the projection can read of the node is the property that it is grouped by.
      if (by) row.set(by.name, value).set(variable, new Node(0, labels, new Map([[by.key, value]])));
      for (const name of counts) row.set(name, count);
      return row;
    });
    yield* output.rest();
  };
}
