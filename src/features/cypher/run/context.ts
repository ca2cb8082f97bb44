import type { Store } from "../store.ts";
import type { GraphExpression, Located } from "../syntax/ast.ts";
import type { Value, ValueMap } from "../values/value.ts";

/** The variables in scope. */
export type Bindings = ReadonlyMap<string, Value>;

/** Holds a query to its limits. Each method throws once one is passed. */
export interface Budget {
  /** Call in every loop, and await what it returns: now and then it gives other calls a turn. */
  tick(work?: number): Promise<void> | undefined;
  /** Call before making a list of so many items, or a string of so many characters. */
  allocate(kind: "list" | "string", size: number | bigint): void;
  /** Call for what is kept beyond one row, as by ORDER BY, DISTINCT, `collect` or the result. */
  hold(value: Value): void;
}

/** What an expression is evaluated in. */
export interface Context {
  store: Store;
  parameters: ValueMap;
  budget: Budget;
  /** UTC milliseconds, the same throughout a query. */
  now: number;
  /** Evaluates an expression that reads the graph. */
  nested(expression: GraphExpression & Located, row: Bindings): Promise<Value>;
}
