import { QueryError } from "../errors.ts";
import { compile } from "../expressions/compile.ts";
import { isRandom } from "../functions/index.ts";
import { NOTABLE_WORK } from "../run/budget.ts";
import type { QueryRun } from "../run/rows.ts";
import type { Sieve } from "../store.ts";
import type { Expression } from "../syntax/ast.ts";
import { keysRead } from "../syntax/keys.ts";
import { freeVariables } from "../syntax/walk.ts";
import type { Value } from "../values/value.ts";
import { type Conjunct, readsGraph } from "./shape.ts";

/** What passes is tested twice, so after a batch that mostly passed, this many go through untested. */
const RESTING_BATCHES = 7;
const MOSTLY = 0.5;

/** The conditions that need only some properties of one variable, if there are any. */
export function sieveOf(variable: string, conjuncts: Conjunct[], run: QueryRun): Sieve | undefined {
  const keysOf = (some: Expression[]): Set<string> | undefined => keysRead(some, new Set([variable]));
  const expressions = conjuncts
    .map(({ expression }) => expression)
    .filter((one) => [...freeVariables(one)].every((name) => name === variable))
    .filter((one) => !isRandom(one) && !readsGraph(one) && keysOf([one])?.size);
  const keys = keysOf(expressions);
  if (!keys?.size) return undefined;
  const tests = expressions.map((expression) => compile(expression));
  let resting = 0;
  return {
    keys,
    async sift<Item>(items: Item[], elementOf: (item: Item) => Value): Promise<Item[]> {
      if (resting-- > 0) return items;
      const row = new Map<string, Value>();
      const kept: Item[] = [];
      try {
        for (const item of items) {
          row.set(variable, elementOf(item));
          let value: Value = true;
          for (let at = 0; value === true && at < tests.length; at++) {
            const found = tests[at]?.(row, run) ?? null;
            value = found instanceof Promise ? await found : found;
          }
          if (value !== false && value !== null) kept.push(item);
          const turn = run.budget.tick();
          if (turn) await turn;
        }
      } catch (error) {
        if (!(error instanceof QueryError)) throw error;
        // The query may never come to that row, so the error is the filter's to raise. The deadline holds all the same.
        await run.budget.tick(NOTABLE_WORK);
        return items;
      }
      if (kept.length > items.length * MOSTLY) resting = RESTING_BATCHES;
      return kept;
    },
  };
}
