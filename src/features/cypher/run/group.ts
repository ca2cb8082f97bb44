import { QueryError } from "../errors.ts";
import type { Evaluator } from "../expressions/evaluator.ts";
import { type Accumulator, accumulator } from "../functions/aggregates.ts";
import type { Located } from "../syntax/ast.ts";
import { keyOf } from "../values/compare.ts";
import { bounded, weightOf } from "../values/size.ts";
import type { Value } from "../values/value.ts";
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
  states: { column: AggregateColumn; accumulator: Accumulator }[];
}

/** One row for each group, with the `carried` variables as the group's first row has them. */
export function group(keys: Column[], aggregates: AggregateColumn[], carried: string[]): RowStage {
  const evaluators = keys.map(({ evaluate }) => evaluate);
  return async function* (input, run) {
    const groups = new Map<string, Group>();
    const open = (text: string, first: Bindings, values: Value[]): Group => {
      const row = pick(first, carried, run);
      for (const [index, { name }] of keys.entries()) row.set(name, values[index] ?? null);
      const states = aggregates.map((column) => ({ column, accumulator: accumulator(column.call, run.budget) }));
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
        for (const { column, accumulator } of found.states) {
          const args = column.args.length > 0 ? await evaluateAll(column.args, row, run) : [];
          try {
            accumulator.add(args);
          } catch (error) {
            if (error instanceof QueryError) error.at ??= column.call;
            throw error;
          }
          const turn = run.budget.tick(weightOf(args[0] ?? null));
          if (turn) await turn;
        }
      }
    }

    const output = new RowBatcher(run.budget);
    yield* each(groups.values(), output, run, ({ row, states }) => {
      for (const { column, accumulator } of states) row.set(column.name, accumulator.result());
      return row;
    });
    yield* output.rest();
  };
}
