import type { Bindings, Context } from "../run/context.ts";
import type { Expression, ExpressionOf, Selector } from "../syntax/ast.ts";
import { bounded, ListBuilder } from "../values/size.ts";
import { expectType, propertiesOf, wrongType } from "../values/types.ts";
import type { Value, ValueMap } from "../values/value.ts";
import { after, type Compile, charged, type Evaluator, each, type MaybePromise, truth } from "./evaluator.ts";

function gather(items: Evaluator[], row: Bindings, context: Context): MaybePromise<Value[]> {
  const list = new ListBuilder(context.budget);
  const done = each(items, context, (item) => after(item(row, context), (value) => list.add(value)));
  return after(done, () => list.finish());
}

export function listOf(items: Evaluator[]): Evaluator {
  return (row, context) => gather(items, row, context);
}

export function mapOf(entries: [string, Expression][], compile: Compile): Evaluator {
  const items = entries.map(([, value]) => compile(value));
  return (row, context) =>
    after(gather(items, row, context), (values) =>
      bounded(new Map(entries.map(([key], i) => [key, values[i] ?? null])), context.budget),
    );
}

export function mapProjection({ subject, selectors }: ExpressionOf<"mapProjection">, compile: Compile): Evaluator {
  const source = compile(subject);
  const all = selectors.some(({ kind }) => kind === "all");
  const named = selectors.filter((selector): selector is Exclude<Selector, { kind: "all" }> => selector.kind !== "all");
  const items = named.map((selector) => (selector.kind === "entry" ? compile(selector.value) : () => null));
  return (row, context) =>
    after(source(row, context), (value) => {
      if (value === null) return null;
      const properties = propertiesOf(value);
      if (!properties) throw wrongType("A map projection", ["node", "relationship", "map"], value);
      return after(gather(items, row, context), (values) => {
        const map: ValueMap = new Map(all ? properties : []);
        for (const [i, { kind, key }] of named.entries())
          map.set(key, (kind === "entry" ? values[i] : properties.get(key)) ?? null);
        return charged(map, 0, context);
      });
    });
}

/** What one run over a list does at each item, which is in scope by after, and what it gives at the end. */
interface Loop {
  visit(item: Value): MaybePromise<unknown>;
  result(): Value;
}

function overList(
  { list, variable }: { list: Expression; variable: string },
  compile: Compile,
  start: (scope: ValueMap, context: Context) => MaybePromise<Loop>,
): Evaluator {
  const source = compile(list);
  return (row, context) =>
    after(source(row, context), (value) => {
      const items = expectType(`${variable} IN`, "list", value);
      if (items === null) return null;
      const scope = new Map(row);
      return after(start(scope, context), ({ visit, result }) => {
        const done = each(items, context, (item) => {
          scope.set(variable, item);
          return visit(item);
        });
        return after(done, result);
      });
    });
}

export function comprehension(expression: ExpressionOf<"comprehension">, compile: Compile): Evaluator {
  const where = expression.where ? compile(expression.where) : () => true;
  const value = expression.value && compile(expression.value);
  return overList(expression, compile, (scope, context) => {
    const list = new ListBuilder(context.budget);
    const add = (item: Value) => list.add(item);
    return {
      visit: (item) =>
        after(where(scope, context), (kept) =>
          truth("WHERE", kept) ? after(value ? value(scope, context) : item, add) : undefined,
        ),
      result: () => list.finish(),
    };
  });
}

export function quantifier(expression: ExpressionOf<"quantifier">, compile: Compile): Evaluator {
  const kind = expression.quantifier;
  const where = compile(expression.where);
  // `all` looks for an item that fails, and the others for items that pass. So many of them settle the answer.
  const [sought, enough] = [kind !== "all", kind === "single" ? 2 : 1];
  return overList(expression, compile, (scope, context) => {
    let found = 0;
    let unknown = false;
    const note = (holds: Value) => {
      unknown ||= holds === null;
      return truth("WHERE", holds) === sought && ++found === enough;
    };
    return {
      visit: () => after(where(scope, context), note),
      result() {
        if (found === enough) return kind === "any";
        if (unknown) return null;
        return kind === "single" ? found === 1 : kind !== "any";
      },
    };
  });
}

export function reduce(expression: ExpressionOf<"reduce">, compile: Compile): Evaluator {
  const initial = compile(expression.initial);
  const value = compile(expression.value);
  return overList(expression, compile, (scope, context) => {
    const keep = (next: Value) => scope.set(expression.accumulator, next);
    return after(initial(scope, context), (first) => {
      keep(first);
      return {
        visit: () => after(value(scope, context), keep),
        result: () => scope.get(expression.accumulator) ?? null,
      };
    });
  });
}
