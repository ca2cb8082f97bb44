import type { Evaluator } from "../expressions/evaluator.ts";
import { order } from "../values/compare.ts";
import { weightOf } from "../values/size.ts";
import type { Value } from "../values/value.ts";
import { ROW_BYTES } from "./budget.ts";
import type { Bindings } from "./context.ts";
import { each, evaluateAll, type QueryRun, RowBatcher, type RowStage } from "./rows.ts";

interface SortedRow {
  row: Bindings;
  keys: Value[];
  bytes: number;
}
type Compare = (a: SortedRow, b: SortedRow) => number;

/**
 * A stable sort that keeps only the first `keep` rows. It merges sorted batches, because one long native sort
 * would give other calls no turn.
 */
export function sort(keys: { evaluate: Evaluator; descending: boolean }[], keep: number): RowStage {
  const evaluators = keys.map(({ evaluate }) => evaluate);
  const signs = keys.map(({ descending }) => (descending ? -1 : 1));
  const compare: Compare = (a, b) => {
    for (let index = 0; index < signs.length; index++) {
      const sign = order(a.keys[index] ?? null, b.keys[index] ?? null);
      if (sign !== 0) return sign * (signs[index] ?? 1);
    }
    return 0;
  };

  return async function* (input, run) {
    const piles: SortedRow[][] = [];
    const trim = (pile: SortedRow[]): SortedRow[] => {
      for (const { bytes } of pile.splice(keep)) run.budget.release(bytes);
      return pile;
    };
    for await (const rows of input) {
      run.batch = rows;
      const worst = piles[0]?.[keep - 1];
      let pile: SortedRow[] = [];
      for (const row of rows) {
        const entry = { row, keys: await evaluateAll(evaluators, row, run), bytes: 0 };
        await run.budget.tick(weightOf(entry.keys));
        if (worst && compare(entry, worst) >= 0) continue;
        entry.bytes = run.budget.hold([...row.values(), ...entry.keys], ROW_BYTES);
        pile.push(entry);
      }
      trim(pile.sort(compare));
      // Merging only piles of like size keeps the work at n log n.
      while (piles.length > 0 && (piles.at(-1)?.length ?? 0) <= 2 * pile.length) {
        pile = trim(await merge(piles.pop() ?? [], pile, compare, run));
      }
      piles.push(pile);
    }
    let sorted: SortedRow[] = [];
    for (const pile of piles.reverse()) sorted = trim(await merge(pile, sorted, compare, run));

    const output = new RowBatcher(run.budget);
    yield* each(sorted, output, run, ({ row, bytes }) => {
      run.budget.release(bytes);
      return row;
    });
    yield* output.rest();
  };
}

async function merge(earlier: SortedRow[], later: SortedRow[], compare: Compare, run: QueryRun): Promise<SortedRow[]> {
  const merged: SortedRow[] = [];
  let [i, j] = [0, 0];
  for (;;) {
    const a = earlier[i];
    const b = later[j];
    if (!a || !b) return merged.concat(earlier.slice(i), later.slice(j));
    const inOrder = compare(a, b) <= 0;
    merged.push(inOrder ? a : b);
    if (inOrder) i++;
    else j++;
    const turn = run.budget.tick(a.bytes / ROW_BYTES);
    if (turn) await turn;
  }
}
