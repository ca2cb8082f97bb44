import { QueryError } from "../errors.ts";
import type { Evaluator } from "../expressions/evaluator.ts";
import type { Located } from "../syntax/ast.ts";
import { keyOf } from "../values/compare.ts";
import { bounded } from "../values/size.ts";
import { describe } from "../values/types.ts";
import type { Value } from "../values/value.ts";
import type { Bindings } from "./context.ts";
import { batchwise, each, extend, type QueryRun, type RowStage, rowwise } from "./rows.ts";

export type Test = (row: Bindings, run: QueryRun) => boolean | Promise<boolean>;

export function condition(evaluate: Evaluator, at: Located): Test {
  const holds = (value: Value): boolean => {
    if (value === null || typeof value === "boolean") return value === true;
    const message = `A condition must be true or false, not ${describe(value)}.`;
    throw new QueryError("TypeError", message, "Compare it with something, or test it with IS NOT NULL.", at);
  };
  return (row, run) => {
    const value = evaluate(row, run);
    return value instanceof Promise ? value.then(holds) : holds(value);
  };
}

export function filter(test: Test): RowStage {
  return rowwise((row, run) => {
    const passed = test(row, run);
    if (passed instanceof Promise) return passed.then((kept) => (kept ? row : undefined));
    return passed ? row : undefined;
  });
}

export function unwind(list: Evaluator, variable: string): RowStage {
  return batchwise(async function* (rows, output, run) {
    for (const row of rows) {
      run.batch = rows;
      const value = await list(row, run);
      if (value === null) continue;
      yield* each(Array.isArray(value) ? value : [value], output, run, (item) => extend(row, variable, item));
    }
  });
}

/** An expression, and the variable in which a row has its value. */
export type Column = { name: string; evaluate: Evaluator };

/** Makes rows of the items, with the `carried` variables as they were. */
export function project(items: Column[], carried: string[]): RowStage {
  return rowwise(async (row, run) => {
    const next = pick(row, carried, run);
    for (const { name, evaluate } of items) {
      const value = evaluate(row, run);
      next.set(name, value instanceof Promise ? await value : value);
    }
    return next;
  });
}

export function pick(row: Bindings, names: readonly string[], run: QueryRun): Map<string, Value> {
  const picked = run.outer.size > 0 ? new Map(run.outer) : new Map<string, Value>();
  for (const name of names) picked.set(name, row.get(name) ?? null);
  return picked;
}

export function valuesOf(row: Bindings, names: readonly string[]): Value[] {
  return names.map((name) => row.get(name) ?? null);
}

export function distinct(names: string[]): RowStage {
  return (input, run) => {
    const seen = new Set<string>();
    return filter((row) => {
      const key = keyOf(bounded(valuesOf(row, names), run.budget));
      run.budget.spend(key.length / 32);
      if (seen.has(key)) return false;
      run.budget.hold(key, 40);
      seen.add(key);
      return true;
    })(input, run);
  };
}

/** Stops asking for rows once it has enough, which stops every stage before it. */
export function page(skip: number, limit: number): RowStage {
  return async function* (input) {
    if (limit === 0) return;
    let seen = 0;
    for await (const rows of input) {
      const kept = rows.slice(Math.max(0, skip - seen), skip + limit - seen);
      seen += rows.length;
      if (kept.length > 0) yield kept;
      if (seen >= skip + limit) return;
    }
  };
}

const ORIGIN = "\0origin";

/** Keeps a row that the match drops, with nulls for the match's variables. */
export function optional(match: RowStage, variables: string[]): RowStage {
  return batchwise(async function* (rows, output, run) {
    const unmatched = (from: number, to: number) =>
      each(rows.slice(from, to), output, run, (row) => {
        const padded = new Map(row);
        for (const variable of variables) padded.set(variable, null);
        return padded;
      });
    let next = 0;
    for await (const matches of match([rows.map((row, index) => extend(row, ORIGIN, index))], run)) {
      for (const row of matches) {
        const origin = Number(row.get(ORIGIN));
        if (origin > next) yield* unmatched(next, origin);
        next = origin + 1;
        if (output.add(row)) yield output.take();
      }
    }
    yield* unmatched(next, rows.length);
  });
}

export function union(parts: RowStage[]): RowStage {
  return async function* (_input, run) {
    for (const part of parts) yield* part([[run.outer]], run);
  };
}
