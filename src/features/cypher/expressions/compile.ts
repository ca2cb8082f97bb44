import { QueryError } from "../errors.ts";
import { checkArguments } from "../functions/define.ts";
import { FUNCTIONS } from "../functions/index.ts";
import type { Expression, ExpressionOf } from "../syntax/ast.ts";
import { equals } from "../values/compare.ts";
import { weightOf } from "../values/size.ts";
import type { Value } from "../values/value.ts";
import { hasLabels, index, property, slice } from "./access.ts";
import { signed } from "./arithmetic.ts";
import { comprehension, listOf, mapOf, mapProjection, quantifier, reduce } from "./collections.ts";
import {
  after,
  applied,
  binary,
  type Compile,
  charged,
  type Evaluator,
  each,
  located,
  truth,
  unary,
} from "./evaluator.ts";
import { comparison, not, operation } from "./operators.ts";

const END_OF_LIST = 2n ** 62n;

/** Makes a function of a checked expression. A part that is in `replaced` is read from the row, under that key. */
export function compile(expression: Expression, replaced?: ReadonlyMap<Expression, string>): Evaluator {
  const key = replaced?.get(expression) ?? (expression.kind === "variable" ? expression.name : undefined);
  if (key !== undefined) return (row) => row.get(key) ?? null;
  const evaluate = build(expression as Exclude<Expression, ExpressionOf<"variable">>, (part) =>
    compile(part, replaced),
  );
  return expression.kind === "literal" ? evaluate : located(expression, evaluate);
}

function build(expression: Exclude<Expression, ExpressionOf<"variable">>, compile: Compile): Evaluator {
  switch (expression.kind) {
    case "literal":
      return () => expression.value;
    case "parameter":
      return parameter(expression.name);
    case "list":
      return listOf(expression.items.map(compile));
    case "map":
      return mapOf(expression.entries, compile);
    case "property":
      return unary(compile(expression.subject), (subject) => property(subject, expression.key));
    case "index":
      return binary(compile(expression.subject), compile(expression.index), index);
    case "slice": {
      const { subject, from, to } = expression;
      const operands = [compile(subject), from ? compile(from) : () => 0n, to ? compile(to) : () => END_OF_LIST];
      return applied(operands, ([list = null, start = null, end = null]) => slice(list, start, end));
    }
    case "hasLabels":
      return unary(compile(expression.subject), (subject) => hasLabels(subject, expression.labels));
    case "unary":
      return prefixOrPostfix(expression.operator, compile(expression.operand));
    case "binary":
      return operation(expression.operator, compile(expression.left), compile(expression.right));
    case "comparison":
      return comparison(expression.operands.map(compile), expression.comparators);
    case "call":
      return call(expression, compile);
    case "case":
      return choice(expression, compile);
    case "comprehension":
      return comprehension(expression, compile);
    case "quantifier":
      return quantifier(expression, compile);
    case "reduce":
      return reduce(expression, compile);
    case "mapProjection":
      return mapProjection(expression, compile);
    default:
      return async (row, context) => charged(await context.nested(expression, row), 1, context);
  }
}

function parameter(name: string): Evaluator {
  return (_, { parameters }) => {
    const value = parameters.get(name);
    if (value !== undefined) return value;
    throw new QueryError("ParameterMissing", `The parameter $${name} has no value.`, "Pass it with the query.");
  };
}

function prefixOrPostfix(operator: ExpressionOf<"unary">["operator"], operand: Evaluator): Evaluator {
  if (operator === "not") return unary(operand, (value) => not(truth("NOT", value)));
  if (operator === "is null") return unary(operand, (value) => value === null);
  if (operator === "is not null") return unary(operand, (value) => value !== null);
  return unary(operand, (value, { budget }) => signed(operator, value, budget));
}

function call(expression: ExpressionOf<"call">, compile: Compile): Evaluator {
  const definition = FUNCTIONS.get(expression.name);
  if (!definition) {
    const message = `${expression.name}() cannot be used here.`;
    throw new QueryError("SyntaxError", message, "Aggregate in WITH or RETURN, and use its alias.", expression);
  }
  const args = expression.args.map(compile);
  if (expression.name === "coalesce") return firstValue(args);
  // A pattern is already a test of whether it exists.
  if (expression.name === "exists" && expression.args[0]?.kind === "pattern" && args[0]) return args[0];
  return applied(args, (values, context) => {
    checkArguments(definition.name, definition, values);
    return !definition.seesNull && values.includes(null) ? null : definition.run(values, context);
  });
}

/** Evaluates no further than the first that is not null. */
function firstValue(args: Evaluator[]): Evaluator {
  return (row, context) => {
    let found: Value = null;
    const done = each(args, context, (arg) =>
      after(arg(row, context), (value) => {
        found = value;
        return value !== null;
      }),
    );
    return after(done, () => found);
  };
}

function choice(expression: ExpressionOf<"case">, compile: Compile): Evaluator {
  const subject = expression.subject ? compile(expression.subject) : () => null;
  const otherwise = expression.otherwise ? compile(expression.otherwise) : () => null;
  const branches = expression.branches.map(({ when, value }) => ({ when: compile(when), value: compile(value) }));
  return (row, context) =>
    after(subject(row, context), (sought) => {
      let chosen = otherwise;
      const done = each(branches, context, ({ when, value }) =>
        after(when(row, context), (found) => {
          const holds = expression.subject ? equals(sought, found) : truth("WHEN", found);
          if (holds) chosen = value;
          return charged(holds, weightOf(found), context);
        }),
      );
      return after(done, () => chosen(row, context));
    });
}
