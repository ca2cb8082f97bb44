import type { Evaluator } from "../expressions/evaluator.ts";
import type { Node, Value } from "../values/value.ts";
import { NOTABLE_WORK, type QueryBudget } from "./budget.ts";
import type { Bindings, Context } from "./context.ts";

/** Rows flow in batches, so that one call to the store serves many. */
export type RowStream = AsyncIterable<Bindings[]> | Iterable<Bindings[]>;

/** One run of a query or subquery. */
export interface QueryRun extends Context {
  budget: QueryBudget;
  /** What a subquery sees of the query around it. */
  outer: Bindings;
  /** The batch being evaluated. */
  batch: readonly Bindings[];
  /** In a subquery, the batch that `outer` is in: its rows are about to ask the store much the same. */
  peers: readonly Bindings[];
  /** For a variable further along a subquery's pattern, the nodes that the peers will come to. */
  upcoming: Map<string, Node[]>;
}

/** Unless it sorts or groups, a stage gives its rows in the order of those that they come from. */
export type RowStage = (input: RowStream, run: QueryRun) => RowStream;

export function extend(row: Bindings, name: string, value: Value): Map<string, Value> {
  return new Map(row).set(name, value);
}

export async function evaluateAll(expressions: readonly Evaluator[], row: Bindings, run: QueryRun): Promise<Value[]> {
  const values: Value[] = [];
  for (const evaluate of expressions) {
    const value = evaluate(row, run);
    values.push(value instanceof Promise ? await value : value);
  }
  return values;
}

const LARGEST_BATCH = 1024;
const BATCH_BYTES = 2 ** 21;

/** Gathers a batch. The first is small, so that a LIMIT reads little, and so is one of large values. */
export class RowBatcher {
  readonly #budget: QueryBudget;
  #rows: Bindings[] = [];
  #size = 64;
  #bytes = 0;

  constructor(budget: QueryBudget) {
    this.#budget = budget;
  }

  /** Whether the batch is now full. */
  add(row: Bindings): boolean {
    this.#bytes += this.#budget.takeLargest();
    return this.#rows.push(row) >= this.#size || this.#bytes > BATCH_BYTES;
  }

  take(): Bindings[] {
    const rows = this.#rows;
    if (rows.length >= this.#size) this.#size = Math.min(this.#size * 4, LARGEST_BATCH);
    this.#rows = [];
    this.#bytes = 0;
    return rows;
  }

  /** What is left, if anything. */
  rest(): Bindings[][] {
    return this.#rows.length > 0 ? [this.take()] : [];
  }
}

/** Makes a row, or none, of each item. */
export async function* each<T>(
  items: Iterable<T>,
  output: RowBatcher,
  run: QueryRun,
  make: (item: T) => Bindings | undefined | Promise<Bindings | undefined>,
): AsyncGenerator<Bindings[]> {
  await run.budget.tick(NOTABLE_WORK);
  for (const item of items) {
    const turn = run.budget.tick();
    if (turn) await turn;
    const made = make(item);
    const row = made instanceof Promise ? await made : made;
    if (row && output.add(row)) yield output.take();
  }
}

/** A stage that works through one batch at a time, and passes on all that it made before it asks for the next. */
export function batchwise(work: (rows: Bindings[], output: RowBatcher, run: QueryRun) => RowStream): RowStage {
  return async function* (input, run) {
    const output = new RowBatcher(run.budget);
    for await (const rows of input) {
      await run.budget.tick(rows.length);
      yield* work(rows, output, run);
      yield* output.rest();
    }
  };
}

/** A stage that turns each row into another, or drops it. */
export function rowwise(
  make: (row: Bindings, run: QueryRun) => Bindings | undefined | Promise<Bindings | undefined>,
): RowStage {
  return batchwise((rows, output, run) =>
    each(rows, output, run, (row) => {
      run.batch = rows;
      return make(row, run);
    }),
  );
}
