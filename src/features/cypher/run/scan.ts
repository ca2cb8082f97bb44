import type { Evaluator } from "../expressions/evaluator.ts";
import type { NodeFilter } from "../store.ts";
import { keyOf } from "../values/compare.ts";
import { type Node, Temporal, type Value } from "../values/value.ts";
import { NOTABLE_WORK } from "./budget.ts";
import type { Bindings } from "./context.ts";
import { batchwise, each, extend, type QueryRun, type RowStage } from "./rows.ts";

/** A condition on a node's property whose values come from the row. */
export interface Join {
  key: string;
  test: "equals" | "has";
  /** Gives the list of values, any of which will do. */
  values: Evaluator;
}

const MOST_KEPT = 20_000;
const NODE_BYTES = 500;

/** Reads from the store each time, until a second reading shows that the result is small enough to keep. */
export function rereadable<T>(
  read: (run: QueryRun) => AsyncIterable<T[]>,
): (run: QueryRun) => AsyncIterable<T[]> | T[][] {
  let readings = 0;
  let kept: T[][] | undefined;
  async function* keeping(run: QueryRun): AsyncGenerator<T[]> {
    const batches: T[][] = [];
    let count = 0;
    for await (const batch of read(run)) {
      count += batch.length;
      if (count <= MOST_KEPT) batches.push(batch);
      yield batch;
    }
    if (count <= MOST_KEPT) kept = batches;
  }
  return (run) => kept ?? (readings++ === 0 ? read(run) : keeping(run));
}

/** Pairs each row with each node that the store finds. */
export function scanNodes(variable: string, filter: NodeFilter): RowStage {
  if (filter.conditions.some(({ values }) => values.length === 0)) return () => [];
  const read = rereadable((run) => run.store.nodes(filter));
  return batchwise(async function* (rows, output, run) {
    for (const row of rows) {
      for await (const nodes of read(run)) {
        yield* each(nodes, output, run, (node) => extend(row, variable, node));
        // A lone row's nodes go on at once, so that a LIMIT need not wait for the next read.
        if (rows.length === 1) yield* output.rest();
      }
    }
  });
}

/** The distinct values of a list that anything can equal. */
export async function sought(list: Value, { budget }: QueryRun): Promise<Map<string, Value>> {
  const values = new Map<string, Value>();
  for (const value of Array.isArray(list) ? list : []) {
    if (value !== null) values.set(keyOf(value), value);
    const turn = budget.tick();
    if (turn) await turn;
  }
  return values;
}

/** A date equals many strings, so no index or key finds them all. */
export const holdsTime = (value: Value): boolean =>
  value instanceof Temporal || (Array.isArray(value) && value.some(holdsTime));

/** Looks up the nodes for a whole batch in one call, and gives each row its own. */
export function joinNodes(variable: string, filter: NodeFilter, { key, test, values }: Join): RowStage {
  const scan = scanNodes(variable, filter);
  return batchwise(async function* (rows, output, run) {
    const wanted = new Map<string, Value>();
    const asked: [Bindings, string[]][] = [];
    let bytes = 0;
    for (const row of rows) {
      const own = await sought(await values(row, run), run);
      for (const [text, value] of own) wanted.set(text, value);
      asked.push([row, [...own.keys()]]);
      bytes += own.size * 50;
      run.budget.expect(bytes);
      await run.budget.tick(own.size);
    }
    if (wanted.size === 0) return;
    if (holdsTime([...wanted.values()])) return yield* scan([rows], run);

    const found = new Map<string, Node[]>([...wanted.keys()].map((text) => [text, []]));
    const conditions = [...filter.conditions, { key, test, values: [...wanted.values()] }];
    for await (const nodes of run.store.nodes({ labels: filter.labels, conditions })) {
      for (const node of nodes) {
        const value = node.properties.get(key) ?? null;
        for (const item of test === "has" && Array.isArray(value) ? value : [value]) {
          if (found.get(keyOf(item))?.push(node)) bytes += NODE_BYTES;
        }
      }
      run.budget.expect(bytes);
      await run.budget.tick(NOTABLE_WORK);
    }
    for (const [row, texts] of asked) {
      const nodes = new Set(texts.flatMap((text) => found.get(text) ?? []));
      yield* each(nodes, output, run, (node) => extend(row, variable, node));
    }
  });
}
