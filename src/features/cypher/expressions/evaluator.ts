import { QueryError } from "../errors.ts";
import type { Bindings, Context } from "../run/context.ts";
import type { Expression, Located } from "../syntax/ast.ts";
import { bounded, weightOf } from "../values/size.ts";
import { expectType } from "../values/types.ts";
import type { Value } from "../values/value.ts";

/** A promise only if something had to wait: the graph, or other calls taking their turn. */
export type MaybePromise<T> = T | Promise<T>;
export type Evaluator = (row: Bindings, context: Context) => MaybePromise<Value>;
export type Compile = (expression: Expression) => Evaluator;

export function after<T, R>(value: MaybePromise<T>, next: (value: T) => MaybePromise<R>): MaybePromise<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Visits the items in turn until a visit gives `true`, and ticks the budget for each. */
export function each<T>(
  items: readonly T[],
  context: Context,
  visit: (item: T, i: number) => MaybePromise<unknown>,
): MaybePromise<void> {
  const step = (i: number) => {
    const turn = context.budget.tick();
    return turn ? turn.then(() => visit(items[i] as T, i)) : visit(items[i] as T, i);
  };
  const resume = async (waiting: Promise<unknown>, from: number) => {
    let stop = await waiting;
    for (let i = from; stop !== true && i < items.length; i++) {
      stop = step(i);
      if (stop instanceof Promise) stop = await stop;
    }
  };
  for (let i = 0; i < items.length; i++) {
    const stop = step(i);
    if (stop instanceof Promise) return resume(stop, i + 1);
    if (stop === true) return;
  }
}

/** Gives a place to the errors that have none yet. */
export function located({ start, end }: Located, evaluate: Evaluator): Evaluator {
  const place = (error: unknown): never => {
    if (error instanceof QueryError) error.at ??= { start, end };
    throw error;
  };
  return (row, context) => {
    try {
      const value = evaluate(row, context);
      return value instanceof Promise ? value.catch(place) : value;
    } catch (error) {
      return place(error);
    }
  };
}

/** Holds an operation's result to the limits, and charges for what it read and made. */
export function charged(result: Value, read: number, { budget }: Context): MaybePromise<Value> {
  const work = read + weightOf(bounded(result, budget));
  const turn = work > 0 ? budget.tick(work) : undefined;
  return turn ? turn.then(() => result) : result;
}

/** An operation on two values. Written out, as most filters are one of these and should make no closure. */
export function binary(
  left: Evaluator,
  right: Evaluator,
  operate: (a: Value, b: Value, context: Context) => MaybePromise<Value>,
): Evaluator {
  const finish = (a: Value, b: Value, context: Context) => {
    const [result, read] = [operate(a, b, context), weightOf(a) + weightOf(b)];
    return result instanceof Promise ? result : charged(result, read, context);
  };
  const second = (a: Value, row: Bindings, context: Context) => {
    const b = right(row, context);
    return b instanceof Promise ? b.then((value) => finish(a, value, context)) : finish(a, b, context);
  };
  return (row, context) => {
    const a = left(row, context);
    return a instanceof Promise ? a.then((value) => second(value, row, context)) : second(a, row, context);
  };
}

export function unary(operand: Evaluator, operate: (value: Value, context: Context) => Value): Evaluator {
  return (row, context) => {
    const value = operand(row, context);
    return value instanceof Promise ? value.then((found) => operate(found, context)) : operate(value, context);
  };
}

/** An operation on the values of a few operands. */
export function applied(operands: Evaluator[], operate: (values: Value[], context: Context) => Value): Evaluator {
  const gather = (values: Value[], row: Bindings, context: Context): MaybePromise<Value> => {
    for (let operand = operands[values.length]; operand; operand = operands[values.length]) {
      const value = operand(row, context);
      if (value instanceof Promise) return value.then((found) => gather([...values, found], row, context));
      values.push(value);
    }
    const read = values.reduce<number>((sum, value) => sum + weightOf(value), 0);
    return charged(operate(values, context), read, context);
  };
  return (row, context) => gather([], row, context);
}

export const truth = (subject: string, value: Value): boolean | null => expectType(subject, "boolean", value);
